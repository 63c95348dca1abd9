//! No command costs its user a file, or an edit.
#![cfg(unix)]

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use common::{Desk, assert_fails};

const SCENE: &str = "version = 1
terrain = { source = 'ground.png', spacing = [100, 100], height_scale = 0.1 }
drape = { file = 'drape.png' }
decals = [{ image = 'decal.png', center = [0, 0], size = [9, 9] }]
";
const IMAGES: [&str; 3] = ["ground.png", "drape.png", "decal.png"];

/// With a scene that has eight communities to paint, `c0` to `c7`.
fn furnish(desk: Desk) -> Desk {
    let community =
        |n| format!("[[communities]]\nname = 'c{n}'\nspecies = [{{ name = 's{n}', kind = 'rock', radius = 4 }}]\n");
    desk.write("a.toml", SCENE.to_owned() + &String::from_iter((0..8).map(community)));
    for name in IMAGES.iter().chain(&["mask.png"]) {
        image::GrayImage::from_fn(9, 9, |x, y| [(20 * x + y) as u8].into()).save(desk.0.path().join(name)).unwrap();
    }
    desk
}

#[test]
fn an_export_spares_what_it_does_not_read_and_reads_back_as_it_was_written() {
    let desk = furnish(Desk::new());
    desk.write("a.vrt", "<VRTDataset><SourceFilename relativeToVRT='1'>mask.png</SourceFilename></VRTDataset>");
    desk.write("old.tif.aux.xml", "<PAMDataset><Scale>0.1</Scale></PAMDataset>");
    fs::create_dir(desk.0.path().join("tiles")).unwrap();
    desk.json("export a.toml -o tiles/a.tif");
    for (arguments, cause) in [
        ("a.toml --drape a.vrt -o mask.png", "is the input"),
        ("perlin --perlin-size 9 --content a.toml -o ground.png", "is the input"),
        ("a.toml -o old.tif", "old.tif.aux.xml would be taken"),
        ("tiles -o tiles/b.tif", "would become a tile"),
    ] {
        assert_fails(desk.run(&format!("export {arguments}")), 2, cause);
    }
}

#[test]
fn no_command_writes_over_an_input_by_any_spelling_or_link() {
    let Some(desk) = Desk::with_gpu().map(furnish) else { return };
    let folder = desk.0.path();
    fs::create_dir(folder.join("sub")).unwrap();
    let before = IMAGES.map(|name| fs::read(folder.join(name)).unwrap());
    for (index, input) in IMAGES.iter().enumerate() {
        let (soft, hard) = (format!("soft{index}.png"), format!("hard{index}.png"));
        symlink(input, folder.join(&soft)).unwrap();
        fs::hard_link(folder.join(input), folder.join(&hard)).unwrap();
        let commands = [
            "render a.toml --size 32x18 -o",
            "audit a.toml --size 32x18 -o",
            "export a.toml -o",
            "paint a.toml --community c0 --region=0,0,9,9 --export",
        ];
        let spellings = [input.to_string(), format!("sub/../{input}"), soft, hard];
        for (command, output) in commands.iter().zip(spellings.iter().cycle().skip(index)) {
            assert_fails(desk.run(&format!("{command} {output}")), 2, "never written to");
        }
    }
    assert_fails(desk.run("render ground.png --drape mask.png -o ./mask.png"), 2, "never written to");
    assert!(before == IMAGES.map(|name| fs::read(folder.join(name)).unwrap()));
    assert_eq!(desk.drafts(), 0);
}

#[test]
fn saving_through_a_link_keeps_the_link_and_the_mode() {
    let desk = furnish(Desk::new());
    let (scene, link) = (desk.0.path().join("a.toml"), desk.0.path().join("link.toml"));
    symlink("a.toml", &link).unwrap();
    fs::set_permissions(&scene, Permissions::from_mode(0o640)).unwrap();
    desk.json("paint link.toml --community c0 --import mask.png");
    assert!(link.is_symlink() && desk.read("a.toml").contains("[[painted]]"));
    assert_eq!(scene.metadata().unwrap().mode() & 0o777, 0o640);

    fs::set_permissions(&scene, Permissions::from_mode(0o440)).unwrap();
    assert_fails(desk.run("paint link.toml --community c1 --import mask.png"), 1, "read-only");
}

#[test]
fn many_paints_at_once_all_keep_their_strokes() {
    let desk = furnish(Desk::new());
    let paint =
        |n| desk.command(&format!("paint a.toml --community c{n} --import mask.png")).stdout(Stdio::null()).spawn();
    for child in Vec::from_iter((0..8).map(paint)) {
        assert!(child.unwrap().wait().unwrap().success());
    }
    assert_eq!(desk.read("a.toml").matches("[[painted]]").count(), 8);
}

#[test]
fn a_signal_leaves_no_draft_and_the_draft_of_a_killed_writer_goes_with_the_next() {
    let desk = Desk::new();
    desk.write("a.r32", "before");
    for (signal, number, drafts_left) in [("TERM", 15, 0), ("HUP", 1, 0), ("KILL", 9, 1)] {
        let mut command = desk.command("export flow --step 0.5 -o a.r32");
        // SAFETY: `signal` may be called between fork and exec. The test itself may run under nohup.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGHUP, libc::SIG_DFL))) };
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let is_writing = |entry: fs::DirEntry| entry.metadata().is_ok_and(|file| file.is_file() && file.len() > 6);
        while !desk.0.path().read_dir().unwrap().flatten().any(is_writing) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!((desk.read("a.r32").as_str(), desk.drafts()), ("before", drafts_left));
    }
    desk.json("export flow --step 9000 -o a.r32");
    assert_eq!(desk.drafts(), 0);
}

#[test]
fn clearing_a_cache_that_cannot_be_changed_says_why_and_fails() {
    const NOBODY: u32 = 65_534;
    let desk = Desk::new();
    let (folder, cache) = (desk.0.path(), desk.0.path().join("cache"));
    fs::create_dir(&cache).unwrap();
    desk.write("cache/0.orogen-part", "half a grid");
    // A copy, since another user may not reach the built one.
    Command::new("cp").args([env!("CARGO_BIN_EXE_orogen"), "orogen"]).current_dir(folder).status().unwrap();
    let mut command = Command::new(folder.join("orogen"));
    if folder.metadata().unwrap().uid() == 0 {
        command.uid(NOBODY);
    }
    let set_mode = |path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    set_mode(folder, 0o755);
    set_mode(&cache, 0o555);
    let output = command.args(["cache", "--clear"]).env("OROGEN_CACHE", &cache).output().unwrap();
    set_mode(&cache, 0o755);
    assert_fails(output, 1, "Permission denied");
}

#[test]
fn a_mesh_resolves_small_edits_and_an_export_says_what_it_drops() {
    let desk = Desk::new();
    desk.write("plain.r32", [0f32; 9].map(f32::to_le_bytes).concat());
    desk.write(
        "a.toml",
        "version = 1
        terrain = { source = 'plain.r32', spacing = [500, 500] }
        sculpts = [{ tool = 'raise', points = [[130, 210]], radius = 20, height = 0.4 }]
        holes = [{ center = [0, 0], radius = 5 }]",
    );
    let warnings = |arguments: &str| {
        let output = desk.run(&format!("export a.toml {arguments}"));
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let for_mesh = warnings("-o a.obj");
    assert!(for_mesh.contains("leaves out the scene's holes") && !for_mesh.contains("blur"), "{for_mesh}");
    let obj = desk.read("a.obj");
    let heights = obj.lines().filter(|line| line.starts_with("v ")).map(|line| line.rsplit(' ').next().unwrap());
    let top = heights.map(|height| height.parse::<f64>().unwrap()).fold(0.0, f64::max);
    assert!((0.38..=0.4001).contains(&top) && obj.lines().count() < 2000, "{top}");

    assert!(warnings("-o a.tif").contains("--step 5 --region 110,190,150,230"));
    assert!(warnings("-o a.obj --error 1").contains("may be lost"));
}

#[test]
fn an_export_spares_the_inputs_that_it_does_not_read() {
    let desk = furnish(Desk::new());
    let folder = desk.0.path();
    fs::create_dir_all(folder.join("tiles/notes")).unwrap();
    desk.write("tiles/a.asc", "ncols 2 nrows 2 xllcorner 0 yllcorner 0 cellsize 9 1 2 3 4");
    for copy in ["tiles/notes/map.png", "bark.png"] {
        fs::copy(folder.join("mask.png"), folder.join(copy)).unwrap();
    }
    desk.write("tree.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "bark.png"}]}"#);
    desk.write("b.toml", "version = 3\nterrain.source = 'tiles'\nobjects = [{ model = 'tree.gltf', center = [0, 0] }]");
    for output in ["bark.png", "tiles/notes/map.png"] {
        assert_fails(desk.run(&format!("export b.toml -o {output}")), 2, "never written to");
        assert_fails(
            desk.run(&format!("paint b.toml --community woods --region 0,0,9,9 --export {output}")),
            2,
            "never",
        );
    }
    assert_fails(desk.run("export tiles --drape mask.png -o mask.png"), 2, "never written to");
}

#[test]
fn the_default_export_of_endless_land_holds_its_edits_wherever_and_however_small() {
    let desk = Desk::new();
    for (x, radius) in [(90_000, 400), (500, 4)] {
        let hill = format!("{{ tool = 'raise', points = [[{x}, 7]], radius = {radius}, height = 9000 }}");
        desk.write("a.toml", format!("version = 3\nterrain.octaves = 1\nsculpts = [{hill}]"));
        desk.json("export a.toml -o a.tif");
        assert!(desk.json("info a.tif")["max"].as_f64().unwrap() > 8500.0, "{x}");
    }
}

#[test]
fn a_file_that_is_replaced_by_one_of_the_same_size_and_date_is_read_again() {
    let desk = Desk::new();
    for height in [400f32, 900.0] {
        let mut heights = vec![0f32; 300 * 300];
        heights[5000] = height;
        desk.write("a.r32", bytemuck::cast_slice(&heights));
        let file = fs::File::options().write(true).open(desk.0.path().join("a.r32")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_eq!(desk.json("info a.r32 --stream")["max"], f64::from(height));
    }
}
