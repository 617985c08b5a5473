//! Which GPUs to build for. An architecture is a number such as 90, for sm_90.

/// Names the architectures to build for, such as `90` or `sm_80,sm_90`.
pub const VARIABLE: &str = "WARPPROOF_ARCH";

/// A cubin runs on the later GPUs of its major version. The others from sm_75 up (sm_87, sm_110) use the PTX.
pub const DEFAULT: [u32; 5] = [75, 80, 90, 100, 120];

/// The oldest whose tensor cores take `bf16`, and that copies asynchronously.
pub const AMPERE: u32 = 80;
/// Its own matrix instructions need the target sm_90a, whose PTX runs on no other GPU.
pub const HOPPER: u32 = 90;

/// Sorted and without repeats. Empty if the text names none.
pub fn parse(text: &str) -> Result<Vec<u32>, String> {
    let names = text.split([',', ';', ' ']).filter(|name| !name.is_empty());
    let mut architectures = names.map(parse_one).collect::<Result<Vec<_>, _>>()?;
    architectures.sort_unstable();
    architectures.dedup();
    Ok(architectures)
}

fn parse_one(name: &str) -> Result<u32, String> {
    match name.strip_prefix("sm_").unwrap_or(name).replacen('.', "", 1).parse() {
        Ok(architecture) if architecture >= DEFAULT[0] => Ok(architecture),
        _ => Err(format!(
            "{VARIABLE} names `{name}`, which is not an architecture from sm_{} up; write it like `90` or `80,90`",
            DEFAULT[0]
        )),
    }
}

/// The most shared memory that one block can have, in bytes.
pub fn max_shared(architecture: u32) -> u64 {
    let kibibytes = match architecture {
        ..80 => 64,
        80 | 87 => 163,
        81..90 | 120..130 => 99,
        _ => 227,
    };
    kibibytes * 1024
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        assert_eq!(parse("sm_90, 8.6;120 90"), Ok(vec![86, 90, 120]));
        assert_eq!(parse(" "), Ok(vec![]));
    }

    #[test]
    fn refuses_old_and_unknown_names() {
        for name in ["70", "hopper", "sm_", "9", "99999999999"] {
            assert!(parse(name).unwrap_err().contains(&format!("`{name}`")));
        }
    }
}
