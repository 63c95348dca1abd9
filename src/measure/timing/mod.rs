//! Times several ways of drawing the same frames against each other: `method.rs`, on a real device.

mod method;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::method::Device;
pub use self::method::Effort;
use super::probe::Probe;
use super::setup::{Renderers, Setup};
use super::stats::{mean, percentile, sorted};
use super::{Interval, Route};
use crate::base::{Progress, interrupt};
use crate::render::{CpuTimes, FILLING_PASSES, FrameReport, SELECTION};

/// A change in speed over a run that is worth a warning.
pub const DRIFT: f64 = 0.1;

pub type Variant = (Setup, Probe);
pub type Rounds = method::Rounds<FrameReport>;
pub type Timed = method::Timed<FrameReport>;

impl Timed {
    /// In a frame with one draw.
    pub fn pass_ms(&self, name: &str) -> f64 {
        self.detail.pass_ms(name) / if FILLING_PASSES.contains(&name) { 1.0 } else { self.draws as f64 }
    }

    pub fn geometry_ms(&self) -> f64 {
        self.pass_ms("geometry")
    }

    /// The geometry pass without its selection.
    pub fn draw_ms(&self) -> f64 {
        self.geometry_ms() - self.pass_ms(SELECTION)
    }
}

impl Rounds {
    pub fn frame_ms(&self) -> Interval {
        Interval::of(self.round_ms())
    }

    pub fn draw_ms(&self) -> Interval {
        Interval::of(self.means(Timed::draw_ms))
    }

    /// For each round.
    pub fn pass_rounds(&self, name: &str) -> Vec<f64> {
        self.means(|frame| frame.pass_ms(name))
    }

    pub fn pass_samples(&self, name: &str) -> Vec<f64> {
        self.samples(|frame| frame.pass_ms(name))
    }

    pub fn pass_ms(&self, name: &str) -> Interval {
        Interval::of(self.pass_rounds(name))
    }

    pub fn pass_names(&self) -> BTreeSet<&'static str> {
        self.frames().flat_map(|frame| &frame.detail.passes).map(|pass| pass.name).collect()
    }

    pub fn passes(&self) -> BTreeMap<String, Interval> {
        self.pass_names().into_iter().map(|name| (name.into(), self.pass_ms(name))).collect()
    }

    pub fn cpu_ms(&self, part: fn(&CpuTimes) -> Duration) -> Interval {
        Interval::of(self.means(|frame| part(&frame.detail.cpu).as_secs_f64() * 1e3))
    }

    /// From the end of one frame to the end of the next, so with any time in which the GPU waited for the CPU.
    pub fn sustained_ms(&self) -> Interval {
        Interval::of(self.means(|frame| frame.end_ms - frame.previous_end_ms))
    }

    /// The frame time at each pose.
    pub fn along_flight(&self) -> Vec<Interval> {
        let at = |pose: usize| self.0.iter().map(move |round| mean(round[pose].iter().map(|frame| frame.frame_ms)));
        (0..self.0[0].len()).map(|pose| Interval::of(at(pose))).collect()
    }

    /// If not, frames were drawn several times to keep the GPU busy, and say nothing of the CPU's pace.
    pub fn is_as_in_use(&self) -> bool {
        self.frames().all(|frame| frame.draws == 1)
    }
}

struct RealDevice<'a> {
    renderers: &'a mut Renderers,
    route: &'a Route,
    variants: &'a [Variant],
    /// The setup and the draws of each frame since the last `finish`.
    queued: Vec<(Setup, usize)>,
    started: Instant,
}

impl Device for RealDevice<'_> {
    type Detail = FrameReport;

    fn has_power_states(&self) -> bool {
        // The CPU, which draws for a software device, is never idle here.
        !self.renderers.gpu.adapter.is_software()
    }

    fn load(&mut self, pose: usize) -> Result<()> {
        let mut loaded = Vec::new();
        for (setup, _) in self.variants {
            if !loaded.contains(setup) {
                interrupt::check()?;
                let renderer = self.renderers.of(setup)?;
                renderer.settle(&self.route.spec(&self.route.poses[pose], setup.settings))?;
                renderer.take_reports();
                loaded.push(*setup);
            }
        }
        Ok(())
    }

    fn submit(&mut self, pose: usize, variant: usize, draws: usize) -> Result<()> {
        let (setup, probe) = self.variants[variant];
        let renderer = self.renderers.of(&setup)?;
        let commands = probe.record(renderer, &self.route.spec(&self.route.poses[pose], setup.settings), draws)?;
        self.queued.push((setup, draws));
        renderer.submit_frame(commands)
    }

    fn finish(&mut self) -> Result<Vec<Timed>> {
        let mut reports = Vec::new();
        for (setup, _) in &self.queued {
            let renderer = self.renderers.of(setup)?;
            renderer.wait()?;
            reports.extend(renderer.take_reports());
        }
        // They come from several renderers.
        reports.sort_by_key(|report| report.started);

        let mut frames: Vec<Timed> = Vec::new();
        for (report, (_, draws)) in reports.into_iter().zip(self.queued.drain(..)) {
            let device = &self.renderers.gpu.adapter.name;
            ensure!(!report.passes.is_empty(), "{device} has no timestamp queries, so it cannot be timed");
            let start_ms = report.passes[0].start_ms;
            let filling_ms: f64 = FILLING_PASSES.iter().map(|name| report.pass_ms(name)).sum();
            frames.push(Timed {
                draws,
                frame_ms: filling_ms + (report.frame_ms() - filling_ms) / draws as f64,
                cpu_ms: (report.cpu.selection + report.cpu.recording).as_secs_f64() * 1e3,
                // The clock may have wrapped around in between.
                previous_end_ms: frames.last().map_or(start_ms, |before| before.end_ms.min(start_ms)),
                end_ms: start_ms + report.frame_ms(),
                detail: report,
            });
        }
        Ok(frames)
    }

    fn now_ms(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1e3
    }
}

/// For each variant, the rounds that were finished; and why there are no more, if the run was cut short.
pub fn time_until_stopped(
    renderers: &mut Renderers,
    route: &Route,
    variants: &[Variant],
    effort: Effort,
    progress: &Progress,
) -> (Vec<Rounds>, Result<()>) {
    let mut device = RealDevice { renderers, route, variants, queued: Vec::new(), started: Instant::now() };
    let mut timings = Vec::new();
    let outcome = method::time(&mut device, [route.poses.len(), variants.len()], effort, progress, &mut timings);
    (timings, outcome)
}

/// An entry for each variant.
pub fn time(
    renderers: &mut Renderers,
    route: &Route,
    variants: &[Variant],
    effort: Effort,
    progress: &Progress,
) -> Result<Vec<Rounds>> {
    let (timings, outcome) = time_until_stopped(renderers, route, variants, effort, progress);
    outcome.map(|()| timings)
}

/// The setups' frames with one draw each, if `timings` had to have more.
pub fn time_as_in_use(
    renderers: &mut Renderers,
    route: &Route,
    setups: &[Setup],
    timings: &[Rounds],
    effort: Effort,
    progress: &Progress,
) -> Result<Option<Vec<Rounds>>> {
    if timings[..setups.len()].iter().all(Rounds::is_as_in_use) {
        return Ok(None);
    }
    progress.set_message("timing frames back to back");
    let variants = Vec::from_iter(setups.iter().map(|&setup| (setup, Probe::Whole)));
    time(renderers, route, &variants, Effort { as_in_use: true, ..effort.brief(0.0) }, progress).map(Some)
}

/// What casts doubt on these timings.
pub fn warnings(timings: &[Rounds]) -> Vec<String> {
    let each = Vec::from_iter(timings.iter().map(Rounds::round_ms));
    let totals = Vec::from_iter((0..each[0].len()).map(|round| each.iter().map(|round_ms| round_ms[round]).sum()));
    let mut warnings = Vec::from_iter(drift_warning(&totals));
    if timings.iter().flat_map(Rounds::frames).any(|frame| frame.detail.cache.misses > 0) {
        warnings.push(
            "the paths' tiles do not fit the cache together, so some loaded while timed; raise --cache-tiles".into(),
        );
    }
    warnings
}

/// A warning if the last third of the rounds ran at another speed than the first.
fn drift_warning(per_round: &[f64]) -> Option<String> {
    let third = per_round.len() / 3;
    let [early, late] = [&per_round[..third], &per_round[per_round.len() - third..]]
        .map(|part| percentile(&sorted(part.iter().copied()), 50.0));
    (third > 0 && (late / early).ln().abs() > DRIFT.ln_1p()).then(|| {
        format!(
            "times drifted by {:+.0}% during the run, as they do when a GPU's clock changes. Ratios suffer less than times; \
             lock the clocks, or close other programs",
            100.0 * (late / early - 1.0)
        )
    })
}

#[test]
fn drift_is_a_trend_and_not_an_outlier() {
    assert!(drift_warning(&[10.0, 10.1, 9.9, 10.5, 11.0, 11.5, 12.0, 12.1, 11.9]).unwrap().contains("+20%"));
    assert_eq!(drift_warning(&[10.0, 30.0, 9.9, 10.2, 10.0, 10.1, 10.0, 10.3, 25.0]), None);
    assert_eq!(drift_warning(&[1.0, 5.0]), None);
}
