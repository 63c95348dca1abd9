//! Measuring what the paths draw and what they cost. `docs/measuring.md` gives the method.

mod answers;
mod audit;
pub mod check;
mod compare;
mod conclusion;
mod differences;
mod features;
mod horizons;
mod judge;
mod jump;
mod mesh_over_tess;
mod page;
mod painting;
mod pipelines;
mod probe;
mod profile;
mod results;
mod route;
mod setup;
mod shapes;
mod stages;
mod stats;
mod streaming;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod timing;
mod trace;
mod triangles;
mod tune;
mod variations;

pub use answers::Answers;
pub use audit::audit;
pub use compare::{Comparison, Plan, compare};
pub use conclusion::conclude;
pub use differences::{Run, differences, regressions};
pub use judge::Verdict;
#[cfg(test)]
pub use judge::{Judge, Screen};
pub use page::{Pictures, report_page, runs_page, verdict_chart};
pub use pipelines::{executables, key_statistics};
pub use profile::{Extras, Profile, profile};
pub use results::{Control, FlightStep, Results, Row, Sweep, SweepKind, VERSION as RESULTS_VERSION};
pub use route::Route;
pub use setup::{Renderers, Setup};
pub use stages::{Stage, in_order};
pub use stats::Interval;
pub use timing::Effort;
pub use trace::trace;
pub use triangles::TriangleSizes;

pub const SOFTWARE_NOTICE: &str =
    "This device is a software rasteriser. Its errors and counts hold, but its times say nothing about any GPU.";
pub const NO_CAPTURE: &str = "the triangles could not be read back, so their jumps and sizes are unknown: that needs at most \
    3.7 million triangles a frame, and for tess, mesh and classic geometry shaders that can store";
pub const NO_STATISTICS: &str =
    "the driver does not say what it has compiled: it lacks VK_KHR_pipeline_executable_properties";
