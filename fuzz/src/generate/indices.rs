//! Indices and conditions: some that should tell threads apart, and some at random.

use super::Generator;

/// An index that should differ between the threads of a block.
#[derive(Clone)]
pub struct Owned {
    pub index: String,
    pub below: usize,
}

/// Ways to write the same number, as long as it is small. A `#` stands for it.
const DISGUISES: &[&str] = &[
    "(# as u32 as usize)",
    "(# as i32 as usize)",
    "(# as u16 as usize)",
    "(# as u8 as usize)",
    "(# as i8 as usize)",
    "((# as i32 + e - e) as usize)",
    "((# as u32).wrapping_add(d).wrapping_sub(d) as usize)",
    "#.wrapping_sub(n).wrapping_add(n)",
    "(# / 4 * 4 + # % 4)",
    "(# / w.max(1) * w.max(1) + # % w.max(1))",
    "(# >> 2 << 2 | # & 3)",
    "(# << 3 >> 3)",
    "(# as f32 as usize)",
    "(!!#)",
];

impl Generator {
    pub(super) fn owned_in_block(&mut self) -> Owned {
        let mut owned = Owned { index: "t".into(), below: self.threads };
        for _ in 0..self.rng.usize(..3) {
            let (Owned { index: i, below }, k) = (owned, self.pick(&[1, 2, 3, 4]));
            let (less, uniform) = (self.rng.usize(..k), self.pick(&self.scope.uniform.clone()));
            let (index, below) = match self.rng.u32(..12) {
                0 => (format!("({} - {i})", below - 1), below),
                1 => (format!("({i} ^ {k})"), below.next_multiple_of(8)),
                2 => (format!("(({i} + {k}) % {below})"), below),
                3 => (format!("(({i} + {uniform}) % {below})"), below),
                4 => (format!("({i} * {k} + {less})"), below * k),
                5 => (format!("({i} % {k} * {} + {i} / {k})", below.div_ceil(k)), below.next_multiple_of(k)),
                6 => (format!("({i} + ({i} >> {k}))"), below + (below >> k)),
                7 => (format!("({i} ^ ({i} >> {k} & 3))"), below.next_multiple_of(4)),
                8 => (format!("({i} + {uniform} % 2 * {below})"), 2 * below),
                9 => (format!("({i} * {k} + {} % {k})", self.number()), below * k),
                10 => (format!("({i} * {} % {below})", 2 * k + 1), below),
                _ => (self.pick(DISGUISES).replace('#', &i), below),
            };
            owned = Owned { index, below };
        }
        owned
    }

    pub(super) fn owned_in_grid(&mut self) -> String {
        let Owned { index, below } = self.owned_in_block();
        let start = match self.rng.u32(..6) {
            0 | 1 => format!("(b * {below} + {index})"),
            2 => format!("({index} * grid_dim().x + b)"),
            _ => "g".into(),
        };
        (0..self.rng.usize(..3)).fold(start, |index, _| self.spread(&index))
    }

    /// Another index that tells apart whom `index` does.
    pub(super) fn spread(&mut self, index: &str) -> String {
        if let Some((counter, below)) = self.rng.choice(self.scope.counters.clone()).filter(|_| !self.one_in(3)) {
            let rows = format!("({counter} * grid_dim().x * $B + #)");
            return self.expand(&[&format!("(# * {below} + {counter})"), &rows]).replace('#', index);
        }
        let template = match self.one_in(4) {
            true => self.pick(DISGUISES).into(),
            false => self.expand(&[
                "(# + n)",
                "(# + $K)",
                "(# * $K)",
                "(# * 2 + $N % 2)",
                "(# * w.max(1) + $N % w.max(1))",
                "(# * (w + 1) + $N.min(w))",
                "(# * w)",
                "(# ^ w)",
                "(# ^ $K)",
                "(n - #)",
                "(# << 1 | 1)",
                "#.wrapping_add(n)",
                "#.wrapping_mul($K)",
                "((# as u32 * $K + d) as usize)",
                "((# as i32 + e) as usize)",
                "(# % w.max(1) * n + # / w.max(1))",
                "(# / $P * 33 + # % 32)",
            ]),
        };
        template.replace('#', index)
    }

    pub(super) fn number(&mut self) -> String {
        if !self.one_in(2) {
            return self.expand(&["$V", "$V", "$V", "$V", "$V", "$Kusize", "(d as usize)", "(e as usize)"]);
        }
        self.expand(&[
            "($N + $N)",
            "($N + $K)",
            "($N - $V)",
            "($N - $K)",
            "($N * $K)",
            "($N * $V)",
            "($N / $K)",
            "($N % $K)",
            "($N % $B)",
            "($N / $V.max(1))",
            "($N % ($V + 1).max(1))",
            "($N ^ $V)",
            "($N ^ $K)",
            "($N & $K)",
            "($N & $V)",
            "($N & !$K)",
            "($N | $K)",
            "($N >> $K)",
            "($N << $K)",
            "(1usize << ($V % 7))",
            "($N >> $V)",
            "$N.min($V)",
            "$N.min($K)",
            "$N.max($K)",
            "$N.saturating_sub($V)",
            "$N.abs_diff($V)",
            "$N.div_ceil($K)",
            "$N.wrapping_sub($V)",
            "$N.wrapping_mul($V)",
            "$N.wrapping_neg()",
            "$N.next_power_of_two()",
            "($N.count_ones() as usize)",
            "($N.trailing_zeros() as usize)",
            "($N.leading_zeros() as usize)",
            "($N as u8 as usize)",
            "($N as i8 as usize)",
            "(($N as u8 + $K) as usize)",
            "(($N as u32).wrapping_sub($K) as usize)",
            "((($N as i32 - $K) / $K) as usize)",
            "((($N as i32 - $K) % $K + $K) as usize)",
            "((($N as i32 - $K) >> 1) as usize)",
            "(($N as i32 - $K).rem_euclid($K) as usize)",
            "(($N as i32 - e).unsigned_abs() as usize)",
            "(keys[$N] as usize)",
            "(keys[$V] as usize % $K)",
            "(($V < $K) as usize)",
            "(if $C { $V } else { $N })",
        ])
    }

    pub(super) fn condition(&mut self) -> String {
        self.expand(&[
            "$V < $K",
            "$V < $K",
            "$V == 0",
            "$V < n",
            "$V + $K <= w",
            "$V % $P == 0",
            "$N < $K",
            "$N < $B",
            "$N >= $K",
            "$N == $K",
            "$N < $N",
            "$N <= $V",
            "$N != $V",
            "($N as i32) < e",
            "($C && $C)",
            "($C || $V == $K)",
        ])
    }
}
