//! Coordinate systems, their units and their datums, as PROJ knows them.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};
use std::sync::{Mutex, PoisonError};

use glam::DVec2;

use super::library::{Functions, Handle, Library, c_list, c_text, text};

const EAST_THEN_NORTH: c_int = 0;
const DOWN: c_int = 6;
/// Of PROJ's confidence in a match: the same system, if under another name.
const EQUIVALENT: c_int = 70;

/// Each is worked out once and then kept, since a folder's tiles all ask for the same.
static KNOWN: Mutex<BTreeMap<String, Option<&'static Described>>> = Mutex::new(BTreeMap::new());

pub struct Described {
    /// Of the horizontal system, in the EPSG dataset.
    pub code: Option<u16>,
    pub wkt: String,
    /// As PROJ spells it, for people to read. That loses the datum.
    pub summary: String,
    pub is_geographic: bool,
    /// Radians or metres in one of the map's units.
    pub unit: f64,
    /// Equatorial and polar.
    pub radii: [f64; 2],
    /// The metres of height in a 1: negative for depths.
    pub vertical: Option<f64>,
    /// `None` for a local system, which lies nowhere.
    pub transformation: Option<Transformation>,
}

/// To degrees and back: on WGS 84 for the Earth, and on its own ellipsoid for another body. It is never freed.
pub struct Transformation {
    library: &'static Library,
    /// The addresses of both directions.
    directions: Mutex<[usize; 2]>,
}

impl Transformation {
    fn apply(&self, direction: usize, DVec2 { mut x, mut y }: DVec2) -> Option<DVec2> {
        // Here, since it reads no file of the user's, and a track has millions of points.
        let (gdal, directions) =
            (&self.library.functions, self.directions.lock().unwrap_or_else(PoisonError::into_inner));
        let handle = with_exposed_provenance_mut(directions[direction]);
        // SAFETY: it lives for ever, and the lock keeps it to one thread. There is one point, with no height.
        let succeeded = unsafe {
            (gdal.CPLPushErrorHandler)(gdal.CPLQuietErrorHandler);
            let succeeded = (gdal.OCTTransform)(handle, 1, &mut x, &mut y, null_mut());
            (gdal.CPLPopErrorHandler)();
            succeeded
        };
        (succeeded != 0).then_some(DVec2::new(x, y))
    }

    pub fn to_degrees(&self, on_map: DVec2) -> Option<DVec2> {
        self.apply(0, on_map)
    }

    pub fn to_map(&self, degrees: DVec2) -> Option<DVec2> {
        self.apply(1, degrees)
    }
}

/// An `OGRSpatialReference` of our own.
struct Reference<'a> {
    gdal: &'a Functions,
    handle: Handle,
}

impl Drop for Reference<'_> {
    fn drop(&mut self) {
        // SAFETY: it is ours, and a transformation has its own copy.
        unsafe { (self.gdal.OSRDestroySpatialReference)(self.handle) };
    }
}

impl<'a> Reference<'a> {
    /// `import` fills it in, and returns zero if it succeeds.
    fn new(gdal: &'a Functions, import: impl FnOnce(Handle) -> c_int) -> Option<Self> {
        // SAFETY: a null text gives an empty one.
        let reference = Self { gdal, handle: unsafe { (gdal.OSRNewSpatialReference)(null()) } };
        (import(reference.handle) == 0).then_some(reference)
    }

    fn of_code(gdal: &'a Functions, code: u16) -> Option<Self> {
        // SAFETY: `new` gives a live system.
        Self::new(gdal, |handle| unsafe { (gdal.OSRImportFromEPSG)(handle, code.into()) })
    }

    fn of_text(gdal: &'a Functions, text: &str) -> Option<Self> {
        let (whole, lines) = (c_text(text), Vec::from_iter(text.lines().map(c_text)));
        // SAFETY: `new` gives a live system, and the texts outlive the call.
        Self::new(gdal, |handle| unsafe {
            if text.contains(['[', '(']) {
                (gdal.OSRImportFromWkt)(handle, &mut whole.as_ptr())
            } else if text.starts_with("+proj=") && !text.contains("grids=") && !text.contains("init=") {
                (gdal.OSRImportFromProj4)(handle, whole.as_ptr())
            } else {
                (gdal.OSRImportFromESRI)(handle, c_list(&lines).as_ptr())
            }
        })
    }

    /// # Safety
    /// `handle` must be a live system.
    unsafe fn code_of(gdal: &Functions, handle: Handle) -> Option<u16> {
        // SAFETY: the caller's promise. The system keeps both texts.
        let [authority, code] =
            [gdal.OSRGetAuthorityName, gdal.OSRGetAuthorityCode].map(|get| unsafe { text(get(handle, null())) });
        code.parse().ok().filter(|_| authority == "EPSG")
    }

    /// The code of the same system in the EPSG dataset, which knows how its datum lies. ESRI's text only names that.
    fn matching_code(&self) -> Option<u16> {
        let (gdal, mut count, mut confidences) = (self.gdal, 0, null_mut());
        // SAFETY: both lists have `count` entries, the likeliest first, and are ours to free.
        unsafe {
            let matches = (gdal.OSRFindMatches)(self.handle, null(), &mut count, &mut confidences);
            let likely = (0..count as usize).take_while(|&index| *confidences.add(index) >= EQUIVALENT);
            let code = likely.into_iter().find_map(|index| Self::code_of(gdal, *matches.add(index)));
            (gdal.OSRFreeSRSArray)(matches);
            (gdal.VSIFree)(confidences.cast());
            code
        }
    }

    fn vertical(&self) -> Option<f64> {
        let (gdal, key, mut direction) = (self.gdal, c"VERT_CS".as_ptr(), 0);
        // SAFETY: the system is alive.
        unsafe {
            ((gdal.OSRIsVertical)(self.handle) != 0).then(|| {
                (gdal.OSRGetAxis)(self.handle, key, 0, &mut direction);
                (gdal.OSRGetTargetLinearUnits)(self.handle, key, null_mut())
                    * if direction == DOWN { -1.0 } else { 1.0 }
            })
        }
    }

    fn exported(&self, export: impl FnOnce(*mut *const std::ffi::c_char) -> c_int) -> String {
        let mut exported = null();
        export(&mut exported);
        // SAFETY: it is null or a C string, and ours to free.
        unsafe {
            let copy = text(exported);
            (self.gdal.VSIFree)(exported);
            copy
        }
    }

    fn transformation(&self, library: &'static Library, is_earth: bool) -> Option<Transformation> {
        let gdal = self.gdal;
        // SAFETY: both systems are alive, and a null one is never used.
        let directions = unsafe {
            let globe = match is_earth {
                true => Self::of_code(gdal, 4326)?,
                false => Self { gdal, handle: Some((gdal.OSRCloneGeogCS)(self.handle)).filter(|it| !it.is_null())? },
            };
            (gdal.OSRSetAxisMappingStrategy)(self.handle, EAST_THEN_NORTH);
            (gdal.OSRSetAxisMappingStrategy)(globe.handle, EAST_THEN_NORTH);
            [(self.handle, globe.handle), (globe.handle, self.handle)]
                .map(|(from, to)| (gdal.OCTNewCoordinateTransformation)(from, to).expose_provenance())
        };
        (!directions.contains(&0)).then_some(Transformation { library, directions: directions.into() })
    }

    fn describe(self, library: &'static Library) -> Described {
        let (gdal, vertical) = (self.gdal, self.vertical());
        // SAFETY: the systems are alive, and the list of options outlives its use.
        unsafe {
            (gdal.OSRDemoteTo2D)(self.handle, null());
            let (matching, claimed) = (self.matching_code(), Self::code_of(gdal, self.handle));
            let own = matching.and_then(|code| Self::of_code(gdal, code)).unwrap_or(self);
            let [is_geographic, is_projected] =
                [gdal.OSRIsGeographic, gdal.OSRIsProjected].map(|is| is(own.handle) != 0);
            let unit = if is_geographic { gdal.OSRGetAngularUnits } else { gdal.OSRGetLinearUnits };
            let radii = [gdal.OSRGetSemiMajor, gdal.OSRGetSemiMinor].map(|radius| radius(own.handle, null_mut()));
            let (options, is_earth) =
                ([c"FORMAT=WKT2".as_ptr(), null()], crate::formats::Ellipsoid::is_earth(radii[0]));
            Described {
                code: matching.or(claimed),
                wkt: own.exported(|text| (gdal.OSRExportToWktEx)(own.handle, text, options.as_ptr())),
                summary: own.exported(|text| (gdal.OSRExportToProj4)(own.handle, text)),
                is_geographic,
                unit: unit(own.handle, null_mut()),
                radii,
                vertical,
                transformation: (is_geographic || is_projected)
                    .then(|| own.transformation(library, is_earth))
                    .flatten(),
            }
        }
    }
}

impl Library {
    fn system(
        &'static self,
        key: String,
        import: impl for<'a> FnOnce(&'a Functions) -> Option<Reference<'a>>,
    ) -> Option<&'static Described> {
        let describe = || self.run_offline(|gdal| import(gdal).map(|it| &*Box::leak(it.describe(self).into())));
        *KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(describe)
    }

    pub fn system_of_code(&'static self, code: u16) -> Option<&'static Described> {
        self.system(format!("\0{code}"), |gdal| Reference::of_code(gdal, code))
    }

    /// From well-known text, ArcInfo's keywords or PROJ's own spelling.
    pub fn system_of_text(&'static self, text: &str) -> Option<&'static Described> {
        self.system(text.into(), |gdal| Reference::of_text(gdal, text))
    }

    /// Without its database, PROJ would take every datum for WGS 84.
    pub(super) fn has_database(&self) -> bool {
        self.run(|gdal| Reference::of_code(gdal, 4326).is_some())
    }
}
