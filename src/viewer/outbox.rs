//! What there is to tell the user, and what the window is asked to do after this frame.

use std::time::Instant;

use super::warnings::{Warning, Warnings};

#[derive(Default)]
pub struct Outbox {
    /// It fades after a while.
    pub message: Option<(String, Instant)>,
    pub warnings: Warnings,
    pub shader_error: Option<String>,
    pub wants_screenshot: bool,
    pub to_copy: Option<String>,
    pub quit: bool,
}

impl Outbox {
    pub fn say(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), Instant::now()));
    }

    /// Says what went wrong, if anything did.
    pub fn mention(&mut self, outcome: anyhow::Result<()>) {
        if let Err(error) = outcome {
            self.say(format!("{error:#}"));
        }
    }

    /// It stays in the window until it is dismissed.
    pub fn fail(&mut self, error: anyhow::Error) {
        eprintln!("{error:#}");
        self.warnings.add(Warning { text: format!("{error:#}"), is_note: false });
    }

    /// To the clipboard and to standard output.
    pub fn copy(&mut self, text: String, message: &str) {
        self.to_copy = Some(text);
        self.say(message);
    }
}
