//! Plants, painting and images, through the command line.

mod common;

use common::{Desk, assert_fails};

const SCENE: &str = "version = 1
[terrain]
source = 'field.r32'
spacing = [400, 400]
[[communities]]
name = '=wood, \"old\"'
species = [{ name = 'fir', kind = 'conifer', radius = 3 }]
[[communities]]
name = 'rocks'
rules = { density = 0 }
species = [{ name = 'block', kind = 'rock', radius = 4 }]
";

fn furnish(desk: Desk) -> Desk {
    desk.write("field.r32", [7f32; 4].map(f32::to_le_bytes).concat());
    desk.write("a.toml", SCENE);
    image::GrayImage::from_fn(40, 40, |x, y| [255 * u8::from(x < 20 && y < 20)].into())
        .save(desk.0.path().join("nw.png"))
        .unwrap();
    desk
}

type Row = (String, String, f64, f64, f64, f64, f64, f64);

fn rows(desk: &Desk, arguments: &str) -> Vec<Row> {
    let count = desk.json(&format!("scatter a.toml -o a.csv {arguments}"))["plants"].as_u64();
    let text = desk.read("a.csv");
    let rows = Vec::from_iter(csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap));
    assert!(text.starts_with("community,species,x,y,z,radius,rotation,scale\n") && count == Some(rows.len() as u64));
    rows
}

#[test]
fn scatter_writes_what_was_painted_and_names_stay_text() {
    let Some(desk) = Desk::with_gpu().map(furnish) else { return };
    let before = rows(&desk, "--region=-300,-300,300,300 --validate");
    assert!(before.len() > 1000 && before.iter().all(|row| row.0 == "'=wood, \"old\"" && row.4 == 7.0 && row.5 <= 3.0));
    desk.json("paint a.toml --community rocks --import nw.png");
    let (rocks, trees): (Vec<_>, Vec<_>) =
        rows(&desk, "--region=-300,-300,300,300").into_iter().partition(|row| row.1 == "block");
    assert!(trees == before && rocks.len() > 200 && rocks.iter().all(|row| row.2 < 6.0 && row.3 > -6.0));
    assert!(desk.read("a.toml").contains(&SCENE[SCENE.find("[[communities]]").unwrap()..]));
    desk.json("paint a.toml --community rocks --export out.png --region=-200,-200,200,200");
    let (size, pixels) = desk.picture("out.png");
    assert!(size == [200; 2] && pixels[..2] == [255, 255] && pixels[pixels.len() - 2..] == [0, 255]);
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_part_way_leaves_the_previous_one_whole() {
    let desk = furnish(Desk::new());
    desk.json("paint a.toml --community rocks --import nw.png");
    let saved = desk.read("a.toml");
    let noise = |x: u32, y: u32| [((x * 7919 + y * y * 31) % 251) as u8].into();
    image::GrayImage::from_fn(200, 200, noise).save(desk.0.path().join("noise.png")).unwrap();
    let script = "ulimit -c 0; ulimit -f 2; exec \"$0\" paint a.toml --community rocks --import noise.png";
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_orogen")]).current_dir(desk.0.path()).output().unwrap();
    assert_fails(output, 1, "cannot write a.toml");
    assert!(desk.read("a.toml") == saved && desk.drafts() == 0);
}

#[test]
fn a_gltf_model_stands_upright_at_its_species_height() {
    let Some(desk) = Desk::with_gpu().map(furnish) else { return };
    desk.write("peak.r32", [0f32, 0., 0., 0., 9., 0., 0., 0., 0.].map(f32::to_le_bytes).concat());
    desk.json("export peak.r32 --spacing 5 --error 0.5 -o peak.glb");
    desk.write(
        "a.toml",
        SCENE.replace("kind = 'conifer', radius = 3", "model = 'peak.glb', radius = 8, height = 30, least_scale = 1"),
    );
    let view = "--eye 0,0,107 --target 0,0.01,0 --size 160x90 --grass none --validate";
    let plants = &desk.json(&format!("render a.toml {view} -o a.png --depth a.npy"))["plants"];
    let depth = std::fs::read(desk.0.path().join("a.npy")).unwrap();
    let nearest = depth[128..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).fold(f32::MAX, f32::min);
    assert!(plants["in_range"].as_u64() > Some(20) && (68.0..88.0).contains(&nearest), "{plants} {nearest}");
    let whole = std::fs::read(desk.0.path().join("peak.glb")).unwrap();
    desk.write("peak.glb", &whole[..whole.len() - 30]);
    assert_fails(desk.run("render a.toml -o a.png"), 1, "cannot read the model");
}

#[test]
fn bad_content_is_refused_with_its_cause() {
    let desk = furnish(Desk::new());
    desk.write("text.png", "no picture");
    for (more, cause) in [
        ("[[layers]]\nname = 'moss'", "needs a `color` image"),
        ("[[layers]]\nname = 'moss'\ncolor = 'text.png'", "text.png"),
        ("[[splats]]\nfile = 'nw.png'\nlayers = ['moss']", "names `moss`"),
        ("[[roads]]\npoints = [[0, 0], [0, 0]]\nwidth = 8", "number 1 of [[roads]]: `points` needs two that differ"),
        ("[[roads]]\npoints = [[0, 0], [1e9, 0]]\nwidth = 8", "may be 40000 in all"),
        ("[[caves]]\npoints = [[0, 0]]\nradius = 8", "expected 3 numbers"),
        ("[[holes]]\ncenter = [0, 0]\nradius = nan", "`radius` must be from"),
        ("[[coats]]\nlayer = 'moss'\npoints = [[0, 0]]\nradius = 8", "names `moss`"),
        ("[[decals]]\nimage = 'text.png'\ncenter = [0, 0]\nsize = [1, 1]", "text.png"),
        ("[drape]\nfile = 'gone.tif'", "gone.tif"),
        ("[[communities]]\nname = 'rocks'\nspecies = []", "more than one community"),
        ("[[communities]]\nname = 'x'\nspecies = [{ name = 'y', kind = 'rock', radius = 99 }]", "from 0.1 to 25"),
        ("[[communities]]\nname = 'x'\nrules = { slope = [[2, 0], [1, 1]] }\nspecies = []", "must rise"),
    ] {
        desk.write("b.toml", format!("{SCENE}{more}"));
        assert_fails(desk.run("render b.toml -o a.png"), 1, cause);
    }
    assert_fails(desk.run("paint a.toml --community reeds --import nw.png"), 1, "no community `reeds`");
    assert_fails(desk.run("scatter --cpu --region 0,0,1e7,1e7 -o a.csv"), 2, "Ask for it in parts");
}

#[test]
fn export_has_the_edited_heights_and_the_source_stays_as_it_was() {
    let desk = furnish(Desk::new());
    desk.write("a.toml", format!("{SCENE}[[sculpts]]\ntool = 'raise'\npoints = [[100, 100]]\nradius = 50\nheight = 5"));
    desk.json("export a.toml --step 100 -o out.r32");
    let heights = |name| {
        Vec::from_iter(
            std::fs::read(desk.0.path().join(name))
                .unwrap()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes)),
        )
    };
    assert_eq!(heights("out.r32"), Vec::from_iter((0..25).map(|at| if at == 8 { 12.0 } else { 7.0 })));
    assert_eq!(heights("field.r32"), [7.0; 4]);
}

#[test]
fn every_example_scene_renders() {
    let Some(desk) = Desk::with_gpu() else { return };
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scenes"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let scenes = Vec::from_iter(files.filter(|file| file.extension().is_some_and(|end| end == "toml")));
    assert!(scenes.len() >= 3);
    for scene in scenes {
        let output = desk.command("render --size 96x54 --validate -o a.png").arg(&scene).output().unwrap();
        assert!(
            output.status.success()
                && String::from_utf8_lossy(&output.stderr).lines().all(|line| line.starts_with("progress: ")),
            "{scene:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        let colors = std::collections::HashSet::<_>::from_iter(desk.picture("a.png").1.as_chunks::<3>().0.to_vec());
        assert!(colors.len() > 500, "{scene:?}: {}", colors.len());
    }
}
