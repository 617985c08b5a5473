//! The C++ functions in the namespace `wp`. A source gets only those that it uses, since NVRTC's time counts.
//!
//! In the files beside this one, `//# name` starts a helper. It names the earlier ones that it needs as `wp::name`.

pub(super) mod atomic;
pub(super) mod mma;

use std::collections::BTreeSet;

const FILES: [&str; 8] = [
    include_str!("bits.cu"),
    include_str!("integer.cu"),
    include_str!("float.cu"),
    include_str!("context.cu"),
    include_str!("collective.cu"),
    include_str!("tiles.cu"),
    include_str!("matrices.cu"),
    include_str!("ring.cu"),
];

const TYPES: &str = "\
using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using usize = u64; using isize = i64; using f32 = float; using f64 = double;
";

/// Helpers that are written for one source, each after those that it needs.
#[derive(Default)]
pub(super) struct Generated(Vec<(String, String)>);

fn mentioned(code: &str) -> impl Iterator<Item = &str> {
    code.split("wp::").skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next())
}

/// All that must come before `code`.
pub(super) fn preamble(code: &str, generated: &Generated) -> String {
    let fixed = FILES.into_iter().flat_map(|file| file.split("//# ")).filter_map(|helper| helper.split_once('\n'));
    let mut helpers: Vec<(&str, &str)> = fixed.map(|(name, text)| (name.trim_end(), text)).collect();
    helpers.extend(generated.0.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let mut needed: BTreeSet<&str> = mentioned(code).collect();
    let mut texts = Vec::new();
    for (name, text) in helpers.into_iter().rev() {
        if needed.contains(name) {
            needed.extend(mentioned(text));
            texts.push(text);
        }
    }
    texts.reverse();
    format!("{TYPES}\nnamespace wp {{\n{}}}\n", texts.concat())
}
