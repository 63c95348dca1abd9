//! Units of length, by the names and the EPSG codes that files give them.

pub const FOOT: f64 = 0.3048;
pub const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
/// EPSG's codes, and the metres in each.
pub const CODED: [(u16, f64); 4] = [(9001, 1.0), (9002, FOOT), (9003, SURVEY_FOOT), (9036, 1000.0)];

pub fn by_code(code: u16) -> Option<f64> {
    CODED.into_iter().find(|unit| unit.0 == code).map(|unit| unit.1)
}

pub fn by_name(unit: &str) -> Option<f64> {
    let name = unit.trim().to_lowercase().replace("meter", "metre");
    let metric = [
        ("m", "metre", 1.0),
        ("dm", "decimetre", 0.1),
        ("cm", "centimetre", 0.01),
        ("mm", "millimetre", 0.001),
        ("km", "kilometre", 1e3),
    ];
    metric
        .into_iter()
        .find(|(short, long, _)| name == *short || name.starts_with(long))
        .map(|unit| unit.2)
        .or(feet_in(unit))
}

/// From a unit's name, or a coordinate system's, which ends in its unit.
pub fn feet_in(name: &str) -> Option<f64> {
    let name = name.to_lowercase();
    let has = |words: &[&str]| name.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word));
    if has(&["ftus"]) || has(&["us", "survey"]) && has(&["ft", "foot", "feet"]) {
        Some(SURVEY_FOOT)
    } else {
        has(&["ft", "foot", "feet"]).then_some(FOOT)
    }
}

/// The metres of height in a 1 of a vertical system: negative for one of depths. The codes are from the EPSG Dataset
/// of the IOGP, where all others count metres up.
pub fn of_vertical_system(code: u16) -> f64 {
    match code {
        6130..=6132 | 8050 | 8228 => FOOT,
        5702 | 6360 | 8052 | 10919 => SURVEY_FOOT,
        // The British foot of 1936.
        5754 => 0.304_800_749_1,
        5614 | 8051 | 8897 => -FOOT,
        6358 | 6359 | 8053 => -SURVEY_FOOT,
        5336 | 5612 | 5706 | 5715 | 5734 | 5739 | 5789 | 5831 | 5861..=5867 | 5873 | 6357 | 7976 | 8358 | 8378 => -1.0,
        9287 | 9288 | 9672 | 10150 | 10151 | 10349 | 10364 | 10370..=10379 | 10547..=10552 | 10649 | 10650 => -1.0,
        10678 | 11450 | 11451 | 11454 | 11455 => -1.0,
        _ => 1.0,
    }
}
