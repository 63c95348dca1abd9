//! Smooths away the steps that rounding to few bits leaves on gentle slopes.

use anyhow::Result;
use glam::USizeVec2;

use super::store::{Kind, Store};
use crate::base::Plane;

/// Wide blurs level the broad terraces, and narrow ones mend the creases that they leave.
const RADII: [usize; 8] = [8, 6, 4, 3, 2, 2, 1, 1];

/// Blurs again and again, but never takes a height further than half a `step` from its stored value:
/// the result could have been what was rounded.
pub fn smooth(store: &Store, step: f32) -> Result<()> {
    let apron: usize = RADII.iter().sum();
    store.fill([(Kind::Ground, 0)], |corner, size| {
        let stored = store.window((Kind::Filled, 0), corner - apron as i64, size + 2 * apron)?;
        let (mut heights, mut margin) = (stored.clone(), 0);
        for radius in RADII {
            let (taps, before) = (2 * radius + 1, heights.size);
            let rows = Plane::from_fn(before - USizeVec2::X * 2 * radius, |x, y| {
                (0..taps).map(|tap| heights.at(x + tap, y)).sum::<f32>()
            });
            margin += radius;
            heights = Plane::from_fn(before - 2 * radius, |x, y| {
                let (blurred, original) = (
                    (0..taps).map(|tap| rows.at(x, y + tap)).sum::<f32>() / taps.pow(2) as f32,
                    stored.at(x + margin, y + margin),
                );
                blurred.clamp(original - step / 2.0, original + step / 2.0)
            });
        }
        Ok(Some([heights]))
    })
}
