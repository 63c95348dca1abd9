use crate::terrain::{Elevation, Source, TerrainSettings};

fn read(name: &str, bytes: &[u8], settings: TerrainSettings) -> Result<Elevation, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let read = TerrainSettings { source: Source::File(folder.path().join(name)), ..settings }.read();
    read.map(Option::unwrap).map_err(|error| format!("{error:#}"))
}

#[test]
fn hgt_is_big_endian_with_voids_and_spaced_by_its_latitude() {
    let bytes = [258, -5, -32768, 1, 2, 3, 4, 5, 6].map(i16::to_be_bytes).concat();
    let tile = read("n42e001.HGT", &bytes, Default::default()).unwrap();
    assert_eq!((&tile.heights.values[..2], tile.summary.voids, tile.summary.min), (&[258.0, -5.0][..], 1, -5.0));
    // A degree at 42.5 degrees on WGS 84 is 82,199 by 111,083 m.
    assert!((tile.spacing * 2.0).abs_diff_eq([82_199.0, 111_083.0].into(), 1.0), "{}", tile.spacing);
    assert_eq!(read("S43W070.hgt", &bytes, Default::default()).unwrap().spacing, tile.spacing);
    assert!(
        tile.notes.is_empty() && read("alps.hgt", &bytes, Default::default()).unwrap().notes[0].contains("equator")
    );
}

#[test]
fn raw_files_take_a_size_a_scale_and_an_offset() {
    let settings = TerrainSettings {
        raw_size: Some([3, 2]),
        height_scale: Some(0.5),
        height_offset: Some(-10.0),
        spacing: Some([2.0, 3.0]),
        ..Default::default()
    };
    let expected = [-10.0, -9.0, 118.0, 32_757.5, -8.0, -7.0];
    let stored = [0, 2, 256, 65_535, 4, 6];
    for (name, bytes) in [
        ("a.r16", stored.map(u16::to_le_bytes).concat()),
        ("a.r32", stored.map(f32::from).map(f32::to_le_bytes).concat()),
    ] {
        let grid = read(name, &bytes, settings.clone()).unwrap();
        assert_eq!(
            (grid.heights.size.to_array(), &grid.heights.values[..], grid.notes.len()),
            ([3, 2], &expected[..], 0)
        );
    }
}

#[test]
fn a_file_without_units_gets_a_fair_relief_and_says_so() {
    let wave = |index: usize| 0.5 + 0.5 * ((index % 100) as f32 / 10.0).sin() * ((index / 100) as f32 / 7.0).cos();
    let integers = Vec::from_iter((0..10_000).flat_map(|index| ((wave(index) * 65_535.0) as u16).to_le_bytes()));
    let floats = |scale: f32| Vec::from_iter((0..10_000).flat_map(|index| (wave(index) * scale).to_le_bytes()));
    for (name, bytes, option) in [
        ("a.r16", integers, "--height-scale"),
        ("a.r32", floats(1.0), "--height-scale"),
        ("a.r32", floats(800.0), "--spacing"),
    ] {
        let grid = read(name, &bytes, Default::default()).unwrap();
        let relief = (grid.summary.max - grid.summary.min) / (100.0 * grid.spacing.x);
        assert!((0.05..0.22).contains(&relief) && grid.notes.concat().contains(option), "{relief} {:?}", grid.notes);
    }
}

#[test]
fn damaged_files_are_refused_by_name_and_cause() {
    let sized = TerrainSettings { raw_size: Some([4, 4]), ..Default::default() };
    let huge = TerrainSettings { raw_size: Some([4_000_000_000, 4_000_000_000]), ..Default::default() };
    for (name, bytes, settings, cause) in [
        ("N00E000.hgt", vec![0; 1000], Default::default(), "cut off"),
        ("empty.r32", vec![], Default::default(), "empty"),
        ("odd.r16", vec![0; 10], Default::default(), "--raw-size"),
        ("one.r16", vec![0; 2], Default::default(), "1x1"),
        ("short.r16", vec![0; 30], sized, "needs 32"),
        ("huge.r16", vec![0; 30], huge, "a side must have"),
        ("void.r32", vec![0xff; 16], Default::default(), "every sample is a void"),
        ("wild.r32", [0.0, 1e20, 5.0, 1.0].map(f32::to_le_bytes).concat(), Default::default(), "past the limit"),
        ("notes.doc", vec![0; 8], Default::default(), ".hgt"),
    ] {
        let message = read(name, &bytes, settings).err().unwrap();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}
