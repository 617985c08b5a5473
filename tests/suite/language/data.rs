//! Arrays, references, structs, enums, traits and constants, within one thread.

use super::exactly;
use warpproof::prelude::*;

const SMALL: [u64; 6] = [0, 1, 2, 3, 7, 130];

#[gpu_device]
fn larger<'a>(a: &'a mut [u64], b: &'a mut [u64]) -> &'a mut [u64] {
    if a[0] > b[0] { a } else { b }
}

#[gpu_device]
fn references(a: u64, b: u64) -> [u64; 8] {
    let (mut left, mut right) = ([a, 1, 2, 3], [b, 5, 6, 7]);
    larger(&mut left, &mut right[..3])[1] += 10;
    let (mut from, mut to) = (&mut left[..], &mut right[..]);
    for _ in 0..b % 4 {
        for (target, source) in to.iter_mut().zip(from.iter()) {
            *target += source;
        }
        std::mem::swap(&mut from, &mut to);
    }
    let (head, tail) = from.split_at_mut(a as usize % 4);
    head.fill(9);
    tail.reverse();
    tail.swap(0, tail.len() - 1);
    let mut rest = &to[..];
    while let Some(&first) = rest.first()
        && first < 6
    {
        rest = &rest[1..];
    }
    let (found, remaining) = (to.get(a as usize).copied().unwrap_or(99), rest.len() as u64);
    [left[0], left[1], left[3], right[0], right[1], right[3], found, remaining]
}

#[gpu_device]
const SQUARES: [u64; 200] = {
    let mut table = [0; 200];
    let mut i = 0;
    while i < table.len() {
        table[i] = square(i) as u64;
        i += 1;
    }
    table
};

#[gpu_device]
const fn square(n: usize) -> usize {
    n * n
}

#[gpu_device]
fn arrays(a: u64, b: u64) -> [u64; 7] {
    const SIDE: usize = square(3) + size_of::<u16>();
    let mut grid = [[a; SIDE]; SIDE];
    let (row, column) = (a as usize % SIDE, b as usize % SIDE);
    let before = grid;
    grid[row][column] += b;
    let line = grid[row];
    grid[row] = [0; SIDE];
    let ramp: [u64; 5] = std::array::from_fn(|i| i as u64 * a);
    let bytes: [u8; 8] = bit_cast([a as u32, b as u32]);
    let (pairs, odd) = ramp.as_chunks::<2>();
    [
        before[row][column],
        line[column] + grid.as_flattened()[row * SIDE],
        SQUARES[a as usize] + SQUARES[3],
        ramp[b as usize % 5] + pairs[1][1] + odd[0],
        u64::from_le_bytes(bytes),
        (ramp == [0; 5]) as u64 + 2 * ((a, [b, 1]) != (b, [a, 1])) as u64,
        ramp.load::<2>(b as usize % 4)[1],
    ]
}

#[gpu_device]
mod plane {
    use std::ops::{Add, AddAssign, Mul, Neg};

    #[derive(Clone, Copy, PartialEq)]
    pub struct Point<T> {
        pub x: T,
        pub y: T,
    }

    impl<T: Copy + Add<Output = T>> Add for Point<T> {
        type Output = Self;
        fn add(self, other: Self) -> Self::Output {
            Point { x: self.x + other.x, y: self.y + other.y }
        }
    }

    impl Mul<i64> for Point<i64> {
        type Output = Self;
        fn mul(self, factor: i64) -> Self::Output {
            Self { x: self.x * factor, y: self.y * factor }
        }
    }

    impl Mul for Point<i64> {
        type Output = i64;
        fn mul(self, other: Self) -> Self::Output {
            self.x * other.x + self.y * other.y
        }
    }

    impl Neg for Point<i64> {
        type Output = Self;
        fn neg(self) -> Self {
            self * -1
        }
    }

    impl AddAssign for Point<i64> {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    #[derive(Clone, Copy, PartialEq)]
    #[repr(u8)]
    pub enum Turn {
        Left = 3,
        Right,
        Stay = 200,
    }

    impl Point<i64> {
        pub const UNIT: Self = Point { x: 1, y: 0 };

        pub fn turn(&mut self, turn: &Turn) {
            match turn {
                Turn::Left => (self.x, self.y) = (-self.y, self.x),
                Turn::Right => *self = Point { x: self.y, y: -self.x },
                Turn::Stay => {}
            }
        }
    }

    pub enum Shape {
        Dot,
        Square(i64),
        Rectangle { corner: Point<i64> },
    }

    pub trait Measure {
        type Unit;
        const SCALE: i64 = 1;
        fn area(&self) -> i64;
        fn unit() -> Self::Unit;
        fn scaled(&self) -> i64 {
            self.area() * Self::SCALE
        }
    }

    impl Measure for Shape {
        type Unit = u8;
        fn area(&self) -> i64 {
            match self {
                Shape::Dot => 0,
                Shape::Square(side) => side * side,
                Shape::Rectangle { corner: Point { x, y } } => x * y,
            }
        }
        fn unit() -> u8 {
            7
        }
    }

    impl Measure for i64 {
        type Unit = u32;
        const SCALE: i64 = 3;
        fn area(&self) -> i64 {
            *self
        }
        fn unit() -> u32 {
            70_000
        }
    }

    pub fn measured<M: Measure>(thing: M) -> (i64, M::Unit) {
        (thing.scaled(), M::unit())
    }
}

#[gpu_device]
fn types(a: u64, b: u64) -> [u64; 8] {
    use plane::{Point, Shape, Turn};
    let mut point = Point { y: b as i64, x: a as i64 };
    let turn = [Turn::Left, Turn::Right, Turn::Stay][b as usize % 3];
    point.turn(&turn);
    point += -Point::UNIT * 2;
    let moved = Point { y: 5, ..point };
    let shape = match a % 3 {
        0 => Shape::Dot,
        1 => Shape::Square(point.x),
        _ => Shape::Rectangle { corner: moved },
    };
    let ((area, small), (length, large)) = (plane::measured(shape), plane::measured(point.y));
    let equal = (moved == point) as u64 + 2 * (turn != Turn::Stay) as u64;
    [
        point.x as u64,
        point.y as u64,
        (point * moved) as u64,
        turn as u64,
        area as u64,
        length as u64,
        small as u64 + large as u64,
        equal,
    ]
}

agrees_with_rust! {
    references(u64) -> 8 on SMALL, exactly;
    arrays(u64) -> 7 on SMALL, exactly;
    types(u64) -> 8 on SMALL, exactly;
}
