//! A kernel's code, loaded on a GPU.

use std::ffi::{CStr, CString};

use cudarc::driver::sys::{self, CUfunction, CUfunction_attribute, CUmodule, CUresult};
use cudarc::driver::{DriverError, result};

use super::Properties;
use crate::launch::{Code, Kernel};
use crate::{Error, Result};

/// The oldest that has `cp.async`, and `mma.sync` for `bf16`.
const TENSOR_ARCHITECTURE: u32 = 80;

/// The oldest that has `griddepcontrol`.
const EARLY_ARCHITECTURE: i32 = 90;

/// To be made and dropped while its context is current, and dropped when none of its launches runs.
pub(super) struct Module {
    pub kernel: &'static Kernel,
    pub functions: Vec<Function>,
    handle: CUmodule,
}

#[derive(Clone, Copy)]
pub(super) struct Function {
    pub handle: CUfunction,
    pub static_shared: u64,
    /// The kernel's, with any threads that the code adds to fill its rings.
    pub block: [u32; 3],
    /// Whether this code waits for earlier work by itself. PTX of an old architecture does not, on any GPU.
    pub starts_early: bool,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

impl Module {
    pub fn load(kernel: &'static Kernel, gpu: &Properties) -> Result<Self> {
        if kernel.uses_tensor_cores && gpu.architecture < TENSOR_ARCHITECTURE {
            return Err(kernel.refuse(Error::unavailable(format!(
                "its tiles need the tensor cores of sm_{TENSOR_ARCHITECTURE} or newer, and {} is sm_{}; \
                 use another GPU or `Device::cpu()`",
                gpu.name, gpu.architecture
            ))));
        }
        kernel.check_shared(kernel.least_shared, gpu.max_shared)?;
        let load = || {
            let code = kernel.code.as_ref().map_err(|reason| Error::unavailable((*reason).to_owned()))?;
            let mut module = Self { kernel, functions: Vec::new(), handle: load_code(code, gpu)? };
            module.functions = kernel.entries.iter().map(|name| module.function(name, gpu)).collect::<Result<_>>()?;
            Ok(module)
        };
        load().map_err(|error| kernel.refuse(error))
    }

    /// Finds an entry, and lets it have all the shared memory that a block can.
    fn function(&self, name: &CStr, gpu: &Properties) -> Result<Function> {
        use CUfunction_attribute::*;
        let (mut handle, mut static_shared) = (std::ptr::null_mut(), 0);
        let (mut block, mut bound, mut built_for) = (self.kernel.block, 0, 0);
        // SAFETY: the module is loaded, and the pointers are valid.
        unsafe {
            sys::cuModuleGetFunction(&mut handle, self.handle, name.as_ptr()).result()?;
            sys::cuFuncGetAttribute(&mut static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle).result()?;
            sys::cuFuncGetAttribute(&mut bound, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle).result()?;
            sys::cuFuncGetAttribute(&mut built_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, handle).result()?;
            let dynamic = gpu.max_shared as i32 - static_shared;
            sys::cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic).result()?;
        }
        if !self.kernel.tensor_maps.is_empty() {
            block[0] = bound as u32;
        }
        let has_producer = block != self.kernel.block;
        let starts_early = has_producer || (self.kernel.starts_early && built_for >= EARLY_ARCHITECTURE);
        Ok(Function { handle, static_shared: static_shared as u64, block, starts_early })
    }

    /// How many blocks of one of its functions the GPU holds at once.
    pub fn resident_blocks(&self, function: Function, dynamic_shared: u64, gpu: &Properties) -> Result<usize> {
        let (mut blocks, threads) = (0, function.block.iter().product::<u32>() as i32);
        // SAFETY: the function is loaded, and the pointer is valid.
        unsafe {
            sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function.handle, threads, dynamic_shared as _)
        }
        .result()?;
        Ok(blocks as usize * gpu.multiprocessors)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: nothing uses the module any more.
        let _ = unsafe { result::module::unload(self.handle) };
    }
}

/// A cubin runs on its own architecture and on later ones of the same major version.
fn best_cubin(code: &Code, architecture: u32) -> Option<&'static [u8]> {
    let usable = code.cubins.iter().filter(|(built, _)| built / 10 == architecture / 10 && *built <= architecture);
    usable.max_by_key(|(built, _)| built).map(|(_, cubin)| *cubin)
}

fn load_code(code: &Code, &Properties { architecture, wants_ptx, .. }: &Properties) -> Result<CUmodule> {
    if let Some(cubin) = best_cubin(code, architecture).filter(|_| !wants_ptx) {
        // An ELF image must be aligned, and a byte string is not.
        let mut image = vec![0u64; cubin.len().div_ceil(8)];
        bytemuck::cast_slice_mut(&mut image)[..cubin.len()].copy_from_slice(cubin);
        // SAFETY: this is a whole cubin from NVRTC.
        match unsafe { result::module::load_data(image.as_ptr().cast()) } {
            // Tegra takes no cubin of a desktop GPU.
            Err(DriverError(CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU)) => {}
            loaded => return loaded.map_err(explain),
        }
    }
    let (least, ptx) = code.ptx;
    let Some(ptx) = CString::new(ptx).ok().filter(|_| least <= architecture) else {
        return Err(Error::unavailable(format!(
            "it was built for sm_{least} and newer GPUs, and this one is sm_{architecture}; \
             if WARPPROOF_ARCH was set, add {architecture} to it and build again"
        )));
    };
    // SAFETY: this is PTX from NVRTC, ended by a NUL.
    unsafe { result::module::load_data(ptx.as_ptr().cast()) }.map_err(explain)
}

fn explain(error: DriverError) -> Error {
    match error.0 {
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION | CUresult::CUDA_ERROR_INVALID_IMAGE => {
            Error::unavailable(format!(
                "the driver is older than the NVRTC that built it ({:?}); update the driver, or build again with this \
             GPU in WARPPROOF_ARCH and the NVRTC of `cargo warpproof setup`",
                error.0
            ))
        }
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;
    use crate::tensor::Accumulator;
    use crate::{ErrorKind, Instance};

    #[gpu_kernel(block = 128, instances(T = [f32]))]
    fn zero_tile<T: Scalar>(mut c: ViewMut<T, 2>) {
        Accumulator::<64, 64>::zero().store(&mut c, [block_idx().x, 0], |sum, _| T::from_f32(sum));
    }

    #[test]
    fn a_gpu_without_either_lowering_refuses_tiles() {
        let gpu = Properties {
            name: "Tesla T4".into(),
            architecture: 75,
            multiprocessors: 40,
            max_shared: 64 << 10,
            wants_ptx: false,
        };
        let error = Module::load(<zero_tile as Instance<f32>>::KERNEL, &gpu).err().expect("it must be refused");
        assert_eq!(error.kind(), &ErrorKind::Unavailable);
        assert_eq!(
            error.to_string(),
            "cannot launch `zero_tile<f32>`: its tiles need the tensor cores of sm_80 or newer, and Tesla T4 is sm_75; \
             use another GPU or `Device::cpu()`"
        );
    }

    #[test]
    fn picks_the_newest_cubin_that_the_gpu_runs() {
        let code = Code { cubins: &[(75, b"75"), (80, b"80"), (86, b"86"), (100, b"100")], ptx: (75, "") };
        let picked = [75, 80, 89, 90, 103, 120].map(|architecture| best_cubin(&code, architecture));
        assert_eq!(picked, [Some(&b"75"[..]), Some(b"80"), Some(b"86"), None, Some(b"100"), None]);
    }
}
