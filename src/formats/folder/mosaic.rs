//! Tiles on a map as one grid: that of the finest. Where no tile lies, there is a void.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use glam::{DVec2, USizeVec2};

use super::Tile;
use crate::base::Region;
use crate::formats::gdal::NeedsGdal;
use crate::formats::system::System;
use crate::formats::warp::{self, Affine, Samples};
use crate::formats::{Crs, Georeference, MapUnit, Raster, ReadOptions, Rows, Stored};

/// How far off the common grid a sample may lie, in samples.
const TOLERANCE: f64 = 0.02;

/// A tile, and the part of the grid that it fills.
pub struct Piece {
    tile: Tile,
    /// The column and row of that part's north-west sample.
    corner: USizeVec2,
    size: USizeVec2,
    /// From where and to where it is resampled, unless its samples are the grid's own.
    warp: Option<(Georeference, Georeference)>,
    /// Open only while the sweep crosses it, so that any number of files will do.
    open: Option<(Rows, Arc<AtomicU64>)>,
}

impl Piece {
    pub fn new(tile: Tile, corner: USizeVec2) -> Self {
        Self { corner, size: tile.size, tile, warp: None, open: None }
    }

    fn start(&mut self, options: &ReadOptions) -> Result<(Rows, Arc<AtomicU64>)> {
        let mut raster = self.tile.member.open(options)?;
        ensure!(raster.size == self.tile.size, "it changed while it was being read");
        if let Some((from, to)) = self.warp.take() {
            raster = warp::onto(raster, Affine::of(&from), Samples::Heights, to, self.size, "")?;
        }
        Ok(((raster.rows)()?, raster.strays))
    }

    /// Fills the voids of the grid's `row` that it covers. `own` is room for its own.
    fn read(&mut self, options: &ReadOptions, row: &mut [f32], own: &mut Vec<f32>) -> Result<()> {
        if self.open.is_none() {
            self.open = Some(self.start(options)?);
        }
        own.resize(self.size.x, 0.0);
        self.open.as_mut().expect("it was just opened").0(own)?;
        if let Stored::Heights { scale, offset } = self.tile.stored
            && self.tile.stored != Stored::METRES
        {
            own.iter_mut().for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
        }
        for (slot, &value) in row[self.corner.x..].iter_mut().zip(own.iter()) {
            *slot = if slot.is_nan() { value } else { *slot };
        }
        Ok(())
    }
}

/// Where pieces overlap, the first with a height wins.
pub fn assemble(mut pieces: Vec<Piece>, options: &ReadOptions) -> Result<Raster> {
    let size = pieces.iter().fold(USizeVec2::ZERO, |size, piece| size.max(piece.corner + piece.size));
    let stored = match pieces[0].tile.stored {
        Stored::Heights { .. } => Stored::METRES,
        unknown => unknown,
    };
    let (strays, options) = (Arc::<AtomicU64>::default(), options.clone());
    let (all_strays, mut next, mut own) = (strays.clone(), 0, Vec::new());
    let rows = move |row: &mut [f32]| {
        row.fill(f32::NAN);
        for piece in pieces.iter_mut().filter(|piece| (piece.corner.y..piece.corner.y + piece.size.y).contains(&next)) {
            piece.read(&options, row, &mut own).with_context(|| piece.tile.name.clone())?;
            if next + 1 == piece.corner.y + piece.size.y {
                all_strays.fetch_add(piece.open.take().map_or(0, |(_, strays)| strays.load(Relaxed)), Relaxed);
            }
        }
        next += 1;
        Ok(())
    };
    let raster = Raster::new(size, stored, || Ok(Box::new(rows)));
    Ok(Raster { strays, ..raster.context("its tiles lie too far apart for the finest one's resolution")? })
}

/// A tile's place on the common grid, in that grid's columns and rows.
struct Span {
    /// The first and the last sample that it gives a height.
    filled: [DVec2; 2],
    /// Those that the grid must hold for its sake.
    needed: [DVec2; 2],
    is_resampled: bool,
}

impl Span {
    fn of(own: &Georeference, size: USizeVec2, grid: &Georeference) -> Option<Self> {
        let shares_map = own.shares_map_with(size, &grid.crs);
        let last = (size - 1).as_dvec2();
        let [first_sample, last_sample] = [own.first, own.at(last)].map(|point| grid.sample_at(point));
        let corner = first_sample.round();
        let lines_up = (first_sample - corner).abs().max((last_sample - corner - last).abs()).max_element() < TOLERANCE;
        if shares_map && lines_up {
            return Some(Self {
                filled: [corner, corner + last],
                needed: [corner, corner + last],
                is_resampled: false,
            });
        }

        let mut extent = Affine::of(own).extent(size, if shares_map { &own.crs } else { &grid.crs })?;
        if !shares_map {
            let shift = grid.crs.unwrapped(extent[0], grid.first) - extent[0];
            extent = extent.map(|corner| corner + shift);
        }
        let [low, high] = extent.map(|corner| grid.sample_at(corner));
        let within = |first: DVec2, last: DVec2| [(first - TOLERANCE).ceil(), (last + TOLERANCE).floor()];
        let filled = within(low.min(high) + 2.0 * TOLERANCE, low.max(high) - 2.0 * TOLERANCE);
        // SRTM's tiles end at their outermost samples, which the next tile shares.
        let on_whole_degrees = |point: DVec2| (point - point.round()).abs().max_element() < 1e-6;
        let ends_at_samples = shares_map
            && own.crs.unit == MapUnit::Degrees
            && on_whole_degrees(own.first)
            && on_whole_degrees(own.at(last));
        let needed = if ends_at_samples { within(first_sample, last_sample) } else { filled };
        Some(Self { filled, needed, is_resampled: true })
    }
}

/// Moves tiles around the globe until the widest gap between them lies outside.
pub fn join_across_antimeridian(tiles: &mut [(Tile, Georeference)], crs: &Crs) {
    let Some(period) = crs.period() else { return };
    let mut wrapping = Vec::from_iter(tiles.iter_mut().filter(|(_, place)| place.crs.period() == Some(period)));
    if wrapping.is_empty() {
        return;
    }
    wrapping.sort_by(|a, b| a.1.first.x.total_cmp(&b.1.first.x));
    let east_of = |(tile, place): &(Tile, Georeference)| place.at(tile.size.as_dvec2()).x;
    let east = wrapping.iter().map(|tile| east_of(tile)).fold(f64::MIN, f64::max);
    let (mut widest, mut cut, mut reached) = ((wrapping[0].1.first.x + period - east).max(0.0), 0, f64::NAN);
    for (index, tile) in wrapping.iter().enumerate() {
        if tile.1.first.x - reached > widest + tile.1.step.x {
            (widest, cut) = (tile.1.first.x - reached, index);
        }
        reached = reached.max(east_of(tile));
    }
    wrapping[..cut].iter_mut().for_each(|(_, place)| place.first.x += period);
}

/// Tiles that are about equally fine have the same number, and the finest have zero.
fn coarseness(tiles: &[(Tile, Georeference)]) -> impl Fn(&Tile) -> i64 + use<> {
    let finest = tiles.iter().map(|(tile, _)| tile.cell_area()).fold(f64::MAX, f64::min);
    move |tile| (100.0 * (tile.cell_area() / finest).ln()).round() as i64
}

/// The map of [`ReadOptions::map`], where no tile is on it any more but some still lie there.
fn former_map(tiles: &[(Tile, Georeference)], (code, region): (u16, Region)) -> Option<Crs> {
    let system = System::from_code(code)?;
    let crs = Crs { unit: system.unit, code: Some(code), checksum: None, system: Some(system) };
    let lies_there = |(tile, place): &(Tile, Georeference)| {
        Affine::of(place).extent(tile.size, &crs).is_some_and(|[low, high]| region.touches(Region { low, high }))
    };
    tiles.iter().any(lies_there).then_some(crs)
}

/// The finest tile's. But no tile that comes or goes may move the grid to another, if a scene's edits lie on this one.
pub fn common_map(tiles: &[(Tile, Georeference)], options: &ReadOptions) -> Crs {
    let coarseness = coarseness(tiles);
    let is_wanted = |place: &Georeference| options.map.is_some_and(|(code, _)| place.crs.code == Some(code));
    let (_, model) =
        tiles.iter().min_by_key(|(tile, place)| (!is_wanted(place), coarseness(tile))).expect("there are tiles");
    let former = options.map.filter(|_| !is_wanted(model)).and_then(|map| former_map(tiles, map));
    former.unwrap_or(model.crs.clone())
}

/// On the map `crs`. Of tiles that are equally fine, the earlier wins where they overlap.
pub fn join(mut tiles: Vec<(Tile, Georeference)>, crs: &Crs, options: &ReadOptions) -> Result<Raster> {
    let coarseness = coarseness(&tiles);
    tiles.sort_by_key(|(tile, _)| coarseness(tile));
    let is_on_map =
        |(_, place): &&(Tile, Georeference)| (place.crs.code, place.crs.checksum) == (crs.code, crs.checksum);
    let on_map =
        tiles.iter().find(is_on_map).or(tiles.iter().find(|(tile, place)| place.shares_map_with(tile.size, crs)));
    let model = on_map.unwrap_or(&tiles[0]).0.name.clone();
    let mut grid = match on_map {
        Some((tile, place)) if coarseness(tile) <= 1 => place.clone(),
        _ => (warp::fitting_grid(&Affine::of(&tiles[0].1), tiles[0].0.size, crs).map(|(grid, _)| grid))
            .or(on_map.map(|(_, place)| place.clone()))
            .with_context(|| {
                format!("{model} is in another coordinate system than the rest, and not both are known")
            })?,
    };
    grid.crs = crs.clone();

    let span_of = |(tile, place): &(Tile, Georeference)| {
        let span = Span::of(place, tile.size, &grid).filter(|_| place.crs.body() == crs.body());
        span.with_context(|| format!("{model} and {} are in different coordinate systems, not both known", tile.name))
    };
    let spans = tiles.iter().map(span_of).collect::<Result<Vec<_>>>()?;
    let first = spans.iter().fold(DVec2::MAX, |first, span| first.min(span.needed[0]));
    let last = spans.iter().fold(DVec2::MIN, |last, span| last.max(span.needed[1]));
    grid.first = grid.at(first);

    let (mut pieces, mut resampled) = (Vec::new(), Vec::new());
    for ((tile, mut own), span) in tiles.into_iter().zip(spans) {
        let [corner, end] = [span.filled[0].max(first), span.filled[1].min(last) + 1.0]
            .map(|sample| (sample - first).min(DVec2::splat(1e15)).as_usizevec2());
        let mut piece = Piece::new(tile, corner);
        if span.is_resampled {
            NeedsGdal::because(format!("the samples of {} do not line up with those of {model}", piece.tile.name))
                .library()?;
            if own.shares_map_with(piece.tile.size, crs) {
                own.crs = crs.clone();
            }
            piece.size = end.saturating_sub(corner);
            piece.warp = Some((own, Georeference { first: grid.at(corner.as_dvec2()), ..grid.clone() }));
            resampled.push(piece.tile.name.clone());
        }
        pieces.push(piece);
    }
    let mut raster = assemble(pieces, options)?;
    if let Some(name) = resampled.first() {
        let others = if resampled.len() > 1 { format!(" and {} more are", resampled.len() - 1) } else { " is".into() };
        let onto = if *name == model { crs.name().unwrap_or_default() } else { format!("the grid of {model}") };
        raster.notes.push(format!("grid: {name}{others} resampled onto {onto}"));
    }
    Ok(Raster { georeference: Some(grid), ..raster })
}
