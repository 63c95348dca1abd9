//! Values on a square lattice around a stroke, and the smooth surface that follows them.

use std::iter::Sum;
use std::ops::Mul;

use glam::{DVec2, DVec4, I64Vec2};
use rustc_hash::FxHashMap;

use super::lines::Segment;

/// The steps beyond a point that its spline reads, with a little to spare.
const SPLINE_REACH: f64 = 2.1;

/// A cubic B-spline over a lattice of unit steps, whose points have these `values`.
pub fn spline<T: Mul<f64, Output = T> + Sum>(place: DVec2, values: impl Fn(I64Vec2) -> T) -> T {
    let [across, up] = place.fract_gl().to_array().map(|t| {
        let inner = |t: f64| 4.0 - t * t * (6.0 - 3.0 * t);
        DVec4::new((1.0 - t).powi(3), inner(t), inner(1.0 - t), t.powi(3)) / 6.0
    });
    let first = place.floor().as_i64vec2() - 1;
    let weighted = |x: usize, y: usize| values(first + I64Vec2::new(x as i64, y as i64)) * (across[x] * up[y]);
    (0..16).map(|index| weighted(index % 4, index / 4)).sum()
}

pub struct Knots<T> {
    /// Metres between them.
    step: f64,
    values: FxHashMap<I64Vec2, T>,
}

impl<T: Copy + Mul<f64, Output = T> + Sum> Knots<T> {
    /// All that the spline needs within `radius` of the segments.
    pub fn along(segments: &[Segment], radius: f64, step: f64, mut value: impl FnMut(I64Vec2) -> T) -> Self {
        let mut values = FxHashMap::default();
        for knot in segments.iter().flat_map(|segment| Self::around(segment, radius, step)) {
            values.entry(knot).or_insert_with(|| value(knot));
        }
        Self { step, values }
    }

    fn around(segment: &Segment, radius: f64, step: f64) -> impl Iterator<Item = I64Vec2> + use<T> {
        segment.region(radius + SPLINE_REACH * step).squares(step.recip())
    }

    pub fn at(&self, point: DVec2) -> T {
        spline(point / self.step, |knot| self.values[&knot])
    }

    /// The values of all that the spline reads within `radius` of one of the segments.
    pub fn near(&self, segment: &Segment, radius: f64) -> impl Iterator<Item = T> {
        Self::around(segment, radius, self.step).map(|knot| self.values[&knot])
    }
}
