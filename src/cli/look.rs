//! The options of the natural style.

use super::options::overlay;
use super::values::{Switch, number};
use crate::scene::{Blend, Grass, Look, Materials, Quality, Water};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Natural style")]
pub struct LookOptions {
    /// Trades sharpness for time and memory [default: medium]
    #[arg(long)]
    quality: Option<Quality>,
    /// Where the layers are blended [default: virtual]
    #[arg(long)]
    materials: Option<Materials>,
    /// How layers meet [default: height]
    #[arg(long)]
    blend: Option<Blend>,
    /// For --blend height, from 0.01 to 2 [default: 0.2]
    #[arg(long, value_name = "D", value_parser = number(0.01..=2.0))]
    blend_depth: Option<f64>,
    /// Its level in metres, `none`, or `auto`: lakes on flow, and the sea on a map that reaches it [default: auto]
    #[arg(long, value_name = "LEVEL", value_parser = water)]
    water: Option<Water>,
    /// Cloud cover, from 0 to 1 [default: 0.3]
    #[arg(long, value_name = "SHARE", value_parser = number(0.0..=1.0))]
    clouds: Option<f64>,
    /// Stops to add to the automatic exposure [default: 0]
    #[arg(long, value_name = "EV", value_parser = number(-8.0..=8.0))]
    exposure: Option<f64>,
    /// The land casts no shadows and hides no sky
    #[arg(long, switch())]
    no_shadows: bool,
    /// No crags or gullies finer than the elevation data
    #[arg(long, switch())]
    no_detail: bool,
    /// Textures lie flat, even close up
    #[arg(long, switch())]
    no_parallax: bool,
    /// The layers' heights do not move the vertices of tess and mesh
    #[arg(long, switch())]
    no_displacement: bool,
    /// Leave the steps in silhouettes
    #[arg(long, switch())]
    no_antialiasing: bool,
    /// No trees, shrubs or rocks. Forests remain as a tint of the ground
    #[arg(long, switch())]
    no_plants: bool,
    /// What grows the blades of grass [default: auto]
    #[arg(long)]
    grass: Option<Grass>,
    /// Outline the virtual texture's pages, coloured by level
    #[arg(long, switch())]
    show_pages: bool,
}

pub fn water(text: &str) -> Result<Water, String> {
    match text {
        "auto" => Ok(Water::Auto),
        "none" => Ok(Water::None),
        _ => text
            .parse()
            .ok()
            .filter(|level: &f64| level.abs() <= 1e7)
            .map(Water::At)
            .ok_or_else(|| "expected metres, `none` or `auto`".into()),
    }
}

impl LookOptions {
    pub fn look(&self) -> Look {
        let mut look = Look {
            shadows: !self.no_shadows,
            detail: !self.no_detail,
            parallax: !self.no_parallax,
            displacement: !self.no_displacement,
            antialiasing: !self.no_antialiasing,
            plants: !self.no_plants,
            show_pages: self.show_pages,
            ..Default::default()
        };
        overlay!(look, self: quality, materials, blend, blend_depth, water, clouds, exposure, grass);
        look
    }
}
