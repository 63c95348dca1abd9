//! The commands, their output and their failures.

mod common;

use common::{Desk, assert_fails};
use serde_json::json;

#[test]
fn info_reports_what_was_read() {
    let desk = Desk::new();
    std::fs::write(desk.0.path().join("a.r32"), [1.0, f32::NAN, 3.0, -4.0, 5.0, 10.0].map(f32::to_le_bytes).concat())
        .unwrap();
    let info = desk.json("info a.r32 --raw-size 3x2 --spacing 2,5 --height-offset -1 --at 2,1 --at=1,0");
    let expected = json!({
        "width": 3, "height": 2, "spacing": [2.0, 5.0], "min": -5.0, "max": 9.0, "mean": 2.0, "voids": 1, "samples": [9.0, null],
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&info[key], value, "{key}"));

    let [one, same, other] = [1, 1, 2].map(|seed| desk.json(&format!("info perlin --perlin-size 65 --seed {seed}")));
    assert!(one["width"] == 65 && one == same && one["mean"] != other["mean"]);
}

#[test]
fn render_writes_the_picture_and_depth_that_the_camera_implies() {
    let Some(desk) = Desk::with_gpu() else { return };
    std::fs::write(desk.0.path().join("flat.r32"), [-20f32; 9].map(f32::to_le_bytes).concat()).unwrap();
    let view = "flat.r32 --spacing 50 --eye -50,50,80 --target=-50,50,-20 --fov 40 --size 40x30 --no-plants --no-displacement --validate";
    let result = desk.json(&format!("render {view} --path mesh -o a.png --depth a.npy"));
    assert!(
        result["path"] == "mesh"
            && result["triangles"].as_u64() > Some(0)
            && result["counters"]["task"].as_u64() > Some(0)
    );
    assert_eq!(desk.picture("a.png").0, [40, 30]);

    // From straight above its north-west corner, the grid fills the lower right quarter.
    let npy = std::fs::read(desk.0.path().join("a.npy")).unwrap();
    assert!(String::from_utf8_lossy(&npy[..128]).contains("'shape': (30, 40)") && npy.len() == 128 + 40 * 30 * 4);
    for (index, bytes) in npy[128..].chunks(4).enumerate() {
        let depth = f32::from_le_bytes(bytes.try_into().unwrap());
        assert!(if index % 40 >= 20 && index / 40 >= 15 {
            (depth - 100.0).abs() < 1e-3
        } else {
            depth == f32::INFINITY
        });
    }

    desk.json(&format!("render {view} -o a.exr"));
    let header = exr::meta::MetaData::read_from_file(desk.0.path().join("a.exr"), true).unwrap().headers.remove(0);
    assert_eq!((header.layer_size.0, header.layer_size.1, header.channels.list.len()), (40, 30, 3));
}

#[test]
fn auto_takes_back_what_a_scene_has_set() {
    let Some(desk) = Desk::with_gpu() else { return };
    desk.write(
        "a.toml",
        "version = 3\ncamera = { eye = [1, 2, 3000] }\nterrain = { source = 'perlin', perlin_size = 9 }",
    );
    let eye = |arguments: &str| desk.json(&format!("render {arguments} --bare --size 8x8 -o a.png"))["eye"].clone();
    assert_eq!(eye("a.toml"), json!([1.0, 2.0, 3000.0]));
    assert_eq!(eye("a.toml --eye auto"), eye("perlin --perlin-size 9"));
}

#[test]
fn nonsense_options_are_wrong_usage() {
    let desk = Desk::new();
    for (arguments, cause) in [
        ("render -o a.png --size 0x5", "1 to 16384"),
        ("render -o a.png --eye 1,2", "X,Y,Z"),
        ("render -o a.png --max-error nan", "0.01 to 1000"),
        ("render -o a.png --max-error -1", "0.01 to 1000"),
        ("render -o a.png --path voxels", "tess, mesh"),
        ("render -o a.png --path classic --lod error", "--lod edge"),
        ("render -o a.png --path tin --lod edge", "--lod error"),
        ("export -o a.tif --error 2", ".glb"),
        ("render -o a.png --eye 1,2,3 --target 1,2,3", "same point"),
        ("render -o a.jpg", ".png or .exr"),
        ("render -o a.png --flight lo", "ground, low"),
        ("render -o a.png --frames 5", "--flight"),
        ("info perlin --perlin-size 4098", "4097"),
        ("info perlin --perlin-size 9 --at 9,0", "outside the grid"),
    ] {
        assert_fails(desk.run(arguments), 2, cause);
    }
}

#[test]
fn failures_say_what_to_do_and_leave_no_file() {
    let desk = Desk::new();
    assert_fails(desk.run("render absent.hgt -o a.png"), 1, "absent.hgt");
    assert_fails(desk.run("render -o no/such/folder.png"), 1, "cannot write no/such/folder.png");
    let without_driver = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|variable| (variable, "none.json"));
    assert_fails(desk.command("render -o a.png").envs(without_driver).output().unwrap(), 1, "no Vulkan driver");
    if cfg!(target_os = "linux") {
        assert_fails(desk.run(""), 1, "orogen render");
    }
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 0);

    let Some(desk) = Desk::with_gpu() else { return };
    assert_fails(desk.run("render -o a.png --device voodoo"), 1, "There is 0 (");
}

#[test]
fn supersampling_keeps_the_size_and_the_depth_and_smooths_the_picture() {
    let Some(desk) = Desk::with_gpu() else { return };
    let [plain, smooth] = [1, 3].map(|samples| {
        desk.json(&format!(
            "render perlin --perlin-size 65 --bare --size 64x36 --supersample {samples} -o a.png --depth {samples}.npy"
        ));
        let (size, bytes) = desk.picture("a.png");
        assert_eq!(size, [64, 36]);
        bytes.iter().zip(&bytes[3 * 64..]).map(|(above, below)| u64::from(above.abs_diff(*below)).pow(2)).sum::<u64>()
    });
    let [one, three] = ["1.npy", "3.npy"].map(|name| std::fs::read(desk.0.path().join(name)).unwrap());
    assert!(smooth < plain && one == three, "{smooth} {plain}");
}

#[test]
fn every_command_has_an_example_and_completes() {
    let desk = Desk::new();
    let text = |arguments: &str| String::from_utf8(desk.run(arguments).stdout).unwrap();
    let (help, script) = (text("--help"), text("completions bash"));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.starts_with("  help"));
    let commands = Vec::from_iter(
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()),
    );
    assert!(commands.len() > 10 && script.contains("--max-error"));
    for command in commands {
        assert!(
            text(&format!("{command} --help")).contains(&format!("\n  orogen {command} ")) && script.contains(command),
            "{command}"
        );
    }
}
