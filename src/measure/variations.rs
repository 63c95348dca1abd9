//! Times a path against itself with one option changed: what each optimisation is worth, which patches and meshlets
//! suit the device, and what more distance costs.

use anyhow::Result;

use super::Route;
use super::compare::Plan;
use super::features::without_each;
use super::results::{Step, Sweep, SweepKind};
use super::setup::{Renderers, Setup};
use super::sweep::SECONDS_FOR_A_STEP;
use super::table::{self, Entries, Table};
use super::tune::Tuner;
use crate::base::{Choice, Progress, percent};
use crate::render::FrameSpec;
use crate::scene::{Meshlet, Path, Settings, Shading, Triangulation, ranges};

/// Those that apply to the path, each with the options that make it.
fn variations(kind: SweepKind, base: Settings, renderers: &Renderers) -> Vec<(String, Settings)> {
    let (path, further) = (base.path, (4.0 * base.view_distance).min(1e6));
    let mut all = match kind {
        SweepKind::Meshlet if path == Path::Mesh => {
            let sizes = [Meshlet::Whole, Meshlet::Half]
                .into_iter()
                .flat_map(|shape| [8, 16, 32, 64, 96, 128].map(|lanes| (shape, lanes)));
            Vec::from_iter(sizes.map(|(meshlet, lanes)| {
                let options = format!("--meshlet={} --mesh-invocations={lanes}", meshlet.name());
                (options, Settings { meshlet: Some(meshlet), mesh_invocations: Some(lanes), ..base })
            }))
        }
        SweepKind::Patch if base.has_patches() => ranges::PATCH_CELLS
            .map(|patch_cells| (format!("--patch-cells={patch_cells}"), Settings { patch_cells, ..base }))
            .into(),
        SweepKind::Distance if renderers.terrain.region().is_none() => {
            vec![(format!("--view-distance={further}"), Settings { view_distance: further, ..base })]
        }
        SweepKind::Switches if path != Path::Classic => {
            let switches = [
                (path != Path::Bintree, "--no-horizon-culling", Settings { horizon_culling: false, ..base }),
                (path == Path::Mesh, "--no-triangle-culling", Settings { triangle_culling: false, ..base }),
                (
                    base.triangulation() == Triangulation::Adaptive,
                    "--triangulation=grid",
                    Settings { triangulation: Triangulation::Grid, ..base },
                ),
                (true, "--no-foreshortening", Settings { foreshortening: false, ..base }),
                (!matches!(path, Path::Bintree | Path::Tin), "--no-morph", Settings { morph: false, ..base }),
                (!base.is_natural(), "--shading=forward", Settings { shading: Shading::Forward, ..base }),
            ];
            let features = without_each(base, &renderers.gpu.adapter)
                .into_iter()
                .map(|(_, option, settings)| (true, option, settings));
            Vec::from_iter(
                switches
                    .into_iter()
                    .chain(features)
                    .filter(|switch| switch.0)
                    .map(|(_, options, settings)| (options.into(), settings)),
            )
        }
        _ => Vec::new(),
    };
    all.retain(|(_, settings)| *settings != base);
    all
}

/// Each of a path's variations takes turns with the path as it is, and its ratio is to that. After an error, `sweep`
/// holds the paths that were finished.
pub fn run(
    renderers: &mut Renderers,
    route: &Route,
    plan: &Plan,
    tuned: &[Setup],
    sweep: &mut Sweep,
    progress: &Progress,
) -> Result<()> {
    let mut tuner = Tuner::new(route, plan.bound);
    for (index, &base) in tuned.iter().enumerate() {
        let mut all = variations(sweep.kind, base.settings, renderers);
        if all.is_empty() {
            let path = renderers.contender(&base);
            sweep.findings.push(format!("{path} is left out: this changes nothing for it here."));
            continue;
        }
        all.insert(0, ("as compared".into(), base.settings));

        let [judging, timing] = progress.part(index, tuned.len()).split([1.0, 1.0]);
        let mut trials = Vec::new();
        for (number, &(_, settings)) in all.iter().enumerate() {
            let renderer = if settings.path == Path::Bintree { number } else { 0 };
            let (setup, progress) = (Setup { settings, renderer, ..base }, &judging.part(number, all.len()));
            trials.push(if settings.view_distance != base.settings.view_distance {
                // The true surface ends at the view distance.
                let route = Route { base: FrameSpec { settings, ..route.base }, ..route.clone() };
                Tuner::new(&route, plan.bound).measure(renderers, setup, progress)?
            } else if settings.patch_cells != base.settings.patch_cells && !plan.as_set {
                tuner.tune(renderers, setup, progress)?
            } else {
                tuner.measure(renderers, setup, progress)?
            });
        }

        progress.set_message(format!("timing the variations of {}", renderers.contender(&base)));
        let entries = Entries { trials: &trials, bound: plan.bound, in_detail: false };
        let table = table::run(renderers, route, &entries, plan.effort.brief(2.0 * SECONDS_FOR_A_STEP), &timing)?;
        let labels = Vec::from_iter(all.into_iter().map(|(label, _)| label));
        sweep.findings.extend(findings(sweep.kind, &labels, &table));
        add_rows(sweep, labels, table);
    }
    Ok(())
}

fn findings(kind: SweepKind, labels: &[String], Table { rows, noise_floor, warnings, .. }: &Table) -> Vec<String> {
    let mut changed = Vec::from_iter(labels.iter().zip(rows).skip(1));
    if kind == SweepKind::Meshlet {
        changed.sort_by(|(_, a), (_, b)| a.ratio.median.total_cmp(&b.ratio.median));
        changed.truncate(1);
    }
    let mut findings = Vec::new();
    for (options, row) in changed {
        let lead = if kind == SweepKind::Meshlet { "At best, with" } else { "With" };
        let is_clear = row.beats(&rows[0], *noise_floor) || rows[0].beats(row, *noise_floor);
        let [median, range] = row.ratio.words();
        findings.push(format!(
            "{lead} {options}, {} takes {median} times as long ({range}; noise floor {}){}",
            row.path,
            percent(*noise_floor),
            match is_clear {
                true => format!(", and its geometry {:.2} times.", row.geometry_ms.median / rows[0].geometry_ms.median),
                false => ", which is no clear difference.".into(),
            }
        ));
    }
    findings.extend(warnings.iter().map(|warning| format!("For {}, {warning}.", rows[0].path)));
    findings
}

/// Paths that have the same variation share a step.
fn add_rows(sweep: &mut Sweep, labels: Vec<String>, table: Table) {
    for (index, (label, mut row)) in labels.into_iter().zip(table.rows).enumerate() {
        for option in label.split(' ').filter(|_| index > 0) {
            if !row.options.contains(option) {
                row.options += &format!(" {option}");
            }
        }
        if sweep.steps.iter().all(|step| step.label != label) {
            sweep.steps.push(Step {
                value: sweep.steps.len() as f64,
                label: label.clone(),
                noise_floor: None,
                paths: Vec::new(),
            });
        }
        let step = sweep.steps.iter_mut().find(|step| step.label == label).expect("it was just added");
        step.noise_floor = Some(table.noise_floor.max(step.noise_floor.unwrap_or(0.0)));
        step.paths.push(row);
    }
}
