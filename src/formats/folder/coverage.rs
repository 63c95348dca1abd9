//! Finds the tiles that lie at a place, without trying them all.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use super::Tile;
use crate::base::Region;
use crate::formats::{Crs, Georeference};

/// Tiles on one map and of about one size, by the squares of that size that they touch.
struct Sheet<'a> {
    crs: &'a Crs,
    per_unit: f64,
    squares: FxHashMap<I64Vec2, Vec<usize>>,
}

pub struct Coverage<'a> {
    tiles: &'a [Tile],
    sheets: Vec<Sheet<'a>>,
}

/// To the outer edges of its pixels, and a little more.
fn extent(tile: &Tile, place: &Georeference) -> Region {
    let [north_west, south_east] = [DVec2::splat(-0.6), tile.size.as_dvec2() - 0.4].map(|sample| place.at(sample));
    Region { low: north_west.min(south_east), high: north_west.max(south_east) }
}

impl<'a> Coverage<'a> {
    pub fn of(tiles: &'a [Tile]) -> Self {
        let mut sheets = FxHashMap::default();
        for (index, tile) in tiles.iter().enumerate() {
            let Some(place) = &tile.georeference else { continue };
            let (extent, crs) = (extent(tile, place), &place.crs);
            let shift = extent.size().max_element().log2().ceil() as i32;
            let new = || Sheet { crs, per_unit: 2f64.powi(-shift), squares: FxHashMap::default() };
            let sheet = sheets.entry((crs.code, crs.checksum, shift)).or_insert_with(new);
            extent.squares(sheet.per_unit).for_each(|square| sheet.squares.entry(square).or_default().push(index));
        }
        Self { tiles, sheets: sheets.into_values().collect() }
    }

    /// The numbers of the tiles that lie at each of these samples of one.
    pub fn at(&self, tile: &Tile, samples: &[DVec2]) -> Vec<Vec<usize>> {
        let mut found = vec![Vec::new(); samples.len()];
        let Some(place) = &tile.georeference else { return found };
        for sheet in &self.sheets {
            let shares_map = place.shares_map_with(tile.size, sheet.crs);
            for (own, found) in samples.iter().map(|&sample| place.at(sample)).zip(&mut found) {
                let Some(point) = (if shares_map { Some(own) } else { place.crs.carry(own, sheet.crs) }) else {
                    continue;
                };
                let near = sheet.squares.get(&(point * sheet.per_unit).floor().as_i64vec2()).into_iter().flatten();
                found.extend(near.filter(|&&index| {
                    let other = &self.tiles[index];
                    other.georeference.as_ref().is_some_and(|place| extent(other, place).holds(point))
                }));
            }
        }
        found
    }
}
