//! All six paths at equal error and 1280x720, on `flow` and on a grid: `perlin`, or the file that
//! `OROGEN_BENCH_GRID` names. `against_classic.json` is the last result for `flow` on lavapipe;
//! `orogen results` sets yours beside it.

mod common;

use common::{Targets, json, number, orogen};

fn main() -> anyhow::Result<std::process::ExitCode> {
    let (grid, mut targets) = (std::env::var_os("OROGEN_BENCH_GRID").unwrap_or("perlin".into()), Targets::default());
    for (name, terrain, speedup) in [("against_classic", "flow".into(), 10.0), ("against_classic_grid", grid, 5.0)] {
        let results =
            json(orogen("compare --bare --size 1280x720 --paths tess,mesh,classic,cdlod,bintree,tin").arg(terrain))?;
        let saved = format!("{}/{name}.json", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&saved, serde_json::to_string_pretty(&results)?)?;
        std::process::Command::new(env!("CARGO_BIN_EXE_orogen")).args(["results", &saved]).status()?;

        let [tess, mesh, classic] = [0, 1, 2].map(|index| &results["paths"][index]);
        let faster = if number(&tess["frame_ms"]) < number(&mesh["frame_ms"]) { tess } else { mesh };
        let of_classic = |key| number(&faster[key]) / number(&classic[key]);
        targets.check(
            &format!("{}, times as fast as classic", faster["path"]),
            of_classic("frame_ms").recip(),
            speedup..,
        );
        targets.check("its share of classic's triangles", of_classic("triangles"), ..=0.4);
    }
    Ok(targets.status())
}
