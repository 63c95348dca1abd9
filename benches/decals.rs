//! A settled frame with 10,000 decals against one with none.

#[expect(dead_code, reason = "it uses the library, and not the program")]
mod common;

use std::time::Instant;

use common::report;
use orogen::{Land, Renderer};

const SCENE: &str = "version = 1
terrain = { source = 'perlin' }
camera = { eye = [0, -600, 2200], target = [0, 0, 1200] }
look = { plants = false }
";
/// Each picture is 24 frames.
const PAIRS: usize = 11;

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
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
    let lands = [Land::open(folder.path().join("0.toml"))?, Land::open(folder.path().join("1.toml"))?];
    let (view, mut renderers) = (lands[0].view(), [Renderer::new(&lands[0])?, Renderer::new(&lands[1])?]);
    let [without, with] = [renderers[0].render(&view)?.pixels, renderers[1].render(&view)?.pixels];
    let changed = without.iter().zip(&with).filter(|(a, b)| a != b).count();
    report("the share of the picture that they touch", changed as f64 / with.len() as f64);
    // They take turns at going first, since a machine's speed drifts.
    let mut ratios = Vec::new();
    for pair in 0..PAIRS {
        let mut seconds = [0.0; 2];
        for scene in [pair % 2, 1 - pair % 2] {
            let started = Instant::now();
            renderers[scene].render(&view)?;
            seconds[scene] = started.elapsed().as_secs_f64();
        }
        ratios.push(seconds[1] / seconds[0]);
    }
    ratios.sort_by(f64::total_cmp);
    report("a settled frame with them, over one without", ratios[PAIRS / 2]);
    Ok(())
}
