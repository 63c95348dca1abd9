//! The natural style's settings as its shaders see them.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::materials::Materials;
use crate::edits::Terrain;
use crate::gpu::Image;
use crate::layout::*;
use crate::render::Frame;
use crate::render::view::ActiveView;

/// Metres between the texels of the finest pages, at most.
const FINEST_TEXEL: f64 = 0.005;
/// Pages are chosen as for a picture no taller than this, since their number grows with its square.
const MOST_ROWS: f64 = 1440.0;

/// Every texture repeats within the period, so this much of a position is all that they need.
pub fn wrapped(metres: DVec3) -> Vec3 {
    metres.rem_euclid(DVec3::splat(MATERIAL_PERIOD.into())).as_vec3()
}

pub fn look(
    terrain: &Terrain,
    frame: &Frame,
    view: &ActiveView,
    tiles: &TileUniforms,
    has_drape: bool,
) -> LookUniforms {
    let (look, eye) = (&frame.settings.look, view.camera.eye);
    let (water_level, water_deepening) = look.water.on(terrain);
    let clouds = eye.xy() / f64::from(CLOUD_REPEAT);
    let skewed_clouds = clouds + clouds.element_sum() * 0.366_025_4;
    let drift = f64::from(view.light.cloud_drift) * DVec2::new(2.0, 1.0);
    let features = [
        (look.shadows, WITH_SHADOWS),
        (look.clouds > 0.0, WITH_CLOUDS),
        (look.detail, WITH_DETAIL),
        (look.has_parallax(), WITH_PARALLAX),
        (view.plan.variant.displaces, WITH_DISPLACEMENT),
        (look.water_surface, WITH_WATER),
        (look.show_pages, WITH_PAGES_SHOWN),
        (has_drape, WITH_DRAPE),
        (look.water_surface && look.water.surrounds(terrain), WITH_SEA_AROUND),
        (view.given.color.is_some_and(|color| color.tone_mapped), WITH_TONE_MAP),
    ];
    LookUniforms {
        material_origin: wrapped(eye),
        features: features.into_iter().filter(|(on, _)| *on).map(|(_, bit)| bit).sum(),
        cloud_origin: (skewed_clouds + drift).rem_euclid(DVec2::ONE).as_vec2(),
        cloud_height: (terrain.usual_range()[1] + 2600.0) as f32,
        cloud_threshold: (0.78 - 0.55 * look.clouds) as f32,
        water_level: water_level as f32,
        water_deepening,
        exposure: look.exposure.exp2() as f32,
        seconds: (frame.seconds % (20.0 * std::f64::consts::PI)) as f32,
        finest_shadow: (tiles.finest_lighting_level + 1).min(view.terrain.top_level),
    }
}

/// `pages` is either of the virtual texture's atlases.
pub fn materials(
    terrain: &Terrain,
    frame: &Frame,
    view: &ActiveView,
    materials: &Materials,
    pages: &Image,
) -> MaterialUniforms {
    let (look, unit, eye) = (&frame.settings.look, terrain.lattice.unit.max_element(), view.camera.eye.xy());
    let level_for = |metres: f64| (metres / unit).log2().floor() as i32;
    let texels_per_page = f64::from(TILE_TEXELS - 1);
    let texel_pixels = look.quality.texel_pixels() * (f64::from(view.camera.size.y) / MOST_ROWS).max(1.0);
    let periods = eye.div_euclid(DVec2::splat(MATERIAL_PERIOD.into()));
    MaterialUniforms {
        noise_origin: (periods * f64::from(MATERIAL_PERIOD * NOISE_POINTS)).as_i64vec2().as_uvec2(),
        page_texel: pages.size().as_vec2().recip(),
        pages_per_metre: (texel_pixels * texels_per_page / unit) as f32,
        finest_page: level_for(FINEST_TEXEL * texels_per_page).clamp(0, view.terrain.top_level + 6),
        blend: look.blend as i32,
        blend_depth: look.blend_depth as f32,
        curvature_level: level_for(120.0),
        alpine: terrain.alpine() as f32,
        ..materials.uniforms(eye)
    }
}
