//! The images of decals, which share one budget of memory.

use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::UVec2;
use image::imageops::{FilterType, resize};

use crate::base::Plane;
use crate::formats::{image_size, read_image};

const MAX_SIDE: u32 = 2048;
/// Small enough for as many decals as a scene may have.
const MIN_SIDE: u32 = 32;
const MAX_TOTAL_BYTES: usize = 512 << 20;

pub struct DecalImage {
    /// sRGB times alpha, and alpha.
    pub mips: Vec<Plane<[u8; 4]>>,
    /// Its height over its width.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    pub shape: f64,
    /// The side that the budget has cut it to, if it has.
    shrunk_to: Option<u32>,
}

fn kept_size(size: UVec2, side: u32) -> UVec2 {
    size.map(|length| length.next_power_of_two().min(side))
}

/// With its mip levels.
fn bytes_at(size: UVec2) -> usize {
    4 * size.as_usizevec2().element_product() * 4 / 3
}

fn side_that_fits(sizes: &[UVec2], room: usize) -> u32 {
    let mut side = MAX_SIDE;
    while side > MIN_SIDE && sizes.iter().map(|&size| bytes_at(kept_size(size, side))).sum::<usize>() > room {
        side /= 2;
    }
    side
}

impl DecalImage {
    /// The longest side at which these fit beside the `bytes_taken` by others. It reads only their headers.
    pub fn side_that_fits(files: &[&PathBuf], bytes_taken: usize) -> Result<u32> {
        let sizes = files.iter().map(|file| image_size(file)).collect::<Result<Vec<_>>>()?;
        Ok(side_that_fits(&sizes, MAX_TOTAL_BYTES.saturating_sub(bytes_taken)))
    }

    pub fn read(file: &Path, side: u32) -> Result<Self> {
        let (mut image, _) = read_image(file)?;
        for pixel in image.pixels_mut() {
            let alpha = u16::from(pixel[3]);
            pixel.0[..3].iter_mut().for_each(|channel| *channel = (u16::from(*channel) * alpha / 255) as u8);
        }
        let given = UVec2::from(image.dimensions());
        let size = kept_size(given, side);
        let values = resize(&image, size.x, size.y, FilterType::Triangle).pixels().map(|pixel| pixel.0).collect();
        Ok(Self {
            mips: Plane { size: size.as_usizevec2(), values }.byte_mips(),
            shape: f64::from(given.y) / f64::from(given.x),
            shrunk_to: (size != kept_size(given, MAX_SIDE)).then_some(side),
        })
    }

    pub fn bytes(&self) -> usize {
        bytes_at(self.mips[0].size.as_uvec2())
    }

    /// What to tell the user, if the budget has cost any of these detail.
    pub fn shrinkage<'a>(images: impl Iterator<Item = &'a Self>) -> Option<String> {
        let sides = Vec::from_iter(images.filter_map(|image| image.shrunk_to));
        let (count, side, budget) = (sides.len(), sides.iter().min()?, MAX_TOTAL_BYTES >> 20);
        Some(format!("{count} decal images are shrunk to {side} pixels a side, so that all fit in {budget} MiB"))
    }
}

#[test]
fn decals_shrink_only_as_far_as_the_budget_asks() {
    let side = |count, size| side_that_fits(&vec![UVec2::splat(size); count], MAX_TOTAL_BYTES);
    assert_eq!([side(20, 4096), side(200, 2048), side(200, 500), side(50_000, 8192)], [2048, 512, 2048, 32]);
}
