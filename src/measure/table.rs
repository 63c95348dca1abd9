//! One table of a comparison: several setups timed in turns, and one of them twice as a control.

use anyhow::Result;

use super::probe::Probe;
use super::results::Row;
use super::setup::Renderers;
use super::stages::{Cumulative, cuts};
use super::stats::noise_floor;
use super::timing::{self, Effort, Rounds, Variant, time_as_in_use, time_until_stopped};
use super::triangles::{mean_generated, per_second};
use super::tune::Trial;
use super::{Interval, Route};
use crate::base::Progress;
use crate::render::{SELECTION, default_path};
use crate::scene::{Lod, Path, Settings, Shading};

/// What to time.
pub struct Entries<'a> {
    pub trials: &'a [Trial],
    pub bound: f64,
    /// Whether the stages and the floor are timed too.
    pub in_detail: bool,
}

/// What came of it. Ratios are to the first row until [`Self::relate_to_fastest`].
pub struct Table {
    pub rows: Vec<Row>,
    /// The index of the row that was timed twice, and the second time over the first.
    pub control: (usize, Interval),
    pub noise_floor: f64,
    /// The same for the geometry pass alone.
    pub geometry_noise_floor: f64,
    pub floor_ms: Interval,
    pub warnings: Vec<String>,
}

impl Table {
    /// Of those within the bound, if that matters and any is.
    pub fn relate_to_fastest(&mut self, bound_matters: bool) {
        let rank = |row: &&Row| (bound_matters && !row.within_bound, row.frame_ms.median.to_bits());
        let fastest = self.rows.iter().min_by_key(rank).map(|row| row.round_ms.clone()).unwrap_or_default();
        for row in &mut self.rows {
            row.ratio = Interval::of_ratios(&row.round_ms, &fastest);
        }
    }
}

/// Where each frame stands among the variants. The trials' whole frames come first, and then the control.
struct Schedule {
    variants: Vec<Variant>,
    control: usize,
    /// For each trial.
    cuts: Vec<std::ops::Range<usize>>,
    /// One that shades from depth.
    floor: usize,
}

impl Schedule {
    fn new(renderers: &Renderers, route: &Route, Entries { trials, in_detail, .. }: &Entries) -> Self {
        let mut variants = Vec::from_iter(trials.iter().map(|trial| (trial.setup, Probe::Whole)));
        let control = trials.iter().position(|trial| trial.setup.settings.path != Path::Classic).unwrap_or(0);
        variants.push(variants[control]);

        let mut ranges = Vec::new();
        for trial in *trials {
            let first = variants.len();
            // Classic differs from the others in everything, so no single stage explains it. Against itself, one may.
            if *in_detail && (trial.setup.settings.path != Path::Classic || !renderers.folders.is_empty()) {
                variants.extend(cuts(trial.setup).into_iter().map(|(_, variant)| variant));
            }
            ranges.push(first..variants.len());
        }

        let mut floor = trials.iter().position(|trial| !trial.setup.settings.shades_forward());
        if floor.is_none() && *in_detail {
            // Its geometry does not count, so it has as little as it can.
            let path = default_path(&renderers.gpu.adapter.features, false);
            let base = route.base.settings.without_wire_stage();
            let settings =
                Settings { path, lod: Some(Lod::Distance), lod_range: 1.0, shading: Shading::Deferred, ..base };
            floor = Some(variants.len());
            variants.push((settings.into(), Probe::Whole));
        }
        Self { variants, control, cuts: ranges, floor: floor.unwrap_or(0) }
    }
}

/// With whatever rounds were finished, if any; and why there is no more, if it was cut short.
pub fn run_until_stopped(
    renderers: &mut Renderers,
    route: &Route,
    entries: &Entries,
    effort: Effort,
    progress: &Progress,
) -> (Option<Table>, Result<()>) {
    let (schedule, trials) = (Schedule::new(renderers, route, entries), entries.trials);
    let count = |Trial { setup, .. }: &Trial| mean_generated(renderers.of(setup)?, route, setup.settings);
    let generated = match trials.iter().map(count).collect::<Result<Vec<_>>>() {
        Ok(counts) => counts,
        Err(error) => return (None, Err(error)),
    };
    let [main, in_use] = progress.split([9.0, 1.0]);
    let (timings, mut outcome) = time_until_stopped(renderers, route, &schedule.variants, effort, &main);
    if timings[0].0.is_empty() {
        return (None, outcome);
    }
    let mut retimed = None;
    if outcome.is_ok() {
        let setups = Vec::from_iter(trials.iter().map(|trial| trial.setup));
        outcome = time_as_in_use(renderers, route, &setups, &timings, effort, &in_use).map(|rounds| retimed = rounds);
    }

    let mut rows = Vec::new();
    for (index, trial) in trials.iter().enumerate() {
        let mut row = row(renderers, trial, entries.bound, &timings[index], &timings[schedule.cuts[index].clone()]);
        row.triangles_generated = generated[index];
        row.triangles_per_second = per_second(generated[index], timings[index].draw_ms());
        row.ratio = Interval::of_ratios(&row.round_ms, &timings[0].round_ms());
        let in_use = &retimed.as_ref().unwrap_or(&timings)[index];
        if in_use.is_as_in_use() {
            let cpu_ms = in_use.cpu_ms(|cpu| cpu.selection + cpu.recording);
            row.cpu_limited = cpu_ms.median > row.frame_ms.median;
            (row.cpu_ms, row.sustained_ms) = (Some(cpu_ms), Some(in_use.sustained_ms()));
        }
        rows.push(row);
    }
    let (once, again) = (&rows[schedule.control].round_ms, timings[trials.len()].round_ms());
    let table = Table {
        control: (schedule.control, Interval::of_ratios(&again, once)),
        noise_floor: noise_floor(once, &again),
        geometry_noise_floor: noise_floor(
            &rows[schedule.control].geometry_round_ms,
            &timings[trials.len()].pass_rounds("geometry"),
        ),
        floor_ms: Interval::of(timings[schedule.floor].means(|frame| frame.frame_ms - frame.pass_ms("geometry"))),
        warnings: timing::warnings(&timings),
        rows,
    };
    (Some(table), outcome)
}

pub fn run(
    renderers: &mut Renderers,
    route: &Route,
    entries: &Entries,
    effort: Effort,
    progress: &Progress,
) -> Result<Table> {
    let (table, outcome) = run_until_stopped(renderers, route, entries, effort, progress);
    outcome.map(|()| table.expect("it has finished"))
}

/// All but its ratio, its generated triangles and what is timed as in use.
fn row(renderers: &Renderers, trial: &Trial, bound: f64, whole: &Rounds, cut: &[Rounds]) -> Row {
    let cumulative = (!cut.is_empty()).then(|| Cumulative::new(trial.setup, whole, cut));
    let mut parts = cumulative.as_ref().map(Cumulative::by_sample).unwrap_or_default();
    let is_in_stages = |name: &str| name == SELECTION || name == "geometry" && cumulative.is_some();
    parts.extend(
        whole.pass_names().into_iter().filter(|name| !is_in_stages(name)).map(|name| (name, whole.pass_samples(name))),
    );

    let along_flight = whole.along_flight();
    Row {
        path: renderers.contender(&trial.setup),
        options: renderers.options(&trial.setup),
        shader_hash: trial.setup.folder.map(|folder| renderers.folders[folder].1.hash.clone()),
        frame_ms: whole.frame_ms(),
        geometry_ms: whole.pass_ms("geometry"),
        draw_ms: Some(whole.draw_ms()),
        shading_ms: whole.pass_ms("shading"),
        cpu_ms: None,
        sustained_ms: None,
        cpu_limited: false,
        ratio: Interval::default(),
        triangles: trial.triangles,
        triangles_generated: None,
        triangles_per_second: None,
        triangle_sizes: None,
        verdict: trial.verdict,
        within_bound: trial.verdict.within(bound),
        round_ms: whole.round_ms(),
        geometry_round_ms: whole.pass_rounds("geometry"),
        along_flight_ms: along_flight.iter().map(|ms| ms.median).collect(),
        along_flight,
        passes: whole.passes(),
        stages: cumulative.map(|cumulative| cumulative.stages()).unwrap_or_default(),
        parts,
    }
}
