//! `perlin`: a height map generated with the noise crate.

use glam::{DVec2, USizeVec2};
use noise::{Fbm, MultiFractal, NoiseFn, Perlin, RidgedMulti};

use crate::formats::Raster;

/// Metres to a side, at any number of samples.
const EXTENT: f64 = 36_000.0;

/// Ridged mountains, which a broad sum lifts out of rolling lowland.
pub fn generate(seed: u32, side: usize) -> anyhow::Result<Raster> {
    // The crate adds each octave's number to the seed without wrapping.
    let seed = super::noise::hash(glam::UVec2::ZERO, seed) >> 1;
    let octaves = (side.ilog2() as usize).saturating_sub(2).max(1);
    let ridges = RidgedMulti::<Perlin>::new(seed)
        .set_frequency(3.7)
        .set_octaves(octaves)
        .set_persistence(0.58)
        .set_attenuation(1.0);
    let uplift = Fbm::<Perlin>::new(seed + 100).set_frequency(1.7).set_octaves(octaves).set_persistence(0.42);
    Raster::from_fn(USizeVec2::splat(side), DVec2::splat(EXTENT / (side - 1) as f64), move |x, y| {
        let point = [x as f64 / (side - 1) as f64 + 0.37, y as f64 / (side - 1) as f64 + 0.61];
        let uplift = uplift.get(point);
        let t = (uplift * 1.1 + 0.75).clamp(0.0, 1.0);
        (200.0 * (uplift + 1.0) + 850.0 * (ridges.get(point) + 1.0) * t * t * (3.0 - 2.0 * t)) as f32
    })
}
