//! A scene's content with its files read: all that lies on the ground.

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;

use super::content::{Content, read_image};
use crate::layout::LAYER_SIDE;
use crate::terrain::{Drape, Region, Terrain};

const MAX_SPLAT_SIDE: u32 = 4096;

#[derive(Default)]
pub struct Scenery {
    pub content: Content,
    /// For each of the content's layers: colour, normal, roughness and height.
    pub layer_images: Vec<[Option<RgbaImage>; 4]>,
    pub splats: Vec<(RgbaImage, Region)>,
    pub drape: Option<Drape>,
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
    pub fn load(content: Content, terrain: &Terrain) -> Result<Self> {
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
        Ok(Self {
            layer_images: layer_images.collect::<Result<_>>()?,
            splats: splats.collect::<Result<_>>()?,
            drape: content.drape.as_ref().map(|drape| Drape::open(&drape.file, drape.region, terrain)).transpose()?,
            content,
        })
    }
}
