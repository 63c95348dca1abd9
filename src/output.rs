//! Writing files: each appears whole or not at all.

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::terrain::Plane;

/// Held while a temporary file exists.
static WRITING: Mutex<()> = Mutex::new(());

/// Has Ctrl-C wait for the file being written, so that it leaves no temporary one behind.
pub fn finish_writing_on_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        let _no_more_files = WRITING.lock();
        eprintln!("\ninterrupted");
        // Without exit handlers, which would tear the driver down under the threads still inside it.
        signal_hook::low_level::exit(130);
    })?)
}

fn temporary_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    // Made like any other file: tempfile's own would be private to the user.
    tempfile::Builder::new()
        .prefix(".orogen-")
        .make_in(path.parent().unwrap_or(path), |path| std::fs::File::create_new(path))
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let written = temporary_beside(path).and_then(|mut file| {
        file.as_file_mut().write_all(bytes.as_ref())?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now, and not after the work, if the file cannot be written.
pub fn check_writable(path: &Path) -> Result<()> {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    anyhow::ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    temporary_beside(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

pub fn png(picture: &Plane<[u8; 4]>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size.x as u32, picture.size.y as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(
        picture.values.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]),
    ))?;
    writer.finish()?;
    Ok(bytes)
}

/// Linear light.
pub fn exr(picture: &Plane<[f32; 4]>) -> Result<Vec<u8>> {
    use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
    let channels = SpecificChannels::rgb(|Vec2(x, y)| {
        let [red, green, blue, _] = picture.at(x, y);
        (red, green, blue)
    });
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((picture.size.x, picture.size.y), channels).write().to_buffered(&mut bytes)?;
    Ok(bytes.into_inner())
}

/// NumPy's format, version 1.0: a header padded to 128 bytes, then the values.
pub fn npy(plane: &Plane<f32>) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", plane.size.y, plane.size.x);
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    bytes.extend(plane.values.iter().flat_map(|value| value.to_le_bytes()));
    bytes
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}
