//! Makes the author's names and texts safe in CUDA C.

use crate::ir::{Function, Scalar};
use std::collections::BTreeMap;

/// C++'s keywords, and the names without a capital that CUDA defines as macros or that emitted code uses.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t \
    char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit \
    continue decltype default defined delete do double dynamic_cast else enum explicit export extern false float fmod \
    fmodf for friend goto if inline int linux long mutable namespace new noexcept not not_eq nullptr offsetof operator \
    or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename typeof \
    union unix unsigned using va_arg va_copy va_end va_start virtual void volatile wchar_t while xor xor_eq";

/// ASCII letters and digits, joined by single underscores, starting with a letter.
pub(super) fn identifier(text: &str) -> String {
    let words: Vec<&str> = text
        .trim_start_matches("r#")
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("_");
    if joined.starts_with(|c: char| c.is_ascii_alphabetic()) { joined } else { format!("v{joined}") }
}

/// The names in use in one function, each with the last number put after it. The emitter's own start with `wp`.
#[derive(Clone)]
pub(super) struct Names(BTreeMap<String, usize>);

impl Names {
    pub fn new() -> Self {
        let math = Function::ALL.iter().map(|function| function.signature().cuda);
        let fixed = RESERVED.split_whitespace().chain(Scalar::ALL.map(Scalar::name)).chain(math.clone());
        Names(fixed.map(String::from).chain(math.map(|name| format!("{name}f"))).map(|name| (name, 1)).collect())
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = identifier(wanted);
        if stem.starts_with("wp") || stem.starts_with("WP") {
            stem.insert_str(0, "my_");
        }
        // CUDA's macros and built-in variables have capitals, and none of them ends in an underscore.
        let tail = if stem.len() > 1 && stem.contains(|c: char| c.is_ascii_uppercase()) { "_" } else { "" };
        let plain = format!("{stem}{tail}");
        let (mut name, mut number) = (plain.clone(), self.0.get(&plain).copied().unwrap_or(1));
        while self.0.contains_key(&name) {
            number += 1;
            name = format!("{stem}_{number}{tail}");
        }
        self.0.extend([(name.clone(), 1), (plain, number)]);
        name
    }
}

/// A path for `#line`. ptxas cannot read a quote in one even if it is escaped, so odd characters are replaced.
pub(super) fn path_literal(path: &str) -> String {
    let safe = |c: char| match c {
        '\\' => '/',
        _ if c.is_ascii_alphanumeric() || " /.-_+@:~".contains(c) => c,
        _ => '_',
    };
    format!("\"{}\"", path.chars().map(safe).collect::<String>())
}

pub(super) fn string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
