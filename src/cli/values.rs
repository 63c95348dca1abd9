//! Parsers for the values of options. Each says what it expected.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::PossibleValue;
use glam::DVec2;

use crate::base::setting::{parse_number, parse_numbers};
use crate::base::{Choice, Region};
use crate::measure::SweepKind;
use crate::scene::{Path, ranges};

/// Lets options take these [`Choice`]s, and `--help` and completions list their values.
macro_rules! value_enums {
    ($($choice:ty),*) => {$(
        impl clap::ValueEnum for $choice {
            fn value_variants<'a>() -> &'a [Self] {
                Self::ALL
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                let value = PossibleValue::new(self.name());
                Some(if self.help().is_empty() { value } else { value.help(self.help()) })
            }
        }
    )*};
}

value_enums!(Path, SweepKind);

pub fn number<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| parse_number(text, &range)
}

/// Frames a second, as a number or as a fraction.
pub fn frame_rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    match (frames.trim().parse::<f64>(), seconds.trim().parse::<f64>()) {
        (Ok(frames), Ok(seconds)) if (0.01..=1000.0).contains(&(frames / seconds)) => Ok(frames / seconds),
        _ => Err("expected a number from 0.01 to 1000, or a fraction such as 30000/1001".into()),
    }
}

pub fn sample(text: &str) -> Result<[u32; 2], String> {
    parse_numbers(text, &[','], "COL,ROW", 0..=u32::MAX)
}

pub fn ending_in(extensions: &'static [&'static str]) -> impl clap::builder::TypedValueParser<Value = PathBuf> {
    use clap::builder::{PathBufValueParser, TypedValueParser};
    PathBufValueParser::new().try_map(move |path| {
        let known =
            extensions.iter().any(|known| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(known)));
        if known { Ok(path) } else { Err(format!("expected a name that ends in .{}", extensions.join(" or ."))) }
    })
}

/// Its south-west and north-east corners.
pub fn region(text: &str) -> Result<[DVec2; 2], String> {
    let [x0, y0, x1, y1] = parse_numbers(text, &[','], "X0,Y0,X1,Y1", ranges::COORDINATE)?;
    Ok([DVec2::new(x0.min(x1), y0.min(y1)), DVec2::new(x0.max(x1), y0.max(y1))])
}

/// The same with a width and a height.
pub fn area(text: &str) -> Result<Region, String> {
    Ok(parse_numbers::<f64, 4>(text, &[','], "X0,Y0,X1,Y1", ranges::COORDINATE)?.try_into()?)
}
