//! The coordinate system that a GeoTIFF's keys name. The numbers are those of the OGC's GeoTIFF standard.

use std::collections::HashMap;
use std::sync::Arc;

use super::gdal;
use super::system::{Ellipsoid, System, WGS_84};

/// Starts a citation that is a whole system in well-known text.
pub const CITED_WKT: &str = "ESRI PE String = ";
pub const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC_CODE: u16 = 2048;
const DATUM_CODE: u16 = 2050;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_CODE: u16 = 3072;
pub const PROJECTION_CODE: u16 = 3074;
pub const PROJECTION_METHOD: u16 = 3075;
const USER_DEFINED: u16 = 32767;
const WGS_84_DATUM: u16 = 6326;

/// A GeoTIFF's directory of keys.
pub struct GeoKeys {
    codes: HashMap<u16, u16>,
    numbers: HashMap<u16, f64>,
}

/// The metres of height in a 1 of a vertical system: negative for one of depths. `None` if it is not known.
pub fn vertical_unit(code: u16) -> Option<f64> {
    // EGM2008, EGM96, NAVD88, mean sea level, and WGS 84's ellipsoid under two codes.
    if [3855, 5773, 5703, 5714, 4979, 5030, USER_DEFINED].contains(&code) {
        return Some(1.0);
    }
    let described = gdal::library_with_systems().ok()?.system_of_code(code);
    Some(described.and_then(|described| described.vertical).unwrap_or(1.0))
}

impl GeoKeys {
    pub fn new(directory: &[u16], doubles: &[f64]) -> Self {
        const IN_DOUBLES: u16 = 34736;
        let stored_in = |tag: u16| directory.chunks_exact(4).skip(1).filter(move |entry| entry[1] == tag);
        let number = |entry: &[u16]| Some((entry[0], *doubles.get(usize::from(entry[3]))?));
        Self {
            codes: stored_in(0).map(|entry| (entry[0], entry[3])).collect(),
            numbers: stored_in(IN_DOUBLES).filter_map(number).collect(),
        }
    }

    pub fn code(&self, key: u16) -> Option<u16> {
        self.codes.get(&key).copied()
    }

    pub fn is_geographic(&self) -> bool {
        self.code(MODEL_TYPE) == Some(2)
    }

    pub fn epsg_code(&self) -> Option<u16> {
        let geographic = if self.is_geographic() { self.code(GEOGRAPHIC_CODE) } else { None };
        self.code(PROJECTED_CODE).or(geographic).filter(|&code| code != USER_DEFINED)
    }

    /// Whether it spells a system out, key by key or as ArcGIS does in its `citations`.
    pub fn defines_system(&self, citations: &str) -> bool {
        let is_projected = [PROJECTION_CODE, PROJECTION_METHOD].iter().any(|&key| self.code(key).is_some());
        self.epsg_code().is_none() && (is_projected || self.is_geographic() || citations.contains(CITED_WKT))
    }

    /// If it has a code, or is in degrees with no datum to mind.
    pub fn system(&self) -> Option<Arc<System>> {
        if let Some(code) = self.epsg_code() {
            return System::from_code(code);
        }
        let [major, minor, inverse] =
            [SEMI_MAJOR_AXIS, SEMI_MINOR_AXIS, INVERSE_FLATTENING].map(|key| self.numbers.get(&key).copied());
        let names_datum = self.code(DATUM_CODE).is_some_and(|code| ![WGS_84_DATUM, USER_DEFINED].contains(&code));
        match major.filter(|&major| major != Ellipsoid::EARTH.equatorial_radius) {
            _ if !self.is_geographic() || names_datum => None,
            None => System::from_code(WGS_84),
            Some(major) if Ellipsoid::is_earth(major) => None,
            Some(major) => {
                let flattened = inverse.filter(|&inverse| inverse > 0.0).map(|inverse| major - major / inverse);
                Some(System::in_degrees_on(major, minor.or(flattened).unwrap_or(major)))
            }
        }
    }
}
