//! Measuring what the paths draw and what they cost.

mod judge;
mod jump;
mod stats;
mod timing;

pub use judge::{Screen, Verdict, judge};
pub use stats::Interval;
pub use timing::time_interleaved;
