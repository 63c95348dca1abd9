//! The steps that draw what a scene lays on the ground, or cuts into it.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, Vec3Swizzles};

use super::bench::{Bench, Pixels, SIZE, bare, barren, every_pixel, overhead, ray};
use super::specimens::Specimen;
use super::{Step, judged};
use crate::render::FrameSpec;
use crate::scene::{Look, Materials, Path};
use crate::terrain::{Play, Soil};

pub fn steps() -> Vec<Step> {
    vec![
        Step::new("springs", springs),
        Step::new("layers", layers),
        Step::new("marks", marks),
        Step::new("openings", openings),
        Step::new("overlay", overlay),
    ]
}

/// The column and row of a place, in a picture from [`overhead`].
fn pixel_of(place: [f64; 2], pixel: f64) -> (usize, usize) {
    let [x, y] = (SIZE.as_dvec2() / 2.0 + DVec2::new(place[0], -place[1]) / pixel).as_usizevec2().to_array();
    (x, y)
}

/// A name for a colour that leaves no doubt.
fn hue(picture: &Pixels, (x, y): (usize, usize)) -> &'static str {
    let [red, green, blue, _] = picture.at(x, y).map(i32::from);
    let (least, most) = (red.min(green).min(blue), red.max(green).max(blue));
    match () {
        () if least > 170 => "white",
        () if most - least < 25 => "grey",
        () if red > 2 * green.max(blue) => "red",
        () if green > 2 * red.max(blue) => "green",
        () if blue > 2 * red.max(green) => "blue",
        () if red.min(blue) > 2 * green => "magenta",
        () => "another colour",
    }
}

/// An impact makes a dent with a rim, which turf then evens out.
fn springs(bench: &mut Bench) -> Result<String> {
    bench.on(Specimen::Scree)?.play = Some(Arc::new(Play::impact(DVec2::ZERO, 2.0, Soil::Turf, 0.0)));
    let spec = FrameSpec::new(bare(bench.runnable(&[Path::Tess, Path::Cdlod], false)?[0]), overhead(0.08), SIZE);
    let mut extremes = |seconds: f64, name| {
        let (_, depth) = bench.draw(name, Specimen::Scree, &FrameSpec { seconds, ..spec })?;
        let heights = depth.values.iter().map(|depth| spec.camera.eye.z as f32 - depth);
        anyhow::Ok(heights.fold([0f32; 2], |[low, high], height| [low.min(height), high.max(height)]))
    };
    let (struck, later) = (extremes(0.2, "struck"), extremes(3.0, "later"));
    bench.on(Specimen::Scree)?.play = None;
    let ([dent, rim], [low, high]) = (struck?, later?);
    judged(
        (-1.5..-0.7).contains(&dent) && (0.2..0.6).contains(&rim) && high - low < 0.02,
        format!("an impact leaves the ground from {dent:.2} to {rim:.2} m, and {:.3} m of that remains", high - low),
    )
}

/// A scene's own textures, by rules, by a splat map and by a drape.
fn layers(bench: &mut Bench) -> Result<String> {
    const PIXEL: f64 = 2.0;
    const EXPECTED: [&str; 3] = ["blue", "red", "green"];
    for (materials, name) in [(Materials::Virtual, "virtual"), (Materials::Direct, "direct")] {
        let picture = bench.picture(
            name,
            Specimen::Painted,
            &bench.natural(Look { materials, ..barren() }, 12.0, overhead(PIXEL)),
        )?;
        let hues = [[0.0, 60.0], [-60.0, -60.0], [60.0, -60.0]].map(|place| hue(&picture, pixel_of(place, PIXEL)));
        judged(
            hues == EXPECTED,
            format!("{name} materials show {}, in place of {}", hues.join(", "), EXPECTED.join(", ")),
        )?;
    }
    Ok("a splat map, a rule and a drape each colour their own part".into())
}

fn marks(bench: &mut Bench) -> Result<String> {
    const PIXEL: f64 = 0.2;
    let spec = bench.natural(Look { displacement: false, ..barren() }, 12.0, overhead(PIXEL));
    let (picture, depth) = bench.draw("marked", Specimen::Marked, &spec)?;
    let [road, decal, coat] =
        [[-12.0, 1.5], [-10.0, 7.0], [10.0, 8.0]].map(|place| hue(&picture, pixel_of(place, PIXEL)));
    let (x, y) = pixel_of([10.4, -7.4], PIXEL);
    let object = spec.camera.eye.z as f32 - depth.at(x, y);
    judged(
        [road, decal, coat] == ["grey", "red", "white"] && object > 0.5,
        format!("a grey road is {road}, a red decal {decal}, a coat of snow {coat}, and an object {object:.1} m tall"),
    )
}

/// A round hole shows nothing, and a shaft shows its floor.
fn openings(bench: &mut Bench) -> Result<String> {
    const PIXEL: f64 = 1.0;
    let paths = bench.runnable(&[Path::Tess, Path::Mesh, Path::Cdlod, Path::Bintree, Path::Tin], false)?;
    for &path in &paths {
        let spec = FrameSpec::new(bare(path), overhead(PIXEL), SIZE);
        let ((_, depth), eye) = (bench.draw(path, Specimen::Opened, &spec)?, spec.camera.eye);
        let is_wrong = |&(x, y): &(usize, usize)| {
            let outside = (ray(&spec, x, y).xy() * eye.z).distance(DVec2::new(-40.0, 4.0)) - 15.0;
            outside.abs() > PIXEL && depth.at(x, y).is_finite() != (outside > 0.0)
        };
        let (wrong, (x, y)) = (every_pixel().filter(is_wrong).count(), pixel_of([33.0, 0.0], PIXEL));
        let floor = f64::from(depth.at(x, y)) - eye.z;
        let finding =
            format!("on {path}, {wrong} pixels are wrongly open or shut, and a shaft of 22 m is {floor:.1} m deep");
        judged(wrong == 0 && (18.0..24.0).contains(&floor), finding)?;
    }
    Ok(format!("a hole and a cave have their shapes on {} paths", paths.len()))
}

fn overlay(bench: &mut Bench) -> Result<String> {
    let spec = FrameSpec::new(bare(Path::Cdlod), overhead(100.0), SIZE);
    let picture = bench.picture("track", Specimen::Tracked, &spec)?;
    let (on_line, astray): (Vec<_>, Vec<_>) = every_pixel()
        .filter(|&at| hue(&picture, at) == "magenta")
        .partition(|&(_, y)| y.abs_diff(SIZE.y as usize / 2) <= 4);
    let (width, astray) = (on_line.len() as f64 / f64::from(SIZE.x), astray.len());
    judged(
        (3.0..=7.0).contains(&width) && astray == 0,
        format!("a line of 5 pixels is {width:.1} wide, with {astray} pixels astray"),
    )
}
