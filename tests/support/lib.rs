//! What the examples and the end-to-end tests share.

use std::sync::OnceLock;

use warpproof::Device;

/// Makes two tests of each `fn(&Device) -> warpproof::Result<()>` named: `NAME::cpu`, and `NAME::gpu`, which is
/// ignored unless asked for. Each gets a device of its own.
#[macro_export]
macro_rules! on_both_devices {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn cpu() -> ::warpproof::Result<()> {
                super::$test(&::warpproof::Device::cpu())
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() -> ::warpproof::Result<()> {
                super::$test(&$crate::gpu())
            }
        }
    )+};
}

/// A new stream on the first GPU.
///
/// # Panics
/// If there is no GPU, so that a test that needs one cannot pass without it.
pub fn gpu() -> Device {
    // Keeps the CUDA context alive between tests: a new one is slow to make.
    static FIRST: OnceLock<Device> = OnceLock::new();
    let open = || Device::cuda(0).expect("this test needs a GPU");
    FIRST.get_or_init(open);
    open()
}

/// The examples of the manual, as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../../docs/from-cuda.md")]
    struct FromCuda;
    #[doc = include_str!("../../docs/interop.md")]
    struct Interop;
    #[doc = include_str!("../../docs/tuning.md")]
    struct Tuning;
    #[doc = include_str!("../../docs/language.md")]
    struct Language;
    #[doc = include_str!("../../docs/checks.md")]
    struct Checks;
    #[doc = include_str!("../../README.md")]
    struct Readme;
}
