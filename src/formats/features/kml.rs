//! KML's placemarks, with their colours and widths. A link to another document is never followed.

use std::collections::HashMap;
use std::io::BufRead;
use std::mem::take;

use anyhow::{Context, Result};
use glam::DVec2;

use super::xml::{self, Step};
use super::{Count, FeatureStyle, Features, Figure};

#[derive(Default)]
struct Placemark {
    figures: Vec<Figure>,
    own_style: Option<FeatureStyle>,
    style_name: String,
}

#[derive(Default)]
struct Document {
    count: Count,
    placemarks: Vec<Placemark>,
    styles: HashMap<String, FeatureStyle>,
    /// From a `StyleMap` to its style for what is not highlighted.
    aliases: HashMap<String, String>,

    // What is being read.
    placemark: Option<Placemark>,
    points: Vec<DVec2>,
    rings: Vec<Vec<DVec2>>,
    style: FeatureStyle,
    style_name: String,
    is_highlight: bool,
    color: Option<([u8; 3], f32)>,
}

/// Written as `aabbggrr`.
fn color(text: &str) -> Option<([u8; 3], f32)> {
    let [red, green, blue, alpha] = u32::from_str_radix(text.trim_start_matches('#'), 16).ok()?.to_le_bytes();
    Some(([red, green, blue], f32::from(alpha) / 255.0))
}

impl Document {
    fn add_point<'a>(&mut self, mut numbers: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut next = || numbers.next()?.parse().ok();
        let point = next().zip(next()).context("a position needs a longitude and a latitude")?;
        self.points.push(self.count.admit(point.into())?);
        Ok(())
    }

    fn add_figure(&mut self, figure: Figure) {
        if let Some(placemark) = &mut self.placemark {
            placemark.figures.push(figure);
        }
    }

    fn read_style(&mut self, name: &[u8], text: &str) {
        match name {
            b"color" => self.color = color(text),
            b"width" => self.style.stroke_width = text.parse().ok(),
            b"fill" if text == "0" => self.style.fill_opacity = Some(0.0),
            b"LineStyle" => (self.style.stroke, self.style.stroke_opacity) = self.color.take().unzip(),
            b"PolyStyle" => {
                let (fill, opacity) = self.color.take().unzip();
                (self.style.fill, self.style.fill_opacity) = (fill, self.style.fill_opacity.or(opacity));
            }
            b"IconStyle" => self.style.marker = self.color.take().unzip().0,
            b"LabelStyle" => self.color = None,
            b"key" => self.is_highlight = text == "highlight",
            b"Style" => match &mut self.placemark {
                Some(placemark) => placemark.own_style = Some(self.style),
                None => _ = self.styles.insert(self.style_name.clone(), self.style),
            },
            b"styleUrl" => match (&mut self.placemark, text.trim_start_matches('#').to_owned()) {
                (Some(placemark), name) => placemark.style_name = name,
                (None, name) if !self.is_highlight => _ = self.aliases.insert(self.style_name.clone(), name),
                _ => {}
            },
            _ => {}
        }
    }

    fn read(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Enter(b"Placemark", _) => self.placemark = Some(Placemark::default()),
            Step::Enter(b"Style" | b"StyleMap", element) => {
                (self.style, self.style_name) = (Default::default(), xml::attribute(element, "id").unwrap_or_default());
            }
            Step::Enter(b"Point" | b"LineString" | b"LinearRing" | b"Track", _) => self.points.clear(),
            Step::Enter(..) => {}
            Step::Leave(b"coordinates", text) => {
                // Many files have a space after each comma, though only positions should have one between them.
                let tight = Vec::from_iter(text.split(',').map(str::trim)).join(",");
                tight.split_whitespace().try_for_each(|position| self.add_point(position.split(',')))?;
            }
            // One that is empty was logged without a fix.
            Step::Leave(b"coord", text) if !text.is_empty() => self.add_point(text.split_whitespace())?,
            Step::Leave(b"Point", _) => {
                take(&mut self.points).into_iter().for_each(|at| self.add_figure(Figure::Point(at)))
            }
            Step::Leave(b"LineString" | b"Track", _) => {
                let line = take(&mut self.points);
                self.add_figure(Figure::Line(line));
            }
            Step::Leave(b"LinearRing", _) => self.rings.push(take(&mut self.points)),
            Step::Leave(b"Polygon", _) => {
                let rings = take(&mut self.rings);
                self.add_figure(Figure::Area(rings));
            }
            Step::Leave(b"Placemark", _) => {
                // A ring outside a polygon is a line.
                take(&mut self.rings).into_iter().for_each(|ring| self.add_figure(Figure::Line(ring)));
                self.placemarks.extend(self.placemark.take());
            }
            Step::Leave(name, text) => self.read_style(name, text),
        }
        Ok(())
    }
}

pub fn read(source: impl BufRead) -> Result<Features> {
    let mut document = Document::default();
    xml::walk(source, "kml", |step| document.read(step))?;
    let mut features = Features::new();
    for Placemark { figures, own_style, style_name } in document.placemarks {
        let named = document.styles.get(document.aliases.get(&style_name).unwrap_or(&style_name));
        let style = own_style.or(named.copied()).unwrap_or_default();
        features.extend(figures.into_iter().map(|figure| (figure, style)));
    }
    Ok(features)
}
