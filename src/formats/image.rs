//! Colour images, read whole.

use std::io::{BufReader, Cursor};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{USizeVec2, UVec2};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};

use super::{NeedsGdal, Raster, Rows, Stored};
use crate::base::input;

const MAX_IMAGE_SIDE: u32 = 8192;
const MAX_JPEG_DRAPE_PIXELS: u64 = 12_000 * 12_000;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Whether it goes on to its end marker. The decoder would fill what is missing with grey.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const END_OF_IMAGE: u8 = 0xd9;
    let mut rest = bytes;
    loop {
        rest = match rest {
            [] => return false,
            [0xff, END_OF_IMAGE, ..] => return true,
            // A segment with a length. It is skipped whole, since it may hold a thumbnail with an end of its own.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, after @ ..] => after,
        };
    }
}

/// `check_size` may refuse it before anything is allocated.
fn decode(bytes: &[u8], check_size: impl FnOnce(UVec2) -> Result<()>) -> Result<DynamicImage> {
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.context("it is neither a PNG nor a JPEG")?;
    ensure!(format != ImageFormat::Jpeg || is_whole_jpeg(bytes), "it is cut off");
    let reader = || ImageReader::with_format(Cursor::new(bytes), format);
    check_size(reader().into_dimensions()?.into())?;
    Ok(reader().decode()?)
}

fn check_sides(size: UVec2) -> Result<()> {
    ensure!(size.max_element() <= MAX_IMAGE_SIDE, "it is {}x{}, and a side may have {MAX_IMAGE_SIDE}", size.x, size.y);
    Ok(())
}

fn cannot_read(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot read the image {}", path.display())
}

fn size_in_header(path: &Path) -> Result<UVec2> {
    Ok(ImageReader::new(BufReader::new(input::open(path)?)).with_guessed_format()?.into_dimensions()?.into())
}

/// That of [`read_image`], without decoding it.
pub fn image_size(path: &Path) -> Result<UVec2> {
    size_in_header(path).and_then(|size| check_sides(size).map(|()| size)).with_context(cannot_read(path))
}

/// A PNG or a JPEG, with its top row first.
pub fn decode_image(bytes: &[u8]) -> Result<DynamicImage> {
    decode(bytes, check_sides)
}

/// A PNG or a JPEG, with the south row first, and whether it has an alpha channel of its own.
pub fn read_image(path: &Path) -> Result<(RgbaImage, bool)> {
    let image = input::read(path, MAX_FILE_BYTES).and_then(|bytes| decode_image(&bytes));
    let image = image.with_context(cannot_read(path))?;
    let has_alpha = image.has_alpha();
    let mut image = image.into_rgba8();
    image::imageops::flip_vertical_in_place(&mut image);
    Ok((image, has_alpha))
}

/// With neither side longer than `side`, whatever that does to its shape.
pub fn shrunk(image: RgbaImage, side: u32) -> RgbaImage {
    let (width, height) = image.dimensions();
    if width.max(height) <= side {
        return image;
    }
    resize(&image, width.min(side), height.min(side), FilterType::Triangle)
}

/// With each pixel's red, green and blue packed into one number. JPEG has no rows to stream, so it is decoded whole.
pub fn jpeg_raster(path: &Path) -> Result<Raster> {
    let (size, file) = (size_in_header(path)?, path.to_owned());
    ensure!(
        size.as_u64vec2().element_product() <= MAX_JPEG_DRAPE_PIXELS,
        NeedsGdal::because("it is a JPEG of over 144 million pixels")
    );
    let rows = move || {
        let same_size = |found| {
            ensure!(found == size, "it has changed since it was opened");
            Ok(())
        };
        let (image, mut next) = (decode(&input::read(&file, MAX_FILE_BYTES)?, same_size)?.into_rgb8(), 0);
        Ok(Box::new(move |row: &mut [f32]| {
            let pixels = image.as_raw()[3 * next * row.len()..].as_chunks().0;
            for (packed, &[red, green, blue]) in row.iter_mut().zip(pixels) {
                *packed = u32::from_be_bytes([0, red, green, blue]) as f32;
            }
            next += 1;
            Ok(())
        }) as Rows)
    };
    let size = USizeVec2::new(size.x as usize, size.y as usize);
    Ok(Raster { bits: 8, ..Raster::new(size, Stored::METRES, rows)? })
}

#[test]
fn a_jpeg_is_refused_wherever_it_is_cut_though_its_thumbnail_is_whole() {
    let picture = image::RgbImage::from_fn(40, 24, |x, y| [(x * y) as u8, (37 * x) as u8, 255].into());
    let mut plain = Vec::new();
    picture.write_to(&mut Cursor::new(&mut plain), ImageFormat::Jpeg).unwrap();
    let segment = [&[0xff, 0xe1][..], &(2 + plain.len() as u16).to_be_bytes(), &plain].concat();
    let whole = [&plain[..2], &segment, &plain[2..]].concat();

    assert_eq!(decode_image(&[&whole[..], b"what cameras append"].concat()).unwrap().width(), 40);
    for length in 3..whole.len() {
        assert_eq!(decode_image(&whole[..length]).unwrap_err().to_string(), "it is cut off", "{length}");
    }
}
