//! Occlusion culling by a horizon that rises as the ground is swept from near to far.
//!
//! Everything under a patch is solid, and a ray from above the ground that gets there has hit something
//! on the way. It keeps nothing between frames, so a camera cut cannot fool it.

use glam::{I64Vec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::Survey;
use crate::layout::NEAR;

const COLUMNS: usize = 512;
/// The horizon spans at most this tangent to either side. Wider views look down, where little hides.
const WIDEST: f32 = 4.0;

/// Two parallel planes, above and below a square of ground. On a slope they lie far closer than a box's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Slab {
    /// At the south-west corner.
    low: f32,
    high: f32,
    /// From there to the east and to the north side.
    rise: Vec2,
}

impl Slab {
    /// Around the heights at the corners of `cells` by `cells` cells, and `margin` more.
    pub fn around(cells: usize, margin: f32, height: impl Fn(usize, usize) -> f32) -> Self {
        let across = |at: usize| Vec2::new(height(cells, at) - height(0, at), height(at, cells) - height(at, 0));
        let rise = (0..=cells).map(across).sum::<Vec2>() / (cells + 1) as f32;
        let (mut low, mut high, per_cell) = (f32::MAX, f32::MIN, rise / cells as f32);
        for (x, y) in (0..=cells).flat_map(|y| (0..=cells).map(move |x| (x, y))) {
            let level = height(x, y) - per_cell.dot(Vec2::new(x as f32, y as f32));
            (low, high) = (low.min(level), high.max(level));
        }
        Self { low: low - margin, high: high + margin, rise }
    }
}

/// The top of a flat quad as the eye sees it: in each column, the least of up to three lines. Along a ray,
/// both its column and its height over depth stay the same.
struct Skyline {
    columns: Vec4,
    heights: Vec4,
    slopes: Vec4,
}

impl Skyline {
    /// From the corners in order. The edges along the bottom are raised out of the way.
    fn new(columns: Vec4, heights: Vec4) -> Self {
        let (run, climb) = (columns.yzwx() - columns, heights.yzwx() - heights);
        let anticlockwise = run.x * climb.y - run.y * climb.x > 0.0;
        let on_top = (if anticlockwise { -run } else { run }).cmpgt(Vec4::ZERO);
        Self {
            columns,
            heights: Vec4::select(on_top, heights, Vec4::MAX),
            slopes: Vec4::select(on_top, climb / run, Vec4::ZERO),
        }
    }

    /// For each column from `first` on: its lowest within the column, or with `Vec4::max` its highest.
    fn from(&self, first: usize, pick: fn(Vec4, Vec4) -> Vec4) -> impl Iterator<Item = f32> {
        let start = self.heights + pick(self.slopes, Vec4::ZERO);
        (first..).map(move |column| (start + self.slopes * (column as f32 - self.columns)).min_element())
    }
}

pub struct Horizon<'a> {
    survey: Survey<'a>,
    heights: [f32; COLUMNS],
}

impl<'a> Horizon<'a> {
    pub fn new(survey: Survey<'a>) -> Self {
        Self { survey, heights: [f32::MIN; COLUMNS] }
    }

    /// Whether the ground so far hides this square. If not, the square may hide later ones. No square may
    /// come before one that lies in front of it: see [`Survey::nearest_first`].
    pub fn hides(&mut self, corner: I64Vec2, span: i64, slab: &Slab) -> bool {
        const EAST: Vec4 = Vec4::new(0.0, 1.0, 1.0, 0.0);
        const NORTH: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);
        let Survey { lattice, eye, view, occlude, .. } = self.survey;
        if !occlude || !lattice.is_all_ground(corner, span) {
            return false;
        }
        let (start, size) = ((lattice.metres(corner) - eye.xy()).as_vec2(), (lattice.unit * span as f64).as_vec2());
        let (x, y) = (start.x + size.x * EAST, start.y + size.y * NORTH);
        let depths = x * view.heading.x + y * view.heading.y;
        if depths.min_element() <= NEAR {
            return false;
        }
        let (per_depth, half) = (depths.recip(), COLUMNS as f32 / 2.0);
        let columns =
            (x * view.heading.y - y * view.heading.x) * per_depth * (half / view.widest_bearing.min(WIDEST)) + half;
        let (left, right) = (columns.min_element(), columns.max_element());
        // The margin covers rounding to f32, here and in the vertices.
        let margin =
            2e-6 * (depths.max_element() + slab.high.abs() + slab.rise.abs().element_sum() + eye.z.abs() as f32);
        let skyline = |base: f32| {
            Skyline::new(columns, (base - eye.z as f32 + slab.rise.x * EAST + slab.rise.y * NORTH) * per_depth)
        };
        let between = |left: f32, right: f32| (left as usize).min(COLUMNS)..(right.max(left) as usize).min(COLUMNS);

        // To be hidden it must be so in all the columns that it touches, and it hides in those that it fills.
        let (touched, top) = (between(left, right + 1.0), skyline(slab.high + margin));
        let covered = !touched.is_empty() && (view.widest_bearing <= WIDEST || left >= 0.0 && right < COLUMNS as f32);
        if covered
            && top.from(touched.start, Vec4::max).zip(&self.heights[touched]).all(|(top, &horizon)| top < horizon)
        {
            return true;
        }
        let (filled, bottom) = (between(left + 1.0, right), skyline(slab.low - margin));
        for (bottom, horizon) in bottom.from(filled.start, Vec4::min).zip(&mut self.heights[filled]) {
            *horizon = horizon.max(bottom);
        }
        false
    }
}
