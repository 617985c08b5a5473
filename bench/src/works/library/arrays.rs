//! Reductions, scans, histograms and sorts.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each gives a peer the buffers and sizes of the call beside it")]

use anyhow::{Result, ensure};
use warpproof::prelude::*;
use warpproof::{Instance, Result as Queued};
use warpproof_kernels::{self as kernels, Key, Number, Sum};

use super::Rival;
use super::data::{agree, count_differences, fill_fractions, fill_words, fractions, words};
use crate::harness::Bench;
use crate::peer::Peer;

const LENGTHS: [usize; 4] = [1 << 16, 1 << 20, 1 << 24, 1 << 28];
/// A length that nothing was tuned to.
const ODD: usize = 50_000_017;

/// The name's ending, the length, and how many elements of its buffer the input skips.
fn cases() -> impl Iterator<Item = (&'static str, usize, usize)> {
    LENGTHS.into_iter().chain([ODD]).map(|len| ("", len, 0)).chain([("_misaligned", ODD, 1)])
}

/// A call that keeps its latest result, as a program's loop would.
fn keeping<T>(latest: &mut T, mut call: impl FnMut() -> Queued<T>) -> impl FnMut() -> Queued<()> {
    move || call().map(|result| *latest = result)
}

fn sum<T: Number>(rival: &mut Rival, work: &str, len: usize, skipped: usize) -> Result<()>
where
    kernels::reduce::fold: Instance<(T, Sum)>,
    fill_fractions: Instance<T>,
    count_differences: Instance<T::Wide>,
{
    let device = &rival.bench.device.clone();
    let (whole, theirs) = (fractions::<T>(device, skipped + len, 0)?, device.zeros(1)?);
    let (x, element) = (whole.slice(skipped..)?, std::any::type_name::<T>().rsplit(':').next().unwrap_or_default());
    let mut ours = kernels::sum(device, &x)?;
    let peer = (&*format!("sum_{element}"), [x.address(), 0, theirs.address(), 0], [len, 0, 0]);
    unsafe { rival.compare((work, &len), peer, keeping(&mut ours, || kernels::sum(device, &x))) }?;
    agree(device, &*ours, &theirs, 1e-4)
}

pub fn reduce(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, rival) = (&bench.device.clone(), &mut Rival::new(bench, peer, "CUB")?);
    cases().try_for_each(|(ending, len, skipped)| sum::<f32>(rival, &format!("sum{ending}"), len, skipped))?;
    sum::<f64>(rival, "sum_f64", ODD, 0)?;
    sum::<f16>(rival, "sum_f16", ODD, 0)?;
    for len in LENGTHS {
        let (x, index, value) = (fractions::<f32>(device, len, 0)?, device.zeros(1)?, device.zeros::<f32>(1)?);
        let mut ours = kernels::argmax(device, &x)?;
        let peer = ("argmax_f32", [x.address(), 0, index.address(), value.address()], [len, 0, 0]);
        unsafe { rival.compare(("argmax", &len), peer, keeping(&mut ours, || kernels::argmax(device, &x))) }?;
        agree(device, &*ours, &index, 0.0)?;
    }
    rival.name = "cuBLAS";
    for len in LENGTHS {
        let (a, b, theirs) = (fractions::<f32>(device, len, 0)?, fractions(device, len, len)?, device.zeros(1)?);
        let mut ours = kernels::dot(device, &a, &b)?;
        let peer = ("dot_f32", [a.address(), b.address(), theirs.address(), 0], [len, 0, 0]);
        unsafe { rival.compare(("dot", &len), peer, keeping(&mut ours, || kernels::dot(device, &a, &b))) }?;
        agree(device, &*ours, &theirs, 1e-4)?;
    }
    Ok(())
}

fn prefix_sums<T: Number>(rival: &mut Rival, work: &str, len: usize, skipped: usize) -> Result<()>
where
    kernels::scan::prefixes: Instance<(T, Sum)>,
    fill_words: Instance<T>,
    count_differences: Instance<T>,
{
    let device = &rival.bench.device.clone();
    let (whole, mut ours, theirs) = (words::<T>(device, skipped + len, 0, !0)?, device.zeros(len)?, device.zeros(len)?);
    let (x, function) = (whole.slice(skipped..)?, format!("scan_{}", std::any::type_name::<T>()));
    let peer = (&*function, [x.address(), 0, theirs.address(), 0], [len, 0, 0]);
    unsafe { rival.compare((work, &len), peer, || kernels::exclusive_scan(device, &x, &mut ours, Sum)) }?;
    agree(device, &ours, &theirs, 0.0)
}

pub fn scan(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, rival) = (&bench.device.clone(), &mut Rival::new(bench, peer, "CUB")?);
    cases().try_for_each(|(ending, len, skipped)| prefix_sums::<u32>(rival, &format!("scan{ending}"), len, skipped))?;
    prefix_sums::<u64>(rival, "scan_u64", ODD, 0)?;
    let halves = cases().map(|(ending, len, skipped)| (ending, len, skipped, u32::MAX / 2));
    for (ending, len, skipped, limit) in halves.chain([("_few", ODD, 0, u32::MAX / 100), ("_all", ODD, 0, u32::MAX)]) {
        let (whole, mut ours, theirs) = (words(device, skipped + len, 0, !0)?, device.zeros(len)?, device.zeros(len)?);
        let (x, their_count) = (whole.slice(skipped..)?, device.zeros::<u32>(1)?);
        let mut compact = || kernels::compact(device, &x, 0..=limit, &mut ours);
        let mut count = compact()?;
        let peer = ("compact_u32", [x.address(), 0, theirs.address(), their_count.address()], [len, limit as usize, 0]);
        unsafe { rival.compare((&format!("compact{ending}"), &len), peer, keeping(&mut count, compact)) }?;
        ensure!(count.get()? == u64::from(their_count.to_vec()?[0]), "the counts of a compaction differ");
        agree(device, &ours, &theirs, 0.0)?;
    }
    Ok(())
}

pub fn histogram(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, rival) = (&bench.device.clone(), &mut Rival::new(bench, peer, "CUB")?);
    let even = cases().map(|(ending, len, skipped)| (ending, len, skipped, 255));
    let skewed = LENGTHS.map(|len| ("_skewed", len, 0, 0b0110_0000));
    for (ending, len, skipped, mask) in even.chain(skewed).chain([("_constant", 1 << 28, 0, 0)]) {
        let (whole, theirs) = (words::<u8>(device, skipped + len, 0, mask)?, device.zeros(256)?);
        let (x, work) = (whole.slice(skipped..)?, format!("histogram{ending}"));
        let mut ours = kernels::histogram(device, &x)?;
        let peer = ("histogram_u8", [x.address(), 0, theirs.address(), 0], [len, 0, 0]);
        unsafe { rival.compare((&work, &len), peer, keeping(&mut ours, || kernels::histogram(device, &x))) }?;
        agree(device, &ours, &theirs, 0.0)?;
    }
    Ok(())
}

/// Both sides read the same unsorted keys in each call, and write other buffers.
fn sort_keys<K: Key>(rival: &mut Rival, work: &str, keys: Buffer<K>) -> Result<()>
where
    count_differences: Instance<K>,
{
    let (device, len) = (&rival.bench.device.clone(), keys.len());
    let (mut ours, theirs, function) =
        (device.zeros(len)?, device.zeros(len)?, format!("sort_{}", std::any::type_name::<K>()));
    let peer = (&*function, [keys.address(), 0, theirs.address(), 0], [len, 0, 0]);
    unsafe { rival.compare((work, &len), peer, || kernels::sort(device, &keys, &mut ours)) }?;
    agree(device, &ours, &theirs, 0.0)
}

pub fn sort(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, rival) = (&bench.device.clone(), &mut Rival::new(bench, peer, "CUB")?);
    for len in LENGTHS.into_iter().chain([ODD]) {
        sort_keys::<u32>(rival, "sort", words(device, len, 0, !0)?)?;
    }
    sort_keys::<u32>(rival, "sort_skewed", words(device, ODD, 0, 0x0101_0f0f)?)?;
    sort_keys::<u64>(rival, "sort_u64", words(device, ODD, 0, !0)?)?;
    sort_keys::<f32>(rival, "sort_f32", fractions(device, ODD, 0)?)?;
    for len in [1 << 16, 1 << 20, ODD] {
        let (keys, values) = (words::<u32>(device, len, 0, !0)?, words::<u32>(device, len, len, !0)?);
        let [mut ours, mut our_values, theirs, their_values] =
            [keys.to_buffer()?, keys.to_buffer()?, keys.to_buffer()?, keys.to_buffer()?];
        let buffers = [&keys, &values, &theirs, &their_values].map(Buffer::address);
        let sort = || kernels::sort_pairs(device, &keys, &values, &mut ours, &mut our_values);
        unsafe { rival.compare(("sort_pairs", &len), ("sort_pairs_u32", buffers, [len, 0, 0]), sort) }?;
        agree(device, &ours, &theirs, 0.0)?;
        agree(device, &our_values, &their_values, 0.0)?;
    }
    Ok(())
}
