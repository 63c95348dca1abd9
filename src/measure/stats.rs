//! Medians with confidence intervals that assume nothing about the distribution.

use serde::{Deserialize, Serialize};

/// A median and its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolated, as NumPy's is. Zero if there are no values.
pub fn percentile(sorted: &[f64], percent: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let rank = percent / 100.0 * last as f64;
    let below = sorted[rank as usize];
    below + (sorted[rank.ceil() as usize] - below) * rank.fract()
}

impl Interval {
    /// Fewer cannot reach 95%, and get their whole range.
    pub const LEAST_SAMPLES: usize = 6;

    /// The sign test's interval: the narrowest pair of ranks that holds the median 95% of the time.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values = sorted(values);
        let count = values.len();
        // In logarithms, since 2^-count underflows.
        let (mut rank, mut log_chance) = (0, -(count as f64) * std::f64::consts::LN_2);
        let mut tail = log_chance.exp();
        while rank + 1 < count / 2 {
            log_chance += ((count - rank) as f64 / (rank + 1) as f64).ln();
            tail += log_chance.exp();
            if tail > 0.025 {
                break;
            }
            rank += 1;
        }
        match values.get(rank) {
            Some(&low) => Self { median: percentile(&values, 50.0), low, high: values[count - 1 - rank] },
            None => Self::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_sign_test_tables() {
        for (count, low, high) in
            [(1, 1, 1), (6, 1, 6), (9, 2, 8), (12, 3, 10), (20, 6, 15), (100, 40, 61), (2000, 956, 1045)]
        {
            let interval = Interval::of((1..=count).rev().map(f64::from));
            assert_eq!(interval, Interval { median: f64::from(count + 1) / 2.0, low: low.into(), high: high.into() });
        }
    }
}
