//! Uploads and read-backs, of ordinary and of pinned memory.

use std::ffi::c_int;

use anyhow::{Result, ensure};

use super::Work;
use crate::harness::{Bench, Row};
use crate::peer::{Peer, Source, succeeded};

pub const WORK: Work = Work { name: "copy", peer: Source::Library(include_str!("../../peers/copy.cu"), &[]), run };

/// Values of `cudaMemcpyKind`.
const TO_DEVICE: c_int = 1;
const TO_HOST: c_int = 2;

fn run(bench: &mut Bench, peer: &Peer) -> Result<()> {
    // SAFETY: this is its type in copy.cu.
    let memcpy = unsafe { peer.function::<unsafe extern "C" fn(u64, u64, usize, c_int) -> c_int>("copy") }?;
    let device = bench.device.clone();
    for len in [1usize << 8, 1 << 16, 1 << 20, 1 << 24] {
        let data: Vec<u32> = (0..len as u32).map(|i| i.wrapping_mul(2_654_435_761)).collect();
        let (mut buffer, mut back, mut pinned) = (device.zeros(len)?, vec![0; len], device.pinned(len)?);
        let (on_device, from, to) = (buffer.address(), data.as_ptr() as u64, back.as_mut_ptr() as u64);
        let locked = pinned.wait()?.as_mut_ptr() as u64;
        // SAFETY: each of those addresses has `len` elements, and every copy ends before the next begins.
        let copy = |to, from, kind| move || succeeded(unsafe { memcpy(to, from, len * size_of::<u32>(), kind) });
        let row = |work| Row { work, size: &len, peer: "cudaMemcpy" };

        bench.compare(row("copy_upload"), || buffer.copy_from(&data), copy(on_device, from, TO_DEVICE))?;
        bench.compare(row("copy_read_back"), || buffer.copy_to(&mut back), copy(to, on_device, TO_HOST))?;
        let download = || pinned.download_from(&buffer).and_then(|()| pinned.wait().map(drop));
        bench.compare(row("copy_read_back_pinned"), download, copy(locked, on_device, TO_HOST))?;
        let upload = || pinned.upload_to(&mut buffer).and_then(|()| pinned.wait().map(drop));
        bench.compare(row("copy_upload_pinned"), upload, copy(on_device, locked, TO_DEVICE))?;
        ensure!(back == data && pinned.wait()? == data && buffer.to_vec()? == data, "a copy is wrong");
    }
    Ok(())
}
