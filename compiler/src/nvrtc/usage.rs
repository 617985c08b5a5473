//! What the assembler says that each entry uses.

/// The resources of one `__global__` function on one architecture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entry: String,
    /// For each thread.
    pub registers: u64,
    pub stack_bytes: u64,
    pub spill_store_bytes: u64,
    pub spill_load_bytes: u64,
    pub static_shared_bytes: u64,
}

/// Reads the log of `--ptxas-options=-v`.
pub(super) fn parse(log: &str) -> Vec<Usage> {
    let usage = |section: &str| {
        let number_before = |unit: &str| {
            section.split_once(unit).and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok()).unwrap_or(0)
        };
        Some(Usage {
            entry: section.split_once('\'')?.0.to_owned(),
            registers: number_before(" registers"),
            stack_bytes: number_before(" bytes stack frame"),
            spill_store_bytes: number_before(" bytes spill stores"),
            spill_load_bytes: number_before(" bytes spill loads"),
            static_shared_bytes: number_before(" bytes smem"),
        })
    };
    log.split("Compiling entry function '").skip(1).filter_map(usage).collect()
}
