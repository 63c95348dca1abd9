//! Fields of noise that tile, from which the default textures are generated.

use glam::{FloatExt, IVec2, Vec2, Vec3, vec3};

use crate::terrain::noise::hash;

/// From 0 to 1, for a cell of a lattice that wraps after `cells`, a power of two.
fn random(cell: IVec2, cells: i32, seed: u32) -> Vec3 {
    let bits = hash((cell & (cells - 1)).as_uvec2(), seed);
    vec3((bits & 0x3ff) as f32, (bits >> 10 & 0x3ff) as f32, (bits >> 20 & 0x3ff) as f32) / 1023.0
}

/// Gradient noise, from about -1 to 1.
pub fn noise(place: Vec2, cells: i32, seed: u32) -> f32 {
    let point = (place + 4.0) * cells as f32;
    let (cell, offset) = (point.as_ivec2(), point - point.as_ivec2().as_vec2());
    let ramp =
        |x, y| (random(cell + IVec2::new(x, y), cells, seed).truncate() - 0.5).dot(offset - IVec2::new(x, y).as_vec2());
    let t = offset * offset * offset * (offset * (offset * 6.0 - 15.0) + 10.0);
    4.0 * ramp(0, 0).lerp(ramp(1, 0), t.x).lerp(ramp(0, 1).lerp(ramp(1, 1), t.x), t.y)
}

pub fn fractal(place: Vec2, cells: i32, octaves: u32, gain: f32, shape: fn(f32) -> f32) -> f32 {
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

pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// What the layers are made from, at one texel.
#[derive(Clone, Copy, Default)]
pub struct Fields {
    pub broad: f32,
    pub fine: f32,
    pub grain: f32,
    pub ridges: f32,
    pub blades: f32,
    pub ripple: f32,
    pub slabs: Vec3,
    pub cobbles: Vec3,
    pub pebbles: Vec3,
}

impl Fields {
    /// `place` runs from 0 to 1 across the texture.
    pub fn at(place: Vec2) -> Self {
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
