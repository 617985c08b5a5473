//! Narrowed indices, divisions by launch values, counters and halves.

use warpproof::Result;
use warpproof::prelude::*;

warpproof_suite::on_both_devices!(unsanitized: halves_round_once);
warpproof_suite::on_both_devices!(
    division_by_an_argument,
    sizes_on_both_sides_of_32_bits,
    counters_reach_the_end_of_their_type,
    casts_saturate,
);

const EDGES: [u64; 12] = [0, 1, 2, 3, 7, 641, (1 << 31) - 1, 1 << 31, u32::MAX as u64, 1 << 32, u64::MAX - 1, u64::MAX];

#[gpu_kernel(block = 12)]
fn divide(x: &[u64], out: &mut [[u64; 4]], long: u64, short: u32) {
    let i = global_idx().x;
    out[i] = [x[i] / long, x[i] % long, (x[i] as u32 / short) as u64, (x[i] as u32 % short) as u64];
}

fn division_by_an_argument(device: &Device) -> Result<()> {
    let (x, mut out) = (device.upload(&EDGES)?, device.zeros(12)?);
    for &long in &EDGES[1..] {
        let short = (long as u32).max(1);
        divide::launch(device, blocks(1), &x, &mut out, long, short)?;
        assert_eq!(
            out.to_vec()?,
            EDGES.map(|x| [x / long, x % long, (x as u32 / short).into(), (x as u32 % short).into()])
        );
    }
    Ok(())
}

#[gpu_kernel(block = 32)]
fn near(out: &mut [usize], n: usize) {
    let t = global_idx().x;
    let mut sum = 0;
    for k in n..n + 3 {
        sum += (k + t) * 5 / (n + 1) + (k << 2) + (k * t) % 1000 + t.wrapping_sub(k) % 7;
    }
    out[t] = sum;
}

fn sizes_on_both_sides_of_32_bits(device: &Device) -> Result<()> {
    let mut out = device.zeros(32)?;
    for n in [0, 9, 1 << 30, (1 << 30) + 1, (1 << 31) - 2, (1 << 32) - 2, 1 << 40] {
        near::launch(device, blocks(1), &mut out, n)?;
        let term = |t: usize, k: usize| (k + t) * 5 / (n + 1) + (k << 2) + (k * t) % 1000 + t.wrapping_sub(k) % 7;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..32).map(|t| (n..n + 3).map(|k| term(t, k)).sum::<usize>())));
    }
    Ok(())
}

#[gpu_kernel(block = 1)]
fn count_trips(out: &mut [[u32; 3]], byte: u8, word: i32, long: u64) {
    let mut trips = [0; 3];
    for _ in 0..=byte {
        trips[0] += 1;
    }
    for _ in (i32::MIN..word).step_by(1 << 30) {
        trips[1] += 1;
    }
    for _ in (long - 10..long).step_by(4) {
        trips[2] += 1;
    }
    out[global_idx().x] = trips;
}

fn counters_reach_the_end_of_their_type(device: &Device) -> Result<()> {
    let mut out = device.zeros(1)?;
    count_trips::launch(device, blocks(1), &mut out, u8::MAX, i32::MAX, u64::MAX)?;
    assert_eq!(out.to_vec()?, [[256, 4, 3]]);
    Ok(())
}

#[gpu_kernel(block = 8)]
fn truncate(x: &[f64], out: &mut [[i64; 8]]) {
    let i = global_idx().x;
    let (d, f) = (x[i], x[i] as f32);
    out[i] = [
        f as i8 as i64,
        f as u16 as i64,
        f as i32 as i64,
        f as i64,
        d as u8 as i64,
        d as i32 as i64,
        d as u32 as i64,
        d as u64 as i64,
    ];
}

fn casts_saturate(device: &Device) -> Result<()> {
    let x = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.9, -129.5, 300.7, 3e9, 1e19];
    let mut out = device.zeros(8)?;
    truncate::launch(device, blocks(1), &device.upload(&x)?, &mut out)?;
    let expected = x.map(|d| (d, d as f32)).map(|(d, f)| {
        [
            f as i8 as i64,
            f as u16 as i64,
            f as i32 as i64,
            f as i64,
            d as u8 as i64,
            d as i32 as i64,
            d as u32 as i64,
            d as u64 as i64,
        ]
    });
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[gpu_kernel(block = 256, instances(T = [f16, bf16]))]
fn combine<T: Float>(x: &[T], out: &mut [[T; 4]], b: T) {
    let i = global_idx().x;
    out[i] = [x[i] + b, x[i] - b, x[i] * b, x[i] / b];
}

fn halves_round_once(device: &Device) -> Result<()> {
    macro_rules! every_value {
        ($half:ident) => {
            let x: Vec<$half> = (0..=u16::MAX).map($half::from_bits).collect();
            let (input, mut out) = (device.upload(&x)?, device.zeros(x.len())?);
            for b in [0.0, -0.0, 0.3, -777.0].map($half::from_f32) {
                combine::launch::<$half>(device, blocks(256), &input, &mut out, b)?;
                let bits = |all: [$half; 4]| all.map(|one| (!one.is_nan()).then(|| one.to_bits()));
                for (&a, got) in x.iter().zip(out.to_vec()?) {
                    assert_eq!(bits(got), bits([a + b, a - b, a * b, a / b]), "{a} and {b}");
                }
            }
        };
    }
    every_value!(f16);
    every_value!(bf16);
    Ok(())
}
