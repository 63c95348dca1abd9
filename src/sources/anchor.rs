//! Ties a scene's metres to a grid's own map, so that its edits stay on their ground when the grid grows or is spaced
//! anew.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::base::Region;
use crate::formats::Raster;

/// Smaller differences are rounding: in samples, and as a share of a scale.
const ROUNDING: f64 = 1e-6;

/// A grid's outermost samples, as they lay when a scene was saved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    /// See [`Raster::extent`].
    pub map: Region,
    pub metres: Region,
    /// Of that map.
    pub epsg: Option<u16>,
    /// That of the heights, unless it was 1.
    pub exaggerate: Option<f64>,
}

impl Anchor {
    /// With the origin in the raster's middle.
    pub fn in_middle(raster: &Raster, spacing: DVec2) -> Self {
        let half = (raster.size - 1).as_dvec2() * spacing / 2.0;
        let epsg = raster.georeference.as_ref().and_then(|place| place.crs.code);
        Self { map: raster.extent(), metres: Region { low: -half, high: half }, epsg, exaggerate: None }
    }

    pub fn check(&self) -> anyhow::Result<()> {
        let is_sound = self.exaggerate.is_none_or(|factor| super::EXAGGERATION_RANGE.contains(&factor));
        anyhow::ensure!(is_sound, "the anchor's `exaggerate` is out of range");
        Ok(())
    }

    fn metres_per_unit(&self) -> DVec2 {
        self.metres.size() / self.map.size()
    }

    /// Where the origin lies in a raster, in samples from its south-west. `None` if the raster is other land.
    pub fn origin_in(&self, raster: &Raster) -> Option<DVec2> {
        let (extent, crs) = (raster.extent(), raster.georeference.as_ref().map(|place| &place.crs));
        let step = extent.size() / (raster.size - 1).as_dvec2();
        let around_the_globe =
            crs.map_or(DVec2::ZERO, |crs| crs.unwrapped(self.map.middle(), extent.middle()) - self.map.middle());
        let map = Region { low: self.map.low + around_the_globe, high: self.map.high + around_the_globe };
        let is_same_land = match crs {
            Some(crs) if crs.code.zip(self.epsg).is_some_and(|(own, saved)| own != saved) => false,
            // Nothing says where the samples of another size of file would lie.
            None if raster.first_in_set.is_none() => map == extent,
            _ => map.grown(1.5 * step.max_element()).touches(extent),
        };
        let samples = (map.low - self.metres.low / self.metres_per_unit() - extent.low) / step;
        let on_halves = (2.0 * samples).round() / 2.0;
        is_same_land.then_some(if samples.abs_diff_eq(on_halves, ROUNDING) { on_halves } else { samples })
    }

    /// What the x, y and z of things that lay on the `earlier` ground are multiplied by to lie on this.
    pub fn stretch_from(&self, earlier: &Self) -> DVec3 {
        let up = self.exaggerate.unwrap_or(1.0) / earlier.exaggerate.unwrap_or(1.0);
        without_rounding((self.metres_per_unit() / earlier.metres_per_unit()).extend(up))
    }

    /// The same ground before it was stretched.
    #[cfg(feature = "cli")]
    pub fn before(&self, stretch: DVec3) -> Self {
        let exaggerate = Some(self.exaggerate.unwrap_or(1.0) / stretch.z).filter(|&factor| factor != 1.0);
        Self { metres: self.metres.scaled(stretch.truncate().recip()), exaggerate, ..*self }
    }
}

pub fn without_rounding(stretch: DVec3) -> DVec3 {
    stretch.map(|factor| if (factor - 1.0).abs() < ROUNDING { 1.0 } else { factor })
}
