//! How rough a terrain is as a whole, for the choices that must be the same all over it.

use crate::edits::Terrain;
use crate::terrain::{Resample, SOURCE_LEVEL, Shape};

#[derive(Clone, Debug)]
pub struct Roughness {
    /// Metres of vertical error in the cells of each level, on rough ground but not the roughest. It never falls.
    errors: [f32; 32],
    /// Metres that the ground can rise within a square, per lattice unit of its side.
    rise_per_unit: f32,
    relief: f32,
}

fn rise_per_unit(terrain: &Terrain) -> f64 {
    let (diagonal, edits) = (terrain.lattice.unit.length(), terrain.edits());
    let of_source = match terrain.source_under(&edits) {
        Shape::Unbounded(land) => land.steepest_slope() * diagonal,
        Shape::Grid(grid) => {
            // A cubic is steepest between its samples.
            let steeper = if grid.resample() == Resample::Cubic { 1.5 } else { 1.0 };
            f64::from(grid.summary.roughness.rise) * steeper * grid.units.scale.abs() / f64::from(1 << SOURCE_LEVEL)
        }
    };
    of_source + edits.steepest * diagonal
}

impl Roughness {
    pub fn of(terrain: &Terrain) -> Self {
        let (lattice, edits) = (&terrain.lattice, terrain.edits());
        let [low, high] = terrain.bounds();
        let errors = match terrain.source_under(&edits) {
            Shape::Unbounded(land) => {
                std::array::from_fn(|level| land.worst_error(lattice.cell_size(level as i32).x) as f32)
            }
            Shape::Grid(grid) => {
                let (measured, scale) = (grid.summary.roughness, grid.units.scale.abs() as f32);
                let error = |level: usize| match level.checked_sub(SOURCE_LEVEL as usize) {
                    Some(shift) => measured.errors[shift.min(measured.errors.len() - 1)],
                    None => measured.errors[0] * 4f32.powi(level as i32 - SOURCE_LEVEL),
                };
                std::array::from_fn(|level| error(level) * scale)
            }
        };
        let rise_per_unit = rise_per_unit(terrain) as f32;
        Self { errors, rise_per_unit, relief: (high - low) as f32 }
    }

    /// No ground rises more metres to the metre.
    pub fn steepest_slope(terrain: &Terrain) -> f64 {
        rise_per_unit(terrain) / terrain.lattice.unit.min_element()
    }

    pub fn error(&self, level: i32) -> f32 {
        self.errors[level as usize]
    }

    /// From the lowest to the highest ground in a square of `span` lattice units.
    pub fn rise(&self, span: i64) -> f32 {
        (self.rise_per_unit * span as f32).min(self.relief)
    }
}
