//! What the report finds in small kernels.

use warpproof_compiler::{check, cuda, front, report};

/// Asserts that the findings of these kinds are the expected ones, each given by its source text and part of its message.
#[track_caller]
fn finds(source: &str, kinds: &[&str], expected: &[(&str, &str)]) {
    let kernel = front::translate_file(source).unwrap().remove(0).kernel;
    let emitted = cuda::emit(&kernel, &check::check(&kernel, u64::MAX).unwrap());
    let found: Vec<_> = report::findings(&kernel, &emitted)
        .into_iter()
        .filter(|finding| kinds.contains(&finding.kind))
        .map(|finding| (&kernel.sites[finding.site].text, finding.message))
        .collect();
    let matches = |((text, message), (place, part)): (&(&String, String), &(&str, &str))| {
        text.contains(place) && message.contains(part)
    };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(matches), "{found:#?}");
}

const TRAFFIC: &[&str] = &["uncoalesced", "scattered", "bank-conflict"];

#[test]
fn a_column_is_uncoalesced_and_a_row_is_not() {
    let flat = "#[gpu_kernel(block = (32, 8))] fn k(a: &[f32], b: &mut [f32], n: usize) {
        assert!(a.len() == n * n && b.len() == n * n);
        let (x, y) = (global_idx().x, global_idx().y);
        if x < n && y < n { b[y * n + x] = a[x * n + y]; }
    }";
    finds(flat, TRAFFIC, &[("a[x * n + y]", "reads 32 sectors of 32 bytes where 4 would do")]);
    let views = "#[gpu_kernel(block = (32, 8))] fn k(a: View<f32, 2>, mut b: ViewMut<f32, 2>) {
        let (x, y) = (global_idx().x, global_idx().y);
        b[[x, y]] = a[[y, x]];
    }";
    finds(views, TRAFFIC, &[("b[[x, y]]", "writes 32 sectors")]);
}

#[test]
fn shifts_broadcasts_and_wide_accesses_are_coalesced() {
    let source = "#[gpu_kernel(block = 64)] fn k(a: &[f32], starts: &[u32], b: &mut [[f32; 4]]) {
        let i = global_idx().x;
        let start = starts[block_idx().x] as usize;
        b[i] = [a[i + 1], a[0], a[start + i], a.load::<4>(4 * i)[0]];
    }";
    finds(source, TRAFFIC, &[]);
}

#[test]
fn padding_and_swizzles_remove_a_bank_conflict() {
    let transpose = |width: usize, swizzle: &str| {
        format!(
            "#[gpu_kernel(block = (32, 32))] fn k(b: &mut [f32]) {{
                #[shared] let mut tile: [[f32; {width}]; 32];
                let (x, y) = (thread_idx().x, thread_idx().y);
                let column = |row: usize, column: usize| {swizzle};
                tile[y][column(y, x)] = 1.0;
                sync_threads();
                b[block_idx().x * 1024 + y * 32 + x] = tile[x][column(x, y)];
            }}"
        )
    };
    finds(&transpose(32, "column"), TRAFFIC, &[("tile[x]", "reads 32 words of one bank")]);
    finds(&transpose(33, "column"), TRAFFIC, &[]);
    finds(&transpose(32, "column ^ row"), TRAFFIC, &[]);
}

#[test]
fn a_conflict_in_a_later_round_is_seen_and_wide_neighbours_have_none() {
    let source = "#[gpu_kernel(block = 32)] fn k(b: &mut [f32]) {
        #[shared] let mut narrow: [f32; 128];
        #[shared] let mut wide: [[f32; 4]; 32];
        let t = thread_idx().x;
        wide[t] = [1.0; 4];
        for round in 0..3 {
            narrow[t << round] = 1.0;
            sync_threads();
        }
        b[global_idx().x] = narrow[0] + wide[0][0];
    }";
    finds(source, TRAFFIC, &[("narrow[t << round]", "writes 4 words")]);
}

#[test]
fn a_gather_is_scattered_and_keeps_its_check() {
    let source = "#[gpu_kernel(block = 64)] fn k(a: &[f32], at: &[u32], b: &mut [f32]) {
        assert!(at.len() == b.len());
        for i in grid_stride(b.len()) { b[i] = a[at[i] as usize]; }
    }";
    finds(source, TRAFFIC, &[("a[at[i] as usize]", "depends on the data")]);
    finds(source, &["check"], &[("a[at[i] as usize]", "a value from memory")]);
}
