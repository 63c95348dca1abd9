//! Makes the source that the settings name.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::flow::Flow;
use super::grid::identity;
use super::layered::Layered;
use super::ranges::Ranges;
use super::{Grid, Source, SourceName, TerrainSettings, perlin};
use crate::formats::{self, Raster};

/// Also returns the number that names it in the cache folder.
pub fn open(settings: &TerrainSettings) -> Result<(Arc<dyn Source>, u64)> {
    let name = &settings.source;
    ensure!(name.is_grid() || settings.exaggerate == 1.0, "{name} can be exaggerated only in an export");
    let source: Arc<dyn Source> = match name {
        SourceName::Flow => Arc::new(Flow::new(settings.seed, settings.octaves, settings.flow_angle, settings.ridges)),
        SourceName::Ranges => Arc::new(Ranges::new(settings.seed)),
        SourceName::Perlin => return read(perlin::generate(settings.seed, settings.perlin_size as usize), settings),
        SourceName::File(path) => return read(formats::open(path, &settings.read_options()), settings),
        SourceName::Memory => bail!("heights in memory have no name to be opened by"),
    };
    Ok((source, identity(None, settings)?))
}

fn read(raster: Result<Raster>, settings: &TerrainSettings) -> Result<(Arc<dyn Source>, u64)> {
    let prepare = |raster: Raster| {
        let identity = identity(Some(&raster), settings)?;
        let source: Arc<dyn Source> = match raster.finer[..] {
            [] => Arc::new(Grid::new(raster, settings)?),
            _ => Arc::new(Layered::new(raster, settings)?),
        };
        Ok((source, identity))
    };
    raster.and_then(prepare).with_context(|| format!("cannot read {}", settings.source))
}
