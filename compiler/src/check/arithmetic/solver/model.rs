//! Values for the symbols: a guess that the search improves until nothing contradicts it.

use super::case::Case;
use crate::check::arithmetic::{Formula, Level, Monomial, Poly, Symbol, Symbols};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct Model {
    values: BTreeMap<Symbol, i128>,
    shared: Level,
}

impl Model {
    pub(super) fn new(case: &Case, linear: &[(Monomial, i128)]) -> Self {
        let mut values: BTreeMap<_, _> = case.loaded.iter().map(|&symbol| (symbol, 0)).collect();
        for (monomial, value) in linear {
            if let Some(symbol) = monomial.as_symbol() {
                values.insert(symbol, *value);
            }
        }
        for (symbol, poly, _) in case.solved.iter().rev() {
            let value = poly.evaluate(&mut |other| values.get(&other).copied());
            values.insert(*symbol, value.unwrap_or(0));
        }
        Model { values, shared: case.shared }
    }

    /// The symbols that have a value so far.
    pub fn entries(&self) -> Vec<(Symbol, i128)> {
        self.values.iter().map(|(symbol, value)| (*symbol, *value)).collect()
    }

    /// A symbol that the search never met has the value of its definition, or its default.
    pub fn value(&mut self, symbols: &Symbols, symbol: Symbol) -> i128 {
        let symbol =
            if symbol.is_twin() && symbols[symbol].level <= self.shared { Symbol::new(symbol.index()) } else { symbol };
        if let Some(value) = self.values.get(&symbol) {
            return *value;
        }
        let defined =
            symbols.definition(symbol, self.shared).evaluate(&mut |operand| Some(self.value(symbols, operand)));
        let value = defined.unwrap_or(symbols[symbol].range.clamp(symbols[symbol].default));
        self.values.insert(symbol, value);
        value
    }

    pub fn evaluate(&mut self, symbols: &Symbols, poly: &Poly) -> Option<i128> {
        poly.evaluate(&mut |symbol| Some(self.value(symbols, symbol)))
    }

    pub fn breaks(&mut self, symbols: &Symbols, formula: &Formula) -> bool {
        formula.evaluate(&mut |symbol| Some(self.value(symbols, symbol))) == Some(false)
    }
}
