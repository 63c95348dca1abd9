//! The settings of the natural style.

use super::settings::choice;

choice! {
    Materials {
        /// Baked into the pages of a virtual texture
        Virtual,
        /// Blended anew for every pixel: the slow reference
        Direct,
    }
}

choice! {
    /// The order is that of the `BLEND_` constants.
    Blend {
        /// Layers within --blend-depth of the highest share the pixel
        Height,
        /// By their weights alone
        Linear,
        /// The highest layer wins
        Highest,
    }
}

choice! {
    Quality {
        /// For integrated GPUs: coarser pages, and no parallax or anti-aliasing
        Low,
        Medium,
        /// Sharper pages, and more of them
        High,
    }
}

impl Quality {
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
    /// Lakes on flow, and the sea on a map that reaches it.
    Auto,
    None,
    /// Metres.
    At(f64),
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
    /// Stops.
    pub exposure: f64,
    pub shadows: bool,
    pub detail: bool,
    pub parallax: bool,
    pub antialiasing: bool,
    pub show_pages: bool,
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
            exposure: 0.0,
            shadows: true,
            detail: true,
            parallax: true,
            antialiasing: true,
            show_pages: false,
        }
    }
}

impl Look {
    pub fn has_parallax(&self) -> bool {
        self.parallax && self.quality != Quality::Low
    }

    pub fn has_antialiasing(&self) -> bool {
        self.antialiasing && self.quality != Quality::Low
    }
}
