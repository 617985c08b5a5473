//! The element types and the operators that the kernels are generic over.

pub use items::{Max, Min, Number, Operator, Sum, Word};

// A device module holds plain items, so the macro stands around it.
macro_rules! items {
    (integers: $($integer:ty),+; floats: $($float:ty),+; halves: $($half:ty),+; words: $($word:ty),+;) => {
        #[warpproof::gpu_device]
        mod items {
            use warpproof::prelude::*;

            /// An integer of 32 or 64 bits, or a float.
            pub trait Number: Scalar {
                /// What kernels compute in: `f32` for `f16` and `bf16`, else the type itself.
                type Wide: Number;
                /// Exact.
                fn widen(self) -> Self::Wide;
                /// Rounds to the nearest.
                fn narrow(wide: Self::Wide) -> Self;
                /// The sum, which wraps for integers.
                fn plus(self, other: Self) -> Self;
                /// The product, which wraps for integers.
                fn times(self, other: Self) -> Self;
                /// Compares as the numbers do, but for NaN.
                fn rank(self) -> u64;
            }

            $(impl Number for $integer {
                type Wide = Self;
                fn widen(self) -> Self { self }
                fn narrow(wide: Self) -> Self { wide }
                fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
                fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
                fn rank(self) -> u64 { (self as u64).wrapping_sub(Self::MIN as u64) }
            })+

            $(impl Number for $float {
                type Wide = Self;
                fn widen(self) -> Self { self }
                fn narrow(wide: Self) -> Self { wide }
                fn plus(self, other: Self) -> Self { self + other }
                fn times(self, other: Self) -> Self { self * other }
                fn rank(self) -> u64 {
                    // Adding zero makes the two zeros one.
                    let bits = (self.to_f64() + 0.0).to_bits();
                    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
                }
            })+

            $(impl Number for $half {
                type Wide = f32;
                fn widen(self) -> f32 { self.to_f32() }
                fn narrow(wide: f32) -> Self { Self::from_f32(wide) }
                fn plus(self, other: Self) -> Self { self + other }
                fn times(self, other: Self) -> Self { self * other }
                fn rank(self) -> u64 { self.to_f32().rank() }
            })+

            /// An unsigned integer, as a string of bytes.
            pub trait Word: Scalar {
                /// Byte 0 is the least significant.
                fn byte(self, place: usize) -> usize;
                /// [`byte`](Self::byte) by other instructions.
                fn shifted_byte(self, place: usize) -> usize;
                /// Flips the bits of `masks[0]` if the top bit is clear, and else those of `masks[1]`.
                fn flipped(self, masks: [Self; 2]) -> Self;
            }

            $(impl Word for $word {
                fn byte(self, place: usize) -> usize {
                    let (low, high) = (self as u32, (self as u64 >> 32) as u32);
                    (if size_of::<Self>() == 1 { low } else { byte_permute(low, high, place as u32) }) as usize % 256
                }
                fn shifted_byte(self, place: usize) -> usize { (self >> (8 * place)) as usize % 256 }
                fn flipped(self, masks: [Self; 2]) -> Self { self ^ if self > Self::MAX / 2 { masks[1] } else { masks[0] } }
            })+

            /// An associative and commutative way to combine numbers.
            pub trait Operator {
                /// What leaves any number as it is.
                fn identity<T: Number>() -> T;
                /// Combines two.
                fn apply<T: Number>(a: T, b: T) -> T;
            }

            /// Adds. Integers wrap.
            #[derive(Clone, Copy, Debug)]
            pub struct Sum;

            /// Keeps the least, and passes over NaN.
            #[derive(Clone, Copy, Debug)]
            pub struct Min;

            /// Keeps the greatest, and passes over NaN.
            #[derive(Clone, Copy, Debug)]
            pub struct Max;

            impl Operator for Sum {
                fn identity<T: Number>() -> T { T::ZERO }
                fn apply<T: Number>(a: T, b: T) -> T { a.plus(b) }
            }

            impl Operator for Min {
                fn identity<T: Number>() -> T { T::HIGHEST }
                fn apply<T: Number>(a: T, b: T) -> T { a.lesser(b) }
            }

            impl Operator for Max {
                fn identity<T: Number>() -> T { T::LOWEST }
                fn apply<T: Number>(a: T, b: T) -> T { a.greater(b) }
            }
        }
    };
}

items! {
    integers: u32, i32, u64, i64;
    floats: f32, f64;
    halves: f16, bf16;
    words: u8, u32, u64;
}
