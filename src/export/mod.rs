//! Writes the true surface for other programs: as a grid of heights, or as a mesh.

mod edits;
mod glb;
mod heights;
mod mesh;
mod sampling;
mod stl;
mod texture;

use std::ops::Range;

use anyhow::Result;
use glam::{DVec2, USizeVec2};

pub use self::mesh::Tolerance;
pub use self::sampling::Wanted;
pub use self::stl::Print;
use crate::base::{Progress, Region};
use crate::edits::Terrain;
use crate::terrain::Shape;

/// A regular grid of places on a terrain.
pub struct Export<'a> {
    pub terrain: &'a Terrain,
    pub north_west: DVec2,
    pub step: DVec2,
    pub size: USizeVec2,
    /// Of endless land. A grid's heights have it already.
    pub exaggeration: f64,
    pub progress: Progress,
}

impl Export<'_> {
    /// Rows count from the north.
    fn place(&self, column: usize, row: usize) -> DVec2 {
        self.north_west + self.step * DVec2::new(column as f64, -(row as f64))
    }

    pub fn region(&self) -> Region {
        Region { low: self.place(0, self.size.y - 1), high: self.place(self.size.x - 1, 0) }
    }

    fn row(&self, row: usize, columns: Range<usize>) -> Result<Vec<f32>> {
        let points = columns.map(|column| self.place(column, row));
        let Shape::Grid(grid) = &self.terrain.shape else {
            return Ok(points.map(|point| (self.exaggeration * self.terrain.height(point)) as f32).collect());
        };
        // Rounded, so that a grid's own samples come out to the bit.
        let positions = Vec::from_iter(points.clone().map(|point| (grid.position(point) * 1e6).round() / 1e6));
        let surface = grid.surface(&Vec::from_iter(positions.iter().map(|position| position.x)), &[positions[0].y])?;
        let edits = self.terrain.edits();
        Ok(points.zip(surface.values).map(|(point, height)| edits.height(point, height) as f32).collect())
    }
}
