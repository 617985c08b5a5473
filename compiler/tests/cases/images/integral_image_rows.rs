// expect: ok
// A row to a block, scanned in pieces with a carry.
// mutant data-race: sync_threads(); // the carry is read =>
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn scan_rows(image: ViewMut<u32, 2>) {
    #[shared] let mut s: [u32; 256];
    let [rows, cols] = image.shape();
    let (t, row) = (thread_idx().x, block_idx().x);
    if row >= rows {
        return;
    }
    let mut image = image;
    let mut carry = 0;
    for start in (0..cols).step_by(128) {
        let (mut pin, mut pout) = (1, 0);
        s[t] = if start + t < cols { image[[row, start + t]] } else { 0 };
        sync_threads();
        let mut offset = 1;
        while offset < 128 {
            (pin, pout) = (pout, pin);
            s[pout * 128 + t] = s[pin * 128 + t] + if t >= offset { s[pin * 128 + t - offset] } else { 0 };
            sync_threads();
            offset <<= 1;
        }
        if start + t < cols {
            image[[row, start + t]] = carry + s[pout * 128 + t];
        }
        carry += s[pout * 128 + 127] + s[127];
        sync_threads(); // the carry is read
    }
}
