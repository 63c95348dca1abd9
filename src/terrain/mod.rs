//! Height sources, and how they are cut into tiles. No Vulkan here.

mod anchor;
mod fall;
mod flow;
mod grid;
mod lattice;
pub mod noise;
mod perlin;
mod ranges;
mod settings;
mod shape;
mod stripes;
pub mod tiling_noise;
mod unbounded;
mod units;

pub use self::anchor::{Anchor, without_rounding};
pub use self::fall::Fall;
pub use self::grid::{CacheFolder, Drape, Globe, Grid, LatLon, Patience, Resample, SOURCE_LEVEL, TileData};
pub use self::lattice::{FINEST_LEVEL, Lattice, QUADRANTS, SIDES, TileKey};
pub use self::settings::{Source, TerrainSettings, parse_spacing};
pub use self::shape::Shape;
pub use self::units::{EXAGGERATION_RANGE, HEIGHT_RANGE, HEIGHT_SCALE_RANGE, SPACING_RANGE};
