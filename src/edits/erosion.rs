//! What the erosion brush does: steep ground slumps into talus, and gullies run down the slopes.
//!
//! Both depend only on the ground near a point. A stroke can therefore grow without changing what it has done so far.

use glam::{DVec2, DVec4, I64Vec2, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::knots::Knots;
use super::lines::{Segment, smoothstep};
use super::sculpt::{Detail, Effect, details_of, octaves};
use super::{Gullies, Sculpt};
use crate::sources::noise::Octave;

/// To a radius, about.
const USUAL_KNOTS: f64 = 6.0;
/// In knots: how far loose rock slides.
const SLIDE: i64 = 3;
/// The tangent of the angle of repose, 34°.
const REPOSE: f64 = 0.67;
/// On this slope, gullies reach half their depth. They fade toward the foot of a hill, and dig no pits there.
const MODERATE: f64 = 0.28;
/// On a slope as gentle as this, they lose their direction.
const GENTLE: f64 = 0.18;
/// Blunts the gullies' floors (x) and crests (y).
const ROUNDING: DVec2 = DVec2::new(0.02, 0.03);

pub struct Erosion {
    /// The height once the ground has slumped, the metres that this moved it, and the slope before.
    knots: Knots<DVec4>,
    radius: f64,
    knots_to_radius: f64,
    gullies: Vec<Octave>,
    depth: f64,
}

/// The height of a knot once nothing near it is steeper than the angle of repose. Cutting alone would leave the
/// lowest of the cones that rise from its neighbours, and filling alone the highest of those that fall. Their mean
/// takes from the top of a cliff what it lays at its foot.
fn slumped(knot: I64Vec2, step: f64, height: &mut impl FnMut(I64Vec2) -> f64) -> f64 {
    let (mut cut, mut filled) = (f64::MAX, f64::MIN);
    for y in -SLIDE..=SLIDE {
        for x in (-SLIDE..=SLIDE).filter(|x| x * x + y * y <= SLIDE * SLIDE + 1) {
            let offset = I64Vec2::new(x, y);
            let (neighbour, rise) = (height(knot + offset), REPOSE * step * offset.as_dvec2().length());
            cut = cut.min(neighbour + rise);
            filled = filled.max(neighbour - rise);
        }
    }
    (cut + filled) / 2.0
}

/// Of their whole depth, what gullies have on a slope.
fn depth_share(slope: DVec2) -> f64 {
    slope.length_squared() / (slope.length_squared() + MODERATE * MODERATE)
}

impl Erosion {
    pub fn new(segments: &[Segment], sculpt: &Sculpt, ground: impl Fn(DVec2) -> f64) -> Self {
        let (radius, spacing, mut known) = (sculpt.radius, sculpt.feature_size(), FxHashMap::default());
        // Strokes of like size share their knots, so the ground there is worked out once for all of them.
        let shared_step = ((2.0 * (radius / USUAL_KNOTS).log2()).round() / 2.0).exp2();
        let (step, knots_to_radius) =
            sculpt.knots.map_or((shared_step, radius / shared_step), |knots| (radius / knots, knots));
        let mut height = |knot: I64Vec2| *known.entry(knot).or_insert_with(|| ground(knot.as_dvec2() * step));
        let knots = Knots::along(segments, radius, step, |knot| {
            let [east, north] = I64Vec2::AXES.map(|axis| (height(knot + axis) - height(knot - axis)) / (2.0 * step));
            let settled = slumped(knot, step, &mut height);
            DVec4::new(settled, (settled - height(knot)).abs(), east, north)
        });
        let depth = sculpt.height.unwrap_or(spacing / 4.0);
        Self { knots, radius, knots_to_radius, gullies: octaves(spacing, 3, 0.38), depth }
    }

    /// `weight` is the brush's there, from 0 to 1.
    pub fn effect(&self, point: DVec2, weight: f64) -> Effect {
        let knot = self.knots.at(point);
        let (settled, moved, slope) = (knot.x, knot.y, knot.zw());
        let talus = weight * smoothstep(0.02, 0.3, moved * self.knots_to_radius / self.radius);
        let carved = weight * (1.0 - 0.5 * talus) * self.carved(point, slope);
        Effect::carving(carved).over(Effect::toward(settled, talus))
    }

    /// Each octave's gullies run down the slope that those before it have left, so they branch.
    fn carved(&self, point: DVec2, mut slope: DVec2) -> f64 {
        let depth = self.depth * depth_share(slope);
        let mut metres = 0.0;
        for octave in &self.gullies {
            let uphill = slope / (slope.length_squared() + GENTLE * GENTLE).sqrt();
            let stripe = octave.stripe(point, uphill, ROUNDING);
            let amplitude = 0.5 * depth * octave.amplitude;
            // Mostly below the old ground: erosion takes away.
            metres += amplitude * (stripe.value - 0.5);
            slope += amplitude * stripe.slope;
        }
        metres
    }

    /// Of the gullies around one segment.
    pub fn details(&self, segment: &Segment, strength: f64) -> Vec<Detail> {
        let steepest = self.knots.near(segment, self.radius).map(|knot| depth_share(knot.zw())).fold(0.0, f64::max);
        details_of(&self.gullies, 0.75 * self.depth * strength * steepest)
    }

    /// Metres: the finest that the talus is shaped.
    pub fn step(&self) -> f64 {
        self.radius / self.knots_to_radius
    }

    pub fn gullies(&self) -> Gullies {
        Gullies { spacing: self.gullies[0].cell_size, widest_cell: 2.0 * self.step() }
    }

    pub fn checksum(&self, segment: &Segment) -> f64 {
        self.knots.near(segment, self.radius).sum::<DVec4>().element_sum()
    }
}
