// Every kind of parameter, memory, jump and collective, and names that mean something else in CUDA C.

#[gpu_device]
#[derive(Clone, Copy)]
struct Particle {
    position: [f32; 3],
    id: u32,
}

#[gpu_device]
const WEIGHTS: [f32; 4] = [0.5, -0.25, f32::INFINITY, 1e-42];

#[gpu_device]
const PRIMES: [u16; 4] = [2, 3, 5, 7];

#[gpu_kernel(block = 64)]
fn memories(all: &mut [Particle], first: Particle, taps: [f32; 5], extra: Option<&[f32]>, width: usize) {
    #[shared] let mut big: [f32; 13_000];
    #[shared] let mut small: [u8; 3];
    #[shared(len = 2 * width)] let mut row: [f64];
    let t = thread_idx().x;
    let mut own = [0.0; 4];
    own[t % 4] = taps[t % 5] * WEIGHTS[t % 4] + PRIMES[t % 4] as f32 + first.position[t % 3];
    big[t] = own[first.id as usize] + small[t % 3] as f32 + row[t] as f32;
    sync_threads();
    let mut particle = all[global_idx().x];
    particle.position[0] += big[63 - t] + extra.map_or(0.0, |extra| extra[t]);
    all[global_idx().x] = particle;
}

#[gpu_kernel(block = (16, 16))]
fn views(input: View<f32, 2>, mut out: ViewMut<f32, 2>, rows: Offsets) {
    let at = global_idx();
    for k in rows.range(at.y) {
        out[[at.y, at.x]] += input[[k, at.x]];
    }
}

#[gpu_kernel(block = 64)]
fn jumps(x: &mut [u32], scatter: &[Atomic<u16>]) {
    let i = global_idx().x;
    let mut v = x[i];
    'outer: for a in 0..v {
        #[unroll]
        for b in 0..4 {
            match (v + b) % 7 {
                0 => continue 'outer,
                1 => break 'outer,
                2 if a > 3 => continue,
                3 | 4 => v += 1,
                _ => return,
            }
        }
        let halved = v / 2;
        v = halved;
    }
    scatter[v as usize].store(1, Relaxed);
    println!("{i} ends with {v}");
}

#[gpu_kernel(block = 64)]
fn collectives(x: &mut [u64]) {
    let (i, eight) = (global_idx().x, tile::<8>());
    let mut v = x[i];
    while sync_threads_or(v > 9) && sync_threads_and(v < 99) {
        v = shuffle_up(v, 1) + eight.shuffle_down(v, i) + eight.shuffle(v, 3) + sync_threads_count(v == 2) as u64;
        v += (ballot(v > 1) + eight.ballot(warp_all(v > 2) == eight.any(v > 3))) as u64;
        eight.sync();
    }
    sync_grid();
    thread_fence();
    x[i] = v + last_block() as u64;
}

#[gpu_kernel(block = 1)]
#[allow(non_snake_case)]
fn exp(int: &mut [f32], threadIdx: f32, NULL: f32, größe: f32, wp_context: f32, __syncthreads: f32) {
    let expf = threadIdx.exp();
    let r#struct = expf.exp() + NULL + größe;
    let (変数, u32) = (r#struct + wp_context, __syncthreads);
    int[global_idx().x] = 変数 * u32;
}
