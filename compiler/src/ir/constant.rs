//! Concrete values, and what each operation of the IR makes of them.

use super::{BinaryOp, Function, Scalar, UnaryOp, half};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Scalar,
    /// The value of an integer or `bool`, the bits of a float. Always within `ty.range()`.
    pub value: i128,
}

impl Constant {
    /// Wraps `value` into the range of `ty`.
    pub fn new(ty: Scalar, value: i128) -> Self {
        let unused = 128 - ty.bits();
        let value = match ty {
            Scalar::Bool => value & 1,
            _ if ty.is_signed() => value << unused >> unused,
            _ => ((value as u128) << unused >> unused) as i128,
        };
        Constant { ty, value }
    }

    /// From its little-endian bytes.
    pub fn from_bytes(ty: Scalar, bytes: &[u8]) -> Self {
        Self::new(ty, bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte)))
    }

    /// The `ty` that starts at the byte `at` of a table.
    pub fn in_table(ty: Scalar, table: &[u8], at: u64) -> Option<Self> {
        Some(Self::from_bytes(ty, table.get(at as usize..)?.get(..ty.size() as usize)?))
    }

    pub fn boolean(value: bool) -> Self {
        Self::new(Scalar::Bool, value.into())
    }

    /// Rounds `value` to the float type `ty`; to a half by way of `f32`.
    pub fn float(ty: Scalar, value: f64) -> Self {
        let bits = match ty {
            Scalar::F16 | Scalar::Bf16 => half::encode(ty, value as f32).into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        };
        Self::new(ty, bits)
    }

    /// The value of a single float, exactly.
    pub fn as_float(self) -> Option<f64> {
        match self.ty {
            Scalar::F16 | Scalar::Bf16 => Some(half::decode(self.ty, self.value as u16)),
            Scalar::F32 => Some(f32::from_bits(self.value as u32).into()),
            Scalar::F64 => Some(f64::from_bits(self.value as u64)),
            _ => None,
        }
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        let value = match op {
            UnaryOp::Not => !self.value,
            UnaryOp::Neg if self.ty.is_pair() => self.value ^ 0x8000_8000,
            UnaryOp::Neg if self.ty.is_float() => self.value ^ (1 << (self.ty.bits() - 1)),
            UnaryOp::Neg => self.value.wrapping_neg(),
        };
        Self::new(self.ty, value)
    }

    /// `None` for a division by zero, and for pairs of halves.
    pub fn binary(self, op: BinaryOp, other: Self) -> Option<Self> {
        use BinaryOp::*;
        if self.ty.is_float() {
            // `f64` has more than twice the digits of the others, so rounding twice is harmless.
            let (a, b) = (self.as_float()?, other.as_float()?);
            let value = match op {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div => a / b,
                Rem => a % b,
                _ => return compare(op, a, b),
            };
            return Some(Self::float(self.ty, value));
        }
        let (a, b) = (self.value, other.value);
        let distance = b as u32 & (self.ty.bits() - 1);
        let value = match op {
            Add | WrappingAdd => a.wrapping_add(b),
            Sub | WrappingSub => a.wrapping_sub(b),
            Mul | WrappingMul => a.wrapping_mul(b),
            Div => a.checked_div(b)?,
            Rem => a.checked_rem(b)?,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << distance,
            Shr => a >> distance,
            _ => return compare(op, a, b),
        };
        Some(Self::new(self.ty, value))
    }

    /// Rust's `as`.
    pub fn cast(self, to: Scalar) -> Self {
        match self.as_float() {
            Some(value) if to.is_float() => Self::float(to, value),
            Some(value) => Self::new(to, (value as i128).clamp(to.range().0, to.range().1)),
            None if to == Scalar::F64 => Self::float(to, self.value as f64),
            None if to.is_float() => Self::float(to, (self.value as f32).into()),
            None => Self::new(to, self.value),
        }
    }

    /// `None` where the GPU need not give the same bits as this machine.
    pub fn call(function: Function, arguments: &[Self]) -> Option<Self> {
        let first = *arguments.first()?;
        let ty = first.ty;
        if ty.is_float() {
            let (a, b) = (first.as_float()?, arguments.last()?.as_float()?);
            let value = match function {
                Function::Abs => a.abs(),
                Function::Sqrt => a.sqrt(),
                Function::Floor => a.floor(),
                Function::Ceil => a.ceil(),
                Function::Round => a.round(),
                Function::RoundTiesEven => a.round_ties_even(),
                Function::Trunc => a.trunc(),
                Function::Copysign => a.copysign(b),
                Function::FloatMin => a.min(b),
                Function::FloatMax => a.max(b),
                _ => return None,
            };
            return Some(Self::float(ty, value));
        }
        let (a, b) = (first.value, arguments.last()?.value);
        let unused = 128 - ty.bits();
        let top_aligned = (a as u128) << unused;
        let value = match function {
            Function::Min => a.min(b),
            Function::Max => a.max(b),
            Function::CountOnes => top_aligned.count_ones().into(),
            Function::LeadingZeros => top_aligned.leading_zeros().min(ty.bits()).into(),
            Function::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
            Function::ReverseBits => top_aligned.reverse_bits() as i128,
            Function::IsPowerOfTwo => (top_aligned.count_ones() == 1).into(),
            Function::MulHigh => a.wrapping_mul(b) >> ty.bits().min(64),
            _ => return None,
        };
        Some(Self::new(function.signature().result.unwrap_or(ty), value))
    }
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Option<Constant> {
    Some(Constant::boolean(match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        BinaryOp::Ge => a >= b,
        _ => return None,
    }))
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_float() {
            Some(value) if self.ty == Scalar::F64 => write!(f, "{value:?}"),
            Some(value) => write!(f, "{:?}", value as f32),
            None if self.ty == Scalar::Bool => write!(f, "{}", self.value == 1),
            None => write!(f, "{}", self.value),
        }
    }
}
