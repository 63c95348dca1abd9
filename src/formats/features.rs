//! Tracks, outlines and points, from GPX and GeoJSON.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use geojson::{GeoJson, Geometry, GeometryValue, JsonObject, Position};
use glam::DVec2;

use super::extension;
use super::system::{System, WGS_84};
use crate::base::{color, input};

const MAX_FILE_BYTES: u64 = 128 << 20;
const MAX_POINTS: usize = 2_000_000;

/// Its points are longitudes and latitudes.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Point(DVec2),
    Line(Vec<DVec2>),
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

pub fn holds_features(path: &Path) -> bool {
    ["gpx", "geojson", "json"].contains(&extension(path).as_str())
}

impl Figure {
    fn points_mut(&mut self) -> Box<dyn Iterator<Item = &mut DVec2> + '_> {
        match self {
            Self::Point(point) => Box::new(std::iter::once(point)),
            Self::Line(points) => Box::new(points.iter_mut()),
            Self::Area(rings) => Box::new(rings.iter_mut().flatten()),
        }
    }
}

pub fn read_features(path: &Path) -> Result<Features> {
    ensure!(holds_features(path), "its name does not end in .gpx, .geojson or .json");
    let bytes = input::read(path, MAX_FILE_BYTES)?;
    // Only names could be in another encoding, and those are not used.
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let mut features = if extension(path) == "gpx" { from_gpx(&text)? } else { from_geojson(&text)? };
    let mut count = 0;
    for point in features.iter_mut().flat_map(|(figure, _)| figure.points_mut()) {
        ensure!(
            point.x.abs() <= 360.0 && point.y.abs() <= 90.0,
            "{}, {} is no longitude and latitude. Save it in WGS 84 (EPSG:4326)",
            point.x,
            point.y
        );
        count += 1;
    }
    ensure!(count > 0, "it holds no tracks, lines, areas or points");
    ensure!(count <= MAX_POINTS, "it has {count} points, and may have {MAX_POINTS}");
    Ok(features)
}

fn from_gpx(text: &str) -> Result<Features> {
    let document = roxmltree::Document::parse(text.trim_start()).context("it is cut off, or no XML")?;
    ensure!(document.root_element().has_tag_name("gpx"), "it is XML, but no GPX");
    let place = |node: roxmltree::Node| {
        let [longitude, latitude] = ["lon", "lat"].map(|name| node.attribute(name)?.trim().parse().ok());
        let line = || document.text_pos_at(node.range().start).row;
        longitude
            .zip(latitude)
            .map(DVec2::from)
            .with_context(|| format!("line {}: a point needs a lat and a lon", line()))
    };
    let mut figures = Vec::new();
    for node in document.descendants() {
        match node.tag_name().name() {
            "wpt" => figures.push(Figure::Point(place(node)?)),
            "trkseg" | "rte" => {
                let points = node.children().filter(|point| point.has_tag_name("trkpt") || point.has_tag_name("rtept"));
                let mut points = points.map(place).collect::<Result<Vec<_>>>()?;
                // A walk across the antimeridian does not go around the globe.
                for index in 1..points.len() {
                    points[index].x -= 360.0 * ((points[index].x - points[index - 1].x) / 360.0).round();
                }
                figures.push(Figure::Line(points));
            }
            _ => {}
        }
    }
    Ok(figures.into_iter().map(|figure| (figure, FeatureStyle::default())).collect())
}

fn from_geojson(text: &str) -> Result<Features> {
    let document: GeoJson = text.parse().context("it is cut off, or no GeoJSON")?;
    let (features, foreign) = match document {
        GeoJson::FeatureCollection(all) => (all.features, all.foreign_members),
        GeoJson::Feature(feature) => (vec![feature], None),
        GeoJson::Geometry(geometry) => (vec![geometry.into()], None),
    };
    let mut all = Features::new();
    for feature in features {
        let (style, mut figures) = (feature.properties.as_ref().map(style_of).unwrap_or_default(), Vec::new());
        feature.geometry.iter().try_for_each(|geometry| add_figures(geometry, &mut figures))?;
        all.extend(figures.into_iter().map(|figure| (figure, style)));
    }

    // Before RFC 7946 a file could be on any map, and QGIS still saves them so.
    let name = foreign.as_ref().and_then(|members| members.get("crs")?.pointer("/properties/name")?.as_str());
    if let Some(name) = name.filter(|name| !name.ends_with("CRS84") && !name.ends_with(&WGS_84.to_string())) {
        let system = name.rsplit(':').next().and_then(|code| System::from_code(code.parse().ok()?));
        let system =
            system.with_context(|| format!("its system {name} is not known. Save it in WGS 84 (EPSG:4326)"))?;
        for point in all.iter_mut().flat_map(|(figure, _)| figure.points_mut()) {
            *point = system.to_degrees(*point).with_context(|| format!("{point} is no place in {name}"))?;
        }
    }
    Ok(all)
}

fn add_figures(geometry: &Geometry, figures: &mut Vec<Figure>) -> Result<()> {
    let point = |position: &Position| match *position.as_slice() {
        [x, y, ..] => Ok(DVec2::new(x, y)),
        _ => bail!("a position needs a longitude and a latitude"),
    };
    let points = |positions: &Vec<Position>| positions.iter().map(point).collect::<Result<Vec<_>>>();
    let area = |rings: &Vec<Vec<Position>>| rings.iter().map(points).collect::<Result<_>>().map(Figure::Area);
    let own: Vec<Result<Figure>> = match &geometry.value {
        GeometryValue::Point { coordinates } => vec![point(coordinates).map(Figure::Point)],
        GeometryValue::MultiPoint { coordinates } => {
            coordinates.iter().map(|at| point(at).map(Figure::Point)).collect()
        }
        GeometryValue::LineString { coordinates } => vec![points(coordinates).map(Figure::Line)],
        GeometryValue::MultiLineString { coordinates } => {
            coordinates.iter().map(|line| points(line).map(Figure::Line)).collect()
        }
        GeometryValue::Polygon { coordinates } => vec![area(coordinates)],
        GeometryValue::MultiPolygon { coordinates } => coordinates.iter().map(area).collect(),
        GeometryValue::GeometryCollection { geometries } => {
            return geometries.iter().try_for_each(|geometry| add_figures(geometry, figures));
        }
    };
    own.into_iter().try_for_each(|figure| figure.map(|figure| figures.push(figure)))
}

/// Properties are anybody's, so one that makes no sense as a style is none.
fn style_of(properties: &JsonObject) -> FeatureStyle {
    let colour = |key: &str| color::from_hex(properties.get(key)?.as_str()?);
    let number = |key: &str| Some(properties.get(key)?.as_f64()? as f32);
    FeatureStyle {
        stroke: colour("stroke"),
        stroke_opacity: number("stroke-opacity"),
        stroke_width: number("stroke-width"),
        fill: colour("fill"),
        fill_opacity: number("fill-opacity"),
        marker: colour("marker-color"),
    }
}
