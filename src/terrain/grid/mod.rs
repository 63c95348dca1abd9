//! A grid of elevation samples as a continuous surface, and the tiles cut from it.

mod drape;
mod fine_levels;
mod folder;
mod globe;
mod limits;
mod memory;
mod prepare;
mod pyramid;
mod resample;
mod roughness;
mod sea;
mod store;
mod terraces;
#[cfg(test)]
mod tests;
mod tiles;
mod voids;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DVec2, I64Vec2, USizeVec2};

pub use self::drape::Drape;
pub use self::folder::{CacheFolder, identity};
pub use self::globe::{Globe, LatLon};
pub use self::limits::Patience;
pub use self::resample::Resample;
pub use self::roughness::GridRoughness;
use self::sea::SeaLevel;
use self::store::{Damaged, Kind, Layer, Store};
pub use self::tiles::TileData;
use super::units::{Summary, Units};
use super::{Anchor, Lattice, TerrainSettings};
use crate::base::{Plane, Progress, Region};
use crate::formats::{self, Ellipsoid, Georeference, Listing, Raster};

/// The samples are the cells of this level. The levels below it resample them, finely enough to stand
/// on a cliff.
pub const SOURCE_LEVEL: i32 = 12;
/// A file with more samples goes through the cache folder.
const MAX_SAMPLES_IN_MEMORY: usize = 2049 * 2049;
const GROUND: Layer = (Kind::Ground, 0);

pub struct Grid {
    /// Replaced if its file turns out to be damaged.
    store: RwLock<Arc<Store>>,
    repairing: Mutex<()>,
    /// Why a height could not be given.
    failure: OnceLock<String>,
    settings: TerrainSettings,
    bounds: [f64; 2],
    /// See [`Lattice::datum`]. It stays when heights are changed.
    datum: f64,
    pub size: USizeVec2,
    pub units: Units,
    pub summary: Summary,
    pub georeference: Option<Georeference>,
    /// See [`Raster::extent`].
    extent: Region,
    /// The stored value of sea level, on a map of the Earth.
    sea_level: Option<f32>,
    is_ringed_by_sea: OnceLock<bool>,
    pub listing: Listing,
    pub warnings: Vec<String>,
}

/// What the user should know of the voids.
fn void_warnings(summary: &Summary, size: USizeVec2, spacing: DVec2) -> Vec<String> {
    /// A smaller gap is a blemish: in samples, and as a share of the grid.
    const LARGE: [f64; 2] = [10_000.0, 0.01];
    let mut warnings = Vec::new();
    if summary.strays > 0 {
        warnings.push(format!(
            "{} samples hold a value such as -9999 or 32767 that is far from the ground around, and are taken as voids",
            summary.strays
        ));
    }
    let (gap, samples) = (summary.largest_gap as f64, size.element_product() as f64);
    if gap >= (LARGE[1] * samples).clamp(100.0, LARGE[0]) {
        warnings.push(format!(
            "a void of {:.2} km² ({:.1}% of the grid) is filled with smooth ground, which is not real",
            gap * spacing.element_product() / 1e6,
            100.0 * gap / samples
        ));
    }
    warnings
}

fn prepared(raster: &mut Raster, settings: &TerrainSettings, rebuild: bool) -> Result<(Store, Summary)> {
    let (progress, start) = (Progress::start(""), raster.take_rows());
    let build = |store: &Store| {
        progress.set_message("reading the terrain");
        let mut summary = prepare::prepare(store, start()?, SeaLevel::of(raster, settings), settings, &progress)?;
        summary.strays = raster.strays.load(Relaxed);
        Ok(summary)
    };
    if raster.files.is_empty() || raster.size.element_product() <= MAX_SAMPLES_IN_MEMORY && !settings.stream {
        let store = Store::new(raster.size, None);
        return build(&store).map(|summary| (store, summary));
    }
    CacheFolder::of(settings)?.fetch(raster, settings, rebuild, &progress, build)
}

/// A round height near the land. It is zero unless the land lies far higher or lower than its own relief.
fn datum_for([low, high]: [f64; 2]) -> f64 {
    let step = (4.0 * (high - low)).max(4096.0).log2().ceil().exp2();
    ((low + high) / 2.0 / step).round() * step
}

impl Grid {
    pub fn new(mut raster: Raster, settings: &TerrainSettings) -> Result<Self> {
        let (store, summary) = prepared(&mut raster, settings, false)?;
        let units = Units::new(&raster, &summary, settings);
        let mut units = raster.warnings.iter().fold(units, |units, warning| units.context(warning.clone()))?;
        raster.warnings.extend(void_warnings(&summary, raster.size, units.spacing));
        if summary.sea > 0 {
            let share = 100.0 * summary.sea as f64 / raster.size.element_product() as f64;
            units.notes.push(format!("voids: those that open onto a coast are sea, {share:.1}% of the grid"));
        }
        let mut grid = Self {
            store: RwLock::new(store.into()),
            repairing: Mutex::default(),
            failure: OnceLock::new(),
            settings: settings.clone(),
            bounds: [0.0; 2],
            datum: 0.0,
            size: raster.size,
            units,
            summary,
            extent: raster.extent(),
            sea_level: SeaLevel::of(&raster, settings).map(|sea| sea.level),
            is_ringed_by_sea: OnceLock::new(),
            listing: raster.listing,
            georeference: raster.georeference,
            warnings: raster.warnings,
        };
        grid.bounds = grid.measure_bounds()?;
        grid.datum = datum_for(grid.bounds);
        // Now, since a frame must not wait for the disk.
        grid.is_ringed_by_sea();
        Ok(grid)
    }

    /// Those of the one cell that spans it.
    fn measure_bounds(&self) -> Result<[f64; 2]> {
        let top = |kind| self.window((kind, pyramid::top_level(self.size)), I64Vec2::ZERO, USizeVec2::ONE);
        Ok(self.units.range(top(Kind::Low)?.values[0], top(Kind::High)?.values[0]).map(f64::from))
    }

    fn store(&self) -> Arc<Store> {
        self.store.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Values as stored.
    fn window(&self, layer: Layer, corner: I64Vec2, size: USizeVec2) -> Result<Plane<f32>> {
        let store = self.store();
        match store.window(layer, corner, size) {
            Err(error) if error.is::<Damaged>() => {
                self.repair(&store)
                    .with_context(|| format!("{Damaged}, and {} cannot be read again", self.settings.source))?;
                self.store().window(layer, corner, size)
            }
            window => window,
        }
    }

    fn repair(&self, damaged: &Arc<Store>) -> Result<()> {
        let _one_at_a_time = self.repairing.lock();
        if !Arc::ptr_eq(damaged, &self.store()) {
            return Ok(());
        }
        let mut raster =
            formats::open(self.settings.source.path().context("it is no file")?, &self.settings.read_options())?;
        // On threads of its own: the usual workers may all be waiting for this.
        let rebuild =
            || rayon::ThreadPoolBuilder::new().build()?.install(|| prepared(&mut raster, &self.settings, true));
        let (store, summary) =
            std::thread::scope(|scope| scope.spawn(rebuild).join()).map_err(|_| anyhow!("preparing it failed"))??;
        ensure!(
            (store.size, summary.min, summary.max) == (self.size, self.summary.min, self.summary.max),
            "it has changed"
        );
        *self.store.write().unwrap_or_else(PoisonError::into_inner) = store.into();
        Ok(())
    }

    /// In metres. Rows count from the south.
    fn heights(&self, layer: Layer, corner: I64Vec2, size: USizeVec2) -> Result<Plane<f32>> {
        let mut window = self.window(layer, corner, size)?;
        window.values.iter_mut().for_each(|value| *value = self.units.metres(*value));
        Ok(window)
    }

    fn last(&self) -> I64Vec2 {
        self.size.as_i64vec2() - 1
    }

    pub fn resample(&self) -> Resample {
        self.settings.resample
    }

    /// Every height, south row first.
    pub fn all_heights(&self) -> Result<Vec<f32>> {
        Ok(self.heights(GROUND, I64Vec2::ZERO, self.size)?.values)
    }

    /// A sample as it was read, with row 0 the northernmost; `None` at a void.
    pub fn sample(&self, column: usize, row: usize) -> Result<Option<f32>> {
        let point = I64Vec2::new(column as i64, self.last().y - row as i64);
        Ok(Some(self.heights((Kind::Raw, 0), point, USizeVec2::ONE)?.values[0]).filter(|height| !height.is_nan()))
    }

    /// Of the valid samples, in metres.
    pub fn range(&self) -> [f64; 2] {
        self.units.range(self.summary.min, self.summary.max).map(f64::from)
    }

    /// In metres, if the map reaches it.
    pub fn sea_level(&self) -> Option<f64> {
        let [low, high] = self.range();
        let is_on_earth = self.georeference.as_ref()?.crs.body() == Ellipsoid::EARTH;
        match self.sea_level {
            Some(stored) if self.summary.sea > 0 => Some(self.units.metres(stored).into()),
            _ => (is_on_earth && low <= 0.0 && high > 5.0).then_some(0.0),
        }
    }

    /// Whether most of its edge is sea.
    pub fn is_ringed_by_sea(&self) -> bool {
        *self.is_ringed_by_sea.get_or_init(|| {
            let (Some(level), Region { low, high }) = (self.sea_level(), self.region()) else { return false };
            let is_wet = Vec::from_iter(formats::outline(low, high).map(|point| self.height(point) < level + 0.5));
            2 * is_wet.iter().filter(|&&is_wet| is_wet).count() > is_wet.len()
        })
    }

    pub fn globe(&self) -> Option<Globe<'_>> {
        let place = self.georeference.as_ref().filter(|place| place.crs.system.is_some())?;
        let origin = place.at(self.units.origin.with_y(self.last().y as f64 - self.units.origin.y));
        Some(Globe { place, origin, region: self.region(), spacing: self.units.spacing })
    }

    pub fn region(&self) -> Region {
        self.lattice().region().expect("a grid has an end")
    }

    /// What a scene saves, for its edits to find this ground again.
    pub fn anchor(&self) -> Anchor {
        let epsg = self.georeference.as_ref().and_then(|place| place.crs.code);
        let exaggerate = Some(self.settings.exaggerate).filter(|&factor| factor != 1.0);
        Anchor { map: self.extent, metres: self.region(), epsg, exaggerate }
    }

    pub fn lattice(&self) -> Lattice {
        let spacing = self.units.spacing;
        Lattice {
            origin: -self.units.origin * spacing,
            unit: spacing / f64::from(1 << SOURCE_LEVEL),
            extent: Some(self.last() << SOURCE_LEVEL),
            datum: self.datum,
        }
    }

    /// Counted in samples from the south-west.
    pub fn position(&self, point: DVec2) -> DVec2 {
        (point / self.units.spacing + self.units.origin).clamp(DVec2::ZERO, self.last().as_dvec2())
    }

    /// The true surface at every pair of rising positions.
    pub fn surface(&self, xs: &[f64], ys: &[f64]) -> Result<Plane<f64>> {
        let corner = I64Vec2::new(xs[0] as i64, ys[0] as i64) - 1;
        let size = (I64Vec2::new(xs[xs.len() - 1] as i64, ys[ys.len() - 1] as i64) + 3 - corner).as_usizevec2();
        Ok(self.resample().over(&self.heights(GROUND, corner, size)?, corner, xs, ys))
    }

    /// The true surface. Beyond the grid, the height of its nearest edge. If the disk fails, the answer
    /// is wrong and [`Self::check`] says so.
    pub fn height(&self, point: DVec2) -> f64 {
        let position = self.position(point);
        match self.heights(GROUND, position.as_i64vec2() - 1, USizeVec2::splat(4)) {
            Ok(samples) => self.resample().at(&samples, position - position.as_i64vec2().as_dvec2()),
            Err(error) => {
                self.failure.get_or_init(|| format!("{error:#}"));
                self.bounds[0]
            }
        }
    }

    /// Whether [`Self::height`] can answer without the disk.
    pub fn is_loaded(&self, point: DVec2) -> bool {
        self.store().is_loaded(GROUND, self.position(point).as_i64vec2() - 1, USizeVec2::splat(4))
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(anyhow!("{failure}")))
    }

    /// Heights that no ground can leave, the cubic's overshoot included.
    pub fn bounds(&self) -> [f64; 2] {
        self.bounds
    }
}
