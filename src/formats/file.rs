//! One file: which reader it goes to.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::gdal::{self, NeedsGdal, NoGdal};
use super::web_tiles::{self, WebTile};
use super::{
    Encoding, Raster, ReadOptions, Stored, Unparsed, ascii, exr, extension, geotiff, hgt, image, png, raw, voids,
};
use crate::base::input;

/// Formats that say where they lie.
pub const MAP_FORMATS: [&str; 4] = ["tif", "tiff", "hgt", "asc"];
/// Formats that need a sidecar or a name for that.
pub const PLAIN_FORMATS: [&str; 8] = ["png", "pngraw", "webp", "exr", "r8", "r16", "raw", "r32"];
/// The usual names of those that only GDAL reads. It is tried on any other name too.
pub const GDAL_FORMATS: [&str; 26] = [
    "adf", "bil", "bip", "bsq", "bt", "cub", "dem", "dt0", "dt1", "dt2", "envi", "ers", "flt", "gpkg", "grd", "hf2",
    "hfz", "img", "jp2", "mbtiles", "nc", "rst", "sdat", "ter", "vrt", "xyz",
];

/// A file, or one that lies in a zip archive.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub file: PathBuf,
    pub entry: Option<String>,
}

impl Member {
    pub fn plain(file: &Path) -> Self {
        Self { file: file.to_owned(), entry: None }
    }

    /// As if the archive were a folder.
    pub fn path(&self) -> PathBuf {
        self.entry.as_ref().map_or(self.file.clone(), |entry| self.file.join(entry.trim_start_matches('/')))
    }

    pub fn is_gzipped(&self) -> bool {
        extension(&self.path()) == "gz"
    }

    pub fn is_packed(&self) -> bool {
        self.entry.is_some() || self.is_gzipped()
    }

    /// Its name once it is unpacked.
    pub fn name(&self) -> PathBuf {
        let path = if self.is_gzipped() { self.path().with_extension("") } else { self.path() };
        path.file_name().unwrap_or_default().into()
    }

    /// Its extension once it is unpacked, or the one that it should have.
    pub fn format(&self) -> String {
        let format = extension(&self.name());
        let may_be_ascii = self.entry.is_none() && ["txt", "grd", "dem"].contains(&format.as_str());
        if may_be_ascii && ascii::starts_like_a_grid(&self.file) {
            "asc".into()
        } else if may_be_ascii && ascii::starts_like_points(&self.file) {
            "xyz".into()
        } else {
            format
        }
    }

    /// With NaN at its voids.
    pub fn open(&self, options: &ReadOptions) -> Result<Raster> {
        check_label(&self.file)?;
        let mut raster = match self.open_built_in(options) {
            Ok(raster) => self.completed(raster, options)?,
            // GDAL knows more dialects. If it fails too, our own words say more.
            Err(error) if error.is::<Unparsed>() => {
                gdal::library().ok().and_then(|library| gdal::open(library, self, options).ok()).ok_or(error)?
            }
            Err(error) if error.is::<NoGdal>() => return Err(error),
            Err(error) => gdal::open(error.downcast::<NeedsGdal>()?.library()?, self, options)?,
        };
        raster.files.push(self.file.clone());
        if options.encoding.is_some_and(Encoding::is_picture) {
            return Ok(raster);
        }
        if options.encoding.is_some() && raster.georeference.is_none() && options.sidecars {
            raster.georeference = WebTile::named(&self.path()).and_then(|tile| tile.georeference(raster.size));
            if let Some(place) = &mut raster.georeference
                && web_tiles::counts_north(&self.path(), options)? == Some(true)
            {
                *place = web_tiles::mirrored(place, raster.size);
            }
        }
        Ok(voids::mark(raster, options))
    }

    /// Without any file beside it but a `.prj`.
    pub fn open_built_in(&self, options: &ReadOptions) -> Result<Raster> {
        let (path, format) = (&self.file, self.format());
        match (format.as_str(), &self.entry) {
            ("hgt", Some(entry)) if !self.is_gzipped() => hgt::open_zipped(path, entry),
            ("hgt", None) if self.is_gzipped() => hgt::open_gzipped(path),
            ("tar" | "tgz" | "7z" | "rar", _) => bail!("it is an archive: unpack it, and open the folder"),
            _ if self.is_packed() => {
                bail!(NeedsGdal::because("it is packed, and would open once unpacked"))
            }
            ("tif" | "tiff", _) => geotiff::open(path, options),
            ("hgt", _) => hgt::open(path),
            ("asc", _) => ascii::open(path, options),
            ("png" | "pngraw", _) => png::open(path, options),
            ("jpg" | "jpeg", _) if options.encoding.is_some_and(Encoding::is_picture) => image::jpeg_raster(path),
            ("exr", _) => exr::open(path, options),
            ("r8", _) => raw::open(path, raw::Sample::U8, options),
            ("r16", _) => raw::open(path, raw::Sample::U16, options),
            ("raw", _) => raw::open(path, raw::sample_of_raw(path, options)?, options),
            ("r32", _) => raw::open(path, raw::Sample::F32, options),
            _ => bail!(NeedsGdal::because(format!("its name does not end in {BUILT_IN}"))),
        }
    }

    /// Has GDAL read it instead, if it says more than our own reader follows.
    fn completed(&self, mut raster: Raster, options: &ReadOptions) -> Result<Raster> {
        let unread = raster.unread.take().or_else(|| self.sidecar_that_matters(raster.georeference.is_some()));
        let Some(unread) = unread.filter(|_| options.sidecars) else { return Ok(raster) };
        let library = NeedsGdal::because(format!("it comes with {unread}")).library();
        let library = library.context("cannot follow all of it (--no-sidecars reads the samples alone)")?;
        let mut whole = gdal::open(library, self, options)?;
        // Only an exported PNG has a spacing of its own, and GDAL does not know where that keeps its units.
        if raster.spacing.is_some() && [Stored::METRES, Stored::Unitless].contains(&whole.stored) {
            whole.stored = raster.stored;
            whole.spacing = raster.spacing.filter(|_| whole.georeference.is_none());
        }
        Ok(whole)
    }

    /// The name of a file beside it that places it, scales it or masks it.
    pub fn sidecar_that_matters(&self, has_place: bool) -> Option<String> {
        const MAX_BYTES: u64 = 64 << 20;
        const TAGS: [&str; 5] = ["<Scale>", "<Offset>", "<NoDataValue", "<GeoTransform>", "<SRS"];
        let (path, format) = (&self.file, extension(&self.file));
        let world_files: &[&str] = match format.as_str() {
            "tif" | "tiff" => &["tfw", "tifw", "tiffw", "wld"],
            "png" => &["pgw", "pngw", "wld"],
            "jpg" | "jpeg" => &["jgw", "jpgw", "jpegw", "wld"],
            _ => return None,
        };
        let mut sidecars = vec![path.with_added_extension("msk")];
        if !has_place {
            let either_case = world_files.iter().flat_map(|end| [end.to_string(), end.to_uppercase()]);
            sidecars.extend(either_case.map(|end| path.with_extension(end)));
        }
        let auxiliary = path.with_added_extension("aux.xml");
        let text = input::read(&auxiliary, MAX_BYTES).unwrap_or_default();
        if TAGS.iter().any(|tag| String::from_utf8_lossy(&text).contains(tag)) {
            sidecars.push(auxiliary);
        }
        Some(sidecars.into_iter().find(|sidecar| sidecar.is_file())?.file_name()?.display().to_string())
    }
}

pub const BUILT_IN: &str = ".tif, .hgt, .zip, .asc, .png, .exr, .r8, .r16, .raw or .r32";

/// Refuses a file that is empty, or whose first bytes belie its name.
pub fn check_label(path: &Path) -> Result<()> {
    const SIGNATURES: [(&[u8], &str, &str); 10] = [
        (b"\x89PNG\r\n", "png", "a PNG image: rename it to .png"),
        (b"II*\0", "tif", "a TIFF: rename it to .tif"),
        (b"MM\0*", "tif", "a TIFF: rename it to .tif"),
        (b"II+\0", "tif", "a BigTIFF: rename it to .tif"),
        (b"MM\0+", "tif", "a BigTIFF: rename it to .tif"),
        (b"v/1\x01", "exr", "an OpenEXR image: rename it to .exr"),
        (b"PK\x03\x04", "zip", "a zip archive: rename it to .zip"),
        (b"\x1f\x8b\x08\x08", "gz", "compressed with gzip: unpack it, or add .gz to its name"),
        (b"<!DOCTYPE", "html", "a web page, perhaps from a failed download"),
        (b"version https://git-lfs", "lfs", "a Git LFS pointer: run `git lfs pull`"),
    ];
    let mut start = Vec::new();
    input::open(path)?.take(32).read_to_end(&mut start)?;
    ensure!(!start.is_empty(), "it is empty");
    let extension = extension(path);
    match SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature)) {
        Some((_, "gz", _)) if ["hfz", "tgz"].contains(&extension.as_str()) => Ok(()),
        Some((_, kind, what)) if !extension.starts_with(kind) => bail!("it is {what}"),
        _ => Ok(()),
    }
}
