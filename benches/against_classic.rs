//! tess and mesh at their defaults against classic at `--edge 4`, on flow at 1280x720, in one run.
//! `against_classic.json` is its last result on lavapipe; `orogen results` sets yours beside it.

use std::process::{Command, ExitCode, Stdio};

const LEAST_SPEEDUP: f64 = 3.0;

fn main() -> anyhow::Result<ExitCode> {
    let arguments = "compare flow --as-set --edge 4 --size 1280x720 --paths tess,mesh,classic --json".split(' ');
    let output = Command::new(env!("CARGO_BIN_EXE_orogen")).args(arguments).stderr(Stdio::inherit()).output()?;
    anyhow::ensure!(output.status.success(), "the comparison failed");
    let saved = concat!(env!("CARGO_TARGET_TMPDIR"), "/against_classic.json");
    std::fs::write(saved, &output.stdout)?;
    Command::new(env!("CARGO_BIN_EXE_orogen")).args(["results", saved]).status()?;

    let results: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let [tess, mesh, classic] =
        [0, 1, 2].map(|path| results["paths"][path]["frame_ms"]["median"].as_f64().unwrap_or(f64::NAN));
    println!(
        "tess is {:.2} and mesh {:.2} times as fast as classic; the target is {LEAST_SPEEDUP}.",
        classic / tess,
        classic / mesh
    );
    Ok(ExitCode::from(u8::from(classic < LEAST_SPEEDUP * tess.max(mesh))))
}
