//! GPX: waypoints, routes and tracks.

use std::io::BufRead;

use anyhow::{Context, Result};
use glam::DVec2;
use quick_xml::events::BytesStart;

use super::xml::{self, Step};
use super::{Count, Features, Figure};

/// `None` for a point that was logged without a fix.
fn place(point: &BytesStart, count: &mut Count) -> Result<Option<DVec2>> {
    let given = |name| xml::attribute(point, name).filter(|text| !text.is_empty() && !text.eq_ignore_ascii_case("nan"));
    let (Some(longitude), Some(latitude)) = (given("lon"), given("lat")) else { return Ok(None) };
    // Some apps write the decimal comma of their user's language.
    let number = |text: String| text.replace(',', ".").parse().with_context(|| format!("{text:.40?} is no angle"));
    count.admit(DVec2::new(number(longitude)?, number(latitude)?)).map(Some)
}

pub fn read(source: impl BufRead) -> Result<Features> {
    let (mut figures, mut line, mut count) = (Vec::new(), Vec::new(), Count::default());
    xml::walk(source, "gpx", |step| {
        match step {
            Step::Enter(b"wpt", point) => figures.extend(place(point, &mut count)?.map(Figure::Point)),
            // Garmin keeps the way from one point of a route to the next in `rpt`.
            Step::Enter(b"trkpt" | b"rtept" | b"rpt", point) => line.extend(place(point, &mut count)?),
            Step::Leave(b"trkseg" | b"trk", _) => figures.push(Figure::Line(std::mem::take(&mut line))),
            Step::Leave(b"rte", _) => figures.push(Figure::Route(std::mem::take(&mut line))),
            _ => {}
        }
        Ok(())
    })?;
    Ok(figures.into_iter().map(|figure| (figure, Default::default())).collect())
}
