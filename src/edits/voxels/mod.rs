//! Caves and overhangs: a density field, seeded from the heightfield, which is positive in rock.
//!
//! It holds a lump of rock around each bore, so its mesh is closed. The heightfield is cut away only well inside
//! that lump, under a low lip of it, so no gap can open between the two whatever their levels of detail.

mod chunks;
mod march;
#[cfg(test)]
mod tests;

use glam::{DVec3, FloatExt, I64Vec3, UVec2, Vec3Swizzles};

pub use self::chunks::{Chunk, chunks_for};
pub use self::march::{Mesh, UNITS};
use super::{Cave, Segment, smoothstep};
use crate::base::Region;
use crate::sources::noise::hash;

/// In radii: the lump, and how far a bore has any say.
const LUMP: f64 = 2.4;
const REACH: f64 = 3.0;
/// In radii, by which walls are perturbed.
const ROUGHNESS: f64 = 0.17;

/// A straight piece of a cave.
#[derive(Clone, Copy)]
pub struct Bore {
    pub line: Segment,
    pub radius: f64,
    pub fill: bool,
}

/// Smooth, from -1 to 1.
fn noise(place: DVec3) -> f64 {
    let (cell, t) = (place.floor().as_i64vec3(), place.fract_gl().map(|t| smoothstep(0.0, 1.0, t)));
    let corner = |x, y, z| {
        let at = (cell + I64Vec3::new(x, y, z)).as_uvec3();
        f64::from(hash(UVec2::new(hash(at.xy(), 11), at.z), 12)) / f64::from(1u32 << 31) - 1.0
    };
    let face = |z| corner(0, 0, z).lerp(corner(1, 0, z), t.x).lerp(corner(0, 1, z).lerp(corner(1, 1, z), t.x), t.y);
    face(0).lerp(face(1), t.z)
}

impl Bore {
    pub fn along(cave: &Cave) -> impl Iterator<Item = Self> {
        let lines = Segment::along(&cave.points, 1.5 * cave.radius).into_iter();
        lines.map(|line| Self { line, radius: cave.radius, fill: cave.fill == Some(true) })
    }

    pub fn region(&self) -> Region {
        self.line.region(REACH * self.radius)
    }

    /// Whether the voxels, and not the heightfield, say what is rock there.
    pub fn rules(&self, point: DVec3) -> bool {
        self.line.distance(point) < 1.5 * self.radius
    }
}

/// About the metres to the nearest air, at a point under the heightfield's `ground`. It is the same whichever
/// further `bores` are given.
pub fn density<'a>(bores: impl Iterator<Item = &'a Bore> + Clone, point: DVec3, ground: f64) -> f64 {
    let near =
        bores.map(|bore| (bore, bore.line.distance(point))).filter(|(bore, distance)| *distance < REACH * bore.radius);
    let (mut lump, mut lip) = (-8f64, -8f64);
    for (&Bore { radius, .. }, distance) in near.clone() {
        lump = lump.max(LUMP * radius - distance);
        lip = lip.max((0.2 + 0.02 * radius) * (1.0 - 3.0 * smoothstep(1.5, LUMP, distance / radius)));
    }
    let mut strays = (0.0, 0.0);
    near.fold(lump.min(ground + lip - point.z), |density, (&Bore { radius, fill, .. }, distance)| {
        let by_wall = (distance - radius).abs() < 0.6 * radius;
        if by_wall && strays.0 != radius {
            let place = (point + 0.4 * point.yzx()) / radius;
            strays = (radius, ROUGHNESS * radius * (0.7 * noise(1.1 * place) + 0.3 * noise(3.1 * place)));
        }
        let outside = distance - radius + if by_wall { strays.1 } else { 0.0 };
        if fill { density.max(-outside) } else { density.min(outside) }
    })
}
