//! The ground on which the paths are compared. `OROGEN_BENCH_SEED` picks other land of the same kinds, and
//! `OROGEN_BENCH_GRID` names a real elevation file.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use noise::{Fbm, MultiFractal, NoiseFn, Perlin};

/// The arguments that open one terrain.
pub type Land = Vec<OsString>;

fn seed() -> Result<u32> {
    Ok(std::env::var("OROGEN_BENCH_SEED").map_or(Ok(0), |seed| seed.parse())?)
}

pub fn endless(name: &str) -> Result<Land> {
    Ok(vec![name.into(), format!("--seed={}", seed()?).into()])
}

/// `perlin` stands in where no file is named.
pub fn real() -> Result<Land> {
    match std::env::var_os("OROGEN_BENCH_GRID") {
        Some(file) => Ok(vec![std::path::absolute(file)?.into()]),
        None => endless("perlin"),
    }
}

/// 2048 samples a side, with 2,500 m of relief and detail down to its samples.
pub fn rough() -> Result<Land> {
    const SIDE: usize = 2048;
    let fractal = Fbm::<Perlin>::new(seed()?).set_octaves(9).set_frequency(3.0 / SIDE as f64).set_persistence(0.5);
    let sums = Vec::from_iter((0..SIDE * SIDE).map(|at| fractal.get([(at % SIDE) as f64, (at / SIDE) as f64])));
    let (low, high) = sums.iter().fold((f64::MAX, f64::MIN), |(low, high), &sum| (low.min(sum), high.max(sum)));
    let heights = sums.iter().map(|sum| (2500.0 * (sum - low) / (high - low)) as f32);
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rough.r32");
    std::fs::write(&file, Vec::from_iter(heights.flat_map(f32::to_le_bytes)))?;
    Ok(vec![file.into(), "--spacing=20".into(), "--height-scale=1".into()])
}
