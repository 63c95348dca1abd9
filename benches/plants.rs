//! Painting 32 species, placement against the CPU's, and ten times the plants in range.

mod common;

use common::{json, number, orogen, report};

/// Gentle hills, the same in the middle whatever the map's size, at 8 m to a sample.
fn hills(side: i32) -> Vec<u8> {
    let height = |x: i32, y: i32| 40.0 * ((x - side / 2) as f32 / 45.0).sin() * ((y - side / 2) as f32 / 60.0).cos();
    (0..side * side).flat_map(|at| height(at % side, at / side).to_le_bytes()).collect()
}

fn scene(source: &str, species: impl Iterator<Item = String>) -> String {
    let species =
        String::from_iter(species.enumerate().map(|(index, rest)| format!("{{ name = 's{index}', {rest} }},\n")));
    format!(
        "version = 1\nterrain = {{ source = '{source}', spacing = [8, 8] }}\n[[communities]]\nname = 'all'\nspecies = [{species}]"
    )
}

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes);
    let run = |arguments: &str| json(orogen(arguments).current_dir(folder.path()).env("OROGEN_CACHE", folder.path()));
    let profile = |arguments: &str| run(&format!("profile {arguments} --no-features --frames 1 --rounds 6"));

    let mut dabs = Vec::new();
    for (name, side) in [("2km", 257), ("16km", 2049)] {
        let species = (0..32).map(|index| {
            let (kind, radius) =
                (["conifer", "broadleaf", "shrub", "rock"][index / 8], 5.0 * 0.93f64.powi(index as i32));
            format!("kind = '{kind}', radius = {radius}, rules = {{ density = 0.03, noise = [[0.3, 0], [0.7, 2]] }}")
        });
        write(&format!("{name}.r32"), &hills(side))?;
        write(&format!("{name}.toml"), scene(&format!("{name}.r32"), species).as_bytes())?;
        let cost = &profile(&format!("{name}.toml --painting --eye 0,-250,220 --target 0,0,0"))?["painting"];
        println!("32 species on {name}: {cost}");
        report("p99 over the median while painting", number(&cost["p99_ms"]) / number(&cost["median_ms"]));
        dabs.push([number(&cost["dab_ms"]), number(&cost["plots_per_dab"])]);
    }
    report("a dab's time on 64 times the area", dabs[1][0] / dabs[0][0]);
    report("the plots that a dab places there", dabs[1][1] / dabs[0][1]);

    for option in ["", "--cpu"] {
        let placed = run(&format!("scatter 16km.toml --region 0,0,500,500 -o plants.csv {option}"))?;
        println!(
            "{:.1} million points a second on {}",
            number(&placed["candidates_per_second"]) / 1e6,
            placed["device"]
        );
    }

    let mut frames = Vec::new();
    for density in [0.1, 1.0] {
        let tree = format!("kind = 'conifer', radius = 1.5, height = 20, rules = {{ density = {density} }}");
        write("forest.toml", scene("16km.r32", [tree].into_iter()).as_bytes())?;
        let profile = profile("forest.toml --eye 0,-250,260 --target 0,600,0")?;
        println!("A forest of density {density}: {} ms for {}", profile["frame_ms"], profile["plants"]);
        frames.push([number(&profile["frame_ms"]), number(&profile["plants"]["impostors"])]);
    }
    report("plants drawn in the dense forest", frames[1][1]);
    report("its frame over that with a tenth of them", frames[1][0] / frames[0][0]);
    Ok(())
}
