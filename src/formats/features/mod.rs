//! Tracks, outlines and points, from GPX, KML and GeoJSON.

mod geojson;
mod gpx;
mod kml;
#[cfg(test)]
mod tests;
mod xml;

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::DVec2;

use super::extension;
use super::file::Member;
use crate::base::input;

/// Unpacked. That is room for the most points, each with its time, height and pulse.
const MAX_BYTES: u64 = 1 << 30;
const MAX_POINTS: usize = 2_000_000;

/// Its points are longitudes and latitudes.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Point(DVec2),
    Line(Vec<DVec2>),
    /// A line that was planned, not recorded.
    Route(Vec<DVec2>),
    /// Its outline, and those of its holes.
    Area(Vec<Vec<DVec2>>),
}

/// What a file says of a feature's look, in the keys of Mapbox's simplestyle. Colours are sRGB.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FeatureStyle {
    pub stroke: Option<[u8; 3]>,
    pub stroke_opacity: Option<f32>,
    /// Pixels.
    pub stroke_width: Option<f32>,
    pub fill: Option<[u8; 3]>,
    pub fill_opacity: Option<f32>,
    pub marker: Option<[u8; 3]>,
}

pub type Features = Vec<(Figure, FeatureStyle)>;

/// Counts a file's points as they are read, so that one with too many is refused at once.
#[derive(Default)]
struct Count(usize);

impl Count {
    fn admit(&mut self, point: DVec2) -> Result<DVec2> {
        self.0 += 1;
        ensure!(self.0 <= MAX_POINTS, "it has over {MAX_POINTS} points");
        let DVec2 { x, y } = point;
        let is_on_globe = x.abs() <= 360.0 && y.abs() <= 90.0;
        ensure!(is_on_globe, "{x}, {y} is no longitude and latitude. Save it in WGS 84 (EPSG:4326)");
        Ok(point)
    }
}

pub fn holds_features(path: &Path) -> bool {
    ["gpx", "kml", "kmz", "geojson", "geojsonl", "json"].contains(&extension(&Member::plain(path).name()).as_str())
}

/// A logger without a fix writes 0, 0. That is no place on a line of short steps that never comes near it.
fn drop_missing_fixes(line: &mut Vec<DVec2>) {
    let fixes = Vec::from_iter(line.iter().copied().filter(|&point| point != DVec2::ZERO));
    let short_steps = fixes.array_windows().filter(|[from, to]| from.distance(*to) < 0.1).count();
    if 2 * short_steps >= fixes.len().max(1) && fixes.iter().all(|fix| fix.length() > 1.0) {
        *line = fixes;
    }
}

/// A walk across 180° does not go around the globe. A step of a whole turn is meant to.
fn take_the_short_way(line: &mut [DVec2]) {
    let mut turns = 0.0;
    for index in 1..line.len() {
        let step = line[index].x - (line[index - 1].x + 360.0 * turns);
        if step.abs() > 180.0 && (step.abs() != 360.0 || line.len() > 2) {
            turns += (step / 360.0).round();
        }
        line[index].x -= 360.0 * turns;
    }
}

fn parse(format: &str, bytes: impl Read) -> Result<Features> {
    // It follows a byte-order mark. Only names could be in another encoding, and those are not used.
    let mut text = BufReader::new(encoding_rs_io::DecodeReaderBytes::new(bytes).take(MAX_BYTES));
    let features = match format {
        "gpx" => gpx::read(&mut text),
        "kml" => kml::read(&mut text),
        _ => geojson::read(&mut text),
    };
    ensure!(text.get_ref().limit() > 0, "it is larger than {} MiB", MAX_BYTES >> 20);
    features
}

fn unpack(path: &Path) -> Result<Features> {
    let (member, file) = (Member::plain(path), input::open(path)?);
    let format = extension(&member.name());
    if member.is_gzipped() {
        return parse(&format, flate2::read::MultiGzDecoder::new(file));
    }
    if format != "kmz" {
        ensure!(file.metadata()?.len() < MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        return parse(&format, file);
    }
    let mut archive = zip::ZipArchive::new(file).context("it is not a whole zip archive")?;
    let names = archive.file_names().flatten().map(|name| name.into_owned());
    let documents = names.filter(|name| extension(name.as_ref()) == "kml" && !name.starts_with("__MACOSX"));
    // The main one may only link to the others.
    let (documents, mut features, mut bytes) = (Vec::from_iter(documents), Features::new(), 0);
    ensure!(!documents.is_empty(), "it holds no KML");
    for name in &documents {
        let document = archive.by_name(name)?;
        bytes += document.size();
        ensure!(bytes < MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        features.extend(parse("kml", document).with_context(|| name.clone())?);
    }
    Ok(features)
}

pub fn read_features(path: &Path) -> Result<Features> {
    ensure!(holds_features(path), "its name does not end in .gpx, .kml, .kmz, .geojson or .json");
    let mut features = unpack(path)?;
    for (figure, _) in &mut features {
        if let Figure::Line(line) | Figure::Route(line) = figure {
            drop_missing_fixes(line);
            take_the_short_way(line);
        }
    }
    features.retain(|(figure, _)| match figure {
        Figure::Point(_) => true,
        Figure::Line(line) | Figure::Route(line) => !line.is_empty(),
        Figure::Area(rings) => rings.iter().any(|ring| !ring.is_empty()),
    });
    ensure!(!features.is_empty(), "it holds no tracks, lines, areas or points");
    Ok(features)
}
