//! Flights, audit, profile, compare and saved results, from the command line.

mod common;
mod films;

use std::process::Stdio;

use common::{Desk, assert_fails};
use serde_json::{Value, json};

const SMALL: &str = "perlin --perlin-size 129 --size 128x72 --validate";

fn median(timing: &Value) -> f64 {
    let [low, median, high] = ["low", "median", "high"].map(|key| timing[key].as_f64().unwrap());
    assert!(low <= median && median <= high, "{timing}");
    median
}

fn names(desk: &Desk) -> Vec<String> {
    let mut names = Vec::from_iter(
        desk.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()),
    );
    names.retain(|name| name != "cache");
    names.sort();
    names
}

#[test]
fn render_numbers_a_flights_frames() {
    let Some(desk) = Desk::with_gpu() else { return };
    let key = |time, x| format!("[[keys]]\ntime = {time}\neye = [{x}, 0, 4000]\ntarget = [0, 5000, 0]\n");
    desk.write("my.flight", format!("version = 1\n{}{}", key(0.0, 0), key(0.05, 900)));
    assert_eq!(desk.json(&format!("render {SMALL} --flight my.flight -o f.png"))["eye"], json!([900.0, 0.0, 4000.0]));
    desk.json(&format!("render {SMALL} --flight zoom --frames 1 -o z.png --depth z.npy"));
    assert_eq!(
        names(&desk),
        ["f-0000.png", "f-0001.png", "f-0002.png", "f-0003.png", "my.flight", "z-0000.npy", "z-0000.png"]
    );
    assert_ne!(desk.picture("f-0000.png"), desk.picture("f-0001.png"));
}

#[test]
fn an_interrupt_leaves_only_whole_files() {
    let Some(desk) = Desk::with_gpu().filter(|_| cfg!(unix)) else { return };
    let mut child =
        desk.command(&format!("render {SMALL} --flight all -o f.png")).stderr(Stdio::null()).spawn().unwrap();
    while names(&desk).len() < 5 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let is_whole_frame = |name: &str| name.starts_with("f-") && desk.picture(name).0 == [128, 72];
    assert!(names(&desk).iter().all(|name| name == ".f.png.job" || is_whole_frame(name)));
}

#[test]
fn audit_passes_within_the_bound_and_exits_with_one_outside_it() {
    let Some(desk) = Desk::with_gpu() else { return };
    let audit = desk.json(&format!("audit {SMALL} --frames 6 -o heat.png"));
    let [p999, worst, jump] =
        [&audit["error_px"]["p999"], &audit["error_px"]["max"], &audit["jump_px"]].map(|px| px.as_f64().unwrap());
    assert!(0.2 < p999 && p999 < worst && audit["holes"] == 0 && 0.0 < jump && jump <= 0.5, "{audit}");
    assert_eq!(desk.picture("heat.png").0, [128, 72]);
    assert_fails(desk.run(&format!("audit {SMALL} --frames 3 --max-error 8 --bound 1")), 1, "out of the bound");
    assert_fails(desk.run(&format!("audit {SMALL} --frames 3 --max-jump 0")), 1, "--max-jump");
}

#[test]
fn profile_accounts_for_every_stage_patch_and_triangle_and_writes_a_trace() {
    let Some(desk) = Desk::with_gpu() else { return };
    for (options, stages) in [
        (
            "--path tess --wireframe",
            vec!["control", "evaluation", "geometry_shader", "rasterisation", "selection", "setup"],
        ),
        ("--path mesh", vec!["mesh", "rasterisation", "selection", "setup", "task"]),
        ("--path classic", vec!["control", "evaluation", "rasterisation", "setup"]),
        ("--path bintree", vec!["bisection", "rasterisation", "setup", "vertex"]),
        ("--path cdlod --wireframe", vec!["rasterisation", "selection", "setup", "vertex"]),
        ("--path tin", vec!["rasterisation", "seams", "setup", "vertex"]),
    ] {
        let profile = desk.json(&format!("profile {SMALL} {options} --flight view --rounds 3 --trace t.json"));
        assert!(
            median(&profile["frame_ms"])
                > median(&profile["passes"]["geometry"]).max(median(&profile["passes"]["shading"]))
        );
        assert_eq!(Vec::from_iter(profile["stages"].as_object().unwrap().keys()), stages);
        for stage in stages.iter().map(|name| &profile["stages"][name]) {
            assert!(stage["estimate"] == true && stage["lost_in_noise"] == (stage["low"].as_f64() <= Some(0.0)));
        }
        let in_stages: f64 = stages.iter().map(|name| median(&profile["stages"][name])).sum();
        assert!((in_stages - median(&profile["passes"]["geometry"])).abs() < 1e-9, "{profile}");
        let (draw, geometry) = (median(&profile["draw_ms"]), median(&profile["passes"]["geometry"]));
        assert!(if options.contains("classic") { draw == geometry } else { draw < geometry }, "{profile}");
        let sizes = &profile["triangle_sizes"];
        let sorted = sizes["counts"].as_array().unwrap().iter().chain([&sizes["off_screen"], &sizes["back_facing"]]);
        assert_eq!(profile["triangles_generated"], sorted.map(|count| count.as_u64().unwrap()).sum::<u64>());
        // Only the mesh shader culls single triangles.
        assert!(profile["triangles"] == profile["triangles_generated"] || options.contains("mesh"), "{profile}");
        let [culled, submitted] =
            [&profile["patches"]["culled"]["shader_frustum"], &profile["patches"]["submitted"]].map(Value::as_u64);
        assert_eq!(Some(0) < culled, stages.iter().any(|stage| ["control", "task"].contains(stage)));
        assert!(culled < submitted && profile["memory_bytes"].as_u64() > Some(1 << 20));

        let trace: Value = serde_json::from_str(&desk.read("t.json")).unwrap();
        let first = |name| trace["traceEvents"].as_array().unwrap().iter().find(|event| event["name"] == name).unwrap();
        let starts = ["waiting", "recording", "geometry", "shading"].map(|name| first(name)["ts"].as_f64().unwrap());
        assert!(starts.is_sorted() && first("geometry")["tid"] != first("recording")["tid"], "{starts:?}");
    }
    let cache = &desk.json(&format!("profile {SMALL} --flight turn --frames 1 --rounds 1"))["cache"];
    assert!(cache["hits"].as_u64() > cache["misses"].as_u64() && cache["tiles_filled"].as_u64() > Some(0), "{cache}");
}

#[test]
fn compare_brings_every_path_to_the_bound_and_its_settings_pass_the_audit() {
    let Some(desk) = Desk::with_every_path() else { return };
    let results = desk.json(&format!("compare {SMALL} --frames 3 --rounds 2 --no-scans"));
    let paths = results["paths"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(paths.iter().map(|row| &row["path"])),
        ["tess", "mesh", "classic", "cdlod", "bintree", "tin"]
    );
    assert!(median(&results["floor_ms"]) > 0.0 && results["winner"].is_null());
    let [same_triangles, same_error] = ["same_triangles", "same_error"].map(|key| &results["answers"][key]);
    // Along a patch's border, mesh also generates a few triangles that have no area.
    let [tess, mesh] = ["tess", "mesh"].map(|path| same_triangles[path]["triangles_generated"].as_u64().unwrap());
    assert!(tess.abs_diff(mesh) * 10 < tess, "{same_triangles}");
    for (path, row) in ["tess", "mesh"].into_iter().zip(paths) {
        assert!(same_triangles[path]["options"].as_str().unwrap().contains("--triangulation=grid"));
        assert_eq!([&same_error[path]["options"], &same_error[path]["ms"]], [&row["options"], &row["geometry_ms"]]);
    }
    for row in paths {
        assert!(row["within_bound"] == true && median(&row["geometry_ms"]) < median(&row["frame_ms"]), "{row}");
        assert!(
            row["error_px"]["p999"].as_f64() > Some(0.8) || row["error_px"]["max"].as_f64() > Some(1.6),
            "too fine: {row}"
        );
        assert!(median(&row["cpu_ms"]) > 0.0 && median(&row["sustained_ms"]) > 0.0, "{row}");
        assert!(row["triangles"].as_u64() <= row["triangles_generated"].as_u64(), "{row}");
        let rate = row["triangles_generated"].as_f64().unwrap() * 1e3 / median(&row["draw_ms"]);
        let [draw, geometry] = ["draw_ms", "geometry_ms"].map(|key| median(&row[key]));
        assert!(if row["path"] == "classic" { draw == geometry } else { draw < geometry }, "{row}");
        assert!((row["triangles_per_second"].as_f64().unwrap() / rate - 1.0).abs() < 1e-9);
        let [path, options] = ["path", "options"].map(|key| row[key].as_str().unwrap());
        assert_eq!(
            desk.json(&format!("audit {SMALL} --frames 3 --bound 1 --path {path} {options}"))["error_px"],
            row["error_px"]
        );
    }
}

#[test]
fn the_summary_is_markdown_within_100_columns_and_no_chart_is_drawn_twice() {
    let Some(desk) = Desk::with_every_path() else { return };
    desk.write("[a].r16", Vec::from_iter((0..1089u16).flat_map(|index| (index % 33 * (index / 33)).to_le_bytes())));
    let options = "--paths tess,mesh --size 64x36 --flight high --frames 1 --rounds 2 --no-scans --sweep switches";
    let text = String::from_utf8(desk.run(&format!("compare [a].r16 {options} -o out")).stdout).unwrap();
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    for part in [r"\[a\].r16", "- On the same triangles", "- At the same error", "| --", "draw: drawing them alone"] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(desk.read("out/index.html").matches("The frame, in ms").count(), 1);
}

#[test]
fn check_needs_no_files_and_writes_its_verdict_and_pictures() {
    let Some(desk) = Desk::with_gpu() else { return };
    let report = desk.json("check --only audit-cliffs-cdlod,normals --validate -o sent");
    let steps = report["steps"].as_array().unwrap();
    assert!(report["draws_rightly"] == true && steps.len() == 2 && steps.iter().all(|step| step["outcome"] == "right"));
    assert_eq!(serde_json::from_str::<Value>(&desk.read("sent/check.json")).unwrap(), report);
    assert!(desk.read("sent/verdict.md").contains("- normals: ") && names(&desk) == ["sent"]);
    assert!(desk.picture(&format!("sent/{}", steps[0]["pictures"][0].as_str().unwrap())).0[0] >= 128);
    assert_fails(desk.run("check --only shadwos"), 2, "shadows");

    // Another check takes the first one's files away, and nobody else's.
    desk.write("sent/pictures/mine.png", "mine");
    assert_eq!(desk.json("check --only normals, -o sent")["steps"].as_array().unwrap().len(), 1);
    assert!(!desk.0.path().join("sent").join(steps[0]["pictures"][0].as_str().unwrap()).exists());
    assert_eq!(desk.read("sent/pictures/mine.png"), "mine");
    desk.write("verdict.md", "mine");
    assert_fails(desk.run("check --only normals -o ."), 1, "already holds verdict.md");
    assert_eq!(desk.read("verdict.md"), "mine");
}

#[test]
#[ignore = "it takes minutes on a software rasteriser"]
fn the_whole_check_passes_and_gives_both_answers() {
    let Some(desk) = Desk::with_every_path() else { return };
    let report = desk.json("check --validate");
    assert!(report["steps"].as_array().unwrap().iter().all(|step| step["outcome"] == "right"), "{report}");
    assert!(["same_triangles", "same_error"].iter().all(|key| median(&report["answers"][key]["ratio"]) > 0.0));
    desk.json("results orogen-check/compare");
}

#[test]
fn a_path_ties_with_itself() {
    let Some(desk) = Desk::with_gpu() else { return };
    let results = desk.json(&format!("compare {SMALL} --paths tess,tess --as-set --flight view --rounds 41"));
    assert!(results["winner"].is_null() && results["conclusion"][0].as_str().unwrap().contains("tie"), "{results}");
    assert!(results["control"]["path"] == "tess" && results["noise_floor"].as_f64() > Some(0.0));
    assert_eq!(results["paths"][0]["round_ms"].as_array().unwrap().len(), 41);
}

#[test]
fn the_report_is_self_contained_keeps_names_as_text_and_checks_for_regressions() {
    let Some(desk) = Desk::with_gpu() else { return };
    let name = if cfg!(windows) { "=a&b.r16" } else { "=<b>&.r16" };
    desk.write(name, Vec::from_iter((0..1089u16).flat_map(|index| (index % 33 * (index / 33)).to_le_bytes())));
    let sweeps = "--sweep error,edge,size --sweep-limit 0";
    let saved = desk.json(&format!("compare {name} --paths tess,mesh --shading forward --size 64x36 --flight high --frames 2 --rounds 6 {sweeps} -o out"));
    assert_eq!(saved["sweeps"][2]["steps"][0]["label"], "640x360");

    let page = desk.read("out/index.html");
    assert!(page.matches("src=\"data:image/png").count() == 6 && page.matches("src=\"").count() == 6);
    // The verdict comes first, in a sentence and a chart.
    let chart = desk.read("out/verdict.svg");
    assert!(chart.contains("mesh is faster") && page.matches("The frame, in ms").count() == 1);
    for (index, words) in ["On the same triangles", "At the same error", "with triangles of"].into_iter().enumerate() {
        assert!(saved["conclusion"][index].as_str().unwrap().contains(words) && page.contains(words));
    }
    assert!(page.find(&chart).unwrap() < page.find("<table").unwrap() && page.matches("\"histogram\"").count() == 2);
    let sizes = saved["mesh_over_tess"]["by_triangle_size"].as_array().unwrap();
    assert!(
        sizes.len() > 2
            && sizes.is_sorted_by(|a, b| a["pixels_per_triangle"].as_f64() < b["pixels_per_triangle"].as_f64())
    );
    assert!(saved["name"] == "out" && saved["shader_hash"].as_str().unwrap().len() == 8);
    assert_eq!(saved["workarounds"].to_string().contains("batches"), saved["device"].to_string().contains("llvmpipe"));
    assert!(
        !page.contains(name) && page.contains("&amp;") && page.contains("software rasteriser") == saved["software"]
    );
    let table = desk.read("out/results.csv");
    assert!(
        table.lines().count() == 1 + 2 * 4 && table.lines().skip(1).all(|line| line.contains(&format!(",'{name},"))),
        "{table}"
    );

    let altered = |file, change: fn(&mut Value)| {
        let mut results = saved.clone();
        change(&mut results);
        desk.write(file, results.to_string());
        desk.run(&format!("results out {file} --check"))
    };
    assert!(altered("same.json", |_| ()).status.success());
    assert_fails(
        altered("slow.json", |it| it["paths"][1]["frame_ms"] = json!({ "median": 9e3, "low": 8e3, "high": 9e3 })),
        1,
        "mesh is",
    );
    assert!(
        altered("noisy.json", |it| it["paths"][1]["frame_ms"] = json!({ "median": 9e3, "low": 0.0, "high": 9e3 }))
            .status
            .success()
    );
    altered("named.json", |it| {
        it["name"] = "<script>".into();
        it["noise_floor"] = 0.into();
        it["paths"][0]["stages"]["evaluation"] =
            json!({ "median": 9e3, "low": 8e3, "high": 9e3, "estimate": true, "lost_in_noise": false });
    });
    let differences = &desk.json("results out named.json -o runs")["runs"][1]["differences"];
    let clear = Vec::from_iter(differences.as_array().unwrap().iter().filter(|part| part["clear"] == true));
    assert!(clear.len() == 1 && clear[0]["path"] == "tess" && clear[0]["name"] == "evaluation", "{differences}");
    let runs = desk.read("runs/index.html");
    assert!(runs.contains("&lt;script&gt;") && !runs.contains("<script>") && runs.contains("<svg"));
    assert_fails(desk.run("results out same.json -o ./out"), 2, "would lose its own page");

    assert_fails(altered("other.json", |it| it["workload"] = "flow".into()), 1, "cannot check");
    assert_fails(altered("new.json", |it| it["version"] = 9.into()), 1, "new.json: it has version 9");
}

#[test]
fn stored_results_still_open() {
    let desk = Desk::new();
    for text in [include_str!("results/results-1.json"), include_str!("../benches/against_classic.json")] {
        desk.write("old.json", text);
        let runs = &desk.json("results old.json old.json -o old.html")["runs"];
        assert!(runs[0]["results"]["paths"][2]["path"] == "classic" && runs[1]["differences"][1]["name"] == "geometry");
        assert!(desk.read("old.html").contains("rasterisation"));
    }
}

#[test]
fn variations_are_timed_against_the_path_itself_and_streaming_against_loaded_views() {
    let Some(desk) = Desk::with_gpu() else { return };
    let options =
        "--paths mesh,classic --as-set --flight low --frames 1 --rounds 2 --sweep switches,meshlet,distance,patch";
    let results = desk.json(&format!("compare --size 96x54 {options} -o out"));
    let steps = |sweep: usize| results["sweeps"][sweep]["steps"].as_array().unwrap();
    assert_eq!([0, 1, 2, 3].map(|sweep| steps(sweep).len()), [7, 13, 2, 4]);
    assert!(steps(3)[3]["paths"][0]["options"].as_str().unwrap().contains("--patch-cells=64"));
    for (sweep, label) in [(0, "--no-horizon-culling"), (2, "--view-distance=200000")] {
        let [base, changed] = [0, 1].map(|step| &steps(sweep)[step]["paths"][0]);
        assert!(steps(sweep)[1]["label"] == label && changed["triangles"].as_u64() > base["triangles"].as_u64());
        assert!(
            median(&base["ratio"]) == 1.0
                && changed["within_bound"] == true
                && desk.read("out/index.html").contains(label)
        );
    }

    desk.write("fast.flight", "version = 1\nkeys = [{time = 0, eye = [0,0,4e3], target = [0,1e3,3e3]}, {time = 0.5, eye = [0,3e4,4e3], target = [0,3.1e4,3e3]}]");
    let flown = &desk.json("profile --size 96x54 --flight fast.flight --frames 1 --rounds 1 --streaming")["streaming"];
    assert!(flown["frames"] == 31 && flown["frames_that_fill_tiles"].as_u64() > Some(3), "{flown}");
    assert!(flown["stalls"].as_object().unwrap().values().all(|count| count == 0) && median(&flown["cpu_ms"]) > 0.0);
}

#[test]
fn compiled_pipelines_are_kept_and_a_damaged_file_is_replaced() {
    let Some(desk) = Desk::with_gpu() else { return };
    let render = || desk.json("render --size 32x18 --validate -o a.png");
    render();
    let file = desk.0.path().join("cache").read_dir().unwrap().next().unwrap().unwrap().path();
    let kept = std::fs::read(&file).unwrap();
    std::fs::write(&file, &kept[..kept.len() - 5]).unwrap();
    render();
    assert!(std::fs::read(&file).unwrap().len() >= kept.len());
    assert_eq!(std::fs::read(&file).unwrap()[..32], kept[..32]);
    desk.json("cache --clear");
    assert!(!file.exists());
}
