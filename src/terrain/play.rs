//! A ball or an impact on soft ground: where it presses at each step, and the dent that stays.
//! `glsl/springs/step.comp` moves the ground meanwhile.

use glam::{DVec2, DVec3};

use super::Terrain;
use crate::base::choice;
use crate::edits::{Point, Sculpt, SculptTool};
use crate::layout::SPRING_RATE;
#[cfg(feature = "viewer")]
use crate::layout::{DENT_REACH, MOST_PRESSES, SPRING_SIDE, SPRING_SPACING};

choice! {
    Soil {
        /// Oozes half of the way back
        Mud = "mud",
        /// Keeps nearly all of a dent
        Snow = "snow",
        /// Springs back
        Turf = "turf",
    }
}

impl Soil {
    /// The share of a dent that stays; its springs' radians a second, and their damping ratio.
    pub fn properties(self) -> [f32; 3] {
        [[0.55, 3.5, 1.0], [0.9, 20.0, 1.0], [0.0, 13.0, 0.22]][self as usize]
    }
}

pub struct Play {
    pub soil: Soil,
    /// Metres, of the dent.
    pub radius: f64,
    pub depth: f64,
    /// Where it presses, step by step. The field of springs lies around the first.
    pub path: Vec<DVec2>,
    pub has_ball: bool,
    /// In seconds of animation.
    pub started: f64,
}

impl Play {
    #[cfg(feature = "viewer")]
    pub const RADII: std::ops::RangeInclusive<f64> = 0.5..=4.0;
    /// After the last press, by when every soil has come to rest.
    const SETTLING_SECONDS: f64 = 4.0;

    #[cfg(feature = "cli")]
    pub fn impact(place: DVec2, radius: f64, soil: Soil, started: f64) -> Self {
        Self {
            soil,
            radius,
            depth: 0.45 * radius,
            path: vec![place; SPRING_RATE as usize / 5],
            has_ball: false,
            started,
        }
    }

    /// It rolls until it stops, or leaves the field.
    #[cfg(feature = "viewer")]
    pub fn ball(terrain: &Terrain, start: DVec2, mut velocity: DVec2, radius: f64, soil: Soil, started: f64) -> Self {
        // A solid sphere rolls at five sevenths of the acceleration that it would slide at.
        const PULL: f64 = 9.81 * 5.0 / 7.0;
        const DRAG: f64 = 1.1;
        let step = f64::from(SPRING_RATE).recip();
        let mut path = vec![start];
        let reach = f64::from(SPRING_SIDE as f32 * SPRING_SPACING) / 2.0 - f64::from(DENT_REACH) * radius - 1.0;
        let mut place = start;
        while path.len() < MOST_PRESSES as usize && place.distance(start) < reach {
            let rise = |axis: DVec2| {
                (terrain.height(place + axis * radius) - terrain.height(place - axis * radius)) / (2.0 * radius)
            };
            let slope = DVec2::new(rise(DVec2::X), rise(DVec2::Y));
            velocity = (velocity - PULL * step * slope / (1.0 + slope.length_squared()))
                .move_towards(DVec2::ZERO, DRAG * step);
            if velocity == DVec2::ZERO || !terrain.covers(place) {
                break;
            }
            place += velocity * step;
            path.push(place);
        }
        Self { soil, radius, depth: 0.35 * radius, path, has_ball: true, started }
    }

    /// The steps that are due by then. They are the same at any frame rate.
    pub fn steps_by(&self, seconds: f64) -> usize {
        (((seconds - self.started) * f64::from(SPRING_RATE)) as usize).min(self.all_steps())
    }

    pub fn all_steps(&self) -> usize {
        self.path.len() + (Self::SETTLING_SECONDS * f64::from(SPRING_RATE)) as usize
    }

    /// Its middle and its radius, while it rolls.
    pub fn ball_at(&self, terrain: &Terrain, seconds: f64) -> Option<(DVec3, f64)> {
        if !self.has_ball {
            return None;
        }
        let place = *self.path.get(self.steps_by(seconds))?;
        let radius = 1.1 * self.radius;
        Some((place.extend(terrain.height_if_loaded(place)? + radius - 0.7 * self.depth), radius))
    }

    /// What it leaves, as an edit.
    pub fn dent(&self) -> Option<Sculpt> {
        let last = *self.path.last()?;
        let mut points = self.path.clone();
        points.dedup_by(|next, kept| next.distance(*kept) < self.radius / 2.0);
        if points.last() != Some(&last) {
            points.push(last);
        }
        let [share_that_stays, ..] = self.soil.properties();
        let height = (self.depth * f64::from(share_that_stays) * 1e3).round() / 1e3;
        let points = points.into_iter().map(|place| Point::near(place.extend(0.0))).collect();
        (height > 0.0).then(|| Sculpt::new(SculptTool::Dent, points, self.radius, Some(height)))
    }
}
