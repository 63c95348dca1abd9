//! The values that each setting may have: in a scene, on the command line and through the library alike.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use crate::base::REACH;
use crate::layout::MAX_FLOW_OCTAVES;
pub use crate::terrain::{EXAGGERATION_RANGE as EXAGGERATE, SPACING_RANGE as SPACING};

pub const SEED: RangeInclusive<u32> = 0..=u32::MAX;
pub const OCTAVES: RangeInclusive<u8> = 1..=MAX_FLOW_OCTAVES as u8;
pub const FLOW_ANGLE: RangeInclusive<f64> = -360.0..=360.0;
pub const RIDGES: RangeInclusive<f64> = 0.0..=1.0;
pub const PERLIN_SIZE: RangeInclusive<u32> = 2..=4097;
pub const HEIGHT_SCALE: RangeInclusive<f64> = -1e9..=1e9;
pub const HEIGHT_OFFSET: RangeInclusive<f64> = -1e7..=1e7;
pub const RAW_SIDE: RangeInclusive<u32> = 2..=u32::MAX;

pub const COORDINATE: RangeInclusive<f64> = -REACH..=REACH;
pub const LATITUDE: RangeInclusive<f64> = -90.0..=90.0;
pub const LONGITUDE: RangeInclusive<f64> = -180.0..=360.0;
pub const ABOVE: RangeInclusive<f64> = 0.0..=1e8;
pub const HEADING: RangeInclusive<f64> = -360.0..=360.0;
pub const PITCH: RangeInclusive<f64> = -90.0..=90.0;
pub const ROLL: RangeInclusive<f64> = -360.0..=360.0;
pub const FOV: RangeInclusive<f64> = 0.5..=150.0;
pub const PICTURE_SIDE: RangeInclusive<u32> = 1..=16_384;
pub const FRAMES: RangeInclusive<usize> = 1..=1_000_000;

pub const TIME: RangeInclusive<f64> = 0.0..=24.0;
pub const RADIUS: RangeInclusive<f64> = 1e4..=1e12;
pub const VIEW_DISTANCE: RangeInclusive<f64> = 10.0..=1e6;
pub const BLEND_DEPTH: RangeInclusive<f64> = 0.01..=2.0;
pub const HEIGHT: RangeInclusive<f64> = -1e7..=1e7;
pub const CLOUDS: RangeInclusive<f64> = 0.0..=1.0;
pub const MIST: RangeInclusive<f64> = 0.0..=1.0;
pub const RENDER_SCALE: RangeInclusive<f64> = 0.25..=1.0;
pub const EXPOSURE: RangeInclusive<f64> = -8.0..=8.0;

pub const MAX_ERROR: RangeInclusive<f64> = 0.01..=1000.0;
pub const EDGE: RangeInclusive<f64> = 0.1..=1000.0;
pub const LOD_RANGE: RangeInclusive<f64> = 1.0..=10_000.0;
pub const MESH_INVOCATIONS: RangeInclusive<u32> = 1..=128;
pub const CLASSIC_GRID: RangeInclusive<u32> = 2..=1024;
pub const CACHE_TILES: RangeInclusive<u32> = 32..=16_129;
pub const POOL_TRIANGLES: RangeInclusive<u32> = 20_000..=100_000_000;
pub const PATCH_CELLS: [u8; 4] = [8, 16, 32, 64];

pub fn check_range<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    ensure!(range.contains(&value), "{name} is {value}, and must be from {} to {}", range.start(), range.end());
    Ok(())
}
