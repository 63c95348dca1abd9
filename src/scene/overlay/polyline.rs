//! Cutting and thinning lines and rings.

use glam::DVec2;

use crate::base::Region;

/// The runs of a line that lie in a region. A single point is a line too.
pub fn clip_line(points: &[DVec2], region: Region) -> Vec<Vec<DVec2>> {
    if let [only] = points {
        return Vec::from_iter(region.holds(*only).then(|| vec![*only]));
    }
    let mut runs: Vec<Vec<DVec2>> = Vec::new();
    for &[from, to] in points.array_windows() {
        // Liang and Barsky's method: the shares of the way at which it enters and leaves.
        let (mut enters, mut leaves) = (0f64, 1f64);
        for axis in 0..2 {
            let (start, step) = (from[axis], to[axis] - from[axis]);
            if step != 0.0 {
                let [one, other] = [region.low, region.high].map(|side| (side[axis] - start) / step);
                (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
            } else if !(region.low[axis]..=region.high[axis]).contains(&start) {
                leaves = -1.0;
            }
        }
        if enters > leaves {
            continue;
        }
        let end = if leaves < 1.0 { from.lerp(to, leaves) } else { to };
        match runs.last_mut() {
            Some(run) if run.last() == Some(&from) => run.push(end),
            _ => runs.push(vec![from.lerp(to, enters), end]),
        }
    }
    runs
}

/// The part of a ring in a region, by Sutherland and Hodgman's method. It is empty if there is none.
pub fn clip_ring(ring: &[DVec2], region: Region) -> Vec<DVec2> {
    let sides = [(0, region.low.x, 1.0), (1, region.low.y, 1.0), (0, region.high.x, -1.0), (1, region.high.y, -1.0)];
    sides.into_iter().fold(ring.to_vec(), |ring, (axis, side, inward)| {
        let mut kept = Vec::new();
        for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let [before, after] = [from, to].map(|point| (point[axis] - side) * inward);
            if before >= 0.0 {
                kept.push(from);
            }
            if (before >= 0.0) != (after >= 0.0) {
                kept.push(from.lerp(to, before / (before - after)));
            }
        }
        kept
    })
}

/// Drops the points that move it by less than `tolerance`, by Douglas and Peucker's method.
pub fn simplify(points: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    /// Longer stretches are halved unseen, or a zigzag would take quadratic time.
    const LONGEST_SEARCH: usize = 4096;
    let mut kept = Vec::from_iter(points.first().copied());
    let mut stretches = Vec::from_iter((points.len() > 1).then(|| (0, points.len() - 1)));
    while let Some((first, last)) = stretches.pop() {
        let (from, along) = (points[first], points[last] - points[first]);
        let off = |index: usize| {
            let share =
                ((points[index] - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            points[index].distance_squared(from + along * share)
        };
        let split = match last - first > LONGEST_SEARCH {
            true => Some((first + last) / 2),
            false => {
                (first + 1..last).max_by(|&a, &b| off(a).total_cmp(&off(b))).filter(|&at| off(at) > tolerance.powi(2))
            }
        };
        match split {
            Some(split) => stretches.extend([(split, last), (first, split)]),
            None => kept.push(points[last]),
        }
    }
    kept
}

/// With points added, so that none is further than `longest` from the next.
pub fn densify(points: &[DVec2], longest: f64) -> Vec<DVec2> {
    let between = points.array_windows().flat_map(|&[from, to]| {
        let steps = (from.distance(to) / longest).ceil().max(1.0);
        (0..steps as usize).map(move |step| from.lerp(to, step as f64 / steps))
    });
    between.chain(points.last().copied()).collect()
}
