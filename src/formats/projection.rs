//! The few projections that are built in, all on WGS 84. PROJ has the rest.
//!
//! The formulas are those of Snyder's "Map Projections: A Working Manual", and Krüger's series for UTM.

use glam::DVec2;

use super::system::{Ellipsoid, WEB_MERCATOR, WGS_84};

const RADIUS: f64 = Ellipsoid::EARTH.equatorial_radius;
const UTM_SCALE: f64 = 0.9996;
/// Degrees from a zone's meridian. Further out, the series goes wrong.
const UTM_REACH: f64 = 60.0;

#[derive(Clone, Copy, Debug)]
pub enum Projection {
    /// Longitude and latitude as they are.
    Geographic,
    WebMercator,
    Mercator,
    Utm {
        meridian: f64,
        false_northing: f64,
    },
    PolarStereographic {
        true_latitude: f64,
        meridian: f64,
    },
}

fn eccentricity() -> f64 {
    Ellipsoid::EARTH.eccentricity_squared.sqrt()
}

/// Mercator's y, in radii. The latitude is in radians.
fn isometric(latitude: f64) -> f64 {
    latitude.tan().asinh() - eccentricity() * (eccentricity() * latitude.sin()).atanh()
}

/// The reverse.
fn latitude_of(isometric: f64) -> f64 {
    let refine = |latitude: f64| (isometric + eccentricity() * (eccentricity() * latitude.sin()).atanh()).sinh().atan();
    (0..8).fold(0.0, |latitude, _| refine(latitude))
}

/// Metres for a radian of a zone's meridian, and the terms from the sphere to the ellipsoid and back.
fn krueger_series() -> (f64, [f64; 4], [f64; 4]) {
    let polar_share = (1.0 - Ellipsoid::EARTH.eccentricity_squared).sqrt();
    let n = (1.0 - polar_share) / (1.0 + polar_share);
    let [n2, n3, n4] = [n * n, n.powi(3), n.powi(4)];
    let forward = [
        n / 2.0 - 2.0 * n2 / 3.0 + 5.0 * n3 / 16.0 + 41.0 * n4 / 180.0,
        13.0 * n2 / 48.0 - 3.0 * n3 / 5.0 + 557.0 * n4 / 1440.0,
        61.0 * n3 / 240.0 - 103.0 * n4 / 140.0,
        49_561.0 * n4 / 161_280.0,
    ];
    let back = [
        n / 2.0 - 2.0 * n2 / 3.0 + 37.0 * n3 / 96.0 - n4 / 360.0,
        n2 / 48.0 + n3 / 15.0 - 437.0 * n4 / 1440.0,
        17.0 * n3 / 480.0 - 37.0 * n4 / 840.0,
        4397.0 * n4 / 161_280.0,
    ];
    (UTM_SCALE * RADIUS / (1.0 + n) * (1.0 + n2 / 4.0 + n4 / 64.0), forward, back)
}

fn sum_of_series(terms: [f64; 4], point: DVec2) -> DVec2 {
    let term = |(term, multiple): (f64, f64)| {
        let DVec2 { x, y } = multiple * point;
        term * DVec2::new(y.cos() * x.sinh(), y.sin() * x.cosh())
    };
    terms.into_iter().zip([2.0, 4.0, 6.0, 8.0]).map(term).sum()
}

/// From the pole to the equator, on a map that is true at this many degrees.
fn polar_radius(true_latitude: f64) -> f64 {
    let latitude = true_latitude.abs();
    Ellipsoid::EARTH.metres_per_degree(latitude).x.to_degrees() * isometric(latitude.to_radians()).exp()
}

impl Projection {
    /// By its EPSG code. ETRS89 and NAD83 count as WGS 84, from which they are no further than it is exact: 2 m.
    pub fn of_code(code: u16) -> Option<Self> {
        let utm = |zone: u16, false_northing| Self::Utm { meridian: f64::from(zone) * 6.0 - 183.0, false_northing };
        Some(match code {
            WGS_84 | 4979 | 4258 | 4269 => Self::Geographic,
            WEB_MERCATOR => Self::WebMercator,
            3395 => Self::Mercator,
            32601..=32660 | 25828..=25837 | 26901..=26923 => utm(code % 100, 0.0),
            32701..=32760 => utm(code % 100, 1e7),
            6330..=6348 => utm(code - 6329, 0.0),
            3413 => Self::PolarStereographic { true_latitude: 70.0, meridian: -45.0 },
            3031 => Self::PolarStereographic { true_latitude: -71.0, meridian: 0.0 },
            _ => return None,
        })
    }

    pub fn to_map(self, degrees: DVec2) -> Option<DVec2> {
        let DVec2 { x: longitude, y: latitude } = degrees.map(f64::to_radians);
        let on_map = match self {
            Self::Geographic => degrees,
            Self::WebMercator => RADIUS * DVec2::new(longitude, latitude.tan().asinh()),
            Self::Mercator => RADIUS * DVec2::new(longitude, isometric(latitude)),
            Self::Utm { meridian, false_northing } => {
                let ((metres, forward, _), north) = (krueger_series(), isometric(latitude));
                let (sine, cosine) = (longitude - meridian.to_radians()).sin_cos();
                if cosine < UTM_REACH.to_radians().cos() {
                    return None;
                }
                let on_sphere = DVec2::new((sine / north.cosh()).atanh(), north.sinh().atan2(cosine));
                metres * (on_sphere + sum_of_series(forward, on_sphere)) + DVec2::new(500_000.0, false_northing)
            }
            Self::PolarStereographic { true_latitude, meridian } => {
                let (side, (sine, cosine)) = (true_latitude.signum(), (longitude - meridian.to_radians()).sin_cos());
                polar_radius(true_latitude) * (-isometric(side * latitude)).exp() * DVec2::new(sine, -side * cosine)
            }
        };
        (degrees.y.abs() <= 90.0 + 1e-9).then_some(on_map)
    }

    pub fn to_degrees(self, on_map: DVec2) -> DVec2 {
        let (meridian, longitude, latitude) = match self {
            Self::Geographic => return on_map,
            Self::WebMercator => (0.0, on_map.x / RADIUS, (on_map.y / RADIUS).sinh().atan()),
            Self::Mercator => (0.0, on_map.x / RADIUS, latitude_of(on_map.y / RADIUS)),
            Self::Utm { meridian, false_northing } => {
                let (metres, _, back) = krueger_series();
                let radians = (on_map - DVec2::new(500_000.0, false_northing)) / metres;
                let DVec2 { x, y } = radians - sum_of_series(back, radians);
                (meridian, x.sinh().atan2(y.cos()), latitude_of((y.sin() / x.sinh().hypot(y.cos())).asinh()))
            }
            Self::PolarStereographic { true_latitude, meridian } => {
                let (side, from_pole) = (true_latitude.signum(), on_map.length() / polar_radius(true_latitude));
                (meridian, on_map.x.atan2(-side * on_map.y), side * latitude_of(-from_pole.ln()))
            }
        };
        DVec2::new(meridian + longitude.to_degrees(), latitude.to_degrees())
    }
}

#[test]
fn every_built_in_system_agrees_with_proj() {
    crate::testing::gdal!();
    let library = super::gdal::library().unwrap();
    for code in 0..=u16::MAX {
        let Some(own) = Projection::of_code(code) else { continue };
        let (degrees, metres) = match own {
            Projection::Utm { meridian, false_northing: 0.0 } => (DVec2::new(meridian + 2.5, 61.0), 1e-3),
            Projection::Utm { meridian, .. } => (DVec2::new(meridian - 2.5, -33.0), 1e-3),
            Projection::PolarStereographic { true_latitude, .. } => (DVec2::new(100.0, 1.1 * true_latitude), 1e-3),
            Projection::Geographic => (DVec2::new(10.0, 50.0), 1e-8),
            _ => (DVec2::new(-70.0, 50.0), 1e-3),
        };
        let is_wgs_84 = !matches!(code, 6330..=6348 | 25828..=26923);
        let proj = library.system_of_code(code).unwrap().transformation.as_ref().unwrap();
        let on_map = own.to_map(degrees).unwrap();
        assert!(on_map.distance(proj.to_map(degrees).unwrap()) < if is_wgs_84 { metres } else { 2.5 }, "{code}");
        assert!(own.to_degrees(on_map).distance(degrees) < 1e-9, "{code}");
    }
}
