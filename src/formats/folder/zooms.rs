//! Which zooms of a web map's tiles have ground that the deeper ones lack, and which way their y counts.

use anyhow::{Context, Result};
use glam::USizeVec2;
use rustc_hash::FxHashSet;

use super::{Listing, Tile, engine_tiles};
use crate::formats::ReadOptions;
use crate::formats::web_tiles::{self, WebTile};

/// A download has the ancestors of its tiles up to the whole world. Those this many zooms up still count as its
/// surroundings.
const ZOOMS_AROUND: u32 = 3;

/// The zoom and the index of each, if they are all a web map's.
pub fn names(tiles: &[Tile], options: &ReadOptions) -> Option<Vec<(u32, USizeVec2)>> {
    let name = |tile: &Tile| WebTile::named(&tile.member.path()).map(|web| (web.zoom, web.index.as_usizevec2()));
    tiles.iter().map(name).collect::<Option<_>>().filter(|_| options.encoding.is_some())
}

/// Turns the tiles over if that is how their edges meet, which says more than a set's description does. Returns a note.
pub fn orient(tiles: &mut [Tile], options: &ReadOptions) -> Result<Option<String>> {
    let is_placed_by_name = tiles.iter().all(|tile| !tile.member.format().starts_with("tif"));
    let Some(names) = names(tiles, options).filter(|_| is_placed_by_name) else { return Ok(None) };
    if options.tile_scheme.is_some() {
        return Ok(None);
    }
    let declared = web_tiles::counts_north(&tiles[0].member.path(), options)?;
    let mut seam = None;
    for zoom in std::collections::BTreeSet::from_iter(names.iter().map(|name| name.0)).into_iter().rev() {
        let of_zoom = tiles.iter().zip(&names).filter(|(_, name)| name.0 == zoom).map(|(tile, name)| (tile, name.1));
        seam = engine_tiles::seam(&Vec::from_iter(of_zoom), 1, options)?;
        if seam.is_some() {
            break;
        }
    }
    let Some(counts_north) = seam.map(|seam| seam.is_reversed) else {
        let assumed =
            "grid: nothing tells which way the tiles' y counts, so it is taken to count from the north (--tile-scheme)";
        return Ok(declared.is_none().then(|| assumed.into()));
    };
    if counts_north == declared.unwrap_or(false) {
        return Ok(None);
    }
    for tile in tiles {
        tile.georeference = tile.georeference.as_ref().map(|place| web_tiles::mirrored(place, tile.size));
    }
    let pole = if counts_north { "south" } else { "north" };
    Ok(Some(format!("grid: the tiles' edges meet if y counts from the {pole}, so they are placed so (--tile-scheme)")))
}

/// Whether any of these quarters, counted from the north-west, has real ground. A tiler pads with one value, or none.
fn has_ground(tile: &Tile, quarters: &[USizeVec2], options: &ReadOptions) -> Result<bool> {
    let (mut rows, mut row) = (tile.member.open(options)?.take_rows()()?, vec![0.0; tile.size.x]);
    // Resampling carries a neighbour's heights a little way in.
    let (inset, mut seen) = (tile.size / 16, None);
    for y in 0..tile.size.y {
        rows(&mut row)?;
        for quarter in quarters {
            let (first, end) = (quarter * tile.size / 2 + inset, (quarter + 1) * tile.size / 2 - inset);
            let mut heights = row[first.x..end.x].iter().filter(|height| !height.is_nan());
            if (first.y..end.y).contains(&y) && heights.any(|&height| *seen.get_or_insert(height) != height) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Leaves out each zoom that adds nothing to the deeper ones. The tiles must have been oriented.
pub fn drop_overviews(tiles: &mut Vec<Tile>, options: &ReadOptions, listing: &mut Listing) -> Result<()> {
    let Some(names) = names(tiles, options) else { return Ok(()) };
    let deepest = names.iter().map(|name| name.0).max().unwrap_or_default();
    let present = FxHashSet::from_iter(names.iter().copied());
    let ancestors = names.iter().flat_map(|&(zoom, index)| (1..=zoom).map(move |up| (zoom - up, index >> up)));
    let (ancestors, mut kept) = (FxHashSet::from_iter(ancestors), FxHashSet::from_iter([deepest]));
    for (tile, &(zoom, index)) in tiles.iter().zip(&names) {
        if kept.contains(&zoom) {
            continue;
        }
        let named = WebTile { zoom, index: index.as_dvec2() }.georeference(tile.size);
        let is_mirrored = named
            .zip(tile.georeference.as_ref())
            .is_some_and(|(named, own)| (named.first.y - own.first.y).abs() > own.step.y);
        let child = |quarter: USizeVec2| 2 * index + if is_mirrored { quarter.with_y(1 - quarter.y) } else { quarter };
        let quarters = [USizeVec2::ZERO, USizeVec2::X, USizeVec2::Y, USizeVec2::ONE];
        let bare =
            Vec::from_iter(quarters.into_iter().filter(|&quarter| !present.contains(&(zoom + 1, child(quarter)))));
        let is_around = zoom + ZOOMS_AROUND >= deepest && !bare.is_empty();
        if !ancestors.contains(&(zoom, index))
            || is_around && has_ground(tile, &bare, options).with_context(|| tile.name.clone())?
        {
            kept.insert(zoom);
        }
    }
    let mut zooms = names.iter().map(|name| name.0);
    for tile in tiles.extract_if(.., |_| zooms.next().is_some_and(|zoom| !kept.contains(&zoom))) {
        listing.unused.push((tile.name, "it is an overview of a deeper zoom".into()));
    }
    Ok(())
}
