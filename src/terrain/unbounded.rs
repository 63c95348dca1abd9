//! What every generated terrain without an edge has to say about itself.

use glam::{DVec2, I64Vec2};

use super::Lattice;
use super::noise::Octave;
use crate::base::Plane;
use crate::layout::{CellBounds, TerrainUniforms};

/// With 128 units to a metre.
pub const LATTICE: Lattice = Lattice { origin: DVec2::ZERO, unit: DVec2::splat(1.0 / 128.0), extent: None, datum: 0.0 };

/// A height that is a function of its place alone. The f64 version is the truth that the shaders are held to.
pub trait Unbounded: Send + Sync {
    fn height(&self, point: DVec2) -> f64;

    /// Heights that no ground can leave.
    fn bounds(&self) -> [f64; 2];

    /// From the lowlands to the highest peaks that one is likely to meet.
    fn usual_range(&self) -> [f64; 2];

    fn water_level(&self) -> f64;

    /// Metres: about the finest that it has. Shading adds gullies from this size down.
    fn finest_landform(&self) -> f64;

    /// Of cells of this many metres, in the steepest mountains.
    fn worst_error(&self, cell: f64) -> f64;

    fn steepest_slope(&self) -> f64;

    /// The heights at the corners of a square of cells, and an estimate of each cell's bounds.
    fn sample_square(&self, corner: I64Vec2, level: i32, cells: usize) -> (Plane<f32>, Plane<CellBounds>);

    /// They fill `TerrainUniforms.octaves` from its start.
    fn octaves(&self) -> &[Octave];

    /// Adds whatever else its shaders need.
    fn describe(&self, uniforms: &mut TerrainUniforms);
}
