//! A settled frame with 10,000 decals against one with none.

mod common;

use common::{Targets, json, number, orogen};

const SCENE: &str = "version = 1
terrain = { source = 'perlin' }
camera = { eye = [0, -600, 2200], target = [0, 0, 1200] }
look = { plants = false }
";
const PAIRS: usize = 5;

fn main() -> anyhow::Result<std::process::ExitCode> {
    let (folder, mut targets) = (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, Targets::default());
    image::RgbImage::from_fn(64, 64, |x, y| [4 * x as u8, 4 * y as u8, 90].into()).save(folder.path().join("a.png"))?;
    let decal = |at: i32| {
        format!(
            "[[decals]]\nimage = 'a.png'\ncenter = [{}, {}]\nsize = [9, 6]\nrotation = {}\n",
            at % 100 * 16 - 800,
            at / 100 * 14 - 500,
            at % 360
        )
    };
    std::fs::write(folder.path().join("0.toml"), SCENE)?;
    std::fs::write(folder.path().join("1.toml"), SCENE.to_owned() + &String::from_iter((0..10_000).map(decal)))?;
    // They take turns at going first, since a machine's speed drifts.
    let mut ratios = Vec::new();
    for pair in 0..PAIRS {
        let mut ms = [0.0; 2];
        for scene in [pair % 2, 1 - pair % 2] {
            let profile = json(
                orogen(&format!("profile {scene}.toml --no-features --frames 1 --rounds 15"))
                    .current_dir(folder.path()),
            )?;
            ms[scene] = number(&profile["frame_ms"]) + number(&profile["cpu"]["selection"]);
        }
        println!("{:.1} ms with none, and {:.1} ms with 10,000", ms[0], ms[1]);
        ratios.push(ms[1] / ms[0]);
    }
    ratios.sort_by(f64::total_cmp);
    targets.check("the median of their ratios", ratios[PAIRS / 2], ..=1.05);
    Ok(targets.status())
}
