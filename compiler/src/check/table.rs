//! What an analysis knows of each variable at one point of the kernel.

use std::rc::Rc;

const CHUNK: usize = 16;

/// Copies share their chunks, so a branch costs little more than the entries that it changes.
#[derive(Clone)]
pub(super) struct Table<T>(Vec<Rc<[Option<T>; CHUNK]>>);

impl<T: Clone> Table<T> {
    pub fn new(len: usize) -> Self {
        let empty = Rc::new([const { None }; CHUNK]);
        Table(vec![empty; len.div_ceil(CHUNK)])
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0[index / CHUNK][index % CHUNK].as_ref()
    }

    pub fn set(&mut self, index: usize, value: T) {
        Rc::make_mut(&mut self.0[index / CHUNK])[index % CHUNK] = Some(value);
    }

    /// Takes in what another path knows, and says whether `join` gave any new entry.
    ///
    /// A variable that is unassigned on the way into a loop is assigned again before it is read,
    /// so at the loop's head (`looping`) it is left out.
    pub fn merge(&mut self, other: &Self, looping: bool, mut join: impl FnMut(usize, &T, &T) -> Option<T>) -> bool {
        let mut changed = false;
        for (chunk, theirs) in other.0.iter().enumerate() {
            if Rc::ptr_eq(&self.0[chunk], theirs) {
                continue;
            }
            for (index, new) in (chunk * CHUNK..).zip(theirs.iter()) {
                let joined = match (self.get(index), new) {
                    (Some(old), Some(new)) => join(index, old, new),
                    (None, Some(new)) if !looping => Some(new.clone()),
                    _ => None,
                };
                if let Some(joined) = joined {
                    self.set(index, joined);
                    changed = true;
                }
            }
        }
        changed
    }
}
