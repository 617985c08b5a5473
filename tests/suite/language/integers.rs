//! Every operator, cast and method of the integers, on the values where they go wrong.

// One body serves every type, so some of its casts and comparisons are idle.
#![allow(clippy::unnecessary_cast, clippy::unnecessary_min_or_max)]

macro_rules! integer {
    ($($module:ident: $t:ident, $extra:ident;)*) => {$(
        mod $module {
            use crate::language::exactly;
            use warpproof::prelude::*;

            const EDGES: [$t; 16] = [
                0, 1, 2, 3, 7, 31, 32, 64, 100, $t::MAX, $t::MAX - 1, $t::MAX / 2 + 1, $t::MIN, $t::MIN + 1, !0, !6,
            ];

            #[gpu_device]
            fn optional(value: Option<$t>) -> u64 {
                value.map_or(0xdead_beef_0bad_f00d, |value| value as u64)
            }

            #[gpu_device]
            fn flagged((value, overflowed): ($t, bool)) -> u64 {
                (value as u64).rotate_left(1) ^ overflowed as u64
            }

            #[gpu_device]
            fn common(a: $t, b: $t) -> [u64; 64] {
                let divides = a.checked_div(b).is_some();
                let divisor = if divides { b } else { 1 };
                let distance = b as u32;
                [
                    a.wrapping_add(b) as u64, a.wrapping_sub(b) as u64, a.wrapping_mul(b) as u64, a.wrapping_neg() as u64,
                    (a / divisor) as u64, (a % divisor) as u64, a.div_euclid(divisor) as u64, a.rem_euclid(divisor) as u64,
                    (a & b) as u64, (a | b) as u64, (a ^ b) as u64, !a as u64,
                    (a << (distance % $t::BITS)) as u64, (a >> (distance % $t::BITS)) as u64,
                    a.wrapping_shl(distance) as u64, a.wrapping_shr(distance) as u64,
                    a.unbounded_shl(distance) as u64, a.unbounded_shr(distance) as u64,
                    optional(a.checked_shl(distance)), optional(a.checked_shr(distance)),
                    a.rotate_left(distance) as u64, a.rotate_right(distance) as u64,
                    optional(a.checked_add(b)), optional(a.checked_sub(b)), optional(a.checked_mul(b)),
                    optional(a.checked_div(b)), optional(a.checked_rem(b)),
                    flagged(a.overflowing_add(b)), flagged(a.overflowing_sub(b)), flagged(a.overflowing_mul(b)),
                    a.saturating_add(b) as u64, a.saturating_sub(b) as u64, a.saturating_mul(b) as u64,
                    a.wrapping_div(b | 1) as u64, a.wrapping_rem(b | 1) as u64, a.wrapping_pow(distance) as u64,
                    a.min(b) as u64, a.max(b) as u64, a.clamp(b.min(9), 9) as u64, a.abs_diff(b) as u64,
                    a.count_ones() as u64, a.count_zeros() as u64, a.leading_zeros() as u64, a.trailing_zeros() as u64,
                    a.leading_ones() as u64, a.trailing_ones() as u64, a.reverse_bits() as u64, a.swap_bytes() as u64,
                    a.max(1).ilog2() as u64, a.max(0).isqrt() as u64, (a % 5).pow(distance % 4) as u64,
                    $t::from_be_bytes(a.to_le_bytes()) as u64, $t::from_ne_bytes(a.to_be_bytes()) as u64,
                    (a < b) as u64 | ((a <= b) as u64) << 1 | ((a == b) as u64) << 2 | ((a > b) as u64) << 3,
                    a as u8 as u64, a as i8 as u64, a as u16 as u64, a as i16 as u64, a as u32 as u64, a as i32 as u64,
                    (a as f32).to_bits() as u64, (a as f64).to_bits(),
                    $t::from(a > b) as u64, a.lesser(b).greater($t::ONE) as u64,
                ]
            }

            $extra!($t);

            agrees_with_rust! {
                common($t) -> 64 on EDGES, exactly;
                by_sign($t) -> 9 on EDGES, exactly;
            }
        }
    )*};
}

macro_rules! unsigned {
    ($t:ident) => {
        #[gpu_device]
        fn by_sign(a: $t, b: $t) -> [u64; 9] {
            [
                a.div_ceil(b.max(1)) as u64,
                (a / 2).next_multiple_of((b / 2).max(1)) as u64,
                a.is_multiple_of(b) as u64,
                a.is_power_of_two() as u64,
                (a / 2).next_power_of_two() as u64,
                a.midpoint(b) as u64,
                optional(a.checked_add_signed(b.cast_signed())),
                a.saturating_add_signed(b.cast_signed()) as u64,
                optional((a as i32).try_into().ok()),
            ]
        }
    };
}

macro_rules! signed {
    ($t:ident) => {
        #[gpu_device]
        fn by_sign(a: $t, b: $t) -> [u64; 9] {
            [
                a.max(-$t::MAX).abs() as i64 as u64,
                a.wrapping_abs() as u64,
                a.unsigned_abs() as u64,
                a.signum() as u64,
                a.is_positive() as u64 + 2 * b.is_negative() as u64,
                b.cast_unsigned() as u64,
                u8::try_from(a).map(u64::from).unwrap_or(999),
                optional($t::try_from(a as u32).ok()),
                optional($t::try_from(i64::wrapping_mul(a as i64, 3)).ok()),
            ]
        }
    };
}

integer! {
    of_u8: u8, unsigned;
    of_u16: u16, unsigned;
    of_u32: u32, unsigned;
    of_u64: u64, unsigned;
    of_usize: usize, unsigned;
    of_i8: i8, signed;
    of_i16: i16, signed;
    of_i32: i32, signed;
    of_i64: i64, signed;
    of_isize: isize, signed;
}

mod tuning {
    use crate::language::exactly;
    use warpproof::prelude::*;

    #[gpu_device]
    fn bytes(a: u32, b: u32) -> [u64; 4] {
        [
            dp4a(a, b, 7).into(),
            dp4a(a as i32, b as i32, -7) as u64,
            byte_permute(a, b, 0x7351).into(),
            byte_permute(a, b, a ^ b).into(),
        ]
    }

    agrees_with_rust! {
        bytes(u32) -> 4 on [0, 1, 0x8080_8080, 0xffff_ffff, 0x0102_0304, 0x7f80_ff01, 0xdead_beef], exactly;
    }
}
