//! From stored numbers to metres, guessing a good relief where nothing says.

use anyhow::{Result, ensure};
use glam::DVec2;

use super::{Raster, Stored};
use crate::terrain::{Plane, TerrainSettings};

const DEFAULT_SPACING: f64 = 10.0;
/// A guessed scale gives hills of this mean slope, unless they would be taller than this part of the
/// grid's length.
const MEAN_SLOPE: f64 = 0.3;
const MAX_RELIEF: f64 = 0.2;
/// Metres above or below zero.
const MAX_HEIGHT: f64 = 1e7;

/// Over the valid samples.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    pub voids: usize,
}

impl Summary {
    fn of(values: &[f32]) -> Self {
        let (mut min, mut max, mut sum, mut valid) = (f64::MAX, f64::MIN, 0.0, 0);
        for value in values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value)) {
            (min, max, sum, valid) = (min.min(value), max.max(value), sum + value, valid + 1);
        }
        Self { min, max, mean: sum / valid as f64, voids: values.len() - valid }
    }
}

/// A grid in metres.
pub struct Elevation {
    /// North row first, NaN at voids.
    pub heights: Plane<f32>,
    pub spacing: DVec2,
    pub summary: Summary,
    /// What was assumed, each with the option that changes it.
    pub notes: Vec<String>,
}

impl Elevation {
    pub fn new(raster: Raster, settings: &TerrainSettings) -> Result<Self> {
        let Raster { values: mut heights, stored, spacing, mut notes } = raster;
        let stored_summary = Summary::of(&heights.values);
        ensure!(stored_summary.voids < heights.values.len(), "every sample is a void");
        if settings.spacing.is_some() {
            notes.retain(|note| !note.starts_with("spacing"));
        }
        let range = stored_summary.max - stored_summary.min;
        let in_metres = stored == Stored::Metres || stored == Stored::Floats && (range > 2.0 || range == 0.0);
        let given_scale = settings.height_scale.or(in_metres.then_some(1.0));

        // The stored units of height that look right over one sample's width.
        let per_sample = || {
            Some((mean_step(&heights) / MEAN_SLOPE).max(range / (MAX_RELIEF * heights.size.max_element() as f64)))
                .filter(|&units| units > 0.0)
        };
        let spacing = settings.spacing.map(DVec2::from).or(spacing).unwrap_or_else(|| {
            let guess = given_scale
                .and_then(|scale| Some(round_off((per_sample()? * scale.abs()).clamp(1e-3, 1e5))))
                .unwrap_or(DEFAULT_SPACING);
            notes.push(format!("spacing: the file gives none, so {guess} m is assumed (--spacing)"));
            DVec2::splat(guess)
        });
        let scale = given_scale.unwrap_or_else(|| {
            let guess = per_sample().map_or(1.0, |units| round_off(spacing.element_sum() / 2.0 / units));
            notes
                .push(format!("heights: the file gives no unit, so a stored 1 is taken as {guess} m (--height-scale)"));
            guess
        });

        let offset = settings.height_offset.unwrap_or(0.0);
        heights.values.iter_mut().for_each(|height| *height = (f64::from(*height) * scale + offset) as f32);
        let summary = Summary::of(&heights.values);
        ensure!(
            summary.min >= -MAX_HEIGHT && summary.max <= MAX_HEIGHT,
            "its heights run from {:.3e} to {:.3e} m, past the limit of {MAX_HEIGHT:e}. Check its format, or set --height-scale",
            summary.min,
            summary.max
        );
        Ok(Self { heights, spacing, summary, notes })
    }
}

/// The mean difference between samples that are next to each other in a row.
fn mean_step(values: &Plane<f32>) -> f64 {
    let steps = values
        .values
        .chunks(values.size.x)
        .flat_map(|row| row.windows(2))
        .map(|pair| f64::from(pair[1] - pair[0]).abs());
    let (sum, count) =
        steps.filter(|step| !step.is_nan()).fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// To two significant digits, so that the guess can be typed back in.
fn round_off(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
