//! A smooth curve through values at uneven times: cubic Hermite pieces that share their velocity where they meet.
//!
//! For numbers it is the monotone cubic of Fritsch and Butland, so between two knots it stays between their values.
//! Points on the map follow the same rule for their speed, and round a corner along its bisector.

use std::ops::{Add, Div, Mul, Sub};

use glam::DVec2;

pub trait Value:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> + Div<f64, Output = Self>
{
    fn length(self) -> f64;
}

impl Value for f64 {
    fn length(self) -> f64 {
        self.abs()
    }
}

impl Value for DVec2 {
    fn length(self) -> f64 {
        DVec2::length(self)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Knot<T> {
    pub time: f64,
    pub value: T,
    /// Whether the curve stands still there.
    pub rests: bool,
}

#[derive(Debug)]
pub struct Spline<T> {
    /// In rising time; never empty.
    knots: Vec<Knot<T>>,
    velocities: Vec<T>,
}

/// How far a cubic has come at `t`, from 0 to 1, if it leaves and arrives with these velocities.
pub fn hermite<T: Value>(way: T, leaving: T, arriving: T, t: f64) -> T {
    way * (t * t * (3.0 - 2.0 * t)) + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
}

fn mean_velocity<T: Value>(from: Knot<T>, to: Knot<T>) -> T {
    (to.value - from.value) / (to.time - from.time)
}

fn passing_velocity<T: Value>(before: Knot<T>, knot: Knot<T>, after: Knot<T>) -> T {
    let (arriving, leaving) = (mean_velocity(before, knot), mean_velocity(knot, after));
    let (speed_in, speed_out) = (arriving.length(), leaving.length());
    if knot.rests || speed_in == 0.0 || speed_out == 0.0 {
        return T::default();
    }
    // A harmonic mean, weighted toward the shorter leg. It is under three times the lesser speed, which would overshoot.
    let weight_in = (1.0 + (after.time - knot.time) / (after.time - before.time)) / 3.0;
    let speed = 1.0 / (weight_in / speed_in + (1.0 - weight_in) / speed_out);
    // The sharper the corner, the shorter this sum. Where the curve turns back, it stops.
    (arriving / speed_in + leaving / speed_out) * (speed / 2.0)
}

impl<T: Value> Spline<T> {
    pub fn through(knots: Vec<Knot<T>>) -> Self {
        let last = knots.len() - 1;
        let mut velocities = vec![T::default(); knots.len()];
        for index in 1..last {
            velocities[index] = passing_velocity(knots[index - 1], knots[index], knots[index + 1]);
        }
        if last == 1 && !knots[0].rests && !knots[1].rests {
            velocities.fill(mean_velocity(knots[0], knots[1]));
        } else if last > 0 {
            // An end that does not rest has no acceleration.
            for (end, neighbour) in [(0, 1), (last, last - 1)] {
                if !knots[end].rests {
                    velocities[end] = mean_velocity(knots[end], knots[neighbour]) * 1.5 - velocities[neighbour] * 0.5;
                }
            }
        }
        Self { knots, velocities }
    }

    /// Before the first knot and after the last, it has their values.
    pub fn at(&self, time: f64) -> T {
        let next = self.knots.partition_point(|knot| knot.time <= time);
        if next == 0 || next == self.knots.len() {
            return self.knots[next.saturating_sub(1)].value;
        }
        let (from, to) = (self.knots[next - 1], self.knots[next]);
        let seconds = to.time - from.time;
        let (leaving, arriving) = (self.velocities[next - 1] * seconds, self.velocities[next] * seconds);
        from.value + hermite(to.value - from.value, leaving, arriving, (time - from.time) / seconds)
    }
}
