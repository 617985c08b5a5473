//! A point in a device's work.

use std::time::{Duration, Instant};

use cudarc::driver::CudaEvent;
use cudarc::driver::sys::CUevent_flags;

use crate::device::Backend;
use crate::{Device, Error, Result};

/// The moment at which a device finishes all that was queued before [`Device::event`].
#[derive(Debug)]
pub struct Event {
    moment: Moment,
    device: Device,
}

#[derive(Debug)]
enum Moment {
    Cpu(Instant),
    Gpu(CudaEvent),
}

impl Device {
    /// Marks the end of the work queued so far, without waiting.
    pub fn event(&self) -> Result<Event> {
        self.event_with(CUevent_flags::CU_EVENT_DEFAULT)
    }

    /// An event that is cheaper, and good only for waiting.
    pub(crate) fn untimed_event(&self) -> Result<Event> {
        self.event_with(CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    fn event_with(&self, flags: CUevent_flags) -> Result<Event> {
        self.refuse_in_capture("an event")?;
        let moment = match self.backend() {
            Backend::Cpu(_) => Moment::Cpu(Instant::now()),
            Backend::Gpu(gpu) => Moment::Gpu(gpu.own_stream()?.record_event(Some(flags))?),
        };
        Ok(Event { moment, device: self.clone() })
    }
}

impl Event {
    /// Waits for the work before the event, and returns the device's failed check if there is one by then.
    pub fn wait(&self) -> Result<()> {
        self.reach()?;
        match self.device.backend() {
            Backend::Cpu(cpu) => cpu.report(),
            Backend::Gpu(gpu) => gpu.report_failure(),
        }
    }

    /// Waits as [`Self::wait`] does, and gives the device's time from `earlier` to this event, or zero if that is later.
    pub fn since(&self, earlier: &Event) -> Result<Duration> {
        self.wait()?;
        match (&earlier.moment, &self.moment) {
            (Moment::Cpu(start), Moment::Cpu(end)) => Ok(end.duration_since(*start)),
            (Moment::Gpu(start), Moment::Gpu(end)) if start.context() == end.context() => {
                Ok(Duration::from_secs_f64(f64::from(start.elapsed_ms(end)?.max(0.0)) / 1e3))
            }
            _ => Err(Error::invalid(format!("{} and {} have no common clock", earlier.device, self.device))),
        }
    }

    /// Only waits.
    pub(crate) fn reach(&self) -> Result<()> {
        match &self.moment {
            Moment::Cpu(_) => Ok(()),
            Moment::Gpu(event) => Ok(event.synchronize()?),
        }
    }
}
