//! How frames are timed against each other, on any device. `docs/measuring.md` gives the reasons.
//!
//! Each variant is one way to draw, and each pose one frame of a flight. At each pose in turn, all is loaded and the
//! device warmed up. Then come the rounds, with the queue never empty: in each, every variant has one sample.

use anyhow::Result;
use glam::UVec2;

use crate::base::{Progress, interrupt};
use crate::measure::Interval;
use crate::measure::stats::mean;
use crate::sources::noise::hash;

/// A sample repeats its frame until it is this long, which also averages out coarse timestamps.
const SAMPLE_MS: f64 = 4.0;
/// A frame is drawn again and again in one submission, until the GPU has this many times the CPU's work.
const GPU_SURPLUS: f64 = 1.3;
const MOST_DRAWS: usize = 16;

/// The device is warm once windows of frames have not got faster, by the given share, for this long.
const STEADY_MS: f64 = 250.0;
const WINDOW_MS: f64 = 25.0;
const SPEEDING_UP: f64 = 0.01;
const MOST_WARMING_MS: f64 = 3000.0;
/// Clocks outlast a pause as short as this.
const HARMLESS_PAUSE_MS: f64 = 20.0;

/// Rounds are added until a difference should be known to within this share of a frame.
const PRECISION: f64 = 0.005;
const MOST_ROUNDS: usize = 200;
/// The poses are gone through again after this long, so that a run which is cut short has whole rounds to keep.
const LAP_MS: f64 = 10_000.0;

/// A queue, and the clock on the wall.
pub trait Device {
    /// Whatever else is known of a frame.
    type Detail;

    /// Whether it slows down when idle.
    fn has_power_states(&self) -> bool;

    /// Loads all that every variant needs there.
    fn load(&mut self, pose: usize) -> Result<()>;

    /// Queues a frame that draws its view so many times. It waits only while the queue is full.
    fn submit(&mut self, pose: usize, variant: usize, draws: usize) -> Result<()>;

    /// Waits, and gives the frames that were queued since the last call, in their order.
    fn finish(&mut self) -> Result<Vec<Timed<Self::Detail>>>;

    fn now_ms(&self) -> f64;
}

/// One submission.
#[derive(Clone)]
pub struct Timed<D> {
    pub draws: usize,
    /// The GPU's time for a frame with one draw.
    pub frame_ms: f64,
    /// The CPU's time for all of it, waits apart.
    pub cpu_ms: f64,
    /// On the device's clock: when the frame before it ended, and when it did.
    pub previous_end_ms: f64,
    pub end_ms: f64,
    pub detail: D,
}

/// The frames that time one variant once, at one pose.
type Sample<D> = Vec<Timed<D>>;

/// One variant's samples: by round, then by pose.
pub struct Rounds<D>(pub Vec<Vec<Sample<D>>>);

impl<D> Rounds<D> {
    /// For each round, the mean over the poses: what intervals are made from.
    pub fn means(&self, value: impl Fn(&Timed<D>) -> f64) -> Vec<f64> {
        let of_sample = |sample: &Sample<D>| mean(sample.iter().map(&value));
        self.0.iter().map(|round| mean(round.iter().map(of_sample))).collect()
    }

    /// Round after round, the mean at each pose.
    pub fn samples(&self, value: impl Fn(&Timed<D>) -> f64) -> Vec<f64> {
        self.0.iter().flatten().map(|sample| mean(sample.iter().map(&value))).collect()
    }

    pub fn round_ms(&self) -> Vec<f64> {
        self.means(|frame| frame.frame_ms)
    }

    pub fn frames(&self) -> impl Iterator<Item = &Timed<D>> {
        self.0.iter().flatten().flatten()
    }
}

/// How long to go on.
#[derive(Clone, Copy)]
pub struct Effort {
    /// `None` leaves them to the noise.
    pub rounds: Option<usize>,
    /// Before the noise is judged.
    pub first_rounds: usize,
    /// No rounds are added for the noise's sake beyond this.
    pub seconds: f64,
    /// Draws each frame once, as a program would, even if the GPU then waits for the CPU.
    pub as_in_use: bool,
}

impl Effort {
    pub fn new(rounds: Option<usize>, seconds: f64) -> Self {
        Self { rounds, first_rounds: Interval::LEAST_SAMPLES, seconds, as_in_use: false }
    }

    /// For one of many smaller questions.
    pub fn brief(self, seconds: f64) -> Self {
        Self { rounds: self.rounds.map(|rounds| rounds.min(2 * Interval::LEAST_SAMPLES)), seconds, ..self }
    }
}

/// How a variant keeps the device busy.
#[derive(Clone, Copy)]
struct Pace {
    draws: usize,
    submission_ms: f64,
}

impl Pace {
    fn after<D>(frames: &[Timed<D>], effort: Effort) -> Self {
        let frame_ms = mean(frames.iter().map(|frame| frame.frame_ms)).max(1e-3);
        let cpu_ms = Interval::of(frames.iter().map(|frame| frame.cpu_ms)).median;
        let draws = if effort.as_in_use { 1 } else { (GPU_SURPLUS * cpu_ms / frame_ms).ceil() as usize };
        let draws = draws.clamp(1, MOST_DRAWS);
        Self { draws, submission_ms: cpu_ms.max(draws as f64 * frame_ms) }
    }

    fn submissions_in(self, ms: f64) -> usize {
        (ms / self.submission_ms).ceil().max(1.0) as usize
    }
}

struct Run<'a, D: Device> {
    device: &'a mut D,
    effort: Effort,
    /// For each variant. Empty until they have been drawn.
    paces: Vec<Pace>,
    timings: &'a mut Vec<Rounds<D::Detail>>,
    /// When the device last had work.
    busy_until_ms: f64,
    /// In samples alone, without loading and warming up.
    sampling_ms: f64,
}

/// Gives `timings` an entry for each variant. After an error, they hold the rounds that were finished.
///
/// The number of rounds follows from the scatter of the first few, and not from any difference that they show. To go
/// on until a difference appears would find one between equals.
pub fn time<D: Device>(
    device: &mut D,
    [poses, variants]: [usize; 2],
    effort: Effort,
    progress: &Progress,
    timings: &mut Vec<Rounds<D::Detail>>,
) -> Result<()> {
    timings.resize_with(variants, || Rounds(Vec::new()));
    let started = device.now_ms();
    let mut run = Run { device, effort, paces: Vec::new(), timings, busy_until_ms: f64::MIN, sampling_ms: 0.0 };

    let first_rounds = effort.rounds.unwrap_or(usize::MAX).min(effort.first_rounds);
    run.lap(poses, first_rounds, |rounds_done, now| match effort.rounds {
        Some(rounds) => progress.set_share(rounds_done / rounds as f64),
        None => progress.set_share((rounds_done / first_rounds as f64).min((now - started) / 1e3 / effort.seconds)),
    })?;

    let (lap_ms, round_ms) = (run.device.now_ms() - started, run.sampling_ms / first_rounds as f64);
    let spare_ms = 1e3 * effort.seconds - lap_ms - (lap_ms - run.sampling_ms);
    let affordable = first_rounds + (spare_ms / round_ms).clamp(0.0, MOST_ROUNDS as f64) as usize;
    let rounds = effort.rounds.unwrap_or_else(|| rounds_needed(run.timings).min(affordable).min(MOST_ROUNDS));
    while run.timings[0].0.len() < rounds {
        let left = rounds - run.timings[0].0.len();
        let in_lap = ((LAP_MS / round_ms) as usize).max(first_rounds).min(left);
        run.lap(poses, in_lap, |rounds_done, _| progress.set_share(rounds_done / rounds as f64))?;
    }
    progress.set_share(1.0);
    Ok(())
}

/// For each variant's difference from the first to be known well enough; or for the first itself, if it is alone.
fn rounds_needed<D>(timings: &[Rounds<D>]) -> usize {
    /// The half width of a median's 95% interval, in standard errors of a mean.
    const HALF_WIDTH: f64 = 1.96 * 1.253;
    let first = timings[0].round_ms();
    let needed = |timing: &Rounds<D>| {
        let own = timing.round_ms();
        let differences = if timings.len() == 1 {
            own.clone()
        } else {
            own.iter().zip(&first).map(|(own, first)| own - first).collect()
        };
        let (middle, count) = (mean(differences.iter().copied()), differences.len() as f64);
        let variance = differences.iter().map(|ms| (ms - middle).powi(2)).sum::<f64>() / (count - 1.0);
        let tolerance = PRECISION * mean(own).max(mean(first.iter().copied()));
        (variance * (HALF_WIDTH / tolerance).powi(2)).ceil() as usize
    };
    timings.iter().map(needed).max().unwrap_or(0)
}

impl<D: Device> Run<'_, D> {
    /// Adds so many rounds, going through the poses once. `report` gets the rounds that are done, and the time.
    fn lap(&mut self, poses: usize, rounds: usize, report: impl Fn(f64, f64)) -> Result<()> {
        let before = self.timings[0].0.len();
        // By pose, then by round, then by variant.
        let mut visits = Vec::new();
        for pose in 0..poses {
            self.device.load(pose)?;
            if self.paces.is_empty() {
                self.find_paces(pose)?;
            }
            self.warm_up(pose)?;
            let report = |round: usize, now| report(before as f64 + (pose * rounds + round) as f64 / poses as f64, now);
            visits.push(self.visit(pose, before..before + rounds, report)?);
        }

        for timing in self.timings.iter_mut() {
            timing.0.resize_with(before + rounds, Vec::new);
        }
        for (round, samples) in visits.into_iter().flat_map(|visit| (before..).zip(visit)) {
            for (timing, sample) in self.timings.iter_mut().zip(samples) {
                timing.0[round].push(sample);
            }
        }
        Ok(())
    }

    fn repeat(&mut self, pose: usize, variant: usize, draws: usize, count: usize) -> Result<()> {
        interrupt::check()?;
        (0..count).try_for_each(|_| self.device.submit(pose, variant, draws))
    }

    /// Draws each variant untimed, since a first draw may compile shaders. A short one is drawn again, for its pace.
    fn find_paces(&mut self, pose: usize) -> Result<()> {
        for variant in 0..self.timings.len() {
            self.repeat(pose, variant, 1, 1)?;
            let mut pace = Pace::after(&self.device.finish()?, self.effort);
            if pace.submission_ms < SAMPLE_MS || pace.draws > 1 {
                self.repeat(pose, variant, 1, 3)?;
                pace = Pace::after(&self.device.finish()?, self.effort);
            }
            self.paces.push(pace);
        }
        Ok(())
    }

    fn warm_up(&mut self, pose: usize) -> Result<()> {
        let started = self.device.now_ms();
        if !self.device.has_power_states() || started - self.busy_until_ms < HARMLESS_PAUSE_MS {
            return Ok(());
        }
        let (mut best_ms, mut best_since) = (f64::MAX, started);
        while self.device.now_ms() < (best_since + STEADY_MS).min(started + MOST_WARMING_MS) {
            let pace = self.paces[0];
            self.repeat(pose, 0, pace.draws, pace.submissions_in(WINDOW_MS))?;
            let window = self.device.finish()?;
            // A faster GPU takes more to keep busy.
            self.paces[0] = Pace::after(&window, self.effort);
            let frame_ms = mean(window.iter().map(|frame| frame.frame_ms));
            if frame_ms < (1.0 - SPEEDING_UP) * best_ms {
                (best_ms, best_since) = (frame_ms, self.device.now_ms());
            }
        }
        Ok(())
    }

    /// For each of the rounds, each variant's sample at one pose.
    fn visit(
        &mut self,
        pose: usize,
        rounds: std::ops::Range<usize>,
        report: impl Fn(usize, f64),
    ) -> Result<Vec<Vec<Sample<D::Detail>>>> {
        let (started, variants) = (self.device.now_ms(), self.paces.len());
        // For each submission, the round and the variant whose sample it belongs to, if any.
        let mut places = Vec::new();
        for (index, round) in rounds.clone().enumerate() {
            // Shuffled, so that none always finds the caches and the clocks as a certain other has left them.
            let mut order = Vec::from_iter(0..variants);
            order.sort_by_key(|&variant| hash(UVec2::new(round as u32, pose as u32), variant as u32));
            for variant in order {
                let pace = self.paces[variant];
                let count = pace.submissions_in(SAMPLE_MS);
                // What a short frame inherits from another variant would show, so its first is thrown away.
                let lead_in = usize::from(count > 1);
                self.repeat(pose, variant, pace.draws, lead_in + count)?;
                places.extend((0..lead_in + count).map(|number| (number >= lead_in).then_some((index, variant))));
            }
            report(index + 1, self.device.now_ms());
        }

        let mut samples = Vec::from_iter(rounds.map(|_| Vec::from_iter((0..variants).map(|_| Vec::new()))));
        for (frame, place) in self.device.finish()?.into_iter().zip(places) {
            if let Some((round, variant)) = place {
                samples[round][variant].push(frame);
            }
        }
        self.busy_until_ms = self.device.now_ms();
        self.sampling_ms += self.busy_until_ms - started;
        if let Some(last_round) = samples.last() {
            self.paces = last_round.iter().map(|sample| Pace::after(sample, self.effort)).collect();
        }
        Ok(samples)
    }
}
