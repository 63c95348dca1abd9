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
