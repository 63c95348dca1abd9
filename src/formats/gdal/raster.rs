//! A file that GDAL reads, as a [`Raster`].

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::DVec2;

use super::dataset::{Band, Mask};
use super::{Dataset, Library, damage};
use crate::base::input;
use crate::formats::file::{BUILT_IN, Member};
use crate::formats::georeference::FEET_NOTE;
use crate::formats::pixels::Pixels;
use crate::formats::prj::Prj;
use crate::formats::warp::{self, Affine, Samples};
use crate::formats::{
    Crs, Encoding, Georeference, MapUnit, Raster, ReadOptions, Rows, Stored, check_size, extension, in_bands, lengths,
    voids,
};

const BAND_ROWS: usize = 128;
const MAX_VRT_BYTES: u64 = 64 << 20;
/// What a netCDF file or a GeoPackage may call its heights, likeliest first.
const HEIGHT_NAMES: [&str; 10] = ["elevation", "z", "height", "dtm", "dem", "topo", "surface", "orog", "bed", "band1"];

pub fn open(library: &'static Library, member: &Member, options: &ReadOptions) -> Result<Raster> {
    let mut files = Vec::new();
    add_sources(&member.file, &mut files)?;
    for source in &files {
        check_source(library, source).with_context(|| format!("its source {}", source.display()))?;
    }
    damage::check_netcdf(&member.file)?;
    let dataset = open_dataset(library, member, options)?;
    dataset.check_envi_length(&name_of(member)?)?;
    let (size, band) = (dataset.size, dataset.first_band()?);
    check_size(size)?;
    files.extend(dataset.files().into_iter().filter(|file| file.is_file()));
    files.iter().for_each(|file| input::remember(file));

    let placement = dataset.placement()?;
    let text = placement.as_ref().map(|(_, text)| text.clone()).filter(|text| !text.is_empty());
    let Prj { crs, vertical } = match text {
        Some(text) => Prj::parse(&text)?,
        None => Prj::beside(&member.file, options)?,
    };
    let unit = match lengths::by_name(&band.unit) {
        Some(metres) => Some(metres.copysign(vertical.unwrap_or(1.0))),
        None => vertical,
    };
    let pixels = pixels_of(&dataset, &band, options);
    let says_heights = placement.is_some() || unit.is_some() || (band.scale, band.offset) != (1.0, 0.0);
    let stored = match (pixels.encoded()?, unit.unwrap_or(1.0)) {
        (Some(encoded), _) => encoded,
        (_, unit) if says_heights => Stored::Heights { scale: band.scale * unit, offset: band.offset * unit },
        _ if band.is_unsigned => Stored::Unitless,
        _ => Stored::Floats,
    };

    let to_map = placement.map(|(to_map, _)| to_map);
    ensure!(
        to_map.is_none_or(|to_map| to_map.is_finite() && to_map.matrix2.determinant() != 0.0),
        "its cell size or position is no number"
    );
    let [across, down] = to_map.map_or([DVec2::X, DVec2::NEG_Y], |to_map| [to_map.x_axis, to_map.y_axis]);
    let is_rotated = down.x.abs() > 1e-7 * across.x.abs() || across.y.abs() > 1e-7 * down.y.abs();
    let flipped = if is_rotated { [false; 2] } else { [across.x < 0.0, down.y > 0.0] };
    let packed = member.clone();
    let rows = move || damage::check_packing(&packed).map(|()| rows_of(dataset, pixels, flipped));
    let no_data = if options.encoding.is_none() { band.no_data.map(|value| value as f32) } else { None };
    let mut raster =
        Raster { files, no_data, bits: band.bits, is_colour: pixels.colour, ..Raster::new(size, stored, rows)? };
    let Some(to_map) = to_map else { return Ok(raster) };

    let mut affine = Affine { to_map, crs: crs.clone().unwrap_or(Crs::PLAIN_METRES) };
    let (mut place, upright_size) = warp::fitting_grid(&affine, size, &affine.crs).expect("it is on its own map");
    if crs.is_none() {
        raster.notes.push(place.guess_unit(upright_size));
        affine.crs = place.crs.clone();
    }
    if unit.is_none() && matches!(place.crs.unit, MapUnit::Length(..1.0)) {
        raster.notes.push(FEET_NOTE.into());
    }
    raster.georeference = Some(place.clone());
    if is_rotated { upright(raster, affine, place, upright_size, options) } else { Ok(raster) }
}

fn upright(
    raster: Raster,
    affine: Affine,
    place: Georeference,
    size: glam::USizeVec2,
    options: &ReadOptions,
) -> Result<Raster> {
    let (raster, samples) = match options.encoding {
        Some(Encoding::Colour { .. }) => (raster, Samples::Colours),
        Some(Encoding::Brightness) => (raster, Samples::Heights),
        _ => (voids::mark(raster, options), Samples::Heights),
    };
    let mut raster = warp::onto(raster, affine, samples, place, size, "its grid is rotated")?;
    raster.notes.push("grid: it is rotated, so it is resampled with north up".into());
    Ok(raster)
}

/// The well-known text of a file's coordinate system.
pub fn system_text(library: &'static Library, path: &Path) -> Result<String> {
    let placement = Dataset::open(library, &name_of(&Member::plain(path))?)?.placement()?;
    Ok(placement.map(|(_, text)| text).unwrap_or_default())
}

/// As GDAL names it.
fn name_of(member: &Member) -> Result<String> {
    let file = std::path::absolute(&member.file)?;
    let mut name = file.to_str().context("GDAL needs a name in UTF-8")?.to_owned();
    if let Some(entry) = &member.entry {
        name = format!("/vsizip/{{{name}}}/{entry}");
    }
    Ok(if member.is_gzipped() { format!("/vsigzip/{name}") } else { name })
}

/// Makes inputs of the files that a VRT is made of, as far as it can be read.
#[cfg(feature = "cli")]
pub fn remember_sources(path: &Path) {
    let mut files = Vec::new();
    _ = add_sources(path, &mut files);
    files.iter().for_each(|file| input::remember(file));
}

/// Of a VRT.
fn check_source(library: &'static Library, source: &Path) -> Result<()> {
    let name = name_of(&Member::plain(source))?;
    let has_header = source.with_extension("hdr").is_file() || source.with_added_extension("hdr").is_file();
    match has_header.then(|| Dataset::open(library, &name)) {
        Some(Ok(dataset)) => dataset.check_envi_length(&name),
        _ => Ok(()),
    }
}

fn open_dataset(library: &'static Library, member: &Member, options: &ReadOptions) -> Result<Dataset> {
    let (name, format) = (name_of(member)?, member.format());
    // GMT's grids are netCDF files, and Surfer's are not.
    let dataset = match format.as_str() {
        "nc" | "nc4" => Dataset::open_netcdf(library, &name)?,
        "grd" => Dataset::open(library, &name).or_else(|_| Dataset::open_netcdf(library, &name))?,
        _ => Dataset::open(library, &name)
            .context(format!("it is damaged, or is none of {BUILT_IN} nor of the formats that GDAL adds"))?,
    };
    let subdatasets = dataset.subdatasets();
    if dataset.bands > 0 || subdatasets.is_empty() || !["nc", "nc4", "grd", "gpkg"].contains(&format.as_str()) {
        return Ok(dataset);
    }
    let variables = Vec::from_iter(subdatasets.iter().filter_map(|name| name.rsplit(':').next()));
    let named = |wanted: &str| variables.iter().find(|variable| variable.eq_ignore_ascii_case(wanted));
    let chosen = match &options.channel {
        Some(wanted) => named(wanted),
        None => HEIGHT_NAMES.into_iter().find_map(named),
    };
    let Some(variable) = chosen else { bail!("its grids are {}. Choose one with --channel", variables.join(", ")) };
    match format.as_str() {
        "gpkg" => Dataset::open(library, &format!("GPKG:\"{name}\":{variable}")),
        _ => Dataset::open_netcdf(library, &format!("NETCDF:\"{name}\":{variable}")),
    }
}

/// Adds the files that a VRT is made of, and refuses one that is not made of local files. GDAL itself would only fail
/// to find the others, and later.
fn add_sources(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    const MAX_SOURCES: usize = 100_000;
    if extension(path) != "vrt" {
        return Ok(());
    }
    let bytes = input::read(path, MAX_VRT_BYTES)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    for node in roxmltree::Document::parse(&text).context("it is no XML")?.descendants() {
        let (tag, name) = (node.tag_name().name().to_lowercase(), node.text().unwrap_or_default().trim());
        ensure!(tag != "pixelfunctioncode", "it holds a program, which orogen never runs");
        if tag != "sourcefilename" && tag != "sourcedataset" {
            continue;
        }
        let is_remote = name.contains("://") || name.starts_with("//") || name.starts_with(r"\\");
        ensure!(!is_remote, "its source {name} is on the network, where orogen never goes. Download it");
        let is_relative =
            node.attributes().any(|it| it.name().eq_ignore_ascii_case("relativeToVRT") && it.value() == "1");
        let source = if is_relative { path.with_file_name(name) } else { name.into() };
        if name.starts_with("/vsizip/") || name.starts_with("/vsigzip/") {
            continue;
        }
        let source = source.canonicalize().with_context(|| format!("its source {name} is no local file"))?;
        if !files.contains(&source) {
            ensure!(files.len() < MAX_SOURCES, "it has over {MAX_SOURCES} sources");
            files.push(source.clone());
            add_sources(&source, files)?;
        }
    }
    Ok(())
}

fn pixels_of(dataset: &Dataset, band: &Band, options: &ReadOptions) -> Pixels {
    let is_picture = options.encoding.is_some_and(Encoding::is_picture);
    if is_picture && !band.palette.is_empty() {
        return Pixels { channels: 4, colour: true, alpha: true, ..Pixels::grey(8, options) };
    }
    let colour = dataset.bands >= 3 && (band.is_red || options.encoding.is_some());
    // A colour is a void only where all its channels are.
    let alpha = band.mask == Mask::Band || band.mask == Mask::Value && options.encoding.is_none();
    Pixels {
        channels: if colour { 3 } else { 1 } + usize::from(alpha),
        colour,
        alpha,
        no_data: band.no_data.map(|value| value as f32),
        ..Pixels::grey(band.bits, options)
    }
}

/// `flipped` says whether its columns run west, and whether its rows run north.
pub fn rows_of(dataset: Dataset, pixels: Pixels, flipped: [bool; 2]) -> Rows {
    let size = dataset.size;
    in_bands(move |first| {
        let count = BAND_ROWS.min(size.y - first);
        let top = if flipped[1] { size.y - first - count } else { first };
        let bands = pixels.channels - usize::from(pixels.alpha);
        let values = match dataset.first_band()?.palette {
            palette if pixels.colour && !palette.is_empty() => {
                let indices = dataset.read(top..top + count, 1, true)?;
                let colour = |pixel: &[f32]| palette.get(pixel[0] as usize).filter(|_| pixel[1] > 0.0).copied();
                indices.chunks(2).flat_map(|pixel| colour(pixel).unwrap_or_default().map(f32::from)).collect()
            }
            _ => dataset.read(top..top + count, bands, pixels.alpha)?,
        };
        let mut samples = vec![0.0; count * size.x];
        pixels.decode(&values, &mut samples)?;
        if flipped[1] {
            samples.reverse();
        }
        if flipped[0] != flipped[1] {
            samples.chunks_mut(size.x).for_each(<[f32]>::reverse);
        }
        Ok(samples)
    })
}
