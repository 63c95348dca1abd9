//! What loading costs a frame: a flight flown as the window would, against the same views fully loaded.

use anyhow::Result;
use serde::Serialize;

use super::stats::{percentile, sorted};
use super::{Interval, Route};
use crate::base::{Progress, interrupt};
use crate::gpu::Stalls;
use crate::render::{FrameReport, Offscreen, SRGB};

/// Of each flight.
pub const STREAMED_STEPS: usize = 600;
/// The two alternate in stretches of this many frames, so that a drifting clock slows both alike.
const STRETCH: usize = 20;
const MOST_ROUNDS: usize = 3;

#[derive(Serialize)]
pub struct Streaming {
    pub frames: usize,
    pub frames_that_fill_tiles: usize,
    pub median_ms: f64,
    pub p99_ms: f64,
    pub loaded_median_ms: f64,
    /// How much of the tail is the views' own, or noise.
    pub loaded_p99_ms: f64,
    /// Selecting and recording, with the device idle so that a software one does not compete for the CPU.
    pub cpu_ms: Interval,
    /// The same straight after a frame that drew nothing. A software device empties the CPU's caches; a GPU does not.
    pub cpu_warm_ms: Interval,
    pub stalls: Stalls,
    /// Each step's time is its median over this many flights: a hitch from loading comes back, and noise does not.
    pub rounds: usize,
    /// Over single frames, noise and all.
    pub single_p99_ms: f64,
}

pub fn streaming(loaded: &mut Offscreen, route: &Route, rounds: usize, progress: &Progress) -> Result<Streaming> {
    let rounds = rounds.min(MOST_ROUNDS);
    let (mut flown, mut settled, mut stalls) = (Vec::new(), Vec::new(), Stalls::default());
    let (mut warm, cpu_ms) =
        (Vec::new(), |frame: &FrameReport| (frame.cpu.selection + frame.cpu.recording).as_secs_f64() * 1e3);
    progress.set_message("flying while tiles load");
    progress.set_position(0);
    let steps: usize = route.flights.iter().map(|flight| flight.cameras.len().min(STREAMED_STEPS)).sum();
    progress.set_length((rounds * steps) as u64);
    for flight in (0..rounds).flat_map(|_| &route.flights) {
        let mut flying = Offscreen::new(&loaded.gpu, &loaded.terrain, &loaded.content, SRGB)?;
        let specs = Vec::from_iter(route.steps(flight).take(STREAMED_STEPS));
        flying.still(&specs[0])?;
        for stretch in specs.chunks(STRETCH) {
            interrupt::check()?;
            let before = flying.gpu.stalls();
            for spec in stretch {
                flown.push(flying.draw_and_wait(spec)?);
            }
            stalls = stalls.plus(flying.gpu.stalls(), before);
            for spec in stretch {
                loaded.settle(spec)?;
                settled.push(loaded.draw_and_wait(spec)?);
                warm.extend(settled.last().map(cpu_ms));
            }
            progress.advance(stretch.len() as u64);
        }
    }
    let [times, loaded_times] = [&flown, &settled].map(|frames| {
        sorted(
            (0..steps).map(|step| Interval::of(frames[step..].iter().step_by(steps).map(FrameReport::frame_ms)).median),
        )
    });
    Ok(Streaming {
        frames: steps,
        frames_that_fill_tiles: flown.iter().filter(|frame| frame.tiles_filled > 0).count() / rounds,
        rounds,
        single_p99_ms: percentile(&sorted(flown.iter().map(FrameReport::frame_ms)), 99.0),
        median_ms: percentile(&times, 50.0),
        p99_ms: percentile(&times, 99.0),
        loaded_median_ms: percentile(&loaded_times, 50.0),
        loaded_p99_ms: percentile(&loaded_times, 99.0),
        cpu_ms: Interval::of(flown.iter().map(cpu_ms)),
        cpu_warm_ms: Interval::of(warm),
        stalls,
    })
}
