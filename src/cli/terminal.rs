//! Standard error and Ctrl-C: notes, warnings and progress bars.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::base::{Progress, ProgressSink, ProgressUpdate, atomic, interrupt};
use crate::scene::Notice;

/// The exit status after Ctrl-C.
pub const INTERRUPTED: u8 = 130;
/// Where standard error is no terminal, progress gets a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(10);

/// Shows what the library reports. Ctrl-C stops a measurement in good order, and anything else at once, without the
/// files being written.
pub fn take_over() -> Result<()> {
    // A program that embeds `orogen::main` may have a logger of its own.
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    Progress::show_with(show_progress);
    #[cfg(unix)]
    super::signals::end_without_drafts()?;
    Ok(ctrlc::set_handler(|| {
        if interrupt::request() {
            eprintln!("\nstopping, with what is finished. Press Ctrl-C again to stop at once");
            return;
        }
        let _no_new_files = atomic::remove_unfinished();
        eprintln!("\ninterrupted");
        // Without exit handlers, which would tear the driver down under the threads still inside it.
        signal_hook::low_level::exit(INTERRUPTED.into());
    })?)
}

fn show(level: Level, message: impl Display) {
    #[cfg(feature = "viewer")]
    crate::viewer::overhear(level, message.to_string());
    match level {
        Level::Error => eprintln!("{message}"),
        Level::Warn => eprintln!("warning: {message}"),
        _ => eprintln!("note: {message}"),
    }
}

pub fn note(message: impl Display) {
    show(Level::Info, message);
}

pub fn warn(message: impl Display) {
    show(Level::Warn, message);
}

/// Shows the notices that `work` leaves, also if it then fails.
pub fn with_notices<T>(work: impl FnOnce(&mut Vec<Notice>) -> Result<T>) -> Result<T> {
    let mut notices = Vec::new();
    let done = work(&mut notices);
    for notice in notices {
        show(notice.kind.level(), notice.message);
    }
    done
}

struct Logger;

impl Log for Logger {
    /// What the dependencies log is not for users, but for the one way to learn that a file dialog did not open.
    fn enabled(&self, metadata: &Metadata) -> bool {
        let lacks_dialog = metadata.target() == "rfd::backend::xdg_desktop_portal" && metadata.level() == Level::Error;
        lacks_dialog || metadata.target().split("::").next() == Some(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            show(record.level(), record.args());
        }
    }

    fn flush(&self) {}
}

/// One piece of work, as far as it has come.
struct Status {
    message: String,
    done: f64,
    last_line: Duration,
}

/// A bar on a terminal, which dropping clears. Otherwise a line now and then.
fn show_progress(message: &'static str) -> ProgressSink {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{elapsed:>3} [{bar:30}] {wide_msg}")
        .expect("a valid template")
        .progress_chars("=> ");
    let bar = ProgressBar::new(STEPS).with_style(style).with_message(message);
    bar.enable_steady_tick(Duration::from_millis(500));
    let (started, is_piped) = (Instant::now(), !std::io::stderr().is_terminal());
    let status = Mutex::new(Status { message: message.into(), done: 0.0, last_line: Duration::ZERO });

    Arc::new(move |update| {
        let (mut status, elapsed) = (status.lock().unwrap_or_else(PoisonError::into_inner), started.elapsed());
        match update {
            ProgressUpdate::Message(message) => status.message = message,
            // A search may find that it has more to do, but a bar that goes back helps nobody.
            ProgressUpdate::Done(share) => status.done = status.done.max(share),
        }
        let text = status.message.clone() + &time_left(elapsed, status.done).unwrap_or_default();
        if is_piped && status.done < 1.0 && elapsed > status.last_line + BETWEEN_LINES {
            status.last_line = elapsed;
            // Nobody may be reading any more, which is no reason to stop.
            _ = writeln!(std::io::stderr(), "progress: {:.0}%, {text}", 100.0 * status.done);
        }
        bar.set_position((status.done * STEPS as f64) as u64);
        bar.set_message(text);
    })
}

/// `None` until there is something to go by.
fn time_left(elapsed: Duration, done: f64) -> Option<String> {
    // A hundredth of a long film may take an hour.
    let has_pace = done >= 0.01 || (done > 0.0 && elapsed >= Duration::from_secs(20));
    if !has_pace || elapsed < Duration::from_secs(2) {
        return None;
    }
    let seconds = elapsed.as_secs_f64() * (1.0 - done) / done;
    Some(match seconds {
        ..100.0 => format!(", about {} s left", (seconds / 5.0).ceil() * 5.0),
        ..7200.0 => format!(", about {:.0} min left", seconds / 60.0),
        _ => format!(", about {:.1} h left", seconds / 3600.0),
    })
}

#[test]
fn the_time_left_follows_the_pace_so_far() {
    let left = |seconds, done| time_left(Duration::from_secs(seconds), done).unwrap_or_default();
    assert_eq!([left(1, 0.5), left(10, 0.25), left(60, 0.1)], ["", ", about 30 s left", ", about 9 min left"]);
    assert_eq!([left(10, 0.001), left(60, 0.0), left(60, 0.001)], ["", "", ", about 16.6 h left"]);
}
