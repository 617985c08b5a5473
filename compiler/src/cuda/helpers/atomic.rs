//! Writes a helper for each kind of atomic access: one PTX instruction where there is one, else a loop.

use super::Generated;
use crate::cuda::write::type_name;
use crate::ir::{AtomicOp, Ordering, Scalar};

#[derive(Clone, Copy)]
pub(in crate::cuda) struct Atomic {
    pub op: AtomicOp,
    pub ty: Scalar,
    pub ordering: Ordering,
    pub shared: bool,
    /// Whether subnormal numbers may be flushed to zero.
    pub may_flush: bool,
}

impl Atomic {
    /// The function to call, with the cell's address and the operands.
    pub fn function(self, generated: &mut Generated) -> String {
        let name = format!("{}_{:?}_{:?}_{}", self.space(), self.op, self.ordering, self.ty).to_lowercase();
        if !generated.0.iter().any(|(known, _)| *known == name) {
            let ty = type_name(self.ty);
            let (result, operands) = match self.op {
                AtomicOp::Load => (ty, String::new()),
                AtomicOp::Store => ("void", format!(", {ty} value")),
                AtomicOp::CompareExchange => (ty, format!(", {ty} expected, {ty} value")),
                _ => (ty, format!(", {ty} value")),
            };
            let body = self.body(generated);
            generated
                .0
                .push((name.clone(), format!("__device__ {result} {name}(const void* cell{operands}) {{\n{body}}}\n")));
        }
        format!("wp::{name}")
    }

    fn space(self) -> &'static str {
        if self.shared { "shared" } else { "global" }
    }

    fn body(self, generated: &mut Generated) -> String {
        use AtomicOp::*;
        let (ty, bits) = (self.ty, self.ty.bits());
        let sign = if ty.is_signed() { 's' } else { 'u' };
        match self.op {
            Load | Store => self.instruction(&format!("u{bits}")),
            CompareExchange if bits == 8 => self.byte_exchange(generated),
            CompareExchange => self.instruction(&format!("cas.b{bits}")),
            Add if matches!(ty, Scalar::F16 | Scalar::F16x2) => self.instruction(&format!("add.noftz.{ty}")),
            Add if matches!(ty, Scalar::Bf16 | Scalar::Bf16x2) => {
                let native = self.instruction(&format!("add.noftz.{ty}"));
                format!("#if __CUDA_ARCH__ >= 900\n{native}#else\n{}#endif\n", self.retry(generated))
            }
            Add if ty == Scalar::F32 && !self.shared && !self.may_flush => {
                let retry: String = self.retry(generated).lines().map(|line| format!("    {line}\n")).collect();
                let why = "The instruction flushes subnormal numbers, which can only matter for so small a value.";
                format!(
                    "    // {why}\n    if (fabsf(value) < 0x1p-100f) {{\n{retry}    }}\n{}",
                    self.instruction("add.f32")
                )
            }
            _ if bits < 32 => self.retry(generated),
            Add if ty.is_float() => self.instruction(&format!("add.{ty}")),
            Add => self.instruction(&format!("add.u{bits}")),
            Min | Max if ty.is_float() => self.retry(generated),
            Min | Max => self.instruction(&format!("{:?}.{sign}{bits}", self.op).to_lowercase()),
            Swap => self.instruction(&format!("exch.b{bits}")),
            And | Or | Xor => self.instruction(&format!("{:?}.b{bits}", self.op).to_lowercase()),
        }
    }

    fn instruction(self, suffix: &str) -> String {
        let (word, register) = match self.ty.size() {
            8 => ("u64", 'l'),
            4 => ("u32", 'r'),
            _ => ("u16", 'h'),
        };
        let (scope, address) =
            if self.shared { ("cta", "\"r\"(u32(__cvta_generic_to_shared(cell)))") } else { ("gpu", "\"l\"(cell)") };
        let semantics = match (self.ordering, self.op) {
            (Ordering::Relaxed, _) => "relaxed",
            (_, AtomicOp::Load) => "acquire",
            (_, AtomicOp::Store) | (Ordering::Release, _) => "release",
            (Ordering::Acquire, _) => "acquire",
            _ => "acq_rel",
        };
        let (mnemonic, places, operands): (_, _, &[&str]) = match self.op {
            AtomicOp::Load => ("ld", "%0, [%1]", &[]),
            AtomicOp::Store => ("st", "[%0], %1", &["value"]),
            AtomicOp::CompareExchange => ("atom", "%0, [%1], %2, %3", &["expected", "value"]),
            _ => ("atom", "%0, [%1], %2", &["value"]),
        };
        let inputs: String =
            operands.iter().map(|name| format!(", \"{register}\"({word}(wp::bits({name})))")).collect();
        let fence = if self.ordering == Ordering::SeqCst { format!("fence.sc.{scope}; ") } else { String::new() };
        let clobber = if self.ordering == Ordering::Relaxed { "" } else { " : \"memory\"" };
        let text = format!("\"{fence}{mnemonic}.{semantics}.{scope}.{}.{suffix} {places};\"", self.space());
        if self.op == AtomicOp::Store {
            return format!("    asm volatile({text} : : {address}{inputs}{clobber});\n");
        }
        format!(
            "    {word} old;\n    asm volatile({text} : \"={register}\"(old) : {address}{inputs}{clobber});\n    \
             return wp::from_bits<{}>(old);\n",
            type_name(self.ty)
        )
    }

    /// A relaxed load and a compare-exchange of this type.
    fn primitives(self, ty: Scalar, generated: &mut Generated) -> [String; 2] {
        let load = Atomic { op: AtomicOp::Load, ordering: Ordering::Relaxed, ty, ..self };
        [load, Atomic { op: AtomicOp::CompareExchange, ty, ..self }].map(|atomic| atomic.function(generated))
    }

    fn retry(self, generated: &mut Generated) -> String {
        let [load, exchange] = self.primitives(self.ty, generated);
        let update = match (self.op, self.ty.is_float()) {
            (AtomicOp::Add, _) => "old + value",
            (AtomicOp::Min, true) => "wp::float_min(old, value)",
            (AtomicOp::Max, true) => "wp::float_max(old, value)",
            (AtomicOp::Min, false) => "wp::min(old, value)",
            (AtomicOp::Max, false) => "wp::max(old, value)",
            (AtomicOp::And, _) => "old & value",
            (AtomicOp::Or, _) => "old | value",
            (AtomicOp::Xor, _) => "old ^ value",
            _ => "value",
        };
        // An update that changes nothing and orders nothing is as good as a load.
        let unchanged =
            if self.ordering == Ordering::Relaxed { "wp::bits(next) == wp::bits(old) ? old : " } else { "" };
        let ty = type_name(self.ty);
        format!(
            "    for ({ty} old = {load}(cell);;) {{
        {ty} next = {update};
        {ty} seen = {unchanged}{exchange}(cell, old, next);
        if (wp::bits(seen) == wp::bits(old)) return old;
        old = seen;
    }}
"
        )
    }

    /// PTX has no atomic on bytes, so this works on the word around one and leaves its neighbours as they are.
    fn byte_exchange(self, generated: &mut Generated) -> String {
        let [load, exchange] = self.primitives(Scalar::U32, generated);
        format!(
            "    const u8* word = (const u8*)cell - u64(cell) % 4;
    u32 shift = u64(cell) % 4 * 8;
    for (u32 seen = {load}(word);;) {{
        u32 others = seen & ~(0xffu << shift), wanted = others | u32(u8(expected)) << shift;
        seen = {exchange}(word, wanted, others | u32(u8(value)) << shift);
        if (seen == wanted || u8(seen >> shift) != u8(expected)) return u8(seen >> shift);
    }}
"
        )
    }
}
