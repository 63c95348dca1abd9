//! The layers as texture arrays: the generated ones, and the scene's own images in their place or after them.

use glam::{USizeVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;

use super::fields::Fields;
use super::layers::{LAYERS, Layer};
use super::palette::Palette;
use crate::base::color::{linear, srgb};
use crate::base::{Plane, Within};
use crate::gpu::by_level;
use crate::layout::{BUMP_METRES, LAYER_SIDE, LayerProperties, MATERIAL_PERIOD, STEEPEST_TEXEL};
use crate::scene::OpenContent;
use crate::scene::content::{self, BUILT_IN_LAYERS};

/// By mip level, each with every layer in turn.
pub struct Textures {
    pub side: u32,
    /// sRGB.
    pub colors: Vec<Vec<[u8; 4]>>,
    /// The height's gradient, the roughness, and the height.
    pub shapes: Vec<Vec<[u8; 4]>>,
    pub properties: Vec<LayerProperties>,
}

/// The place in the arrays of a layer that exists.
pub fn layer_index(content: &OpenContent, name: &str) -> usize {
    let own =
        content.stored.layers.iter().map(|layer| layer.name.as_str()).filter(|own| !BUILT_IN_LAYERS.contains(own));
    BUILT_IN_LAYERS
        .iter()
        .position(|known| *known == name)
        .unwrap_or_else(|| LAYERS.len() + own.take_while(|own| *own != name).count())
}

/// Colour and height; and gradient, roughness and the height again, which shaders read from there.
type Planes = [Plane<Vec4>; 2];

/// `depth` is the heights' span over the texture's width.
fn gradient(colors: &Plane<Vec4>, depth: f32, x: usize, y: usize) -> Vec2 {
    let side = colors.size.x;
    let height = |x: usize, y: usize| colors.at(x & (side - 1), y & (side - 1)).w;
    Vec2::new(height(x + 1, y) - height(x + side - 1, y), height(x, y + 1) - height(x, y + side - 1))
        * depth
        * side as f32
        / 2.0
}

fn generated(layer: &Layer, fields: &Plane<Fields>, palette: &Palette) -> Planes {
    let colors = Plane::from_fn(fields.size, |x, y| {
        let (color, height) = (layer.texel)(&fields.at(x, y), palette);
        color.extend(height).clamp(Vec4::ZERO, Vec4::ONE)
    });
    let roughness = |x, y| layer.roughness + 0.2 * (0.5 - colors.at(x, y).w);
    let shapes = Plane::from_fn(fields.size, |x, y| {
        gradient(&colors, layer.depth, x, y).extend(roughness(x, y)).extend(colors.at(x, y).w)
    });
    [colors, shapes]
}

/// Without an image for it, the height is the colour's brightness, and the normal follows from the height.
fn from_images(images: &[Option<RgbaImage>; 4], side: u32, depth: f32) -> Planes {
    let [color, normal, roughness, height] =
        images.each_ref().map(|image| image.as_ref().map(|image| resize(image, side, side, FilterType::Triangle)));
    let at = |image: &Option<RgbaImage>, x: usize, y: usize| image.as_ref().map(|image| image[(x as u32, y as u32)].0);
    let (share, light) = (|byte: u8| f32::from(byte) / 255.0, Vec::from_iter((0..=255).map(linear)));
    let size = USizeVec2::splat(side as usize);
    let colors = Plane::from_fn(size, |x, y| {
        let [red, green, blue, _] = at(&color, x, y).unwrap_or_default();
        Vec3::from([red, green, blue].map(|byte| light[byte as usize]))
            .extend(share(at(&height, x, y).map_or(green, |pixel| pixel[0])))
    });
    let shapes = Plane::from_fn(size, |x, y| {
        let facing = at(&normal, x, y).map(|pixel| 2.0 * Vec4::from(pixel.map(share)) - 1.0);
        let gradient = facing.map_or_else(
            || gradient(&colors, depth, x, y),
            |normal| -Vec2::new(normal.x, normal.y) / normal.z.max(0.1),
        );
        gradient.extend(at(&roughness, x, y).map_or(0.85, |pixel| share(pixel[0]))).extend(colors.at(x, y).w)
    });
    [colors, shapes]
}

/// What a scene says of a layer goes over what is built in.
fn properties(built_in: Option<&Layer>, own: Option<&content::Layer>, palette: &Palette) -> LayerProperties {
    let given = |value: fn(&content::Layer) -> Option<f32>| own.and_then(value);
    let has_own_image = own.is_some_and(|own| own.color.is_some());
    let recipe = if has_own_image { None } else { built_in };
    let size = given(|own| own.size.map(Within::get)).or(recipe.map(|layer| layer.repeat)).unwrap_or(2.0);
    let usual_bumps = if own.is_some_and(|own| own.height.is_some()) { 0.06 } else { 0.02 };
    // A canopy is no bump in the ground.
    let built_in_bumps =
        recipe.map(|layer| layer.depth * layer.repeat).map(|bumps| if bumps > BUMP_METRES { 0.0 } else { bumps });
    LayerProperties {
        // An even number of repeats fit the period, as `layer_at` needs.
        repeat: MATERIAL_PERIOD / (2.0 * (MATERIAL_PERIOD / size / 2.0).round()),
        bumps: given(|own| own.bumps.map(Within::get)).or(built_in_bumps).unwrap_or(usual_bumps) / BUMP_METRES,
        ruggedness: built_in.map_or(0.3, |layer| layer.ruggedness),
        grass: given(|own| own.grass.map(Within::get))
            .or(built_in.map(|layer| layer.grass * palette.blades))
            .unwrap_or(0.0),
        is_generated: recipe.is_some().into(),
        ..Default::default()
    }
}

impl Textures {
    pub fn new(content: &OpenContent, palette: &Palette) -> Self {
        let large = content
            .layer_images
            .iter()
            .flatten()
            .flatten()
            .any(|image| image.width().max(image.height()) > LAYER_SIDE as u32);
        let side = (LAYER_SIDE as u32) << u32::from(large);
        let fields = Plane::from_fn_parallel(USizeVec2::splat(side as usize), |x, y| {
            Fields::at(Vec2::new(x as f32, y as f32) / side as f32)
        });
        let own = Vec::from_iter(
            content.stored.layers.iter().zip(&content.layer_images).map(|own| (layer_index(content, &own.0.name), own)),
        );
        let count = own.iter().map(|(index, _)| index + 1).fold(LAYERS.len(), usize::max);

        let encoded = Vec::from_iter((0..4096).map(|step| (255.0 * srgb(step as f32 / 4095.0) + 0.5) as u8));
        let bytes = |value: Vec4| (value * 255.0 + 0.5).as_u8vec4().to_array();
        let encode_color = |texel: &Vec4| {
            let [red, green, blue] = (texel.truncate() * 4095.0 + 0.5).to_array().map(|step| encoded[step as usize]);
            [red, green, blue, u8::MAX]
        };
        let encode_shape = |texel: &Vec4| {
            bytes(
                (texel.truncate().truncate() / (2.0 * STEEPEST_TEXEL) + 128.0 / 255.0).extend(texel.z).extend(texel.w),
            )
        };
        let layers = (0..count).into_par_iter().map(|index| {
            let own = own.iter().find(|own| own.0 == index).map(|own| own.1);
            let properties = properties(LAYERS.get(index), own.map(|own| own.0), palette);
            let [colors, shapes] = match own.filter(|(_, images)| images[0].is_some()) {
                Some((_, images)) => from_images(images, side, properties.bumps * BUMP_METRES / properties.repeat),
                None => generated(&LAYERS[index], &fields, palette),
            }
            .map(|plane| plane.mips(|[a, b, c, d]| (a + b + c + d) / 4.0));
            let mean = |mips: &[Plane<Vec4>]| mips[mips.len() - 1].values[0];
            (
                LayerProperties { mean_color: mean(&colors).truncate(), mean_roughness: mean(&shapes).z, ..properties },
                Vec::from_iter(colors.iter().map(|mip| Vec::from_iter(mip.values.iter().map(encode_color)))),
                Vec::from_iter(shapes.iter().map(|mip| Vec::from_iter(mip.values.iter().map(encode_shape)))),
            )
        });
        let (properties, (colors, shapes)): (_, (Vec<_>, Vec<_>)) =
            layers.map(|(properties, colors, shapes)| (properties, (colors, shapes))).unzip();
        Self { side, colors: by_level(&colors), shapes: by_level(&shapes), properties }
    }
}
