//! A scene's content with its files read: all that lies on the ground.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;

use super::content::{Content, Kind, Species, read_image};
use super::painting::Painting;
use crate::layout::LAYER_SIDE;
use crate::plants::models::Model;
use crate::terrain::{Drape, Region, Terrain};

const MAX_SPLAT_SIDE: u32 = 4096;

#[derive(Default)]
pub struct Scenery {
    pub content: Content,
    /// For each of the content's layers: colour, normal, roughness and height.
    pub layer_images: Vec<[Option<RgbaImage>; 4]>,
    pub splats: Vec<(RgbaImage, Region)>,
    pub drape: Option<Arc<Drape>>,
    models: HashMap<PathBuf, Arc<Model>>,
    /// The window paints while workers read.
    painting: RwLock<Painting>,
}

/// A larger one shrinks to `side` now, so that many do not fill the memory.
fn at_most(image: RgbaImage, side: u32) -> RgbaImage {
    let (width, height) = image.dimensions();
    if width.max(height) > side {
        resize(&image, width.min(side), height.min(side), FilterType::Triangle)
    } else {
        image
    }
}

impl Scenery {
    pub fn load(content: &Content, terrain: &Terrain) -> Result<Self> {
        let layer_images = content.layers.par_iter().map(|layer| {
            let [color, normal, roughness, height] = [&layer.color, &layer.normal, &layer.roughness, &layer.height]
                .map(|file| {
                    file.as_deref()
                        .map(|file| anyhow::Ok(at_most(read_image(file)?.0, 2 * LAYER_SIDE as u32)))
                        .transpose()
                });
            Ok([color?, normal?, roughness?, height?])
        });
        let splats = content.splats.par_iter().map(|splat| {
            let (name, (image, has_alpha)) = (splat.file.display(), read_image(&splat.file)?);
            ensure!(
                has_alpha || splat.layers.get(3).is_none_or(String::is_empty),
                "the splat map {name} has no alpha channel for its fourth layer"
            );
            let region = splat
                .region
                .or(terrain.region())
                .with_context(|| format!("the splat map {name} needs a `region` on flow"))?;
            Ok((at_most(image, MAX_SPLAT_SIDE), region))
        });
        let models = BTreeSet::from_iter(
            content.communities().iter().flat_map(|community| &community.species).flat_map(|species| &species.model),
        );
        Ok(Self {
            layer_images: layer_images.collect::<Result<_>>()?,
            splats: splats.collect::<Result<_>>()?,
            drape: content
                .drape
                .as_ref()
                .map(|drape| Drape::open(&drape.file, drape.region, terrain).map(Arc::new))
                .transpose()?,
            models: models
                .into_par_iter()
                .map(|file| Ok((file.clone(), Model::read(file)?.into())))
                .collect::<Result<_>>()?,
            ..Self::painted(content.clone())?
        })
    }

    /// With its painting, and none of its other files: enough to place plants.
    pub fn painted(mut content: Content) -> Result<Self> {
        Ok(Self {
            painting: Painting::from_stored(&std::mem::take(&mut content.painted))?.into(),
            content,
            ..Default::default()
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let painting = self.painting();
        let unused = painting.maps.keys().filter_map(|name| Some((name, self.content.check_map(name).err()?)));
        unused.map(|(name, error)| format!("what is painted of `{name}` is kept, but has no effect: {error}")).collect()
    }

    pub fn model(&self, species: &Species) -> Arc<Model> {
        let own = species.model.as_ref().and_then(|file| self.models.get(file));
        own.cloned().unwrap_or_else(|| Model::generated(species.kind.unwrap_or(Kind::Rock)))
    }

    pub fn painting(&self) -> RwLockReadGuard<'_, Painting> {
        self.painting.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn painting_mut(&self) -> RwLockWriteGuard<'_, Painting> {
        self.painting.write().unwrap_or_else(PoisonError::into_inner)
    }
}
