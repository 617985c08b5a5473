//! Compiles a kernel and launches it on the spot, which the runtime never does.

use crate::target::{Buffers, Built, Outcome};
use anyhow::{Context, Result, anyhow, bail, ensure};
use cudarc::driver::{CudaContext, CudaStream, DevicePtr, result, sys};
use std::ffi::{CString, c_void};
use std::sync::Arc;
use warpproof_compiler::check::Proofs;
use warpproof_compiler::cuda::{self, Emitted, Entry};
use warpproof_compiler::interpreter::Launch;
use warpproof_compiler::ir::{Kernel, Space};
use warpproof_compiler::nvrtc::{Compiled, Installation, Toolchain};

/// The first GPU, and NVRTC.
pub struct Gpu {
    stream: Arc<CudaStream>,
    toolchain: Toolchain,
}

struct Module(sys::CUmodule);

impl Module {
    fn function(&self, entry: &Entry) -> Result<sys::CUfunction> {
        // SAFETY: the module is loaded.
        Ok(unsafe { result::module::get_function(self.0, CString::new(&*entry.name)?) }?)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: each launch is waited for.
        let _ = unsafe { result::module::unload(self.0) };
    }
}

impl Gpu {
    /// Says which GPU and NVRTC it has found.
    pub fn open() -> Result<Self> {
        // SAFETY: it only tries to load the driver.
        ensure!(unsafe { sys::is_culib_present() }, "NVIDIA's driver is not installed; name `cpu` instead of `gpu`");
        let context = CudaContext::new(0)?;
        let (major, minor) = context.compute_capability()?;
        let toolchain = Toolchain::new(Installation::find(), &format!("sm_{major}{minor}"), None);
        let toolchain = toolchain.map_err(|error| anyhow!(error))?;
        println!("{}, NVRTC {:?}", context.name()?, toolchain.nvrtc().map(|(_, version)| version).unwrap_or_default());
        Ok(Self { stream: context.default_stream(), toolchain })
    }

    /// What it gives runs each entry that may take a launch.
    pub fn build<'a>(&'a self, kernel: &'a Kernel, proofs: &Proofs) -> Result<Built<'a>> {
        let emitted = cuda::emit(kernel, proofs);
        let Compiled::Code(code) = self.toolchain.compile(&emitted).map_err(|error| anyhow!(error))? else {
            bail!("NVRTC is missing");
        };
        self.stream.context().bind_to_thread()?;
        // SAFETY: the image is a cubin.
        let module = Module(unsafe { result::module::load_data(code.cubins[0].image.as_ptr().cast()) }?);
        Ok(Box::new(move |launch, buffers| {
            let takes = |entry: &&Entry| launch.evaluate(&entry.condition).is_some_and(|holds| holds.value == 1);
            let run = |entry: &Entry| self.launch(module.function(entry)?, kernel, &emitted, launch.clone(), buffers);
            emitted.entries.iter().filter(takes).map(run).collect()
        }))
    }

    fn launch(
        &self,
        function: sys::CUfunction,
        kernel: &Kernel,
        emitted: &Emitted,
        mut launch: Launch,
        buffers: &Buffers,
    ) -> Result<Outcome> {
        let (stream, mut on_device) = (&self.stream, Vec::new());
        for (&id, bytes) in buffers {
            // One byte more, since an allocation cannot be empty.
            let copy = stream.clone_htod(&[bytes, &[0][..]].concat())?;
            if let Space::Global { address, .. } = kernel.memories[id].space {
                launch.arguments[address.index()].value = copy.device_ptr(stream).0.into();
            }
            on_device.push((id, copy));
        }
        let record = stream.alloc_zeros::<u64>(8)?;
        let state = stream.clone_htod(&[0, 0, 0, 0, record.device_ptr(stream).0, 0, 0])?;

        let mut slots: Vec<Vec<u8>> = kernel.slots.iter().map(|(_, slot)| vec![0; slot.size as usize]).collect();
        for ((_, argument), value) in kernel.arguments.iter().zip(&launch.arguments) {
            let size = argument.ty.size() as usize;
            slots[argument.slot.index()][argument.offset as usize..][..size]
                .copy_from_slice(&value.value.to_le_bytes()[..size]);
        }
        let number = |expr| launch.evaluate(expr).map(|value| value.value as u64).context("a launch value overflows");
        for derived in &emitted.derived {
            slots.push(number(derived)?.to_le_bytes().into());
        }
        slots.push([state.device_ptr(stream).0, 0].map(u64::to_le_bytes).concat());
        let mut parameters: Vec<*mut c_void> = slots.iter_mut().map(|slot| slot.as_mut_ptr().cast()).collect();
        let (grid, block, shared) = (launch.grid.into(), kernel.block.into(), number(&emitted.dynamic_shared)? as u32);
        // SAFETY: these are the entry's parameters, and the buffers are as long as the arguments say.
        unsafe { result::launch_kernel(function, grid, block, shared, stream.cu_stream(), &mut parameters) }?;

        let failed = stream.clone_dtoh(&state)?[0] as u32 != 0;
        let mut after = Buffers::new();
        for (id, copy) in on_device {
            after.insert(id, stream.clone_dtoh(&copy)?[..buffers[&id].len()].to_vec());
        }
        Ok(if failed { Err("a check failed".into()) } else { Ok(after) })
    }
}
