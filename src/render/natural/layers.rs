//! The default material textures, generated from a few fields of noise that tile.

use glam::{FloatExt, IVec2, USizeVec2, Vec2, Vec3, Vec4, vec3};
use rayon::prelude::*;

use crate::layout::{LAYER_SIDE, STEEPEST_TEXEL};
use crate::terrain::Plane;
use crate::terrain::noise::hash;

const SIDE: usize = LAYER_SIDE as usize;

/// From 0 to 1, for a cell of a lattice that wraps after `cells`, a power of two.
fn random(cell: IVec2, cells: i32, seed: u32) -> Vec3 {
    let bits = hash((cell & (cells - 1)).as_uvec2(), seed);
    vec3((bits & 0x3ff) as f32, (bits >> 10 & 0x3ff) as f32, (bits >> 20 & 0x3ff) as f32) / 1023.0
}

/// Gradient noise, from about -1 to 1.
fn noise(place: Vec2, cells: i32, seed: u32) -> f32 {
    let point = (place + 4.0) * cells as f32;
    let (cell, offset) = (point.as_ivec2(), point - point.as_ivec2().as_vec2());
    let ramp =
        |x, y| (random(cell + IVec2::new(x, y), cells, seed).truncate() - 0.5).dot(offset - IVec2::new(x, y).as_vec2());
    let t = offset * offset * offset * (offset * (offset * 6.0 - 15.0) + 10.0);
    4.0 * ramp(0, 0).lerp(ramp(1, 0), t.x).lerp(ramp(0, 1).lerp(ramp(1, 1), t.x), t.y)
}

fn fractal(place: Vec2, cells: i32, octaves: u32, gain: f32, shape: fn(f32) -> f32) -> f32 {
    let octave = |octave| {
        shape(noise(place + 0.137 * octave as f32, cells << octave, cells as u32 + octave)) * gain.powi(octave as i32)
    };
    (0..octaves).map(octave).sum()
}

/// Worley's cells: the distance to the nearest point, to the border of its cell, and a number of its own.
fn stones(place: Vec2, cells: i32) -> Vec3 {
    let point = (place + 4.0) * cells as f32;
    let (mut nearest, mut second, mut name) = (9f32, 9f32, 0.0);
    for index in 0..9 {
        let cell = point.as_ivec2() + IVec2::new(index % 3 - 1, index / 3 - 1);
        let own = random(cell, cells, 77);
        let distance = point.distance_squared(cell.as_vec2() + own.truncate());
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, name) = (distance, own.z);
        }
    }
    vec3(nearest.sqrt(), second.sqrt() - nearest.sqrt(), name)
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// What the layers are made from, at one texel.
#[derive(Clone, Copy, Default)]
struct Fields {
    broad: f32,
    fine: f32,
    grain: f32,
    ridges: f32,
    blades: f32,
    ripple: f32,
    slabs: Vec3,
    cobbles: Vec3,
    pebbles: Vec3,
}

impl Fields {
    fn at(x: usize, y: usize) -> Self {
        let place = Vec2::new(x as f32, y as f32) / SIDE as f32;
        let (broad, fine) = (fractal(place, 4, 4, 0.55, |value| value), fractal(place, 32, 3, 0.7, |value| value));
        let warp = Vec2::new(broad, noise(place, 8, 9));
        // Streaks that lean one way or another, tuft by tuft.
        let streak = |along: Vec2, seed| noise(place * along + 0.03 * warp + fine * 0.004, 32, seed);
        Self {
            broad,
            fine,
            grain: noise(place + 0.0007, 256, 5),
            ridges: fractal(place + 0.012 * warp, 8, 6, 0.5, |value| 0.3 - value.abs()),
            blades: streak(Vec2::new(6.0, 1.0), 1).max(streak(Vec2::new(1.0, 6.0), 2)),
            ripple: (std::f32::consts::TAU * (11.0 * place.x + 4.0 * place.y + 0.6 * broad)).sin(),
            slabs: stones(place + 0.035 * warp + 0.002 * fine, 8),
            cobbles: stones(place + 0.008 * warp + 0.0015 * fine, 16),
            pebbles: stones(place + 0.001 * fine, 64),
        }
    }
}

pub struct Layer {
    /// Metres after which it repeats: a power of two.
    pub repeat: f32,
    /// From its lowest to its highest point, over that length.
    depth: f32,
    roughness: f32,
    /// The colour, and the height from 0 to 1.
    texel: fn(&Fields) -> (Vec3, f32),
}

/// In the order of `glsl/materials/ground.glsl`, then the relief and the swell.
pub const LAYERS: [Layer; 10] = [
    // Grass.
    Layer {
        repeat: 2.0,
        depth: 0.012,
        roughness: 0.85,
        texel: |at| {
            let height = 0.4 + 0.35 * at.blades + 0.16 * at.fine + 0.04 * at.broad;
            let color =
                vec3(0.075, 0.125, 0.032).lerp(vec3(0.15, 0.16, 0.06), ramp(-0.7, 1.1, 0.4 * at.broad + at.grain));
            (color * (0.3 + 1.4 * height), height)
        },
    },
    // Heath.
    Layer {
        repeat: 2.0,
        depth: 0.016,
        roughness: 0.9,
        texel: |at| {
            let height = 0.5 + 0.26 * at.blades + 0.15 * at.fine + 0.4 * (0.3 - at.cobbles.x);
            let color =
                vec3(0.085, 0.11, 0.032).lerp(vec3(0.17, 0.15, 0.06), ramp(-0.7, 0.7, at.broad + at.blades - 0.2));
            (color * (0.35 + 1.3 * height), height)
        },
    },
    // A forest's canopy.
    Layer {
        repeat: 256.0,
        depth: 0.014,
        roughness: 0.95,
        texel: |at| {
            let crown = (1.0 - 1.6 * at.pebbles.x * at.pebbles.x).max(0.0) * (0.55 + 0.45 * at.pebbles.z);
            let color = vec3(0.022, 0.047, 0.022)
                .lerp(vec3(0.055, 0.085, 0.028), ramp(0.2, 1.3, at.pebbles.z + 0.6 * at.broad));
            (color * (0.3 + 1.4 * crown), 0.15 + 0.7 * crown + 0.12 * at.broad + 0.05 * at.grain)
        },
    },
    // Soil.
    Layer {
        repeat: 2.0,
        depth: 0.022,
        roughness: 0.9,
        texel: |at| {
            let pebble = ramp(0.42, 0.2, at.pebbles.x) * ramp(0.72, 0.8, at.pebbles.z + 0.2 * at.broad);
            let earth = vec3(0.125, 0.095, 0.058) * (1.0 + 0.25 * at.broad + 0.25 * at.fine + 0.3 * at.grain);
            (
                earth.lerp(vec3(0.25, 0.23, 0.2), pebble),
                0.42 + 0.18 * at.broad + 0.08 * at.fine + 0.03 * at.grain + 0.22 * pebble,
            )
        },
    },
    // Sand.
    Layer {
        repeat: 2.0,
        depth: 0.03,
        roughness: 0.8,
        texel: |at| {
            (
                vec3(0.42, 0.34, 0.22) * (1.0 + 0.07 * at.broad + 0.18 * at.grain),
                0.4 + 0.05 * at.ripple + 0.06 * at.broad + 0.012 * at.grain,
            )
        },
    },
    // Scree.
    Layer {
        repeat: 4.0,
        depth: 0.026,
        roughness: 0.8,
        texel: |at| {
            let stone = |cell: Vec3, size: f32| ramp(0.0, 0.35, cell.y) * (size * (0.4 + 0.6 * cell.z) - 0.25 * cell.x);
            let (large, small) = (stone(at.cobbles, 0.95) * ramp(0.25, 0.35, at.cobbles.z), stone(at.pebbles, 0.45));
            let name = if large > small { at.cobbles.z } else { at.pebbles.z };
            let color = vec3(0.16, 0.16, 0.155).lerp(vec3(0.26, 0.24, 0.21), (name * 7.0).fract());
            (
                color * (0.5 + 0.6 * ramp(0.0, 0.25, large.max(small)) + 0.14 * at.fine + 0.12 * at.grain),
                0.25 + large.max(small) + 0.02 * at.fine,
            )
        },
    },
    // Rock.
    Layer {
        repeat: 8.0,
        depth: 0.035,
        roughness: 0.7,
        texel: |at| {
            let crack = ramp(0.07, 0.0, at.slabs.y) * ramp(-0.3, 0.4, at.broad);
            let height = 0.52 + 0.3 * at.ridges + 0.2 * (at.slabs.z - 0.5) * ramp(0.0, 0.15, at.slabs.y) - 0.15 * crack
                + 0.03 * at.fine;
            let stone = vec3(0.13, 0.13, 0.13).lerp(vec3(0.19, 0.175, 0.15), ramp(-0.4, 1.2, at.broad + at.slabs.z));
            let color = stone.lerp(vec3(0.23, 0.25, 0.15), 0.7 * ramp(0.6, 0.9, at.fine - 0.5 * at.broad));
            (color * (0.95 + 0.3 * at.ridges + 0.15 * at.fine + 0.15 * at.grain) * (1.0 - 0.55 * crack), height)
        },
    },
    // Snow.
    Layer {
        repeat: 4.0,
        depth: 0.03,
        roughness: 0.6,
        texel: |at| {
            (
                vec3(0.8, 0.83, 0.87) * (1.0 + 0.03 * at.grain),
                0.5 + 0.16 * at.broad + 0.012 * at.ripple + 0.015 * at.fine + 0.006 * at.grain,
            )
        },
    },
    // The relief, and the swell.
    Layer { repeat: 1.0, depth: 0.032, roughness: 1.0, texel: |at| (Vec3::ONE, 0.5 + 0.5 * at.ridges) },
    Layer {
        repeat: 1.0,
        depth: 0.1,
        roughness: 1.0,
        texel: |at| (Vec3::ONE, 0.5 + 0.16 * at.broad + 0.04 * at.fine + 0.03 * at.ripple),
    },
];

/// By mip level, each with every layer in turn.
pub struct Textures {
    /// sRGB, and the height.
    pub colors: Vec<Vec<[u8; 4]>>,
    /// The height's gradient, and the roughness.
    pub shapes: Vec<Vec<[u8; 4]>>,
    pub mean_colors: [Vec3; LAYERS.len()],
}

fn mips(first: Plane<Vec4>) -> Vec<Plane<Vec4>> {
    let halve = |mip: &Plane<Vec4>| {
        let mean = |x, y| {
            (mip.at(2 * x, 2 * y) + mip.at(2 * x + 1, 2 * y) + mip.at(2 * x, 2 * y + 1) + mip.at(2 * x + 1, 2 * y + 1))
                / 4.0
        };
        (mip.size.x > 1).then(|| Plane::from_fn(mip.size / 2, mean))
    };
    std::iter::successors(Some(first), halve).collect()
}

impl Textures {
    pub fn generate() -> Self {
        let fields = Plane::from_fn_parallel(USizeVec2::splat(SIDE), Fields::at);
        let srgb =
            Vec::from_iter((0..4096).map(|step| (255.0 * crate::output::srgb(step as f32 / 4095.0) + 0.5) as u8));
        let bytes = |value: Vec4| (value * 255.0 + 0.5).as_u8vec4().to_array();
        let layers = LAYERS.par_iter().map(|layer| {
            let colors = Plane::from_fn(fields.size, |x, y| {
                let (color, height) = (layer.texel)(&fields.at(x, y));
                color.extend(height).clamp(Vec4::ZERO, Vec4::ONE)
            });
            let height = |x: usize, y: usize| colors.at(x % SIDE, y % SIDE).w;
            let shapes = Plane::from_fn(fields.size, |x, y| {
                let rise =
                    Vec2::new(height(x + 1, y) - height(x + SIDE - 1, y), height(x, y + 1) - height(x, y + SIDE - 1));
                let gradient = rise * layer.depth * SIDE as f32 / 2.0;
                (gradient / (2.0 * STEEPEST_TEXEL) + 128.0 / 255.0)
                    .extend(layer.roughness + 0.2 * (0.5 - height(x, y)))
                    .extend(0.0)
            });
            let colors = mips(colors);
            let encode = |texel: &Vec4| {
                let [red, green, blue] = (texel.truncate() * 4095.0 + 0.5).to_array().map(|step| srgb[step as usize]);
                [red, green, blue, bytes(*texel)[3]]
            };
            (
                colors[colors.len() - 1].values[0].truncate(),
                Vec::from_iter(colors.iter().map(|mip| Vec::from_iter(mip.values.iter().map(encode)))),
                Vec::from_iter(mips(shapes).into_iter().map(|mip| Vec::from_iter(mip.values.into_iter().map(bytes)))),
            )
        });
        let layers: Vec<_> = layers.collect();
        let levels = 0..=SIDE.ilog2() as usize;
        Self {
            colors: levels
                .clone()
                .map(|mip| layers.iter().flat_map(|layer| &layer.1[mip]).copied().collect())
                .collect(),
            shapes: levels.map(|mip| layers.iter().flat_map(|layer| &layer.2[mip]).copied().collect()).collect(),
            mean_colors: std::array::from_fn(|layer| layers[layer].0),
        }
    }
}
