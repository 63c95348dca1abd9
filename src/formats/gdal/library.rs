//! Finds and loads GDAL.

use std::ffi::{CStr, CString, OsString, c_char, c_int, c_uint, c_void};
use std::ptr::null;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::removal::remove_all_but_local;
use super::worker::Worker;

pub type Handle = *mut c_void;
pub type Text = *const c_char;
/// Ends in a null pointer.
pub type Texts = *const Text;

const HOW_TO_INSTALL: &str = "Install GDAL 3.2 or later (apt install gdal-bin, dnf install gdal-libs, conda install \
    libgdal-core, or OSGeo4W), or set OROGEN_GDAL to its library";
/// Each reads local files and nothing else. MBTiles needs SQLite.
pub const DRIVERS: &str = "AAIGrid AIG BT DTED EHdr ENVI ERS GPKG GRASSASCIIGrid GS7BG GSAG GSBG GTiff HF2 HFA ISIS3 \
    JP2OpenJPEG JPEG MBTiles PDS PNG RST SAGA SQLite SRTMHGT Terragen USGSDEM VRT WEBP XYZ ZMap";

static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);

/// Declares the functions as `gdal.h` and the headers beside it do.
macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            /// # Safety
            /// The library must be GDAL, and stay loaded.
            unsafe fn load(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the caller's promise.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }
        }
    };
}

functions! {
    CPLCalloc(usize, usize) -> Handle;
    CPLErrorReset();
    CPLGetLastErrorMsg() -> Text;
    CPLGetLastErrorType() -> c_int;
    CPLHTTPSetFetchCallback(Fetch, Handle);
    CPLSetConfigOption(Text, Text);
    CPLSetErrorHandler(unsafe extern "C" fn(c_int, c_int, Text)) -> Handle;
    CPLPopErrorHandler();
    CPLPushErrorHandler(unsafe extern "C" fn(c_int, c_int, Text));
    CPLSetThreadLocalConfigOption(Text, Text);
    CPLQuietErrorHandler(c_int, c_int, Text);
    CSLDestroy(Texts);
    GDALAllRegister();
    GDALClose(Handle);
    GDALDeregisterDriver(Handle);
    GDALGetColorEntry(Handle, c_int) -> *const [i16; 4];
    GDALGetColorEntryCount(Handle) -> c_int;
    GDALGetDataTypeName(c_int) -> Text;
    GDALGetDataTypeSizeBytes(c_int) -> c_int;
    GDALGetDriver(c_int) -> Handle;
    GDALGetDriverByName(Text) -> Handle;
    GDALGetDriverCount() -> c_int;
    GDALGetDriverShortName(Handle) -> Text;
    GDALGetFileList(Handle) -> Texts;
    GDALGetGCPCount(Handle) -> c_int;
    GDALGetGCPProjection(Handle) -> Text;
    GDALGetGCPs(Handle) -> Handle;
    GDALGCPsToGeoTransform(c_int, Handle, *mut [f64; 6], c_int) -> c_int;
    GDALGetGeoTransform(Handle, *mut [f64; 6]) -> c_int;
    GDALGetMaskBand(Handle) -> Handle;
    GDALGetMaskFlags(Handle) -> c_int;
    GDALGetMetadata(Handle, Text) -> Texts;
    GDALGetProjectionRef(Handle) -> Text;
    GDALGetRasterBand(Handle, c_int) -> Handle;
    GDALGetRasterColorInterpretation(Handle) -> c_int;
    GDALGetRasterColorTable(Handle) -> Handle;
    GDALGetRasterCount(Handle) -> c_int;
    GDALGetRasterDataType(Handle) -> c_int;
    GDALGetRasterNoDataValue(Handle, *mut c_int) -> f64;
    GDALGetRasterOffset(Handle, *mut c_int) -> f64;
    GDALGetRasterScale(Handle, *mut c_int) -> f64;
    GDALGetRasterUnitType(Handle) -> Text;
    GDALGetRasterXSize(Handle) -> c_int;
    GDALGetRasterYSize(Handle) -> c_int;
    GDALOpenEx(Text, c_uint, Texts, Texts, Texts) -> Handle;
    GDALRasterIO(Handle, c_int, c_int, c_int, c_int, c_int, *mut f32, c_int, c_int, c_int, c_int, c_int) -> c_int;
    GDALRegisterDriver(Handle) -> c_int;
    GDALWarp(Text, Handle, c_int, *const Handle, Handle, *mut c_int) -> Handle;
    GDALWarpAppOptionsFree(Handle);
    GDALWarpAppOptionsNew(Texts, Handle) -> Handle;
    OCTNewCoordinateTransformation(Handle, Handle) -> Handle;
    OCTTransform(Handle, c_int, *mut f64, *mut f64, *mut f64) -> c_int;
    OSRCloneGeogCS(Handle) -> Handle;
    OSRDemoteTo2D(Handle, Text) -> c_int;
    OSRDestroySpatialReference(Handle);
    OSRExportToProj4(Handle, *mut Text) -> c_int;
    OSRExportToWktEx(Handle, *mut Text, Texts) -> c_int;
    OSRFindMatches(Handle, Texts, *mut c_int, *mut *mut c_int) -> *mut Handle;
    OSRFreeSRSArray(*mut Handle);
    OSRGetAngularUnits(Handle, *mut Text) -> f64;
    OSRGetAuthorityCode(Handle, Text) -> Text;
    OSRGetAuthorityName(Handle, Text) -> Text;
    OSRGetAxis(Handle, Text, c_int, *mut c_int) -> Text;
    OSRGetLinearUnits(Handle, *mut Text) -> f64;
    OSRGetPROJEnableNetwork() -> c_int;
    OSRGetSemiMajor(Handle, *mut c_int) -> f64;
    OSRGetSemiMinor(Handle, *mut c_int) -> f64;
    OSRGetTargetLinearUnits(Handle, Text, *mut Text) -> f64;
    OSRImportFromEPSG(Handle, c_int) -> c_int;
    OSRImportFromESRI(Handle, Texts) -> c_int;
    OSRImportFromProj4(Handle, Text) -> c_int;
    OSRImportFromWkt(Handle, *mut Text) -> c_int;
    OSRIsGeographic(Handle) -> c_int;
    OSRIsProjected(Handle) -> c_int;
    OSRIsVertical(Handle) -> c_int;
    OSRNewSpatialReference(Text) -> Handle;
    OSRSetAxisMappingStrategy(Handle, c_int);
    OSRSetPROJEnableNetwork(c_int);
    OSRSetPROJSearchPaths(Texts);
    VSIAllocFilesystemPluginCallbacksStruct() -> *mut FileSystem;
    VSIFCloseL(Handle) -> c_int;
    VSIFOpenL(Text, Text) -> Handle;
    VSIFSeekL(Handle, u64, c_int) -> c_int;
    VSIFTellL(Handle) -> u64;
    VSIFree(Text);
    VSIGetFileSystemsPrefixes() -> Texts;
    VSIInstallPluginHandler(Text, *mut FileSystem) -> c_int;
}

type Fetch = extern "C" fn(Text, Texts, Handle, Handle, Handle, Handle, Handle) -> Handle;

/// The start of `VSIFilesystemPluginCallbacksStruct`. GDAL calls `open` unchecked, and does without the others.
#[repr(C)]
pub struct FileSystem {
    _user_data_and_folder_callbacks: [Handle; 7],
    pub open: Option<extern "C" fn(Handle, Text, Text) -> Handle>,
}

pub struct Library {
    pub(in crate::formats) functions: Functions,
    /// One for all files, since some drivers allow only one thread at a time.
    worker: Worker,
    /// See [`remove_all_but_local`].
    pub(super) removed_netcdf: Option<usize>,
    _loaded: libloading::Library,
}

/// Says that nobody else in the process uses GDAL, so that the drivers which we do without can be removed.
#[cfg(feature = "cli")]
pub fn own_the_process() {
    OWNS_PROCESS.store(true, Relaxed);
}

/// GDAL's libraries by their names on this system, the newest first. 28 is version 3.2.
fn library_names() -> Vec<OsString> {
    match std::env::var_os("OROGEN_GDAL") {
        Some(name) => vec![name],
        None if cfg!(windows) => {
            let versions = (2..=30).rev().map(|minor| format!("gdal3{minor:02}.dll").into());
            ["gdal.dll".into()].into_iter().chain(versions).collect()
        }
        None => (28..=60).rev().map(|version| format!("libgdal.so.{version}").into()).collect(),
    }
}

/// The error is a sentence that says what to do.
pub fn library() -> Result<&'static Library, &'static str> {
    static LIBRARY: OnceLock<Result<Library, String>> = OnceLock::new();
    LIBRARY.get_or_init(load).as_ref().map_err(String::as_str)
}

/// The same if it knows the coordinate systems.
pub fn library_with_systems() -> Result<&'static Library, &'static str> {
    const NO_DATABASE: &str = "This GDAL cannot find PROJ's database: set PROJ_DATA to the folder that has proj.db";
    library().and_then(|library| library.system_of_code(4326).map(|_| library).ok_or(NO_DATABASE))
}

/// A GDAL that was moved after it was built, as conda's is, looks for PROJ's database where its environment says.
fn point_to_database(gdal: &Functions) {
    let library = std::env::var_os("OROGEN_GDAL").and_then(|name| std::fs::canonicalize(name).ok());
    let folder = library.and_then(|library| Some(library.parent()?.parent()?.join("share/proj")));
    if let Some(folder) = folder.filter(|folder| folder.join("proj.db").is_file()) {
        // SAFETY: the list ends in a null pointer, and GDAL copies it.
        unsafe { (gdal.OSRSetPROJSearchPaths)(c_list(&[c_text(&folder.to_string_lossy())]).as_ptr()) };
    }
}

fn load() -> Result<Library, String> {
    let mut advice = HOW_TO_INSTALL.to_owned();
    // SAFETY: these are GDAL's names, or the user says so. It stays loaded, in a static.
    let attempts = library_names().into_iter().map(|name| unsafe {
        let loaded = libloading::Library::new(name)?;
        Ok::<_, libloading::Error>((Functions::load(&loaded)?, loaded))
    });
    for attempt in attempts {
        match attempt {
            Ok((functions, loaded)) => return start(functions, loaded),
            Err(error) if std::env::var_os("OROGEN_GDAL").is_some() => advice += &format!(" (it gives: {error})"),
            Err(_) => {}
        }
    }
    Err(advice)
}

fn start(functions: Functions, loaded: libloading::Library) -> Result<Library, String> {
    let worker = Worker::start(&functions).map_err(|error| format!("Its thread cannot be started: {error}"))?;
    let needs_removal = OWNS_PROCESS.load(Relaxed) || !worker.is_confined;
    // SAFETY: they take nothing.
    unsafe {
        if needs_removal && (functions.GDALGetDriverCount)() > 0 {
            return Err(
                "This program uses GDAL itself, and on this system orogen would have to take most of it away. \
                Convert the file to a plain GeoTIFF"
                    .into(),
            );
        }
        (functions.GDALAllRegister)();
    }
    let removed_netcdf = if needs_removal { remove_all_but_local(&functions) } else { None };
    let library = Library { functions, worker, removed_netcdf, _loaded: loaded };
    if !library.has_database() {
        point_to_database(&library.functions);
    }
    Ok(library)
}

/// Up to any NUL in it.
pub fn c_text(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// Pointers to these, and a null one after them.
pub fn c_list(texts: &[CString]) -> Vec<Text> {
    texts.iter().map(|text| text.as_ptr()).chain([null()]).collect()
}

/// # Safety
/// It must be null or a C string.
pub unsafe fn text(text: Text) -> String {
    // SAFETY: the caller's promise.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

/// # Safety
/// It must be null, or C strings up to a null pointer.
pub unsafe fn texts(list: Texts) -> Vec<String> {
    if list.is_null() {
        return Vec::new();
    }
    // SAFETY: the caller's promise.
    unsafe { (0..).map(|index| *list.add(index)).take_while(|item| !item.is_null()).map(|item| text(item)).collect() }
}

impl Library {
    /// On GDAL's own thread, with no error pending.
    pub(super) fn run<R>(&self, work: impl FnOnce(&Functions) -> R) -> R {
        self.worker.run(|| {
            // SAFETY: it takes nothing.
            unsafe { (self.functions.CPLErrorReset)() };
            work(&self.functions)
        })
    }

    /// The same for work that picks a transformation between maps, which must need no grid from the network. That
    /// switch is the whole process's, so one that a host has turned on is put back.
    pub(super) fn run_offline<R>(&self, work: impl FnOnce(&Functions) -> R) -> R {
        // SAFETY: they take a flag, or nothing.
        self.run(|gdal| unsafe {
            let is_online = (gdal.OSRGetPROJEnableNetwork)() != 0;
            if is_online {
                (gdal.OSRSetPROJEnableNetwork)(0);
            }
            let result = work(gdal);
            if is_online {
                (gdal.OSRSetPROJEnableNetwork)(1);
            }
            result
        })
    }
}
