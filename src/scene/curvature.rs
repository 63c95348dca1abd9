//! Whether the world is round, and how large.

use crate::base::setting::parse_number;
use crate::formats::Ellipsoid;
use crate::sources::Fall;
use crate::terrain::Terrain;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curvature {
    Flat,
    /// That of the body which the terrain is a map of, or else the Earth's.
    Own,
    /// Metres.
    Radius(f64),
}

impl Curvature {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        match text {
            "true" => Ok(Self::Own),
            "false" => Ok(Self::Flat),
            _ => parse_number(text, &(1e4..=1e12)).map(Self::Radius).map_err(|expected| expected + ", in metres"),
        }
    }

    pub(super) fn value(self) -> toml_edit::Value {
        match self {
            Self::Flat => false.into(),
            Self::Own => true.into(),
            Self::Radius(metres) => metres.into(),
        }
    }

    pub fn on(self, terrain: &Terrain) -> Fall {
        let body = || terrain.survey()?.georeference.as_ref().map(|place| place.crs.body());
        match self {
            Self::Flat => Fall::NONE,
            Self::Own => Fall(0.5 / body().unwrap_or(Ellipsoid::EARTH).mean_radius()),
            Self::Radius(radius) => Fall(0.5 / radius),
        }
    }
}
