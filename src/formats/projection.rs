//! A coordinate system as text: well-known text (WKT) of either version, or ArcInfo's keywords.

use std::path::Path;
use std::sync::Arc;

use super::system::{System, WEB_MERCATOR};
use super::{Crs, MapUnit, gdal, lengths};
use crate::base::input;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// No real system nests this deep, and a parser would run out of stack.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Projection {
    /// `None` if the text does not even give a unit.
    pub crs: Option<Crs>,
    /// The metres of height in a stored 1: negative for depths.
    pub vertical: Option<f64>,
}

/// The text of the `.prj` file beside a raster.
pub fn beside(raster: &Path) -> Option<String> {
    let read = |extension| input::read(&raster.with_extension(extension), MAX_FILE_BYTES).ok();
    Some(encoding_rs::UTF_8.decode(&read("prj").or_else(|| read("PRJ"))?).0.into_owned())
}

impl Projection {
    pub fn parse(text: &str) -> Self {
        let mut projection = if text.contains('[') { from_wkt(text) } else { from_keywords(text) };
        if let Some(crs) = &mut projection.crs {
            crs.checksum = Some(crc32fast::hash(text.trim().as_bytes()));
        }
        projection
    }

    /// As scenes of version 1 have it: only the first version of WKT gives the map's unit, and nothing counts down.
    pub fn parse_uncorrected(text: &str) -> Self {
        let Self { crs, vertical } = Self::parse(text);
        Self {
            crs: if text.contains("PROJCS[") || text.contains("GEOGCS[") { crs } else { None },
            vertical: if text.contains("VERT") { vertical.map(f64::abs) } else { None },
        }
    }
}

/// The first node with one of these keywords, up to its closing bracket.
fn node<'a>(text: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let from = &text[keywords.iter().find_map(|keyword| text.find(&format!("{keyword}[")))?..];
    let mut depth = 0;
    for (index, bracket) in from.match_indices(['[', ']', '(', ')']) {
        depth = if "[(".contains(bracket) { depth + 1 } else { depth - 1 };
        if depth == 0 || depth > MAX_DEPTH {
            return (depth == 0).then(|| &from[..=index]);
        }
    }
    None
}

/// A system's own unit comes after those of its parts.
fn last_unit(node: &str) -> Option<f64> {
    node.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok()
}

/// The EPSG code that ends a node, unless that belongs to one of its parts.
fn own_code(node: &str) -> Option<u16> {
    let code = node.rsplit_once("\"EPSG\"")?.1.trim_end().strip_suffix(']')?.trim_end().strip_suffix(']')?;
    code.trim_matches([',', '"', ' ']).parse().ok()
}

fn system_by_gdal(text: &str) -> Option<Arc<System>> {
    System::from_definition(&gdal::library().ok()?.definition_of_text(text)?)
}

fn from_wkt(text: &str) -> Projection {
    let vertical = node(text, &["VERT_CS", "VERTCS", "VERTCRS"]).and_then(|node| {
        let plain = node.to_lowercase().replace(char::is_whitespace, "");
        let counts_down = [",down]", ",down,", "\"direction\",-1"].iter().any(|mark| plain.contains(mark));
        Some(last_unit(node)? * if counts_down { -1.0 } else { 1.0 })
    });
    let projected = node(text, &["PROJCS", "PROJCRS"]);
    let crs = projected.or(node(text, &["GEOGCS", "GEOGCRS", "GEODCRS"])).and_then(|node| {
        let unit = if projected.is_some() { MapUnit::Length(last_unit(node)?) } else { MapUnit::Degrees };
        let code = own_code(node).or(node.contains("Web_Mercator").then_some(WEB_MERCATOR));
        // GDAL comes first, since it knows the datums that ESRI's text only names.
        let system = code
            .and_then(System::from_code)
            .or_else(|| system_by_gdal(node))
            .or_else(|| System::from_definition(&proj4wkt::wkt_to_projstring(node).ok()?));
        Some(Crs { unit, code, checksum: None, system })
    });
    Projection { crs, vertical }
}

/// Lines such as `Units FEET`. ArcInfo's foot is the US survey foot.
fn from_keywords(text: &str) -> Projection {
    let unit = |keyword: &str| {
        let mut lines = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
        let value = lines.find(|(key, _)| key.eq_ignore_ascii_case(keyword))?.1.trim().to_lowercase();
        match value.as_str() {
            "dd" => Some(MapUnit::Degrees),
            "feet" => Some(MapUnit::Length(lengths::SURVEY_FOOT)),
            name => lengths::by_name(name).map(MapUnit::Length),
        }
    };
    let crs = unit("units").map(|unit| {
        let plain = if unit == MapUnit::Degrees { Crs::plain_degrees() } else { Crs::PLAIN_METRES };
        Crs { unit, system: system_by_gdal(text).or(plain.system), ..plain }
    });
    let vertical = if let Some(MapUnit::Length(metres)) = unit("zunits") { Some(metres) } else { None };
    Projection { crs, vertical }
}
