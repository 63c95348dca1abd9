//! What painting costs a frame: a brush circles in the middle of the view, against the same view left alone.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, Vec3Swizzles};
use serde::Serialize;

use super::Interval;
use super::stats::{percentile, sorted};
use crate::base::{Progress, interrupt};
use crate::plants::painting::{Dab, MapName};
use crate::render::{FrameSpec, Offscreen};
use crate::scene::History;

const FRAMES: usize = 100;
/// The figures are those of the middle one by its slowest frames, so that one hiccup of the machine does not decide.
const STROKES: usize = 3;
/// Metres.
const BRUSH_RADIUS: f64 = 30.0;

/// Frames are timed by the wall clock and run one at a time, so that placement counts on whichever queue it runs.
#[derive(Serialize)]
pub struct PaintingCost {
    pub frames: usize,
    pub median_ms: f64,
    pub p99_ms: f64,
    /// With nothing painted.
    pub resting_median_ms: f64,
    /// On the CPU: changing the map, and finding what to place again.
    pub dab_ms: Interval,
    pub plots_per_dab: usize,
    /// From one dab to the first frame that shows all of its plants.
    pub frames_to_follow: usize,
}

/// It paints the first community, and takes that back.
pub fn painting(renderer: &mut Offscreen, spec: &FrameSpec, progress: &Progress) -> Result<PaintingCost> {
    let (content, camera) = (Arc::clone(&renderer.content), spec.camera);
    let community = match content.stored.communities(spec.settings.look.climate.biome).first() {
        Some(first) if spec.settings.has_plants() => first,
        _ => anyhow::bail!("--painting needs the natural style, with plants"),
    };
    renderer.still(spec)?;
    let middle = renderer
        .terrain
        .hit(
            camera.eye,
            camera.forward(),
            spec.settings.view_distance,
            spec.settings.curvature.on(&renderer.terrain),
            true,
        )
        .context("--painting needs ground in the middle of the view")?;
    let (name, mut history, mut dabs) =
        (MapName { community: community.name.clone(), species: None }, History::default(), Vec::new());
    progress.set_message("painting");
    progress.set_position(0);
    progress.set_length(((STROKES + 1) * FRAMES) as u64);
    let mut frame = |step: Option<usize>| {
        interrupt::check()?;
        let started = Instant::now();
        if let Some(step) = step {
            let middle = middle.xy() + DVec2::from_angle(0.1 * step as f64) * 3.0 * BRUSH_RADIUS;
            let dab =
                Dab { middle, radius: BRUSH_RADIUS, strength: 1.0, falloff: 0.5, value: Some((step / 20 % 2) as f32) };
            history.dab(&mut content.painting_mut(), &name, dab)?;
            renderer.repaint(&name.community, dab.region());
            dabs.push(started.elapsed().as_secs_f64() * 1e3);
        }
        let plants = renderer.draw_and_wait(spec)?.plants;
        progress.advance(1);
        anyhow::Ok((started.elapsed().as_secs_f64() * 1e3, plants))
    };

    let mut resting = (0..FRAMES / 4).map(|_| Ok(frame(None)?.0)).collect::<Result<Vec<_>>>()?;
    let mut stroke =
        || anyhow::Ok(sorted((0..FRAMES).map(|step| Ok(frame(Some(step))?.0)).collect::<Result<Vec<_>>>()?));
    let mut strokes = (0..STROKES).map(|_| stroke()).collect::<Result<Vec<_>>>()?;
    strokes.sort_by(|a, b| percentile(a, 99.0).total_cmp(&percentile(b, 99.0)));
    let painted = &strokes[STROKES / 2];
    while frame(None)?.1.plots_waiting > 0 {}
    resting.extend((0..FRAMES / 4).map(|_| Ok(frame(None)?.0)).collect::<Result<Vec<_>>>()?);
    let mut following = vec![frame(Some(0))?.1];
    while following.last().is_some_and(|plants| plants.plots_waiting > 0) {
        following.push(frame(None)?.1);
    }
    let plots_per_dab = following.iter().map(|plants| plants.plots_placed).sum();
    ensure!(plots_per_dab > 0, "--painting needs the middle of the view within the plants' range. Move closer");
    let repainted = history.step(&mut content.painting_mut(), &renderer.terrain, true)?;
    for (community, region) in repainted {
        renderer.repaint(&community, region);
    }
    Ok(PaintingCost {
        frames: FRAMES,
        median_ms: percentile(painted, 50.0),
        p99_ms: percentile(painted, 99.0),
        resting_median_ms: Interval::of(resting).median,
        dab_ms: Interval::of(dabs),
        plots_per_dab,
        frames_to_follow: following.len(),
    })
}
