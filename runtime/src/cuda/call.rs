//! One launch as the driver takes it, on a stream or in a graph.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUlaunchAttributeID::*;
use cudarc::driver::sys::{self, CUgraph, CUgraphNode, CUlaunchAttribute, CUlaunchAttributeValue, CUstream};

use super::module::Function;

pub(super) struct Call<'a> {
    pub function: Function,
    pub grid: [u32; 3],
    /// The dynamic part, in bytes.
    pub shared: u32,
    pub manner: Manner,
    /// Of the parameters, which the driver copies before it returns.
    pub places: &'a [*const c_void],
}

#[derive(Clone, Copy)]
pub(super) enum Manner {
    Plain,
    Cooperative,
    /// It may start before the work in front of it has ended. Code with a producer can use clusters of two blocks.
    Early {
        in_pairs: bool,
    },
}

impl Call<'_> {
    /// # Safety
    /// The parameters must be the function's, and their memory in its use until `stream` has run it.
    #[inline]
    pub unsafe fn queue(&self, stream: CUstream) -> Result<(), DriverError> {
        let Self { function: Function { handle, block: [tx, ty, tz], .. }, grid: [x, y, z], shared, .. } = *self;
        let places = self.places.as_ptr().cast_mut().cast();
        // SAFETY: the caller's promise, and the configuration lives until the call returns.
        unsafe {
            match self.manner {
                Manner::Plain => sys::cuLaunchKernel(handle, x, y, z, tx, ty, tz, shared, stream, places, null_mut()),
                Manner::Cooperative => {
                    sys::cuLaunchCooperativeKernel(handle, x, y, z, tx, ty, tz, shared, stream, places)
                }
                Manner::Early { in_pairs } => {
                    let mut attributes = [early_start(), pairs()];
                    let config = sys::CUlaunchConfig {
                        gridDimX: x,
                        gridDimY: y,
                        gridDimZ: z,
                        blockDimX: tx,
                        blockDimY: ty,
                        blockDimZ: tz,
                        sharedMemBytes: shared,
                        hStream: stream,
                        attrs: attributes.as_mut_ptr(),
                        numAttrs: if in_pairs { 2 } else { 1 },
                    };
                    sys::cuLaunchKernelEx(&config, handle, places, null_mut())
                }
            }
        }
        .result()
    }

    /// # Safety
    /// As for [`Self::queue`], at each replay. The nodes that it comes `after` must be of `graph`.
    pub unsafe fn add(&self, graph: CUgraph, after: &[CUgraphNode], node: &mut CUgraphNode) -> Result<(), DriverError> {
        let (Function { handle, block, .. }, grid) = (self.function, self.grid);
        let description = sys::CUDA_KERNEL_NODE_PARAMS {
            func: handle,
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: self.shared,
            kernelParams: self.places.as_ptr().cast_mut().cast(),
            extra: null_mut(),
            kern: null_mut(),
            ctx: null_mut(),
        };
        // Drivers before 12.3 cannot put an early start into a graph.
        let attribute = match self.manner {
            Manner::Cooperative => Some(cooperation()),
            Manner::Early { in_pairs } => in_pairs.then(pairs),
            Manner::Plain => None,
        };
        // SAFETY: the caller's promise.
        unsafe {
            sys::cuGraphAddKernelNode_v2(node, graph, after.as_ptr(), after.len(), &description).result()?;
            attribute.map_or(Ok(()), |it| sys::cuGraphKernelNodeSetAttribute(*node, it.id, &it.value).result())
        }
    }
}

fn attribute(id: sys::CUlaunchAttributeID, set: impl FnOnce(&mut CUlaunchAttributeValue)) -> CUlaunchAttribute {
    let mut value = CUlaunchAttributeValue { pad: [0; 64] };
    set(&mut value);
    CUlaunchAttribute { id, pad: [0; 4], value }
}

fn cooperation() -> CUlaunchAttribute {
    attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, |value| value.cooperative = 1)
}

fn early_start() -> CUlaunchAttribute {
    attribute(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, |value| {
        value.programmaticStreamSerializationAllowed = 1;
    })
}

fn pairs() -> CUlaunchAttribute {
    attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, |value| {
        (value.clusterDim.x, value.clusterDim.y, value.clusterDim.z) = (2, 1, 1);
    })
}
