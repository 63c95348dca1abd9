//! Finds a path's coarsest setting that stays within a bound.

use std::collections::VecDeque;

use anyhow::Result;

use super::Route;
use super::judge::{Judge, Verdict};
use super::probe::Probe;
use super::setup::{Renderers, Setup};
use crate::base::{Progress, interrupt};
use crate::render::Shortfall;
use crate::scene::{Lod, Path, Settings};

/// The search ends once a setting that passes and one that fails are this close; or the error and the bound are.
const RESOLUTION: f64 = 1.05;
const CLOSE_TO_BOUND: f64 = 1.025;
/// The least that the search steps by. Each further stride is three times as long, in logarithms.
const FIRST_STRIDE: f64 = 1.03;
/// Levels come in powers of two, so an error may stay as it is while the knob falls by almost this.
const STUCK_AFTER: f64 = 1.95;

/// One setup, tried on some frames.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub setup: Setup,
    pub verdict: Verdict,
    /// The mean per frame, as the driver counts them.
    pub triangles: Option<u64>,
    pub shortfall: Option<Shortfall>,
    /// The pose with the largest error.
    pub hardest: usize,
}

impl Trial {
    /// From trials of one setup on different frames.
    fn of_all(frames: &[Self]) -> Self {
        let triangles: Option<u64> = frames.iter().map(|frame| frame.triangles).sum();
        let worst = frames.iter().max_by(|a, b| a.verdict.tightest_bound().total_cmp(&b.verdict.tightest_bound()));
        Self {
            verdict: frames.iter().map(|frame| frame.verdict).fold(Verdict::default(), Verdict::and),
            triangles: triangles.map(|total| total / frames.len() as u64),
            shortfall: frames.iter().find_map(|frame| frame.shortfall),
            ..*worst.expect("a route has a frame")
        }
    }
}

pub struct Tuner<'a> {
    route: &'a Route,
    bound: f64,
    /// For each pose, made when first needed.
    judges: Vec<Option<Judge>>,
    /// The poses, with those first that have lately needed the finest settings.
    order: Vec<usize>,
}

/// The number that makes a path coarser as it rises, and the range in which to search.
fn knob(settings: &Settings, bound: f64) -> (f64, [f64; 2]) {
    match settings.lod() {
        Lod::Error => (settings.max_error, [(bound / 4.0).max(0.01), (bound * 16.0).min(1000.0)]),
        Lod::Edge => (settings.edge, [0.5, 512.0]),
        Lod::Distance => (settings.lod_range.recip(), [1.0 / 2048.0, 1.0]),
    }
}

fn with_knob(settings: Settings, value: f64) -> Settings {
    // Three digits, so that the setting can be typed back in.
    let round = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    match settings.lod() {
        Lod::Error => Settings { max_error: round(value), ..settings },
        Lod::Edge => Settings { edge: round(value), ..settings },
        Lod::Distance => Settings { lod_range: round(value.recip()), ..settings },
    }
}

impl<'a> Tuner<'a> {
    pub fn new(route: &'a Route, bound: f64) -> Self {
        Self {
            route,
            bound,
            judges: route.poses.iter().map(|_| None).collect(),
            order: (0..route.poses.len()).collect(),
        }
    }

    pub fn passes(&self, trial: &Trial) -> bool {
        trial.verdict.within(self.bound)
    }

    fn judge(&mut self, renderers: &mut Renderers, setup: Setup, pose: usize) -> Result<Trial> {
        interrupt::check()?;
        let (route, renderer) = (self.route, renderers.of(&setup)?);
        let spec = route.spec(&route.poses[pose], setup.settings.without_wire_stage()).ground_only();
        let frame = Probe::GeometryOnly.still(renderer, &spec)?;
        let depth = renderer.depth()?;
        let judge = self.judges[pose]
            .get_or_insert_with(|| Judge::new(&renderer.terrain, &route.spec(&route.poses[pose], route.base.settings)));

        let mut verdict = Verdict::of(&judge.pixels(&depth, self.bound));
        // Ground that is merely too coarse lies as deep as a hole would. Such a frame's holes go by its own error.
        if verdict.holes > 0 && verdict.tightest_bound() > self.bound {
            verdict = Verdict::of(&judge.pixels(&depth, verdict.error_px.max));
        }
        Ok(Trial {
            setup,
            verdict,
            triangles: frame.counters.map(|counters| counters.triangles),
            shortfall: frame.shortfall(),
            hardest: pose,
        })
    }

    /// On every pose, whatever the verdict.
    pub fn measure(&mut self, renderers: &mut Renderers, setup: Setup, progress: &Progress) -> Result<Trial> {
        progress.set_message(format!("measuring {} at {}", renderers.contender(&setup), renderers.options(&setup)));
        let mut frames = Vec::new();
        for pose in 0..self.order.len() {
            frames.push(self.judge(renderers, setup, pose)?);
            progress.set_share(frames.len() as f64 / self.order.len() as f64);
        }
        Ok(Trial::of_all(&frames))
    }

    /// Searches from `start`. A path that cannot reach the bound comes back at its finest useful setting.
    pub fn tune(&mut self, renderers: &mut Renderers, start: Setup, progress: &Progress) -> Result<Trial> {
        let best = self.tune_or_give_up(renderers, start, progress)?;
        if self.passes(&best) { Ok(best) } else { self.measure(renderers, best.setup, progress) }
    }

    /// Judging a frame is slow. So the search is on one frame alone, and the others only confirm what it finds. If one
    /// of them does not, the search goes on there. A trial that fails is of one frame.
    pub fn tune_or_give_up(&mut self, renderers: &mut Renderers, start: Setup, progress: &Progress) -> Result<Trial> {
        progress.set_message(format!("bringing {} to the bound", renderers.contender(&start)));
        let mut poses = VecDeque::from(self.order.clone());
        let mut passed = vec![self.tune_on(renderers, start, poses[0])?];
        let mut judged = 0.0;
        while self.passes(&passed[0]) && passed.len() < poses.len() {
            poses.rotate_left(1);
            let trial = self.judge(renderers, passed[0].setup, poses[0])?;
            if self.passes(&trial) {
                passed.push(trial);
            } else {
                passed = vec![self.search(renderers, trial)?];
                self.order.sort_by_key(|&pose| pose != poses[0]);
            }
            judged += 1.0;
            progress.set_share(judged / (judged + (poses.len() - passed.len()) as f64));
        }
        Ok(Trial::of_all(&passed))
    }

    /// For one pose alone.
    pub fn tune_on(&mut self, renderers: &mut Renderers, start: Setup, pose: usize) -> Result<Trial> {
        let (value, [finest, coarsest]) = knob(&start.settings, self.bound);
        let first =
            self.judge(renderers, start.with(with_knob(start.settings, value.clamp(finest, coarsest))), pose)?;
        self.search(renderers, first)
    }

    /// Error goes roughly with the knob, which gives each next guess.
    fn search(&mut self, renderers: &mut Renderers, mut trial: Trial) -> Result<Trial> {
        let (mut value, [finest, coarsest]) = knob(&trial.setup.settings, self.bound);
        let [mut passing, mut failing] = [None::<(f64, Trial)>; 2];
        let (mut stride, mut last_gain) = (FIRST_STRIDE, (value, trial.verdict));
        loop {
            let (_, best_so_far) = last_gain;
            if trial.verdict.holes < best_so_far.holes
                || trial.verdict.tightest_bound() < 0.98 * best_so_far.tightest_bound()
            {
                last_gain = (value, trial.verdict);
            }
            // Where the tessellator's limit or the cache is what holds a path back, finer settings gain nothing.
            let has_limit = trial.setup.settings.path == Path::Classic || trial.shortfall.is_some();
            let is_stuck = has_limit && last_gain.0 > STUCK_AFTER * value;
            let slack = self.bound / trial.verdict.tightest_bound();
            if self.passes(&trial) {
                passing = Some((value, trial));
                if slack < CLOSE_TO_BOUND {
                    return Ok(trial);
                }
            } else {
                failing = Some((value, trial));
            }
            let step = (0.99 * slack).clamp(0.5, 2.0);
            value = match (passing, failing) {
                (Some((good, _)), Some((bad, _))) if bad / good > RESOLUTION => {
                    let margin = (bad / good).powf(0.3);
                    (value * step).clamp(good * margin, bad / margin)
                }
                (Some((good, _)), None) if good < coarsest => (good * step.max(stride)).min(coarsest),
                (None, Some((bad, _))) if bad > finest && !is_stuck => (bad * step.min(stride.recip())).max(finest),
                _ => return Ok(passing.map_or(trial, |(_, best)| best)),
            };
            stride = stride.powi(3).min(2.0);
            trial = self.judge(renderers, trial.setup.with(with_knob(trial.setup.settings, value)), trial.hardest)?;
        }
    }
}
