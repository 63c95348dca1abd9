//! Fills voids with a membrane stretched over their rim, which can hold no pit and no spike.

use crate::terrain::Plane;

const SWEEPS: usize = 48;

/// Replaces every NaN. At least one sample must be valid.
///
/// Solves Laplace's equation from coarse to fine: a half-size copy gives the first guess, so a few
/// sweeps are enough for a void of any size.
pub fn fill(heights: &mut Plane<f32>) {
    let width = heights.size.x;
    let voids = Vec::from_iter((0..heights.values.len()).filter(|&index| heights.values[index].is_nan()));
    if voids.is_empty() {
        return;
    }
    let mut coarse = Plane::from_fn_parallel((heights.size + 1) / 2, |x, y| {
        let block = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (2 * x as i64 + dx, 2 * y as i64 + dy));
        // Where the block touches a rim, only the rim counts: the ground behind it may be a cliff.
        let on_rim =
            |&(x, y): &(i64, i64)| (0..9).any(|near| heights.clamped(x + near % 3 - 1, y + near / 3 - 1).is_nan());
        let has_rim = block.iter().any(on_rim);
        let counted = block.iter().filter(|point| !has_rim || on_rim(point)).map(|&(x, y)| heights.clamped(x, y));
        let (sum, count) = counted
            .filter(|height| !height.is_nan())
            .fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
        sum / count
    });
    fill(&mut coarse);
    for &index in &voids {
        heights.values[index] = coarse.at(index % width / 2, index / width / 2);
    }
    for _ in 0..SWEEPS {
        for &index in &voids {
            let (x, y) = ((index % width) as i64, (index / width) as i64);
            heights.values[index] = (heights.clamped(x - 1, y)
                + heights.clamped(x + 1, y)
                + heights.clamped(x, y - 1)
                + heights.clamped(x, y + 1))
                / 4.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::USizeVec2;

    use super::*;

    fn filled(height: impl Fn(usize, usize) -> f32, void: impl Fn(usize, usize) -> bool) -> Plane<f32> {
        let mut plane =
            Plane::from_fn(USizeVec2::new(150, 131), |x, y| if void(x, y) { f32::NAN } else { height(x, y) });
        fill(&mut plane);
        plane
    }

    #[test]
    fn a_void_in_a_slope_is_filled_with_the_slope() {
        let slope = |x, y| 900.0 + 3.0 * x as f32 - 2.0 * y as f32;
        let plane = filled(slope, |x, y| (31..112).contains(&x) && (20..95).contains(&y));
        let worst = Plane::from_fn(plane.size, |x, y| (plane.at(x, y) - slope(x, y)).abs())
            .values
            .into_iter()
            .fold(0.0, f32::max);
        assert!(worst < 4.0, "{worst} m off a slope that drops 390 m across the void");
    }

    #[test]
    fn a_void_on_a_mesa_is_not_pulled_down_by_the_plain_around_it() {
        let mesa = |x, y| if (40..90).contains(&x) && (40..90).contains(&y) { 1000.0 } else { 0.0 };
        let plane = filled(mesa, |x, y| (41..89).contains(&x) && (41..89).contains(&y));
        let lowest =
            (41..89).flat_map(|y| (41..89).map(move |x| (x, y))).map(|(x, y)| plane.at(x, y)).fold(f32::MAX, f32::min);
        assert!(lowest > 999.0, "{lowest}");
    }

    #[test]
    fn one_valid_sample_fills_everything() {
        assert!(filled(|_, _| -12.0, |x, y| (x, y) != (149, 3)).values.iter().all(|&height| height == -12.0));
    }
}
