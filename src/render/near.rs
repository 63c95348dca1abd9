//! Keeps each view's near plane as far out as it can be without cutting anything that matters.
//!
//! Depth is the near plane's distance over a point's, and 32-bit floats hold that well for any near plane. But AMD's
//! coarse depth test keeps 14 bits of fixed point for each 8 x 8 pixels (see `radv_get_htile_fast_clear_value` in Mesa).
//! With a near plane of 1 mm, all that lies beyond 16 m would share its lowest step, and it could reject nothing there.

use super::frame::Plan;
use super::{Frame, ViewSpec};
use crate::layout::NEAR;
use crate::lod::Roughness;
use crate::terrain::Terrain;

/// Metres. No species may be taller.
const TALLEST_PLANT: f64 = 200.0;
/// Metres within which a leaf, a blade or an object is cut away, where one may be that near.
const AMONG_THINGS: f64 = 0.04;

/// In metres: [`NEAR`] times a power of two, so that it changes only the exponents of depths.
pub fn plane(terrain: &Terrain, frame: &Frame, view: &ViewSpec, plan: &Plan) -> f32 {
    let (eye, edits) = (view.camera.eye, terrain.edits());
    let ground = terrain.height_if_loaded(eye.truncate());
    // Boxes and springs leave the ground, and a cave may have taken it away.
    let Some(ground) = ground.filter(|_| !frame.settings.boxes && frame.play.is_none() && edits.bores.is_empty())
    else {
        return NEAR;
    };

    // A point in the picture's corner is this many times as far as it is deep. The margin is for coarse triangles.
    const MARGIN: f64 = 4.0;
    let corner = view.camera.corner_rays().map(|ray| ray.length()).into_iter().fold(1.0, f64::max);
    let steepness = Roughness::steepest_slope(terrain).hypot(1.0);
    let depth_to = |height: f64| (eye.z - height) / (steepness * corner * MARGIN);

    let to_things = if edits.list.objects.is_empty() { depth_to(ground + TALLEST_PLANT) } else { 0.0 };
    let clear = depth_to(ground + f64::from(plan.bump_height)).min(to_things.max(AMONG_THINGS));
    NEAR * (clear as f32 / NEAR).max(1.0).log2().floor().exp2()
}
