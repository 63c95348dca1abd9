//! The settings of the natural style.

use anyhow::Result;

use super::ranges::{self, check_range};
use crate::base::choice;
use crate::edits::Terrain;
use crate::plants::Climate;
use crate::terrain::Shape;

choice! {
    Materials {
        /// Baked into the pages of a virtual texture
        Virtual = "virtual",
        /// Blended anew for every pixel: the slow reference
        Direct = "direct",
    }
}

choice! {
    /// The order is that of the `BLEND_` constants.
    Blend {
        /// Layers within --blend-depth of the highest share the pixel
        Height = "height",
        /// By their weights alone
        Linear = "linear",
        /// The highest layer wins
        Highest = "highest",
    }
}

choice! {
    /// How much the natural style spends.
    Quality {
        /// For integrated GPUs: coarser pages, fewer plants, flat clouds, and none of the finer effects
        Low = "low",
        /// For most desktop GPUs
        Medium = "medium",
        /// Sharper pages and clouds, and more plants
        High = "high",
    }
}

choice! {
    /// What grows the blades of grass.
    Grass {
        /// Mesh shaders where the device has them, and none at --quality low
        Auto = "auto",
        /// A mesh shader
        Mesh = "mesh",
        /// Instances of one tuft
        Instanced = "instanced",
        None = "none",
    }
}

impl Quality {
    /// A plant this many pixels large has gone, turns from an impostor into a mesh, and into the finer mesh.
    pub fn plant_pixels(self) -> glam::Vec3 {
        [[14.0, 150.0, 400.0], [5.0, 110.0, 240.0], [3.5, 70.0, 160.0]][self as usize].into()
    }

    /// Metres out to which every tuft grows.
    pub fn grass_thickness(self) -> f32 {
        [3.5, 5.5, 9.0][self as usize]
    }

    /// Pixels to a side of the block that one ray through the clouds serves.
    pub fn cloud_stride(self) -> u32 {
        [4, 4, 2][self as usize]
    }

    /// The most along such a ray.
    pub fn cloud_steps(self) -> i32 {
        [0, 48, 128][self as usize]
    }

    /// The most along a ray from the water toward the land that it mirrors.
    pub fn mirror_steps(self) -> i32 {
        [0, 14, 32][self as usize]
    }

    /// In the virtual texture's cache, 130 KiB each.
    pub fn pages(self) -> u32 {
        [484, 1600, 4096][self as usize]
    }

    /// The most pixels that a page's texel spans.
    pub fn texel_pixels(self) -> f64 {
        [3.2, 1.7, 1.1][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Water {
    /// Lakes on flow, and the sea on ranges and on a map that reaches it.
    Auto,
    None,
    /// Metres.
    At(f64),
}

impl Water {
    /// Metres: far below any ground.
    const NO_LEVEL: f64 = -1e9;

    /// Whether the sea goes on beyond a grid's edge.
    pub fn surrounds(self, terrain: &Terrain) -> bool {
        self == Self::Auto && terrain.grid().is_some_and(|grid| grid.is_ringed_by_sea())
    }

    /// The level, and how many times deeper the water is taken to be than the ground says.
    pub fn on(self, terrain: &Terrain) -> (f64, f32) {
        match (self, &terrain.shape) {
            (Self::At(level), _) => (level, 1.0),
            (Self::Auto, Shape::Unbounded(land)) => (land.water_level(), 1.0),
            // Most elevation models give the sea a height of zero, and no depth.
            (Self::Auto, Shape::Grid(grid)) if let Some(level) = grid.sea_level() => (level + 0.5, 50.0),
            _ => (Self::NO_LEVEL, 1.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub quality: Quality,
    pub materials: Materials,
    pub blend: Blend,
    pub blend_depth: f64,
    pub water: Water,
    /// The share of the sky that they cover, roughly.
    pub clouds: f64,
    /// Metres. Without it, they lie a little over the highest summits.
    pub cloud_base: Option<f64>,
    /// How thickly it lies in the valleys at dawn.
    pub mist: f64,
    pub climate: Climate,
    /// The share of the picture's width and height that is drawn, and then scaled up.
    pub render_scale: f64,
    /// Whether water mirrors the land.
    pub reflections: bool,
    /// Whether distant forest has crowns.
    pub canopy: bool,
    /// Stops.
    pub exposure: f64,
    pub shadows: bool,
    pub detail: bool,
    pub parallax: bool,
    pub displacement: bool,
    /// Off only to time it: the shores stay as they are.
    pub water_surface: bool,
    /// On only to bake a texture: the ground's own colour, without light or air.
    pub albedo_only: bool,
    pub antialiasing: bool,
    pub show_pages: bool,
    pub plants: bool,
    pub grass: Grass,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            quality: Quality::Medium,
            materials: Materials::Virtual,
            blend: Blend::Height,
            blend_depth: 0.2,
            water: Water::Auto,
            clouds: 0.3,
            cloud_base: None,
            mist: 0.4,
            climate: Climate::default(),
            render_scale: 1.0,
            reflections: true,
            canopy: true,
            exposure: 0.0,
            shadows: true,
            detail: true,
            parallax: true,
            displacement: true,
            water_surface: true,
            albedo_only: false,
            antialiasing: true,
            show_pages: false,
            plants: true,
            grass: Grass::Auto,
        }
    }
}

impl Look {
    pub(super) fn check(&self) -> Result<()> {
        check_range("blend_depth", self.blend_depth, ranges::BLEND_DEPTH)?;
        check_range("clouds", self.clouds, ranges::CLOUDS)?;
        check_range("exposure", self.exposure, ranges::EXPOSURE)?;
        check_range("mist", self.mist, ranges::MIST)?;
        check_range("render_scale", self.render_scale, ranges::RENDER_SCALE)?;
        match self.water {
            Water::At(level) => check_range("water", level, ranges::HEIGHT),
            Water::Auto | Water::None => Ok(()),
        }
    }

    pub fn has_parallax(&self) -> bool {
        self.parallax && self.quality != Quality::Low
    }

    pub fn has_displacement(&self) -> bool {
        self.displacement && self.quality != Quality::Low
    }

    /// Metres. By default they keep clear of the summits, and of a camera that looks at those.
    pub fn cloud_base(&self, terrain: &Terrain) -> f64 {
        let [low, high] = terrain.usual_range();
        let usual = if self.has_cloud_volume() { (high + 900.0).max(low + 2400.0) } else { high + 2600.0 };
        self.cloud_base.unwrap_or(usual)
    }

    pub fn has_cloud_volume(&self) -> bool {
        self.clouds > 0.0 && self.quality != Quality::Low
    }

    pub fn has_mist(&self) -> bool {
        self.mist > 0.0 && self.quality != Quality::Low
    }

    pub fn has_reflections(&self) -> bool {
        self.reflections && self.quality != Quality::Low
    }

    pub fn has_canopy(&self) -> bool {
        self.canopy && self.quality != Quality::Low
    }

    pub fn has_antialiasing(&self) -> bool {
        self.antialiasing && self.quality != Quality::Low
    }
}
