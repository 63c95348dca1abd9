use super::*;
use crate::scene::History;
use crate::scene::content::Content;
use crate::testing::{Random, flow};

fn name(species: Option<&str>) -> MapName {
    MapName { community: "a \"wood\"".into(), species: species.map(Into::into) }
}

fn stroke(painting: &mut Painting, history: &mut History, random: &mut Random, middle: DVec2) {
    let map = name([None, Some("é")][random.between(0.0, 2.0) as usize]);
    let value = [Some(1.0), Some(0.0), Some(1.0), None][random.between(0.0, 4.0) as usize];
    for _ in 0..3 {
        let dab = Dab {
            middle: middle + random.point(90.0),
            radius: random.between(2.0, 70.0),
            strength: random.between(0.1, 1.0),
            falloff: 0.5,
            value,
        };
        history.dab(painting, &map, dab).unwrap();
    }
    history.end_stroke();
}

fn text(painting: &Painting) -> String {
    let mut scene = toml_edit::DocumentMut::new();
    painting.store_in(&mut scene).unwrap();
    scene.to_string()
}

fn read(text: &str) -> Result<Painting> {
    Painting::from_stored(&Content::parse(text, "".as_ref())?.painted)
}

#[test]
fn undo_and_redo_pass_through_every_state_and_each_is_stored_whole() {
    let (mut painting, mut history, mut random) = (Painting::default(), History::default(), Random(0));
    let mut states = vec![text(&painting)];
    for index in 0..12 {
        stroke(&mut painting, &mut history, &mut random, DVec2::new(-9e9, 5e6) * f64::from(index % 2));
        states.push(text(&painting));
    }
    assert!(history.latest() != 0 && read(&states[12]).unwrap() == painting);
    let newest = history.latest();
    let mut seen = vec![text(&painting)];
    while history.next(true).is_some() {
        history.step(&mut painting, &flow(), true).unwrap();
        seen.insert(0, text(&painting));
    }
    states.dedup();
    seen.dedup();
    assert!(seen == states && states.len() > 8 && history.latest() == 0);
    while !history.step(&mut painting, &flow(), false).unwrap().is_empty() {}
    assert!(history.latest() == newest && Some(&text(&painting)) == states.last());
}

#[test]
fn a_map_goes_to_png_and_back_to_its_own_place() {
    let (mut painting, folder) = (Painting::default(), tempfile::tempdir().unwrap());
    let dab = Dab { middle: DVec2::new(-4100.0, 250.0), radius: 90.0, strength: 0.7, falloff: 0.5, value: Some(0.4) };
    History::default().dab(&mut painting, &name(None), dab).unwrap();
    let (map, file) = (&painting.maps[&name(None)], folder.path().join("map.png"));
    std::fs::write(&file, export_png(map, map.region().unwrap()).unwrap().0).unwrap();
    let mut imported = Painting::default();
    import_png(&mut imported, name(None), &file, None, None).unwrap();
    assert!(imported == painting && (map.at(dab.middle) - Vec2::new(0.28, 0.7)).length() < 0.01);
}

/// As the first release wrote it. It must open for ever.
#[test]
fn format_1_opens_and_damage_or_a_later_format_is_named() {
    let stored = include_str!("../../../tests/scenes/painted-1.toml");
    let painting = read(stored).unwrap();
    let map = painting.map("woods", None).unwrap();
    assert_eq!([-10.0, 10.0, 90.0].map(|x| map.at(DVec2::new(x, 10.0))), [Vec2::ONE, Vec2::Y, Vec2::ZERO]);
    let error = |text: &str| format!("{:#}", read(text).unwrap_err());
    assert!(error(&stored.replace("format = 1", "format = 2")).contains("Update orogen"));
    let data = stored.split('"').rev().nth(1).unwrap();
    for length in (4..data.len() - 8).step_by(7) {
        assert!(error(&stored.replace(data, &data[..length])).contains("cut off or damaged"), "{length}");
    }
}
