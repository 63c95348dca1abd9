//! What a scene holds besides options: materials, plants, painting and edits.

mod edits;
mod materials;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

pub use self::edits::store_edits;
pub use self::materials::{BUILT_IN_LAYERS, DrapeFile, Layer, Splat};
use super::overlay::OverlayFile;
use super::text::to_document;
use crate::base::input;
use crate::edits::EditList;
use crate::plants::painting::{MapName, StoredMap};
use crate::plants::{self, Biome, Community};

/// The scene's tables that are read here, and not as options.
pub fn tables() -> Vec<&'static str> {
    [&["layers", "splats", "drape", "overlays", "communities", "painted"][..], &EditList::TABLES].concat()
}

/// As a scene in `folder` names it.
fn make_relative(file: &mut PathBuf, folder: &Path) {
    let whole = file.canonicalize().unwrap_or(file.clone());
    *file = pathdiff::diff_paths(&whole, folder).unwrap_or(whole);
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// Of the scene that it is from, or zero.
    #[serde(skip_serializing)]
    pub version: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Layer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub splats: Vec<Splat>,
    pub drape: Option<DrapeFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<OverlayFile>,
    /// `None` leaves the biome's.
    communities: Option<Vec<Community>>,
    /// Until [`super::Scenery`] takes it over.
    #[serde(skip_serializing)]
    pub painted: Vec<StoredMap>,
    /// Until the terrain takes them over.
    #[serde(skip)]
    pub edits: EditList,
}

impl Content {
    /// From a scene's text. Its files lie relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let mut content: Self = toml_edit::de::from_str(text)?;
        materials::check(&content.layers, &content.splats)?;
        plants::check_communities(content.communities.as_deref().unwrap_or_default())?;
        content.files().for_each(|file| *file = folder.join(&file));
        content.edits = edits::parse(text, folder)?;
        content.files().for_each(|file| input::remember(file));
        content.edits.clone().files().for_each(|file| input::remember(file));
        let layers = content.layer_names();
        if let Some(coat) = content.edits.coats.iter().find(|coat| !layers.contains(&coat.layer.as_str())) {
            anyhow::bail!("a coat names `{}`, which is none of {}", coat.layer, layers.join(", "));
        }
        Ok(content)
    }

    pub fn layer_names(&self) -> Vec<&str> {
        let own = self.layers.iter().map(|layer| layer.name.as_str()).filter(|name| !BUILT_IN_LAYERS.contains(name));
        BUILT_IN_LAYERS.into_iter().chain(own).collect()
    }

    pub fn communities(&self, biome: Biome) -> &[Community] {
        self.communities.as_deref().unwrap_or_else(|| plants::built_in_communities(biome, self.version))
    }

    /// Fails unless it has that community, and that species.
    pub fn check_map(&self, name: &MapName, biome: Biome) -> Result<()> {
        let list = |names: Vec<&str>| if names.is_empty() { "none".into() } else { names.join(", ") };
        let community =
            self.communities(biome).iter().find(|community| community.name == name.community).with_context(|| {
                format!(
                    "there is no community `{}`. The scene has {}",
                    name.community,
                    list(self.communities(biome).iter().map(|community| &*community.name).collect())
                )
            })?;
        let species = Vec::from_iter(community.species.iter().map(|species| &*species.name));
        match &name.species {
            Some(wanted) if !species.contains(&&**wanted) => {
                anyhow::bail!("`{}` has no species `{wanted}`. It has {}", name.community, list(species))
            }
            _ => Ok(()),
        }
    }

    fn files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let images = self
            .layers
            .iter_mut()
            .flat_map(|layer| [&mut layer.color, &mut layer.normal, &mut layer.roughness, &mut layer.height]);
        let maps = self
            .splats
            .iter_mut()
            .map(|splat| &mut splat.file)
            .chain(self.drape.iter_mut().map(|drape| &mut drape.file))
            .chain(self.overlays.iter_mut().map(|overlay| &mut overlay.file));
        let models = self
            .communities
            .iter_mut()
            .flatten()
            .flat_map(|community| &mut community.species)
            .map(|species| &mut species.model);
        images.chain(models).flatten().chain(maps)
    }

    fn tables(mut self, folder: &Path) -> Result<DocumentMut> {
        self.files().for_each(|file| make_relative(file, folder));
        to_document(&self)
    }

    /// Adds the tables that the scene in `folder` lacks. Those that it has are its author's, and stay.
    pub fn add_to(&self, scene: &mut DocumentMut, folder: &Path) -> Result<()> {
        for (name, table) in self.clone().tables(folder).context("a file's name is not text")?.iter() {
            // Parsed anew, since a table remembers its place in the file that it came from.
            if !scene.contains_key(name) {
                *scene =
                    format!("{scene}\n{}", DocumentMut::from(toml_edit::Table::from_iter([(name, table.clone())])))
                        .parse()?;
            }
        }
        Ok(())
    }
}
