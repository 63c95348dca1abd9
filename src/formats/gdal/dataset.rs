//! An open GDAL dataset, behind safe calls.

use std::ffi::{CStr, c_int};
use std::ops::Range;
use std::path::PathBuf;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};

use anyhow::{Result, anyhow, ensure};
use glam::{DAffine2, USizeVec2};

use super::damage::CUT_OFF;
use super::library::{DRIVERS, Functions, Handle, Library, c_list, c_text, text, texts};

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

// SAFETY: every call runs on the library's one thread, and a dataset is tied to no thread.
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

    /// `drivers` are the only ones that may open it, with spaces between them.
    fn open_with(library: &'static Library, gdal: &Functions, name: &str, drivers: &str) -> Result<Self> {
        let (name, drivers) = (c_text(name), Vec::from_iter(drivers.split(' ').map(c_text)));
        // SAFETY: the names outlive the call, and the other lists may be null.
        unsafe {
            let handle =
                (gdal.GDALOpenEx)(name.as_ptr(), OPEN_RASTER_VERBOSELY, c_list(&drivers).as_ptr(), null(), null());
            Self::own(library, gdal, handle)
        }
    }

    pub fn open(library: &'static Library, name: &str) -> Result<Self> {
        library.run(|gdal| Self::open_with(library, gdal, name, DRIVERS))
    }

    pub fn open_netcdf(library: &'static Library, name: &str) -> Result<Self> {
        let removed = library.removed_netcdf.map(with_exposed_provenance_mut);
        // SAFETY: a driver that is taken off the list stays alive.
        library.run(|gdal| unsafe {
            let is_there = removed.is_some() || !(gdal.GDALGetDriverByName)(c"netCDF".as_ptr()).is_null();
            ensure!(is_there, "this GDAL lacks netCDF. With conda, install libgdal-netcdf too");
            removed.inspect(|&driver| _ = (gdal.GDALRegisterDriver)(driver));
            let opened = Self::open_with(library, gdal, name, "netCDF");
            removed.inspect(|&driver| (gdal.GDALDeregisterDriver)(driver));
            opened
        })
    }

    /// With `gdalwarp`'s options. Nothing is worked out until it is read.
    pub fn warped(self, options: &[String]) -> Result<Self> {
        let words = Vec::from_iter(options.iter().map(|word| c_text(word)));
        // SAFETY: the words outlive the options, and those the call. The result keeps its source alive.
        let mut warped = self.library.run_offline(|gdal| unsafe {
            let options = (gdal.GDALWarpAppOptionsNew)(c_list(&words).as_ptr(), null_mut());
            let mut handle = null_mut();
            if !options.is_null() {
                handle = (gdal.GDALWarp)(c"".as_ptr(), null_mut(), 1, &self.handle, options, null_mut());
                (gdal.GDALWarpAppOptionsFree)(options);
            }
            Self::own(self.library, gdal, handle)
        })?;
        warped._source = Some(self.into());
        Ok(warped)
    }

    /// From columns and rows to the map, and the map's well-known text. `None` if it is on no map.
    pub fn placement(&self) -> Result<Option<(DAffine2, String)>> {
        let mut numbers = [0.0; 6];
        // SAFETY: the dataset is alive, and its texts and points last until the next call that changes it.
        let system = self.library.run(|gdal| unsafe {
            let points = (gdal.GDALGetGCPCount)(self.handle);
            if (gdal.GDALGetGeoTransform)(self.handle, &mut numbers) == 0 {
                Ok(Some(text((gdal.GDALGetProjectionRef)(self.handle))))
            } else if points > 0 {
                let fits = (gdal.GDALGCPsToGeoTransform)(points, (gdal.GDALGetGCPs)(self.handle), &mut numbers, 0);
                ensure!(fits != 0, "its tie points describe a bent grid. Warp it first (gdalwarp does)");
                Ok(Some(text((gdal.GDALGetGCPProjection)(self.handle))))
            } else {
                Ok(None)
            }
        });
        let Some(system) = system? else { return Ok(None) };
        let [x, xx, yx, y, xy, yy] = numbers;
        let to_map = DAffine2::from_cols_array(&[xx, xy, yx, yy, x, y]);
        // Some drivers give the identity where the file says nothing.
        Ok((to_map != DAffine2::IDENTITY || !system.is_empty()).then_some((to_map, system)))
    }

    /// Itself, its sidecars, and for a VRT its sources.
    pub fn files(&self) -> Vec<PathBuf> {
        // SAFETY: the dataset is alive, and the list is ours to free.
        self.library.run(|gdal| unsafe {
            let list = (gdal.GDALGetFileList)(self.handle);
            let names = texts(list);
            (gdal.CSLDestroy)(list);
            names.into_iter().map(PathBuf::from).collect()
        })
    }

    fn metadata(&self, domain: &CStr) -> Vec<String> {
        // SAFETY: the dataset is alive, and keeps the list.
        self.library.run(|gdal| unsafe { texts((gdal.GDALGetMetadata)(self.handle, domain.as_ptr())) })
    }

    /// The names by which the grids of a file with several are opened.
    pub fn subdatasets(&self) -> Vec<String> {
        let entries = self.metadata(c"SUBDATASETS");
        entries.iter().filter_map(|entry| Some(entry.split_once("_NAME=")?.1.to_owned())).collect()
    }

    /// ENVI allows a file to end early, and GDAL then gives zeros. `name` is the one that it was opened by.
    pub fn check_envi_length(&self, name: &str) -> Result<()> {
        const FROM_END: c_int = 2;
        let header = self.metadata(c"ENVI");
        let number = |key: &str| header.iter().find_map(|entry| entry.strip_prefix(key)?.trim().parse::<u64>().ok());
        if header.is_empty() || number("file_compression=") == Some(1) {
            return Ok(());
        }
        let bytes = (self.size.element_product() * self.bands) as u64 * u64::from(self.first_band()?.bits / 8);
        let needed = bytes + number("header_offset=").unwrap_or(0);
        // SAFETY: the names outlive the call, and the file is used only if it opened.
        let length = self.library.run(|gdal| unsafe {
            let file = (gdal.VSIFOpenL)(c_text(name).as_ptr(), c"rb".as_ptr());
            ensure!(!file.is_null(), last_error(gdal));
            (gdal.VSIFSeekL)(file, 0, FROM_END);
            let length = (gdal.VSIFTellL)(file);
            (gdal.VSIFCloseL)(file);
            Ok(length)
        })?;
        ensure!(length >= needed, "{CUT_OFF}: it has {length} of its {needed} bytes");
        Ok(())
    }

    pub fn first_band(&self) -> Result<Band> {
        const ALL_VALID: c_int = 1;
        const NO_DATA: c_int = 8;
        const RED: c_int = 3;
        ensure!(self.bands > 0, "it holds no raster");
        let mut has_no_data = 0;
        // SAFETY: the band exists, and it and its table belong to the live dataset.
        self.library.run(|gdal| unsafe {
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
        })
    }

    /// Whole rows of the first `bands`, pixel by pixel. With `masked`, each pixel ends in the first band's mask.
    pub fn read(&self, rows: Range<usize>, bands: usize, masked: bool) -> Result<Vec<f32>> {
        assert!((1..=self.bands).contains(&bands) && rows.end <= self.size.y);
        let channels = bands + usize::from(masked);
        let mut values = vec![0.0; rows.len() * self.size.x * channels];
        let [top, width, height, pixel_bytes] = [rows.start, self.size.x, rows.len(), 4 * channels].map(|n| n as c_int);
        for channel in 0..channels {
            // SAFETY: the band exists. The last value that it writes is this channel of the buffer's last pixel.
            self.library.run(|gdal| unsafe {
                let band = match channel < bands {
                    true => (gdal.GDALGetRasterBand)(self.handle, channel as c_int + 1),
                    false => (gdal.GDALGetMaskBand)((gdal.GDALGetRasterBand)(self.handle, 1)),
                };
                let to = values[channel..].as_mut_ptr();
                let outcome =
                    (gdal.GDALRasterIO)(band, 0, 0, top, width, height, to, width, height, FLOAT_32, pixel_bytes, 0);
                // A VRT may go on without a source that it cannot open.
                ensure!(outcome.max((gdal.CPLGetLastErrorType)()) < FAILURE, last_error(gdal));
                Ok(())
            })?;
        }
        Ok(values)
    }
}

impl Drop for Dataset {
    fn drop(&mut self) {
        // SAFETY: it is ours, and closed only here.
        self.library.run(|gdal| unsafe { (gdal.GDALClose)(self.handle) });
    }
}
