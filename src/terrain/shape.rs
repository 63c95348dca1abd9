//! The ground as its source gives it, before any edit.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::DVec2;

use super::flow::Flow;
use super::grid::identity;
use super::ranges::Ranges;
use super::unbounded::{LATTICE, Unbounded};
use super::{Grid, Lattice, Source, TerrainSettings, perlin};
use crate::formats;

#[derive(Clone)]
pub enum Shape {
    Unbounded(Arc<dyn Unbounded>),
    Grid(Arc<Grid>),
}

impl Shape {
    /// Also returns the number that names it in the cache folder.
    pub fn open(settings: &TerrainSettings) -> Result<(Self, u64)> {
        let is_endless = matches!(settings.source, Source::Flow | Source::Ranges);
        ensure!(!is_endless || settings.exaggerate == 1.0, "{} can be exaggerated only in an export", settings.source);
        let raster = match &settings.source {
            Source::Flow => {
                let flow = Flow::new(settings.seed, settings.octaves, settings.flow_angle, settings.ridges);
                return Ok((Self::Unbounded(Arc::new(flow)), identity(None, settings)?));
            }
            Source::Ranges => {
                return Ok((Self::Unbounded(Arc::new(Ranges::new(settings.seed))), identity(None, settings)?));
            }
            Source::Perlin => perlin::generate(settings.seed, settings.perlin_size as usize),
            Source::File(path) => formats::open(path, &settings.read_options()),
            Source::Memory => bail!("heights in memory have no name to be opened by"),
        };
        let read = |raster| {
            let identity = identity(Some(&raster), settings)?;
            Ok((Self::Grid(Grid::new(raster, settings)?.into()), identity))
        };
        raster.and_then(read).with_context(|| format!("cannot read {}", settings.source))
    }

    pub fn grid(&self) -> Option<&Arc<Grid>> {
        if let Self::Grid(grid) = self { Some(grid) } else { None }
    }

    /// Beyond a grid, the height of its nearest edge.
    pub fn height(&self, point: DVec2) -> f64 {
        match self {
            Self::Unbounded(land) => land.height(point),
            Self::Grid(grid) => grid.height(point),
        }
    }

    /// Heights that no ground can leave.
    pub fn bounds(&self) -> [f64; 2] {
        match self {
            Self::Unbounded(land) => land.bounds(),
            Self::Grid(grid) => grid.bounds(),
        }
    }

    pub fn lattice(&self) -> Lattice {
        match self {
            Self::Unbounded(_) => LATTICE,
            Self::Grid(grid) => grid.lattice(),
        }
    }
}
