//! Finds what is worth looking at on any terrain, and a good place to see it from.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Camera;
use crate::terrain::Terrain;

/// The highest ground near a terrain's middle, and the most open way toward it.
pub struct Site {
    pub peak: DVec3,
    /// From the peak to the viewpoint, on the map.
    pub approach: DVec2,
    /// Metres across the land around it.
    pub size: f64,
}

impl Site {
    /// On unbounded ground, it lies around `near`.
    pub fn find(terrain: &Terrain, near: DVec2) -> Self {
        const SEARCH: i32 = 24;
        let (middle, half_extent) = terrain.half_extent().map_or((near, DVec2::splat(25_000.0)), |half| (DVec2::ZERO, half));
        let candidates = (-SEARCH..=SEARCH).flat_map(|y| (-SEARCH..=SEARCH).map(move |x| DVec2::new(x.into(), y.into()) / f64::from(SEARCH)));
        let peak = candidates
            .map(|place| middle + 0.55 * place * half_extent)
            .map(|point| point.extend(terrain.height(point)))
            .fold(middle.extend(terrain.height(middle)), |best, point| if point.z > best.z { point } else { best });

        let size = 2.0 * half_extent.min_element().max(half_extent.max_element() / 8.0);
        let distance = (3.4 * terrain.relief()).clamp(0.09 * size, 0.4 * size);
        // From the south or east, so that the afternoon sun falls across the view.
        let approaches = (0..12).map(|step| DVec2::from_angle((-105.0 + 10.0 * f64::from(step)).to_radians()) * distance);
        let obstruction = |approach: &DVec2| (3..=10).map(|step| terrain.height(peak.xy() + approach * f64::from(step) / 10.0)).sum::<f64>();
        let approach = approaches.min_by(|a, b| obstruction(a).total_cmp(&obstruction(b))).unwrap_or_default();
        Self { peak, approach, size }
    }

    pub fn camera(&self, terrain: &Terrain, fov: f64) -> Camera {
        let (place, distance) = (self.peak.xy() + self.approach, self.approach.length());
        let height = (terrain.height(place) + 0.1 * distance).max(self.peak.z - 0.04 * distance);
        Camera::looking_at(place.extend(height), self.peak - DVec3::Z * 0.16 * distance, fov)
    }
}

/// How far above the ground someone stands: two metres, or less on a tiny terrain.
pub fn eye_level(terrain: &Terrain) -> f64 {
    terrain.half_extent().map_or(2.0, |half| (half.max_element() / 100.0).min(2.0))
}
