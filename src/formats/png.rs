//! PNG height maps.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, USizeVec2};

use super::pixels::Pixels;
use super::{MAX_BUFFER_BYTES, Raster, ReadOptions, Stored, check_size};

/// Names a text chunk that `export` writes: DX, DY, scale and offset in metres, with spaces between.
pub const METADATA_KEY: &str = "orogen:units";
const DAMAGED: &str = "it is cut off, damaged or no PNG";

pub fn open(path: &Path, options: &ReadOptions) -> Result<Raster> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().context(DAMAGED)?;
    let (info, (colour, depth)) = (reader.info(), reader.output_color_type());
    let size = USizeVec2::new(info.width as usize, info.height as usize);
    check_size(size)?;
    // Deflate packs no tighter than 1032 to 1.
    let fits = (info.raw_row_length() * size.y / 1100) as u64 <= path.metadata()?.len();
    ensure!(fits, "it is too short for its {}x{} pixels. It may be cut off", size.x, size.y);
    let whole = reader.output_buffer_size().unwrap_or(usize::MAX);
    ensure!(
        !info.interlaced || whole <= MAX_BUFFER_BYTES,
        "it is interlaced, and over {} MiB unpacked. Save it without interlacing",
        MAX_BUFFER_BYTES >> 20
    );

    let channels = colour.samples();
    let pixels =
        Pixels { channels, colour: channels >= 3, alpha: channels % 2 == 0, ..Pixels::grey(depth as u8, options) };
    let text = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == METADATA_KEY);
    let units: Option<[f64; 4]> = text
        .and_then(|chunk| Vec::from_iter(chunk.text.split(' ').filter_map(|word| word.parse().ok())).try_into().ok());
    let stored = pixels.encoded()?.or(units.map(|[_, _, scale, offset]| Stored::Heights { scale, offset }));

    let raster = Raster::new(size, stored.unwrap_or(Stored::Unitless), move || {
        let mut image = vec![0; if reader.info().interlaced { whole } else { 0 }];
        if !image.is_empty() {
            reader.next_frame(&mut image).context(DAMAGED)?;
        }
        let (mut values, mut next) = (Vec::new(), 0);
        Ok(Box::new(move |row: &mut [f32]| {
            let bytes = match image.chunks(whole / size.y).nth(next) {
                Some(bytes) => bytes,
                None => reader.next_row().context(DAMAGED)?.context(DAMAGED)?.data(),
            };
            values.clear();
            match depth {
                png::BitDepth::Sixteen => {
                    values.extend(bytes.as_chunks().0.iter().map(|&pair| f32::from(u16::from_be_bytes(pair))))
                }
                _ => values.extend(bytes.iter().map(|&byte| f32::from(byte))),
            }
            next += 1;
            if next == size.y {
                // The last checksum comes after the last row.
                reader.finish().context(DAMAGED)?;
            }
            pixels.decode(&values, row)
        }))
    })?;
    Ok(Raster {
        spacing: units.map(|[x, y, ..]| DVec2::new(x, y)),
        bits: pixels.bits,
        is_colour: pixels.colour,
        ..raster
    })
}
