//! What the steps draw with.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3};

use super::specimens::Specimen;
use crate::base::{Plane, interrupt};
use crate::gpu::{Gpu, Unsupported};
use crate::render::{FrameSpec, Offscreen, SRGB, default_path, missing_feature, require};
use crate::scene::{Camera, Grass, Look, Path, Settings};

/// Of every picture but the audits'. The reference pictures have it too.
pub const SIZE: UVec2 = UVec2::new(192, 108);

pub type Pixels = Plane<[u8; 4]>;

pub struct Picture {
    pub name: String,
    pub pixels: Pixels,
}

pub struct Bench {
    pub gpu: Arc<Gpu>,
    /// The last that was used. More would fill a small device.
    renderer: Option<(Specimen, Offscreen)>,
    pictures: Vec<Picture>,
}

impl Bench {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self { gpu, renderer: None, pictures: Vec::new() }
    }

    pub fn on(&mut self, specimen: Specimen) -> Result<&mut Offscreen> {
        interrupt::check()?;
        self.renderer.take_if(|(last, _)| *last != specimen);
        if self.renderer.is_none() {
            let (terrain, content) = specimen.open()?;
            self.renderer = Some((specimen, Offscreen::new(&self.gpu, &terrain, &content, SRGB)?));
        }
        Ok(&mut self.renderer.as_mut().expect("it was just made").1)
    }

    /// Draws a fully loaded frame, and keeps its picture for the folder.
    pub fn draw(&mut self, name: impl ToString, specimen: Specimen, spec: &FrameSpec) -> Result<(Pixels, Plane<f32>)> {
        require(&self.gpu.adapter, &spec.settings)?;
        let renderer = self.on(specimen)?;
        renderer.still(spec)?;
        let (pixels, depth) = (renderer.picture()?, renderer.depth()?);
        self.keep(name, pixels.clone());
        Ok((pixels, depth))
    }

    pub fn picture(&mut self, name: impl ToString, specimen: Specimen, spec: &FrameSpec) -> Result<Pixels> {
        Ok(self.draw(name, specimen, spec)?.0)
    }

    pub fn keep(&mut self, name: impl ToString, pixels: Pixels) {
        self.pictures.push(Picture { name: name.to_string(), pixels });
    }

    pub fn take_pictures(&mut self) -> Vec<Picture> {
        std::mem::take(&mut self.pictures)
    }

    /// Those of some paths that the device runs. It is an error if there is none.
    pub fn runnable(&self, paths: &[Path], wire_stage: bool) -> Result<Vec<Path>> {
        let lack = |path: &Path| missing_feature(&self.gpu.adapter.features, *path, wire_stage);
        let runnable = Vec::from_iter(paths.iter().copied().filter(|path| lack(path).is_none()));
        match lack(&paths[0]) {
            Some(feature) if runnable.is_empty() => anyhow::bail!(Unsupported(format!("the device lacks {feature}"))),
            _ => Ok(runnable),
        }
    }

    /// In the natural style, on the device's usual path.
    pub fn natural(&self, look: Look, time: f64, camera: Camera) -> FrameSpec {
        let path = default_path(&self.gpu.adapter.features, false);
        FrameSpec::new(Settings { bare: false, look, time, ..bare(path) }, camera, SIZE)
    }
}

pub fn bare(path: Path) -> Settings {
    Settings { path, bare: true, cache_tiles: 1024, ..Default::default() }
}

/// No clouds, and nothing that grows.
pub fn barren() -> Look {
    Look { clouds: 0.0, plants: false, grass: Grass::None, ..Default::default() }
}

/// Straight down on the origin, with north at the top and a pixel this many metres wide at height zero.
pub fn overhead(pixel: f64) -> Camera {
    let height = pixel * f64::from(SIZE.y) / 2.0 * 3f64.sqrt();
    Camera { eye: DVec3::Z * height, heading: 0.0, pitch: -90f64.to_radians(), roll: 0.0, fov: 60.0 }
}

/// Through the middle of a pixel, to a depth of one metre.
pub fn ray(spec: &FrameSpec, x: usize, y: usize) -> DVec3 {
    spec.camera.ray(spec.size, DVec2::new(x as f64, y as f64) + 0.5)
}

/// The columns and rows of a picture of [`SIZE`].
pub fn every_pixel() -> impl Iterator<Item = (usize, usize)> {
    (0..SIZE.y as usize).flat_map(|y| (0..SIZE.x as usize).map(move |x| (x, y)))
}

/// In steps of 1/255.
pub fn mean_color(pixels: &[[u8; 4]]) -> Vec3 {
    pixels.iter().map(|pixel| Vec3::from_slice(&pixel.map(f32::from))).sum::<Vec3>() / pixels.len() as f32
}

/// The mean difference in a colour channel, in steps of 1/255.
pub fn difference(one: &Pixels, other: &Pixels) -> f64 {
    let channels = one.values.as_flattened().iter().zip(other.values.as_flattened());
    channels.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * one.values.len()) as f64
}
