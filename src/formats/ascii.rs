//! ASCII grids, with ESRI's header or with GRASS's.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, USizeVec2};

use super::georeference::FEET_NOTE;
use super::prj::Prj;
use super::{Crs, Georeference, MapUnit, Raster, ReadOptions, Stored, Unparsed};

const KEYS: [&str; 17] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "byteorder",
    "north",
    "south",
    "east",
    "west",
    "type",
    "multiplier",
];
/// What GRASS, R and Microsoft's C library write for no data.
const VOIDS: [&str; 8] = ["*", "null", "na", "nan(ind)", "-nan(ind)", "1.#qnan", "-1.#qnan", "-1.#ind"];
const MAX_WORD: usize = 400;

/// The file word by word: rows need not be lines.
struct Words {
    source: BufReader<Box<dyn Read + Send>>,
    word: Vec<u8>,
    line: usize,
}

/// Text from DOS ends in Ctrl-Z.
fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x1a
}

impl Words {
    /// At the first word.
    fn open(path: &Path) -> Result<Self> {
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
        let mut words = Self { source: BufReader::new(Box::new(text)), word: Vec::new(), line: 1 };
        words.advance()?;
        Ok(words)
    }

    /// Moves to the next word, which is empty at the end.
    fn advance(&mut self) -> Result<()> {
        self.word.clear();
        loop {
            let buffer = self.source.fill_buf()?;
            let blank =
                if self.word.is_empty() { buffer.iter().take_while(|&&byte| is_blank(byte)).count() } else { 0 };
            self.line += buffer[..blank].iter().filter(|&&byte| byte == b'\n').count();
            let length = buffer[blank..].iter().take_while(|&&byte| !is_blank(byte)).count();
            self.word.extend(&buffer[blank..blank + length]);
            let ended = buffer.is_empty() || blank + length < buffer.len();
            self.source.consume(blank + length);
            ensure!(self.word.len() <= MAX_WORD, "line {}: this is not an ESRI ASCII grid", self.line);
            if ended {
                return Ok(());
            }
        }
    }

    fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.word)
    }

    fn number(&mut self) -> Result<f64> {
        ensure!(!self.word.is_empty(), "it ends at line {}, before all its samples. It may be cut off", self.line);
        let text = self.text();
        // Much of the world writes a decimal comma. One that ends a word parts two numbers instead.
        let with_comma = || text.replacen(',', ".", 1).parse().ok().filter(|_| !text.ends_with(','));
        let from_fortran = || text.replacen(['D', 'd'], "e", 1).parse().ok();
        let void = || VOIDS.iter().any(|word| text.eq_ignore_ascii_case(word)).then_some(f64::NAN);
        let number = text.parse().ok().or_else(with_comma).or_else(from_fortran).or_else(void).with_context(|| {
            let advice = if text.contains(',') { ". Numbers need spaces between them, and no commas" } else { "" };
            format!("line {}: {text:.40?} is not a number{advice}", self.line)
        })?;
        self.advance()?;
        Ok(number)
    }
}

fn key_named(word: &[u8]) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    match word.strip_suffix(b":").unwrap_or(&word) {
        b"rows" => Some("nrows"),
        b"cols" => Some("ncols"),
        // Without its colon, this is a void.
        b"null" if word.ends_with(b":") => Some("nodata_value"),
        b"xllcentre" => Some("xllcenter"),
        b"yllcentre" => Some("yllcenter"),
        b"nodata" | b"no_data" | b"nodatavalue" => Some("nodata_value"),
        word => KEYS.into_iter().find(|key| key.as_bytes() == word),
    }
}

/// ArcGIS saves them as `.txt`, and others as `.grd` or `.dem`.
pub fn starts_like_a_grid(path: &Path) -> bool {
    Words::open(path).is_ok_and(|words| key_named(&words.word).is_some() || words.word.starts_with(b"north:"))
}

/// Whether its second and third lines are three numbers each, as those of an XYZ file are.
pub fn starts_like_points(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let is_point = |line: &String| {
        let words = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
        words.map(|word| word.parse::<f64>().is_ok()).eq([true; 3])
    };
    BufReader::new(file.take(1024)).lines().map_while(Result::ok).skip(1).take(2).filter(is_point).count() == 2
}

pub fn open(path: &Path, options: &ReadOptions) -> Result<Raster> {
    let (mut words, mut header) = (Words::open(path)?, HashMap::new());
    while let Some(key) = key_named(&words.word) {
        let line = words.line;
        words.advance()?;
        if key == "byteorder" || key == "type" {
            // They say nothing of numbers that are text.
            words.advance()?;
            continue;
        }
        // GRASS may give degrees, minutes and seconds.
        let is_edge = ["north", "south", "east", "west"].contains(&key);
        let number =
            words.number().map_err(|error| if is_edge { Unparsed(error.to_string()).into() } else { error })?;
        ensure!(header.insert(key, number).is_none(), "line {line}: {key} is given twice");
    }
    if let [Some(north), Some(south), Some(east), Some(west), Some(rows), Some(columns)] =
        ["north", "south", "east", "west", "nrows", "ncols"].map(|key| header.get(key).copied())
    {
        header.extend([
            ("xllcorner", west),
            ("yllcorner", south),
            ("dx", (east - west) / columns),
            ("dy", (north - south) / rows),
        ]);
    }
    let value = |keys: &[&str]| {
        let found = keys.iter().find_map(|key| header.get(key).copied()).filter(|value| value.is_finite());
        found.with_context(|| {
            Unparsed(format!("its header has no {} before {:.40?} on line {}", keys[0], words.text(), words.line))
        })
    };
    let (counts, step) = (
        DVec2::new(value(&["ncols"])?, value(&["nrows"])?),
        DVec2::new(value(&["cellsize", "dx"])?, value(&["cellsize", "dy"])?),
    );
    ensure!(
        counts.fract() == DVec2::ZERO && step.min_element() > 0.0,
        "ncols and nrows must be whole numbers, and cellsize positive"
    );
    let to_centre = DVec2::from(["xllcorner", "yllcorner"].map(|key| if header.contains_key(key) { 0.5 } else { 0.0 }));
    let south_west =
        DVec2::new(value(&["xllcorner", "xllcenter"])?, value(&["yllcorner", "yllcenter"])?) + to_centre * step;
    let (size, length) = (USizeVec2::new(counts.x as usize, counts.y as usize), path.metadata()?.len());
    super::check_size(size)?;
    ensure!(
        counts.element_product() * 2.0 <= length as f64,
        "its {length} bytes cannot hold {}x{} samples. It may be cut off",
        size.x,
        size.y
    );

    let mut rows_left = size.y;
    let mut raster = Raster::new(size, Stored::METRES, move || {
        Ok(Box::new(move |row: &mut [f32]| {
            for slot in row {
                *slot = words.number()? as f32;
            }
            rows_left -= 1;
            if rows_left == 0 && !words.word.is_empty() {
                bail!("line {}: there is more than the {}x{} samples that its header says", words.line, size.x, size.y);
            }
            Ok(())
        }))
    })?;
    let projection = Prj::beside(path, options)?;
    let first = south_west + DVec2::Y * step * (counts.y - 1.0);
    let mut place = Georeference { first, step, crs: projection.crs.clone().unwrap_or(Crs::PLAIN_METRES) };
    if projection.crs.is_none() && place.looks_like_degrees(size) {
        raster.notes.push(place.guess_unit(size));
    }
    match (projection.vertical, place.crs.unit) {
        (Some(scale), _) => raster.stored = Stored::Heights { scale, offset: 0.0 },
        (None, MapUnit::Length(..1.0)) => raster.notes.push(FEET_NOTE.into()),
        _ => {}
    }
    if let (Some(factor), Stored::Heights { scale, .. }) = (header.get("multiplier"), &mut raster.stored) {
        *scale *= factor;
    }
    Ok(Raster { georeference: Some(place), no_data: header.get("nodata_value").map(|&value| value as f32), ..raster })
}
