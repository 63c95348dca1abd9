//! GeoJSON as RFC 7946 has it, as it was before that, and as a sequence of features.

use std::io::BufRead;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use glam::DVec2;
use serde_json::Value;

use super::{Count, FeatureStyle, Features, Figure};
use crate::base::color;
use crate::formats::system::System;

/// What an object hands down to those within it.
#[derive(Clone, Default)]
struct Inherited {
    system: Option<Arc<System>>,
    style: FeatureStyle,
}

#[derive(Default)]
struct Reader {
    features: Features,
    count: Count,
}

/// Before RFC 7946 a file could be on any map, and QGIS still saves them so. `None` for longitudes and latitudes.
fn system_of(crs: &Value) -> Result<Option<Arc<System>>> {
    let name = match (&crs["properties"]["name"], &crs["properties"]["code"]) {
        (Value::String(name), _) => name.to_uppercase(),
        (_, Value::Number(code)) => format!("EPSG:{code}"),
        _ => bail!("its `crs` has no name. Save it in WGS 84 (EPSG:4326)"),
    };
    if name.contains("CRS84") || name.contains("CRS83") {
        return Ok(None);
    }
    // A compound system names the horizontal one first, and a version may come before the code.
    let horizontal = name.split_once("EPSG").and_then(|(_, rest)| rest.split([',', '+', '&']).next());
    let code = horizontal.and_then(|rest| rest.rsplit([':', '/']).next()?.parse().ok());
    let code = code.with_context(|| format!("its system {name} is not known. Save it in WGS 84 (EPSG:4326)"))?;
    System::from_code(code).with_context(|| System::why_unknown(code)).map(Some)
}

/// Properties are anybody's, so one that makes no sense as a style is none.
fn style_of(properties: &Value) -> FeatureStyle {
    let colour = |key: &str| color::from_hex(properties[key].as_str()?);
    let number = |key: &str| Some(properties[key].as_f64()? as f32);
    FeatureStyle {
        stroke: colour("stroke"),
        stroke_opacity: number("stroke-opacity"),
        stroke_width: number("stroke-width"),
        fill: colour("fill"),
        fill_opacity: number("fill-opacity"),
        marker: colour("marker-color"),
    }
}

/// Null stands for an empty list.
fn items(list: &Value) -> Result<&[Value]> {
    if list.is_null() {
        Ok(&[])
    } else {
        list.as_array().map(Vec::as_slice).context("it is no GeoJSON: a list is missing")
    }
}

impl Reader {
    /// `None` for one that is empty.
    fn point(&mut self, position: &Value, within: &Inherited) -> Result<Option<DVec2>> {
        if items(position)?.iter().take(2).all(Value::is_null) {
            return Ok(None);
        }
        let number = |axis: usize| position[axis].as_f64().or_else(|| position[axis].as_str()?.parse().ok());
        let mut point = DVec2::from(number(0).zip(number(1)).context("a position needs a longitude and a latitude")?);
        if let Some(system) = &within.system {
            point = system.to_degrees(point).with_context(|| format!("{point} is no place in {}", system.name))?;
        }
        self.count.admit(point).map(Some)
    }

    fn line(&mut self, positions: &Value, within: &Inherited) -> Result<Vec<DVec2>> {
        items(positions)?.iter().filter_map(|position| self.point(position, within).transpose()).collect()
    }

    fn add_geometry(&mut self, kind: &str, coordinates: &Value, within: &Inherited) -> Result<()> {
        if let Some(kind) = kind.strip_prefix("Multi") {
            return items(coordinates)?.iter().try_for_each(|part| self.add_geometry(kind, part, within));
        }
        let figure = match kind {
            "Point" => self.point(coordinates, within)?.map(Figure::Point),
            "LineString" => Some(Figure::Line(self.line(coordinates, within)?)),
            "Polygon" => Some(Figure::Area(
                items(coordinates)?.iter().map(|ring| self.line(ring, within)).collect::<Result<_>>()?,
            )),
            other => bail!("it is no GeoJSON: that has no type {other:.40?}"),
        };
        self.features.extend(figure.map(|figure| (figure, within.style)));
        Ok(())
    }

    fn add(&mut self, object: &Value, mut within: Inherited) -> Result<()> {
        if !object["crs"].is_null() {
            within.system = system_of(&object["crs"])?;
        }
        let parts = match object["type"].as_str() {
            _ if object.is_null() => return Ok(()),
            _ if object.is_array() => object,
            Some("FeatureCollection") => &object["features"],
            Some("GeometryCollection") => &object["geometries"],
            Some("Feature") => {
                return self.add(&object["geometry"], Inherited { style: style_of(&object["properties"]), ..within });
            }
            Some(kind) => return self.add_geometry(kind, &object["coordinates"], &within),
            None => bail!("it is no GeoJSON: an object has no `type`"),
        };
        items(parts)?.iter().try_for_each(|part| self.add(part, within.clone()))
    }
}

pub fn read(mut source: impl BufRead) -> Result<Features> {
    const RECORD_SEPARATOR: char = '\x1e';
    let (mut bytes, mut reader) = (Vec::new(), Reader::default());
    source.read_to_end(&mut bytes).context("it is cut off or damaged")?;
    for record in String::from_utf8_lossy(&bytes).split(RECORD_SEPARATOR) {
        for object in serde_json::Deserializer::from_str(record).into_iter() {
            reader.add(&object.context("it is cut off, or no GeoJSON")?, Inherited::default())?;
        }
    }
    Ok(reader.features)
}
