//! This build against the released one, which `OROGEN_BENCH_RELEASED` names: the CPU's work, the whole frame, the
//! triangles at equal error, and preparing a large grid.
//! `tools/check-released` builds it. The two take turns, so that both meet the same noise.

mod common;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use common::{Targets, json, number, orogen, program};
use serde_json::Value;

/// A low pass over forest toward the mountains, at 120 m a second and turning. It has 60 steps.
const FLIGHT: &str = "version = 1
keys = [
  { time = 0, eye = [-15088, 15516, 251], target = [-14749, 16446, 112] },
  { time = 0.98, eye = [-15048, 15627, 251], target = [-14610, 16516, 112] },
]";
const TURNS: usize = 3;

struct Builds<'a> {
    /// This one, and the released one.
    programs: [OsString; 2],
    folder: &'a Path,
}

impl Builds<'_> {
    fn run(&self, arguments: &str) -> Result<[Value; 2]> {
        let run = |path| json(program(path, arguments).current_dir(self.folder));
        Ok([run(&self.programs[0])?, run(&self.programs[1])?])
    }

    /// What both builds report of the flight, flown so many times while it loads.
    fn fly(&self, options: &str, turns: usize) -> Result<Vec<[Value; 2]>> {
        let arguments =
            format!("profile {options} --no-features --flight low.flight --frames 1 --rounds 1 --streaming");
        let flown = |_| Ok(self.run(&arguments)?.map(|mut profile| profile["streaming"].take()));
        (0..turns).map(flown).collect()
    }
}

/// Of this build over the released one. Noise only ever adds time, so each counts at its best.
fn ratio(turns: &[[Value; 2]], figure: impl Fn(&Value) -> f64) -> f64 {
    let [ours, released] = [0, 1].map(|build| turns.iter().map(|turn| figure(&turn[build])).fold(f64::MAX, f64::min));
    println!("       {ours:.3} against {released:.3}");
    ours / released
}

/// Seconds for each build to prepare 8192 x 8192 samples of flow, at its best of several turns.
fn preparation(builds: &Builds) -> Result<Vec<[Value; 2]>> {
    let (cache, region) = (builds.folder.join("cache"), "--region 0,0,81910,81910 --step 10");
    json(orogen(&format!("export flow {region} -o large.r32")).current_dir(builds.folder))?;
    let time = |path| {
        _ = std::fs::remove_dir_all(&cache);
        let started = std::time::Instant::now();
        json(program(path, "info large.r32").current_dir(builds.folder).env("OROGEN_CACHE", &cache))?;
        anyhow::Ok(Value::from(started.elapsed().as_secs_f64()))
    };
    (0..2 * TURNS).map(|_| Ok([time(&builds.programs[0])?, time(&builds.programs[1])?])).collect()
}

fn main() -> Result<std::process::ExitCode> {
    let released =
        std::env::var_os("OROGEN_BENCH_RELEASED").context("set OROGEN_BENCH_RELEASED to the released program")?;
    let (folder, mut targets) = (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, Targets::default());
    std::fs::write(folder.path().join("low.flight"), FLIGHT)?;
    let builds = Builds { programs: [env!("CARGO_BIN_EXE_orogen").into(), released], folder: folder.path() };
    let cpu_ms = |flown: &Value| number(&flown["cpu_ms"]);

    targets.check("times as fast at preparing a grid", ratio(&preparation(&builds)?, number).recip(), 3.0..);
    targets.check("CPU work, bare, 3840x2160", ratio(&builds.fly("--bare --size 3840x2160", 1)?, cpu_ms), ..=0.1);
    targets.check("CPU work, natural, 1920x1080", ratio(&builds.fly("--size 1920x1080", 1)?, cpu_ms), ..=0.25);
    // Over three flights, since a software driver compiles a pipeline at its first draw.
    let natural = "profile --size 1920x1080 --no-features --flight low.flight --frames 1 --rounds 3 --streaming";
    let flown = &json(orogen(natural).current_dir(builds.folder))?["streaming"];
    targets.check(
        "its 99th-percentile frame over the median",
        number(&flown["p99_ms"]) / number(&flown["median_ms"]),
        ..=1.5,
    );

    for (quality, most) in [("medium", 1.25), ("low", 1.0)] {
        let arguments = format!("profile --quality {quality} --no-features --size 1280x720 --frames 4 --rounds 2");
        let turns = (0..2).map(|_| builds.run(&arguments)).collect::<Result<Vec<_>>>()?;
        let frame = ratio(&turns, |profile| number(&profile["frame_ms"]["median"]));
        targets.check(&format!("a natural frame at --quality {quality}"), frame, ..=most);
    }
    for path in ["tess", "mesh", "cdlod"] {
        let flown = builds.fly(&format!("--bare --size 1280x720 --path {path}"), TURNS)?;
        let whole = ratio(&flown, |flown| cpu_ms(flown) + number(&flown["median_ms"]));
        targets.check(&format!("CPU and GPU time of {path}, bare, 1280x720"), whole, ..=1.0);
    }
    let compared = [builds.run("compare --bare --size 1280x720 --paths tess,mesh,cdlod --rounds 1")?];
    for (index, path) in ["tess", "mesh", "cdlod"].into_iter().enumerate() {
        let triangles = ratio(&compared, |results| number(&results["paths"][index]["triangles"]));
        targets.check(&format!("triangles of {path} at equal error"), triangles, ..=1.0);
    }
    Ok(targets.status())
}
