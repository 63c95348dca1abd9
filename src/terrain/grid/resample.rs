//! The surface between a grid's samples.

use glam::{DVec2, USizeVec2};
use serde::{Deserialize, Serialize};

use crate::terrain::Plane;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resample {
    /// Catmull-Rom, edges clamped
    #[default]
    Cubic,
    Bilinear,
}

/// The first of four samples along one axis, and their weights.
type Taps = (i64, [f64; 4]);

fn weigh((first, weights): Taps, sample: impl Fn(i64) -> f64) -> f64 {
    (0..4).map(|tap| weights[tap] * sample(first + tap as i64)).sum()
}

impl Resample {
    fn taps(self, position: f64, last: i64) -> Taps {
        let position = position.clamp(0.0, last as f64);
        let whole = position as i64;
        let t = position - whole as f64;
        let weights = match self {
            Self::Bilinear => [0.0, 1.0 - t, t, 0.0],
            Self::Cubic => [
                t * (-1.0 + t * (2.0 - t)),
                2.0 + t * t * (3.0 * t - 5.0),
                t * (1.0 + t * (4.0 - 3.0 * t)),
                t * t * (t - 1.0),
            ]
            .map(|weight| weight / 2.0),
        };
        (whole - 1, weights)
    }

    /// The surface at a position counted in samples.
    pub(super) fn at(self, heights: &Plane<f32>, position: DVec2) -> f64 {
        let across = self.taps(position.x, heights.last().x);
        weigh(self.taps(position.y, heights.last().y), |y| weigh(across, |x| heights.clamped(x, y).into()))
    }

    /// [`Self::at`], to the bit, at every pair of rising positions: each row of samples is weighed once.
    pub(super) fn over(self, heights: &Plane<f32>, xs: &[f64], ys: &[f64]) -> Plane<f64> {
        let across = Vec::from_iter(xs.iter().map(|&x| self.taps(x, heights.last().x)));
        let up = Vec::from_iter(ys.iter().map(|&y| self.taps(y, heights.last().y)));
        let (first_row, last_row) = (up[0].0, up[up.len() - 1].0 + 3);
        let rows = Plane::from_fn(USizeVec2::new(xs.len(), (last_row - first_row + 1) as usize), |x, y| {
            weigh(across[x], |column| heights.clamped(column, first_row + y as i64).into())
        });
        Plane::from_fn(USizeVec2::new(xs.len(), ys.len()), |x, y| {
            weigh(up[y], |row| rows.at(x, (row - first_row) as usize))
        })
    }
}
