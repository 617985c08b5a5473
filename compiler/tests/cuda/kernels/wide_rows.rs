#[gpu_kernel(block = 128)]
fn double_rows(input: &[f32], out: &mut [f32], width: usize) {
    let start = block_idx().x * width;
    for quad in block_stride(width / 4) {
        let v = input.load::<4>(start + quad * 4);
        out.store::<4>(start + quad * 4, [v[0] * 2.0, v[1] * 2.0, v[2] * 2.0, v[3] * 2.0]);
    }
}
