//! The tiles of game engines and terrain generators, which only their names place: `land_x0_y0.png`.

use anyhow::{Context, Result, ensure};
use glam::{DVec2, USizeVec2};
use rustc_hash::FxHashMap;

use super::Tile;
use super::mosaic::{self, Piece};
use crate::formats::{Raster, ReadOptions};

/// The name that a tile shares with the rest of its set, and its column and row.
pub fn named(tile: &Tile) -> Option<(String, USizeVec2)> {
    let name = tile.member.name().file_stem()?.to_str()?.to_lowercase();
    let number_after = |text: &str, letter: char| {
        let (before, after) = text.rsplit_once(letter)?;
        Some((before.trim_end_matches(['_', '-', ' ']).to_owned(), after.parse::<u16>().ok()?.into()))
    };
    let (rest, y) = number_after(&name, 'y')?;
    let (set, x) = number_after(&rest, 'x')?;
    Some((set, USizeVec2::new(x, y)))
}

/// A tile's outermost samples. Along x come the first and last column, and along y the first and last row.
fn edges(tile: &Tile, options: &ReadOptions) -> Result<[[Vec<f32>; 2]; 2]> {
    let (mut rows, mut row) = (tile.member.open(options)?.take_rows()()?, vec![0.0; tile.size.x]);
    let [mut west, mut east, mut first] = Default::default();
    for y in 0..tile.size.y {
        rows(&mut row)?;
        if y == 0 {
            first = row.clone();
        }
        Vec::push(&mut west, row[0]);
        east.push(row[row.len() - 1]);
    }
    Ok([[west, east], [first, row]])
}

/// How two tiles meet along one axis.
#[derive(Clone, Copy, Default)]
pub struct Seam {
    /// Whether the higher number comes first.
    pub is_reversed: bool,
    /// Whether both hold the samples on it.
    is_shared: bool,
}

/// Programs differ on both counts, and no file says, so the heights have to. Flat seams, as in the sea, tell nothing.
pub fn seam(tiles: &[(&Tile, USizeVec2)], axis: usize, options: &ReadOptions) -> Result<Option<Seam>> {
    const MOST_PAIRS: usize = 8;
    let by_index = FxHashMap::from_iter(tiles.iter().map(|&(tile, index)| (index, tile)));
    let pair_from = |&(tile, index): &(_, USizeVec2)| Some([tile, *by_index.get(&(index + USizeVec2::AXES[axis]))?]);
    let mut pairs = Vec::from_iter(tiles.iter().filter_map(pair_from));
    let middle = pairs.len() / 2;
    pairs.rotate_left(middle);
    for pair in pairs.into_iter().take(MOST_PAIRS) {
        let [one, next] = pair.map(|tile| edges(tile, options).with_context(|| tile.name.clone()));
        let (one, next) = (&one?[axis], &next?[axis]);
        let gap = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs().max(0.0)).sum::<f32>();
        let is_reversed = axis == 1 && gap(&one[0], &next[1]) < gap(&one[1], &next[0]);
        let (own, other) = if is_reversed { (&one[0], &next[1]) } else { (&one[1], &next[0]) };
        if own.iter().any(|&height| height != own[0]) {
            return Ok(Some(Seam { is_reversed, is_shared: gap(own, other) == 0.0 }));
        }
    }
    Ok(None)
}

pub fn join(tiles: Vec<(Tile, USizeVec2)>, options: &ReadOptions) -> Result<Raster> {
    let first = tiles.iter().fold(USizeVec2::MAX, |first, tile| first.min(tile.1));
    let last = tiles.iter().fold(USizeVec2::ZERO, |last, tile| last.max(tile.1));
    let model = &tiles[0].0;
    let (size, spacing) = (model.size, model.spacing);
    for (tile, _) in &tiles {
        ensure!(tile.size == size, "{} and {} differ in size", model.name, tile.name);
    }
    // Engines that share edges have tiles of an odd size, such as 513 or 2017.
    let by_size = |side: usize| Seam { is_reversed: false, is_shared: side % 2 == 1 };
    let indexed = Vec::from_iter(tiles.iter().map(|(tile, index)| (tile, *index)));
    let across = seam(&indexed, 0, options)?.unwrap_or(by_size(size.x));
    let down = seam(&indexed, 1, options)?.unwrap_or(by_size(size.y));
    let stride = size - USizeVec2::new(across.is_shared.into(), down.is_shared.into());
    let pieces = tiles.into_iter().map(|(tile, index)| {
        let row = if down.is_reversed { last.y - index.y } else { index.y - first.y };
        Piece::new(tile, USizeVec2::new(index.x - first.x, row) * stride)
    });
    let mut raster = mosaic::assemble(pieces.collect(), options)?;
    raster.notes.push(format!(
        "grid: the tiles are placed by their names, with y counting {}, and {} their edges",
        if down.is_reversed { "north" } else { "south" },
        if across.is_shared { "share" } else { "do not share" }
    ));
    let north = if down.is_reversed { last.y as f64 } else { -(first.y as f64) };
    Ok(Raster { spacing, first_in_set: Some(DVec2::new(first.x as f64, north) * stride.as_dvec2()), ..raster })
}
