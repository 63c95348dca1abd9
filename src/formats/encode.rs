//! Pictures and tables as the bytes of a file.

use std::io::Cursor;

use anyhow::Result;

use crate::base::Plane;

pub fn png(picture: &Plane<[u8; 4]>) -> Result<Vec<u8>> {
    png_with(picture, None)
}

pub fn png_with(picture: &Plane<[u8; 4]>, comment: Option<&str>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size.x as u32, picture.size.y as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    if let Some(comment) = comment {
        encoder.add_text_chunk("Comment".into(), comment.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(
        picture.values.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]),
    ))?;
    writer.finish()?;
    Ok(bytes)
}

/// Linear light.
pub fn exr(picture: &Plane<[f32; 4]>, comment: Option<&str>) -> Result<Vec<u8>> {
    use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
    let channels = SpecificChannels::rgb(|Vec2(x, y)| {
        let [red, green, blue, _] = picture.at(x, y);
        (red, green, blue)
    });
    let mut bytes = Cursor::new(Vec::new());
    let mut image = Image::from_channels((picture.size.x, picture.size.y), channels);
    image.layer_data.attributes.comments = comment.map(Into::into);
    image.write().to_buffered(&mut bytes)?;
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
