//! tess and mesh against classic at equal error and 1280x720: on `flow`, on real ground and on a rough fractal grid.
//! `flow` has all six paths.
//!
//! `against_classic.json` is a result for `flow` on lavapipe; `orogen results` sets yours beside it.

mod common;
#[path = "common/lands.rs"]
mod lands;

use std::path::Path;

use anyhow::Result;
use common::{json, number, orogen, report};

const THREE_PATHS: &str = "--paths=tess,mesh,classic";
const ALL_PATHS: &str = "--paths=tess,mesh,classic,cdlod,bintree,tin";

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let cases = [
        ("flow", lands::endless("flow")?, ALL_PATHS),
        ("grid", lands::real()?, THREE_PATHS),
        ("rough", lands::rough()?, THREE_PATHS),
    ];
    for (name, land, paths) in cases {
        let results = json(orogen("compare --bare --size 1280x720 --no-scans").args(land).arg(paths))?;
        let saved = folder.join(format!("against_classic_{name}.json"));
        std::fs::write(&saved, serde_json::to_string_pretty(&results)?)?;
        std::process::Command::new(env!("CARGO_BIN_EXE_orogen")).arg("results").arg(saved).status()?;

        let [tess, mesh, classic] = [0, 1, 2].map(|index| &results["paths"][index]);
        let faster = if number(&tess["frame_ms"]) < number(&mesh["frame_ms"]) { tess } else { mesh };
        let of_classic = |key| number(&faster[key]) / number(&classic[key]);
        let what = format!("{name}: {}, times as fast as classic", faster["path"]);
        report(&what, of_classic("frame_ms").recip());
        report("its share of classic's triangles", of_classic("triangles_generated"));
    }
    Ok(())
}
