//! Trying a change of shaders: `compare --against` and `shaders`.

mod common;

use common::{Desk, assert_fails};
use serde_json::Value;

const COMPARE: &str = "compare perlin --perlin-size 129 --size 128x72 --validate --frames 1 --flight high";

/// Puts one of the built-in files into the folder `mine`, with a piece of it replaced. Returns that piece's line.
fn change(desk: &Desk, file: &str, before: &str, after: &str) -> usize {
    let text = std::fs::read_to_string(format!("{}/glsl/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let name = format!("mine/{file}");
    std::fs::create_dir_all(desk.0.path().join(&name).parent().unwrap()).unwrap();
    desk.write(&name, text.replace(before, after));
    text[..text.find(before).unwrap()].lines().count()
}

#[test]
fn changed_shaders_run_beside_the_built_in_ones_and_are_audited() {
    let Some(desk) = Desk::with_gpu() else { return };
    change(
        &desk,
        "tess/patch.tese",
        "emit_vertex(displaced(world), uv);",
        "emit_vertex(world + vec3(0.0, 0.0, 400.0), uv);",
    );
    let results = desk.json(&format!("{COMPARE} --paths tess,cdlod --as-set --rounds 1 --against mine -o out"));
    let rows = results["paths"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["path"])), ["tess", "tess@mine", "cdlod", "cdlod@mine"]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["within_bound"])), [true, false, true, true]);
    assert!(rows[1]["shader_hash"].is_string() && rows[1]["shader_hash"] != results["shader_hash"]);
    assert!(results["warnings"].as_array().unwrap().contains(&"cdlod@mine runs the same shaders as cdlod".into()));
    assert_eq!(desk.json("results out")["runs"][0]["results"]["paths"][1]["path"], "tess@mine");
}

#[test]
fn a_file_as_windows_saves_it_is_no_change() {
    let Some(desk) = Desk::with_gpu() else { return };
    change(&desk, "common/patch.glsl", "\n", "\r\n");
    desk.write("mine/common/patch.glsl", format!("\u{feff}{}", desk.read("mine/common/patch.glsl")));
    let results = desk.json(&format!("{COMPARE} --path tess --as-set --rounds 1 --against mine"));
    assert_eq!(results["paths"][1]["shader_hash"], results["shader_hash"]);
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    for (file, before, after, cause) in [
        ("tess/patch.tese", "emit_vertex(displaced(world), uv);", "oops;", "tess/patch.tese:LINE"),
        ("mesh/payload.glsl", "return 2 + size_of", "return oops + size_of", "mesh/payload.glsl:LINE"),
        ("shared/geometry.glsl", "TILE_CELLS = 64", "TILE_CELLS = 32", "rebuild to change it"),
        ("shading/fullscreen.vert", "#version 460", "#version 460\n#include \"../boxes/box_set.glsl\"", "must bind"),
    ] {
        let desk = Desk::new();
        let line = change(&desk, file, before, after);
        assert_fails(desk.run("compare --against mine"), 1, &cause.replace("LINE", &line.to_string()));
    }
}

#[test]
fn a_wrong_folder_or_a_missing_compiler_says_what_to_do() {
    let desk = Desk::new();
    assert_fails(desk.run("compare --against mine"), 1, "cannot use the shaders in mine");
    desk.write("patch.tese", "");
    assert_fails(desk.run("shaders --against ."), 1, "as in tess/patch.tese");
    change(&desk, "tess/patch.vert", "void main", "void  main");
    let without_compiler = desk.command("compare --against mine").env("OROGEN_GLSLC", "nowhere").output().unwrap();
    assert_fails(without_compiler, 1, "which comes with shaderc");
}

#[test]
fn shaders_lists_each_pipeline_and_the_changed_ones_again() {
    let Some(desk) = Desk::with_every_path() else { return };
    change(&desk, "mesh/patch.task", "void main", "void  main");
    let pipelines = |options: &str, stage: &str| {
        let listed = desk.json(&format!("shaders --validate {options}"));
        let has_stage = |executable: &&Value| executable["stages"].as_array().unwrap().contains(&stage.into());
        let with_stage = listed["executables"].as_array().unwrap().iter().filter(has_stage);
        Vec::from_iter(with_stage.map(|executable| executable["pipeline"].as_str().unwrap().to_owned()))
    };
    let tasks = pipelines("--bare --against mine", "task");
    assert!(tasks.len() == 2 && tasks[1] == format!("{} @mine", tasks[0]), "{tasks:?}");
    assert!(pipelines("--bare --path tess", "task").is_empty());
    assert!(pipelines("--path tess", "fragment").iter().any(|name| name.contains("natural/land.frag")));
}
