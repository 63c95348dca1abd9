//! Self-contained HTML pages: the report of one comparison, and several runs side by side.

mod charts;
mod colors;
mod parts;
mod pictures;
mod report;
mod runs;
mod sweeps;

pub use pictures::Pictures;
pub use report::{report_page, verdict_chart};
pub use runs::runs_page;
