#[gpu_kernel(block = 256, fma)]
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    assert!(x.len() == y.len());
    let i = global_idx().x;
    if i < y.len() {
        y[i] += a * x[i];
    }
}
