//! Estimates what each stage of the geometry pass costs.
//!
//! Timestamps cannot see inside a draw. So the pass is timed again and again, cut off after one stage
//! more each time, and a stage costs the difference. The cuts are made by uniforms, which no compiler
//! can see through: see [`Probe`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Interval;
use super::probe::Probe;
use super::setup::Setup;
use super::stats::mean;
use super::timing::{Rounds, Timed, Variant};
use crate::render::{SELECTION, stages};

/// In the order in which they run. Those on one line do the same job in different paths.
pub const STAGES: [&[&str]; 6] = [
    &["setup"],
    &["selection", "bisection", "seams"],
    &["control", "task"],
    &["evaluation", "mesh", "vertex"],
    &["geometry_shader"],
    &["rasterisation"],
];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stage {
    #[serde(flatten)]
    pub ms: Interval,
    /// Always true: it is a difference of timings, not a timing.
    pub estimate: bool,
    /// The interval includes zero.
    pub lost_in_noise: bool,
}

pub type Stages = BTreeMap<String, Stage>;

pub fn in_order(stages: &Stages) -> impl Iterator<Item = (&'static str, &Stage)> {
    STAGES.into_iter().flatten().filter_map(|&name| Some((name, stages.get(name)?)))
}

/// The frames to time beside the whole one, each with the last stage that it has.
pub fn cuts(setup: Setup) -> Vec<(&'static str, Variant)> {
    let (stages, settings) = (stages(setup.settings.path), setup.settings);
    let wire = if settings.has_wire_stage() { stages.wire } else { None };
    let before = if wire.is_some() { setup.with(settings.without_wire_stage()) } else { setup };
    let mut cuts = vec![("setup", (before, Probe::DrawNothing))];
    if let Some(levels) = stages.amplification {
        cuts.push((levels, (before, Probe::StopAfterLevels)));
    }
    cuts.push((stages.vertices, (before, Probe::StopBeforeRaster)));
    if let Some(wire) = wire {
        cuts.push((wire, (setup, Probe::StopBeforeRaster)));
    }
    cuts
}

/// The geometry pass's time up to the end of each stage.
pub struct Cumulative {
    /// In order, each with its [`Rounds::samples`].
    ends: Vec<(&'static str, Vec<f64>)>,
    poses: usize,
}

impl Cumulative {
    /// `cut` has the timings of the setup's [`cuts`], from the same rounds as `whole`.
    pub fn new(setup: Setup, whole: &Rounds, cut: &[Rounds]) -> Self {
        // Selection has timestamps of its own, so the cuts count only their draws.
        let selection = whole.pass_samples(SELECTION);
        let with_selection = |timing: &Rounds| {
            let draws = timing.samples(Timed::draw_ms);
            Vec::from_iter(draws.iter().zip(&selection).map(|(draw, selection)| draw + selection))
        };
        let mut ends = vec![("setup", cut[0].pass_samples("geometry"))];
        if let Some(name) = stages(setup.settings.path).selection {
            ends.push((name, with_selection(&cut[0])));
        }
        for ((name, _), timing) in cuts(setup).into_iter().zip(cut).skip(1) {
            ends.push((name, with_selection(timing)));
        }
        ends.push(("rasterisation", whole.pass_samples("geometry")));
        Self { ends, poses: whole.0[0].len() }
    }

    /// Each stage's own time in each sample. Noise may make one negative.
    pub fn by_sample(&self) -> Vec<(&'static str, Vec<f64>)> {
        let mut stages = self.ends.clone();
        for ((_, own), (_, before)) in stages[1..].iter_mut().zip(&self.ends) {
            own.iter_mut().zip(before).for_each(|(own, before)| *own -= before);
        }
        stages
    }

    fn over_rounds(&self, samples: &[f64]) -> Interval {
        Interval::of(samples.chunks(self.poses).map(|round| mean(round.iter().copied())))
    }

    /// They add up to the pass. So a cut that seems shorter than the one before, or longer than the whole, is held
    /// there.
    pub fn stages(&self) -> Stages {
        let pass = self.over_rounds(&self.ends[self.ends.len() - 1].1);
        let (mut stages, mut before) = (Stages::new(), 0.0);
        for ((name, ends), (_, own)) in self.ends.iter().zip(self.by_sample()) {
            let end = self.over_rounds(ends).median.clamp(before, pass.median);
            let (median, own) = (end - before, self.over_rounds(&own));
            let ms = Interval { median, low: own.low.min(median), high: own.high.clamp(median, pass.high) };
            stages.insert((*name).into(), Stage { ms, estimate: true, lost_in_noise: ms.low <= 0.0 });
            before = end;
        }
        stages
    }
}

#[test]
fn stages_add_up_to_their_pass_however_noisy_the_cuts() {
    let ends = vec![
        ("setup", vec![1.0, 1.1, 0.9]),
        ("control", vec![0.7, 0.8, 3.0]),
        ("evaluation", vec![12.0, 9.0, 11.0]),
        ("rasterisation", vec![10.0, 10.5, 9.5]),
    ];
    let stages = Cumulative { ends, poses: 1 }.stages();
    assert_eq!(Vec::from_iter(in_order(&stages).map(|(_, stage)| stage.ms.median)), [1.0, 0.0, 9.0, 0.0]);
    assert!(stages["control"].lost_in_noise && stages["evaluation"].ms.high <= 10.5);
}
