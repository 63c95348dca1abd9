//! How far off a grid's cells are at each level, on its rougher ground.

use anyhow::Result;
use glam::{I64Vec2, USizeVec2, Vec4};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Resample;
use super::pyramid::{FIRST_LEVEL, larger, top_level};
use super::store::{BLOCK, Kind, Store};
use crate::base::Plane;

/// In stored units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridRoughness {
    /// The error of cells 2^index samples wide.
    pub errors: [f32; 18],
    /// The greatest step east plus step north between neighbouring samples.
    pub rise: f32,
}

/// Counts the peaks of some measure over short runs of cells, by their leading bits.
#[derive(Clone, Copy)]
struct Peaks([u32; 1024]);

impl Peaks {
    const NONE: Self = Self([0; _]);
    const RUN: usize = 16;
    const SHIFT: u32 = 21;

    fn add(&mut self, peak: f32) {
        if peak > 0.0 {
            self.0[(peak.to_bits() >> Self::SHIFT) as usize] += 1;
        }
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|bin| self.0[bin] + other.0[bin]))
    }

    /// What no more than this share of the peaks exceed.
    fn exceeded_by(&self, share: f64) -> f32 {
        let (allowed, mut above) = (share * f64::from(self.0.iter().sum::<u32>()), 0.0);
        let bin = self.0.iter().rposition(|&count| {
            above += f64::from(count);
            above > allowed
        });
        bin.map_or(0.0, |bin| f32::from_bits((bin as u32 + 1) << Self::SHIFT))
    }

    fn error(&self) -> f32 {
        self.exceeded_by(0.1)
    }
}

/// From the differences around each sample.
#[derive(Clone, Copy)]
pub struct FinePeaks {
    /// The errors of cells one and two samples wide.
    errors: [Peaks; 2],
    /// See [`GridRoughness::rise`].
    pub rise: f32,
}

impl FinePeaks {
    pub const NONE: Self = Self { errors: [Peaks::NONE; 2], rise: 0.0 };

    /// `heights` start one sample before the `size` that counts, and go on to the end of its last run and one more.
    /// The errors are a percentile, for which one row in `row_step` will do.
    pub fn of(heights: &Plane<f32>, size: USizeVec2, row_step: usize, resample: Resample) -> Self {
        let bulge = if resample == Resample::Cubic { 1.0 / 8.0 } else { 0.0 };
        let (mut errors, mut rise) = ([Peaks::NONE; 2], Vec4::ZERO);
        for y in 1..=size.y {
            let fours =
                |x: usize, y: usize| heights.row(y)[x..].as_chunks().0.iter().map(|&four| Vec4::from_array(four));
            for ((here, east), north) in fours(1, y).zip(fours(2, y)).zip(fours(1, y + 1)) {
                rise = rise.max((east - here).abs() + (north - here).abs());
            }
        }
        for y in (0..size.y).step_by(row_step) {
            for first in (0..size.x).step_by(Peaks::RUN) {
                let rows = [y, y + 1, y + 2].map(|y| &heights.row(y)[first..][..Peaks::RUN + 2]);
                let (mut one, mut two) = (Vec4::ZERO, Vec4::ZERO);
                for x in (0..Peaks::RUN).step_by(4) {
                    let at = |right: usize, up: usize| Vec4::from_slice(&rows[up][x + right..]);
                    let (here, east, north, north_east) = (at(1, 1), at(2, 1), at(1, 2), at(2, 2));
                    let bend = |before: Vec4, after: Vec4| (before + after - 2.0 * here).abs();
                    let (across, up) = (bend(at(0, 1), east), bend(at(1, 0), north));
                    one = one.max(((here - east) + (north_east - north)).abs() / 4.0 + bulge * (across + up));
                    two = two.max(across.max(up).max(bend(at(0, 0), north_east).max(bend(at(0, 2), at(2, 0)))));
                }
                errors[0].add(one.max_element());
                errors[1].add(two.max_element() / 2.0);
            }
        }
        Self { errors, rise: rise.max_element() }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            errors: [0, 1].map(|index| self.errors[index].and(other.errors[index])),
            rise: self.rise.max(other.rise),
        }
    }
}

impl GridRoughness {
    pub const FLAT: Self = Self { errors: [0.0; _], rise: 0.0 };

    /// Needs the pyramid.
    pub(super) fn measure(store: &Store, fine: &FinePeaks) -> Result<Self> {
        let [one, two] = fine.errors.map(|peaks| peaks.error());
        let mut errors = [two.max(one); 18];
        errors[0] = one;
        for level in FIRST_LEVEL..=top_level(store.size) {
            let (layer, size) = ((Kind::Error, level), store.size_of((Kind::Error, level)));
            let bands = (0..size.y).into_par_iter().step_by(BLOCK).map(|bottom| {
                let band =
                    store.window(layer, I64Vec2::new(0, bottom as i64), size.with_y(BLOCK.min(size.y - bottom)))?;
                let mut peaks = Peaks::NONE;
                for run in band.values.chunks(size.x).flat_map(|row| row.chunks(Peaks::RUN)) {
                    peaks.add(run.iter().copied().fold(0.0, larger));
                }
                anyhow::Ok(peaks)
            });
            let error =
                bands.try_reduce(|| Peaks::NONE, |one, other| Ok(one.and(other)))?.error().max(errors[level - 1]);
            errors[level..].fill(error);
        }
        Ok(Self { errors, rise: fine.rise })
    }
}
