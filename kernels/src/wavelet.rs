//! The discrete wavelet transform of a periodic signal.

use warpproof::prelude::*;
use warpproof::{Error, Instance, Result};

/// The longest filter.
#[gpu_device]
pub const MOST_TAPS: usize = 32;

/// The Haar filter.
pub const HAAR: [f64; 2] = [std::f64::consts::FRAC_1_SQRT_2; 2];

/// The kernel of [`wavelet`]: one level. `filters[k]` has tap `k` of the low and of the high filter.
#[gpu_kernel(block = 256, instances(T = [f32, f64]))]
pub fn split_bands<T: Float>(x: &[T], filters: [[T; 2]; MOST_TAPS], taps: usize, smooth: &mut [T], details: &mut [T]) {
    let len = x.len();
    assert!(len >= 2 && len <= details.len() && len.div_ceil(2) <= smooth.len() && taps <= MOST_TAPS);
    let (pair, pairs) = (global_idx().x, len / 2);
    if pair < pairs {
        let (mut low, mut high, mut at) = (T::ZERO, T::ZERO, pair);
        for tap in 0..taps / 2 {
            let ([even, odd], first, second) = (x.load::<2>(2 * at), filters[2 * tap], filters[2 * tap + 1]);
            low = second[0].mul_add(odd, first[0].mul_add(even, low));
            high = second[1].mul_add(odd, first[1].mul_add(even, high));
            at = if at + 1 < pairs { at + 1 } else { 0 };
        }
        smooth[pair] = low;
        details[len - pairs + pair] = high;
    } else if pair == pairs && len % 2 == 1 {
        smooth[pair] = x[len - 1];
    }
}

/// A new buffer in which `x` is split into a smooth half and its details, and the smooth half again, `levels` times.
///
/// It has the last smooth part and then the details, from the coarsest to the finest. Smooth sample `i` is the sum of
/// `filter[k] * x[2 * i + k]`, with the signal taken as periodic, and detail `i` is the same with the filter reversed
/// and its odd taps negated. Of an odd length the last sample joins the smooth part as it is. Levels end at length 1.
pub fn wavelet<T: Float>(device: &Device, x: &dyn Readable<T>, filter: &[f64], levels: usize) -> Result<Buffer<T>>
where
    split_bands: Instance<T>,
{
    let taps = filter.len();
    if !(2..=MOST_TAPS).contains(&taps) || taps % 2 == 1 {
        return Err(Error::invalid(format!("a filter has an even number of taps from 2 to {MOST_TAPS}, not {taps}")));
    }
    let mut filters = [[T::ZERO; 2]; MOST_TAPS];
    for (tap, (low, high)) in filter.iter().zip(filter.iter().rev()).enumerate() {
        filters[tap] = [*low, if tap % 2 == 0 { *high } else { -high }].map(T::from_f64);
    }

    let (mut out, mut len, mut smooth) = (device.scratch(x.len())?, x.len(), None::<Buffer<T>>);
    for _ in 0..levels {
        if len < 2 {
            break;
        }
        let (signal, mut half) = (smooth.as_ref().map_or(x, |own| own), device.scratch(len.div_ceil(2))?);
        split_bands::launch::<T>(device, threads(half.len()), signal, filters, taps, &mut half, &mut out)?;
        (len, smooth) = (half.len(), Some(half));
    }
    out.slice_mut(..len)?.copy_from_buffer(smooth.as_ref().map_or(x, |own| own))?;
    Ok(out)
}
