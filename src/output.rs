//! What the program puts out: files, each whole or not at all, and progress.

use std::fs::File;
use std::io::{BufWriter, Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use glam::Vec4;
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::NamedTempFile;

use crate::terrain::Plane;

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has Ctrl-C remove the files being written.
pub fn clean_up_on_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        let files = unfinished();
        files.iter().for_each(|path| _ = std::fs::remove_file(path));
        eprintln!("\ninterrupted");
        // Without exit handlers, which would tear the driver down under the threads still inside it.
        signal_hook::low_level::exit(130);
    })?)
}

/// Runs `work` on a new file beside `path`, which is removed unless `work` keeps it.
fn with_temporary(path: &Path, work: impl FnOnce(NamedTempFile) -> Result<()>) -> Result<()> {
    let attempt = || {
        anyhow::ensure!(!path.is_dir(), "it is a folder");
        let mut files = unfinished();
        // Made like any other file: tempfile's own would be private to the user.
        let file = tempfile::Builder::new()
            .prefix(".orogen-")
            .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
        let name = file.path().to_owned();
        files.push(name.clone());
        drop(files);
        let done = work(file);
        unfinished().retain(|other| *other != name);
        done
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_with(path: &Path, contents: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    with_temporary(path, |file| {
        let mut writer = BufWriter::new(file.as_file());
        contents(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        Ok(file.persist(path).map(drop).map_err(|error| error.error)?)
    })
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(bytes.as_ref())?))
}

/// Fails now, and not after the work, if the file cannot be written.
pub fn check_writable(path: &Path) -> Result<()> {
    with_temporary(path, |_| Ok(()))
}

/// From linear light.
pub fn srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// From a byte of sRGB.
pub fn linear(byte: u8) -> f32 {
    match f32::from(byte) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    }
}

/// Averages the light in squares of `factor` pixels.
pub fn shrink<T: Copy + Send + Sync>(
    picture: Plane<T>,
    factor: u32,
    light: impl Fn(T) -> Vec4,
    pixel: impl Fn(Vec4) -> T,
) -> Plane<T> {
    let side = factor as usize;
    if side == 1 {
        return picture;
    }
    Plane::from_fn(picture.size / side, |x, y| {
        let samples = (0..side * side).map(|at| light(picture.at(x * side + at % side, y * side + at / side)));
        pixel(samples.sum::<Vec4>() / (side * side) as f32)
    })
}

pub fn shrink_srgb(picture: Plane<[u8; 4]>, factor: u32) -> Plane<[u8; 4]> {
    shrink(
        picture,
        factor,
        |pixel| pixel.map(linear).into(),
        |light| light.to_array().map(|light| (255.0 * srgb(light)).round() as u8),
    )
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

/// A spreadsheet would run a field that starts like a formula.
pub fn csv_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// On standard error, if that is a terminal. Dropping it clears it.
pub fn progress_bar(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed:>3} [{bar:30}] {wide_msg}")
        .expect("a valid template")
        .progress_chars("=> ");
    let bar = ProgressBar::new(1).with_style(style).with_message(message);
    bar.enable_steady_tick(std::time::Duration::from_millis(500));
    bar
}
