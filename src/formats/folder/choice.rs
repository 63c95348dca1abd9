//! Tells a download's heights from all that comes with them: previews, quality layers, hillshades and archives.
//!
//! A name only raises a doubt. A file is left out for it where a likelier one has the same ground, as finely.

use std::path::Path;

use glam::DVec2;

use super::coverage::Coverage;
use super::{Listing, Tile, engine_tiles};
use crate::formats::ReadOptions;
use crate::formats::file::{GDAL_FORMATS, MAP_FORMATS, Member, PLAIN_FORMATS};
use crate::formats::web_tiles::WebTile;

/// Words in the names of the layers that come with ALOS, ASTER, ArcticDEM, Copernicus, NASADEM and TanDEM-X, and of
/// what people derive from heights.
pub const OTHER_LAYERS: &str = "acm amp aspect browse com count countmt cov datamask diffuse edm flm hem hillshade hs \
    lsm mad mask matchtag maxdate mindate msk normal normals num ortho preview qa ql quality quicklook roughness \
    shade shaded slope splat splatmap src stk swb thumb thumbnail wam wbm weight weightmap";
/// The bare ground first. A surface model has trees and houses on it.
pub const HEIGHTS: &str = "dtm dem dsm height heights heightmap elevation";
const BARE_GROUND: usize = 0;
const SURFACE_MODEL: usize = 2;
/// The same two in English, French and German names.
const SYNONYMS: [(&str, usize); 2] = [("terrain mnt dgm", BARE_GROUND), ("surface mns dom", SURFACE_MODEL)];

/// Its place among [`HEIGHTS`]. A capital after a small letter starts a word too.
fn kind_of(name: &str) -> Option<usize> {
    let mut parted = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && parted.ends_with(char::is_lowercase) {
            parted.push('_');
        }
        parted.push(letter);
    }
    let by_synonym = || SYNONYMS.iter().rfind(|(words, _)| !words_in(&parted, words).is_empty()).map(|(_, kind)| *kind);
    words_in(&parted, HEIGHTS).first().map(|word| word.0).or_else(by_synonym)
}

/// Those of the `words` that are in a name, each after its place among them.
pub fn words_in<'a>(name: &str, words: &'a str) -> Vec<(usize, &'a str)> {
    let name = Path::new(name).with_extension("").to_string_lossy().to_lowercase();
    let is_there =
        |(_, word): &(usize, &str)| name.split(|letter: char| !letter.is_alphabetic()).any(|own| own == *word);
    words.split(' ').enumerate().filter(is_there).collect()
}

/// What speaks for a file and against it. The less, the likelier it holds heights.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doubt {
    /// Words of other layers in its path, and one more for 8 bits.
    pub signs: usize,
    /// The place among [`HEIGHTS`] of the word nearest the end of its path.
    kind: usize,
}

impl Doubt {
    pub fn of(name: &str, has_8_bits: bool) -> Self {
        let parts = || name.rsplit(['/', '\\']);
        Self {
            signs: parts().map(|part| words_in(part, OTHER_LAYERS).len()).sum::<usize>() + usize::from(has_8_bits),
            kind: parts().find_map(kind_of).unwrap_or(usize::MAX),
        }
    }

    fn gives_way_to(self, other: Self) -> bool {
        other.signs < self.signs || other.signs == self.signs && self.kind == SURFACE_MODEL && other.kind < self.kind
    }
}

impl Listing {
    /// Leaves out those that there is a `reason` against, unless that is all of them.
    fn sift<T>(&mut self, all: &mut Vec<T>, name: impl Fn(&T) -> String, reason: impl Fn(&T) -> Option<String>) {
        if all.iter().any(|item| reason(item).is_none()) {
            all.retain(|item| reason(item).map(|reason| self.unused.push((name(item), reason))).is_none());
        }
    }

    /// The same with a reason for each tile that the others may give.
    fn sift_by_ground(&mut self, tiles: &mut Vec<Tile>, reason: impl Fn(usize, &[Tile], &Coverage) -> Option<String>) {
        let coverage = Coverage::of(tiles);
        let mut reasons = Vec::from_iter((0..tiles.len()).map(|index| reason(index, tiles, &coverage))).into_iter();
        tiles.retain(|tile| {
            reasons.next().flatten().map(|reason| self.unused.push((tile.name.clone(), reason))).is_none()
        });
    }
}

fn is_raster(member: &Member) -> bool {
    let format = member.format();
    // An ArcInfo grid is a folder of such files.
    let is_part = format == "adf" && member.name() != Path::new("w001001.adf");
    !is_part && MAP_FORMATS.iter().chain(&PLAIN_FORMATS).chain(&GDAL_FORMATS).any(|known| *known == format)
}

/// Those that are worth opening.
pub fn by_name(members: Vec<Member>, root: &Path, options: &ReadOptions, listing: &mut Listing) -> Vec<Member> {
    let name = |member: &Member| super::name_in(root, member);
    let (mut rasters, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_raster);
    listing.unused.extend(others.iter().map(|member| (name(member), "it is no raster".into())));
    listing.sift(&mut rasters, name, |member| (member.format() == "vrt").then(|| "it only names other files".into()));
    if options.encoding.is_some() && options.one_grid {
        let zoom = |member: &Member| WebTile::named(&member.path()).map(|tile| tile.zoom);
        let deepest = rasters.iter().filter_map(zoom).max();
        listing.sift(&mut rasters, name, |member| (zoom(member)? < deepest?).then(|| "a deeper zoom is here".into()));
    }
    rasters
}

/// Why a tile is not needed, if likelier ones have all its ground.
fn outdone(index: usize, tiles: &[Tile], coverage: &Coverage) -> Option<String> {
    const PROBES: usize = 9;
    let tile = tiles.get(index).filter(|tile| tile.doubt.signs > 0 || tile.doubt.kind == SURFACE_MODEL)?;
    // A derived layer may reach a sample further than its heights.
    let last = (tile.size - 1).as_dvec2();
    let inset = (last / 2.0).min(DVec2::ONE);
    let share = |probe: usize| DVec2::new((probe % PROBES) as f64, (probe / PROBES) as f64) / (PROBES - 1) as f64;
    let probes = Vec::from_iter((0..PROBES * PROBES).map(|probe| inset + (last - 2.0 * inset) * share(probe)));
    // Surveys often give the bare ground coarser than the surface.
    let coarsest =
        |other: &Tile| if (tile.doubt.kind, other.doubt.kind) == (SURFACE_MODEL, BARE_GROUND) { 25.5 } else { 2.0 };
    let is_better =
        |other: &&Tile| tile.doubt.gives_way_to(other.doubt) && other.cell_area() <= coarsest(other) * tile.cell_area();
    let better = |there: Vec<usize>| there.into_iter().map(|other| &tiles[other]).find(is_better);
    let covering = coverage.at(tile, &probes).into_iter().map(better).collect::<Option<Vec<_>>>()?;
    let kind = match words_in(&tile.name, OTHER_LAYERS).first() {
        Some((_, word)) => format!("`{word}` in its name marks another layer"),
        None if tile.doubt.signs > 0 => "it has 8 bits, like a picture or a mask".into(),
        None => "it is a surface model".into(),
    };
    Some(format!("{kind}, and {} has the heights there", covering[0].name))
}

/// The likelier tile that has the very same samples.
fn twin<'a>(index: usize, tiles: &'a [Tile], coverage: &Coverage) -> Option<&'a Tile> {
    let there = coverage.at(&tiles[index], &[DVec2::ZERO]).concat();
    let first =
        there.into_iter().filter(|&other| other < index && tiles[other].has_the_samples_of(&tiles[index])).min();
    first.map(|other| &tiles[other])
}

/// Of tiles that have the very same samples, keeps the first.
pub fn drop_twins(tiles: &mut Vec<Tile>) {
    Listing::default()
        .sift_by_ground(tiles, |index, tiles, coverage| twin(index, tiles, coverage).map(|_| String::new()));
}

/// Keeps those that make one grid, the likeliest first.
pub fn by_header(tiles: &mut Vec<Tile>, listing: &mut Listing, warnings: &mut Vec<String>) {
    let name = |tile: &Tile| tile.name.clone();
    tiles.sort_by_key(|tile| (tile.doubt, tile.member.is_packed()));
    listing.sift(tiles, name, |tile| tile.is_picture.then(|| "it is a colour picture".into()));
    let has_places = tiles.iter().any(|tile| tile.georeference.is_some());
    let least = tiles[0].doubt.signs;
    listing.sift(tiles, name, |tile| {
        let is_preview = has_places && tile.georeference.is_none() && tile.doubt.signs > least;
        is_preview.then(|| "it lies nowhere, and is like a preview".into())
    });
    listing.sift_by_ground(tiles, outdone);
    listing.sift_by_ground(tiles, |index, tiles, coverage| {
        let is_copy =
            |twin: &&Tile| twin.member.name() == tiles[index].member.name() && tiles[index].member.is_packed();
        twin(index, tiles, coverage).filter(is_copy).map(|twin| format!("it is here as {} too", twin.name))
    });
    if !has_places {
        // Only the whole name tells one set from another.
        let set_of = |tile: &Tile| engine_tiles::named(tile).map(|(set, _)| set);
        listing.sift(tiles, name, |tile| {
            let is_outdone = tile.doubt.signs > least && (set_of(tile).is_some() || tile.bits <= 8);
            is_outdone.then(|| "its name or its 8 bits mark another layer than heights".into())
        });
    }

    // Beyond this point, what is left out may well be heights.
    let sure = listing.unused.len();
    if has_places {
        listing.sift(tiles, name, |tile| tile.georeference.is_none().then(|| "it does not say where it lies".into()));
        listing.sift(tiles, name, |tile| {
            (tile.bits <= 8 && tile.doubt.signs > least + 1)
                .then(|| "both its name and its 8 bits mark a picture".into())
        });
        listing.sift_by_ground(tiles, |index, tiles, coverage| {
            twin(index, tiles, coverage).map(|twin| format!("{} covers the same ground", twin.name))
        });
    } else {
        let set_of = |tile: &Tile| Some((engine_tiles::named(tile)?.0, tile.member.format()));
        let set = tiles.iter().find_map(set_of);
        let is_other = |tile: &Tile| if set.is_some() { set_of(tile) != set } else { tile.doubt.signs > least };
        listing.sift(tiles, name, |tile| is_other(tile).then(|| "it is not of the same set of tiles".into()));
    }
    if let [(name, reason), others @ ..] = &listing.unused[sure..] {
        let more = if others.is_empty() { String::new() } else { format!(". Nor are {} more", others.len()) };
        warnings.push(format!("{name} is not used, since {reason}{more}"));
    }
}
