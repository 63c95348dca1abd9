//! Grids of several resolutions as one source, each at its own.
//!
//! The coarsest spans them all. Each finer one is a layer that holds only its difference from what lies under it, and
//! that difference fades to zero beyond its samples. The ground is the sum, so it has no step where they meet, and
//! bounds, errors and slopes add up.

mod difference;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::DVec2;

use super::grid::{MAX_SAMPLES_IN_MEMORY, Reopen};
use super::{Grid, Lattice, Patience, Resolution, Sea, Source, Survey, TerrainSettings, TileData, TileKey};
use crate::base::Region;
use crate::formats::{self, Raster, Voids};
use crate::layout::TerrainUniforms;

pub struct Layered {
    base: Arc<Grid>,
    /// The coarsest first.
    layers: Vec<Arc<Grid>>,
    /// The base's, with the range of them all.
    survey: Survey,
    resolutions: Vec<Resolution>,
    /// The one with the most samples, which sets the look of all.
    main: Resolution,
    bounds: [f64; 2],
}

impl Layered {
    pub fn new(mut raster: Raster, settings: &TerrainSettings) -> Result<Self> {
        let sheets = std::mem::take(&mut raster.finer);
        let step_of = |raster: &Raster| raster.georeference.as_ref().map_or(1.0, |place| place.step.min_element());
        let finest = sheets.iter().map(|sheet| step_of(&sheet.raster)).fold(f64::MAX, f64::min);
        let (fineness, files) = (step_of(&raster) / finest, raster.files.clone());
        let base = Arc::new(Grid::new(raster, settings)?.with_room_for(fineness));

        // With its margin, even the smallest takes about this many.
        let samples: usize = sheets.iter().map(|sheet| sheet.raster.size.element_product().max(400 * 400)).sum();
        let stream = settings.stream || samples > 4 * MAX_SAMPLES_IN_MEMORY;
        // A difference has neither a sea nor terraces.
        let of_layers = TerrainSettings { voids: Voids::Plain, deterrace: false, stream, ..settings.clone() };
        let (mut survey, mut resolutions, mut layers) = (base.survey.clone(), base.resolutions(), Vec::new());
        let mut counts = vec![survey.summary.valid as usize];
        counts.extend(sheets.iter().map(|sheet| sheet.raster.size.element_product()));
        for (index, sheet) in sheets.into_iter().enumerate() {
            resolutions.push(Resolution {
                region: region_on(&survey, &sheet.raster),
                spacing: spacing_on(&survey, &sheet.raster),
            });
            let (under, files) = ([std::slice::from_ref(&base), &layers[..]].concat(), files.clone());
            let difference =
                move |sheet| Ok(Raster { files: files.clone(), part: index + 1, ..difference::of(sheet, &under)? });
            let (first, settings) = (difference(sheet)?, settings.clone());
            let reopen: Reopen = Arc::new(move || {
                let whole = formats::open(settings.source.path().context("it is no file")?, &settings.read_options())?;
                difference(whole.finer.into_iter().nth(index).context("it has changed")?)
            });
            let layer = Grid::laid_on(&base.survey, first, &of_layers, reopen)?;
            let (whole, own) = (&mut survey.summary, layer.survey.summary);
            (whole.min, whole.max) = (whole.min.min(own.min), whole.max.max(own.max));
            layers.push(Arc::new(layer));
        }
        // The layers of a large map mostly lie apart, so only those that overlap add up.
        let mut bounds = base.bounds();
        for layer in &layers {
            let overlapping = layers.iter().filter(|other| other.survey.region().touches(layer.survey.region()));
            let [low, high] =
                overlapping.map(|other| other.bounds()).fold(base.bounds(), |[a, b], [c, d]| [a + c, b + d]);
            bounds = [bounds[0].min(low), bounds[1].max(high)];
        }
        let main = *resolutions.iter().zip(counts).max_by_key(|(_, count)| *count).expect("there is a base").0;
        Ok(Self { base, layers, survey, resolutions, main, bounds })
    }

    fn layers_touching(&self, region: Region) -> impl Iterator<Item = &Arc<Grid>> {
        self.layers.iter().filter(move |layer| layer.survey.region().touches(region))
    }

    fn layers_at(&self, point: DVec2) -> impl Iterator<Item = &Arc<Grid>> {
        self.layers_touching(Region::around(point, 0.0))
    }

    fn on_ground(&self, point: DVec2) -> DVec2 {
        let Region { low, high } = self.survey.region();
        point.clamp(low, high)
    }
}

/// Metres between the samples of a raster that is on the same map as a grid.
pub(super) fn spacing_on(grid: &Survey, raster: &Raster) -> DVec2 {
    raster.extent().size() / (raster.size - 1).as_dvec2() * grid.region().size() / grid.extent.size()
}

/// Where such a raster's outermost samples lie, in metres.
pub(super) fn region_on(grid: &Survey, raster: &Raster) -> Region {
    let (whole, own) = (grid.region(), raster.extent());
    let metres = |on_map: DVec2| whole.low + (on_map - grid.extent.low) / grid.extent.size() * whole.size();
    Region { low: metres(own.low), high: metres(own.high) }
}

/// The part of a `cell` around a point that lies clear of a region, which the point is outside.
fn clear_of(mut cell: Region, region: Region, point: DVec2) -> Region {
    let (before, after) = (region.low - point, point - region.high);
    let axis = before.max(after).max_position();
    if before[axis] > after[axis] {
        cell.high[axis] = cell.high[axis].min(region.low[axis]);
    } else {
        cell.low[axis] = cell.low[axis].max(region.high[axis]);
    }
    cell
}

impl Source for Layered {
    fn lattice(&self) -> Lattice {
        self.base.lattice()
    }

    fn height(&self, point: DVec2) -> f64 {
        let point = self.on_ground(point);
        self.layers_at(point).fold(self.base.height(point), |sum, layer| sum + layer.height(point))
    }

    fn bounds(&self) -> [f64; 2] {
        self.bounds
    }

    fn steepest_slope(&self) -> f64 {
        self.base.steepest_slope() + self.layers.iter().map(|layer| layer.steepest_slope()).fold(0.0, f64::max)
    }

    fn rise_per_unit(&self) -> f64 {
        self.steepest_slope() * self.lattice().unit.min_element()
    }

    fn typical_error(&self, level: i32) -> f32 {
        let cell = self.lattice().cell_size(level);
        let of_layer = |layer: &Arc<Grid>| {
            layer.error_of_cells((cell / layer.survey.units.spacing).max_element().log2().ceil() as i32)
        };
        self.layers.iter().map(of_layer).fold(self.base.typical_error(level), f32::max)
    }

    fn tile(&self, key: TileKey, _: Patience) -> Result<Option<TileData>> {
        let (mut tile, lattice) = (self.base.cut(key)?, self.lattice());
        for layer in self.layers_touching(lattice.around(key)) {
            tile.add(&layer.tile_on(&lattice, key)?);
        }
        Ok(Some(tile))
    }

    fn resolutions(&self) -> Vec<Resolution> {
        self.resolutions.clone()
    }

    fn height_if_loaded(&self, point: DVec2) -> Option<f64> {
        let point = self.on_ground(point);
        self.layers_at(point).chain([&self.base]).map(|grid| grid.height_if_loaded(point)).sum()
    }

    fn heights_along(&self, xs: &[f64], y: f64) -> Result<Vec<f64>> {
        let mut heights = self.base.heights_along(xs, y)?;
        let row = Region { low: DVec2::new(xs[0], y), high: DVec2::new(xs[xs.len() - 1], y) };
        for layer in self.layers_touching(row) {
            heights.iter_mut().zip(layer.heights_along(xs, y)?).for_each(|(sum, height)| *sum += height);
        }
        Ok(heights)
    }

    #[cfg(feature = "cli")]
    fn sample(&self, column: usize, row: usize) -> Result<Option<f32>> {
        self.base.sample(column, row)
    }

    fn check(&self) -> Result<()> {
        self.layers.iter().chain([&self.base]).try_for_each(|grid| grid.check())
    }

    fn ceiling_levels(&self) -> Option<RangeInclusive<usize>> {
        self.base.ceiling_levels()
    }

    fn ceiling(&self, point: DVec2, level: usize, patience: Patience) -> Option<(Region, f64)> {
        let (cell, ceiling) = self.base.ceiling(point, level, patience)?;
        let raised = self.layers_touching(cell).map(|layer| Some(layer.highest_in(cell, patience)?.max(0.0)));
        Some((cell, ceiling + raised.sum::<Option<f64>>()?))
    }

    fn rise_ahead(&self, point: DVec2, heading: DVec2, patience: Patience) -> Option<(f64, Option<Region>)> {
        let (mut cell, mut slopes) = self.base.steepest(point, patience)?;
        for layer in self.layers_touching(cell) {
            if layer.survey.region().holds(point) {
                let (own, steepest) = layer.steepest(point, patience)?;
                cell = Region { low: cell.low.max(own.low), high: cell.high.min(own.high) };
                slopes += steepest;
            } else {
                cell = clear_of(cell, layer.survey.region(), point);
            }
        }
        Some((slopes.dot(heading.abs()), Some(cell)))
    }

    fn usual_range(&self) -> [f64; 2] {
        let [low, high] = self.survey.range();
        [low, high.max(low + self.finest_spacing().unwrap_or(1.0))]
    }

    fn finest_landform(&self) -> f64 {
        self.main.finest_landform()
    }

    fn focus(&self) -> Option<Region> {
        Some(self.main.region)
    }

    fn sea(&self) -> Option<Sea> {
        self.base.sea()
    }

    fn survey(&self) -> Option<&Survey> {
        Some(&self.survey)
    }

    fn describe(&self, uniforms: &mut TerrainUniforms) {
        self.base.describe(uniforms);
    }
}
