//! Elevation files.

mod hgt;
mod raw;
#[cfg(test)]
mod tests;
mod units;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::{DVec2, USizeVec2};

pub use self::units::Elevation;
use super::{Plane, TerrainSettings};

/// The most samples to a side.
pub const MAX_SIDE: usize = 16_385;

/// What a file's numbers mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    Metres,
    /// Metres, unless they span so little that they must be normalised.
    Floats,
    Unitless,
}

/// A file's contents as stored.
pub struct Raster {
    /// North row first, NaN at voids.
    pub values: Plane<f32>,
    pub stored: Stored,
    /// Metres, if the file says.
    pub spacing: Option<DVec2>,
    /// What the reader had to assume.
    pub notes: Vec<String>,
}

pub fn read(path: &Path, settings: &TerrainSettings) -> Result<Raster> {
    let metadata = std::fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() > 0, "it is empty");
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "hgt" => hgt::read(path),
        "r16" | "raw" => raw::read(path, raw::Sample::U16, settings.raw_size),
        "r32" => raw::read(path, raw::Sample::F32, settings.raw_size),
        _ => bail!("its name does not end in .hgt, .r16, .raw or .r32"),
    }
}

fn check_size(size: USizeVec2) -> Result<()> {
    ensure!(
        size.min_element() >= 2 && size.max_element() <= MAX_SIDE,
        "it is {}x{} samples, and a side must have 2 to {MAX_SIDE}",
        size.x,
        size.y
    );
    Ok(())
}

/// Metres per degree of longitude and of latitude on WGS 84.
fn metres_per_degree(latitude: f64) -> DVec2 {
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
    let (sine, cosine) = latitude.to_radians().sin_cos();
    let shrink = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    DVec2::new(cosine, (1.0 - ECCENTRICITY_SQUARED) / shrink) * (EQUATORIAL_RADIUS / shrink.sqrt()).to_radians()
}
