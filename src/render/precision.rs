//! The limits of arithmetic, past which no level of detail can keep the bound.

use super::Shortfall;
use super::view::ActiveView;
use crate::layout::{LEAST_USABLE_SHARE, LOD_ERROR};
use crate::lod::Roughness;
use crate::sources::FINEST_LEVEL;
use crate::terrain::Terrain;

/// Metres by which flow's heights may be off, summed in f32.
const FLOW_ROUNDING: f64 = 2.5e-4;

/// The limit that a view has reached, if any.
pub fn shortfall(terrain: &Terrain, roughness: &Roughness, view: &ActiveView) -> Option<Shortfall> {
    let lod = &view.uniforms.lod;
    if lod.mode != LOD_ERROR || !view.has_color() {
        return None;
    }
    if Roughness::steepest_slope(terrain) as f32 * lod.snapping > (1.0 - LEAST_USABLE_SHARE) * lod.threshold {
        return Some(Shortfall::WALLS_TOO_STEEP);
    }

    let eye = view.camera.eye;
    let summing = if terrain.source.noise().is_some() { FLOW_ROUNDING } else { 0.0 };
    let rounding = f64::from(f32::EPSILON) * terrain.lattice.over_datum(eye).z.abs();
    // The finest cells are not quite flat either, and tin's triangles span a few of them.
    let uncertainty = summing + rounding + 2.5 * f64::from(roughness.error(FINEST_LEVEL));
    // Nearer than this, that takes half the bound.
    let too_near = 2.0 * uncertainty * f64::from(lod.focal / lod.threshold);
    let is_in_ground = |point: glam::DVec3| {
        terrain.covers(point.truncate())
            && terrain.height_if_loaded(point.truncate()).is_some_and(|ground| ground > point.z)
    };
    let meets_ground =
        |ray: glam::DVec3| [1.0, 0.3, 0.1].into_iter().any(|part| is_in_ground(eye + ray * part * too_near));
    (view.camera.corner_rays().into_iter().any(meets_ground) && !is_in_ground(eye))
        .then_some(Shortfall::GROUND_TOO_NEAR)
}
