//! Files that are nothing but samples, row by row.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::USizeVec2;

use super::{Raster, ReadOptions, Rows, Stored, check_size};
use crate::base::choice;

choice! {
    ByteOrder {
        Little = "little",
        Big = "big",
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sample {
    U8,
    U16,
    I16,
    F32,
}

impl Sample {
    fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }

    fn decode(self, order: ByteOrder, bytes: &[u8], row: &mut [f32]) {
        fn each<const N: usize>(bytes: &[u8], row: &mut [f32], value: impl Fn([u8; N]) -> f32) {
            row.iter_mut().zip(bytes.as_chunks().0).for_each(|(slot, &bytes)| *slot = value(bytes));
        }
        match (self, order) {
            (Self::U8, _) => each(bytes, row, |[byte]| byte.into()),
            (Self::U16, ByteOrder::Little) => each(bytes, row, |bytes| u16::from_le_bytes(bytes).into()),
            (Self::U16, ByteOrder::Big) => each(bytes, row, |bytes| u16::from_be_bytes(bytes).into()),
            (Self::I16, ByteOrder::Little) => each(bytes, row, |bytes| i16::from_le_bytes(bytes).into()),
            (Self::I16, ByteOrder::Big) => each(bytes, row, |bytes| i16::from_be_bytes(bytes).into()),
            (Self::F32, ByteOrder::Little) => each(bytes, row, f32::from_le_bytes),
            (Self::F32, ByteOrder::Big) => each(bytes, row, f32::from_be_bytes),
        }
    }

    /// The side of the square that `length` bytes hold, if they hold one.
    pub fn square_side(self, length: u64) -> Option<usize> {
        let side = (length as usize / self.bytes()).isqrt();
        ((side * side * self.bytes()) as u64 == length).then_some(side)
    }

    pub fn rows(self, order: ByteOrder, mut source: impl Read + Send + 'static) -> Rows {
        let mut bytes = Vec::new();
        Box::new(move |row| {
            bytes.resize(row.len() * self.bytes(), 0);
            source.read_exact(&mut bytes).context("it ends early, or is damaged")?;
            self.decode(order, &bytes, row);
            Ok(())
        })
    }
}

/// A `.raw` file has 16 bits a sample, unless only 8 fit its length.
pub fn sample_of_raw(path: &Path, options: &ReadOptions) -> Result<Sample> {
    let length = path.metadata()?.len();
    let fits_bytes = match options.raw_size {
        Some([width, height]) => u64::from(width) * u64::from(height) == length,
        None => Sample::U8.square_side(length).is_some(),
    };
    if !fits_bytes {
        return Ok(Sample::U16);
    }
    // A square of floats has such a length too. There a byte is more like the fourth after it than the next.
    let bytes = excerpts(&mut File::open(path)?, length)?;
    let unlikeness = |apart| bytes.windows(5).map(|five| u64::from(five[0].abs_diff(five[apart]))).sum::<u64>();
    ensure!(
        options.raw_size.is_some() || length % 2 == 1 || unlikeness(1) <= unlikeness(4),
        "its {length} bytes are not a square of 16-bit samples. If they are floats, rename it to .r32. If not, give its size with --raw-size WxH"
    );
    Ok(Sample::U8)
}

pub fn open(path: &Path, sample: Sample, options: &ReadOptions) -> Result<Raster> {
    let mut file = File::open(path)?;
    let (length, bytes, order) = (file.metadata()?.len(), sample.bytes(), options.byte_order);
    let given = options.raw_size.map(|size| USizeVec2::from(size.map(|side| side as usize)));
    let size = given.or(sample.square_side(length).map(USizeVec2::splat)).with_context(|| {
        format!("its {length} bytes are not a square of {bytes}-byte samples. If it is whole, give its size with --raw-size WxH")
    })?;
    check_size(size)?;
    let needed = (size.element_product() * bytes) as u64;
    let hint =
        if length == 2 * needed && sample == Sample::U16 { ". If it holds floats, rename it to .r32" } else { "" };
    ensure!(needed == length, "it has {length} bytes, but --raw-size {}x{} needs {needed}{hint}", size.x, size.y);

    let warning = order_warning(&mut file, sample, order, length)?;
    file.rewind()?;
    let stored = if sample == Sample::F32 { Stored::Floats } else { Stored::Unitless };
    let raster = Raster::new(size, stored, move || Ok(sample.rows(order, BufReader::new(file))))?;
    Ok(Raster { warnings: Vec::from_iter(warning), bits: 8 * bytes as u8, ..raster })
}

/// Some whole samples from each part of the file.
fn excerpts(file: &mut File, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for eighth in 0..8 {
        file.seek(SeekFrom::Start(length / 32 * 4 * eighth))?;
        file.take((length / 32 * 4).min(1 << 16)).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Ground is smooth, and in the wrong order it is noise.
fn order_warning(file: &mut File, sample: Sample, order: ByteOrder, length: u64) -> Result<Option<String>> {
    let bytes = excerpts(file, length)?;
    let roughness = |order| {
        let mut values = vec![0.0; bytes.len() / sample.bytes()];
        sample.decode(order, &bytes, &mut values);
        // Floats in the wrong order span every magnitude, so theirs are compared by their bits.
        let ranks = Vec::from_iter(
            values
                .iter()
                .map(|&value| if sample == Sample::F32 { f64::from(value.abs().to_bits()) } else { value.into() }),
        );
        let range = ranks.iter().copied().fold(0.0, f64::max) - ranks.iter().copied().fold(f64::MAX, f64::min);
        let denormal = values.iter().filter(|value| value.is_subnormal()).count() as f64;
        ranks.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>() / range.max(1.0) + denormal
    };
    let (other, name) =
        if order == ByteOrder::Little { (ByteOrder::Big, "big") } else { (ByteOrder::Little, "little") };
    let wrong = roughness(order) > 3.0 * roughness(other) + 10.0;
    Ok(wrong.then(|| format!("the byte order looks wrong: the ground is far smoother with --byte-order {name}")))
}
