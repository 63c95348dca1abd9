//! Progress of long work, for whoever cares to show it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub enum ProgressUpdate {
    Message(String),
    /// The share of the whole work that is done.
    Done(f64),
}

/// Shows one piece of work, and is dropped when that ends.
pub type ProgressSink = Arc<dyn Fn(ProgressUpdate) + Send + Sync>;

/// One for the process, like a logger: work can start on any thread, as when a damaged cache is rebuilt.
static NEW_SINK: OnceLock<fn(&'static str) -> ProgressSink> = OnceLock::new();

thread_local! {
    static WATCHER: RefCell<Option<ProgressSink>> = const { RefCell::new(None) };
}

/// One piece of work, or a part of one. The work ends when all of these are dropped.
pub struct Progress {
    sink: Option<ProgressSink>,
    /// The shares of the whole work at which this part starts and ends.
    span: [f64; 2],
    length: AtomicU64,
    position: AtomicU64,
}

impl Progress {
    /// Has `new_sink` called with the first message of each piece of work. Without it, nothing is shown.
    #[cfg(feature = "cli")]
    pub fn show_with(new_sink: fn(&'static str) -> ProgressSink) {
        NEW_SINK.get_or_init(|| new_sink);
    }

    /// Has `watcher` told of all work that this thread starts from now on.
    #[cfg(feature = "viewer")]
    pub fn watch_this_thread(watcher: ProgressSink) {
        WATCHER.set(Some(watcher));
    }

    pub fn start(message: &'static str) -> Self {
        let sink = match (NEW_SINK.get().map(|new_sink| new_sink(message)), WATCHER.with_borrow(Clone::clone)) {
            (Some(sink), Some(watcher)) => Some(Arc::new(move |update: ProgressUpdate| {
                watcher(update.clone());
                sink(update);
            }) as ProgressSink),
            (sink, watcher) => sink.or(watcher),
        };
        Self::new(sink, [0.0, 1.0])
    }

    /// For work within a step of some other work.
    #[cfg(feature = "cli")]
    pub fn unseen() -> Self {
        Self::new(None, [0.0, 1.0])
    }

    fn new(sink: Option<ProgressSink>, span: [f64; 2]) -> Self {
        Self { sink, span, length: 1.into(), position: 0.into() }
    }

    /// Into parts that follow each other, and should take about as long as their weights say.
    pub fn split<const N: usize>(&self, weights: [f64; N]) -> [Self; N] {
        let share_before = |part: usize| weights[..part].iter().sum::<f64>() / weights.iter().sum::<f64>();
        std::array::from_fn(|part| self.between(share_before(part), share_before(part + 1)))
    }

    /// One of `count` equal parts.
    #[cfg(feature = "cli")]
    pub fn part(&self, index: usize, count: usize) -> Self {
        self.between(index as f64 / count as f64, (index + 1) as f64 / count as f64)
    }

    fn between(&self, start: f64, end: f64) -> Self {
        Self::new(self.sink.clone(), [start, end].map(|share| self.of_whole(share)))
    }

    fn of_whole(&self, share: f64) -> f64 {
        self.span[0] + (self.span[1] - self.span[0]) * share.clamp(0.0, 1.0)
    }

    fn send(&self, update: ProgressUpdate) {
        if let Some(sink) = &self.sink {
            sink(update);
        }
    }

    pub fn set_message(&self, message: impl Into<String>) {
        self.send(ProgressUpdate::Message(message.into()));
    }

    /// For work that has no steps to count.
    pub fn set_share(&self, done: f64) {
        self.send(ProgressUpdate::Done(self.of_whole(done)));
    }

    /// The steps in all.
    pub fn set_length(&self, steps: u64) {
        self.length.store(steps.max(1), Relaxed);
    }

    /// The steps that are done.
    #[cfg(feature = "cli")]
    pub fn set_position(&self, steps: u64) {
        self.position.store(steps, Relaxed);
        self.advance(0);
    }

    pub fn advance(&self, steps: u64) {
        let position = self.position.fetch_add(steps, Relaxed) + steps;
        self.set_share(position as f64 / self.length.load(Relaxed) as f64);
    }
}

#[test]
fn a_part_reports_its_share_of_the_whole() {
    let (sender, shares) = std::sync::mpsc::channel();
    let sink = move |update| {
        if let ProgressUpdate::Done(share) = update {
            sender.send(share).unwrap();
        }
    };
    let [_, later] = Progress::new(Some(Arc::new(sink)), [0.0, 1.0]).split([1.0, 3.0]);
    let part = later.part(1, 3);
    part.set_length(2);
    (0..3).for_each(|_| part.advance(1));
    assert_eq!(Vec::from_iter(shares.try_iter()), [0.625, 0.75, 0.75]);
}
