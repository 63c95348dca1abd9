//! Tiles that differ much in resolution, or lie far apart, would make one grid far larger than they are. They make
//! several instead: a coarse one that spans them all, and a sheet for each group of like tiles that lie together.

use anyhow::{Context, Result, ensure};
use glam::{DVec2, USizeVec2};

use super::{Tile, mosaic};
use crate::base::Region;
use crate::formats::warp::Affine;
use crate::formats::{Crs, Georeference, Raster, ReadOptions, Rows};

/// One grid may have this many times the samples that its tiles do.
const MOST_WASTE: f64 = 4.0;
/// Tiles of one resolution stay one grid up to this many samples, whatever the waste.
const SMALL_GRID: f64 = 2049.0 * 2049.0;
/// Steps along the longer side of a grid that only spans the sheets.
const SPANNING_STEPS: f64 = 1024.0;
/// Across all of them, in the finest samples. The lattice has 29 bits, and each sample needs a few of them.
const MOST_STEPS: f64 = (1 << 24) as f64;

/// A finer grid that lies over another, on the same map.
pub struct Sheet {
    pub raster: Raster,
    /// On that map: each tile of the earlier sheets, with its step if it is coarser, and otherwise zero.
    pub earlier: Vec<(Region, f64)>,
}

#[derive(Clone)]
struct Placed {
    tile: Tile,
    place: Georeference,
    /// On the common map, to the outer edges of its pixels.
    extent: Region,
}

impl Placed {
    fn samples(&self) -> f64 {
        self.tile.size.as_dvec2().element_product()
    }
}

fn extent_of(tiles: &[Placed]) -> Region {
    tiles.iter().map(|tile| tile.extent).reduce(Region::and).expect("no group is empty")
}

/// Whether one grid of them all is not much larger than they are, or than `small`.
fn fits_one_grid(tiles: &[Placed], extent: Region, small: f64) -> bool {
    let density = tiles.iter().map(|tile| tile.samples() / tile.extent.size().element_product()).fold(0.0, f64::max);
    let held: f64 = tiles.iter().map(Placed::samples).sum();
    density * extent.size().element_product() <= small.max(MOST_WASTE * held)
}

/// Parts them at the widest gap along the longer side, or else in the middle, until each part fits one grid.
fn gather(mut tiles: Vec<Placed>, groups: &mut Vec<Vec<Placed>>) {
    let extent = extent_of(&tiles);
    if tiles.len() == 1 || fits_one_grid(&tiles, extent, 0.0) {
        tiles.sort_by_key(|placed| placed.tile.rank);
        return groups.push(tiles);
    }
    let axis = extent.size().max_position();
    tiles.sort_by(|a, b| a.extent.low[axis].total_cmp(&b.extent.low[axis]));
    let (mut cut, mut widest, mut reached) = (tiles.len() / 2, 0.01 * extent.size()[axis], tiles[0].extent.high[axis]);
    for (index, tile) in tiles.iter().enumerate() {
        if tile.extent.low[axis] - reached > widest {
            (cut, widest) = (index, tile.extent.low[axis] - reached);
        }
        reached = reached.max(tile.extent.high[axis]);
    }
    let rest = tiles.split_off(cut);
    gather(tiles, groups);
    gather(rest, groups);
}

/// The coarsest first. Within one, spacings are within a factor of two.
fn by_resolution(mut tiles: Vec<Placed>) -> Vec<Vec<Placed>> {
    let finest = tiles.iter().map(|placed| placed.tile.cell_area()).fold(f64::MAX, f64::min);
    let coarseness = |placed: &Placed| ((placed.tile.cell_area() / finest).log2() / 2.0).round() as i64;
    tiles.sort_by_key(|placed| -coarseness(placed));
    tiles.chunk_by(|one, other| coarseness(one) == coarseness(other)).map(<[_]>::to_vec).collect()
}

fn joined(tiles: &[Placed], crs: &Crs, options: &ReadOptions) -> Result<Raster> {
    let mut raster = mosaic::join(tiles.iter().map(|it| (it.tile.clone(), it.place.clone())).collect(), crs, options)?;
    let place = raster.georeference.as_mut().expect("a mosaic has one");
    place.first = crs.unwrapped(place.first, extent_of(tiles).low);
    Ok(raster)
}

/// Gives a coarse grid the nearest samples of a raster, where it has none yet.
struct Donor {
    raster: Raster,
    rows: Option<Rows>,
    row: Vec<f32>,
    rows_read: usize,
}

impl Donor {
    /// `start` is the first sample of `row` on the map, and `step` the coarse grid's.
    fn fill(&mut self, row: &mut [f32], start: DVec2, step: DVec2) -> Result<()> {
        let (extent, place) = (self.raster.extent(), self.raster.georeference.clone().expect("a mosaic has one"));
        // Half a step further, so that even a raster that is smaller than a step is met.
        let reach = Region { low: extent.low - 0.501 * step, high: extent.high + 0.501 * step };
        let columns = Vec::from_iter(reach.points(start, step, USizeVec2::new(row.len(), 1)).map(|at| at.x));
        if !(reach.low.y..=reach.high.y).contains(&start.y) || columns.iter().all(|&x| !row[x].is_nan()) {
            return Ok(());
        }
        let last = (self.raster.size - 1).as_dvec2();
        let nearest = |x: usize| {
            place.sample_at(start + DVec2::X * step * x as f64).round().clamp(DVec2::ZERO, last).as_usizevec2()
        };
        if self.rows.is_none() {
            self.rows = Some(self.raster.take_rows()()?);
            self.row.resize(self.raster.size.x, 0.0);
        }
        while self.rows_read <= nearest(0).y {
            self.rows.as_mut().expect("it was just opened")(&mut self.row)?;
            self.rows_read += 1;
        }
        for x in columns {
            row[x] = if row[x].is_nan() { self.row[nearest(x).x] } else { row[x] };
        }
        if start.y - step.y < reach.low.y {
            // Its files close, so that any number of sheets will do.
            self.rows = None;
        }
        Ok(())
    }
}

/// The grid through `model`'s samples that spans an extent, with the heights of the first of the `rasters` that has any.
fn spanning(model: &Georeference, extent: Region, rasters: Vec<Raster>) -> Result<Raster> {
    let [one, other] = [extent.low, extent.high].map(|corner| model.sample_at(corner));
    let (first, last) = ((one.min(other) + 1e-6).floor(), (one.max(other) - 1e-6).ceil());
    let place = Georeference { first: model.at(first), ..model.clone() };
    let (stored, strays, georeference) = (rasters[0].stored, rasters[0].strays.clone(), Some(place.clone()));
    let mut donors =
        Vec::from_iter(rasters.into_iter().map(|raster| Donor { raster, rows: None, row: Vec::new(), rows_read: 0 }));
    let mut next = 0.0;
    let rows = move |row: &mut [f32]| {
        let start = place.at(DVec2::Y * next);
        next += 1.0;
        row.fill(f32::NAN);
        donors.iter_mut().try_for_each(|donor| donor.fill(row, start, place.step))
    };
    Ok(Raster {
        georeference,
        strays,
        ..Raster::new((last - first + 1.0).as_usizevec2(), stored, || Ok(Box::new(rows)))?
    })
}

/// Of tiles that are equally fine, the earlier wins where they overlap. Resolutions that differ at all are `kept_apart`.
pub fn join(mut tiles: Vec<(Tile, Georeference)>, kept_apart: bool, options: &ReadOptions) -> Result<Raster> {
    let crs = mosaic::common_map(&tiles, options);
    mosaic::join_across_antimeridian(&mut tiles, &crs);
    let near = tiles
        .iter()
        .find(|(tile, place)| place.shares_map_with(tile.size, &crs))
        .map_or(DVec2::ZERO, |tile| tile.1.first);
    let place = |(rank, (tile, place)): (usize, &(Tile, Georeference))| {
        let shares_map = place.shares_map_with(tile.size, &crs);
        let [low, high] = Affine::of(place).extent(tile.size, if shares_map { &place.crs } else { &crs })?;
        let shift = if shares_map { DVec2::ZERO } else { crs.unwrapped(low, near) - low };
        let extent = Region { low: low + shift, high: high + shift };
        (place.crs.body() == crs.body()).then(|| Placed {
            tile: Tile { rank, ..tile.clone() },
            place: place.clone(),
            extent,
        })
    };
    // If a tile cannot be placed, the mosaic says why.
    let placed = tiles.iter().enumerate().map(place).collect::<Option<Vec<_>>>().filter(|_| !options.one_grid);
    let Some(placed) = placed else { return mosaic::join(tiles, &crs, options) };
    let classes = by_resolution(placed.clone());
    let is_uniform = classes.len() == 1;
    if (is_uniform || !kept_apart)
        && fits_one_grid(&placed, extent_of(&placed), if is_uniform { SMALL_GRID } else { 0.0 })
    {
        return mosaic::join(tiles, &crs, options);
    }

    let has_base = fits_one_grid(&classes[0], extent_of(&placed), SPANNING_STEPS * SPANNING_STEPS);
    let (mut groups, mut sheets, mut coarser) = (Vec::new(), Vec::new(), Vec::new());
    for (index, class) in classes.into_iter().enumerate() {
        if index == 0 && has_base {
            groups.push(class);
            continue;
        }
        let (start, mut earlier) = (groups.len(), coarser.clone());
        gather(class, &mut groups);
        for group in &groups[start..] {
            sheets.push(Sheet { raster: joined(group, &crs, options)?, earlier: earlier.clone() });
            earlier.extend(group.iter().map(|it| (it.extent, 0.0)));
            coarser.extend(group.iter().map(|it| (it.extent, it.extent.size().x / it.tile.size.x as f64)));
        }
    }

    let donors = groups.iter().map(|group| joined(group, &crs, options)).collect::<Result<Vec<_>>>()?;
    let mut extent = donors.iter().map(Raster::extent).reduce(Region::and).context("it has no tiles")?;
    let steps_of = |raster: &Raster| (extent.size() / raster.extent().size() * raster.size.as_dvec2()).max_element();
    ensure!(
        donors.iter().all(|raster| steps_of(raster) <= MOST_STEPS),
        "its tiles lie too far apart: over {MOST_STEPS} samples of the finest"
    );
    let notes = donors.iter().flat_map(|raster| raster.notes.clone()).collect();
    let mut model = donors[0].georeference.clone().expect("a mosaic has one");
    if !has_base {
        model.step *= ((extent.size() / model.step).max_element() / SPANNING_STEPS).max(2.0);
        let half = (extent.size() / model.step - 1e-6).ceil().max(DVec2::splat(2.0)) * model.step / 2.0;
        extent = Region { low: extent.middle() - half, high: extent.middle() + half };
        model.first = extent.low.with_y(extent.high.y);
    }
    Ok(Raster { notes, finer: sheets, ..spanning(&model, extent, donors)? })
}
