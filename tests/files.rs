//! Scenes, export and the cache folder, from the command line.

mod common;

use std::collections::HashSet;

use common::{Desk, assert_fails};
use glam::{DVec3, Vec3};
use serde_json::json;

const SCENE: &str = r#"# A valley.
version = 1

[terrain]
source = "valley.r32"
spacing = [2.0, 3]
height_scale = 2.0

[camera]
eye = [0, -5, 40]
target = [0, 0, 0]
size = [32, 18]

[look]
wireframe = true

[settings]
path = "mesh"
morph = false
"#;

fn with_valley(desk: Desk) -> Desk {
    std::fs::create_dir(desk.0.path().join("maps")).unwrap();
    desk.write("maps/valley.r32", [1.0, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat());
    desk.write("maps/scene.toml", SCENE);
    desk
}

#[test]
fn a_scene_reads_the_same_however_it_was_saved_and_options_override_it() {
    let desk = with_valley(Desk::new());
    let clean = desk.json("info maps/scene.toml");
    assert_eq!((&clean["spacing"], &clean["max"]), (&json!([2.0, 3.0]), &json!(8.0)));
    for text in [SCENE.replace('\n', "\r\n"), format!("\u{feff}{SCENE}"), format!("{SCENE}\n\n  \n")] {
        desk.write("maps/other.TOML", text);
        assert_eq!(desk.json("info maps/other.TOML"), clean);
    }
    let overridden = desk.json("info maps/scene.toml --height-scale -1");
    assert_eq!((&overridden["spacing"], &overridden["max"]), (&clean["spacing"], &json!(-1.0)));
}

#[test]
fn a_scene_draws_as_its_options_do() {
    let Some(desk) = Desk::with_gpu().map(with_valley) else { return };
    let options = "maps/valley.r32 --spacing 2,3 --height-scale 2 --eye 0,-5,40 --target 0,0,0 --size 32x18 --path mesh --no-morph";
    for (scene, plain) in [("", "--wireframe"), ("--wireframe=false --path tess", "--path tess")] {
        assert_eq!(
            desk.json(&format!("render maps/scene.toml {scene} -o a.png")),
            desk.json(&format!("render {options} {plain} -o b.png"))
        );
        assert_eq!(desk.picture("a.png"), desk.picture("b.png"));
    }
}

#[test]
fn a_roll_raises_the_horizons_right_end_in_stills_and_flights() {
    let Some(desk) = Desk::with_gpu() else { return };
    desk.write("plain.r32", [0u8; 16]);
    desk.write("level.flight", "version = 1\nkeys = [{ time = 0, eye = [0, 0, 9], target = [0, 1, 9] }]");
    let scene = "version = 1\n[terrain]\nsource = 'plain.r32'\nspacing = 9000\n[camera]\nroll = 20\nsize = [32, 32]";
    desk.write("plain.toml", scene);
    for (options, depth_file, roll) in
        [("--eye 0,0,9 --target 0,1,9", "d.npy", 20.0), ("--flight level.flight --roll -20", "d-0000.npy", -20.0)]
    {
        assert_eq!(desk.json(&format!("render plain.toml --bare {options} --depth d.npy -o a.png"))["roll"], roll);
        let bytes = std::fs::read(desk.0.path().join(depth_file)).unwrap();
        let depths = bytes[128..].as_chunks().0;
        let is_ground = |column: usize| f32::from_le_bytes(depths[16 * 32 + column]).is_finite();
        assert_eq!([is_ground(2), is_ground(29)], [roll < 0.0, roll > 0.0]);
    }
}

#[test]
fn a_mistake_in_a_scene_is_reported_with_its_line_and_key() {
    let desk = with_valley(Desk::new());
    for (from, to, cause) in [
        ("height_scale", "height_scael", "line 7: [terrain] has no key `height_scael`"),
        ("\"mesh\"", "\"voxels\"", "line 18: `path`: invalid value 'voxels'"),
        ("[0, -5, 40]", "[0, -5]", "line 10: `eye`"),
        ("[2.0, 3]", "true", "line 6: `spacing`"),
        ("wireframe = true", "fov = 30", "line 15: `fov` belongs under [camera]"),
        ("[look]", "[looks]", "line 14: `looks`"),
        ("size = [32, 18]", "size = [32, 18", "line 14"),
        ("version = 1", "version = 4\nrivers = 3", "it has version 4"),
        ("version = 1", "", "version = 3"),
    ] {
        desk.write("maps/wrong.toml", SCENE.replace(from, to));
        let output = desk.run("info maps/wrong.toml");
        assert_fails(output.clone(), 1, "maps/wrong.toml");
        assert_fails(output, 1, cause);
    }
}

#[test]
fn every_export_reads_back_as_the_terrain_it_came_from() {
    let desk = Desk::new();
    let probes = "--at 0,0 --at 7,2 --at 30,19 --at 11,20";
    for seed in 1..=3 {
        let (width, height) = (30 + 47 * seed, 20 + 19 * seed);
        let region = format!(
            "--seed {seed} --region -1e7,0,{},{} --step 50,40",
            -10_000_000 + 50 * (width - 1),
            40 * (height - 1)
        );
        desk.json(&format!("export flow {region} -o a.r32"));
        let raw = format!("a.r32 --raw-size {width}x{height} --spacing 50,40 --height-scale 1");
        let expected = desk.json(&format!("info {raw} {probes}"));
        let step = (expected["max"].as_f64().unwrap() - expected["min"].as_f64().unwrap()) / 65_535.0;
        for (source, file, tolerance) in
            [(format!("flow {region}"), "b.tif", 0.0), (raw, "c.tif", 0.0), ("c.tif".into(), "d.png", step)]
        {
            desk.json(&format!("export {source} -o {file}"));
            let got = desk.json(&format!("info {file} {probes}"));
            ["width", "height", "spacing", "assumed"]
                .into_iter()
                .for_each(|key| assert_eq!(got[key], expected[key], "{key} of {file}"));
            let off = |probe: usize| {
                (got["samples"][probe].as_f64().unwrap() - expected["samples"][probe].as_f64().unwrap()).abs()
            };
            assert!(step > 0.0 && (0..4).all(|probe| off(probe) <= tolerance), "{got} for {expected}");
        }
    }
    assert_fails(desk.run("export c.tif -o ./c.tif"), 2, "never written to");
    assert_fails(desk.run("export c.tif --region 1e6,1e6,2e6,2e6 -o e.tif"), 2, "the region holds 0x0");
}

#[test]
fn a_cut_from_a_tile_keeps_its_samples_and_its_place_on_the_map() {
    let desk = Desk::new();
    std::fs::create_dir(desk.0.path().join("parts")).unwrap();
    desk.write("N42E001.hgt", Vec::from_iter((0..121i16).flat_map(|index| (index * index % 97).to_be_bytes())));
    desk.json("export N42E001.hgt --region -1e6,-1e6,100,1e6 -o parts/west.tif");
    desk.json("export N42E001.hgt --region 100,-1e6,1e6,1e6 -o parts/east.tif");
    let [parts, whole] =
        ["parts", "N42E001.hgt"].map(|source| desk.json(&format!("info {source} --at 5,3 --at 6,3 --at 10,10")));
    ["width", "mean", "samples"].into_iter().for_each(|key| assert_eq!(parts[key], whole[key], "{key}"));
    assert!((parts["spacing"][0].as_f64().unwrap() - whole["spacing"][0].as_f64().unwrap()).abs() < 1e-6);
}

#[test]
fn a_streamed_terrain_passes_the_audit_and_the_cache_command_clears_it() {
    let Some(desk) = Desk::with_gpu() else { return };
    desk.json("export perlin --perlin-size 1025 -o land.tif");
    desk.json("audit land.tif --stream --flight all --frames 5 --size 160x90 --validate");
    let used = desk.json("cache");
    assert!(used["terrains"] == 1 && used["bytes"].as_u64() > Some(4 << 20), "{used}");
    assert_eq!(desk.json("cache --clear")["bytes"], 0);
}

#[test]
fn a_tin_is_one_closed_sheet_within_its_error_in_both_formats() {
    let desk = Desk::new();
    let region = "--region 9000000,-600,9002400,600 --step 4";
    desk.json(&format!("export flow {region} -o land.r32"));
    let heights: Vec<f32> = bytemuck::pod_collect_to_vec(&std::fs::read(desk.0.path().join("land.r32")).unwrap());
    let [obj, glb] = ["obj", "glb --texture 0"]
        .map(|format| desk.json(&format!("export flow {region} --error 0.3 -o land.{format}")));
    assert!(obj == glb && obj["triangles"].as_u64() < Some(600 * 300 / 2), "{obj}");

    let text = desk.read("land.obj");
    let lines = |kind| text.lines().filter_map(move |line| line.strip_prefix(kind));
    let triple = |line: &str| DVec3::from_slice(&Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap())));
    let vertices = Vec::from_iter(lines("v ").map(triple));
    let triangles = Vec::from_iter(lines("f ").map(|line| (triple(line) - 1.0).as_uvec3().to_array()));
    let (mut misses, mut edges) = (vec![f64::NAN; heights.len()], HashSet::new());
    for &[a, b, c] in &triangles {
        edges.extend([(a, b), (b, c), (c, a)]);
        let [a, b, c] = [a, b, c]
            .map(|corner| (vertices[corner as usize] - DVec3::new(9e6, -600.0, 0.0)) / DVec3::new(4.0, 4.0, 1.0));
        let (normal, low, high) =
            ((b - a).cross(c - a), a.min(b).min(c).as_usizevec3(), a.max(b).max(c).as_usizevec3());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let index = (300 - y) * 601 + x;
            let point = DVec3::new(x as f64, y as f64, heights[index].into());
            if [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).z >= 0.0) {
                misses[index] = (normal.dot(point - a) / normal.z).abs();
            }
        }
    }
    assert!(misses.iter().all(|&miss| miss <= 0.3001) && misses.iter().any(|&miss| miss > 0.29));
    // Euler's formula for one sheet without holes.
    let open = edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from))).count();
    assert_eq!(vertices.len() + triangles.len(), (edges.len() + open) / 2 + 1);

    let file = std::fs::read(desk.0.path().join("land.glb")).unwrap();
    let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    assert!(file.starts_with(b"glTF") && word(8) == file.len());
    let document: serde_json::Value = serde_json::from_slice(&file[20..20 + word(12)]).unwrap();
    let view = |index: usize| {
        let [offset, length] =
            ["byteOffset", "byteLength"].map(|key| document["bufferViews"][index][key].as_u64().unwrap() as usize);
        &file[28 + word(12) + offset..][..length]
    };
    assert_eq!(document["nodes"][0]["translation"][0], 9_001_200.0);
    assert_eq!(bytemuck::pod_collect_to_vec::<_, [u32; 3]>(view(2)), triangles);
    for (position, vertex) in bytemuck::pod_collect_to_vec::<_, Vec3>(view(0)).into_iter().zip(vertices) {
        assert!(position.as_dvec3().distance(DVec3::new(vertex.x - 9_001_200.0, vertex.z, -vertex.y)) < 1e-3);
    }
    assert!(
        bytemuck::pod_collect_to_vec::<_, Vec3>(view(1)).iter().all(|normal| normal.is_normalized() && normal.y > 0.0)
    );
}

#[test]
fn engines_get_their_sizes_and_formats_and_exaggeration_multiplies_metres() {
    let desk = Desk::new();
    let land = "perlin --perlin-size 40 --height-scale 0.5 --height-offset 100";
    let [plain, steep] =
        ["", "--exaggerate 2"].map(|more| desk.json(&format!("info {land} {more}"))["max"].as_f64().unwrap());
    assert!((steep - 2.0 * plain).abs() < 1e-2);
    desk.json(&format!("export {land} --samples 65 -o a.tif"));
    let expected = desk.json("info a.tif --at 7,50");
    for name in ["a.r16", "a.raw", "a.exr"] {
        let written = desk.json(&format!("export {land} --samples 65 -o {name}"));
        let units = format!("--height-scale={} --height-offset={}", written["height_scale"], written["height_offset"]);
        let read = desk.json(&format!("info {name} {units} --at 7,50"));
        assert_eq!([&read["width"], &read["height"]], [65, 65]);
        assert!(
            (read["samples"][0].as_f64().unwrap() - expected["samples"][0].as_f64().unwrap()).abs() < 0.05,
            "{name}"
        );
    }
    let tallest = |more| {
        desk.json(&format!("export flow --samples 9 {more} -o a.tif"));
        desk.json("info a.tif")["max"].as_f64().unwrap()
    };
    assert_eq!(tallest("--exaggerate 2"), 2.0 * tallest(""));
    assert_fails(desk.run("export flow --overlay a.gpx -o a.stl"), 2, "--overlay goes into the texture");
}
