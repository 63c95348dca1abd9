//! Pictures to drape over the ground, as rasters whose samples are packed colours.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::USizeVec2;

use super::file::Member;
use super::warp::{self, Affine, Samples};
use super::{Crs, Encoding, Georeference, Raster, ReadOptions};

/// The stored value that is shown as white. Satellites use 12 of a file's 16 bits, or reflectances far under 1, and
/// such a picture is stretched until its brightest parts are white.
fn white_point(mut brightness: Raster) -> Result<f32> {
    const SAMPLES_ACROSS: usize = 512;
    let USizeVec2 { x: width, y: height } = brightness.size;
    let (mut rows, mut row, mut samples) = (brightness.take_rows()()?, vec![0.0; width], Vec::new());
    for y in 0..height {
        rows(&mut row)?;
        if y % height.div_ceil(SAMPLES_ACROSS) == 0 {
            samples.extend(row.iter().step_by(width.div_ceil(SAMPLES_ACROSS)).filter(|&&value| value > 0.0));
        }
    }
    samples.sort_by(f32::total_cmp);
    let brightest = samples.get(samples.len() * 995 / 1000).copied().unwrap_or(1.0);
    let full_scale = [1.0, 255.0, 65_535.0].into_iter().find(|&scale| (scale / 2.0..scale * 1.05).contains(&brightest));
    Ok(full_scale.unwrap_or(brightest))
}

pub fn open_picture(path: &Path, options: &ReadOptions) -> Result<Raster> {
    let (file, options) = (Member::plain(path), options.clone());
    let open = move |encoding| file.open(&ReadOptions { encoding: Some(encoding), ..options.clone() });
    let mut raster = open(Encoding::Colour { white: 255.0 })?;
    ensure!(!["hgt", "asc", "exr", "r16", "r32", "raw"].contains(&&*super::extension(path)), "it holds no colours");
    if raster.bits > 8 {
        raster.rows = Box::new(move || {
            let white = white_point(open(Encoding::Brightness)?)?;
            open(Encoding::Colour { white })?.take_rows()()
        });
    }
    Ok(raster)
}

/// Warps a picture that lies on another map than `crs`. One that names no map is taken to share it.
pub fn picture_on_map(picture: Raster, crs: &Crs) -> Result<Raster> {
    let Some(own) = picture.georeference.clone().filter(|own| !own.shares_map_with(picture.size, crs)) else {
        return Ok(picture);
    };
    if own.crs.name().is_none() && crs.unit != super::MapUnit::Degrees {
        return Ok(Raster { georeference: Some(Georeference { crs: crs.clone(), ..own }), ..picture });
    }
    let (affine, why) = (Affine::of(&own), "it is in another coordinate system than the terrain");
    let (place, size) = warp::fitting_grid(&affine, picture.size, crs)
        .with_context(|| format!("{why}, and one of the two is not known. Give it a region"))?;
    warp::onto(picture, affine, Samples::Colours, place, size, why)
}
