//! Sorts an overlay into a quadtree, from which a pixel takes the few segments near it: see `glsl/overlay/overlay.frag`.
//!
//! Every node has its own copy of all that lies within a margin of it, as finely as it can matter from where the node
//! is some tens of pixels wide. So a pixel's work does not grow with the number of points, from any distance.

use glam::{DVec2, Vec4};
use rustc_hash::FxHashSet;

use super::polyline::{clip_line, clip_ring, simplify};
use crate::base::Region;
use crate::layout::{ENDS_AREA, OVERLAY_MARGIN, OverlayNode, OverlaySegment};

/// Of a node's side.
const TOLERANCE: f64 = 1.0 / 512.0;
const COARSEST_TOLERANCE: f64 = 1.0 / 8.0;
/// Of either kind. A node with more is drawn more coarsely, and one with few enough needs no children.
const MOST_SEGMENTS: usize = 128;
const FEW_SEGMENTS: usize = 12;
/// Metres. In a larger leaf, f32 would leave steps in a line at one's feet. Nobody needs a smaller one.
const LARGEST_LEAF: f64 = 2048.0;
const SMALLEST_LEAF: f64 = 1.0;
/// Nodes are split no further than keeps the segments within the 128 MiB that every device allows a buffer.
const MOST_IN_ALL: usize = (128 << 20) / size_of::<OverlaySegment>() - 1;

/// A line, or with one point a marker. Its colour is linear, with its opacity.
pub struct Stroke {
    pub points: Vec<DVec2>,
    pub color: Vec4,
    /// Pixels.
    pub width: f32,
}

/// Whatever lies in an odd number of its rings.
pub struct Area {
    pub rings: Vec<Vec<DVec2>>,
    pub color: Vec4,
}

pub struct Overlay {
    /// The root's south-west corner and side, in metres. The side is a power of two.
    pub corner: DVec2,
    pub side: f64,
    /// Pixels: that of the widest stroke.
    pub widest: f32,
    pub nodes: Vec<OverlayNode>,
    pub segments: Vec<OverlaySegment>,
}

/// A node, and all that lies within its margin.
struct Square {
    corner: DVec2,
    side: f64,
    strokes: Vec<Stroke>,
    areas: Vec<Area>,
}

/// As GLSL's `unpackUnorm4x8` takes it. The colour's square root is kept, which spares the dark ones.
fn packed(color: Vec4) -> u32 {
    u32::from_le_bytes((color.truncate().map(f32::sqrt).extend(color.w) * 255.0 + 0.5).as_u8vec4().to_array())
}

impl Square {
    fn part(&self, corner: DVec2, side: f64) -> Self {
        let region = Region { low: corner, high: corner + side }.grown(f64::from(OVERLAY_MARGIN) * side);
        let strokes = self.strokes.iter().flat_map(|stroke| {
            clip_line(&stroke.points, region).into_iter().map(|points| Stroke { points, ..*stroke })
        });
        let areas = self.areas.iter().map(|area| {
            // Clipping leaves points all along the sides, which change nothing.
            let rings = area.rings.iter().map(|ring| simplify(&clip_ring(ring, region), 1e-9 * side));
            Area { rings: rings.filter(|ring| ring.len() > 2).collect(), ..*area }
        });
        Self { corner, side, strokes: strokes.collect(), areas: areas.filter(|area| !area.rings.is_empty()).collect() }
    }

    fn segment(&self, from: DVec2, to: DVec2, color: Vec4, width: f32) -> OverlaySegment {
        let [from, to] = [from, to].map(|point| (point - self.corner).as_vec2());
        OverlaySegment { from, to, color: packed(color), width }
    }

    /// Of those that coincide to within the tolerance, the last is kept.
    fn stroke_segments(&self, tolerance: f64) -> Vec<OverlaySegment> {
        let (mut segments, mut seen) = (Vec::new(), FxHashSet::default());
        for stroke in self.strokes.iter().rev() {
            let mut points = simplify(&stroke.points, tolerance);
            points.resize(points.len().max(2), points[0]);
            for &[from, to] in points.array_windows() {
                let mut ends = [from, to].map(|point| (point / tolerance).round().as_i64vec2().to_array());
                ends.sort();
                if seen.insert((ends, stroke.width.to_bits())) {
                    segments.push(self.segment(from, to, stroke.color, stroke.width));
                }
            }
        }
        segments
    }

    fn area_segments(&self, tolerance: f64) -> Vec<OverlaySegment> {
        let mut segments = Vec::new();
        for area in &self.areas {
            let first = segments.len();
            for ring in area.rings.iter().map(|ring| simplify(ring, tolerance)).filter(|ring| ring.len() > 2) {
                // A level edge is never crossed.
                let edges = ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(from, to)| from.y != to.y);
                segments.extend(edges.map(|(&from, &to)| self.segment(from, to, area.color, 0.0)));
            }
            if let Some(last) = segments[first..].last_mut() {
                last.width = ENDS_AREA;
            }
        }
        segments
    }

    fn at_most(&self, segments: impl Fn(f64) -> Vec<OverlaySegment>) -> Vec<OverlaySegment> {
        let mut tolerance = TOLERANCE;
        loop {
            let mut found = segments(tolerance * self.side);
            if found.len() <= MOST_SEGMENTS || tolerance >= COARSEST_TOLERANCE {
                found.truncate(2 * MOST_SEGMENTS);
                return found;
            }
            tolerance *= 2.0;
        }
    }

    fn needs_children(&self) -> bool {
        let rings = self.areas.iter().flat_map(|area| &area.rings);
        let on_strokes: usize = self.strokes.iter().map(|stroke| stroke.points.len()).sum();
        // A ring around the whole node has its four corners, and at most one more where it starts.
        let on_rings: usize = rings.map(|ring| ring.len().saturating_sub(5)).sum();
        self.side > SMALLEST_LEAF && on_strokes + on_rings > FEW_SEGMENTS || on_strokes > 0 && self.side > LARGEST_LEAF
    }
}

impl Overlay {
    pub(super) fn new(terrain: Region, strokes: Vec<Stroke>, areas: Vec<Area>) -> Self {
        use rayon::prelude::*;
        let (corner, side) = (terrain.low, terrain.size().max_element().log2().ceil().exp2());
        let widest = strokes.iter().map(|stroke| stroke.width).fold(0.0, f32::max);
        let mut overlay = Self { corner, side, widest, nodes: Vec::new(), segments: Vec::new() };
        let mut level = vec![Square { corner, side, strokes, areas }.part(corner, side)];
        while !level.is_empty() {
            // A level has about twice the segments of the one above, and so as many as all before it.
            let has_room = 3 * overlay.segments.len() + overlay.nodes.len() + 4 * level.len() < MOST_IN_ALL;
            let next_level_starts = overlay.nodes.len() + level.len();
            let build = |square: Square| {
                let areas = square.at_most(|tolerance| square.area_segments(tolerance));
                let strokes = square.at_most(|tolerance| square.stroke_segments(tolerance));
                let half = square.side / 2.0;
                let quadrants = if has_room && square.needs_children() { &crate::sources::QUADRANTS[..] } else { &[] };
                let children =
                    quadrants.iter().map(|quadrant| square.part(square.corner + quadrant.as_dvec2() * half, half));
                (areas, strokes, Vec::from_iter(children))
            };
            let built: Vec<_> = std::mem::take(&mut level).into_par_iter().map(build).collect();
            let more: usize = built.iter().map(|(areas, strokes, _)| areas.len() + strokes.len()).sum();
            if overlay.segments.len() + more > MOST_IN_ALL {
                let (count, nodes) = (overlay.nodes.len() as u32, overlay.nodes.iter_mut());
                nodes.filter(|node| node.first_child >= count).for_each(|node| node.first_child = 0);
                break;
            }
            for (areas, strokes, children) in built {
                let first_area = overlay.segments.len() as u32;
                let first_stroke = first_area + areas.len() as u32;
                let first_child = if children.is_empty() { 0 } else { (next_level_starts + level.len()) as u32 };
                overlay.nodes.push(OverlayNode {
                    first_child,
                    first_area,
                    first_stroke,
                    end: first_stroke + strokes.len() as u32,
                });
                overlay.segments.extend(areas.into_iter().chain(strokes));
                level.extend(children);
            }
        }
        // A buffer cannot be empty.
        overlay.segments.push(OverlaySegment::default());
        overlay
    }
}
