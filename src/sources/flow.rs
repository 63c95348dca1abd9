//! `flow`: unbounded terrain from a damped fractal sum of flow noise.

use anyhow::Result;
use glam::{DVec2, DVec4, FloatExt, I64Vec2, USizeVec2};

use super::noise::{Fractal, Octave};
use super::{Lattice, Noise, Sea, Source, TileKey};
use crate::base::Plane;
use crate::layout::{
    CellBounds, FLOW_BIAS, FLOW_MOUNTAINS, FLOW_PLAINS, RIDGE_BEND, RIDGE_FOLD, RIDGE_LIFT, RIDGE_ROUNDING,
    TerrainUniforms,
};

/// An octave of amplitude one strays from a cell t of its own cells wide by this times t squared, and
/// by no more than the next. Like the slope, these are not strict, since octaves peak in different places.
const BEND: f64 = 9.0;
const LARGEST_DEVIATION: f64 = 1.4;
/// The sum's slope over the root sum of squares of the octaves' amplitudes per metre.
const STEEPEST: f64 = 9.0;

pub struct Flow {
    pub octaves: Vec<Octave>,
    /// From 0 for the plain sum, to 1.
    pub ridges: f64,
}

impl Flow {
    /// Metres of height per unit of the damped sum.
    pub const HEIGHT: f64 = 1400.0;

    /// `angle` is in degrees.
    pub fn new(seed: u32, octaves: u8, angle: f64, ridges: f64) -> Self {
        let sum = Fractal {
            first: 0,
            count: octaves.into(),
            cell_size: 21_000.0,
            lacunarity: 2.1,
            gain: 0.435,
            angle: angle.to_radians(),
        };
        Self { octaves: sum.octaves(seed, Lattice::ENDLESS.unit), ridges }
    }

    fn sum(&self, point: DVec2) -> f64 {
        let mut sum = 0.0;
        for index in 0..self.octaves.len() {
            sum += self.term(index, point).0;
        }
        sum
    }

    /// One octave's value and slope.
    #[inline(always)]
    fn term(&self, index: usize, point: DVec2) -> (f64, DVec2) {
        let octave = &self.octaves[index];
        let (value, slope) = octave.at(point);
        if index == 0 || self.ridges == 0.0 {
            return (value, slope);
        }
        let (lift, fold, rounding) = (f64::from(RIDGE_LIFT), f64::from(RIDGE_FOLD), f64::from(RIDGE_ROUNDING));
        let rounded = (value * value + (rounding * octave.amplitude).powi(2)).sqrt();
        (
            value.lerp(lift * octave.amplitude - fold * rounded, self.ridges),
            slope.lerp(-fold * value / rounded * slope, self.ridges),
        )
    }

    /// How far the sum deviates from a plane within cells of this many metres, in all but a few of them.
    fn deviation(&self, cell: f64) -> f64 {
        let of_octave = |octave: &Octave| {
            octave.amplitude
                * (BEND * 1f64.lerp(RIDGE_BEND.into(), self.ridges) * (cell / octave.cell_size).powi(2))
                    .min(LARGEST_DEVIATION)
        };
        self.octaves.iter().map(|octave| of_octave(octave).powi(2)).sum::<f64>().sqrt()
    }

    /// The analytic slope, carried through the damping.
    #[cfg(test)]
    pub fn slope(&self, point: DVec2) -> DVec2 {
        let terms = (0..self.octaves.len()).map(|index| self.term(index, point));
        let (sum, slope) = terms.fold((0.0, DVec2::ZERO), |a, b| (a.0 + b.0, a.1 + b.1));
        damp(sum).1 * slope
    }
}

impl Source for Flow {
    fn lattice(&self) -> Lattice {
        Lattice::ENDLESS
    }

    fn noise(&self) -> Option<Noise> {
        Some(Noise::Flow)
    }

    fn height(&self, point: DVec2) -> f64 {
        damp(self.sum(point)).0
    }

    fn typical_error(&self, level: i32) -> f32 {
        let cell = Lattice::ENDLESS.cell_size(level).x;
        (self.deviation(cell) * steepest_damping()) as f32
    }

    fn steepest_slope(&self) -> f64 {
        let squares = self.octaves.iter().map(|octave| (octave.amplitude / octave.cell_size).powi(2));
        STEEPEST * 1f64.lerp(RIDGE_FOLD.into(), self.ridges) * squares.sum::<f64>().sqrt() * steepest_damping()
    }

    fn square(&self, key: TileKey, cells: USizeVec2) -> Result<(Plane<f32>, Plane<CellBounds>)> {
        let (corner, level) = (key.corner(), key.level - 1);
        let point = |x: usize, y: usize| Lattice::ENDLESS.metres(corner + (I64Vec2::new(x as i64, y as i64) << level));
        let sums = Plane::from_fn(cells + 1, |x, y| self.sum(point(x, y)));
        let deviation = self.deviation(Lattice::ENDLESS.cell_size(level).x);
        let bounds = Plane::from_fn(cells, |x, y| {
            let corners = DVec4::new(sums.at(x, y), sums.at(x + 1, y), sums.at(x, y + 1), sums.at(x + 1, y + 1));
            let [low, high] =
                [corners.min_element() - 3.0 * deviation, corners.max_element() + 3.0 * deviation].map(damp);
            let error = deviation * damp(corners.max_element() + deviation).1;
            CellBounds {
                height: damp(corners.x).0 as f32,
                low: low.0 as f32,
                high: high.0 as f32,
                error: error as f32,
                twist: 0.0,
            }
        });
        Ok((Plane::from_fn(sums.size, |x, y| damp(sums.at(x, y)).0 as f32), bounds))
    }

    fn bounds(&self) -> [f64; 2] {
        let most: f64 = self.octaves.iter().map(|octave| octave.amplitude).sum();
        [damp(-most).0, damp(most).0]
    }

    fn usual_range(&self) -> [f64; 2] {
        [-0.06 * Self::HEIGHT, 1.6 * Self::HEIGHT]
    }

    fn sea(&self) -> Option<Sea> {
        Some(Sea { level: -32.0, deepening: 1.0, surrounds: false })
    }

    fn finest_landform(&self) -> f64 {
        260.0
    }

    fn octaves(&self) -> &[Octave] {
        &self.octaves
    }

    fn describe(&self, uniforms: &mut TerrainUniforms) {
        uniforms.flow_height = Self::HEIGHT as f32;
        uniforms.flow_ridges = self.ridges as f32;
    }
}

/// The height for a fractal sum, and its derivative by the sum.
fn damp(sum: f64) -> (f64, f64) {
    let (raised, plains, mountains) = (sum + f64::from(FLOW_BIAS), f64::from(FLOW_PLAINS), f64::from(FLOW_MOUNTAINS));
    let t = (raised / mountains).clamp(0.0, 1.0);
    let gain = plains + (1.0 - plains) * t * t * (3.0 - 2.0 * t);
    let gain_slope = (1.0 - plains) * 6.0 * t * (1.0 - t) / mountains;
    (Flow::HEIGHT * raised * gain, Flow::HEIGHT * (gain + raised * gain_slope))
}

fn steepest_damping() -> f64 {
    (0..=20).map(|step| damp(f64::from(FLOW_MOUNTAINS * step as f32 / 20.0 - FLOW_BIAS)).1).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn analytic_slope_matches_four_samples_on_plains_foothills_and_peaks() {
        let (flow, mut random) = (Flow::new(3, 10, 40.0, 0.6), Random(1));
        let mut seen = [0; 3];
        for _ in 0..3000 {
            let point = random.point(1e5);
            let numeric = DVec2::from(
                [DVec2::X, DVec2::Y].map(|axis| flow.height(point + axis * 1e-3) - flow.height(point - axis * 1e-3)),
            ) / 2e-3;
            assert!(flow.slope(point).distance(numeric) < 1e-5, "at {point}");
            seen[[0.0, 1200.0].partition_point(|&border| border < flow.height(point))] += 1;
        }
        assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
    }

    #[test]
    fn damping_never_falls_and_flattens_low_ground() {
        assert!((-300..300).all(|step| damp(f64::from(step) / 100.0).1 > 0.0));
        assert!(damp(-0.5).1 * 10.0 < damp(0.5).1);
    }

    #[test]
    fn seed_and_angle_each_change_the_land() {
        let height = |seed, angle| Flow::new(seed, 10, angle, 0.0).height(DVec2::new(700.0, -90.0));
        assert_ne!(height(1, 0.0), height(2, 0.0));
        assert_ne!(height(1, 0.0), height(1, 30.0));
        assert!((height(1, 0.0) - height(1, 360.0)).abs() < 1e-6);
    }
}
