//! Cuts a grid's tiles on worker threads, so that no frame waits for one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;

use crate::terrain::{Grid, Slot, TileData, TileKey};

type Loaded = (TileKey, Slot, Result<TileData>);

pub struct Loader {
    grid: Arc<Grid>,
    sender: Sender<Loaded>,
    receiver: Receiver<Loaded>,
    running: usize,
    done: VecDeque<Loaded>,
}

impl Loader {
    pub fn new(grid: Arc<Grid>) -> Self {
        let (sender, receiver) = channel();
        Self { grid, sender, receiver, running: 0, done: VecDeque::new() }
    }

    /// Started and not yet taken.
    pub fn outstanding(&self) -> usize {
        self.running + self.done.len()
    }

    pub fn start(&mut self, tiles: Vec<(TileKey, Slot)>) {
        self.running += tiles.len();
        for (key, slot) in tiles {
            let (grid, sender) = (self.grid.clone(), self.sender.clone());
            // Sending fails only once the loader is gone, and the tile unwanted.
            rayon::spawn_fifo(move || drop(sender.send((key, slot, grid.tile(key)))));
        }
    }

    /// At most `count` of the tiles that are done.
    pub fn take(&mut self, count: usize) -> impl Iterator<Item = Loaded> {
        for loaded in self.receiver.try_iter() {
            self.done.push_back(loaded);
            self.running -= 1;
        }
        self.done.drain(..count.min(self.done.len()))
    }

    pub fn wait(&mut self) {
        self.done.extend(self.receiver.iter().take(std::mem::take(&mut self.running)));
    }
}
