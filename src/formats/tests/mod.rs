mod folders;
mod long_tail;
mod maps;

use std::io::{Cursor, Write};

use glam::DVec2;
use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype};
use tiff::tags::Tag;

use super::*;
use crate::sources::{SourceName, TerrainSettings};
use crate::terrain::Terrain;
use crate::testing::Random;

/// What `info` would say, with every sample from the north-west.
#[derive(Debug, PartialEq)]
struct Reading {
    size: [usize; 2],
    spacing: DVec2,
    samples: Vec<Option<f32>>,
    notes: String,
    /// Of a folder.
    used: Vec<String>,
    unused: Vec<String>,
}

fn read_all(files: &[(&str, &[u8])], name: &str, settings: TerrainSettings) -> Result<Reading, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }
    let terrain = Terrain::open(&TerrainSettings { source: SourceName::File(folder.path().join(name)), ..settings })
        .map_err(|error| format!("{error:#}"))?;
    let grid = terrain.survey().unwrap();
    let samples = (0..grid.size.element_product().min(10_000))
        .map(|index| terrain.source.sample(index % grid.size.x, index / grid.size.x).unwrap())
        .collect();
    Ok(Reading {
        size: grid.size.into(),
        spacing: grid.units.spacing,
        samples,
        notes: [&grid.units.notes[..], &grid.warnings[..]].concat().concat(),
        used: std::collections::BTreeSet::from_iter(grid.listing.used.clone()).into_iter().collect(),
        unused: grid.listing.unused.iter().map(|(name, _)| name.clone()).collect(),
    })
}

fn read(name: &str, bytes: &[u8], settings: TerrainSettings) -> Result<Reading, String> {
    read_all(&[(name, bytes)], name, settings)
}

fn plain(name: &str, bytes: &[u8]) -> Reading {
    read(name, bytes, TerrainSettings::default()).unwrap()
}

fn unscaled() -> TerrainSettings {
    TerrainSettings { height_scale: Some(1.0), ..Default::default() }
}

fn valid<const N: usize>(heights: [f32; N]) -> Vec<Option<f32>> {
    heights.map(|height| Some(height).filter(|height| !height.is_nan())).into()
}

fn hgt(heights: [i16; 9]) -> Vec<u8> {
    heights.map(i16::to_be_bytes).concat()
}

fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["__MACOSX/._x.hgt", name] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Three by two samples, 10 to 60, packed with LZW and a predictor.
fn geotiff(numbers: &[(Tag, &[f64])], keys: &[[u16; 2]], texts: &[(Tag, &str)]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new_big(&mut bytes)
        .unwrap()
        .with_compression(Compression::Lzw)
        .with_predictor(Predictor::Horizontal);
    let mut image = encoder.new_image::<colortype::GrayI16>(3, 2).unwrap();
    image.rows_per_strip(1).unwrap();
    let directory = Vec::from_iter(
        [1, 1, 0, keys.len() as u16].into_iter().chain(keys.iter().flat_map(|&[key, value]| [key, 0, 1, value])),
    );
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    numbers.iter().for_each(|&(tag, values)| image.encoder().write_tag(tag, values).unwrap());
    texts.iter().for_each(|&(tag, text)| image.encoder().write_tag(tag, text).unwrap());
    image.write_data(&[10, 20, 30, 40, 50, 60]).unwrap();
    bytes.into_inner()
}

fn placed(x: f64, keys: &[[u16; 2]], texts: &[(Tag, &str)]) -> Vec<u8> {
    geotiff(
        &[(Tag::ModelPixelScaleTag, &[10.0, 5.0, 0.0]), (Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, 50.0, 0.0])],
        keys,
        texts,
    )
}

fn png_of(colour: ::png::ColorType, depth: ::png::BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

fn exr_of(channels: &[(&str, [f32; 4])]) -> Vec<u8> {
    use ::exr::prelude::*;
    let channels = channels
        .iter()
        .map(|(name, values)| AnyChannel::new(*name, FlatSamples::F16(values.map(f16::from_f32).into())));
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((2, 2), AnyChannels::sort(channels.collect())).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

const ASCII: &str =
    "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 100\ncellsize 2.5\nNODATA_value 0\n1 -2.5 3e1\n0 -9999 6\n";

#[test]
fn hgt_is_read_plain_or_zipped_in_any_case_and_spaced_by_its_latitude() {
    let bytes = hgt([258, -5, -32768, 1, 2, 3, 4, 5, 6]);
    let tile = plain("n42e001.HGT", &bytes);
    assert_eq!(tile.samples[..3], valid([258.0, -5.0, f32::NAN]));
    // A degree at 42.5 degrees on WGS 84 is 82,199 by 111,083 m.
    assert!((tile.spacing * 2.0).abs_diff_eq([82_199.0, 111_083.0].into(), 1.0), "{}", tile.spacing);
    assert_eq!(plain("S43W070.hgt", &bytes), tile);
    assert_eq!(Reading { used: Vec::new(), ..plain("download.ZIP", &zipped("tiles/N42E001.Hgt", &bytes)) }, tile);
    assert!(!tile.notes.contains("equator") && plain("alps.hgt", &bytes).notes.contains("equator"));
    assert!(read("N42E001.hgt", &[0; 2 << 20], Default::default()).unwrap_err().contains("cut off"));
}

#[test]
fn raw_files_take_a_size_a_scale_an_offset_and_a_byte_order() {
    let settings = TerrainSettings {
        raw_size: Some([3, 2]),
        height_scale: Some(0.5),
        height_offset: Some(-10.0),
        ..Default::default()
    };
    let stored = [0, 2, 256, 65_535, 4, 6];
    for (name, byte_order, bytes) in [
        ("a.r16", ByteOrder::Little, stored.map(u16::to_le_bytes).concat()),
        ("a.raw", ByteOrder::Big, stored.map(u16::to_be_bytes).concat()),
        ("a.r32", ByteOrder::Little, stored.map(f32::from).map(f32::to_le_bytes).concat()),
    ] {
        let grid = read(name, &bytes, TerrainSettings { byte_order, ..settings.clone() }).unwrap();
        assert_eq!((grid.size, grid.samples), ([3, 2], valid([-10.0, -9.0, 118.0, 32_757.5, -8.0, -7.0])));
    }
}

#[test]
fn a_file_without_units_gets_a_fair_relief_and_a_wrong_byte_order_a_warning() {
    let wave = |index: usize| 0.5 + 0.5 * ((index % 100) as f32 / 10.0).sin() * ((index / 100) as f32 / 7.0).cos();
    let integers = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter((0..10_000).flat_map(|index| bytes((wave(index) * 65_535.0) as u16)))
    };
    let floats = |scale: f32| Vec::from_iter((0..10_000).flat_map(|index| (wave(index) * scale).to_le_bytes()));
    for (name, bytes, option) in [
        ("a.r16", integers(u16::to_le_bytes), "--height-scale"),
        ("a.r32", floats(1.0), "--height-scale"),
        ("a.r32", floats(800.0), "--spacing"),
    ] {
        let grid = plain(name, &bytes);
        let relief = f64::from(grid.samples.iter().flatten().copied().fold(0.0, f32::max)) / (100.0 * grid.spacing.x);
        assert!(
            (0.05..0.22).contains(&relief) && grid.notes.contains(option) && !grid.notes.contains("order"),
            "{relief} {}",
            grid.notes
        );
    }
    assert!(plain("a.r16", &integers(u16::to_be_bytes)).notes.contains("--byte-order big"));
}

#[test]
fn every_spelling_of_no_data_is_a_void() {
    let bytes = [f32::NAN, -9999.0, -32768.0, f32::MAX, f32::MIN, f32::INFINITY, 0.0, -400.0, 7.0]
        .map(f32::to_le_bytes)
        .concat();
    assert_eq!(plain("a.r32", &bytes).samples, [vec![None; 6], valid([0.0, -400.0, 7.0])].concat());
    assert_eq!(
        read("a.r32", &bytes, TerrainSettings { no_data: Some(0.0), ..Default::default() }).unwrap().samples[6],
        None
    );
}

#[test]
fn geotiff_units_scale_and_orientation_are_followed() {
    let rows = valid([10.0, 20.0, 30.0, 40.0, 50.0, 60.0]);
    let metres = plain("a.tif", &placed(0.0, &[[1024, 1]], &[]));
    assert_eq!((metres.spacing, &metres.samples), (DVec2::new(10.0, 5.0), &rows));
    let feet = plain("a.tif", &placed(0.0, &[[1024, 1], [3076, 9002], [4099, 9002]], &[]));
    assert_eq!((feet.spacing, feet.samples[0]), (DVec2::new(3.048, 1.524), Some(3.048)));
    let by_code = plain("a.tif", &placed(0.0, &[[1024, 1], [3072, 2263]], &[]));
    assert!((by_code.spacing.x - 3.048_006).abs() < 1e-6 && by_code.notes.contains("--height-scale"));

    // The middle of the rows is at 45 degrees for areas, and at 47.5 for points.
    let [area, point] =
        [1, 2].map(|kind| plain("a.tif", &placed(0.0, &[[1024, 2], [1025, kind]], &[])).spacing.x / 10.0);
    assert!((area - 78_847.0).abs() < 1.0 && (point - 75_346.0).abs() < 10.0, "{area} {point}");

    let metadata = r#"<GDALMetadata><Item sample="0" role="scale">0.5</Item><Item sample="0" role="offset">-100</Item></GDALMetadata>"#;
    let scaled =
        plain("a.tif", &placed(0.0, &[[1024, 1]], &[(Tag::Unknown(42112), metadata), (Tag::GdalNodata, "20")]));
    assert_eq!(scaled.samples[..3], valid([-95.0, f32::NAN, -85.0]));

    let matrix = |[a, b, c, d]: [f64; 4]| {
        let numbers = [[a, b, 0.0, 7.0], [c, d, 0.0, 9.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat();
        read("a.tif", &geotiff(&[(Tag::ModelTransformationTag, &numbers)], &[[1024, 1]], &[]), Default::default())
    };
    assert_eq!(matrix([10.0, 0.0, 0.0, -5.0]), Ok(metres));
    assert_eq!(matrix([10.0, 0.0, 0.0, 5.0]).unwrap().samples, [&rows[3..], &rows[..3]].concat());
}

#[test]
fn ascii_grids_read_the_same_however_they_were_saved() {
    let clean = plain("a.asc", ASCII.as_bytes());
    assert_eq!(
        (clean.spacing, &clean.samples),
        (DVec2::splat(2.5), &valid([1.0, -2.5, 30.0, f32::NAN, f32::NAN, 6.0]))
    );
    let wide = Vec::from_iter(format!("\u{feff}{ASCII}").encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        ASCII.replace('\n', "\r\n"),
        format!("\u{feff}{ASCII}"),
        ASCII.to_uppercase(),
        ASCII.replace('.', ","),
        format!("{ASCII}\u{1a}"),
        format!("{ASCII}\n \n\n"),
        ASCII.replace([' ', '\n'], "\t").trim().into(),
    ];
    texts.map(String::into_bytes).into_iter().chain([wide]).for_each(|bytes| assert_eq!(plain("a.ASC", &bytes), clean));

    assert_eq!(plain("a.txt", ASCII.as_bytes()), clean);

    let degrees = plain("a.asc", ASCII.replace("500", "7").replace("100", "0").replace("2.5\n", "0.001\n").as_bytes());
    assert!((degrees.spacing.x - 111.32).abs() < 0.01 && degrees.notes.contains("degrees"));
}

#[test]
fn images_give_heights_as_grey_or_by_their_encoding() {
    use ::png::{BitDepth::*, ColorType::*};
    let samples = |bytes: Vec<u8>, encoding| {
        read("a.png", &bytes, TerrainSettings { encoding, ..unscaled() }).map(|grid| grid.samples)
    };
    assert_eq!(
        samples(png_of(Grayscale, Sixteen, &[1, 2, 0, 0, 255, 255, 0, 9]), None),
        Ok(valid([258.0, 0.0, 65_535.0, 9.0]))
    );
    assert_eq!(
        samples(png_of(Rgba, Eight, &[[5, 5, 5, 255], [9, 0, 0, 0], [7; 4], [8; 4]].concat()), None),
        Ok(valid([5.0, f32::NAN, 7.0, 8.0]))
    );
    let colour = |pixel: [u8; 3]| png_of(Rgb, Eight, &pixel.repeat(4));
    assert_eq!(samples(colour([1, 134, 170]), Some(Encoding::TerrainRgb)), Ok(valid([1.0; 4])));
    assert_eq!(samples(colour([127, 255, 64]), Some(Encoding::Terrarium)), Ok(valid([-0.75; 4])));
    assert!(samples(colour([1, 2, 3]), None).unwrap_err().contains("--encoding terrain-rgb or --encoding terrarium"));

    let (heights, other) = ([1.0, 2.5, -3.0, 40.0], [9.0, 8.0, 7.0, 6.0]);
    for channels in [
        &[("A", [1.0; 4]), ("Y", heights)][..],
        &[("B", [0.0; 4]), ("G", heights), ("R", [0.0; 4])],
        &[("R", other), ("height", heights)],
    ] {
        assert_eq!(plain("a.exr", &exr_of(channels)).samples, valid(heights));
    }
    let ambiguous = exr_of(&[("flow", other), ("rock", heights)]);
    assert!(read("a.exr", &ambiguous, unscaled()).unwrap_err().contains("flow, rock. Choose"));
    assert_eq!(
        read("a.exr", &ambiguous, TerrainSettings { channel: Some("rock".into()), ..unscaled() }).unwrap().samples,
        valid(heights)
    );
}

#[test]
fn bad_files_are_refused_by_name_and_cause() {
    let sized = |side| TerrainSettings { raw_size: Some([side, side]), ..Default::default() };
    let (image, tiff) =
        (png_of(::png::ColorType::Grayscale, ::png::BitDepth::Eight, &[1, 2, 3, 4]), placed(0.0, &[], &[]));
    let text = |from, to| ASCII.replace(from, to).into_bytes();
    for (name, bytes, settings, cause) in [
        ("N00E000.hgt", vec![0; 1000], unscaled(), "cut off"),
        ("empty.r32", vec![], unscaled(), "empty"),
        ("odd.r16", vec![0; 10], unscaled(), "--raw-size"),
        ("one.r16", vec![0; 2], unscaled(), "1x1"),
        ("short.r16", vec![0; 30], sized(4), "needs 32"),
        ("huge.r16", vec![0; 30], sized(4_000_000_000), "a side must have"),
        ("void.r32", vec![0xff; 16], unscaled(), "every sample is a void"),
        ("wild.r32", [0.0, 1e20, 5.0, 1.0].map(f32::to_le_bytes).concat(), unscaled(), "past the limit"),
        ("notes.doc", vec![0; 8], unscaled(), ".hgt"),
        ("floats.raw", Vec::from_iter((0..64).flat_map(|at| (700.0 + at as f32).to_le_bytes())), unscaled(), ".r32"),
        ("image.tif", image.clone(), unscaled(), "rename it to .png"),
        ("cut.png", image[..image.len() - 20].to_vec(), unscaled(), "cut off"),
        ("cut.tif", tiff[..tiff.len() / 2].to_vec(), unscaled(), "cut off"),
        ("huge.asc", text("nrows 2", "nrows 100000"), unscaled(), "cannot hold"),
        ("short.asc", text("nrows 2", "nrows 3"), unscaled(), "cut off"),
        ("long.asc", text("6\n", "6\n7"), unscaled(), "line 9: there is more"),
        ("comma.asc", text("-2.5", "-2,"), unscaled(), "line 7: \"-2,\""),
    ] {
        let message = read(name, &bytes, settings).unwrap_err();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_to_any_format_makes_a_reader_panic() {
    let files = [
        ("a.tif", placed(0.0, &[[1024, 2]], &[(Tag::GdalNodata, "20")])),
        ("a.png", png_of(::png::ColorType::Rgb, ::png::BitDepth::Eight, &[7; 12])),
        ("a.exr", exr_of(&[("A", [1.0; 4]), ("Y", [1.0, 2.0, 3.0, 4.0])])),
        ("a.zip", zipped("N00E000.hgt", &hgt([5; 9]))),
        ("a.asc", ASCII.into()),
    ];
    let mut random = Random(0);
    for (name, clean) in files {
        let damaged = (0..400).map(|_| {
            let (mut bytes, at) = (clean.clone(), random.between(0.0, clean.len() as f64 - 0.01) as usize);
            match random.between(0.0, 4.0) as u8 {
                0 => bytes.truncate(at),
                1 => bytes[at] = 0xff,
                _ => bytes[at] = random.between(0.0, 255.0) as u8,
            }
            read(name, &bytes, unscaled())
        });
        let refusals = Vec::from_iter(damaged.filter_map(Result::err));
        assert!(refusals.len() > 100 && refusals.iter().all(|message| message.contains(name)), "{name}");
    }
}

#[test]
fn what_else_a_file_says_is_followed() {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<colortype::Gray8>(2, 2).unwrap();
    image.encoder().write_tag(Tag::PhotometricInterpretation, 0u16).unwrap();
    image.write_data(&[1, 2, 3, 200]).unwrap();
    assert_eq!(read("a.tif", bytes.get_ref(), unscaled()).unwrap().samples, valid([1.0, 2.0, 3.0, 200.0]));
    assert_eq!(read("a.raw", &[1, 2, 3, 4, 5, 6, 7, 8, 9], unscaled()).unwrap().samples[8], Some(9.0));

    let metadata = r#"<GDALMetadata><Item sample="0" role="unittype">cm</Item></GDALMetadata>"#;
    assert_eq!(plain("a.tif", &placed(0.0, &[[1024, 1]], &[(Tag::Unknown(42112), metadata)])).samples[0], Some(0.1));

    crate::testing::gdal!();
    let system = |zone: u16| {
        let wkt = &gdal_library().unwrap().system_of_code(32600 + zone).unwrap().summary;
        wkt.replace("+units=m", "+to_meter=0.9")
    };
    let (one, other, grid) = (system(33), system(34), ASCII.as_bytes());
    let files = [("a.asc", grid), ("a.prj", one.as_bytes()), ("b.asc", grid), ("b.prj", other.as_bytes())];
    let alone = read_all(&files, "a.asc", Default::default()).unwrap();
    assert_eq!(alone.spacing.x, 2.25);
    let together = read_all(&files, "", Default::default()).map_or_else(|refusal| refusal, |grid| grid.notes);
    assert!(together.contains("b.asc is resampled") || together.contains("too far apart"), "{together}");
}
