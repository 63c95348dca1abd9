//! Height sources, and how they are cut into tiles and patches. No Vulkan here.

mod cache;
mod flow;
mod formats;
mod grid;
mod horizon;
mod lattice;
mod lod;
pub mod noise;
mod pages;
mod perlin;
mod plane;
mod quadtree;
mod tile;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{DVec2, DVec3, Vec3Swizzles};

pub use self::cache::{CacheUse, Slot, TileCache};
pub use self::flow::Flow;
pub use self::formats::Elevation;
pub use self::grid::{Grid, Resample, SOURCE_LEVEL, TileData};
pub use self::lattice::{Lattice, TileKey};
pub use self::pages::PageTable;
pub use self::plane::Plane;
pub use self::quadtree::{Quadtree, SelectionCounts, Survey};
pub use self::tile::{ERROR_STEP, Tile};
#[cfg(test)]
pub use self::{
    formats::{Raster, Stored},
    lod::Bounds,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    Flow,
    Perlin,
    File(PathBuf),
}

impl From<std::ffi::OsString> for Source {
    fn from(name: std::ffi::OsString) -> Self {
        match name.to_str() {
            Some("flow") => Self::Flow,
            Some("perlin") => Self::Perlin,
            _ => Self::File(name.into()),
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flow => formatter.write_str("flow"),
            Self::Perlin => formatter.write_str("perlin"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}

/// All that decides the shape of the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct TerrainSettings {
    pub source: Source,
    pub seed: u32,
    pub octaves: u8,
    /// Degrees through which flow's gradients turn.
    pub flow_angle: f64,
    pub perlin_size: u32,
    pub resample: Resample,
    pub spacing: Option<[f64; 2]>,
    pub height_scale: Option<f64>,
    pub height_offset: Option<f64>,
    pub raw_size: Option<[u32; 2]>,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            source: Source::Flow,
            seed: 0,
            octaves: 10,
            flow_angle: 0.0,
            perlin_size: 1025,
            resample: Resample::Cubic,
            spacing: None,
            height_scale: None,
            height_offset: None,
            raw_size: None,
        }
    }
}

impl TerrainSettings {
    /// The source's samples in metres; `None` for flow, which has none.
    pub fn read(&self) -> Result<Option<Elevation>> {
        let raster = match &self.source {
            Source::Flow => return Ok(None),
            Source::Perlin => Ok(perlin::generate(self.seed, self.perlin_size as usize)),
            Source::File(path) => formats::read(path, self),
        };
        raster
            .and_then(|raster| Elevation::new(raster, self))
            .map(Some)
            .with_context(|| format!("cannot read {}", self.source))
    }
}

#[derive(Clone)]
pub enum Shape {
    Flow(Arc<Flow>),
    Grid(Arc<Grid>),
}

#[derive(Clone)]
pub struct Terrain {
    pub shape: Shape,
    pub lattice: Lattice,
    pub settings: TerrainSettings,
    /// What was assumed in reading it.
    pub notes: Vec<String>,
}

impl Terrain {
    pub fn open(settings: &TerrainSettings) -> Result<Self> {
        match settings.read()? {
            Some(elevation) => Self::from_elevation(elevation, settings),
            None => {
                let flow = Flow::new(settings.seed, settings.octaves, settings.flow_angle);
                Ok(Self {
                    shape: Shape::Flow(flow.into()),
                    lattice: Flow::LATTICE,
                    settings: settings.clone(),
                    notes: Vec::new(),
                })
            }
        }
    }

    pub fn from_elevation(elevation: Elevation, settings: &TerrainSettings) -> Result<Self> {
        let notes = elevation.notes.clone();
        let grid = Grid::new(elevation, settings.resample)?;
        Ok(Self { lattice: grid.lattice(), shape: Shape::Grid(grid.into()), settings: settings.clone(), notes })
    }

    /// The true surface. Beyond a grid, the height of its nearest edge.
    pub fn height(&self, point: DVec2) -> f64 {
        match &self.shape {
            Shape::Flow(flow) => flow.height(point),
            Shape::Grid(grid) => grid.height(point),
        }
    }

    /// Whether there is ground straight below a point.
    pub fn is_under(&self, point: DVec3) -> bool {
        self.half_extent().is_none_or(|half| point.xy().abs().cmple(half).all()) && self.height(point.xy()) < point.z
    }

    /// From the middle to the edges of a grid; `None` for unbounded ground.
    pub fn half_extent(&self) -> Option<DVec2> {
        self.lattice.extent.map(|_| -self.lattice.origin)
    }

    /// Heights that no ground can leave.
    pub fn bounds(&self) -> [f64; 2] {
        match &self.shape {
            Shape::Flow(flow) => flow.bounds(),
            Shape::Grid(grid) => grid.bounds(),
        }
    }

    /// From the lowlands to the highest peaks that one is likely to meet. Never empty.
    pub fn usual_range(&self) -> [f64; 2] {
        match &self.shape {
            Shape::Flow(_) => [-0.06 * Flow::HEIGHT, 1.6 * Flow::HEIGHT],
            Shape::Grid(grid) => [grid.range[0], grid.range[1].max(grid.range[0] + grid.spacing.min_element())],
        }
    }

    pub fn relief(&self) -> f64 {
        let [low, high] = self.usual_range();
        high - low
    }
}
