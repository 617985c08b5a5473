//! A machine that shows no GPU, and a GPU for which there is no cubin.

use warpproof::__private::{Code, Kernel, Launch};
use warpproof::ErrorKind::Unavailable;
use warpproof::prelude::*;
use warpproof::{Instance, Result};

use super::kernels::add;
use super::{output_of, refused};

/// Where there is no driver at all, this tests that case.
#[test]
fn without_a_gpu_the_cpu_runs_the_kernel() -> Result<()> {
    let work = || {
        assert_eq!(Device::cuda_count()?, 0);
        refused(Device::cuda(0), Unavailable, &["CUDA shows 0", "`Device::best()`"]);
        let device = Device::best()?;
        let mut x = device.upload(&[1])?;
        add::launch(&device, blocks(1), 2, &mut x)?;
        assert_eq!((device.is_gpu(), x.to_vec()?), (false, vec![3]));
        Ok(())
    };
    output_of(&[("CUDA_VISIBLE_DEVICES", "")], work).map(drop)
}

#[gpu_kernel(block = 64, instances(T = [u32]))]
fn swap_pairs<T: Scalar>(x: &mut [T]) {
    let i = global_idx().x;
    x[i] = shuffle_xor(x[i], 1);
}

/// Launches `swap_pairs` with the code that `change` makes of its own.
#[allow(unsafe_code, reason = "only a hand-made description lacks the code for the GPU at hand")]
fn launch_with_code(change: impl FnOnce(&Code) -> Result<Code, &'static str>) -> Result<Vec<u32>> {
    let (device, built) = (warpproof_suite::gpu(), <swap_pairs as Instance<u32>>::KERNEL);
    let kernel = Box::leak(Box::new(Kernel { code: change(built.code.as_ref().unwrap()), ..*built }));
    let mut x = device.upload(&Vec::from_iter(0..64))?;
    let mut launch = Launch::<16>::new(&device);
    launch.write("x", &mut x);
    // SAFETY: the description is the macro's, less some of its code, and the slots are the kernel's.
    unsafe { launch.run::<1, 1>(kernel, blocks(1)) }?;
    drop(launch);
    x.to_vec()
}

#[test]
#[ignore = "needs a GPU"]
fn without_a_cubin_the_driver_compiles_the_ptx() -> Result<()> {
    let swapped = launch_with_code(|code| Ok(Code { cubins: &[], ptx: code.ptx }))?;
    assert!(swapped.into_iter().eq((0..64).map(|i| i ^ 1)));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn code_for_a_newer_gpu_or_none_is_an_error() {
    let newer = launch_with_code(|code| Ok(Code { cubins: &[], ptx: (990, code.ptx.1) }));
    refused(newer, Unavailable, &["sm_990", "WARPPROOF_ARCH"]);
    refused(launch_with_code(|_| Err("it has no GPU code")), Unavailable, &["swap_pairs", "it has no GPU code"]);
}
