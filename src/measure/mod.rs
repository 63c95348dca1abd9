//! Measuring what the paths cost.

mod stats;
mod timing;

pub use stats::Interval;
pub use timing::time_interleaved;
pub mod judge;
pub mod jump;
