//! Folders and archives as they come.

use super::maps::{DEGREES, Map, VALLEY, hill};
use super::*;
use crate::testing::gdal;

fn folder(files: &[(&str, &[u8])]) -> Reading {
    read_all(files, "", Default::default()).unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_folder_is_one_grid_with_voids_where_tiles_are_missing() {
    let (south_west, north_east) = (hgt([1, 2, 3, 4, 5, 6, 7, 8, 9]), hgt([11, 12, 13, 14, 15, 16, 3, 18, 19]));
    let void = f32::NAN;
    let rows = [
        [void, void, 11.0, 12.0, 13.0],
        [void, void, 14.0, 15.0, 16.0],
        [1.0, 2.0, 3.0, 18.0, 19.0],
        [4.0, 5.0, 6.0, void, void],
        [7.0, 8.0, 9.0, void, void],
    ];
    for (first, second, bytes) in [
        ("N00E000.hgt", "b.zip", zipped("N01E001.hgt", &north_east)),
        ("N00E000.hgt", "deep/down/N01E001.hgt.gz", gzipped(&north_east)),
        ("S17E179.hgt", "S16W180.hgt", north_east.clone()),
    ] {
        let grid = folder(&[(first, &south_west), (second, &bytes), ("notes.txt", b"hello")]);
        assert_eq!(grid.samples, rows.map(valid).concat(), "{second}");
        assert!(grid.used.len() == 2 && grid.unused == ["notes.txt"]);
    }

    let far = Map { corner: [1e9, 52e5], ..VALLEY }.of(hill);
    assert!(
        read_all(&[("a.tif", &VALLEY.of(hill)), ("b.tif", &far)], "", unscaled())
            .unwrap_err()
            .contains("too far apart")
    );
}

#[test]
fn what_comes_with_the_heights_is_left_out_and_listed() {
    let heights = VALLEY.of(|column, row| if column == 4 && row == 4 { f32::NAN } else { hill(column, row) });
    let (codes, preview) =
        (VALLEY.of(|_, _| 1.0), png_of(::png::ColorType::Grayscale, ::png::BitDepth::Eight, &[1; 4]));
    let grid = folder(&[
        ("A_NUM.tif", &codes),
        ("A_hillshade.tif", &codes),
        ("B_dem.tif", &heights),
        ("B.zip", &zipped("B_dem.tif", &heights)),
        ("a_copy.tif", &codes),
        ("look.png", &preview),
        ("rest.tar.gz", &gzipped(b"tiles")),
    ]);
    assert_eq!((grid.samples, grid.used), (plain("a.tif", &heights).samples, vec!["B_dem.tif".to_owned()]));
    assert_eq!(grid.unused.len(), 6);
    assert!(grid.notes.contains("a_copy.tif is not used, since B_dem.tif covers the same ground"), "{}", grid.notes);

    let damaged = read_all(&[("a.tif", &heights), ("b.tif", &heights[..60])], "", unscaled()).unwrap_err();
    assert!(damaged.contains("b.tif") && damaged.contains("cut off"), "{damaged}");
}

#[test]
fn a_name_drops_a_file_only_where_another_has_its_ground() {
    let (west, codes) = (VALLEY.of(hill), VALLEY.of(|_, _| 1.0));
    let east = Map { corner: [500_120.0, 52e5], ..VALLEY }.of(hill);
    let lidar = Map { step: [2.0; 2], corner: [500_004.0, 5_199_996.0], ..VALLEY }.of(hill);
    let both = Map { size: [24, 10], ..VALLEY }.of(|_, _| 1.0);
    type Files<'a> = &'a [(&'a str, &'a [u8])];
    let cases: [(Files, &[&str]); 6] = [
        (&[("north_slope.tif", &east), ("valley.tif", &west)], &["north_slope.tif", "valley.tif"]),
        (&[("north_slope.tif", &west), ("north_slope_hs.tif", &codes)], &["north_slope.tif"]),
        (&[("slope/a.tif", &codes), ("tiles/a.tif", &west)], &["tiles/a.tif"]),
        (&[("DSM/all.tif", &both), ("DTM/a.tif", &west), ("DTM/b.tif", &east)], &["DTM/a.tif", "DTM/b.tif"]),
        (&[("a.zip", &zipped("dem.hgt", &hgt([1; 9]))), ("b/dem.tif", &west)], &["b/dem.tif"]),
        (&[("a/dem.tif", &west), ("b.zip", &zipped("dem.tif", &east))], &["a/dem.tif", "b.zip/dem.tif"]),
    ];
    gdal!();
    for (files, used) in cases {
        assert_eq!(Vec::from_iter(folder(files).used.iter().map(|name| name.replace('\\', "/"))), used);
    }
    assert_eq!(folder(&[("a.tif", &west), ("north_slope.tif", &lidar)]).used.len(), 2);
    let named = TerrainSettings { tiles: vec!["a_slope.tif".into()], ..Default::default() };
    assert_eq!(read_all(&[("a.tif", &west), ("a_slope.tif", &codes)], "", named).unwrap().samples[0], Some(1.0));
}

#[test]
fn a_damaged_tile_of_any_kind_is_an_error_and_no_gap() {
    let (tile, words) = (hgt([1; 9]), png_of(::png::ColorType::Grayscale, ::png::BitDepth::Sixteen, &[1; 8]));
    for [(whole, bytes), (cut, other)] in [
        [("N00E000.hgt", tile.clone()), ("N00E001.hgt.zip", zipped("N00E001.hgt", &tile))],
        [("N00E000.hgt", tile.clone()), ("N00E001.hgt.gz", gzipped(&tile))],
        [("a_x0_y0.png", words.clone()), ("a_x1_y0.png", words.clone())],
    ] {
        let error = read_all(&[(whole, &bytes), (cut, &other[..other.len() / 3])], "", unscaled()).unwrap_err();
        assert!(error.contains(cut), "{error}");
    }
}

#[test]
fn web_tiles_that_count_from_the_south_are_told_by_their_description_or_their_edges() {
    let tile = |rows: [u8; 2]| {
        png_of(::png::ColorType::Rgb, ::png::BitDepth::Eight, &rows.map(|row| [128, row, 0, 128, row + 1, 0]).concat())
    };
    let (north, south) = (tile([10, 20]), tile([30, 40]));
    let settings = || TerrainSettings { encoding: Some(Encoding::Terrarium), ..Default::default() };
    let read = |files: &[(&str, &[u8])]| {
        read_all(files, "", settings()).map(|grid| (grid.samples, grid.spacing.round())).unwrap()
    };
    let expected = read(&[("9/4/2.png", &north), ("9/4/3.png", &south)]);
    for description in ["tilemapresource.xml", "nothing.txt"] {
        assert_eq!(read(&[("9/4/509.png", &north), ("9/4/508.png", &south), (description, b"<TileMap/>")]), expected);
    }
    let mislabelled = [("9/4/2.png", &north[..]), ("9/4/3.png", &south), ("metadata.json", br#"{"scheme": "tms"}"#)];
    assert_eq!(read(&mislabelled), expected);
}

#[test]
fn the_bare_ground_beats_a_finer_surface_model_however_they_are_named() {
    let [bare, surface] = [(20.0, 5, 100.0), (10.0, 9, 130.0)]
        .map(|(spacing, side, height)| crate::testing::ascii_grid([500.0; 2], spacing, side, |_| height));
    for [of_surface, of_bare] in
        [["a_dsm", "b_dtm"], ["AreaDSM1m", "AreaDTM2m"], ["MNS_05", "MNT_05"], ["surface_model", "terrain_model"]]
    {
        let [of_surface, of_bare] = [of_surface, of_bare].map(|stem| format!("{stem}.asc"));
        let files = [(&*of_surface, surface.as_bytes()), (&*of_bare, bare.as_bytes())];
        assert_eq!(read_all(&files, "", Default::default()).unwrap().used, [of_bare]);
    }
}

#[test]
fn a_folder_stays_on_a_scenes_map_when_the_last_tile_of_that_map_has_gone() {
    gdal!();
    let (folder, bytes) = (tempfile::tempdir().unwrap(), hgt([7; 9]));
    std::fs::write(folder.path().join("N46E008.hgt"), bytes).unwrap();
    let code_with = |low: [f64; 2]| {
        let map = Some((32632, crate::base::Region::around(low.into(), 1000.0)));
        let options = ReadOptions { map, ..TerrainSettings::default().read_options() };
        open(folder.path(), &options).unwrap().georeference.unwrap().crs.code
    };
    assert_eq!([[460e3, 515e4], [460e3, 100e4]].map(code_with), [Some(32632), Some(4326)]);
}

#[test]
fn two_realisations_of_a_datum_are_one_map() {
    let east = Map { corner: [500_120.0, 52e5], keys: &[[1024, 1], [3072, 6339]], ..VALLEY };
    let grid =
        folder(&[("a.tif", &Map { keys: &[[1024, 1], [3072, 26910]], ..VALLEY }.of(hill)), ("b.tif", &east.of(hill))]);
    assert!(grid.size == [24, 10] && !grid.notes.contains("resampled"));
}

#[test]
fn unequal_tiles_are_resampled_onto_the_finest_and_their_voids_do_not_bleed() {
    gdal!();
    // As Copernicus has them either side of 50° north: a plane that rises by 600 m to the degree east.
    let south = Map { size: [6, 6], corner: [7.0, 50.0], step: [1.0 / 6.0; 2], keys: &DEGREES, ..VALLEY };
    let north = Map { size: [4, 6], corner: [7.0, 51.0], step: [0.25, 1.0 / 6.0], ..south };
    let coarse = north.of(|column, row| if (column, row) == (0, 5) { -9999.0 } else { 150.0 * column as f32 });
    let grid = folder(&[("north.tif", &coarse), ("south.tif", &south.of(|column, _| 100.0 * column as f32))]);
    let rounded = Vec::from_iter(grid.samples.iter().map(|sample| sample.map(f32::round)));
    assert_eq!((grid.size, &rounded[..6]), ([6, 12], &valid([0.0, 100.0, 200.0, 300.0, 400.0, 450.0])[..]));
    assert!(rounded[30].is_none() && rounded.iter().flatten().all(|&height| height >= 0.0));
    assert!(grid.notes.contains("north.tif is resampled onto the grid of south.tif"));

    // 12° east is where zones 32 and 33 meet.
    let west = Map { corner: [727_960.0, 5_209_580.0], ..VALLEY };
    let east = Map { corner: [271_930.0, 5_209_580.0], keys: &[[1024, 1], [3072, 32633]], ..VALLEY };
    let zones = folder(&[("a.tif", &west.of(|_, _| 100.0)), ("b.tif", &east.of(|_, _| 200.0))]);
    let count = |height| zones.samples.iter().filter(|&&sample| sample == Some(height)).count();
    assert!(count(100.0) == 120 && (100..130).contains(&count(200.0)) && zones.size[0] < 26, "{zones:?}");
}

#[test]
fn engine_tiles_are_placed_by_name_whichever_way_y_counts_and_whether_or_not_they_share_edges() {
    let height = |column: usize, row: usize| (1000 + 7 * column * column + 90 * row) as u16;
    for (stride, counts_north) in [(4, false), (4, true), (5, false), (5, true)] {
        let tile = |index: usize| {
            let (x, y) = (index % 2, index / 2);
            let samples = (0..25).flat_map(|at| height(x * stride + at % 5, y * stride + at / 5).to_le_bytes());
            (format!("Land_X{x}_Y{}.r16", if counts_north { 1 - y } else { y }), Vec::from_iter(samples))
        };
        let tiles = [0, 1, 2, 3].map(tile);
        let mut files = Vec::from_iter(tiles.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])));
        files.push(("Splat_x0_y0.r16", &[0; 50]));
        let side = stride + 5;
        let expected = Vec::from_iter((0..side * side).map(|at| Some(f32::from(height(at % side, at / side)))));
        assert_eq!(read_all(&files, "", unscaled()).unwrap().samples, expected, "{stride} {counts_north}");
    }
}

#[test]
fn web_tiles_are_placed_by_their_path_and_an_overview_that_adds_nothing_is_left_out() {
    let tile = |metres: u8| png_of(::png::ColorType::Rgb, ::png::BitDepth::Eight, &[128, metres, 0].repeat(4));
    let (west, east, coarse) = (tile(1), tile(2), tile(9));
    let files = [("12/2048/2048.png", &west[..]), ("12/2049/2048.png", &east), ("11/1024/1024.png", &coarse)];
    let grid =
        read_all(&files, "", TerrainSettings { encoding: Some(Encoding::Terrarium), ..Default::default() }).unwrap();
    assert_eq!(grid.samples[..4], valid([1.0, 1.0, 2.0, 2.0]));
    assert!((grid.spacing.x - 40_075_016.686 / 8192.0).abs() < 0.01 && grid.unused.len() == 1);
    assert!(read_all(&files, "", Default::default()).unwrap_err().contains("--encoding"));
}
