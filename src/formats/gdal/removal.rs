//! Takes out of the whole process's GDAL all that could reach the network: most drivers, the remote file systems and
//! the fetching. That is for a process that is orogen's own, or where the kernel cannot confine one thread.

use std::ffi::c_int;
use std::ptr::null_mut;

use super::library::{DRIVERS, Functions, Handle, Text, Texts, c_text, text, texts};

const LOCAL_FILE_SYSTEMS: [&str; 4] = ["/vsimem/", "/vsizip/", "/vsigzip/", "/vsisubfile/"];

/// Answers every request with a failure. `calloc` is `CPLCalloc`, since GDAL frees the answer.
extern "C" fn refuse_fetch(_: Text, _: Texts, _: Handle, _: Handle, _: Handle, _: Handle, calloc: Handle) -> Handle {
    const MORE_THAN_A_RESULT: usize = 256;
    // SAFETY: `remove_all_but_local` passes that function. A `CPLHTTPResult` starts with its status, and may otherwise be zero.
    unsafe {
        let calloc = std::mem::transmute::<Handle, unsafe extern "C" fn(usize, usize) -> Handle>(calloc);
        let result = calloc(1, MORE_THAN_A_RESULT);
        result.cast::<c_int>().write(1);
        result
    }
}

extern "C" fn refuse_open(_: Handle, _: Text, _: Text) -> Handle {
    null_mut()
}

/// Returns the address of netCDF's driver. That has an HTTP client of its own, so it is to be registered only while a
/// name that we chose is opened, and is never there for a name that a file gives.
pub fn remove_all_but_local(gdal: &Functions) -> Option<usize> {
    // SAFETY: every name is a C string that outlives its use, and the handles are GDAL's own.
    unsafe {
        (gdal.CPLSetErrorHandler)(gdal.CPLQuietErrorHandler);
        (gdal.CPLSetConfigOption)(c"GDAL_CACHEMAX".as_ptr(), c"256".as_ptr());
        let mut netcdf = None;
        for index in (0..(gdal.GDALGetDriverCount)()).rev() {
            let driver = (gdal.GDALGetDriver)(index);
            let name = text((gdal.GDALGetDriverShortName)(driver));
            if name == "netCDF" {
                netcdf = Some(driver.expose_provenance());
            }
            if !DRIVERS.split(' ').any(|kept| kept == name) {
                (gdal.GDALDeregisterDriver)(driver);
            }
        }

        let (listed, nothing) = ((gdal.VSIGetFileSystemsPrefixes)(), (gdal.VSIAllocFilesystemPluginCallbacksStruct)());
        (*nothing).open = Some(refuse_open);
        // GDAL keeps each prefix, so none is freed.
        for prefix in texts(listed).into_iter().chain(["/vsicurl?".into()]) {
            if !LOCAL_FILE_SYSTEMS.contains(&prefix.as_str()) {
                (gdal.VSIInstallPluginHandler)(c_text(&prefix).into_raw(), nothing);
            }
        }
        (gdal.CSLDestroy)(listed);
        (gdal.CPLHTTPSetFetchCallback)(refuse_fetch, gdal.CPLCalloc as Handle);
        (gdal.OSRSetPROJEnableNetwork)(0);
        netcdf
    }
}
