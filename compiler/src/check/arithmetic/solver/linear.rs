//! Linear constraints over whole numbers: Euclid's algorithm for equations, Fourier-Motzkin for the rest.
//! A product of symbols counts as an unknown of its own.

use super::{Constraint, Reasons};
use crate::check::arithmetic::{Monomial, Poly, Symbol, gcd};

pub enum Outcome {
    Impossible(Reasons),
    /// Values as near to zero as is easily had, in ascending order of the monomials. They meet every
    /// constraint unless a limit was reached.
    Values(Vec<(Monomial, i128)>),
}

const MOST_ROWS: usize = 300;
const MOST_BRANCHES: u32 = 24;

/// `sum of terms + constant`, which is zero or not negative. Columns ascend.
#[derive(Clone)]
struct Row {
    terms: Vec<(usize, i128)>,
    constant: i128,
    reasons: Reasons,
}

/// How to compute a column once those eliminated after it are known.
enum Step {
    /// The column equals the row, in which it may itself stand for a later unknown.
    Equals(usize, Row),
    /// The column meets each of the rows.
    Meets(usize, Vec<Row>),
}

impl Row {
    fn coefficient(&self, column: usize) -> i128 {
        let mut rest = self.terms.as_slice();
        while let [(at, coefficient), tail @ ..] = rest {
            if *at >= column {
                return if *at == column { *coefficient } else { 0 };
            }
            rest = tail;
        }
        0
    }

    /// `self * a + other * b`; `None` on overflow.
    fn combine(&self, a: i128, other: &Row, b: i128) -> Option<Row> {
        let times = |x: i128, y: i128| if y == 1 { Some(x) } else { x.checked_mul(y) };
        let (mut left, mut right) = (self.terms.as_slice(), other.terms.as_slice());
        let mut terms = Vec::with_capacity(left.len() + right.len());
        loop {
            let term;
            (term, left, right) = match (left, right) {
                ([], []) => break,
                ([x, xs @ ..], [y, ys @ ..]) if x.0 == y.0 => {
                    ((x.0, times(x.1, a)?.checked_add(times(y.1, b)?)?), xs, ys)
                }
                ([x, xs @ ..], [y, ..]) if x.0 < y.0 => ((x.0, times(x.1, a)?), xs, right),
                ([x, xs @ ..], []) => ((x.0, times(x.1, a)?), xs, right),
                (_, [y, ys @ ..]) => ((y.0, times(y.1, b)?), left, ys),
            };
            match term.1 {
                0 => {}
                i128::MIN => return None,
                _ => terms.push(term),
            }
        }
        let constant = times(self.constant, a)?.checked_add(times(other.constant, b)?)?;
        if constant == i128::MIN { None } else { Some(Row { terms, constant, reasons: self.reasons | other.reasons }) }
    }

    /// Divides out the coefficients' common factor, and says whether that left the constant whole.
    fn reduce(&mut self) -> bool {
        let (mut common, mut rest) = (0, self.terms.as_slice());
        while let [(_, coefficient), tail @ ..] = rest {
            if *coefficient == 1 || *coefficient == -1 {
                return true;
            }
            (common, rest) = (gcd(*coefficient, common), tail);
        }
        if common <= 1 {
            return common == 1 || self.constant == 0;
        }
        self.terms.iter_mut().for_each(|term| term.1 /= common);
        let whole = self.constant % common == 0;
        self.constant = self.constant.div_euclid(common);
        whole
    }

    fn value(&self, values: &[i128]) -> i128 {
        let (mut sum, mut rest) = (self.constant, self.terms.as_slice());
        while let [(column, coefficient), tail @ ..] = rest {
            (sum, rest) = (sum.saturating_add(coefficient.saturating_mul(values[*column])), tail);
        }
        sum.max(-i128::MAX)
    }
}

/// `work` is raised by the number of rows handled. Past `limit` no more rows are made.
pub fn solve(constraints: &[&Constraint], work: &mut u64, limit: u64) -> Outcome {
    let mut columns: Vec<Monomial> = Vec::new();
    for constraint in constraints {
        for (monomial, _) in constraint.poly.varying() {
            if let Err(at) = position(&columns, *monomial) {
                columns.insert(at, *monomial);
            }
        }
    }
    let (mut equations, mut rows) = (Vec::new(), Vec::with_capacity(constraints.len()));
    for constraint in constraints {
        let mut terms = Vec::with_capacity(constraint.poly.terms().len());
        for (monomial, coefficient) in constraint.poly.varying() {
            let (Ok(column) | Err(column)) = position(&columns, *monomial);
            terms.push((column, *coefficient));
        }
        let row = Row { terms, constant: constraint.poly.constant(), reasons: constraint.reasons };
        if constraint.equation { equations.push(row) } else { rows.push(row) }
    }
    let mut values = vec![0; columns.len()];
    let mut branches = MOST_BRANCHES;
    let solved = eliminate_equations(equations, &mut rows, work).and_then(|steps| {
        branch(rows, &mut values, &mut branches, work, limit)?;
        assign(&steps, &mut values);
        Ok(())
    });
    match solved {
        Ok(()) => Outcome::Values(columns.into_iter().zip(values).collect()),
        Err(reasons) => Outcome::Impossible(reasons),
    }
}

/// A binary search that is quick without optimisation.
fn position(columns: &[Monomial], monomial: Monomial) -> Result<usize, usize> {
    let (mut low, mut high) = (0, columns.len());
    while low < high {
        let middle = (low + high) >> 1;
        match columns[middle].compare(monomial) {
            0 => return Ok(middle),
            ..0 => low = middle + 1,
            _ => high = middle,
        }
    }
    Err(low)
}

fn eliminate_equations(mut equations: Vec<Row>, rows: &mut Vec<Row>, work: &mut u64) -> Result<Vec<Step>, Reasons> {
    let mut steps = Vec::new();
    while let Some(mut equation) = equations.pop() {
        if !equation.reduce() {
            return Err(equation.reasons);
        }
        let Some(&(column, least)) = equation.terms.iter().rev().min_by_key(|term| term.1.abs()) else { continue };
        // With a unit coefficient the column goes. Otherwise it is shifted by whole multiples of the
        // others, which changes no solution's existence and makes their coefficients smaller.
        let change = if least.abs() == 1 {
            let terms = equation.terms.iter().map(|&(at, coefficient)| (at, -coefficient * least)).collect();
            Row { terms, constant: -equation.constant * least, reasons: equation.reasons }
        } else {
            let others = equation.terms.iter().filter(|term| term.0 != column);
            let terms = others.map(|&(at, coefficient)| (at, -(coefficient / least))).collect();
            equations.push(equation);
            Row { terms, constant: 0, reasons: 0 }
        };
        for list in [&mut equations, &mut *rows] {
            *work += list.len() as u64;
            list.retain_mut(|row| match row.coefficient(column) {
                0 => true,
                coefficient => row.combine(1, &change, coefficient).map(|changed| *row = changed).is_some(),
            });
        }
        let itself = Row { terms: vec![(column, 1)], constant: 0, reasons: 0 };
        steps.extend(itself.combine(1, &change, 1).map(|row| Step::Equals(column, row)));
    }
    Ok(steps)
}

/// Where elimination leaves a column no whole value, tries both sides of the gap.
fn branch(rows: Vec<Row>, values: &mut [i128], branches: &mut u32, work: &mut u64, limit: u64) -> Result<(), Reasons> {
    let steps = eliminate(rows.clone(), values.len(), work, limit)?;
    values.fill(0);
    let Some((column, above)) = assign(&steps, values).filter(|_| *branches > 0 && *work < limit) else {
        return Ok(());
    };
    *branches -= 1;
    let mut reasons = 0;
    for (sign, constant) in [(1, -above), (-1, above - 1)] {
        let mut rows = rows.clone();
        rows.push(Row { terms: vec![(column, sign)], constant, reasons: 0 });
        match branch(rows, values, branches, work, limit) {
            Ok(()) => return Ok(()),
            Err(more) => reasons |= more,
        }
    }
    Err(reasons)
}

/// For each column, its least and its greatest value by the rows about it alone.
struct Bounds(Vec<[Option<(i128, Reasons)>; 2]>);

impl Bounds {
    /// The least value of the row, or with `greatest` that one.
    fn extreme(&self, row: &Row, greatest: bool) -> Option<(i128, Reasons)> {
        let (mut sum, mut reasons, mut rest, bounds) =
            (row.constant, row.reasons, row.terms.as_slice(), self.0.as_slice());
        while let [(column, coefficient), tail @ ..] = rest {
            let (end, more) = bounds[*column][((*coefficient > 0) == greatest) as usize]?;
            if end != 0 {
                sum = sum.checked_add(coefficient.checked_mul(end)?)?;
            }
            (reasons, rest) = (reasons | more, tail);
        }
        Some((sum, reasons))
    }
}

/// Adds a row unless the bounds, or a row with the same terms, say as much.
fn insert(rows: &mut Vec<Row>, bounds: &mut Bounds, mut row: Row) -> Result<(), Reasons> {
    row.reduce();
    if let Some((..0, reasons)) = bounds.extreme(&row, true) {
        return Err(reasons);
    }
    let (None | Some((..0, _)), [first, ..]) = (bounds.extreme(&row, false), &row.terms[..]) else { return Ok(()) };
    let first = *first;
    if row.terms.len() == 1 {
        bounds.0[first.0][(first.1 < 0) as usize] = Some((-row.constant * first.1, row.reasons));
    }
    let mut rest = rows.as_mut_slice();
    while let [other, tail @ ..] = rest {
        if let [(column, coefficient), ..] = *other.terms.as_slice()
            && column == first.0
            && coefficient == first.1
            && other.terms == row.terms
        {
            if row.constant < other.constant || (row.constant == other.constant && row.reasons < other.reasons) {
                *other = row;
            }
            return Ok(());
        }
        rest = tail;
    }
    if rows.len() < MOST_ROWS {
        rows.push(row);
    }
    Ok(())
}

fn eliminate(given: Vec<Row>, columns: usize, work: &mut u64, limit: u64) -> Result<Vec<Step>, Reasons> {
    let (mut rows, mut steps) = (Vec::with_capacity(given.len()), Vec::new());
    let mut known = Bounds(vec![[None; 2]; columns]);
    let (single, several): (Vec<Row>, Vec<Row>) = given.into_iter().partition(|row| row.terms.len() == 1);
    for row in single.into_iter().chain(several) {
        insert(&mut rows, &mut known, row)?;
    }
    while let Some(column) = cheapest(&rows, columns) {
        *work += rows.len() as u64;
        let bounds: Vec<Row> = rows.extract_if(.., |row| row.coefficient(column) != 0).collect();
        for lower in &bounds {
            let a = lower.coefficient(column);
            if a < 0 || rows.len() == MOST_ROWS || *work > limit {
                continue;
            }
            for upper in &bounds {
                let b = upper.coefficient(column);
                if b < 0
                    && let Some(row) = lower.combine(-b, upper, a)
                {
                    *work += 2 + rows.len() as u64 / 8;
                    insert(&mut rows, &mut known, row)?;
                }
            }
        }
        steps.push(Step::Meets(column, bounds));
    }
    Ok(steps)
}

/// The column whose elimination adds the fewest rows, preferring one that loses nothing by rounding.
fn cheapest(rows: &[Row], columns: usize) -> Option<usize> {
    // For each side: how many rows, and whether any has a coefficient other than one.
    let mut tallies = vec![[(0i64, false); 2]; columns];
    let tallies = tallies.as_mut_slice();
    for row in rows {
        let mut rest = row.terms.as_slice();
        while let [(column, coefficient), tail @ ..] = rest {
            let tally = &mut tallies[*column][(*coefficient < 0) as usize];
            *tally = (tally.0 + 1, tally.1 || *coefficient > 1 || *coefficient < -1);
            rest = tail;
        }
    }
    let (mut best, mut least, mut column) = (None, i64::MAX, columns);
    while column > 0 {
        column -= 1;
        let [lower, upper] = tallies[column];
        let cost = lower.0 * upper.0 - lower.0 - upper.0 + if lower.1 && upper.1 { 40 } else { 0 };
        if lower.0 + upper.0 > 0 && cost < least {
            (best, least) = (Some(column), cost);
        }
    }
    best
}

/// Gives the columns values. Returns the first that has no whole one, with its least allowed from below.
fn assign(steps: &[Step], values: &mut [i128]) -> Option<(usize, i128)> {
    let mut gap = None;
    for step in steps.iter().rev() {
        match step {
            Step::Equals(column, row) => values[*column] = row.value(values),
            Step::Meets(column, rows) => {
                let (mut low, mut high) = (-i128::MAX, i128::MAX);
                for row in rows {
                    let (coefficient, rest) = (row.coefficient(*column), row.value(values));
                    if coefficient > 0 {
                        low = low.max(-rest.div_euclid(coefficient));
                    } else {
                        high = high.min(rest.div_euclid(-coefficient));
                    }
                }
                if low > high && gap.is_none() {
                    gap = Some((*column, low));
                }
                values[*column] = 0.min(high).max(low);
            }
        }
    }
    gap
}

/// The value that [`solve`] gave a monomial.
pub fn value_of(values: &[(Monomial, i128)], monomial: Monomial) -> Option<i128> {
    values.binary_search_by(|entry| entry.0.compare(monomial).cmp(&0)).ok().map(|at| values[at].1)
}

/// The value of `poly` with each product that [`solve`] gave a value taken at that value.
pub fn linearised(
    poly: &Poly,
    values: &[(Monomial, i128)],
    value: &mut impl FnMut(Symbol) -> Option<i128>,
) -> Option<i128> {
    poly.varying().iter().try_fold(poly.constant(), |sum, &(monomial, coefficient)| {
        let own = value_of(values, monomial).or_else(|| Poly::term(monomial, 1).evaluate(value))?;
        sum.checked_add(own.checked_mul(coefficient)?)
    })
}
