//! Counting the commands that are recorded.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct CommandCounts {
    pub dispatches: u32,
    pub draws: u32,
    /// Calls of `vkCmdPipelineBarrier2`.
    pub barriers: u32,
}

#[cfg(feature = "cli")]
impl CommandCounts {
    /// The greater of each.
    pub fn max(self, other: Self) -> Self {
        Self {
            dispatches: self.dispatches.max(other.dispatches),
            draws: self.draws.max(other.draws),
            barriers: self.barriers.max(other.barriers),
        }
    }
}

/// The counts of some commands, those still to be recorded included.
#[derive(Clone, Default)]
pub struct Tally(Arc<Counters>);

#[derive(Default)]
struct Counters {
    dispatches: AtomicU32,
    draws: AtomicU32,
    barriers: AtomicU32,
}

impl Tally {
    pub(super) fn add_dispatch(&self) {
        self.0.dispatches.fetch_add(1, Relaxed);
    }

    pub(super) fn add_draw(&self) {
        self.0.draws.fetch_add(1, Relaxed);
    }

    pub(super) fn add_barrier(&self) {
        self.0.barriers.fetch_add(1, Relaxed);
    }

    pub fn read(&self) -> CommandCounts {
        let Counters { dispatches, draws, barriers } = &*self.0;
        CommandCounts {
            dispatches: dispatches.load(Relaxed),
            draws: draws.load(Relaxed),
            barriers: barriers.load(Relaxed),
        }
    }
}
