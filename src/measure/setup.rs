//! The ways of drawing that a measurement sets side by side, and the renderers that draw them.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::Choice;
use crate::gpu::{Gpu, ShaderFolder};
use crate::render::{Offscreen, SRGB, meshlet};
use crate::scene::{Lod, OpenContent, Path, Settings, Triangulation};
use crate::terrain::Terrain;

/// One way to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub settings: Settings,
    /// An index into [`Renderers::folders`], or `None` for the built-in shaders.
    pub folder: Option<usize>,
    /// Setups of different numbers never share a renderer. bintree keeps one tree, which they would pull two ways.
    pub renderer: usize,
}

impl From<Settings> for Setup {
    fn from(settings: Settings) -> Self {
        Self { settings, folder: None, renderer: 0 }
    }
}

impl Setup {
    pub fn with(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// A renderer's tiles are made for one size of patch, and by one set of shaders.
    fn shares_renderer_with(&self, other: &Self) -> bool {
        let key = |setup: &Self| (setup.folder, setup.renderer, setup.settings.patch_cells);
        key(self) == key(other)
    }
}

/// A path, and the folder of shaders that it ran with. Written as `tess`, or `tess@DIR`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Contender {
    pub path: Path,
    pub folder: Option<String>,
}

impl From<Path> for Contender {
    fn from(path: Path) -> Self {
        Self { path, folder: None }
    }
}

impl std::fmt::Display for Contender {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.folder {
            Some(folder) => write!(formatter, "{}@{folder}", self.path),
            None => self.path.fmt(formatter),
        }
    }
}

impl From<Contender> for String {
    fn from(contender: Contender) -> Self {
        contender.to_string()
    }
}

impl TryFrom<String> for Contender {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (name, folder) = text.split_once('@').map_or((&*text, None), |(name, folder)| (name, Some(folder.into())));
        Ok(Self { path: Path::named(name).ok_or(format!("there is no path `{name}`"))?, folder })
    }
}

/// All on one device. Each is made when a setup first needs it.
pub struct Renderers {
    pub gpu: Arc<Gpu>,
    pub terrain: Terrain,
    content: Arc<OpenContent>,
    /// Each with its name.
    pub folders: Vec<(String, Arc<ShaderFolder>)>,
    made: Vec<(Setup, Offscreen)>,
}

impl Renderers {
    /// `first` will draw with these settings.
    pub fn new(first: Offscreen, settings: Settings) -> Self {
        let (gpu, terrain, content) = (first.gpu.clone(), first.terrain.clone(), first.content.clone());
        Self { gpu, terrain, content, folders: Vec::new(), made: vec![(settings.into(), first)] }
    }

    /// One that no setup uses.
    pub fn spare(&self) -> Result<Offscreen> {
        Offscreen::new(&self.gpu, &self.terrain, &self.content, SRGB)
    }

    pub fn of(&mut self, setup: &Setup) -> Result<&mut Offscreen> {
        if let Some(index) = self.made.iter().position(|(other, _)| other.shares_renderer_with(setup)) {
            return Ok(&mut self.made[index].1);
        }
        let mut renderer = self.spare()?;
        if let Some(folder) = setup.folder {
            renderer.replace_shaders(self.folders[folder].1.clone())?;
        }
        self.made.push((*setup, renderer));
        self.of(setup)
    }

    /// Frees the memory of all others.
    pub fn keep_only(&mut self, setups: impl IntoIterator<Item = Setup>) {
        let setups = Vec::from_iter(setups);
        self.made.retain(|(made_for, _)| setups.iter().any(|setup| setup.shares_renderer_with(made_for)));
    }

    pub fn contender(&self, setup: &Setup) -> Contender {
        Contender { path: setup.settings.path, folder: setup.folder.map(|folder| self.folders[folder].0.clone()) }
    }

    /// Those that a comparison may choose for it: its levels, and the shapes of its patches and meshlets.
    pub fn options(&self, Setup { settings, .. }: &Setup) -> String {
        let mut options = settings.level_options();
        if settings.has_patches() {
            options += &format!(" --patch-cells={}", settings.patch_cells);
        }
        let could_adapt = matches!(settings.path, Path::Tess | Path::Mesh) && settings.lod() == Lod::Error;
        if could_adapt && settings.triangulation() == Triangulation::Grid {
            options += " --triangulation=grid";
        }
        if settings.path == Path::Mesh {
            options += &format!(" --meshlet={}", meshlet(settings, &self.gpu.adapter).name());
        }
        options
    }
}
