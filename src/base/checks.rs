//! Checks on values that users give.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// A number in a range, which is given in thousandths. Checked as it is read, so that an error shows its line.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Within<const LOW: u32, const HIGH: u32>(f64);

impl<const LOW: u32, const HIGH: u32> Within<LOW, HIGH> {
    pub fn clamped(number: f32) -> Self {
        Self(f64::from(number).clamp(f64::from(LOW) / 1e3, f64::from(HIGH) / 1e3))
    }

    pub fn get(self) -> f32 {
        self.0 as f32
    }
}

impl<const LOW: u32, const HIGH: u32> TryFrom<f64> for Within<LOW, HIGH> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let [low, high] = [LOW, HIGH].map(|end| f64::from(end) / 1e3);
        (low..=high).contains(&number).then_some(Self(number)).ok_or(format!("expected a number from {low} to {high}"))
    }
}

/// Fails if one is empty, or there twice.
pub fn check_names<'a>(kind: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        ensure!(!name.trim().is_empty(), "a {kind} has an empty name");
        ensure!(seen.insert(name), "there is more than one {kind} named `{name}`");
    }
    Ok(())
}
