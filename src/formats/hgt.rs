//! SRTM tiles: one degree square, placed by their name alone.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, USizeVec2};
use zip::CompressionMethod;

use super::raw::{ByteOrder, Sample};
use super::system::WGS_84;
use super::{Crs, Georeference, Raster, Stored};

/// Longitude and latitude of the south-west corner, from a name that holds something like `N42E001`.
fn south_west(path: &Path) -> Option<DVec2> {
    path.file_name()?.to_str()?.to_uppercase().as_bytes().windows(7).find_map(|name| {
        let degrees = |letters: &[u8; 2], part: &[u8]| {
            let sign = [1.0, -1.0][letters.iter().position(|letter| *letter == part[0])?];
            Some(sign * f64::from(str::from_utf8(&part[1..]).ok()?.parse::<u8>().ok()?))
        };
        Some(DVec2::new(degrees(b"EW", &name[3..])?, degrees(b"NS", &name[..3])?))
            .filter(|corner| (-90.0..90.0).contains(&corner.y))
    })
}

fn tile(length: u64, corner: Option<DVec2>, source: impl Read + Send + 'static) -> Result<Raster> {
    // North of 50 degrees, some one-second tiles have half the columns.
    let size = Sample::I16
        .square_side(length)
        // A tile has both its edges, and so an odd side. A download that stopped at 2 or 8 MiB would have an even one.
        .filter(|side| side % 2 == 1)
        .map(USizeVec2::splat)
        .or((length == 2 * 1801 * 3601).then_some(USizeVec2::new(1801, 3601)));
    let size = size.with_context(|| {
        format!("its {length} bytes are not a tile of samples (SRTM tiles have 2884802 or 25934402). It may be cut off: fetch it again")
    })?;
    let mut raster =
        Raster::new(size, Stored::METRES, || Ok(Sample::I16.rows(ByteOrder::Big, BufReader::new(source))))?;
    let first = corner.unwrap_or(DVec2::splat(-0.5)) + DVec2::Y;
    let place = Georeference { first, step: (size - 1).as_dvec2().recip(), crs: Crs::of_code(WGS_84) };
    if corner.is_some() {
        raster.georeference = Some(place);
    } else {
        raster.spacing = Some(place.spacing(size));
        raster.notes.push(
            "spacing: the name gives no latitude, as N42E001 would, so the equator is assumed (--spacing)".into(),
        );
    }
    Ok(raster)
}

pub fn open(path: &Path) -> Result<Raster> {
    let file = File::open(path)?;
    tile(file.metadata()?.len(), south_west(path), file)
}

pub fn open_gzipped(path: &Path) -> Result<Raster> {
    // The file ends in its checksum and its unpacked length.
    let (mut file, mut end) = (File::open(path)?, [[0; 4]; 2]);
    file.seek(SeekFrom::End(-8)).and_then(|_| file.read_exact(end.as_flattened_mut())).context("it is cut off")?;
    let [checksum, length] = end.map(u32::from_le_bytes);
    ensure!(u64::from(length) / 1100 <= file.metadata()?.len(), "it is cut off or damaged");
    file.rewind()?;
    let source = flate2::CrcReader::new(flate2::read::GzDecoder::new(file));
    tile(length.into(), south_west(path), Checked { source, left: length.into(), checksum })
}

/// The tile of this `name` in the archive at `path`.
pub fn open_zipped(path: &Path, name: &str) -> Result<Raster> {
    let mut archive = zip::ZipArchive::new(File::open(path)?)?;
    let entry = archive.by_index_raw(archive.index_for_name(name).context("it has changed")?)?;
    let (length, start, packed, method, checksum) =
        (entry.size(), entry.data_start(), entry.compressed_size(), entry.compression(), entry.crc32());
    ensure!(!entry.encrypted() && length / 1100 <= packed, "its tile is encrypted or damaged");
    drop(entry);

    // The archive's own reader borrows the archive, and so cannot be handed on.
    let mut file = archive.into_inner();
    file.seek(SeekFrom::Start(start.context("it is damaged")?))?;
    let source: Box<dyn Read + Send> = match method {
        CompressionMethod::Stored => Box::new(file.take(packed)),
        CompressionMethod::Deflated => Box::new(flate2::read::DeflateDecoder::new(file.take(packed))),
        _ => bail!("it is packed with a method other than deflate. Unpack it"),
    };
    tile(
        length,
        south_west(name.as_ref()).or(south_west(path)),
        Checked { source: flate2::CrcReader::new(source), left: length, checksum },
    )
}

/// Fails on reading the last byte, if the checksum is wrong.
struct Checked<R> {
    source: flate2::CrcReader<R>,
    left: u64,
    checksum: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.left = self.left.saturating_sub(count as u64);
        if self.left == 0 && self.source.crc().sum() != self.checksum {
            Err(std::io::Error::other("its checksum is wrong"))
        } else {
            Ok(count)
        }
    }
}
