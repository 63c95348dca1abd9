//! Tells a download's heights from all that comes with them: previews, quality layers, hillshades and archives.

use std::collections::HashSet;
use std::path::Path;

use super::{Listing, Tile, engine_tiles};
use crate::formats::file::{GDAL_FORMATS, MAP_FORMATS, Member, PLAIN_FORMATS};
use crate::formats::web_tiles::WebTile;

/// Words in the names of the layers that come with ALOS, ASTER, ArcticDEM, Copernicus, NASADEM and TanDEM-X, and of
/// what people derive from heights.
const OTHER_LAYERS: &str = "acm amp aspect browse com count countmt cov datamask diffuse edm flm hem hillshade hs \
    lsm mad mask matchtag maxdate mindate msk normal normals num ortho preview qa ql quality quicklook roughness \
    shade shaded slope splat splatmap src stk swb thumb thumbnail wam wbm weight weightmap";
const HEIGHTS: &str = "dtm dem dsm height heights heightmap elevation";

/// The first of the `words` that is in its name.
fn word_in<'a>(member: &Member, words: &'a str) -> Option<&'a str> {
    let name = member.name().with_extension("").to_string_lossy().to_lowercase();
    words.split(' ').find(|&word| name.split(|letter: char| !letter.is_alphabetic()).any(|own| own == word))
}

impl Listing {
    /// Leaves out those that there is a `reason` against, unless that is all of them.
    fn sift<T>(&mut self, all: &mut Vec<T>, name: impl Fn(&T) -> String, reason: impl Fn(&T) -> Option<String>) {
        if all.iter().any(|item| reason(item).is_none()) {
            all.retain(|item| reason(item).map(|reason| self.unused.push((name(item), reason))).is_none());
        }
    }
}

fn is_raster(member: &Member) -> bool {
    let format = member.format();
    // An ArcInfo grid is a folder of such files.
    let is_part = format == "adf" && member.name() != Path::new("w001001.adf");
    !is_part && MAP_FORMATS.iter().chain(&PLAIN_FORMATS).chain(&GDAL_FORMATS).any(|known| *known == format)
}

/// Those that are worth opening, the likeliest to hold heights first.
pub fn by_name(members: Vec<Member>, root: &Path, listing: &mut Listing) -> Vec<Member> {
    let name = |member: &Member| super::name_in(root, member);
    let (mut rasters, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_raster);
    listing.unused.extend(others.iter().map(|member| (name(member), "it is no raster".into())));

    let is_packed = |member: &Member| member.entry.is_some() || member.is_gzipped();
    let unpacked = HashSet::<_>::from_iter(rasters.iter().filter(|member| !is_packed(member)).map(Member::name));
    listing.sift(&mut rasters, name, |member| {
        (is_packed(member) && unpacked.contains(&member.name())).then(|| "it is here unpacked too".into())
    });
    listing.sift(&mut rasters, name, |member| {
        Some(format!("`{}` in its name marks another layer than heights", word_in(member, OTHER_LAYERS)?))
    });
    listing.sift(&mut rasters, name, |member| (member.format() == "vrt").then(|| "it only names other files".into()));
    let zoom = |member: &Member| WebTile::named(&member.path()).map(|tile| tile.zoom);
    let deepest = rasters.iter().filter_map(zoom).max();
    listing.sift(&mut rasters, name, |member| (zoom(member)? < deepest?).then(|| "a deeper zoom is here".into()));

    let rank = |member: &Member| HEIGHTS.split(' ').position(|word| word_in(member, word).is_some());
    rasters.sort_by_cached_key(|member| (rank(member).unwrap_or(usize::MAX), is_packed(member)));
    rasters
}

/// Keeps those that make one grid. `are_encoded` says that colours hold the heights.
pub fn by_header(tiles: &mut Vec<Tile>, are_encoded: bool, listing: &mut Listing, warnings: &mut Vec<String>) {
    let name = |tile: &Tile| tile.name.clone();
    if !are_encoded {
        listing.sift(tiles, name, |tile| (tile.bits <= 8).then(|| "it has 8 bits, like a picture or a mask".into()));
    }
    // Beyond this point, what is left out may well be heights.
    let sure = listing.unused.len();
    listing.sift(tiles, name, |tile| tile.georeference.is_none().then(|| "it does not say where it lies".into()));
    if tiles[0].georeference.is_some() {
        let mut kept: Vec<Tile> = Vec::new();
        for tile in tiles.drain(..) {
            match kept.iter().find(|earlier| earlier.has_the_samples_of(&tile)) {
                Some(earlier) => listing.unused.push((tile.name, format!("{} covers the same ground", earlier.name))),
                None => kept.push(tile),
            }
        }
        *tiles = kept;
    } else {
        let set_of = |tile: &Tile| Some((engine_tiles::named(tile)?.0, tile.member.format()));
        let set = tiles.iter().find_map(set_of);
        listing.sift(tiles, name, |tile| (set_of(tile) != set).then(|| "it is not of the same set of tiles".into()));
    }
    if let [(name, reason), others @ ..] = &listing.unused[sure..] {
        let more = if others.is_empty() { String::new() } else { format!(". Nor are {} more", others.len()) };
        warnings.push(format!("{name} is not used, since {reason}{more}"));
    }
}
