use glam::{DVec3, UVec2};
use toml_edit::Value;

use super::keys::{default_entries, option, settings_entries};
use super::*;
use crate::testing::flow;

fn read(text: &str) -> anyhow::Result<Scene> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("scene.toml");
    std::fs::write(&file, format!("version = 3\n{text}"))?;
    Scene::named(&file)
}

/// One that the key can have, and does not have by default.
fn other_value(key: &str, default: Option<Value>) -> Value {
    let text = match (key, default) {
        (_, Some(Value::Boolean(on))) => return (!on.into_value()).into(),
        ("patch_cells", _) => "16",
        ("render_scale", _) => "0.5",
        (_, Some(Value::Integer(number))) => return (number.into_value() + 1).into(),
        (_, Some(Value::Float(number))) => return (number.into_value() + 0.5).into(),
        ("spacing" | "raw_size", _) => "[2, 3]",
        ("date", _) => "'2026-06-21T07:30:00+02:00'",
        ("cache_tiles", _) => "64",
        ("pool_triangles", _) => "50000",
        ("voids", _) => "'plain'",
        ("biome", _) => "'desert'",
        ("season", _) => "'winter'",
        ("resample", _) => "'bilinear'",
        ("byte_order", _) => "'big'",
        ("encoding", _) => "'terrain-rgb'",
        ("style" | "path", _) => "'classic'",
        ("show", _) => "'triangle-size'",
        ("normals", _) => "'numeric'",
        ("quality", _) => "'low'",
        ("materials", _) => "'direct'",
        ("blend", _) => "'linear'",
        ("grass", _) => "'none'",
        ("lod", _) => "'edge'",
        ("meshlet", _) => "'8x4'",
        ("classic_spacing", _) => "'equal'",
        ("triangulation", _) => "'grid'",
        ("shading", _) => "'forward'",
        _ => "7",
    };
    text.parse().unwrap()
}

#[test]
fn each_key_sets_its_own_setting_and_no_other() {
    let spelled = |scene: &Scene| {
        let entries = settings_entries(&scene.terrain, &scene.settings);
        Vec::from_iter(entries.into_iter().filter_map(|(_, key, value)| option(key, &value?)))
    };
    let defaults = spelled(&Scene::default());
    for (table, key, default) in default_entries().into_iter().filter(|(table, ..)| *table != "camera") {
        let value = other_value(key, default);
        let scene = read(&format!("[{table}]\n{key} = {value}")).unwrap();
        let changed = Vec::from_iter(spelled(&scene).into_iter().filter(|option| !defaults.contains(option)));
        assert_eq!(changed, [option(key, &value).unwrap()]);
        assert_eq!((scene.path_named, scene.style_named), (key == "path", key == "style"));
    }
}

#[test]
fn a_wrong_value_is_refused_with_file_line_key_and_cause() {
    for (text, cause) in [
        ("[settings]\npath = 'voxels'", "line 3: `path`: invalid value 'voxels': expected one of tess, mesh,"),
        ("[camera]\n\nroll = 361", "line 4: `roll`: invalid value '361': expected a number from -360 to 360"),
        ("[settings]\ndevice = true", "line 3: `device`: invalid value 'true': expected a name"),
        ("[settings]\nmorph = 1", "line 3: `morph` cannot be of type integer"),
    ] {
        let message = format!("{:#}", read(text).unwrap_err());
        assert!(message.contains(&format!("scene.toml: {cause}")), "{message}");
    }
}

#[test]
fn settings_out_of_range_or_at_odds_are_refused() {
    let sound = Settings::default();
    sound.check().unwrap();
    for (settings, cause) in [
        (Settings { max_error: f64::NAN, ..sound }, "max_error is NaN, and must be from 0.01 to 1000"),
        (Settings { patch_cells: 12, ..sound }, "patch_cells is 12"),
        (Settings { mesh_invocations: Some(0), ..sound }, "mesh_invocations is 0"),
        (Settings { look: Look { water: Water::At(2e7), ..sound.look }, ..sound }, "water is 20000000"),
        (Settings { path: Path::Tin, lod: Some(Lod::Edge), ..sound }, "tin is built to an error"),
        (Settings { path: Path::Classic, lod: Some(Lod::Error), ..sound }, "classic stores no errors"),
    ] {
        let error = settings.check().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.is::<Contradiction>(), settings.lod.is_some());
    }
}

#[test]
fn notices_come_as_values_and_outlive_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ramp.r32");
    std::fs::write(&file, [10f32, 20.0, 30.0, 40.0].map(f32::to_le_bytes).as_flattened()).unwrap();
    let mut scene = Scene::named(&file).unwrap();
    let kinds = |scene: &Scene| {
        let mut notices = Vec::new();
        let opened = scene.open(&mut notices).is_ok();
        (opened, Vec::from_iter(notices.into_iter().map(|notice| notice.kind)))
    };
    scene.camera.placement.eye = Some(DVec3::ZERO);
    assert_eq!(kinds(&scene), (true, vec![NoticeKind::Assumption, NoticeKind::EyeUnderGround]));
    scene.camera.placement.target = scene.camera.placement.eye;
    assert_eq!(kinds(&scene), (false, vec![NoticeKind::Assumption]));
}

#[test]
fn roll_is_saved_and_copied_only_when_there_is_some() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scene.toml");
    let level = Camera::looking_at(DVec3::Z * 9e3, DVec3::Y, 60.0);
    let rolled = Camera { roll: -12.3f64.to_radians(), ..level };
    let saved = |camera| {
        scene_text(Some(&file), Some(&file), &flow(), &Scenery::default(), &Settings::default(), camera, UVec2::ONE)
            .unwrap()
    };
    assert!(!saved(&level).contains("roll"));
    assert!(!camera_arguments(&level, None).concat().contains("roll"));
    assert!(camera_arguments(&rolled, None).contains(&"--roll=-12.3".into()));
    std::fs::write(&file, saved(&rolled)).unwrap();
    assert_eq!(Scene::named(&file).unwrap().open(&mut Vec::new()).unwrap().camera.roll, rolled.roll);
    std::fs::write(&file, saved(&level)).unwrap();
    assert_eq!(Scene::named(&file).unwrap().camera.roll, 0.0);
}

#[test]
fn content_that_a_scene_lacks_is_saved_under_headers() {
    let text = "[[layers]]\nname = \"sand\"\n\n[layers.rules]\nslope = [[0.0, 1.0], [9.0, 0.0]]\n";
    let mut saved = "version = 1\n".parse().unwrap();
    let folder = std::path::Path::new("");
    content::Content::parse(text, folder).unwrap().add_to(&mut saved, folder).unwrap();
    assert_eq!(saved.to_string(), format!("version = 1\n\n{text}"));
}
