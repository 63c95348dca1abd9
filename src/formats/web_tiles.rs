//! The tiles of web maps, which only their names place: `ZOOM/X/Y.png`.

use std::path::Path;

use glam::{DVec2, USizeVec2};

use super::georeference::MERCATOR_WIDTH;
use super::system::WEB_MERCATOR;
use super::{Crs, Georeference};

pub struct WebTile {
    pub zoom: u32,
    /// Counted from the north-west of the world.
    index: DVec2,
}

impl WebTile {
    /// Also from a name like `12-2138-1447.png` or `12_2138_1447@2x.webp`.
    pub fn named(path: &Path) -> Option<Self> {
        let whole = std::path::absolute(path).ok()?.with_extension("");
        let mut parts = whole.to_str()?.trim_end_matches("@2x").rsplit(['/', '\\', '-', '_']);
        let [y, x, zoom] = [(); 3].map(|()| parts.next()?.parse::<u32>().ok());
        let (zoom, x, y) = (zoom?, x?, y?);
        (zoom < 30 && x.max(y) < 1 << zoom).then(|| Self { zoom, index: DVec2::new(x.into(), y.into()) })
    }

    /// Some services add a border of one or two samples from the tiles around.
    pub fn georeference(&self, size: USizeVec2) -> Option<Georeference> {
        let inner = 1 << size.x.ilog2();
        let border = (size.x - inner) as f64 / 2.0;
        let side = MERCATOR_WIDTH / f64::from(1 << self.zoom);
        let step = side / inner as f64;
        let from_corner = self.index * side + (0.5 - border) * step - MERCATOR_WIDTH / 2.0;
        (size.x == size.y && border <= 2.0).then(|| Georeference {
            first: from_corner * DVec2::new(1.0, -1.0),
            step: DVec2::splat(step),
            crs: Crs::of_code(WEB_MERCATOR),
        })
    }
}
