//! Stripes of noise that run down a slope, as gullies do. This is the f64 reference for `glsl/lib/stripes.glsl`.
//!
//! The idea is that of the erosion filters by Clay John, Felix Westin and Rune Skovbo Johansen. Each corner of a
//! lattice carries a wave across the slope. The waves are blended as complex numbers, so that a stripe forks or ends
//! where they disagree.

use glam::{DVec2, UVec2};

use super::noise::{Octave, hash, simplex_corners};
use crate::layout::STRIPES_PER_CELL;

/// Close to the cosine and sine of so many turns, in arithmetic that a GPU does alike.
#[inline(always)]
fn wave(turns: f64) -> DVec2 {
    // Any whole number will do that makes it positive, for then a cast rounds down.
    let shifted = DVec2::new(turns + 8.25, turns + 8.0);
    let sawtooth = 1.0 - 2.0 * (shifted - shifted.as_ivec2().as_dvec2());
    let parabola = 4.0 * sawtooth * (1.0 - sawtooth.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

/// From a gully's floor at about -1 to a crest at about 1.
pub struct Stripe {
    pub value: f64,
    /// As if it had no creases, so that the next octave's stripes do not jump at one.
    pub slope: DVec2,
    /// Zero on floors and crests, and nearly one halfway between.
    pub flank: f64,
}

impl Octave {
    /// `uphill` is at most a unit long. `rounding` blunts the floors (x) and the crests (y).
    #[inline(always)]
    pub fn stripe(&self, point: DVec2, uphill: DVec2, rounding: DVec2) -> Stripe {
        let across = uphill.perp() * f64::from(STRIPES_PER_CELL);
        let in_cells = self.direction_in_cells(across);
        let (mut sum, mut weights) = (DVec2::ZERO, 0.0);
        for (corner, offset) in simplex_corners(self.skewed(point)) {
            let weight = (0.5 - offset.length_squared()).max(0.0).powi(2);
            sum += weight * wave(in_cells.dot(offset + self.jitter(corner)));
            weights += weight;
        }
        let phasor = sum / (sum.length_squared() + 0.015 * weights * weights).sqrt();
        // The cosine and the sine of half the phase. Their difference is nearly a triangle wave.
        let halves = (0.5 + DVec2::new(0.5, -0.5) * phasor.x + rounding).map(f64::sqrt);
        let slope = -0.8 * phasor.y * std::f64::consts::TAU / self.cell_size * across;
        Stripe { value: halves.x - halves.y, slope, flank: phasor.y * phasor.y }
    }

    /// A random phase would do too, but then the stripes would change where the slope turns around.
    fn jitter(&self, corner: UVec2) -> DVec2 {
        let bits = hash(corner, self.seed);
        UVec2::new(bits >> 16, bits & 0xffff).as_dvec2() / 65_536.0 - 0.5
    }
}
