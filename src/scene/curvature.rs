//! Whether the world is round, and how large.

use crate::edits::Terrain;
use crate::formats::Ellipsoid;
use crate::terrain::Fall;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curvature {
    Flat,
    /// That of the body which the terrain is a map of, or else the Earth's.
    Own,
    /// Metres.
    Radius(f64),
}

impl Curvature {
    pub fn on(self, terrain: &Terrain) -> Fall {
        let body = || terrain.grid()?.georeference.as_ref().map(|place| place.crs.body());
        match self {
            Self::Flat => Fall::NONE,
            Self::Own => Fall(0.5 / body().unwrap_or(Ellipsoid::EARTH).mean_radius()),
            Self::Radius(radius) => Fall(0.5 / radius),
        }
    }
}
