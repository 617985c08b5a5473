//! The types that a variable of the IR can have.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    Usize,
    I8,
    I16,
    I32,
    I64,
    Isize,
    /// Only in expressions that the launcher evaluates.
    I128,
    F16,
    Bf16,
    F32,
    F64,
    /// Two halves in 32 bits, the first in the low ones.
    F16x2,
    Bf16x2,
}

use Scalar::*;

impl Scalar {
    /// Those that a kernel can name.
    pub const ALL: [Scalar; 17] =
        [Bool, U8, U16, U32, U64, Usize, I8, I16, I32, I64, Isize, F16, Bf16, F32, F64, F16x2, Bf16x2];

    pub fn named(name: &str) -> Option<Scalar> {
        Self::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            U8 => "u8",
            U16 => "u16",
            U32 => "u32",
            U64 => "u64",
            Usize => "usize",
            I8 => "i8",
            I16 => "i16",
            I32 => "i32",
            I64 => "i64",
            Isize => "isize",
            I128 => "i128",
            F16 => "f16",
            Bf16 => "bf16",
            F32 => "f32",
            F64 => "f64",
            F16x2 => "f16x2",
            Bf16x2 => "bf16x2",
        }
    }

    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u64 {
        match self {
            Bool | U8 | I8 => 1,
            U16 | I16 | F16 | Bf16 => 2,
            U32 | I32 | F32 | F16x2 | Bf16x2 => 4,
            U64 | Usize | I64 | Isize | F64 => 8,
            I128 => 16,
        }
    }

    pub fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64 | Usize)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | Isize | I128)
    }

    pub fn is_integer(self) -> bool {
        self.is_unsigned() || self.is_signed()
    }

    /// True of every floating type, halves and pairs included.
    pub fn is_float(self) -> bool {
        self != Bool && !self.is_integer()
    }

    pub fn is_half(self) -> bool {
        matches!(self, F16 | Bf16)
    }

    pub fn is_pair(self) -> bool {
        matches!(self, F16x2 | Bf16x2)
    }

    /// The least and the greatest value of an integer or `bool`; of a float, those of its bits.
    pub fn range(self) -> (i128, i128) {
        match self {
            Bool => (0, 1),
            _ if self.is_signed() => {
                let unused = 128 - self.bits();
                (i128::MIN >> unused, i128::MAX >> unused)
            }
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// The unsigned integer of `size` bytes.
    pub fn unsigned(size: u64) -> Option<Scalar> {
        [U8, U16, U32, U64].into_iter().find(|scalar| scalar.size() == size)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
