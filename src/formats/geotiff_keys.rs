//! What a TIFF's GeoTIFF keys and GDAL's tags say about its place, units and voids.

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, USizeVec2};
use tiff::tags::Tag;

use super::georeference::FEET_NOTE;
use super::geotiff::Decoder;
use super::geotiff_system::{CITED_WKT, GeoKeys, MODEL_TYPE, PROJECTION_CODE, PROJECTION_METHOD, vertical_unit};
use super::{Crs, Georeference, MapUnit, NeedsGdal, Stored, lengths};

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const RASTER_TYPE: u16 = 1025;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_CODE: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

pub struct Keys {
    pub georeference: Option<Georeference>,
    pub flipped: [bool; 2],
    /// Whether it spells out a system that only GDAL can work out.
    pub has_strange_system: bool,
    /// Its well-known text, which ArcGIS and our own export cite.
    pub cited_system: Option<String>,
    /// `None` if nothing says that the values are heights.
    pub stored: Option<Stored>,
    /// The same by its tags alone, without its vertical system.
    pub stored_by_tags: Option<Stored>,
    /// The code of a vertical system that may be in any unit, or count depth.
    pub strange_vertical_system: Option<u16>,
    pub no_data: Option<f32>,
    pub notes: Vec<String>,
}

fn text(decoder: &mut Decoder, tag: Tag) -> Result<String> {
    Ok(decoder.find_tag(tag)?.map(|value| value.into_string()).transpose()?.unwrap_or_default())
}

fn numbers(decoder: &mut Decoder, tag: Tag) -> Result<Vec<f64>> {
    Ok(decoder.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
}

impl Keys {
    pub fn read(decoder: &mut Decoder, size: USizeVec2) -> Result<Self> {
        let (citations, doubles) = (text(decoder, Tag::GeoAsciiParamsTag)?, numbers(decoder, Tag::GeoDoubleParamsTag)?);
        let keys = GeoKeys::new(&decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(), &doubles);
        // A compound system is cited as "horizontal + vertical".
        let (horizontal, vertical) = citations.split_once(" + ").unwrap_or((&citations, ""));
        let mut notes = Vec::new();

        let (mut georeference, mut flipped, mut has_strange_system) = (None, [false; 2], false);
        if let Some((origin, step)) = transformation(decoder)? {
            let first = origin + step * if keys.code(RASTER_TYPE) == Some(2) { 0.0 } else { 0.5 };
            let last = first + step * (size - 1).as_dvec2();
            flipped = [step.x < 0.0, step.y > 0.0];
            let (code, system) = (keys.epsg_code(), keys.system());
            let unit = match system.as_ref().map(|system| system.unit) {
                of_system if keys.is_geographic() => of_system.or(Some(MapUnit::Degrees)),
                of_system => (keys.code(LINEAR_UNIT).and_then(lengths::by_code).map(MapUnit::Length))
                    .or(of_system)
                    .or(lengths::feet_in(horizontal).map(MapUnit::Length)),
            };
            let defining = (&doubles, [PROJECTION_CODE, PROJECTION_METHOD].map(|key| keys.code(key)));
            let checksum = code.is_none().then(|| crc32fast::hash(format!("{defining:?}").as_bytes()));
            has_strange_system = system.is_none() && keys.defines_system(&citations);
            let crs = Crs { unit: unit.unwrap_or(MapUnit::Length(1.0)), code, checksum, system };
            if let Some(why) = crs.why_unplaced() {
                notes.push(format!("spacing: the map is taken as true to scale, and as lying nowhere, since {why}"));
            }
            let first = DVec2::new(first.x.min(last.x), first.y.max(last.y));
            let mut place = Georeference { first, step: step.abs(), crs };
            if keys.code(MODEL_TYPE).is_none() && unit.is_none() {
                notes.push(place.guess_unit(size));
            }
            georeference = Some(place);
        }

        let metadata = text(decoder, GDAL_METADATA)?;
        let document = roxmltree::Document::parse(&metadata).ok();
        let item = |role: &str| {
            let mut items = document.as_ref()?.descendants();
            items.find(|item| item.attribute("role") == Some(role) && item.attribute("sample") == Some("0"))?.text()
        };
        let number = |role| {
            item(role)
                .map(|text| text.trim().parse::<f64>().with_context(|| format!("its {role} is {text:?}")))
                .transpose()
        };
        let (mut scale, mut offset) = (number("scale")?, number("offset")?);
        let mut unit = (item("unittype").and_then(lengths::by_name))
            .or(keys.code(VERTICAL_UNIT).and_then(lengths::by_code))
            .or(lengths::feet_in(vertical));
        let heights = |scale: Option<f64>, offset: Option<f64>, unit: Option<f64>| {
            (georeference.is_some() || scale.or(offset).or(unit).is_some()).then(|| Stored::Heights {
                scale: scale.unwrap_or(1.0) * unit.unwrap_or(1.0),
                offset: offset.unwrap_or(0.0) * unit.unwrap_or(1.0),
            })
        };
        let (stored_by_tags, mut strange_vertical_system) = (heights(scale, offset, unit), None);
        if let Some(code) = keys.code(VERTICAL_CODE) {
            let is_named_height = vertical.to_lowercase().contains("height");
            let of_system = vertical_unit(code).or(is_named_height.then_some(1.0));
            strange_vertical_system = of_system.is_none().then_some(code);
            unit = of_system.map(|of_system| unit.unwrap_or(of_system).copysign(of_system)).or(unit);
            if let (None, Some([along_z, at_zero])) = (scale.or(offset), vertical_transformation(decoder)?) {
                (scale, offset) = (Some(along_z), Some(at_zero));
            }
        }
        if unit.is_none() && georeference.as_ref().is_some_and(|place| matches!(place.crs.unit, MapUnit::Length(..1.0)))
        {
            notes.push(FEET_NOTE.into());
        }
        let stored = heights(scale, offset, unit);
        let cited_system =
            citations.split_once(CITED_WKT).and_then(|(_, rest)| Some(rest.split('|').next()?.to_owned()));
        let no_data = text(decoder, Tag::GdalNodata)?.trim().parse::<f64>().ok().map(|value| value as f32);
        Ok(Self {
            georeference,
            flipped,
            has_strange_system,
            cited_system,
            stored,
            stored_by_tags,
            strange_vertical_system,
            no_data,
            notes,
        })
    }
}

/// With a vertical system, the heights' scale and offset are the third axis of the map's own.
fn vertical_transformation(decoder: &mut Decoder) -> Result<Option<[f64; 2]>> {
    let (scales, ties) = (numbers(decoder, Tag::ModelPixelScaleTag)?, numbers(decoder, Tag::ModelTiepointTag)?);
    Ok(match (&scales[..], &ties[..]) {
        (&[_, _, scale], &[_, _, stored, _, _, height]) if scale != 0.0 => Some([scale, height - stored * scale]),
        _ => None,
    })
}

/// The map coordinates of the raster's origin, and what a column and a row add to them.
fn transformation(decoder: &mut Decoder) -> Result<Option<(DVec2, DVec2)>> {
    let matrix = numbers(decoder, Tag::ModelTransformationTag)?;
    let (ties, scale) = (numbers(decoder, Tag::ModelTiepointTag)?, numbers(decoder, Tag::ModelPixelScaleTag)?);
    let tie = |tie: &[f64]| (DVec2::new(tie[0], tie[1]), DVec2::new(tie[3], tie[4]));
    let (origin, step) = match (&matrix[..], &scale[..]) {
        (&[x_by_column, x_by_row, _, x, y_by_column, y_by_row, _, y, ..], _) => {
            ensure!(
                x_by_row.abs() <= 1e-7 * x_by_column.abs() && y_by_column.abs() <= 1e-7 * y_by_row.abs(),
                NeedsGdal::because("its grid is rotated")
            );
            (DVec2::new(x, y), DVec2::new(x_by_column, y_by_row))
        }
        (_, &[x, y, ..]) => {
            let (pixel, place) = ties.get(..6).map(tie).unwrap_or_default();
            (place - pixel * DVec2::new(x, -y), DVec2::new(x, -y))
        }
        _ if ties.len() >= 12 => {
            let ties = Vec::from_iter(ties.chunks_exact(6).map(tie));
            let (pixel, place) = ties[0];
            let along = |axis: usize| {
                ties.iter()
                    .find(|other| other.0[axis] != pixel[axis])
                    .map_or(f64::NAN, |other| (other.1 - place)[axis] / (other.0 - pixel)[axis])
            };
            let step = DVec2::new(along(0), along(1));
            if !ties.iter().all(|other| ((other.1 - place) / step - (other.0 - pixel)).length() < 0.01) {
                bail!(NeedsGdal::because("its tie points describe a rotated or bent grid"));
            }
            (place - pixel * step, step)
        }
        _ => return Ok(None),
    };
    ensure!(
        origin.is_finite() && step.is_finite() && step.abs().min_element() > 0.0,
        "its cell size or position is no number"
    );
    Ok(Some((origin, step)))
}
