// Every operator, cast and helper, at every type.

#[gpu_kernel(block = 1, instances(T = [u8, i8, u16, i16, u32, i32, u64, i64]))]
fn integers<T>(x: &mut [T], f: &mut [f32], d: &mut [f64], cell: &[Atomic<T>], a: T, b: T) {
    x[0] = (a + b) * (a - b) / b % a ^ !a & (b | T::MIN) << b >> a;
    x[1] = a.min(b).max(T::MAX / 2).reverse_bits().wrapping_neg();
    x[2] = (a.count_ones() + a.leading_zeros() + a.trailing_zeros()) as T;
    x[3] = f[0] as T + d[0] as T + (a < b) as T;
    (f[1], d[1]) = (a as f32, b as f64);
    x[4] = cell[0].fetch_add(a, Relaxed) ^ cell[1].fetch_min(a, Acquire) ^ cell[2].fetch_max(a, Release);
    x[5] = cell[0].fetch_and(a, AcqRel) ^ cell[1].fetch_or(a, SeqCst) ^ cell[2].fetch_xor(a, Relaxed);
    cell[3].store(cell[4].swap(cell[5].load(SeqCst), Relaxed), SeqCst);
    for i in (a..=b).step_by(3) {
        x[6] ^= i;
    }
}

#[gpu_kernel(block = 32, instances(T = [f16, bf16, f32, f64]))]
fn floats<T: Float>(x: &mut [T], cell: &[Atomic<T>], a: T, b: T) {
    #[shared] let mut near: Atomic<T>;
    x[0] = -(a + b) * (a - b) / b.mul_add(a, T::NAN).min(T::INFINITY).max(T::EPSILON);
    x[1] = a.abs().sqrt().rsqrt().exp().exp2().ln().log2().powf(b).sin().cos().tanh().floor().ceil().round();
    x[2] = if a < b || a == b { shuffle_xor(a, 1) } else { T::from_f32(b.to_f32()) };
    x[3] = cell[0].fetch_add(a, Relaxed) + cell[1].fetch_min(a, Relaxed) + near.fetch_max(b, AcqRel) + near.fetch_add(a, Relaxed);
    let wide = x.load::<8>(thread_idx().x);
    x.store::<8>(64, wide);
}

#[gpu_kernel(block = 1, instances(T = [f16x2, bf16x2]))]
fn pairs<T>(x: &mut [T], a: T) {
    x[0] = (-x[1] * a + x[2] - a).mul_add(a, a).min(x[3]).max(T::splat(a.high()));
}

#[gpu_kernel(block = 1, fast_math)]
fn library(x: &mut [f32], n: &mut [u32], a: f32) {
    x[0] = a.cbrt().hypot(a).exp_m1().ln_1p().log10().tan().asin().acos().atan().atan2(a).sinh().cosh();
    x[1] = a.asinh().acosh().atanh().trunc().round_ties_even().copysign(x[2]) % fast_exp2(a) + 1e-40;
    n[0] = dp4a(n[1], n[2], byte_permute(n[3], a.to_bits(), 0x3210)) + n[4].is_power_of_two() as u32;
    n[1] = dp4a(n[1] as i32, -1, 0) as u32;
    n[2] = unsafe { inline_ptx("mul.hi.u32 %0, %1, %2;", (n[0], n[1]), |(a, b)| ((a as u64 * b as u64) >> 32) as u32) };
}
