//! The options of the natural style.

use super::options::overlay;
use super::values::{Switch, number};
use crate::plants::{Biome, Season};
use crate::scene::{Blend, Grass, Look, Materials, Quality, Water, parse, ranges};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Natural style")]
pub struct LookOptions {
    /// The materials and the plants [default: alpine]
    #[arg(long)]
    biome: Option<Biome>,
    /// Colours the leaves and the grass, and moves the snow [default: summer]
    #[arg(long)]
    season: Option<Season>,
    /// The height above which snow lies [default: by the biome, the season and the terrain's range]
    #[arg(long, value_name = "M", value_parser = number(ranges::HEIGHT))]
    snow_line: Option<f64>,
    /// The height at which trees end [default: by the biome and the terrain's range]
    #[arg(long, value_name = "M", value_parser = number(ranges::HEIGHT))]
    tree_line: Option<f64>,
    /// Draw this share of the width and the height, from 0.25 to 1, and scale up over several frames [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = number(ranges::RENDER_SCALE))]
    render_scale: Option<f64>,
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
    #[arg(long, value_name = "D", value_parser = number(ranges::BLEND_DEPTH))]
    blend_depth: Option<f64>,
    /// Its level in metres, `none`, or `auto`: lakes on flow, and the sea where the land reaches it [default: auto]
    #[arg(long, value_name = "LEVEL", value_parser = parse::water)]
    water: Option<Water>,
    /// Cloud cover, from 0 to 1 [default: 0.3]
    #[arg(long, value_name = "SHARE", value_parser = number(ranges::CLOUDS))]
    clouds: Option<f64>,
    /// The height of the clouds' undersides [default: 900 m over the summits]
    #[arg(long, value_name = "M", value_parser = number(ranges::HEIGHT))]
    cloud_base: Option<f64>,
    /// Mist in the valleys from night to mid-morning, from 0 to 1 [default: 0.4]
    #[arg(long, value_name = "SHARE", value_parser = number(ranges::MIST))]
    mist: Option<f64>,
    /// Stops to add to the automatic exposure [default: 0]
    #[arg(long, value_name = "EV", value_parser = number(ranges::EXPOSURE))]
    exposure: Option<f64>,
    /// The land casts no shadows and hides no sky
    #[arg(long, switch())]
    no_shadows: Option<bool>,
    /// No crags, gullies or strata finer than the elevation data
    #[arg(long, switch())]
    no_detail: Option<bool>,
    /// Textures lie flat, even close up
    #[arg(long, switch())]
    no_parallax: Option<bool>,
    /// The layers' heights do not move the vertices of tess and mesh
    #[arg(long, switch())]
    no_displacement: Option<bool>,
    /// Leave the steps in edges, and the shimmer in foliage
    #[arg(long, switch())]
    no_antialiasing: Option<bool>,
    /// Water mirrors the sky, but not the land
    #[arg(long, switch())]
    no_reflections: Option<bool>,
    /// Distant forest lies flat, without crowns
    #[arg(long, switch())]
    no_canopy: Option<bool>,
    /// No trees, shrubs or rocks. Forests remain as a tint of the ground
    #[arg(long, switch())]
    no_plants: Option<bool>,
    /// What grows the blades of grass [default: auto]
    #[arg(long)]
    grass: Option<Grass>,
    /// Outline the virtual texture's pages, coloured by level
    #[arg(long, switch())]
    show_pages: Option<bool>,
}

impl LookOptions {
    pub fn overlay(&self, look: &mut Look) {
        overlay!(look, self: quality, materials, blend, blend_depth, water, clouds, exposure, grass, show_pages);
        overlay!(look, self: shadows = !no_shadows, detail = !no_detail, parallax = !no_parallax, plants = !no_plants);
        overlay!(look, self: displacement = !no_displacement, antialiasing = !no_antialiasing);
        overlay!(look, self: reflections = !no_reflections, canopy = !no_canopy);
        overlay!(look, self: cloud_base, mist, render_scale);
        overlay!(look.climate, self: biome, season, snow_line, tree_line);
    }
}
