//! A terrain that is being opened on a thread of its own, and the bar that shows how far that has come.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::Launch;
use crate::base::{Progress, ProgressUpdate};

pub struct Opening {
    name: String,
    /// What it is doing, and the share that is done.
    status: Arc<Mutex<(String, f64)>>,
    thread: JoinHandle<Result<Launch>>,
}

impl Opening {
    pub fn start(name: String, open: impl FnOnce() -> Result<Launch> + Send + 'static) -> Self {
        let status = Arc::new(Mutex::new((String::new(), 0.0)));
        let shown = status.clone();
        let thread = std::thread::spawn(move || {
            Progress::watch_this_thread(Arc::new(move |update| {
                let mut status = shown.lock().unwrap_or_else(PoisonError::into_inner);
                match update {
                    ProgressUpdate::Message(message) => status.0 = message,
                    ProgressUpdate::Done(share) => status.1 = share,
                }
            }));
            open()
        });
        Self { name, status, thread }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn wait_at_most(&self, patience: Duration) {
        let started = Instant::now();
        while !self.is_finished() && started.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Waits for it.
    pub fn finish(self) -> Result<Launch> {
        self.thread.join().unwrap_or_else(|_| Err(anyhow!("opening {} failed", self.name)))
    }

    pub fn show(&self, context: &egui::Context) {
        let (message, done) = self.status.lock().unwrap_or_else(PoisonError::into_inner).clone();
        egui::Modal::new("opening".into()).show(context, |ui| {
            ui.set_width(380f32.min(context.content_rect().width() - 40.0).max(1.0));
            ui.strong(format!("Opening {}", self.name));
            ui.add(egui::ProgressBar::new(done as f32).show_percentage());
            ui.label(message);
            ui.small("A large terrain is prepared once, and opens at once from then on.");
        });
    }
}
