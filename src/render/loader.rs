//! Makes tiles or chunks on worker threads, so that no frame waits for one.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;

use crate::terrain::TileKey;

type Loaded<T> = (TileKey, Result<T>);

pub struct Loader<T> {
    sender: Sender<Loaded<T>>,
    receiver: Receiver<Loaded<T>>,
    running: usize,
    done: VecDeque<Loaded<T>>,
}

impl<T> Default for Loader<T> {
    fn default() -> Self {
        let (sender, receiver) = channel();
        Self { sender, receiver, running: 0, done: VecDeque::new() }
    }
}

impl<T: Send + 'static> Loader<T> {
    /// Started and not yet taken.
    pub fn outstanding(&self) -> usize {
        self.running + self.done.len()
    }

    pub fn start(&mut self, key: TileKey, make: impl FnOnce() -> Result<T> + Send + 'static) {
        self.running += 1;
        let sender = self.sender.clone();
        // Sending fails only once the loader is gone, and the result unwanted.
        rayon::spawn_fifo(move || drop(sender.send((key, make()))));
    }

    /// One that is done, if any is.
    pub fn take(&mut self) -> Option<Loaded<T>> {
        self.done.pop_front().or_else(|| self.receiver.try_recv().ok().inspect(|_| self.running -= 1))
    }

    pub fn wait(&mut self) {
        self.done.extend(self.receiver.iter().take(std::mem::take(&mut self.running)));
    }
}
