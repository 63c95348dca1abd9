//! The error that slivers add beside walls, however well they fit the ground.
//!
//! A rasteriser sets a triangle up in f32, and loses as many digits of depth as the triangle is long for its width.
//! A sliver's pixel may then land beyond the sliver itself, and a wall there multiplies that by its slope.

use glam::DVec3;

/// In samples: the longest edge along a border that climbs a wall.
const LONGEST_STEEP_EDGE: usize = 16;
const WALL_SLOPE: f64 = 2.0;
/// On the map, in lengths for a width. The triangles on such edges are plumper, even in oblong cells.
const SLIVER: f64 = 25.0;
/// Seen at a grazing angle, a triangle is about this many times thinner still.
const GRAZING: f64 = 64.0;
/// Of a sliver's length. One that spans only a few dozen pixels has few digits to lose.
const MOST: f64 = 0.03;
/// Lengths for a width, times the slope. Past this, a triangle that reaches behind the eye is a visible way off.
const FRAGILE: f64 = 600.0;

/// Whether a piece of a border must be halved though it is straight, since the samples beside it would make slivers
/// with it. That costs far less than finer chunks would. `way` leads along it, in metres.
pub fn invites_slivers(samples: usize, way: DVec3) -> bool {
    samples > LONGEST_STEEP_EDGE && way.z.abs() > WALL_SLOPE * way.truncate().length()
}

/// Of a chunk's triangles, all in metres. Finer chunks have shorter slivers, or none.
pub fn error_of_slivers(triangles: impl Iterator<Item = [DVec3; 3]> + Clone) -> f32 {
    let normal = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let steepest =
        triangles.clone().map(normal).map(|normal| normal.truncate().length() / normal.z).fold(0.0, f64::max);
    let error = |corners @ [a, b, c]: [DVec3; 3]| {
        let (edges, normal) = ([b - a, c - b, a - c], normal(corners));
        if edges.iter().all(|edge| edge.truncate().length_squared() < SLIVER * normal.z) {
            return 0.0;
        }
        let length = edges.map(DVec3::length).into_iter().fold(0.0, f64::max);
        let thinness = GRAZING * length * length / normal.length();
        length * (f64::from(f32::EPSILON) * thinness * steepest).min(MOST)
    };
    triangles.map(error).fold(0.0, f64::max) as f32
}

/// The longest triangle that is both thin and steep, or 0. It must be short for its distance from the eye: once it is
/// clipped far outside the picture, its depth is set up from numbers much larger than those that are seen.
pub fn longest_fragile(triangles: impl Iterator<Item = [DVec3; 3]>) -> f32 {
    let length_if_fragile = |[a, b, c]: [DVec3; 3]| {
        let normal = (b - a).cross(c - a);
        let length = [b - a, c - b, a - c].map(DVec3::length).into_iter().fold(0.0, f64::max);
        let (thinness, slope) = (length * length / normal.length(), normal.truncate().length() / normal.z);
        (thinness * slope > FRAGILE).then_some(length)
    };
    triangles.filter_map(length_if_fragile).fold(0.0, f64::max) as f32
}

#[test]
fn only_a_sliver_beside_a_wall_has_an_error_to_speak_of() {
    let flat = |length: f64| [DVec3::ZERO, DVec3::X * length, DVec3::Y];
    let slope = |rise: f64| [DVec3::ZERO, DVec3::X, DVec3::new(0.0, 1.0, rise)];
    let error = |length, rise| error_of_slivers([flat(length), slope(rise)].into_iter());
    assert!(error(100.0, 50.0) > 1.0 && error(100.0, 0.1) < 0.01 && error(2.0, 50.0) == 0.0);
}
