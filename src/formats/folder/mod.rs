//! A folder or an archive of tiles as one grid, as it comes from a download.

mod choice;
mod engine_tiles;
mod mosaic;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, USizeVec2};

use super::file::{MAP_FORMATS, Member, check_label};
use super::{Georeference, Raster, ReadOptions, Stored, extension};

const MAX_FILES: usize = 200_000;
const MAX_DEPTH: usize = 8;

/// What became of each file, by its name within the folder.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub used: Vec<String>,
    /// With the reason.
    pub unused: Vec<(String, String)>,
}

/// A file's header. The file itself is closed again.
struct Tile {
    member: Member,
    name: String,
    size: USizeVec2,
    stored: Stored,
    bits: u8,
    georeference: Option<Georeference>,
    spacing: Option<DVec2>,
    notes: Vec<String>,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
}

impl Tile {
    fn read(member: &Member, root: &Path, options: &ReadOptions) -> Result<Self> {
        let name = name_in(root, member);
        let Raster { size, stored, bits, georeference, spacing, notes, warnings, files, .. } =
            member.open(options).with_context(|| name.clone())?;
        Ok(Self { member: member.clone(), name, size, stored, bits, georeference, spacing, notes, warnings, files })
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
fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).sort_by_file_name();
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

/// A file, an archive or a folder.
pub fn open(path: &Path, options: &ReadOptions) -> Result<Raster> {
    let (mut listing, mut warnings, mut members) = (Listing::default(), Vec::new(), Vec::new());
    let mut leave_out = |listing: &mut Listing, name: String, error: anyhow::Error| {
        let cause = format!("{error:#}");
        let cause = cause.strip_prefix(&format!("{name}: ")).unwrap_or(&cause);
        warnings.push(format!("{name} is not used: {cause}"));
        listing.unused.push((name, cause.to_owned()));
    };
    if path.metadata()?.is_dir() {
        for file in files_under(path, MAX_DEPTH)? {
            let member = Member::plain(&file);
            match member.format().as_str() {
                "zip" => match members_of_archive(&file) {
                    Ok(entries) => members.extend(entries),
                    Err(error) => leave_out(&mut listing, name_in(path, &member), error),
                },
                "tar" | "tgz" | "7z" | "rar" => listing.unused.push((name_in(path, &member), UNPACK.into())),
                _ => members.push(member),
            }
        }
    } else if extension(path) == "zip" {
        members = members_of_archive(path)?;
    } else {
        return Member::plain(path).open(options);
    }

    let mut tiles = Vec::new();
    for member in choice::by_name(members, path, &mut listing) {
        match Tile::read(&member, path, options) {
            Ok(tile) => tiles.push(tile),
            // A gap where such a file lies would be a wrong picture.
            Err(error) if MAP_FORMATS.contains(&member.format().as_str()) && options.encoding.is_none() => {
                return Err(error);
            }
            Err(error) => leave_out(&mut listing, name_in(path, &member), error),
        }
    }
    if tiles.is_empty() {
        let is_archive = |(_, reason): &&(String, String)| reason == UNPACK;
        match (warnings.first(), listing.unused.iter().find(is_archive)) {
            (Some(warning), _) => bail!("{}", warning.replacen(" is not used", "", 1)),
            (_, Some((name, _))) => bail!("{name}: {UNPACK}"),
            _ => bail!("it holds no elevation files"),
        }
    }
    choice::by_header(&mut tiles, options.encoding.is_some(), &mut listing, &mut warnings);
    listing.used = tiles.iter().map(|tile| tile.name.clone()).collect();
    listing.used.sort();
    listing.unused.sort();
    let mut raster = match &tiles[..] {
        [only] if only.georeference.is_none() || path.is_file() => only.member.open(options)?,
        _ => join(tiles, options)?,
    };
    raster.warnings.extend(warnings);
    Ok(Raster { listing, ..raster })
}

const UNPACK: &str = "it is an archive that has to be unpacked";

/// See [`ReadOptions::uncorrected`].
pub fn open_uncorrected(path: &Path, options: &ReadOptions) -> Result<Raster> {
    let member_of = |file: &Path| {
        if extension(file) != "zip" {
            return Ok(Member::plain(file));
        }
        let tiles = Vec::from_iter(members_of_archive(file)?.into_iter().filter(|member| member.format() == "hgt"));
        <[_; 1]>::try_from(tiles).ok().map(|[only]| only).context("it holds no single tile")
    };
    if !path.metadata()?.is_dir() {
        return member_of(path)?.open(options);
    }
    let is_tile = |file: &PathBuf| MAP_FORMATS.contains(&extension(file).as_str()) || extension(file) == "zip";
    let read = |file: PathBuf| Tile::read(&member_of(&file)?, path, options);
    let tiles = files_under(path, 1)?.into_iter().filter(is_tile).map(read).collect::<Result<Vec<_>>>()?;
    ensure!(!tiles.is_empty() && tiles.iter().all(|tile| tile.georeference.is_some()), "it is no mosaic");
    let listing = Listing { used: tiles.iter().map(|tile| tile.name.clone()).collect(), unused: Vec::new() };
    Ok(Raster { listing, ..join(tiles, options)? })
}

fn join(tiles: Vec<Tile>, options: &ReadOptions) -> Result<Raster> {
    let (mut notes, mut warnings, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for tile in &tiles {
        notes.extend(tile.notes.iter().cloned());
        warnings.extend(tile.warnings.iter().map(|warning| format!("{}: {warning}", tile.name)));
        files.extend(tile.files.iter().cloned());
    }
    let mut raster = if tiles[0].georeference.is_some() {
        mosaic::join(
            tiles.into_iter().filter_map(|tile| tile.georeference.clone().map(|at| (tile, at))).collect(),
            options,
        )?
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
