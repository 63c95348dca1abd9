//! Keeps what the program writes to standard error, since a window's user may never look there.

use std::sync::{Mutex, PoisonError};

use log::Level;

const MOST_KEPT: usize = 50;

/// From any thread, and from before the window opened.
static UNSEEN: Mutex<Vec<Warning>> = Mutex::new(Vec::new());

#[derive(Clone, PartialEq)]
pub struct Warning {
    pub text: String,
    /// A note says what was assumed, and is shown only on request.
    pub is_note: bool,
}

pub fn overhear(level: Level, text: String) {
    let mut unseen = UNSEEN.lock().unwrap_or_else(PoisonError::into_inner);
    if unseen.len() < MOST_KEPT {
        unseen.push(Warning { text, is_note: level > Level::Warn });
    }
}

#[derive(Default)]
pub struct Warnings {
    /// Oldest first.
    pub list: Vec<Warning>,
    pub are_shown: bool,
}

impl Warnings {
    pub fn add(&mut self, warning: Warning) {
        self.are_shown |= !warning.is_note;
        self.list.retain(|other| *other != warning);
        self.list.push(warning);
        self.list.drain(..self.list.len().saturating_sub(MOST_KEPT));
    }

    pub fn take_overheard(&mut self) {
        let unseen = std::mem::take(&mut *UNSEEN.lock().unwrap_or_else(PoisonError::into_inner));
        unseen.into_iter().for_each(|warning| self.add(warning));
    }
}
