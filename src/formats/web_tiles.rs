//! The tiles of web maps, which only their names place: `ZOOM/X/Y.png`.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::{DVec2, USizeVec2};

use super::georeference::MERCATOR_WIDTH;
use super::system::WEB_MERCATOR;
use super::{Crs, Georeference, ReadOptions};
use crate::base::{choice, input};

const MAX_DESCRIPTION_BYTES: u64 = 16 << 20;

choice! {
    /// Which way a web map's y counts.
    TileScheme {
        /// From the north
        Xyz = "xyz",
        /// From the south
        Tms = "tms",
    }
}

pub struct WebTile {
    pub zoom: u32,
    /// Counted from the north-west of the world.
    pub index: DVec2,
}

/// Whether the tile's set counts y from the south, as TMS does, if the user or a file at its root says.
pub fn counts_north(tile: &Path, options: &ReadOptions) -> Result<Option<bool>> {
    if let Some(scheme) = options.tile_scheme {
        return Ok(Some(scheme == TileScheme::Tms));
    }
    let Some(root) = std::path::absolute(tile)?.ancestors().nth(3).map(Path::to_owned) else { return Ok(None) };
    if let Ok(description) = input::read(&root.join("tilemapresource.xml"), MAX_DESCRIPTION_BYTES) {
        let text = String::from_utf8_lossy(&description);
        let is_mercator = !text.contains("geodetic") && !text.contains("profile=\"raster\"");
        ensure!(is_mercator, "tilemapresource.xml says that it is no tile of Web Mercator");
        return Ok(Some(true));
    }
    let metadata = input::read(&root.join("metadata.json"), MAX_DESCRIPTION_BYTES).unwrap_or_default();
    let metadata: serde_json::Value = serde_json::from_slice(&metadata).unwrap_or_default();
    Ok(metadata["scheme"].as_str().map(|scheme| scheme == "tms"))
}

/// Where a tile lies if its y counts from the other pole.
pub fn mirrored(place: &Georeference, size: USizeVec2) -> Georeference {
    Georeference { first: place.first.with_y(-place.at((size - 1).as_dvec2()).y), ..place.clone() }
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
