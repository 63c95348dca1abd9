//! Where a grid lies on a map.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, USizeVec2};

use super::system::{Ellipsoid, System, WEB_MERCATOR, WGS_84};

pub const FEET_NOTE: &str =
    "heights: the map is in feet, but the heights name no unit and are taken as metres (--height-scale 0.3048)";
/// Web Mercator's metres around the equator.
pub const MERCATOR_WIDTH: f64 = TAU * 6_378_137.0;
/// A projection that is this close to true scale keeps its own metres.
const TRUE_SCALE_TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapUnit {
    Degrees,
    /// With the metres in one.
    Length(f64),
}

/// What is known of the map that a grid's coordinates refer to.
#[derive(Clone, Debug)]
pub struct Crs {
    pub unit: MapUnit,
    /// Its EPSG code.
    pub code: Option<u16>,
    /// Without a code, a checksum of whatever defines it, to tell one from another.
    pub checksum: Option<u32>,
    /// Without one, nothing has a latitude.
    pub system: Option<Arc<System>>,
}

impl Crs {
    pub const PLAIN_METRES: Self = Self { unit: MapUnit::Length(1.0), code: None, checksum: None, system: None };

    /// One of those that are built in.
    pub fn of_code(code: u16) -> Self {
        let system = System::from_code(code).expect("it is built in");
        Self { unit: system.unit, code: Some(code), checksum: None, system: Some(system) }
    }

    /// Degrees that name no datum.
    pub fn plain_degrees() -> Self {
        Self { code: None, ..Self::of_code(WGS_84) }
    }

    pub fn name(&self) -> Option<String> {
        self.code.map(|code| format!("EPSG:{code}")).or(self.system.as_ref().map(|system| system.name.clone()))
    }

    /// If it has a code, a sentence on why that gives it no system.
    pub fn why_unplaced(&self) -> Option<String> {
        self.code.filter(|_| self.system.is_none()).map(System::why_unknown)
    }

    pub fn body(&self) -> Ellipsoid {
        self.system.as_ref().map_or(Ellipsoid::EARTH, |system| system.body)
    }

    /// What x gains in going once around the globe, where that is the same everywhere.
    pub fn period(&self) -> Option<f64> {
        match (self.unit, self.code) {
            (MapUnit::Degrees, _) => Some(360.0),
            (_, Some(WEB_MERCATOR)) => Some(MERCATOR_WIDTH),
            _ => None,
        }
    }

    /// The same place as `point`, on the side of the antimeridian where `near` lies.
    pub fn unwrapped(&self, point: DVec2, near: DVec2) -> DVec2 {
        match self.period() {
            Some(period) => point.with_x(point.x - period * ((point.x - near.x) / period).round()),
            None => point,
        }
    }

    /// A point of this map on another.
    pub fn carry(&self, point: DVec2, other: &Self) -> Option<DVec2> {
        other.system.as_ref()?.to_map(self.system.as_ref()?.to_degrees(point)?)
    }
}

#[derive(Clone, Debug)]
pub struct Georeference {
    /// The north-west sample itself, not its pixel's corner.
    pub first: DVec2,
    /// Between samples, eastward and southward. Positive.
    pub step: DVec2,
    pub crs: Crs,
}

/// Points all around a rectangle, which another projection may bend.
pub fn outline(low: DVec2, high: DVec2) -> impl Iterator<Item = DVec2> {
    const STEPS: u32 = 32;
    let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    shares.flat_map(|t| [(t, 0.0), (t, 1.0), (0.0, t), (1.0, t)]).map(move |at| low + (high - low) * DVec2::from(at))
}

impl Georeference {
    /// The map coordinates of a place counted in columns and rows.
    pub fn at(&self, sample: DVec2) -> DVec2 {
        self.first + sample * self.step * DVec2::new(1.0, -1.0)
    }

    /// The reverse of [`Self::at`].
    pub fn sample_at(&self, on_map: DVec2) -> DVec2 {
        (on_map - self.first) / self.step * DVec2::new(1.0, -1.0)
    }

    pub fn middle(&self, size: USizeVec2) -> DVec2 {
        self.at((size - 1).as_dvec2() / 2.0)
    }

    /// Metres on the ground between samples, at the middle of a grid of this size.
    pub fn spacing(&self, size: USizeVec2) -> DVec2 {
        self.spacing_at(self.middle(size))
    }

    pub fn spacing_at(&self, on_map: DVec2) -> DVec2 {
        let MapUnit::Length(metres) = self.crs.unit else {
            return self.step * self.crs.body().metres_per_degree(on_map.y);
        };
        match self.ground_per_map_metre(on_map, metres) {
            Some(scale) if (scale - 1.0).abs().max_element() > TRUE_SCALE_TOLERANCE => self.step * metres * scale,
            _ => self.step * metres,
        }
    }

    fn ground_per_map_metre(&self, point: DVec2, unit: f64) -> Option<DVec2> {
        const METRES: f64 = 100.0;
        let system = self.crs.system.as_ref()?;
        let along = |axis: DVec2| {
            let half = axis * (METRES / 2.0 / unit);
            Some(system.body.chord(system.to_degrees(point - half)?, system.to_degrees(point + half)?) / METRES)
        };
        Some(DVec2::new(along(DVec2::X)?, along(DVec2::Y)?)).filter(|scale| scale.min_element() > 0.0)
    }

    /// For a file that names no unit: cells this small, at numbers that could be longitudes and
    /// latitudes, are hardly metres.
    pub fn looks_like_degrees(&self, size: USizeVec2) -> bool {
        let on_globe = |point: DVec2| (-181.0..=361.0).contains(&point.x) && point.y.abs() <= 91.0;
        self.step.max_element() < 0.1 && on_globe(self.first) && on_globe(self.at((size - 1).as_dvec2()))
    }

    /// Settles the unit of a file that names none, and returns the note that says so.
    pub fn guess_unit(&mut self, size: USizeVec2) -> String {
        let is_in_degrees = self.looks_like_degrees(size);
        if is_in_degrees {
            self.crs = Crs { checksum: self.crs.checksum, ..Crs::plain_degrees() };
        }
        let (cell, unit) = (self.step.x, if is_in_degrees { "degrees" } else { "metres" });
        format!("spacing: the file names no unit, so its cell size of {cell} is taken as {unit} (--spacing)")
    }

    /// Whether its coordinates can be taken as they are on another map. So they can between two realisations of one
    /// datum, which differ by less than any grid could show.
    pub fn shares_map_with(&self, size: USizeVec2, other: &Crs) -> bool {
        const TOLERANCE_SAMPLES: f64 = 0.02;
        let own = &self.crs;
        if own.code.is_some() && own.code == other.code || own.checksum.is_some() && own.checksum == other.checksum {
            return own.unit == other.unit;
        }
        if own.system.is_none() || other.system.is_none() {
            let differ = |a: Option<u32>, b: Option<u32>| a.zip(b).is_some_and(|(a, b)| a != b);
            return own.unit == other.unit
                && !differ(own.code.map(u32::from), other.code.map(u32::from))
                && (own.code.or(other.code).is_some() || !differ(own.checksum, other.checksum));
        }
        own.body() == other.body()
            && [self.first, self.at(size.as_dvec2())].into_iter().all(|corner| {
                let moved = own.carry(corner, other).map(|there| (other.unwrapped(there, corner) - corner) / self.step);
                moved.is_some_and(|samples| samples.length() < TOLERANCE_SAMPLES)
            })
    }
}
