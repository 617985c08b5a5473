//! Memory, without kernels.

use warpproof::ErrorKind::{InvalidArgument, OutOfMemory, Unavailable};
use warpproof::{BufferView, BufferViewMut, Device, OffsetsBuffer, Result};
use warpproof_suite::on_both_devices;

use super::refused;

on_both_devices!(round_trip, parts, bad_ranges_and_lengths, out_of_memory, views, offsets, foreign_copy);

fn round_trip(device: &Device) -> Result<()> {
    for len in [0, 1, 1000, 5_000_003] {
        let data: Vec<u32> = (1..=len).collect();
        let buffer = device.upload(&data)?;
        assert_eq!(buffer.address() % 256, 0);
        assert!(buffer.to_buffer()?.to_vec()? == data);
        drop(buffer);
        // Likely the same memory.
        assert!(device.zeros::<u32>(data.len())?.to_vec()? == vec![0; data.len()]);
    }
    assert_eq!(device.upload(&[[0u8; 0]; 3])?.to_vec()?.len(), 3);
    Ok(())
}

fn parts(device: &Device) -> Result<()> {
    let mut buffer = device.upload(&[1u8, 2, 3, 4, 5, 6, 7])?;
    assert_eq!(buffer.slice(1..6)?.slice(1..=2)?.to_vec()?, [3, 4]);
    assert!(buffer.slice(7..)?.is_empty());
    let (mut left, mut right) = buffer.split_at_mut(3)?;
    right.slice_mut(1..)?.copy_from_buffer(&left)?;
    left.slice_mut(..1)?.fill_zero()?;
    left.slice_mut(2..)?.copy_from(&[9])?;
    let mut result = [0; 7];
    buffer.copy_to(&mut result)?;
    assert_eq!(result, [0, 2, 9, 4, 1, 2, 3]);
    Ok(())
}

fn bad_ranges_and_lengths(device: &Device) -> Result<()> {
    let mut buffer = device.zeros::<f32>(4)?;
    refused(buffer.slice(2..5), InvalidArgument, &["2..5", "length 4"]);
    refused(buffer.slice(5..), InvalidArgument, &["5..4"]);
    refused(buffer.slice_mut(..=usize::MAX), InvalidArgument, &["length 4"]);
    refused(buffer.split_at_mut(5), InvalidArgument, &["length 4"]);
    refused(buffer.copy_from(&[0.0; 5]), InvalidArgument, &["4", "5"]);
    refused(buffer.copy_to(&mut [0.0; 3]), InvalidArgument, &["4", "3"]);
    refused(buffer.copy_from_buffer(&device.zeros(5)?), InvalidArgument, &["4", "5"]);
    Ok(())
}

fn out_of_memory(device: &Device) -> Result<()> {
    for len in [1 << 45, 1 << 60, usize::MAX] {
        refused(device.zeros::<u64>(len), OutOfMemory, &["out of memory"]);
    }
    assert_eq!(device.upload(&[7])?.to_vec()?, [7]);
    Ok(())
}

fn views(device: &Device) -> Result<()> {
    let mut buffer = device.zeros::<f32>(24)?;
    assert_eq!(buffer.view([2, 3, 4])?.strides(), [12, 4, 1]);
    assert_eq!(buffer.view_mut([4, 6])?.transposed().strides(), [1, 6]);
    buffer.view_mut([0, 1000])?;
    BufferView::strided(&buffer, [1000, 24], [0, 1])?;
    BufferViewMut::strided(&mut buffer, [3, 1, 4], [10, 0, 1])?;
    refused(buffer.view([5, 5]), InvalidArgument, &["spans 25", "has 24"]);
    refused(buffer.view([1 << 32, 1 << 32]), InvalidArgument, &["spans"]);
    refused(buffer.view([0, usize::MAX, 2]), InvalidArgument, &["above"]);
    for strides in [[0, 1], [3, 1], [1, 1], [2, 3]] {
        refused(BufferViewMut::strided(&mut buffer, [4, 4], strides), InvalidArgument, &["overlap"]);
    }
    Ok(())
}

fn offsets(device: &Device) -> Result<()> {
    assert_eq!(device.offsets(&[0u32, 2, 2, 5])?.to_vec()?, [0, 2, 2, 5]);
    refused(device.offsets::<u32>(&[]), InvalidArgument, &["none"]);
    refused(device.offsets(&[0u64, 3, 2]), InvalidArgument, &["offset 1 is 3 and offset 2 is 2"]);
    refused(OffsetsBuffer::new(device.upload(&[1usize, 0])?), InvalidArgument, &["must not decrease"]);
    Ok(())
}

fn foreign_copy(device: &Device) -> Result<()> {
    let foreign = Device::cpu().upload(&[1u8])?;
    refused(device.zeros(1)?.copy_from_buffer(&foreign), InvalidArgument, &["another `Device`"]);
    Ok(())
}

#[test]
fn a_missing_gpu_is_an_error_but_not_for_best() -> Result<()> {
    let count = Device::cuda_count()?;
    refused(Device::cuda(count), Unavailable, &["there is no GPU", "doctor"]);
    assert_eq!(Device::best()?.is_gpu(), count > 0);
    Ok(())
}
