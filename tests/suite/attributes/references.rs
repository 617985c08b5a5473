//! References, closures and patterns mean in a kernel what they mean when the host calls the same function.

use warpproof::Result;
use warpproof::prelude::*;

/// Defines a device function, a kernel that calls it, and a test that compares the two.
macro_rules! same_as_on_the_host {
    ($(fn $name:ident($seed:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            #[gpu_device]
            fn compute($seed: i32) -> i32 $body

            #[gpu_kernel(block = 8)]
            fn kernel(out: &mut [i32]) {
                out[global_idx().x] = compute(global_idx().x as i32);
            }

            fn agrees(device: &Device) -> Result<()> {
                let mut out = device.zeros(8)?;
                kernel::launch(device, blocks(1), &mut out)?;
                assert_eq!(out.to_vec()?, Vec::from_iter((0..8).map(compute)));
                Ok(())
            }
            warpproof_suite::on_both_devices!(agrees);
        }
    )*};
}

#[gpu_device]
const PRIMES: [i32; 4] = [2, 3, 5, 7];

#[gpu_device]
const FIVE: i32 = 5;

#[gpu_device]
fn primes() -> &'static [i32] {
    &PRIMES
}

#[gpu_device]
fn repeat(times: usize, mut action: impl FnMut(i32)) {
    for i in 0..times {
        action(i as i32);
    }
}

#[gpu_device]
struct Walker {
    alive: bool,
    position: (i32, i32),
}

same_as_on_the_host! {
    fn promoted_and_extended_temporaries(seed) {
        let pair = &mut [seed, seed + 1];
        pair[1] *= primes()[seed as usize % 4];
        pair[0] + pair[1]
    }

    fn closures(seed) {
        let (mut sum, values) = (0, [seed, 2, 3]);
        let read = |i: usize| values[i];
        repeat(3, |i| {
            let mut add = |x: i32| sum += x * i;
            add(read(i as usize) + seed);
        });
        let frozen = move || sum;
        sum = 1;
        frozen() * 10 + sum
    }

    fn iterators(seed) {
        let mut values = [seed; 5];
        for (i, value) in values.iter_mut().enumerate().rev().step_by(2) {
            *value += i as i32;
        }
        let mut sum = 0;
        for (&value, weight) in values[1..].iter().zip((1..=9i64).rev()) {
            sum += value * weight as i32;
        }
        sum
    }

    fn patterns_through_references(seed) {
        let mut walker = Walker { alive: seed % 2 == 0, position: (seed, 1) };
        let mut spare = if seed > 2 { Some(seed) } else { None };
        if let Some(steps) = &mut spare {
            *steps += 10;
        }
        match &mut walker {
            Walker { alive: true, position: (0 | 2, y) } => *y += 100,
            Walker { position: (FIVE | 7.., y), alive: false } => *y -= 7,
            Walker { position: (x, _), .. } if *x > 3 => *x = 0,
            _ => {}
        }
        walker.position.0 + walker.position.1 + spare.unwrap_or(-1)
    }

    fn options_from_std(seed) {
        let doubled = (seed as u8).checked_sub(2).and_then(|rest| rest.checked_mul(60));
        let (mut wide, mut steps) = (i64::from(seed), 0);
        while let Some(next) = wide.checked_mul(1 << 20) && steps < 9 {
            (wide, steps) = (next, steps + 1);
        }
        doubled.map_or(-1, |value| value as i32) * 10 + steps
    }

    fn order_of_evaluation(seed) {
        let (mut values, mut i) = ([0; 4], 0);
        values[{ i += 1; i }] = { i += 1; seed + i as i32 };
        values[{ i -= 1; i }] += { i -= 1; i as i32 };
        'search: for (index, value) in values.into_iter().enumerate() {
            let 1.. = value else { continue 'search };
            return value * 10 + index as i32;
        }
        -1
    }
}
