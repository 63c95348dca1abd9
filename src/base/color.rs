//! Between sRGB and linear light.

#[cfg(feature = "cli")]
use glam::Vec4;

#[cfg(feature = "cli")]
use super::Plane;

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
#[cfg(feature = "cli")]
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

#[cfg(feature = "cli")]
pub fn shrink_srgb(picture: Plane<[u8; 4]>, factor: u32) -> Plane<[u8; 4]> {
    shrink(
        picture,
        factor,
        |pixel| pixel.map(linear).into(),
        |light| light.to_array().map(|light| (255.0 * srgb(light)).round() as u8),
    )
}

/// From `#rrggbb` or `#rgb`.
pub fn from_hex(text: &str) -> Option<[u8; 3]> {
    let digits = text.trim().trim_start_matches('#');
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    match digits.len() {
        6 => Some([red, green, blue]),
        3 => Some([green, blue >> 4, blue & 0xf].map(|digit| 17 * digit)),
        _ => None,
    }
}
