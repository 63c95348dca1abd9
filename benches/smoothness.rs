//! Frames while tiles load, the CPU's share, the cost of seeing further, and the time to start.

mod common;

use std::time::Instant;

use common::{json, number, orogen, report};

/// Level and straight at 6 km a second, high over the peaks so that the views cost about the same.
const FLIGHT: &str = "version = 1
keys = [
  { time = 0, eye = [-14000, 8000, 5000], target = [-13000, 10000, 3700] },
  { time = 3, eye = [-5900, 24200, 5000], target = [-4900, 26200, 3700] },
]";

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    std::fs::write(folder.path().join("fast.flight"), FLIGHT)?;
    let run = |arguments: &str| {
        // Mesa and NVIDIA keep shader caches of their own, and a cold start has none.
        let caches =
            ["OROGEN_CACHE", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"].map(|name| (name, folder.path()));
        json(orogen(arguments).current_dir(folder.path()).envs(caches))
    };

    for start in ["cold", "warm"] {
        let started = Instant::now();
        run("render --bare -o first.png")?;
        println!("A {start} start to the first loaded frame: {:.2} s", started.elapsed().as_secs_f64());
    }
    for path in ["tess", "mesh"] {
        let flown = &run(&format!(
            "profile --bare --path {path} --flight fast.flight --frames 1 --rounds 3 --streaming"
        ))?["streaming"];
        println!("{path}: {flown}");
        report(
            "p99 while loading over the loaded median",
            number(&flown["p99_ms"]) / number(&flown["loaded_median_ms"]),
        );
        report("CPU ms a frame, with warm caches", number(&flown["cpu_warm_ms"]));
        let stalls = ["allocations", "pipelines", "idle_waits"].map(|kind| number(&flown["stalls"][kind]));
        report("allocations, new pipelines and idle waits", stalls.iter().sum());
    }
    let steps = &run("compare --bare --paths tess,mesh --as-set --frames 3 --sweep distance")?["sweeps"][0]["steps"];
    for index in [0, 1] {
        let [near, far] = [0, 1].map(|step| &steps[step]["paths"][index]);
        let what = format!("{}'s geometry time at four times the view distance", near["path"]);
        report(&what, number(&far["geometry_ms"]) / number(&near["geometry_ms"]));
    }
    Ok(())
}
