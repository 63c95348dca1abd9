//! This build against the released one, which `OROGEN_BENCH_RELEASED` names: the triangles at equal error, the natural
//! frame, its commands, the CPU's work and the jumps.
//! `tools/check-released` builds it. The two take turns, so that both meet the same noise.

mod common;
#[path = "common/lands.rs"]
mod lands;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use common::{json, number, orogen, program, report};
use lands::Land;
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
    fn run(&self, arguments: &str, land: &Land) -> Result<[Value; 2]> {
        let run = |path| json(program(path, arguments).args(land).current_dir(self.folder));
        Ok([run(&self.programs[0])?, run(&self.programs[1])?])
    }

    fn take_turns(&self, arguments: &str, land: &Land) -> Result<Vec<[Value; 2]>> {
        (0..TURNS).map(|_| self.run(arguments, land)).collect()
    }
}

/// Of this build over the released one. Noise only ever adds time, so each counts at its best.
fn ratio(turns: &[[Value; 2]], figure: impl Fn(&Value) -> f64) -> f64 {
    let [ours, released] = [0, 1].map(|build| turns.iter().map(|turn| figure(&turn[build])).fold(f64::MAX, f64::min));
    println!("       {ours:.3} against {released:.3}");
    ours / released
}

fn triangles(builds: &Builds) -> Result<()> {
    // With the size of patch that needs the fewest, which is not always the fastest.
    let compare = "compare --bare --size 1280x720 --paths tess,mesh --patch-cells 8 --frames 3 --rounds 1 --no-scans";
    let cases = [
        ("flow", lands::endless("flow")?),
        ("ranges", lands::endless("ranges")?),
        ("grid", lands::real()?),
        ("rough", lands::rough()?),
    ];
    for (name, land) in cases {
        let [ours, released] = builds.run(compare, &land)?;
        let count = |results: &Value, index: usize| number(&results["paths"][index]["triangles_generated"]);
        for (index, path) in [(0, "tess"), (1, "mesh")] {
            println!("       {} against {}", count(&ours, index), count(&released, 0));
            let what = format!("{name}: triangles of {path} over the released tess");
            report(&what, count(&ours, index) / count(&released, 0));
        }
    }
    Ok(())
}

fn frames(builds: &Builds) -> Result<()> {
    let ranges = lands::endless("ranges")?;
    let natural = builds.take_turns("profile --no-features --size 1280x720 --flight view --rounds 6", &ranges)?;
    report("a natural frame on ranges", ratio(&natural, |profile| number(&profile["frame_ms"])));
    report("its barriers", number(&natural[0][0]["commands"]["barriers"]));

    let bare = json(orogen("profile --bare --size 1280x720 --flight view --rounds 1").args(&ranges))?;
    report("a bare frame's dispatches", number(&bare["commands"]["dispatches"]));
    report("its barriers", number(&bare["commands"]["barriers"]));
    Ok(())
}

fn flights(builds: &Builds) -> Result<()> {
    std::fs::write(builds.folder.join("low.flight"), FLIGHT)?;
    // The flight is made for this ground, whatever the seed.
    let flow = vec!["flow".into()];
    for options in ["--bare --path tess", "--bare --path mesh", "--style natural"] {
        let fly = "--size 1280x720 --no-features --flight low.flight --frames 1 --rounds 1 --streaming";
        let flown = builds.take_turns(&format!("profile {options} {fly}"), &flow)?;
        let cpu = ratio(&flown, |profile| number(&profile["streaming"]["cpu_ms"]));
        report(&format!("the CPU's work with {options}"), cpu);
    }
    // Over three flights, since a software driver compiles a pipeline at its first draw.
    let natural = "profile --size 1280x720 --no-features --flight low.flight --frames 1 --rounds 3 --streaming";
    let flown = &json(orogen(natural).current_dir(builds.folder))?["streaming"];
    let unevenness = number(&flown["p99_ms"]) / number(&flown["median_ms"]);
    report("its 99th-percentile frame over the median", unevenness);

    for path in ["tess", "mesh"] {
        let audits = [builds.run(&format!("audit --path {path} --size 640x360"), &lands::endless("flow")?)?];
        report(&format!("the largest jump of {path}"), ratio(&audits, |audit| number(&audit["jump_px"])));
    }
    Ok(())
}

fn main() -> Result<()> {
    let released =
        std::env::var_os("OROGEN_BENCH_RELEASED").context("set OROGEN_BENCH_RELEASED to the released program")?;
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let builds = Builds { programs: [env!("CARGO_BIN_EXE_orogen").into(), released], folder: folder.path() };
    triangles(&builds)?;
    frames(&builds)?;
    flights(&builds)?;
    Ok(())
}
