//! Files that are nothing but samples, row by row.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use glam::USizeVec2;

use super::{Raster, Stored, check_size};
use crate::terrain::Plane;

#[derive(Clone, Copy, PartialEq)]
pub enum Sample {
    U16,
    F32,
    /// Big-endian and signed, with -32768 for a void.
    Srtm,
}

impl Sample {
    pub fn bytes(self) -> usize {
        if self == Self::F32 { 4 } else { 2 }
    }

    fn decode(self, bytes: &[u8]) -> f32 {
        let value = match self {
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
            Self::Srtm => i16::from_be_bytes([bytes[0], bytes[1]]).into(),
        };
        if value.abs() < 1e30 && value != -32768.0 { value } else { f32::NAN }
    }
}

/// The side of the square that a file of `length` bytes holds, if it holds one.
pub fn square_side(length: u64, sample: Sample) -> Option<usize> {
    let side = (length as usize / sample.bytes()).isqrt();
    ((side * side * sample.bytes()) as u64 == length).then_some(side)
}

/// Some of the rows of a file `width` samples wide.
pub fn read_rows(file: &mut File, sample: Sample, width: usize, rows: Range<usize>) -> Result<Plane<f32>> {
    let mut row = vec![0; width * sample.bytes()];
    file.seek(SeekFrom::Start((rows.start * row.len()) as u64))?;
    let mut plane = Plane { size: USizeVec2::new(width, rows.len()), values: Vec::new() };
    plane.values.try_reserve_exact(width * rows.len())?;
    for _ in rows {
        file.read_exact(&mut row)?;
        plane.values.extend(row.chunks_exact(sample.bytes()).map(|bytes| sample.decode(bytes)));
    }
    Ok(plane)
}

pub fn read(path: &Path, sample: Sample, size: Option<[u32; 2]>) -> Result<Raster> {
    let mut file = File::open(path)?;
    let (length, bytes) = (file.metadata()?.len(), sample.bytes());
    let size = size
        .map(|size| USizeVec2::from(size.map(|side| side as usize)))
        .or(square_side(length, sample).map(USizeVec2::splat));
    let Some(size) = size else {
        anyhow::bail!(
            "its {length} bytes are not a square of {bytes}-byte samples. If it is whole, give its size with --raw-size WxH"
        );
    };
    check_size(size)?;
    let needed = (size.element_product() * bytes) as u64;
    ensure!(needed == length, "it has {length} bytes, but --raw-size {}x{} needs {needed}", size.x, size.y);
    let stored = if sample == Sample::F32 { Stored::Floats } else { Stored::Unitless };
    Ok(Raster { values: read_rows(&mut file, sample, size.x, 0..size.y)?, stored, spacing: None, notes: Vec::new() })
}
