//! The paths side by side, at equal measured error.

use anyhow::{Context, Result};

use super::answers::{Answer, Answers};
use super::mesh_over_tess::MeshOverTess;
use super::probe::Probe;
use super::results::{Row, Sweep, SweepKind};
use super::setup::{Renderers, Setup};
use super::shapes::ShapeSearch;
use super::table::{self, Entries, Table};
use super::timing::{DRIFT, Effort};
use super::tune::{Trial, Tuner};
use super::{Route, pipelines, sweep, variations};
use crate::base::{Progress, figure};
use crate::gpu::Executable;
use crate::scene::{Path, Settings};

/// On a device whose geometry takes longer, the side questions are answered on one frame.
const SLOW_MS: f64 = 8.0;
/// For the time left: about how many times as long as the main timing the scans take, and one sweep.
const SCANS_WEIGHT: f64 = 0.2;
const SWEEP_WEIGHT: f64 = 4.5;

/// What to compare, and how thoroughly.
pub struct Plan {
    pub paths: Vec<Path>,
    pub bound: f64,
    pub as_set: bool,
    /// Whether the user has chosen the size of patches.
    pub fixed_patches: bool,
    /// Whether to find where tess wins and where mesh does.
    pub scans: bool,
    pub effort: Effort,
    pub sweeps: Vec<SweepKind>,
    /// A path leaves a sweep once its frames take longer.
    pub sweep_limit_ms: f64,
}

pub struct Comparison {
    pub table: Table,
    /// What each of its rows was timed at.
    pub setups: Vec<Setup>,
    pub answers: Answers,
    pub mesh_over_tess: Option<MeshOverTess>,
    pub sweeps: Vec<Sweep>,
    pub executables: Vec<Executable>,
    /// Why it was cut short, if it was.
    pub outcome: Result<()>,
}

/// It fails only if no path could be timed. Any later error is the comparison's `outcome`.
pub fn compare(renderers: &mut Renderers, route: &Route, plan: &Plan, progress: &Progress) -> Result<Comparison> {
    let tuning = if plan.as_set { 0.4 } else { 1.5 };
    let [tuning, timing, rest] = progress.split([tuning, 1.0, SCANS_WEIGHT + SWEEP_WEIGHT * plan.sweeps.len() as f64]);
    progress.set_message("loading");
    let is_slow = is_slow(renderers, route, plan)?;
    let trials = bring_to_bound(renderers, route, plan, is_slow, &tuning)?;
    let setups = Vec::from_iter(trials.iter().map(|trial| trial.setup));

    progress.set_message("timing the paths");
    let entries = Entries { trials: &trials, bound: plan.bound, in_detail: true };
    let (table, outcome) = table::run_until_stopped(renderers, route, &entries, plan.effort, &timing);
    let Some(mut table) = table else {
        let found = setups.iter().map(|setup| format!("{} {}", renderers.contender(setup), renderers.options(setup)));
        let found = Vec::from_iter(found).join(", ");
        return Err(outcome.expect_err("it has no rounds"))
            .with_context(|| format!("no round was finished at {found}"));
    };
    table.relate_to_fastest(!plan.as_set);
    let shortfalls =
        trials.iter().filter_map(|trial| Some(format!("{}: {}", renderers.contender(&trial.setup), trial.shortfall?)));
    table.warnings.extend(shortfalls);
    if trials.iter().all(|trial| trial.triangles == Some(0)) {
        table.warnings.push("no ground is in view".into());
    }

    let same_error = Answer::for_same_error(&table).filter(|_| !plan.as_set && renderers.folders.is_empty());
    let answers = Answers { same_error, same_triangles: None };
    let mut comparison = Comparison {
        table,
        setups,
        answers,
        mesh_over_tess: None,
        sweeps: Vec::new(),
        executables: Vec::new(),
        outcome,
    };
    if comparison.outcome.is_ok() {
        comparison.outcome = comparison.go_on(renderers, route, plan, is_slow, &rest);
    }
    let repeats = repeat_warnings(&comparison.table.rows, &comparison.sweeps, route);
    comparison.table.warnings.extend(repeats);
    Ok(comparison)
}

fn is_slow(renderers: &mut Renderers, route: &Route, plan: &Plan) -> Result<bool> {
    let setup = Setup::from(Settings { path: plan.paths[0], ..route.base.settings });
    let (renderer, spec) = (renderers.of(&setup)?, route.spec(&route.poses[0], setup.settings).ground_only());
    // The first draw may compile shaders.
    Probe::GeometryOnly.still(renderer, &spec)?;
    Ok(Probe::GeometryOnly.still(renderer, &spec)?.frame_ms() > SLOW_MS)
}

/// A trial for each path, each followed by one for every folder of shaders.
fn bring_to_bound(
    renderers: &mut Renderers,
    route: &Route,
    plan: &Plan,
    is_hurried: bool,
    progress: &Progress,
) -> Result<Vec<Trial>> {
    let folders = renderers.folders.len();
    let [levels, shapes, others] = progress.split([4.0, if plan.as_set { 0.0 } else { 1.0 }, 3.0 * folders as f64]);
    let mut paths = plan.paths.clone();
    paths.sort_by_key(|&path| path as usize);
    paths.dedup();

    let mut search =
        ShapeSearch { renderers, tuner: &mut Tuner::new(route, plan.bound), route, effort: plan.effort, is_hurried };
    let mut best: Vec<Trial> = Vec::new();
    for (index, &path) in paths.iter().enumerate() {
        let (mut settings, progress) = (Settings { path, ..route.base.settings }, &levels.part(index, paths.len()));
        best.push(if plan.as_set {
            search.tuner.measure(search.renderers, settings.into(), progress)?
        } else if path == Path::Classic {
            // Edges a few times the bound are about right for natural ground.
            search.classic_grid(Settings { edge: 4.0 * plan.bound, ..settings }.into(), progress)?
        } else {
            // mesh's setting ends near that of tess, so it starts there.
            if path == Path::Mesh && paths[0] == Path::Tess {
                settings = Settings { path, ..best[0].setup.settings };
            }
            search.tuner.tune(search.renderers, settings.into(), progress)?
        });
    }
    if !plan.as_set {
        search.patches_and_meshlets(&mut best, plan.fixed_patches, &shapes)?;
    }

    let mut trials = Vec::new();
    for (index, path) in plan.paths.iter().enumerate() {
        let built_in = *best.iter().find(|trial| trial.setup.settings.path == *path).expect("each was tried");
        trials.push(built_in);
        for folder in 0..folders {
            let progress = &others.part(index * folders + folder, plan.paths.len() * folders);
            let trial =
                search.tuner.measure(search.renderers, Setup { folder: Some(folder), ..built_in.setup }, progress)?;
            // Shaders that draw about the same picture keep the same setting, so that only they differ.
            let is_alike = search.tuner.passes(&trial)
                && trial.verdict.tightest_bound() > 0.98 * built_in.verdict.tightest_bound();
            let keeps_setting = plan.as_set || is_alike || trial.verdict == built_in.verdict;
            trials.push(if keeps_setting {
                trial
            } else {
                search.tuner.tune(search.renderers, trial.setup, progress)?
            });
        }
    }
    Ok(trials)
}

impl Comparison {
    /// All that follows the main timing.
    fn go_on(
        &mut self,
        renderers: &mut Renderers,
        route: &Route,
        plan: &Plan,
        is_slow: bool,
        progress: &Progress,
    ) -> Result<()> {
        let [scanning, sweeping] = progress.split([SCANS_WEIGHT, SWEEP_WEIGHT * plan.sweeps.len() as f64]);
        if renderers.gpu.adapter.has_executable_statistics {
            self.executables = pipelines::executables(renderers, &route.base, &self.setups)?;
        }
        self.table.warnings.extend(pipelines::unchanged_warnings(renderers, &route.base, &self.setups)?);

        let built_in = |path| self.setups.iter().copied().find(|setup| setup.settings.path == path);
        // Whoever tries a change of shaders asks about that alone.
        if let (true, Some(tess), Some(mesh)) =
            (renderers.folders.is_empty(), built_in(Path::Tess), built_in(Path::Mesh))
        {
            let (pair, [answering, scanning]) = ([tess, mesh], scanning.split([1.0, 4.0]));
            let frames = if is_slow { route.shortened() } else { route.clone() };
            self.answers.same_triangles =
                Some(Answer::for_same_triangles(renderers, &frames, pair, plan.effort, &answering)?);
            if plan.scans {
                let frames = if is_slow { route.shortened().only(0) } else { route.shortened() };
                self.mesh_over_tess.insert(Default::default()).measure(
                    renderers,
                    &frames,
                    pair,
                    plan.effort,
                    &scanning,
                )?;
            }
        }

        for (index, &kind) in plan.sweeps.iter().enumerate() {
            self.sweeps.push(Sweep { kind, steps: Vec::new(), findings: Vec::new() });
            let run = if kind.is_variations() { variations::run } else { sweep::run };
            run(
                renderers,
                route,
                plan,
                &self.setups,
                &mut self.sweeps[index],
                &sweeping.part(index, plan.sweeps.len()),
            )?;
            renderers.keep_only(self.setups.iter().copied());
        }
        Ok(())
    }
}

/// Sweeps time some settings of the main table again, on the same frames. They should get the same times.
fn repeat_warnings(rows: &[Row], sweeps: &[Sweep], route: &Route) -> Vec<String> {
    let own_size = sweep::size_label(route.base.size);
    let steps = sweeps
        .iter()
        .flat_map(|sweep| sweep.steps.iter().filter(|step| sweep.kind != SweepKind::Size || step.label == own_size));
    let swept = Vec::from_iter(steps.flat_map(|step| &step.paths));
    let warning = |row: &Row| {
        let differs = |again: &&&Row| (again.frame_ms.median / row.frame_ms.median).ln().abs() > DRIFT.ln_1p();
        let again =
            swept.iter().filter(|again| again.path == row.path && again.options == row.options).find(differs)?;
        Some(format!(
            "{} took {} ms, and {} ms at the same setting in a sweep. The device changed its speed in between, so \
             compare only times of one step",
            row.path,
            figure(row.frame_ms.median),
            figure(again.frame_ms.median)
        ))
    };
    rows.iter().filter_map(warning).collect()
}

#[test]
fn a_setting_that_a_sweep_times_otherwise_gets_a_warning() {
    use super::results::Step;
    use super::results::tests::row;
    let camera = crate::testing::overhead(1.0);
    let route = Route::new(crate::testing::spec(Settings::default(), camera), Vec::new(), 0);
    let warnings = |kind, label: &str, ms| {
        let step = Step { value: 1.0, label: label.into(), noise_floor: None, paths: vec![row(Path::Tess, &[ms])] };
        repeat_warnings(
            &[row(Path::Tess, &[14.07])],
            &[Sweep { kind, steps: vec![step], findings: Vec::new() }],
            &route,
        )
    };
    assert!(warnings(SweepKind::Error, "", 10.28)[0].contains("14.07 ms, and 10.28 ms"));
    let counts = [(SweepKind::Error, "", 13.5), (SweepKind::Size, "640x360", 50.0), (SweepKind::Size, "320x180", 50.0)];
    assert_eq!(counts.map(|(kind, label, ms)| warnings(kind, label, ms).len()), [0, 0, 1]);
}
