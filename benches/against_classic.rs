//! tess and mesh against classic at equal error and 1280x720: on `flow` with three seeds, on a rough fractal grid, and
//! on `perlin` or the file that `OROGEN_BENCH_GRID` names. The first `flow` and that file have all six paths.
//!
//! `against_classic.json` is a result for `flow` on lavapipe; `orogen results` sets yours beside it.

mod common;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use common::{Targets, json, number, orogen};
use noise::{Fbm, MultiFractal, NoiseFn, Perlin};

const THREE_PATHS: &str = "--paths=tess,mesh,classic";
const ALL_PATHS: &str = "--paths=tess,mesh,classic,cdlod,bintree,tin";

/// 2048 samples a side, with 2,500 m of relief and detail down to its samples.
fn write_rough_grid(file: &Path) -> Result<()> {
    const SIDE: usize = 2048;
    let fractal = Fbm::<Perlin>::new(0).set_octaves(9).set_frequency(3.0 / SIDE as f64).set_persistence(0.5);
    let sums = Vec::from_iter((0..SIDE * SIDE).map(|at| fractal.get([(at % SIDE) as f64, (at / SIDE) as f64])));
    let (low, high) = sums.iter().fold((f64::MAX, f64::MIN), |(low, high), &sum| (low.min(sum), high.max(sum)));
    let heights = sums.iter().map(|sum| (2500.0 * (sum - low) / (high - low)) as f32);
    Ok(std::fs::write(file, Vec::from_iter(heights.flat_map(f32::to_le_bytes)))?)
}

fn main() -> Result<std::process::ExitCode> {
    let (folder, mut targets) = (Path::new(env!("CARGO_TARGET_TMPDIR")), Targets::default());
    let (rough, grid) = (folder.join("rough.r32"), std::env::var_os("OROGEN_BENCH_GRID").unwrap_or("perlin".into()));
    write_rough_grid(&rough)?;
    let cases: [(&str, OsString, &[&str], f64); 5] = [
        ("flow", "flow".into(), &[ALL_PATHS], 10.0),
        ("grid", grid, &[ALL_PATHS], 6.0),
        ("rough", rough.into(), &[THREE_PATHS, "--spacing=20", "--height-scale=1"], 5.0),
        ("flow_1", "flow".into(), &[THREE_PATHS, "--seed=1"], 10.0),
        ("flow_2", "flow".into(), &[THREE_PATHS, "--seed=2"], 10.0),
    ];
    for (name, terrain, options, speedup) in cases {
        let results = json(orogen("compare --bare --size 1280x720 --no-scans").arg(terrain).args(options))?;
        let saved = folder.join(format!("against_classic_{name}.json"));
        std::fs::write(&saved, serde_json::to_string_pretty(&results)?)?;
        std::process::Command::new(env!("CARGO_BIN_EXE_orogen")).arg("results").arg(saved).status()?;

        let [tess, mesh, classic] = [0, 1, 2].map(|index| &results["paths"][index]);
        let faster = if number(&tess["frame_ms"]) < number(&mesh["frame_ms"]) { tess } else { mesh };
        let of_classic = |key| number(&faster[key]) / number(&classic[key]);
        let what = format!("{name}: {}, times as fast as classic", faster["path"]);
        targets.check(&what, of_classic("frame_ms").recip(), speedup..);
        targets.check("its share of classic's triangles", of_classic("triangles_generated"), ..=0.4);
    }
    Ok(targets.status())
}
