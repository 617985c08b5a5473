//! The calls and iterations through which a thread has come to a collective. Only those that hold one are noted.

use super::Sanitizer;
use crate::cpu::fault::At;
use crate::cpu::thread::Thread;

#[derive(Clone, Copy)]
pub struct Step {
    site: At,
    /// Of a loop, counted from 1. Zero for a call.
    iteration: usize,
}

/// A call or a loop that the thread is in until this is dropped.
pub struct Inside<'a>(Option<&'a Sanitizer>);

impl<'a> Thread<'a> {
    /// Begins the call or the loop at `site`.
    #[inline]
    pub fn enter(&self, site: At) -> Inside<'a> {
        let inside = Inside(self.sanitizer);
        inside.change(|path| path.push(Step { site, iteration: 0 }));
        inside
    }
}

impl Inside<'_> {
    /// Begins an iteration. It returns true, so that it can stand in front of the condition of a `while`.
    #[inline]
    pub fn iterate(&self) -> bool {
        self.change(|path| path.last_mut().into_iter().for_each(|step| step.iteration += 1));
        true
    }

    #[inline]
    fn change(&self, change: impl FnOnce(&mut Vec<Step>)) {
        if let Some(sanitizer) = self.0 {
            change(&mut sanitizer.0.borrow_mut().running().path);
        }
    }
}

impl Drop for Inside<'_> {
    #[inline]
    fn drop(&mut self) {
        self.change(|path| _ = path.pop());
    }
}

/// The outermost steps in which two paths differ, if they do, in words.
pub fn difference(ours: &[Step], theirs: &[Step]) -> Option<[String; 2]> {
    let is_same = |(a, b): &(&Step, &Step)| std::ptr::eq(a.site, b.site) && a.iteration == b.iteration;
    let common = ours.iter().zip(theirs).take_while(is_same).count();
    let describe = |path: &[Step]| match path.get(common) {
        Some(Step { site, iteration: 0 }) => format!("through the call on line {}", site.line),
        Some(Step { site, iteration }) => format!("in iteration {iteration} of the loop on line {}", site.line),
        None => "directly".into(),
    };
    (common < ours.len().max(theirs.len())).then(|| [ours, theirs].map(describe))
}
