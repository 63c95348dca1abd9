//! Noise that tiles across a texture, over places from 0 to 1.

use glam::{FloatExt, IVec2, Vec2, Vec3, vec3};

use super::noise::hash;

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
pub fn stones(place: Vec2, cells: i32) -> Vec3 {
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
