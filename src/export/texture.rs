//! The ground's colour as one picture, for a mesh: materials, roads, decals, water and the drape, without light.
//!
//! The renderer draws it from far above, piece by piece. Each texel then takes the pixel in which its own point of
//! the ground lies, so nothing leans.

use anyhow::Result;
use glam::{DVec2, DVec3, USizeVec2, UVec2, Vec3Swizzles, Vec4};

use super::Export;
use crate::base::Plane;
use crate::render::{FrameSpec, Offscreen};
use crate::scene::{Camera, Grass, Look, Quality, Settings};

/// Texels to the side of a piece, and the pixels that are drawn around it.
const PIECE: usize = 1024;
const MARGIN: f64 = 1.08;
/// The camera's height, over the piece's side or the relief, whichever is greater.
const HEIGHT: f64 = 16.0;

fn albedo_settings(settings: Settings, piece: f64) -> Settings {
    let look = Look {
        albedo_only: true,
        quality: Quality::High,
        plants: false,
        grass: Grass::None,
        shadows: false,
        displacement: false,
        antialiasing: false,
        render_scale: 1.0,
        clouds: 0.0,
        show_pages: false,
        ..settings.look
    };
    let view_distance = (2.0 * piece).clamp(10.0, 1e6);
    Settings { look, view_distance, ..settings }
}

fn bilinear(picture: &Plane<[u8; 4]>, pixel: DVec2) -> [u8; 4] {
    let (first, share) = ((pixel - 0.5).floor().as_i64vec2(), (pixel - 0.5).fract_gl().as_vec2());
    let at = |x, y| Vec4::from(picture.clamped(first.x + x, first.y + y).map(f32::from));
    let sum = at(0, 0).lerp(at(1, 0), share.x).lerp(at(0, 1).lerp(at(1, 1), share.x), share.y);
    // Pixels beyond the ground's edge are clear, and must not darken it.
    (sum * 255.0 / sum.w.max(1.0) + 0.5).as_u8vec4().with_w(255).to_array()
}

impl Export<'_> {
    /// Of the whole region, with `longest` texels along its longer side and the north row first.
    pub fn texture(&self, renderer: &mut Offscreen, settings: Settings, longest: usize) -> Result<Plane<[u8; 4]>> {
        let (region, terrain) = (self.region(), self.terrain);
        let size =
            (region.size() / region.size().max_element() * longest as f64).round().as_usizevec2().max(USizeVec2::ONE);
        let (texel, pieces) = (region.size() / size.as_dvec2(), size.map(|side| side.div_ceil(PIECE)));
        let place = |at: DVec2| DVec2::new(region.low.x + at.x * texel.x, region.high.y - at.y * texel.y);
        let mut texture = Plane::from_fn(size, |_, _| [0; 4]);
        self.progress.set_message("baking the colours");
        self.progress.set_length(pieces.element_product() as u64);
        for index in 0..pieces.element_product() {
            let corner = USizeVec2::new(index % pieces.x, index / pieces.x) * PIECE;
            let own = (size - corner).min(USizeVec2::splat(PIECE));
            let points = Plane::from_fn_parallel(own, |x, y| {
                let point = place((corner + USizeVec2::new(x, y)).as_dvec2() + 0.5);
                point.extend(terrain.height(point))
            });
            let highest = points.values.iter().map(|point| point.z).fold(f64::MIN, f64::max);
            let lowest = points.values.iter().map(|point| point.z).fold(f64::MAX, f64::min);
            let (extent, middle) = (own.as_dvec2() * texel, place(corner.as_dvec2() + own.as_dvec2() / 2.0));
            let height = HEIGHT * extent.max_element().max(highest - lowest);
            let pixels = (own.as_dvec2() * MARGIN).ceil().as_uvec2() + UVec2::splat(4);
            let fov = 2.0 * (f64::from(pixels.y) * texel.max_element() / 2.0 / height).atan().to_degrees();
            let eye = middle.extend(highest + height);
            let camera = Camera::looking_at(eye, eye - DVec3::Z, fov);
            let spec = FrameSpec::new(albedo_settings(settings, extent.max_element()), camera, pixels);
            renderer.still(&FrameSpec { heightfield_only: true, ..spec })?;

            let (picture, focal) = (renderer.picture()?, camera.focal(pixels));
            let colours = Plane::from_fn_parallel(own, |x, y| {
                let offset = points.at(x, y) - eye;
                bilinear(&picture, pixels.as_dvec2() / 2.0 + offset.xy() * DVec2::new(focal, -focal) / -offset.z)
            });
            texture.paste(corner, &colours);
            self.progress.set_position(index as u64 + 1);
        }
        Ok(texture)
    }
}
