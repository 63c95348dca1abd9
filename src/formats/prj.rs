//! A coordinate system as text: well-known text (WKT) of either version, or ArcInfo's keywords. GDAL reads it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::system::{System, WEB_MERCATOR, WGS_84};
use super::{Crs, MapUnit, NeedsGdal, ReadOptions, gdal, lengths};
use crate::base::input;

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct Prj {
    /// `None` if the text does not even give a unit.
    pub crs: Option<Crs>,
    /// The metres of height in a stored 1: negative for depths.
    pub vertical: Option<f64>,
}

fn file_beside(raster: &Path) -> Option<PathBuf> {
    ["prj", "PRJ"].map(|extension| raster.with_extension(extension)).into_iter().find(|file| file.is_file())
}

/// Of the `.prj` file beside a raster.
pub fn text_beside(raster: &Path) -> Result<Option<String>> {
    let bytes = file_beside(raster).map(|file| input::read(&file, MAX_FILE_BYTES)).transpose()?;
    Ok(bytes.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// The commonest systems go by names that leave no doubt.
fn code_by_name(text: &str) -> Option<u16> {
    let name = text.split('"').nth(1).filter(|_| !text.contains("VERT"))?;
    let name = name.to_lowercase().replace("1984", "84").replace(|letter: char| !letter.is_alphanumeric(), "");
    match name.trim_start_matches("gcs").strip_prefix("wgs84")? {
        "" => text.starts_with("GEOG").then_some(WGS_84),
        "webmercatorauxiliarysphere" | "pseudomercator" => Some(WEB_MERCATOR),
        other => {
            let zone = other.strip_prefix("utmzone")?;
            let (number, first) =
                zone.strip_suffix('n').zip(Some(32600)).or(zone.strip_suffix('s').zip(Some(32700)))?;
            number.parse().ok().filter(|number| (1..=60).contains(number)).map(|number: u16| first + number)
        }
    }
}

/// ArcInfo's foot is the US survey foot.
fn unit_by_keyword(text: &str, keyword: &str) -> Option<f64> {
    let mut lines = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    let unit = lines.find(|(key, _)| key.eq_ignore_ascii_case(keyword))?.1.trim();
    if unit.eq_ignore_ascii_case("feet") { Some(lengths::SURVEY_FOOT) } else { lengths::by_name(unit) }
}

impl Prj {
    pub fn beside(raster: &Path, options: &ReadOptions) -> Result<Self> {
        let Some(file) = file_beside(raster).filter(|_| options.sidecars) else { return Ok(Self::default()) };
        let read = || Self::parse(&text_beside(raster)?.unwrap_or_default());
        let name = file.file_name().unwrap_or_default().display();
        read().with_context(|| format!("cannot follow {name} (--no-sidecars leaves it out)"))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self::default());
        }
        if gdal::library_with_systems().is_err()
            && let Some(code) = code_by_name(text)
        {
            return Ok(Self { crs: Some(Crs::of_code(code)), vertical: None });
        }
        let library = NeedsGdal::because("it describes a coordinate system").library_with_systems()?;
        let checksum = Some(crc32fast::hash(text.as_bytes()));
        let of_heights = unit_by_keyword(text, "zunits");
        let Some(described) = library.system_of_text(text) else {
            let unit = unit_by_keyword(text, "units").context("it is cut off, or no coordinate system")?;
            let crs = Crs { unit: MapUnit::Length(unit), checksum, ..Crs::PLAIN_METRES };
            return Ok(Self { crs: Some(crs), vertical: of_heights });
        };
        let crs =
            Crs { unit: System::unit_of(described), code: described.code, checksum, system: System::of(described) };
        Ok(Self { crs: Some(crs), vertical: described.vertical.or(of_heights) })
    }
}

#[test]
fn only_a_name_that_leaves_no_doubt_gives_a_code() {
    for (text, code) in [
        (r#"PROJCS["WGS_1984_UTM_Zone_32N",GEOGCS["#, Some(32632)),
        (r#"PROJCRS["WGS 84 / UTM zone 5S","#, Some(32705)),
        (r#"GEOGCS["GCS_WGS_1984","#, Some(4326)),
        (r#"PROJCS["WGS 84","#, None),
        (r#"PROJCS["ED_1950_UTM_Zone_32N","#, None),
        (r#"PROJCS["WGS_1984_UTM_Zone_32N"],VERTCS["depth"]"#, None),
    ] {
        assert_eq!(code_by_name(text), code, "{text}");
    }
}
