//! OpenEXR height maps.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use exr::block::reader::{ChunksReader, Reader};
use exr::prelude::{SampleType, Vec2};
use glam::USizeVec2;

use super::{MAX_BUFFER_BYTES, Raster, Stored, check_size, in_bands};
use crate::terrain::TerrainSettings;

const DAMAGED: &str = "it is cut off, damaged or no OpenEXR image";
/// Channels are stored in alphabetical order, so the first is often alpha. Likeliest first.
const HEIGHT_NAMES: [&str; 10] =
    ["height", "heights", "heightmap", "elevation", "displacement", "h", "y", "r", "v", "z"];
/// No compression packs more rows together.
const BAND_ROWS: usize = 256;

fn reader(path: &Path) -> Result<Reader<BufReader<File>>> {
    exr::block::read(BufReader::new(File::open(path)?), false).context(DAMAGED)
}

pub fn open(path: &Path, settings: &TerrainSettings) -> Result<Raster> {
    let headers = reader(path)?.into_meta_data().headers;
    let mut channels = Vec::new();
    for (layer, header) in headers.iter().enumerate() {
        let prefix = header.own_attributes.layer_name.as_ref().map(|name| format!("{name}.")).unwrap_or_default();
        channels.extend(
            header
                .channels
                .list
                .iter()
                .enumerate()
                .map(|(index, channel)| (format!("{prefix}{}", channel.name), layer, index)),
        );
    }
    let named = |wanted: &str| {
        channels.iter().find(|(name, ..)| {
            name.eq_ignore_ascii_case(wanted) || name.split('.').any(|part| part.eq_ignore_ascii_case(wanted))
        })
    };
    let opaque = Vec::from_iter(channels.iter().filter(|(name, ..)| name != "A"));
    let chosen = match (&settings.channel, &opaque[..]) {
        (Some(wanted), _) => named(wanted),
        (None, [only]) => Some(*only),
        (None, _) => HEIGHT_NAMES.into_iter().find_map(named).or(channels.first().filter(|_| channels.len() == 1)),
    };
    let names = Vec::from_iter(channels.iter().map(|(name, ..)| name.as_str())).join(", ");
    let Some(&(ref name, layer, channel)) = chosen else {
        bail!("its channels are {names}. Choose one of them with --channel")
    };

    let header = &headers[layer];
    let (size, kind) =
        (USizeVec2::new(header.layer_size.0, header.layer_size.1), header.channels.list[channel].sample_type);
    check_size(size)?;
    let block = header.max_block_pixel_size();
    let band_rows = BAND_ROWS.next_multiple_of(block.1.max(1));
    let fits =
        header.max_block_byte_size() <= MAX_BUFFER_BYTES && band_rows.min(size.y) * size.x <= MAX_BUFFER_BYTES / 4;
    ensure!(fits && header.chunk_count as u64 * 16 <= path.metadata()?.len(), DAMAGED);

    let path = path.to_owned();
    let rows = in_bands(move |first| {
        let rows = first..(first + band_rows).min(size.y);
        let (mut band, mut filled) = (vec![f32::NAN; rows.len() * size.x], 0);
        let chunks = reader(&path)?.filter_chunks(false, |_, _, block| {
            block.layer == layer && block.level == Vec2(0, 0) && rows.contains(&block.pixel_position.1)
        });
        let decoded = chunks.context(DAMAGED)?.decompress_sequential(false, |meta, block| {
            for line in
                block.lines(&meta.headers[block.index.layer].channels).filter(|line| line.location.channel == channel)
            {
                let Vec2(x, y) = line.location.position;
                let start = y.checked_sub(first).map(|row| row * size.x + x);
                let slots =
                    start.and_then(|start| band.get_mut(start..start + line.location.sample_count)).unwrap_or_default();
                let values: exr::error::Result<Vec<f32>> = match kind {
                    SampleType::F16 => line.read_samples().map(|value| value.map(half::f16::to_f32)).collect(),
                    SampleType::F32 => line.read_samples().collect(),
                    SampleType::U32 => line.read_samples().map(|value| value.map(|value: u32| value as f32)).collect(),
                };
                filled += slots.len();
                slots.iter_mut().zip(values?).for_each(|(slot, value)| *slot = value);
            }
            Ok(())
        });
        decoded.context(DAMAGED)?;
        ensure!(filled == band.len(), DAMAGED);
        Ok(band)
    });
    let note = (settings.channel.is_none() && opaque.len() > 1)
        .then(|| format!("channel: of {names}, the heights are taken from {name} (--channel)"));
    Ok(Raster { notes: Vec::from_iter(note), ..Raster::new(size, Stored::Floats, || Ok(rows))? })
}
