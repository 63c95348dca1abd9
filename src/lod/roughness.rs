//! How rough a terrain is as a whole, for the choices that must be the same all over it.

use crate::terrain::Terrain;

#[derive(Clone, Debug)]
pub struct Roughness {
    /// Metres of vertical error in the cells of each level, on rough ground but not the roughest. It never falls.
    errors: [f32; 32],
    /// Metres that the ground can rise within a square, per lattice unit of its side.
    rise_per_unit: f32,
    relief: f32,
}

fn rise_per_unit(terrain: &Terrain) -> f64 {
    let edits = terrain.edits();
    terrain.source_under(&edits).rise_per_unit() + edits.steepest * terrain.lattice.unit.length()
}

impl Roughness {
    pub fn of(terrain: &Terrain) -> Self {
        let (edits, [low, high]) = (terrain.edits(), terrain.bounds());
        let errors = std::array::from_fn(|level| terrain.source_under(&edits).typical_error(level as i32));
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
