//! SRTM tiles: one degree square, placed by their name alone.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use glam::USizeVec2;

use super::raw::{Sample, read_rows, square_side};
use super::{Raster, Stored, check_size, metres_per_degree};

/// The southern edge's latitude, from a name that starts like `N42E001`.
fn south_edge(name: &str) -> Option<f64> {
    let degrees = f64::from(name.get(1..3)?.parse::<u8>().ok().filter(|&degrees| degrees <= 90)?);
    match (name.get(..1)?, name.get(3..4)?) {
        ("N" | "n", "E" | "e" | "W" | "w") if degrees < 90.0 => Some(degrees),
        ("S" | "s", "E" | "e" | "W" | "w") => Some(-degrees),
        _ => None,
    }
}

pub fn read(path: &Path) -> Result<Raster> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let side = square_side(length, Sample::Srtm).with_context(|| {
        format!("its {length} bytes are not a square of samples (SRTM tiles have 2884802 or 25934402). It may be cut off: fetch it again")
    })?;
    check_size(USizeVec2::splat(side))?;
    let south = south_edge(&path.file_name().unwrap_or_default().to_string_lossy());
    let unplaced = "spacing: the name gives no latitude, as N42E001 would, so the equator is assumed (--spacing)";
    Ok(Raster {
        values: read_rows(&mut file, Sample::Srtm, side, 0..side)?,
        stored: Stored::Metres,
        spacing: Some(metres_per_degree(south.map_or(0.0, |south| south + 0.5)) / (side - 1) as f64),
        notes: Vec::from_iter(south.is_none().then(|| unplaced.into())),
    })
}
