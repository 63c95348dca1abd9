//! Finds the damage that GDAL overlooks. It would give zeros for what is missing, and wrong heights for what is wrong.

use std::fs::File;
use std::io::{BufReader, Read, copy, sink};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::result::ZipError;

use crate::formats::file::Member;

pub const CUT_OFF: &str = "it is cut off";

/// Unpacks it, with the parts that share its name, and holds them against their checksums.
pub fn check_packing(member: &Member) -> Result<()> {
    const DAMAGED: &str = "it is cut off, or its checksum is wrong";
    let Some(entry) = &member.entry else {
        if member.is_gzipped() {
            copy(&mut flate2::read::MultiGzDecoder::new(File::open(&member.file)?), &mut sink()).context(DAMAGED)?;
        }
        return Ok(());
    };
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(&member.file)?))?;
    let stem = Path::new(entry).with_extension("");
    for index in 0..archive.len() {
        if archive
            .name_for_index(index)
            .is_some_and(|name| name.is_ok_and(|name| Path::new(&*name).with_extension("") == stem))
        {
            match archive.by_index(index) {
                // GDAL unpacks more methods than we do, and checks those itself.
                Err(ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_)) => {}
                part => _ = copy(&mut part?, &mut sink()).context(DAMAGED)?,
            }
        }
    }
    Ok(())
}

/// The header of netCDF's classic formats, as its users' guide specifies them.
struct NetcdfHeader<R> {
    source: R,
    version: u8,
}

impl<R: Read> NetcdfHeader<R> {
    fn number(&mut self, is_wide: bool) -> Result<u64> {
        let mut bytes = [0; 8];
        self.source.read_exact(&mut bytes[if is_wide { 0 } else { 4 }..]).context(CUT_OFF)?;
        Ok(u64::from_be_bytes(bytes))
    }

    fn count(&mut self) -> Result<u64> {
        self.number(self.version == 5)
    }

    /// Of a list, which starts with its kind.
    fn entries(&mut self) -> Result<u64> {
        self.number(false)?;
        self.count()
    }

    fn bytes_of_type(&mut self) -> Result<u64> {
        let bytes = [0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8].get(self.number(false)? as usize).copied();
        bytes.context("its header is damaged")
    }

    fn skip_values(&mut self, bytes_each: u64) -> Result<()> {
        let padded = self.count()?.saturating_mul(bytes_each).saturating_add(3) & !3;
        copy(&mut (&mut self.source).take(padded), &mut sink())?;
        Ok(())
    }

    fn skip_attributes(&mut self) -> Result<()> {
        for _ in 0..self.entries()? {
            self.skip_values(1)?;
            let bytes_each = self.bytes_of_type()?;
            self.skip_values(bytes_each)?;
        }
        Ok(())
    }

    /// Where its last value ends.
    fn end_of_data(&mut self) -> Result<u64> {
        let (records, mut lengths) = (self.count()?, Vec::new());
        for _ in 0..self.entries()? {
            self.skip_values(1)?;
            lengths.push(self.count()?);
        }
        self.skip_attributes()?;
        let (mut end, mut first_record, mut record_bytes) = (0, u64::MAX, 0u64);
        for _ in 0..self.entries()? {
            self.skip_values(1)?;
            let (mut values, mut has_records) = (1u64, false);
            for _ in 0..self.count()? {
                let length = *lengths.get(self.count()? as usize).context("its header is damaged")?;
                has_records |= length == 0;
                values = values.saturating_mul(length.max(1));
            }
            self.skip_attributes()?;
            let bytes = values.saturating_mul(self.bytes_of_type()?);
            self.count()?;
            let start = self.number(self.version > 1)?;
            if has_records {
                (first_record, record_bytes) = (first_record.min(start), record_bytes.saturating_add(bytes));
            } else {
                end = start.saturating_add(bytes).max(end);
            }
        }
        let is_counted = record_bytes > 0 && records != u64::from(u32::MAX);
        Ok(if is_counted { first_record.saturating_add(records.saturating_mul(record_bytes)) } else { end })
    }
}

/// Any other kind of file passes. netCDF 4 is HDF5, which finds the damage itself.
pub fn check_netcdf(path: &Path) -> Result<()> {
    let (mut source, mut magic) = (BufReader::new(File::open(path)?), [0; 4]);
    if let (Ok(()), [b'C', b'D', b'F', version @ (1 | 2 | 5)]) = (source.read_exact(&mut magic), magic) {
        let (needed, length) = (NetcdfHeader { source, version }.end_of_data()?, path.metadata()?.len());
        ensure!(length >= needed, "{CUT_OFF}: it has {length} of its {needed} bytes");
    }
    Ok(())
}
