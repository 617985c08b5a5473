//! What kernels print, seen from outside the process.

use warpproof::Result;
use warpproof::prelude::*;
use warpproof_suite::on_both_devices;

use super::output_of;

on_both_devices!(prints_arrive_once);

#[gpu_kernel(block = 2)]
fn greet(scale: f32) {
    println!("<{} has {:.1}%>", global_idx().x, global_idx().x as f32 * scale);
}

fn prints_arrive_once(device: &Device) -> Result<()> {
    let work = || {
        greet::launch(device, blocks(1), 0.5)?;
        device.synchronize()?;
        device.capture(|| greet::launch(device, blocks(1), 2.0))?.replay()?;
        device.synchronize()
    };
    if let Some(output) = output_of(&[], work)? {
        let counts = ["<0 has 0.0%>\n", "<1 has 0.5%>\n", "<1 has 2.0%>\n"].map(|line| output.matches(line).count());
        assert_eq!(counts, [2, 1, 1], "{output}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_full_log_says_what_it_dropped() -> Result<()> {
    let work = || {
        let device = warpproof_suite::gpu();
        greet::launch(&device, threads(200_000), 0.0)?;
        device.synchronize()?;
        // This one is shown when the device is dropped.
        greet::launch(&device, blocks(1), -3.0)
    };
    if let Some(output) = output_of(&[], work)? {
        assert_eq!(output.matches("bytes of prints were dropped").count(), 1);
        assert!(output.lines().count() > 100_000 && output.contains("<1 has -3.0%>"));
    }
    Ok(())
}
