//! An open GDAL dataset, behind safe calls.

use std::ffi::c_int;
use std::ops::Range;
use std::path::PathBuf;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};

use anyhow::{Result, anyhow, ensure};
use glam::{DAffine2, USizeVec2};

use super::damage::CUT_OFF;
use super::library::{Functions, Handle, Library, c_list, c_text, text, texts};

const OPEN_RASTER_VERBOSELY: u32 = 0x02 | 0x40;
const FAILURE: c_int = 3;
const FLOAT_32: c_int = 6;

/// How a band tells its voids.
#[derive(Clone, Copy, PartialEq)]
pub enum Mask {
    None,
    /// By the no-data value.
    Value,
    /// By a mask band or an alpha band.
    Band,
}

/// What is known of a dataset's first band.
pub struct Band {
    pub bits: u8,
    pub is_unsigned: bool,
    pub is_red: bool,
    pub mask: Mask,
    pub no_data: Option<f64>,
    pub scale: f64,
    pub offset: f64,
    pub unit: String,
    /// Red, green, blue and alpha.
    pub palette: Vec<[i16; 4]>,
}

pub struct Dataset {
    library: &'static Library,
    handle: Handle,
    pub size: USizeVec2,
    pub bands: usize,
    /// What it was warped from, which must outlive it.
    _source: Option<Box<Dataset>>,
}

// SAFETY: every call takes the library's lock, and a dataset is tied to no thread.
unsafe impl Send for Dataset {}

fn last_error(gdal: &Functions) -> anyhow::Error {
    // SAFETY: GDAL gives a C string.
    anyhow!("GDAL: {}", unsafe { text((gdal.CPLGetLastErrorMsg)()) }.trim())
}

impl Dataset {
    /// Takes over what a call has just returned.
    ///
    /// # Safety
    /// The handle must be null, or a dataset that nothing else owns.
    unsafe fn own(library: &'static Library, gdal: &Functions, handle: Handle) -> Result<Self> {
        ensure!(!handle.is_null(), last_error(gdal));
        let counts = [gdal.GDALGetRasterXSize, gdal.GDALGetRasterYSize, gdal.GDALGetRasterCount];
        // SAFETY: the caller's promise.
        let [width, height, bands] = counts.map(|count| unsafe { count(handle) } as usize);
        Ok(Self { library, handle, size: USizeVec2::new(width, height), bands, _source: None })
    }

    pub fn open(library: &'static Library, name: &str) -> Result<Self> {
        let (gdal, name) = (library.lock(), c_text(name));
        // SAFETY: the name outlives the call, and the lists may be null.
        unsafe {
            Self::own(library, &gdal, (gdal.GDALOpenEx)(name.as_ptr(), OPEN_RASTER_VERBOSELY, null(), null(), null()))
        }
    }

    pub fn open_netcdf(library: &'static Library, name: &str) -> Result<Self> {
        let missing = "this GDAL lacks netCDF. With conda, install libgdal-netcdf too";
        let driver = with_exposed_provenance_mut(library.netcdf.ok_or_else(|| anyhow!(missing))?);
        let (gdal, name, only) = (library.lock(), c_text(name), [c"netCDF".as_ptr(), null()]);
        // SAFETY: a driver that is taken off the list stays alive. The names outlive the call.
        unsafe {
            (gdal.GDALRegisterDriver)(driver);
            let handle = (gdal.GDALOpenEx)(name.as_ptr(), OPEN_RASTER_VERBOSELY, only.as_ptr(), null(), null());
            (gdal.GDALDeregisterDriver)(driver);
            Self::own(library, &gdal, handle)
        }
    }

    /// With `gdalwarp`'s options. Nothing is worked out until it is read.
    pub fn warped(self, options: &[String]) -> Result<Self> {
        let words = Vec::from_iter(options.iter().map(|word| c_text(word)));
        let gdal = self.library.lock();
        // SAFETY: the words outlive the options, and those the call. The result keeps its source alive.
        let warped = unsafe {
            let options = (gdal.GDALWarpAppOptionsNew)(c_list(&words).as_ptr(), null_mut());
            let mut handle = null_mut();
            if !options.is_null() {
                handle = (gdal.GDALWarp)(c"".as_ptr(), null_mut(), 1, &self.handle, options, null_mut());
                (gdal.GDALWarpAppOptionsFree)(options);
            }
            Self::own(self.library, &gdal, handle)
        };
        drop(gdal);
        let mut warped = warped?;
        warped._source = Some(self.into());
        Ok(warped)
    }

    /// From columns and rows to the map, and the map's well-known text. `None` if it is on no map.
    pub fn placement(&self) -> Result<Option<(DAffine2, String)>> {
        let (gdal, mut numbers) = (self.library.lock(), [0.0; 6]);
        // SAFETY: the dataset is alive, and its texts and points last until the next call that changes it.
        let system = unsafe {
            let points = (gdal.GDALGetGCPCount)(self.handle);
            if (gdal.GDALGetGeoTransform)(self.handle, &mut numbers) == 0 {
                text((gdal.GDALGetProjectionRef)(self.handle))
            } else if points > 0 {
                let fits = (gdal.GDALGCPsToGeoTransform)(points, (gdal.GDALGetGCPs)(self.handle), &mut numbers, 0);
                ensure!(fits != 0, "its tie points describe a bent grid. Warp it first (gdalwarp does)");
                text((gdal.GDALGetGCPProjection)(self.handle))
            } else {
                return Ok(None);
            }
        };
        let [x, xx, yx, y, xy, yy] = numbers;
        let to_map = DAffine2::from_cols_array(&[xx, xy, yx, yy, x, y]);
        // Some drivers give the identity where the file says nothing.
        Ok((to_map != DAffine2::IDENTITY || !system.is_empty()).then_some((to_map, system)))
    }

    /// Itself, its sidecars, and for a VRT its sources.
    pub fn files(&self) -> Vec<PathBuf> {
        let gdal = self.library.lock();
        // SAFETY: the dataset is alive, and the list is ours to free.
        unsafe {
            let list = (gdal.GDALGetFileList)(self.handle);
            let names = texts(list);
            (gdal.CSLDestroy)(list);
            names.into_iter().map(PathBuf::from).collect()
        }
    }

    /// The names by which the grids of a file with several are opened.
    pub fn subdatasets(&self) -> Vec<String> {
        // SAFETY: the dataset is alive, and keeps the list.
        let entries = unsafe { texts((self.library.lock().GDALGetMetadata)(self.handle, c"SUBDATASETS".as_ptr())) };
        entries.iter().filter_map(|entry| Some(entry.split_once("_NAME=")?.1.to_owned())).collect()
    }

    /// ENVI allows a file to end early, and GDAL then gives zeros. `name` is the one that it was opened by.
    pub fn check_envi_length(&self, name: &str) -> Result<()> {
        const FROM_END: c_int = 2;
        // SAFETY: the dataset is alive, and keeps the list.
        let header = unsafe { texts((self.library.lock().GDALGetMetadata)(self.handle, c"ENVI".as_ptr())) };
        let number = |key: &str| header.iter().find_map(|entry| entry.strip_prefix(key)?.trim().parse::<u64>().ok());
        if header.is_empty() || number("file_compression=") == Some(1) {
            return Ok(());
        }
        let bytes = (self.size.element_product() * self.bands) as u64 * u64::from(self.first_band()?.bits / 8);
        let (needed, gdal) = (bytes + number("header_offset=").unwrap_or(0), self.library.lock());
        // SAFETY: the names outlive the call, and the file is used only if it opened.
        let length = unsafe {
            let file = (gdal.VSIFOpenL)(c_text(name).as_ptr(), c"rb".as_ptr());
            ensure!(!file.is_null(), last_error(&gdal));
            (gdal.VSIFSeekL)(file, 0, FROM_END);
            let length = (gdal.VSIFTellL)(file);
            (gdal.VSIFCloseL)(file);
            length
        };
        ensure!(length >= needed, "{CUT_OFF}: it has {length} of its {needed} bytes");
        Ok(())
    }

    pub fn first_band(&self) -> Result<Band> {
        const ALL_VALID: c_int = 1;
        const NO_DATA: c_int = 8;
        const RED: c_int = 3;
        ensure!(self.bands > 0, "it holds no raster");
        let (gdal, mut has_no_data) = (self.library.lock(), 0);
        // SAFETY: the band exists, and it and its table belong to the live dataset.
        unsafe {
            let band = (gdal.GDALGetRasterBand)(self.handle, 1);
            let (kind, table) = ((gdal.GDALGetRasterDataType)(band), (gdal.GDALGetRasterColorTable)(band));
            let no_data = (gdal.GDALGetRasterNoDataValue)(band, &mut has_no_data);
            let colours = if table.is_null() { 0 } else { (gdal.GDALGetColorEntryCount)(table) };
            Ok(Band {
                bits: (8 * (gdal.GDALGetDataTypeSizeBytes)(kind)) as u8,
                is_unsigned: text((gdal.GDALGetDataTypeName)(kind)).starts_with(['B', 'U']),
                is_red: (gdal.GDALGetRasterColorInterpretation)(band) == RED,
                mask: match (gdal.GDALGetMaskFlags)(band) {
                    ALL_VALID => Mask::None,
                    NO_DATA => Mask::Value,
                    _ => Mask::Band,
                },
                no_data: (has_no_data != 0).then_some(no_data),
                scale: (gdal.GDALGetRasterScale)(band, null_mut()),
                offset: (gdal.GDALGetRasterOffset)(band, null_mut()),
                unit: text((gdal.GDALGetRasterUnitType)(band)),
                palette: (0..colours).map(|index| *(gdal.GDALGetColorEntry)(table, index)).collect(),
            })
        }
    }

    /// Whole rows of the first `bands`, pixel by pixel. With `masked`, each pixel ends in the first band's mask.
    pub fn read(&self, rows: Range<usize>, bands: usize, masked: bool) -> Result<Vec<f32>> {
        assert!((1..=self.bands).contains(&bands) && rows.end <= self.size.y);
        let channels = bands + usize::from(masked);
        let mut values = vec![0.0; rows.len() * self.size.x * channels];
        let [top, width, height, pixel_bytes] = [rows.start, self.size.x, rows.len(), 4 * channels].map(|n| n as c_int);
        let gdal = self.library.lock();
        for channel in 0..channels {
            // SAFETY: the band exists. The last value that it writes is this channel of the buffer's last pixel.
            let has_failed = unsafe {
                let band = match channel < bands {
                    true => (gdal.GDALGetRasterBand)(self.handle, channel as c_int + 1),
                    false => (gdal.GDALGetMaskBand)((gdal.GDALGetRasterBand)(self.handle, 1)),
                };
                let to = values[channel..].as_mut_ptr();
                let outcome =
                    (gdal.GDALRasterIO)(band, 0, 0, top, width, height, to, width, height, FLOAT_32, pixel_bytes, 0);
                // A VRT may go on without a source that it cannot open.
                outcome.max((gdal.CPLGetLastErrorType)()) >= FAILURE
            };
            ensure!(!has_failed, last_error(&gdal));
        }
        Ok(values)
    }
}

impl Drop for Dataset {
    fn drop(&mut self) {
        // SAFETY: it is ours, and closed only here.
        unsafe { (self.library.lock().GDALClose)(self.handle) };
    }
}
