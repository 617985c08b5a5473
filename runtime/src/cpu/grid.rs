//! Spreads the blocks of a launch over the cores.

use super::fault::{Cause, Fault};
use super::posts::Posts;
use super::scheduler::{Routine, Scheduler};
use super::shared::SharedMemory;
use super::stacks::{MAX_STACKS, Stacks};
use super::thread::Thread;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

/// The shape of a launch.
#[derive(Clone, Copy)]
pub struct Shape {
    /// In blocks.
    pub grid: [usize; 3],
    /// In threads.
    pub block: [usize; 3],
    /// The bytes of stack that a thread needs.
    pub stack: usize,
}

/// The failure of a launch: of all blocks that fail, that of the first.
#[derive(Debug)]
pub struct Stopped {
    pub(crate) block: [usize; 3],
    pub(crate) thread: [usize; 3],
    pub(crate) fault: Fault,
}

/// The number of the thread that failed, counted through the whole grid from the first block that it ran with.
type Outcome = Result<(), (usize, Fault)>;

fn coordinates(number: usize, [x, y, _]: [usize; 3]) -> [usize; 3] {
    [number % x, number / x % y, number / x / y]
}

impl Shape {
    fn blocks(&self) -> usize {
        self.grid.iter().product()
    }

    fn block_size(&self) -> usize {
        self.block.iter().product()
    }

    /// Runs a kernel without collectives: the threads of a block one after the other.
    #[inline]
    pub fn run_alone(self, kernel: impl Fn(&Thread) + Copy + Sync) -> Result<(), Stopped> {
        self.run_in_turn(&|block_idx, shared, running| {
            // Copies that no store of the kernel can reach stay in registers.
            let (kernel, Shape { grid: grid_dim, block: [width, height, depth], .. }) = (kernel, self);
            let mut rank = 0;
            for z in 0..depth {
                for y in 0..height {
                    for x in 0..width {
                        running.set(rank);
                        kernel(&Thread {
                            thread_idx: [x, y, z],
                            block_idx,
                            grid_dim,
                            rank,
                            shared,
                            scheduler: None,
                            posts: None,
                        });
                        rank += 1;
                    }
                }
            }
        })
    }

    #[allow(clippy::type_complexity)]
    fn run_in_turn(&self, run_block: &(dyn Fn([usize; 3], &SharedMemory, &Cell<usize>) + Sync)) -> Result<(), Stopped> {
        self.spread(1, 1, &|block, stacks, shared| {
            let running = Cell::new(0);
            let run = || run_block(coordinates(block, self.grid), &shared[0], &running);
            let stack = stacks.iter_mut().next().expect("one stack was borrowed");
            corosensei::on_stack(stack, || catch_unwind(AssertUnwindSafe(run)))
                .map_err(|payload| (running.get(), Fault::caught(payload)))
        })
    }

    /// Runs a kernel with collectives. If it is `cooperative`, all its blocks run at once.
    pub fn run_together(self, cooperative: bool, kernel: &(dyn Fn(&Thread) + Sync)) -> Result<(), Stopped> {
        let (blocks, block_size) = (self.blocks(), self.block_size());
        let at_once = if cooperative { blocks } else { 1 };
        let (tickets, posts) = (AtomicUsize::new(0), &Posts::default());
        self.spread(at_once, at_once.saturating_mul(block_size), &|first_block, stacks, shared| {
            let threads = stacks.iter_mut().enumerate().map(|(number, stack)| {
                let (block, rank) = (number / block_size, number % block_size);
                let body = move |scheduler: &_, _| {
                    kernel(&Thread {
                        thread_idx: coordinates(rank, self.block),
                        block_idx: coordinates(first_block + block, self.grid),
                        grid_dim: self.grid,
                        rank,
                        shared: &shared[block],
                        scheduler: Some(scheduler),
                        posts: Some(posts),
                    });
                };
                // SAFETY: the scheduler drops every coroutine before this closure returns and its borrows end.
                unsafe { Routine::with_stack_unchecked(stack, body) }
            });
            let outcome =
                Scheduler::new(threads.collect(), block_size).run(&|| tickets.fetch_add(1, AcqRel) + 1 == blocks);
            outcome.inspect_err(|_| posts.give_up_after(first_block))
        })
    }

    /// Calls `run` for each batch of `at_once` blocks, with the number of its first block, `stacks` stacks and
    /// zeroed shared memory for each block.
    #[allow(clippy::type_complexity)]
    fn spread(
        &self,
        at_once: usize,
        stacks: usize,
        run: &(dyn Fn(usize, &mut Stacks, &[SharedMemory]) -> Outcome + Sync),
    ) -> Result<(), Stopped> {
        let refusal = |message| (0, 0, Fault { site: None, cause: Cause::Message(message) });
        let batches = self.blocks() / at_once.max(1);
        let workers = rayon::current_num_threads().min(batches);
        // A block with collectives is much work, and the next may wait for it.
        let share = if stacks > 1 { 1 } else { (batches / (16 * workers.max(1))).clamp(1, 256) };
        // Batches before one that failed still run, so that the same failure is reported every time.
        let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(batches));
        let work = |_| {
            if stacks > MAX_STACKS {
                return Err(refusal(format!("the CPU device runs at most {MAX_STACKS} threads at once")));
            }
            let mut stacks = Stacks::borrow(stacks, self.stack)
                .map_err(|error| refusal(format!("there is no memory for the stacks of the threads: {error}")))?;
            let mut shared: Vec<SharedMemory> = (0..at_once).map(|_| SharedMemory::default()).collect();
            let shares = std::iter::repeat_with(|| next.fetch_add(share, Relaxed));
            for batch in shares.flat_map(|first| first..first + share).take_while(|batch| *batch < end.load(Relaxed)) {
                run(batch * at_once, &mut stacks, &shared).map_err(|(thread, fault)| {
                    end.fetch_min(batch, Relaxed);
                    (batch * at_once + thread / self.block_size(), thread % self.block_size(), fault)
                })?;
                shared.iter_mut().for_each(SharedMemory::clear);
            }
            Ok(())
        };
        let failures = (0..workers).into_par_iter().filter_map(|worker| work(worker).err());
        failures.min_by_key(|(block, ..)| *block).map_or(Ok(()), |(block, rank, fault)| {
            Err(Stopped { block: coordinates(block, self.grid), thread: coordinates(rank, self.block), fault })
        })
    }
}
