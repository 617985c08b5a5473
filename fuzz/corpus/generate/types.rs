//! The types of generated values, and the values at which numbers go wrong.

use std::fmt;

/// The name of a number type.
pub type Number = &'static str;

pub const NUMBERS: [Number; 14] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64", "f16", "bf16"];
pub const UNSIGNED: &[Number] = NUMBERS.split_at(5).0;
pub const INTEGERS: &[Number] = NUMBERS.split_at(10).0;
pub const SIGNED: &[Number] = INTEGERS.split_at(5).1;
/// Those that `as` converts.
pub const PRIMITIVES: &[Number] = NUMBERS.split_at(12).0;
pub const REALS: &[Number] = PRIMITIVES.split_at(10).1;
pub const FLOATS: &[Number] = NUMBERS.split_at(10).1;
pub const HALVES: &[Number] = NUMBERS.split_at(12).1;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Number(Number),
    Bool,
    Tuple(Vec<Ty>),
    Array(Box<Ty>, usize),
    Option(Box<Ty>),
    /// The generic struct `Two`.
    Two(Box<Ty>, Box<Ty>),
    /// The field-less enum `Kind`.
    Kind,
}

impl Ty {
    pub fn is_among(&self, numbers: &[Number]) -> bool {
        matches!(self, Ty::Number(number) if numbers.contains(number))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Number(name) => f.write_str(name),
            Ty::Bool => f.write_str("bool"),
            Ty::Tuple(parts) => write!(f, "({})", parts.iter().map(|part| format!("{part},")).collect::<String>()),
            Ty::Array(element, len) => write!(f, "[{element}; {len}]"),
            Ty::Option(inner) => write!(f, "Option<{inner}>"),
            Ty::Two(a, b) => write!(f, "Two<{a}, {b}>"),
            Ty::Kind => f.write_str("Kind"),
        }
    }
}

/// Sixteen values of a number type, as expressions.
pub fn edges(number: Number) -> Vec<String> {
    let list = if INTEGERS.contains(&number) {
        "0T 1T 2T 3T 7T 31T 32T 64T 100T T::MAX (T::MAX-1) (T::MAX/2+1) T::MIN (T::MIN+1) (!0T) (!6T)"
    } else if REALS.contains(&number) {
        "0.0T (-0.0T) 1.0T (-1.5T) 0.5T 2.5T 0.1T (-129.7T) 4294967296.0T (-9.3e18T) T::MAX T::MIN_POSITIVE \
         T::from_bits(3) T::INFINITY T::NEG_INFINITY T::NAN"
    } else {
        "T::from_bits(0) T::from_bits(0x8000) T::from_f32(1.0) T::from_f32(-1.5) T::from_f32(0.5) T::from_f32(3.0) \
         T::from_f32(0.1) T::from_f32(-129.7) T::from_f32(2049.0) T::MIN T::MAX T::MIN_POSITIVE T::from_bits(3) \
         T::INFINITY T::NEG_INFINITY T::NAN"
    };
    let typed = |edge: &str| match edge.strip_suffix('T').zip(Some("")).or(edge.strip_suffix("T)").zip(Some(")"))) {
        Some((digits, close)) => format!("{digits}{number}{close}"),
        None => edge.replace("T::", &format!("{number}::")),
    };
    list.split_whitespace().map(typed).collect()
}

/// A `u64` that tells values apart, but for one NaN from another.
pub fn bits(ty: &Ty, value: &str) -> String {
    let mixed = |parts: Vec<String>| {
        format!(
            "{{ let v = {value}; {} }}",
            parts.iter().fold("1".to_owned(), |all, part| format!("mix({all}, {part})"))
        )
    };
    match ty {
        _ if ty.is_among(FLOATS) => {
            format!("{{ let v = {value}; if v.is_nan() {{ 1 }} else {{ v.to_bits() as u64 }} }}")
        }
        Ty::Number(_) | Ty::Bool | Ty::Kind => format!("({value} as u64)"),
        Ty::Tuple(parts) => mixed(parts.iter().enumerate().map(|(at, part)| bits(part, &format!("v.{at}"))).collect()),
        Ty::Array(element, _) => format!("{value}.iter().fold(1, |all, &v| mix(all, {}))", bits(element, "v")),
        Ty::Option(inner) => format!("{value}.map_or(77, |v| {})", bits(inner, "v")),
        Ty::Two(a, b) => mixed(vec![bits(a, "v.a"), bits(b, "v.b")]),
    }
}
