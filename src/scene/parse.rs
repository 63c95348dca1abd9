//! Values from text, as a scene and the command line both spell them. Each error says what was expected.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use glam::{DVec3, UVec2};

pub use super::place::place;
use super::{Curvature, Water, ranges};
use crate::base::Choice;

pub fn number<T: FromStr + PartialOrd + Display>(text: &str, range: &RangeInclusive<T>) -> Result<T, String> {
    match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => {
            let whole = if "0.5".parse::<T>().is_err() { "whole " } else { "" };
            Err(format!("expected a {whole}number from {} to {}", range.start(), range.end()))
        }
    }
}

/// `form` shows users how they are written, as `X,Y,Z` does.
pub fn numbers<T, const N: usize>(
    text: &str,
    separators: &[char],
    form: &str,
    range: RangeInclusive<T>,
) -> Result<[T; N], String>
where
    T: FromStr + PartialOrd + Display + Copy,
{
    let parts: [&str; N] = Vec::from_iter(text.split(separators)).try_into().map_err(|_| format!("expected {form}"))?;
    let mut numbers = [*range.start(); N];
    for (slot, part) in numbers.iter_mut().zip(parts) {
        *slot = number(part, &range).map_err(|error| format!("{error} for each of {form}"))?;
    }
    Ok(numbers)
}

pub fn choice<T: Choice>(text: &str) -> Result<T, String> {
    T::named(text).ok_or_else(|| {
        let names = Vec::from_iter(T::ALL.iter().map(|choice| choice.name()));
        format!("expected one of {}", names.join(", "))
    })
}

pub fn switch(text: &str) -> Result<bool, String> {
    text.parse().map_err(|_| "expected true or false".into())
}

pub fn point(text: &str) -> Result<DVec3, String> {
    numbers(text, &[','], "X,Y,Z", ranges::COORDINATE).map(DVec3::from_array)
}

pub fn picture_size(text: &str) -> Result<UVec2, String> {
    numbers(text, &['x', 'X'], "WxH", ranges::PICTURE_SIDE).map(UVec2::from_array)
}

pub fn grid_size(text: &str) -> Result<[u32; 2], String> {
    numbers(text, &['x', 'X'], "WxH", ranges::RAW_SIDE)
}

pub fn spacing(text: &str) -> Result<[f64; 2], String> {
    let both = if text.contains(',') { text.to_owned() } else { format!("{text},{text}") };
    numbers(&both, &[','], "DX[,DY]", ranges::SPACING)
}

pub fn patch_cells(text: &str) -> Result<u8, String> {
    match text.parse() {
        Ok(cells) if ranges::PATCH_CELLS.contains(&cells) => Ok(cells),
        _ => Err("expected 8, 16, 32 or 64".into()),
    }
}

pub fn water(text: &str) -> Result<Water, String> {
    match (text, text.parse()) {
        ("auto", _) => Ok(Water::Auto),
        ("none", _) => Ok(Water::None),
        (_, Ok(level)) if ranges::HEIGHT.contains(&level) => Ok(Water::At(level)),
        _ => Err("expected metres, `none` or `auto`".into()),
    }
}

pub fn curvature(text: &str) -> Result<Curvature, String> {
    match text {
        "true" => Ok(Curvature::Own),
        "false" => Ok(Curvature::Flat),
        _ => number(text, &ranges::RADIUS).map(Curvature::Radius).map_err(|expected| expected + ", in metres"),
    }
}
