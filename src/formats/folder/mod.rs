//! A folder or an archive of tiles as one grid, as it comes from a download.

mod choice;
mod coverage;
mod engine_tiles;
mod mosaic;
mod sheets;
mod zooms;

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, USizeVec2};

use self::choice::Doubt;
pub use self::choice::{HEIGHTS, OTHER_LAYERS, drop_twins, words_in};
pub use self::sheets::Sheet;
use super::file::{Member, check_label};
use super::gdal::NoGdal;
use super::{Georeference, MapUnit, Raster, ReadOptions, Stored, extension};
use crate::base::input;

const MAX_FILES: usize = 200_000;
const MAX_DEPTH: usize = 8;

/// What became of each file, by its name within the folder.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Of those that are equally fine, the first wins.
    pub used: Vec<String>,
    /// With the reason.
    pub unused: Vec<(String, String)>,
}

/// A file's header. The file itself is closed again.
#[derive(Clone)]
pub struct Tile {
    pub member: Member,
    pub name: String,
    size: USizeVec2,
    stored: Stored,
    pub bits: u8,
    is_picture: bool,
    doubt: Doubt,
    /// Of equally fine tiles that overlap, the lower wins.
    rank: usize,
    pub georeference: Option<Georeference>,
    spacing: Option<DVec2>,
    notes: Vec<String>,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
}

impl Tile {
    fn read(member: &Member, root: &Path, options: &ReadOptions) -> Result<Self> {
        let (name, is_plain) = (name_in(root, member), options.encoding.is_none());
        let Raster { size, stored, bits, is_colour, georeference, spacing, notes, warnings, files, .. } =
            member.open(options).with_context(|| name.clone())?;
        // Whoever names the tiles has no doubts.
        let doubt = if options.tiles.is_empty() { Doubt::of(&name, is_plain && bits <= 8) } else { Doubt::default() };
        let (member, is_picture) = (member.clone(), is_plain && is_colour && bits <= 8);
        Ok(Self {
            member,
            name,
            size,
            stored,
            bits,
            is_picture,
            doubt,
            rank: 0,
            georeference,
            spacing,
            notes,
            warnings,
            files,
        })
    }

    /// In square metres. In degrees, as at the equator: cells narrow toward the pole though the grid is the same.
    fn cell_area(&self) -> f64 {
        self.georeference.as_ref().map_or(1.0, |place| match place.crs.unit {
            MapUnit::Degrees => (place.step * place.crs.body().metres_per_degree(0.0)).element_product(),
            MapUnit::Length(metres) => (place.step * metres).element_product(),
        })
    }

    fn has_the_samples_of(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (&self.georeference, &other.georeference) else { return false };
        let coincide = |sample: DVec2| own.sample_at(theirs.at(sample)).distance(sample) < 0.02;
        self.size == other.size
            && coincide(DVec2::ZERO)
            && coincide(self.size.as_dvec2())
            && own.shares_map_with(self.size, &theirs.crs)
    }
}

fn name_in(root: &Path, member: &Member) -> String {
    let path = member.path();
    path.strip_prefix(root).unwrap_or(&path).display().to_string()
}

/// macOS adds a hidden companion for every file.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

fn members_of_archive(file: &Path) -> Result<Vec<Member>> {
    check_label(file)?;
    let mut archive = zip::ZipArchive::new(File::open(file)?).context("it is not a whole zip archive")?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        if entry.is_file() && entry.enclosed_name().is_some_and(|name| !name.iter().any(is_hidden)) {
            members.push(Member { file: file.to_owned(), entry: Some(entry.name()?.into_owned()) });
        }
    }
    members.sort_by(|a, b| a.entry.cmp(&b.entry));
    Ok(members)
}

/// In the order of their names.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(MAX_DEPTH).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry.file_name())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Err(error) if error.depth() == 0 => return Err(error.into()),
            // A link that leads nowhere, or a folder that is not ours to read. If it is named like a tile, it fails later.
            Err(error) => files.extend(error.path().map(Path::to_owned)),
            Ok(_) => {}
        }
        ensure!(files.len() <= MAX_FILES, "it holds over {MAX_FILES} files");
    }
    Ok(files)
}

/// Makes inputs of a file, or of all that are in a folder, used or not.
#[cfg(feature = "cli")]
pub fn remember_files(path: &Path) {
    input::remember(path);
    files_under(path).unwrap_or_default().iter().for_each(|file| input::remember(file));
}

/// All that a folder or an archive holds, or `None` for a plain file.
fn members_of(path: &Path) -> Result<Option<Vec<Member>>> {
    if !path.metadata()?.is_dir() {
        return (extension(path) == "zip").then(|| members_of_archive(path)).transpose();
    }
    let mut members = Vec::new();
    for file in files_under(path)? {
        input::remember(&file);
        let member = Member::plain(&file);
        match member.format().as_str() {
            "zip" => members.extend(members_of_archive(&file).with_context(|| name_in(path, &member))?),
            _ => members.push(member),
        }
    }
    Ok(Some(members))
}

/// The headers of all that may be tiles of a folder or an archive, in the order of their names. `None` for a plain file.
pub fn all_tiles(path: &Path, options: &ReadOptions) -> Result<Option<Vec<Tile>>> {
    let read = |members| {
        let rasters = choice::by_name(members, path, options, &mut Listing::default());
        rasters.iter().filter_map(|member| Tile::read(member, path, options).ok()).collect()
    };
    Ok(members_of(path)?.map(read))
}

/// Those of [`ReadOptions::tiles`].
fn named_tiles(members: Vec<Member>, root: &Path, options: &ReadOptions, listing: &mut Listing) -> Result<Vec<Tile>> {
    let mut by_name = std::collections::BTreeMap::from_iter(
        members.into_iter().map(|member| (PathBuf::from(name_in(root, &member)), member)),
    );
    let mut read = |name: &String| {
        let member = by_name.remove(Path::new(name)).with_context(|| format!("it has no tile {name}"))?;
        Tile::read(&member, root, options)
    };
    let tiles = options.tiles.iter().map(&mut read).collect::<Result<_>>()?;
    listing.unused.extend(by_name.keys().map(|name| (name.display().to_string(), "`tile` does not name it".into())));
    Ok(tiles)
}

/// A file that cannot be read is an error, since the ground would be invented where it lies. Only what is sure to be
/// no loss is left out.
fn readable_tiles(rasters: &[Member], root: &Path, options: &ReadOptions, listing: &mut Listing) -> Result<Vec<Tile>> {
    let (mut tiles, mut failures) = (Vec::new(), Vec::new());
    for member in rasters {
        match Tile::read(member, root, options) {
            Ok(tile) => tiles.push(tile),
            Err(error) => failures.push((member, error)),
        }
    }
    let unpacked = HashSet::<_>::from_iter(tiles.iter().map(|tile| tile.member.name()));
    let formats = HashSet::<_>::from_iter(tiles.iter().map(|tile| tile.member.format()));
    for (member, error) in failures {
        let (name, format) = (name_in(root, member), member.format());
        let (is_doubtful, is_sound) = (Doubt::of(&name, false).signs > 0, error.is::<NoGdal>());
        let is_copy = member.is_packed() && unpacked.contains(&member.name());
        let has_other_uses =
            ["png", "webp", "exr"].contains(&format.as_str()) || format == "xyz" && name.ends_with(".txt");
        let is_aside = !formats.contains(&format) && (is_doubtful || has_other_uses);
        if tiles.is_empty() || !(is_sound && (is_doubtful || is_copy) || is_aside) {
            return Err(error);
        }
        listing.unused.push((name, error.root_cause().to_string()));
    }
    Ok(tiles)
}

fn chosen_tiles(members: Vec<Member>, root: &Path, options: &ReadOptions, report: &mut Report) -> Result<Vec<Tile>> {
    let is_archive = |member: &Member| ["tar", "tgz", "7z", "rar"].contains(&member.format().as_str());
    let (archives, members): (Vec<_>, Vec<_>) = members.into_iter().partition(is_archive);
    let rasters = choice::by_name(members, root, options, &mut report.listing);
    let mut tiles = readable_tiles(&rasters, root, options, &mut report.listing)?;
    for name in archives.iter().map(|archive| name_in(root, archive)) {
        const UNPACK: &str = "it is an archive that has to be unpacked";
        ensure!(!tiles.is_empty(), "{name}: {UNPACK}");
        let stem = name.trim_end_matches(".gz").rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        if !tiles.iter().any(|tile| tile.name.starts_with(stem)) {
            report.warnings.push(format!("{name} is not used, since {UNPACK}"));
        }
        report.listing.unused.push((name, UNPACK.into()));
    }
    ensure!(!tiles.is_empty(), "it holds no elevation files");
    choice::by_header(&mut tiles, &mut report.listing, &mut report.warnings);
    Ok(tiles)
}

/// What the user is told of the choice.
#[derive(Default)]
struct Report {
    listing: Listing,
    warnings: Vec<String>,
}

/// A file, an archive or a folder.
pub fn open(path: &Path, options: &ReadOptions) -> Result<Raster> {
    let Some(members) = members_of(path)? else { return Member::plain(path).open(options) };
    let mut report = Report::default();
    let mut tiles = match options.tiles[..] {
        [] => chosen_tiles(members, path, options, &mut report)?,
        _ => named_tiles(members, path, options, &mut report.listing)?,
    };
    let Report { mut listing, warnings } = report;
    let turned_over = zooms::orient(&mut tiles, options)?;
    if options.tiles.is_empty() {
        zooms::drop_overviews(&mut tiles, options, &mut listing)?;
    }
    listing.used = tiles.iter().map(|tile| tile.name.clone()).collect();
    listing.unused.sort();
    let mut raster = match &tiles[..] {
        [only] if only.georeference.is_none() && engine_tiles::named(only).is_none() || path.is_file() => {
            only.member.open(options)?
        }
        _ => join(tiles, options)?,
    };
    raster.warnings.extend(warnings);
    raster.notes.extend(turned_over);
    Ok(Raster { listing, ..raster })
}

fn join(tiles: Vec<Tile>, options: &ReadOptions) -> Result<Raster> {
    let (mut notes, mut warnings, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for tile in &tiles {
        notes.extend(tile.notes.iter().cloned());
        warnings.extend(tile.warnings.iter().map(|warning| format!("{}: {warning}", tile.name)));
        files.extend(tile.files.iter().cloned());
    }
    let mut raster = if tiles.iter().all(|tile| tile.georeference.is_some()) {
        let is_web_map = zooms::names(&tiles, options).is_some();
        let placed = tiles.into_iter().filter_map(|tile| tile.georeference.clone().map(|at| (tile, at))).collect();
        let raster = sheets::join(placed, is_web_map, options)?;
        // Web Mercator's scale changes with latitude, and should be true where the detail is.
        let origin = raster.finer.last().filter(|_| is_web_map).map(|sheet| sheet.raster.extent().middle());
        Raster { origin, ..raster }
    } else {
        let place = |tile: Tile| match engine_tiles::named(&tile) {
            Some((_, index)) => Ok((tile, index)),
            None if tile.bits == 8 => bail!("{} does not say where it lies. Web tiles need --encoding", tile.name),
            None => bail!("{} does not say where it lies, and is not named like land_x0_y0", tile.name),
        };
        engine_tiles::join(tiles.into_iter().map(place).collect::<Result<_>>()?, options)?
    };
    notes.append(&mut raster.notes);
    notes.sort();
    notes.dedup();
    Ok(Raster { notes, warnings, files, ..raster })
}
