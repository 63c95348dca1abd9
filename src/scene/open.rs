//! A scene's description, and opening what it describes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{UVec2, Vec3Swizzles};

use super::almanac::USUAL_LATITUDE;
use super::content::{Content, DrapeFile};
use super::overlay::OverlayFile;
use super::read::read_scene;
use super::{
    Camera, Curvature, Fingerprint, Materials, Notice, NoticeKind, Placement, Scenery, Settings, is_scene, read_content,
};
use crate::base::Region;
use crate::edits::{EditList, Terrain};
use crate::terrain::TerrainSettings;

/// Values that are each valid, yet make no sense together.
#[derive(Debug)]
pub struct Contradiction(pub &'static str);

impl std::fmt::Display for Contradiction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for Contradiction {}

/// All that a scene file or the command line can say. Nothing of it is open yet.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The scene file that it was read from.
    pub file: Option<PathBuf>,
    /// Of that file, when it was read.
    pub fingerprint: Option<Fingerprint>,
    pub terrain: TerrainSettings,
    pub settings: Settings,
    /// If not, the device decides the path.
    pub path_named: bool,
    /// If not, a command may have a style of its own.
    pub style_named: bool,
    /// If not, `ranges` reaches to the horizon of a round world.
    pub view_distance_named: bool,
    /// If not, `ranges` gets more, since it is rough at every distance.
    pub cache_tiles_named: bool,
    pub camera: CameraSettings,
    /// Names of built-in flights, and files.
    pub flights: Vec<String>,
    pub frames: Option<usize>,
    /// An index, or part of a name.
    pub device: Option<String>,
    pub validate: bool,
    /// The scene file that gives the layers, plants, painting and edits.
    pub content: Option<PathBuf>,
    /// In place of the content's.
    pub drape: Option<PathBuf>,
    pub drape_region: Option<Region>,
    pub overlays: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraSettings {
    pub placement: Placement,
    /// Degrees.
    pub roll: f64,
    pub fov: f64,
    pub size: UVec2,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self { placement: Placement::default(), roll: 0.0, fov: Camera::DEFAULT_FOV, size: UVec2::new(1280, 720) }
    }
}

impl CameraSettings {
    pub fn is_placed(&self) -> bool {
        self.placement.is_given()
    }

    fn camera(&self, terrain: &Terrain, settings: &Settings, notices: &mut Vec<Notice>) -> Result<Camera> {
        let camera = self.placement.camera(terrain, settings.curvature.on(terrain), self.fov)?;
        if self.is_placed() && terrain.buries(camera.eye) {
            let ground = terrain.height(camera.eye.xy());
            let message = format!("--eye is under the ground, which is at {ground:.1} m there");
            notices.push(Notice::new(NoticeKind::EyeUnderGround, message));
        }
        Ok(Camera { roll: self.roll.to_radians(), ..camera })
    }
}

/// An opened [`Scene`]: all that drawing it takes.
pub struct World {
    pub terrain: Terrain,
    pub scenery: Arc<Scenery>,
    pub settings: Settings,
    pub camera: Camera,
    pub size: UVec2,
}

impl Scene {
    /// `flow`, `ranges`, `perlin`, an elevation file or a folder of tiles with every default; or what a scene file says.
    pub fn named(name: &Path) -> Result<Self> {
        if is_scene(name) {
            return read_scene(name).with_context(|| format!("cannot read the scene {}", name.display()));
        }
        let terrain = TerrainSettings { source: name.as_os_str().to_owned().into(), ..Default::default() };
        Ok(Self { terrain, ..Default::default() })
    }

    /// Adds to `notices` as it goes, since they may explain a failure that follows.
    pub fn open(&self, notices: &mut Vec<Notice>) -> Result<World> {
        self.settings.check()?;
        let (terrain, content) = self.open_terrain(notices)?;
        self.open_on(terrain, content, notices)
    }

    /// The same for a terrain that is open already.
    pub fn open_on(&self, terrain: Terrain, mut content: Content, notices: &mut Vec<Notice>) -> Result<World> {
        if let Some(message) = self.undrawn(&content.edits) {
            notices.push(Notice::new(NoticeKind::UnusedContent, message));
        }
        if let Some(file) = &self.drape {
            content.drape = Some(DrapeFile { file: file.clone(), region: None });
        }
        if let Some(region) = self.drape_region {
            content.drape.as_mut().ok_or(Contradiction("--drape-region needs a --drape"))?.region = Some(region);
        }
        if !self.overlays.is_empty() {
            content.overlays =
                self.overlays.iter().map(|file| OverlayFile { file: file.clone(), ..Default::default() }).collect();
        }
        let scenery = Scenery::load(&content, &terrain)?;
        notices.extend(scenery.notices(self.settings.look.climate.biome));
        let camera = self.camera.camera(&terrain, &self.settings, notices)?;
        if self.settings.date.is_some() && terrain.globe().is_none() {
            let message = format!(
                "date: the terrain lies nowhere, so it is put at {USUAL_LATITUDE}° north in the date's time zone"
            );
            notices.push(Notice::new(NoticeKind::Assumption, message));
        }
        let mut settings = self.settings;
        if terrain.is_ranges() && settings.curvature != Curvature::Flat && !self.view_distance_named {
            settings.view_distance = *super::ranges::VIEW_DISTANCE.end();
        }
        if terrain.is_ranges() && !self.cache_tiles_named {
            settings.cache_tiles = 5120;
        }
        Ok(World { terrain, scenery: scenery.into(), settings, camera, size: self.camera.size })
    }

    /// The ground with its edits, and the content with none of its files read.
    pub fn open_terrain(&self, notices: &mut Vec<Notice>) -> Result<(Terrain, Content)> {
        let content = self.content.as_deref().map(read_content).transpose()?.unwrap_or_default();
        let terrain = Terrain::open(&TerrainSettings {
            uncorrected: self.terrain.uncorrected || content.version == 1,
            ..self.terrain.clone()
        })?;
        terrain.edit(content.edits.clone())?;
        if let Some(grid) = terrain.grid() {
            notices.extend(grid.units.notes.iter().map(|note| Notice::new(NoticeKind::Assumption, note)));
            notices.extend(grid.warnings.iter().map(|warning| Notice::new(NoticeKind::DoubtfulSource, warning)));
        }
        notices.extend(super::upgrade::advice(&terrain).map(|advice| Notice::new(NoticeKind::DoubtfulSource, advice)));
        Ok((terrain, content))
    }

    /// What the settings leave out of the edits.
    fn undrawn(&self, edits: &EditList) -> Option<&'static str> {
        let surface_edits = edits.roads.len() + edits.coats.len() + edits.decals.len();
        if self.settings.path == super::Path::Classic && *edits != EditList::default() {
            Some("classic draws the source alone, without the scene's edits")
        } else if self.settings.look.materials == Materials::Direct && surface_edits > 0 {
            Some("--materials direct shows no road surfaces, coats or decals")
        } else {
            None
        }
    }
}
