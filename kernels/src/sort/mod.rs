//! A stable radix sort: one launch counts every byte of the keys, and then one for each byte moves them.

mod pass;

use pass::{MOST_KEYS, THREADS, partition};
use warpproof::prelude::*;
use warpproof::{Cast, Error, Instance, Instances, Result};

use crate::histogram::{count, count_bytes};
use crate::number::Word;

/// Up to here small tiles are quicker, since they keep more of the GPU busy.
const FEW_KEYS: usize = 1 << 18;

/// An input, and the buffer for its sorted elements.
type Move<'a, T> = (&'a dyn Readable<T>, &'a mut dyn Writable<T>);

/// What can be sorted: integers and floats of 32 and 64 bits. Floats are in the order of their `total_cmp`.
pub trait Key: Scalar {
    #[doc(hidden)]
    fn sort(device: &Device, keys: Move<Self>, values: Option<Move<u32>>) -> Result<()>;
}

macro_rules! keys {
    ($($key:ty as $word:ty: $flips:expr;)+) => {$(
        impl Key for $key {
            fn sort(device: &Device, (keys, sorted): Move<Self>, values: Option<Move<u32>>) -> Result<()> {
                sort_words::<$word>(device, (&Cast::new(keys)?, &mut Cast::new(sorted)?), values, $flips)
            }
        }
    )+};
}

// The masks of `Word::flipped` that put the keys in the order of unsigned integers, and those that undo it.
keys! {
    u32 as u32: [[0; 2]; 2];
    u64 as u64: [[0; 2]; 2];
    i32 as u32: [[1 << 31; 2]; 2];
    i64 as u64: [[1 << 63; 2]; 2];
    f32 as u32: [[1 << 31, !0], [!0, 1 << 31]];
    f64 as u64: [[1 << 63, !0], [!0, 1 << 63]];
}

/// Writes the keys to `sorted` in rising order. It takes scratch memory of their size.
pub fn sort<K: Key>(device: &Device, keys: &dyn Readable<K>, sorted: &mut dyn Writable<K>) -> Result<()> {
    K::sort(device, (keys, sorted), None)
}

/// Like [`sort`], and each value of 4 bytes moves with its key. Equal keys keep their order.
///
/// To sort larger values, sort their indices.
pub fn sort_pairs<K: Key, V: Scalar>(
    device: &Device,
    keys: &dyn Readable<K>,
    values: &dyn Readable<V>,
    sorted_keys: &mut dyn Writable<K>,
    sorted_values: &mut dyn Writable<V>,
) -> Result<()> {
    K::sort(device, (keys, sorted_keys), Some((&Cast::new(values)?, &mut Cast::new(sorted_values)?)))
}

/// Passes write the spare buffer and the caller's in turn. Their number is even, so the last writes the caller's.
fn route<'a, T>(place: usize, (input, sorted): &'a mut Move<T>, spare: &'a mut Buffer<T>) -> Move<'a, T> {
    match place {
        0 => (input, spare),
        _ if place % 2 == 1 => (spare, sorted),
        _ => (sorted, spare),
    }
}

fn sort_words<K: Word>(
    device: &Device,
    mut keys: Move<K>,
    values: Option<Move<u32>>,
    [encode, decode]: [[K; 2]; 2],
) -> Result<()>
where
    count_bytes: Instance<K>,
    partition: Instances<K, (usize, bool)>,
{
    let (len, pairs, bytes) = (keys.0.len(), values.is_some(), size_of::<K>());
    let mut others = values.iter().flat_map(|(values, sorted)| [values.len(), sorted.len()]).chain([keys.1.len()]);
    if let Some(other) = others.find(|other| *other != len) {
        return Err(Error::invalid(format!("cannot sort {len} keys with a buffer of {other} elements")));
    }
    if len > MOST_KEYS {
        return Err(Error::invalid(format!("cannot sort {len} keys at once: the most is {MOST_KEYS}")));
    }
    // The large tiles fill the 64 KiB of shared memory that every GPU has.
    let rows = match (len, pairs, bytes) {
        (_, true, 8) => 10,
        (..=FEW_KEYS, ..) => 6,
        (_, false, 4) => 32,
        _ => 16,
    };
    let (counts, mut spare_keys) = (count(device, keys.0, encode)?, device.scratch(len)?);
    let (none, mut none_sorted) = (device.scratch(0)?, device.scratch(0)?);
    let mut values: Move<u32> = match values {
        Some((values, sorted)) => (values, sorted),
        None => (&none, &mut none_sorted),
    };
    let mut spare_values = device.scratch(values.0.len())?;
    for place in 0..bytes {
        let flips =
            [(0, encode), (bytes - 1, decode)].map(|(at, masks)| if at == place { masks } else { [K::ZERO; 2] });
        let (keys, values) = (route(place, &mut keys, &mut spare_keys), route(place, &mut values, &mut spare_values));
        let grid = blocks(len.div_ceil(THREADS * rows));
        partition::launch_with((rows, pairs), device, grid, keys.0, keys.1, values.0, values.1, &counts, place, flips)?;
    }
    Ok(())
}
