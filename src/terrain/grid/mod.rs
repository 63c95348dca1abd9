//! A grid of elevation samples as a continuous surface, and the tiles cut from it.

mod pyramid;
mod resample;
#[cfg(test)]
mod tests;
mod tiles;
mod voids;

use anyhow::{Result, ensure};
use glam::{DVec2, USizeVec2};

use self::pyramid::Pyramid;
pub use self::resample::Resample;
pub use self::tiles::TileData;
use super::formats::Elevation;
use super::{Lattice, Plane};

/// The samples are the cells of this level. The levels below it resample them, finely enough to stand
/// on a cliff.
pub const SOURCE_LEVEL: i32 = 12;

pub struct Grid {
    /// Metres, south row first, voids filled.
    heights: Plane<f32>,
    pyramid: Pyramid,
    pub spacing: DVec2,
    pub resample: Resample,
    /// Of the samples.
    pub range: [f64; 2],
}

impl Grid {
    pub fn new(elevation: Elevation, resample: Resample) -> Result<Self> {
        let Elevation { mut heights, spacing, summary, .. } = elevation;
        ensure!(summary.voids < heights.values.len(), "every sample is a void");
        heights.flip_rows();
        voids::fill(&mut heights);
        Ok(Self {
            pyramid: Pyramid::new(&heights, resample),
            heights,
            spacing,
            resample,
            range: [summary.min, summary.max],
        })
    }

    pub fn size(&self) -> USizeVec2 {
        self.heights.size
    }

    /// Every height, south row first.
    pub fn all_heights(&self) -> Result<Vec<f32>> {
        Ok(self.heights.values.clone())
    }

    pub fn lattice(&self) -> Lattice {
        Lattice {
            origin: -self.heights.last().as_dvec2() * self.spacing / 2.0,
            unit: self.spacing / f64::from(1 << SOURCE_LEVEL),
            extent: Some(self.heights.last() << SOURCE_LEVEL),
        }
    }

    /// The true surface. Beyond the grid, the height of its nearest edge.
    pub fn height(&self, point: DVec2) -> f64 {
        self.resample.at(&self.heights, point / self.spacing + self.heights.last().as_dvec2() / 2.0)
    }

    /// Heights that no ground can leave, the cubic's overshoot included.
    pub fn bounds(&self) -> [f64; 2] {
        self.pyramid.bounds()
    }
}
