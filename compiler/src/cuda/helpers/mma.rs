//! The matrix instructions, whose text depends on the element type and the number of sums.

use super::Generated;
use crate::ir::Scalar;

/// Of a descriptor: groups of 8 lines lie 1024 bytes apart, and the swizzle is that of 128 bytes.
const HIGH_WORD: u32 = (1024 / 16) | (1 << 30);

/// The name of a struct with `mma.sync` as `warp`, and `wgmma` as `warpgroup`.
pub(in crate::cuda) fn instructions(generated: &mut Generated, element: Scalar, columns: u64) -> String {
    let (name, count) = (format!("Mma_{element}_{columns}"), columns / 2);
    if generated.0.iter().all(|(known, _)| *known != name) {
        let list = |item: fn(u64) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
        let (registers, sums) = (list(|index| format!("%{index}")), list(|index| format!("\"+f\"(d[{index}])")));
        let [a, b, keep, transpose_a, transpose_b] = [0, 1, 2, 3, 4].map(|index| count + index);
        let text = format!(
            r#"struct {name} {{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    template <u32 A, u32 B> __device__ __forceinline__ static void warpgroup(f32* d, u32 a, u32 b, u32 keep) {{
        asm volatile("{{ .reg .pred keep; setp.ne.u32 keep, %{keep}, 0; "
            ".reg .b64 a, b; mov.b64 a, {{%{a}, {HIGH_WORD}}}; mov.b64 b, {{%{b}, {HIGH_WORD}}}; "
            "wgmma.mma_async.sync.aligned.m64n{columns}k16.f32.{element}.{element} {{{registers}}}, "
            "a, b, keep, 1, 1, %{transpose_a}, %{transpose_b}; }}"
            : {sums} : "r"(a), "r"(b), "r"(keep), "n"(A), "n"(B) : "memory");
    }}
#else
    __device__ __forceinline__ static void warp(f32* d, const u32* a, const u32* b) {{
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.{element}.{element}.f32 "
            "{{%0, %1, %2, %3}}, {{%4, %5, %6, %7}}, {{%8, %9}}, {{%0, %1, %2, %3}};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    }}
#endif
}};
"#
        );
        generated.0.push((name.clone(), text));
    }
    format!("wp::{name}")
}
