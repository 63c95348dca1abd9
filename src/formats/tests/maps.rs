//! Coordinate systems, units and voids: what a file can be silently wrong about.

use super::*;
use crate::sources::LatLon;
use crate::testing::gdal;

pub const UTM_32: [[u16; 2]; 2] = [[1024, 1], [3072, 32632]];
pub const DEGREES: [[u16; 2]; 3] = [[1024, 2], [1025, 2], [2048, 4326]];

/// A float GeoTIFF to be made.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub size: [usize; 2],
    /// The tie point, and the size of a cell.
    pub corner: [f64; 2],
    pub step: [f64; 2],
    pub keys: &'a [[u16; 2]],
    pub numbers: &'a [(u16, f64)],
    pub citation: &'a str,
    /// The heights' scale and offset, in the map's third axis.
    pub vertical: [f64; 2],
}

pub const VALLEY: Map = Map {
    size: [12, 10],
    corner: [5e5, 52e5],
    step: [10.0; 2],
    keys: &UTM_32,
    numbers: &[],
    citation: "",
    vertical: [0.0; 2],
};

impl Map<'_> {
    pub fn of(self, height: impl Fn(usize, usize) -> f32) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
        let [width, rows] = self.size;
        let mut image = encoder.new_image::<colortype::Gray32Float>(width as u32, rows as u32).unwrap();
        let codes = self.keys.iter().map(|&[key, value]| [key, 0, 1, value]);
        let mut keys = Vec::from_iter(codes.chain((0..).zip(self.numbers).map(|(at, &(key, _))| [key, 34736, 1, at])));
        keys.sort();
        keys.insert(0, [1, 1, 1, keys.len() as u16]);
        let tags = image.encoder();
        tags.write_tag(Tag::GeoKeyDirectoryTag, keys.as_flattened()).unwrap();
        let numbers = Vec::from_iter(self.numbers.iter().map(|number| number.1).chain([0.0; 2]));
        tags.write_tag(Tag::GeoDoubleParamsTag, &numbers[..]).unwrap();
        tags.write_tag(Tag::GeoAsciiParamsTag, self.citation).unwrap();
        tags.write_tag(Tag::ModelPixelScaleTag, &[self.step[0], self.step[1], self.vertical[0]][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, self.corner[0], self.corner[1], self.vertical[1]][..])
            .unwrap();
        image.write_data(&Vec::from_iter((0..width * rows).map(|at| height(at % width, at / width)))).unwrap();
        bytes.into_inner()
    }
}

pub fn hill(column: usize, row: usize) -> f32 {
    (800 + 3 * column + row * row) as f32
}

/// As a scene of version 1 has a file: its spacing, and its first sample.
fn in_version_1(files: &[(&str, &[u8])]) -> (DVec2, Option<f32>) {
    let (folder, scene) = (tempfile::tempdir().unwrap(), format!("version = 1\nterrain.source = '{}'", files[0].0));
    for (name, bytes) in files.iter().chain([&("a.toml", scene.as_bytes())]) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let terrain = Terrain::open(&crate::scene::Scene::named(&folder.path().join("a.toml")).unwrap().terrain).unwrap();
    (terrain.survey().unwrap().units.spacing, terrain.source.sample(0, 0).unwrap())
}

const ESRI_MERCATOR: &str = r#"PROJCS["WGS_1984_Web_Mercator_Auxiliary_Sphere",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Mercator_Auxiliary_Sphere"],UNIT["Meter",1.0]]"#;

#[test]
fn spacing_is_metres_on_the_ground_unless_the_scene_has_version_1() {
    gdal!();
    // At 60 degrees, Mercator's y is R ln(2 + √3), and a degree is 55,800 by 111,412 m where the map has 111,319.
    let (north, cited) = (6_378_137.0 * (2.0 + 3f64.sqrt()).ln(), format!("ESRI PE String = {ESRI_MERCATOR}|"));
    let mercator = Map { corner: [0.0, north + 50.0], keys: &[[1024, 1], [3072, 3857]], ..VALLEY };
    let moon = [(2057, 1_737_400.0), (2058, 1_737_400.0)];
    let lunar_plate = Map { corner: [0.0, 1_737_400.0 * 60f64.to_radians() + 50.0], numbers: &moon, ..VALLEY };
    let lunar_degrees =
        Map { corner: [0.0, 60.005], step: [0.001; 2], keys: &[[1024, 2], [2048, 32767]], ..lunar_plate };
    for (map, expected, as_released) in [
        (VALLEY, [10.0; 2], [10.0; 2]),
        (mercator, [5.0126, 5.0042], [10.0; 2]),
        (Map { keys: &[[1024, 32767], [3076, 9001]], citation: &cited, ..mercator }, [5.0126, 5.0042], [10.0; 2]),
        (Map { keys: &[[1024, 1], [3072, 32767], [3075, 17]], ..lunar_plate }, [5.0, 10.0], [10.0; 2]),
        (lunar_degrees, [15.1617, 30.3234], [55.8, 111.412]),
    ] {
        let bytes = map.of(hill);
        let (new, old) = (plain("a.tif", &bytes).spacing, in_version_1(&[("a.tif", &bytes)]).0);
        assert!(new.abs_diff_eq(expected.into(), 1e-3) && old.abs_diff_eq(as_released.into(), 1e-3), "{new} {old}");
    }
}

#[test]
fn a_vertical_system_gives_feet_depths_and_a_scale() {
    gdal!();
    for (code, vertical, expected) in
        [(6360, [0.0; 2], 243.840_5), (5715, [0.0; 2], -800.0), (5703, [0.1, 500.0], 580.0)]
    {
        let bytes = Map { keys: &[[1024, 1], [3072, 26918], [4096, code]], vertical, ..VALLEY }.of(hill);
        assert!((plain("a.tif", &bytes).samples[0].unwrap() - expected).abs() < 1e-3, "{code}");
        assert_eq!(in_version_1(&[("a.tif", &bytes)]).1, Some(800.0));
    }
}

#[test]
fn every_kind_of_prj_gives_its_units() {
    gdal!();
    let library = gdal_library().unwrap();
    let [horizontal, depth] = [2263, 8051].map(|code| &library.system_of_code(code).unwrap().wkt);
    let second_version = &*format!("COMPOUNDCRS[\"a\",{horizontal},{depth}]");
    let keywords =
        "Projection STATEPLANE\r\nFipszone 3104\r\nDatum NAD83\r\nZunits FEET\r\nUnits FEET\r\nParameters\r\n";
    let in_place = ASCII.replace("500", "984250").replace("100", "200000");
    for (text, spacing, first) in
        [(second_version, 0.762, -0.3048), (keywords, 0.762, 0.3048), (ESRI_MERCATOR, 2.5, 1.0)]
    {
        let files = [("a.asc", in_place.as_bytes()), ("a.prj", text.as_bytes())];
        let grid = read_all(&files, "a.asc", Default::default()).unwrap();
        assert!((grid.spacing.x - spacing).abs() < 1e-3 && (grid.samples[0].unwrap() - first).abs() < 1e-4, "{grid:?}");
        assert_eq!(in_version_1(&files).0.x, 2.5);
    }
    let endless = format!("PROJCS[{}", "A[".repeat(100_000));
    for damaged in [&endless, &ESRI_MERCATOR[..90]] {
        let files = [("a.asc", ASCII.as_bytes()), ("a.prj", damaged.as_bytes())];
        assert!(read_all(&files, "a.asc", Default::default()).unwrap_err().contains("cannot follow a.prj"));
    }
}

#[test]
fn a_datum_that_is_only_named_or_coded_is_shifted() {
    gdal!();
    let british = r#"PROJCS["British_National_Grid",GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",SPHEROID["Airy_1830",6377563.396,299.3249646]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",400000.0],PARAMETER["False_Northing",-100000.0],PARAMETER["Central_Meridian",-2.0],PARAMETER["Scale_Factor",0.9996012717],PARAMETER["Latitude_Of_Origin",49.0],UNIT["Meter",1.0]]"#;
    // Airy's transit circle at Greenwich is 102 m west of WGS 84's meridian, by Malys and others (2015).
    let (on_map, degrees) = (DVec2::new(538_886.0, 177_322.0), DVec2::new(-0.001_47, 51.477_81));
    for text in [british, &british.replace("British_National_Grid", "mine")] {
        let crs = super::super::prj::Prj::parse(text).unwrap().crs.unwrap();
        let found = crs.system.unwrap().to_map(degrees).unwrap();
        assert!(crs.code == Some(27700) && found.distance(on_map) < 8.0, "{found}");
    }
}

#[test]
fn a_stray_marker_is_a_void_unless_the_ground_leads_up_to_it() {
    for marker in [-999.0, -9999.0, -99_999.0, -3e9, 9999.0, 32_767.0, 65_535.0] {
        let bytes =
            VALLEY.of(|column, row| if row == 2 || row == 5 && column > 8 { marker } else { hill(column, row) });
        let grid = plain("a.tif", &bytes);
        assert_eq!(grid.samples.iter().filter(|sample| sample.is_none()).count(), 15, "{marker}");
        assert!(grid.notes.contains("15 samples hold a value"), "{}", grid.notes);
    }
    let trench = VALLEY.of(|column, _| -9990.0 - 3.0 * column as f32);
    assert_eq!(plain("a.tif", &trench).samples[3], Some(-9999.0));
}

fn opened(name: &str, bytes: &[u8]) -> Terrain {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Terrain::open(&TerrainSettings { source: SourceName::File(folder.path().join(name)), ..Default::default() })
        .unwrap()
}

#[test]
fn a_void_on_a_coast_is_sea_up_every_fjord_and_one_inland_is_filled_with_a_warning() {
    // An island, into which a fjord one sample wide runs across several blocks. It has a lake beside that.
    let height = |column: usize, row: usize| {
        let from_middle = (column as f32 - 200.0).hypot(row as f32 - 200.0);
        let is_lake = (170..230).contains(&column) && (210..260).contains(&row);
        if from_middle > 180.0 || row == 190 && column < 300 || is_lake {
            f32::NAN
        } else {
            3.0 * (180.0 - from_middle)
        }
    };
    let island = opened("a.tif", &Map { size: [401; 2], ..VALLEY }.of(height));
    let grid = island.survey().unwrap();
    let at = |column: f64, row: f64| island.height(DVec2::new(column - 200.0, 200.0 - row) * 10.0);
    assert_eq!([at(5.0, 5.0), at(299.0, 190.0)], [0.0; 2]);
    assert!(at(200.0, 235.0) > 350.0 && island.source.sample(5, 5).unwrap().is_none());
    assert!(grid.warnings.concat().contains("a void of 0.30 km²"), "{:?}", grid.warnings);
    assert!(island.source.sea().is_some_and(|sea| sea.level == 0.5 && sea.surrounds));

    let plateau = opened("a.tif", &Map { size: [401; 2], ..VALLEY }.of(|column, row| height(column, row) + 900.0));
    assert!(plateau.source.sea().is_none() && plateau.height(DVec2::splat(1950.0)) > 890.0);
}

#[test]
fn places_are_found_through_any_datum_and_north_is_true_north() {
    gdal!();
    // The origin of the Swiss grid, by swisstopo: 46°57'03.9" N, 7°26'19.1" E on WGS 84.
    let bern = opened(
        "a.tif",
        &Map { corner: [26e5 - 60.0, 12e5 + 50.0], keys: &[[1024, 1], [3072, 2056]], ..VALLEY }.of(hill),
    );
    let origin = LatLon { latitude: 46.951_083, longitude: 7.438_639 };
    assert!(bern.globe().unwrap().locate(origin).unwrap().length() < 2.0);

    // Three degrees east of its zone's middle at 47° north, the grid is turned by 3 sin 47° = 2.194°.
    let turned = opened("a.tif", &Map { corner: [728_000.0, 5_209_500.0], ..VALLEY }.of(hill));
    let (globe, north) = (turned.globe().unwrap(), turned.compass(DVec2::ZERO) * DVec2::Y);
    assert!((north.x.atan2(north.y).to_degrees() + 2.194).abs() < 0.01, "{north}");
    let point = DVec2::new(31.0, -17.0);
    assert!(globe.locate(globe.place_of(point).unwrap()).unwrap().distance(point) < 1e-4);

    let pole = opened(
        "a.tif",
        &Map { corner: [-6e4, 5e4], step: [1e4; 2], keys: &[[1024, 1], [3072, 3031]], ..VALLEY }.of(hill),
    );
    assert_eq!(pole.globe().unwrap().bounds().unwrap()[..3], [-180.0, -90.0, 180.0]);
}
