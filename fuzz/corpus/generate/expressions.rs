//! Random expressions of a given type. Each can stand before a `.`, and has its type without its context.

use crate::operations::{fill, named};
use crate::program::{Generator, OPERATIONS};
use crate::types::{HALVES, INTEGERS, NUMBERS, Number, PRIMITIVES, REALS, SIGNED, Ty, edges};

pub const USIZE: Ty = Ty::Number("usize");

impl Generator {
    pub fn value(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.rng.usize(..30) {
            0 => {
                let test = self.value(&Ty::Bool, below);
                format!("(if {test} {{ {} }} else {{ {} }})", self.value(ty, below), self.value(ty, below))
            }
            1 => self.matching(ty, below),
            2 | 3 => self.call(ty, below),
            4 if !self.scope.uniform => self.with_effect(ty, below),
            5 => self.through_closure(ty, below),
            6 => {
                let (array, index) = (self.built(&Ty::Array(ty.clone().into(), 3), below), self.value(&USIZE, below));
                format!("{array}[{index} % 3]")
            }
            7 => {
                let option = self.value(&Ty::Option(ty.clone().into()), below);
                format!("{option}.unwrap_or({})", self.value(ty, below))
            }
            8 | 9 => self.leaf(ty),
            _ => self.built(ty, below),
        }
    }

    /// An operation or a constructor, on parts of this depth.
    fn built(&mut self, ty: &Ty, depth: usize) -> String {
        match ty {
            Ty::Bool if self.one_in(3) => {
                let (left, op) = (self.value(ty, depth), self.pick(&["&&", "||", "&", "|", "^", "&& !"]));
                format!("({left} {op} {})", self.value(ty, depth))
            }
            Ty::Number(_) | Ty::Bool => self.operation(ty, depth),
            Ty::Tuple(parts) => {
                format!("({})", parts.iter().map(|part| self.value(part, depth) + ",").collect::<String>())
            }
            Ty::Array(element, len) if self.one_in(4) => format!("[{}; {len}]", self.value(element, depth)),
            Ty::Array(element, len) => {
                format!("[{}]", (0..*len).map(|_| self.value(element, depth) + ",").collect::<String>())
            }
            Ty::Option(inner) => match self.rng.usize(..6) {
                0 => format!("None::<{inner}>"),
                1 => format!("Some({})", self.value(inner, depth)),
                _ => format!("{}.then_some({})", self.value(&Ty::Bool, depth), self.value(inner, depth)),
            },
            Ty::Two(a, b) => format!("(Two {{ b: {}, a: {} }})", self.value(b, depth), self.value(a, depth)),
            Ty::Kind => self.pick(&["Kind::Low", "Kind::Middle", "Kind::High"]).into(),
        }
    }

    fn operation(&mut self, ty: &Ty, depth: usize) -> String {
        let (on, simple) = (self.number(&NUMBERS), self.one_in(3));
        let fitting: Vec<_> = OPERATIONS.iter().filter(|operation| operation.result == *ty).collect();
        let mut usual = fitting.clone();
        usual.retain(|operation| operation.on == on || (Ty::Number(operation.on) == *ty && !simple));
        let operation = self.pick(if usual.is_empty() { &fitting } else { &usual });
        fill(&operation.template, |hole| match hole {
            "D" => self.divisor(operation.on, depth),
            name => self.value(&named(name), depth),
        })
    }

    fn divisor(&mut self, number: Number, depth: usize) -> String {
        let uniform = self.one_in(3);
        let value = self.nested(|this| {
            this.scope.uniform |= uniform;
            this.value(&Ty::Number(number), depth)
        });
        match self.rng.usize(..4) {
            0 => format!("{}{number}", self.pick(&[1, 2, 3, 7, 16, 100, 127])),
            1 if SIGNED.contains(&number) => format!("{value}.min(-2)"),
            _ => format!("{value}.max(1)"),
        }
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        if !self.one_in(4)
            && let Some(place) = self.place(ty, false)
        {
            return place;
        }
        let Ty::Number(number) = *ty else {
            return if *ty == Ty::Bool { format!("({} % 3 == 0)", self.leaf(&USIZE)) } else { self.built(ty, 0) };
        };
        if self.one_in(4) {
            return self.pick(&edges(number));
        }
        let source = self.source();
        match number {
            _ if source.starts_with("words") && self.one_in(3) => {
                format!("[{}][{source} as usize % 16]", edges(number).join(", "))
            }
            _ if HALVES.contains(&number) => format!("{number}::from_f32({source} as i16 as f32 / 64.0)"),
            _ if REALS.contains(&number) => format!("({source} as i16 as {number} / 24.0)"),
            _ => format!("({source} as {number})"),
        }
    }

    /// An integer that comes from outside the program, or from another variable.
    fn source(&mut self) -> String {
        let other = self.variable(|variable| variable.ty.is_among(PRIMITIVES)).map(|variable| variable.name);
        if self.scope.returns.is_some() || (other.is_some() && self.one_in(3)) {
            return other.unwrap_or("thread_idx().x".into());
        }
        let uniform = ["p", "n", "n", "table.len()", "block_idx().x", "grid_dim().x"];
        match self.rng.usize(..8) {
            _ if self.scope.uniform => self.pick(&uniform).into(),
            0 => self.pick(&uniform).into(),
            1 | 2 => self.pick(&["thread_idx().x", "global_idx().x", "lane_idx()", "warp_idx()"]).into(),
            3 => format!("table[{} % table.len()]", self.leaf(&USIZE)),
            4 if self.one_in(2) => format!("table.get({}).copied().unwrap_or(9)", self.leaf(&USIZE)),
            _ => format!("words[{}]", self.rng.usize(..4)),
        }
    }

    /// A variable, or a part of one, that has this type.
    pub fn place(&mut self, ty: &Ty, mutable: bool) -> Option<String> {
        let variable = self.variable(|variable| (variable.mutable || !mutable) && contains(&variable.ty, ty))?;
        let (mut path, mut at) = (variable.name, variable.ty);
        while at != *ty {
            let (step, inner) =
                self.rng.choice(parts(&at).into_iter().filter(|part| contains(&part.1, ty)).collect::<Vec<_>>())?;
            let index = self.variable(|variable| variable.ty.is_among(INTEGERS)).filter(|_| self.rng.bool());
            let index = index.map_or_else(|| self.rng.usize(..12).to_string(), |index| index.name + " as usize");
            (path, at) = (path + &step.replace('#', &index), inner);
        }
        Some(path)
    }

    fn matching(&mut self, ty: &Ty, depth: usize) -> String {
        let number = Ty::Number(self.number(INTEGERS));
        let (scrutinee, patterns): (Ty, &[&str]) = match self.rng.usize(..4) {
            0 => (Ty::Kind, &["Kind::High", "Kind::Low | Kind::Middle"]),
            1 => (Ty::Option(number.clone().into()), &["Some(0..=7)", "Some(#)", "None"]),
            2 => (Ty::Tuple(vec![Ty::Bool, number.clone()]), &["(true, 64..)", "(false, #) if # % 2 == 0", "(_, #)"]),
            _ => (number.clone(), &["0 | 3", "# @ 1..32", "# if # & 4 == 0", "_"]),
        };
        let mut text = format!("(match {} {{ ", self.value(&scrutinee, depth));
        for pattern in patterns {
            text += &self.nested(|this| {
                let uniform = this.scope.uniform;
                let name = if pattern.contains('#') { this.declare(&number, false, uniform) } else { String::new() };
                format!("{} => {}, ", pattern.replace('#', &name), this.value(ty, depth.min(1)))
            });
        }
        text + "})"
    }

    fn call(&mut self, ty: &Ty, depth: usize) -> String {
        let fitting: Vec<_> = self.functions.iter().filter(|function| function.result == *ty).cloned().collect();
        let (name, parameters) = match self.rng.choice(fitting).filter(|_| !self.scope.uniform) {
            Some(function) => (function.name, function.parameters),
            None => ("either".into(), vec![Ty::Bool, ty.clone(), ty.clone()]),
        };
        format!("{name}({})", parameters.iter().map(|ty| self.value(ty, depth) + ",").collect::<String>())
    }

    /// Assigns a variable in the middle of an expression, so that the order of evaluation shows.
    fn with_effect(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(target) = self.variable(|variable| variable.mutable && variable.ty.is_among(PRIMITIVES)) else {
            return self.leaf(ty);
        };
        format!("({{ {} = {}; {} }})", target.name, self.value(&target.ty, depth), self.value(ty, depth))
    }

    fn through_closure(&mut self, ty: &Ty, depth: usize) -> String {
        let start = self.value(ty, depth);
        let element = Ty::Number(self.number(&NUMBERS));
        let folded = self.rng.bool().then(|| self.value(&Ty::Array(element.clone().into(), 3), depth));
        self.apart(|this| {
            this.scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
            let uniform = this.scope.uniform;
            let total = this.declare(ty, false, uniform);
            let Some(array) = folded else {
                return format!("twice({start}, |{total}: {ty}| {})", this.value(ty, depth + 1));
            };
            let (item, order) = (this.declare(&element, false, uniform), this.pick(&["", ".rev()", ".skip(1)"]));
            format!("{array}.into_iter(){order}.fold({start}, |{total}: {ty}, {item}| {})", this.value(ty, depth + 1))
        })
    }
}

/// The steps to the parts of a value. A `#` stands for an index.
fn parts(ty: &Ty) -> Vec<(String, Ty)> {
    match ty {
        Ty::Tuple(parts) => parts.iter().enumerate().map(|(at, part)| (format!(".{at}"), part.clone())).collect(),
        Ty::Array(element, len) => vec![(format!("[# % {len}]"), (**element).clone())],
        Ty::Two(a, b) => vec![(".a".into(), (**a).clone()), (".b".into(), (**b).clone())],
        _ => Vec::new(),
    }
}

fn contains(whole: &Ty, part: &Ty) -> bool {
    whole == part || parts(whole).iter().any(|(_, inner)| contains(inner, part))
}
