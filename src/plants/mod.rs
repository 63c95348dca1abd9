//! What grows where, and what it looks like. No Vulkan here: `render/plants` places and draws.

mod flora;
mod habitat;
mod job;
pub mod models;
mod pattern;
pub mod reference;

pub use self::flora::{Flora, Plot, Tier};
pub use self::job::{Job, Planner};
pub use self::pattern::PATTERN;
