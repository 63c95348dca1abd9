//! `orogen check`.

use std::path::{Path as FilePath, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::check_report::Report;
use super::given::DeviceOptions;
use super::{Usage, compare, print};
use crate::base::{Progress, atomic, interrupt};
use crate::formats::encode;
use crate::gpu::{Adapter, Unsupported};
use crate::measure::check::{Checker, Finding, Picture, Scale, steps};
use crate::render::gpu_for;
use crate::render::missing_feature;
use crate::scene::{Path, Scene};

/// The last step, and the folder of its files.
const COMPARE: &str = "compare";
const PICTURES: &str = "pictures";
const JSON: &str = "check.json";
const VERDICT: &str = "verdict.md";

#[derive(clap::Args)]
pub struct Options {
    /// The folder for the verdict, the pictures and the comparison
    #[arg(long, short, value_name = "DIR", default_value = "orogen-check")]
    output: PathBuf,
    /// Run only the steps whose names contain one of these [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// Draw as large pictures on a software rasteriser as on a GPU
    #[arg(long)]
    full_size: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let all = steps(Scale::Full);
    let names = Vec::from_iter(all.iter().map(|step| step.name.as_str()).chain([COMPARE]));
    let only = Vec::from_iter(options.only.iter().filter(|part| !part.is_empty()));
    if let Some(part) = only.iter().find(|part| !names.iter().any(|name| name.contains(**part))) {
        let others = names.iter().copied().filter(|name| !name.starts_with("audit-"));
        let others = Vec::from_iter(others).join(", ");
        bail!(Usage(format!("no step's name contains `{part}`. The steps are audit-LAND-PATH, {others}")));
    }
    let is_wanted = |name: &str| only.is_empty() || only.iter().any(|part| name.contains(*part));

    let (mut scene, folder) = (Scene::default(), &options.output);
    options.device.overlay(&mut scene);
    let mut checker = Checker::new(|| gpu_for(&scene))?;
    let adapter = checker.adapter.clone();
    let scale = if adapter.is_software() && !options.full_size { Scale::Small } else { Scale::Full };
    let steps = Vec::from_iter(steps(scale).into_iter().filter(|step| is_wanted(&step.name)));
    let names = steps.iter().map(|step| step.name.as_str()).chain(is_wanted(COMPARE).then_some(COMPARE));
    let mut report = Report::new(&adapter, names, !only.is_empty());
    prepare(folder)?;
    save(folder, &report)?;

    interrupt::heed();
    let progress = Progress::start("checking");
    progress.set_length(steps.len() as u64);
    for (index, step) in steps.iter().enumerate().take_while(|_| interrupt::check().is_ok()) {
        progress.set_message(format!("checking {}", step.name));
        let (mut finding, pictures) = checker.run(step);
        finding.pictures =
            pictures.iter().map(|picture| save_picture(folder, &step.name, picture)).collect::<Result<_>>()?;
        report.record(index, finding);
        // A driver that crashes takes the program with it.
        save(folder, &report)?;
        progress.advance(1);
    }
    drop((progress, checker));
    if is_wanted(COMPARE) && interrupt::check().is_ok() {
        let finding = Finding::of(COMPARE, || add_comparison(&mut report, &adapter, scene.validate, scale, folder));
        report.record(steps.len(), finding);
    }

    print(options.json, &report, || report.summary())?;
    save(folder, &report)?;
    eprintln!("The folder to send is {}", folder.display());
    interrupt::check()?;
    ensure!(report.draws_rightly, "{}", report.verdict.trim_end_matches('.'));
    Ok(())
}

/// An earlier check's files go, so that none is taken for this one's. Anyone else's are never replaced.
fn prepare(folder: &FilePath) -> Result<()> {
    ensure!(!folder.is_file(), "{} is a file, and check needs a folder", folder.display());
    if let Some(earlier) = files_of_earlier_check(folder) {
        for file in earlier.iter().filter(|file| file.exists()) {
            std::fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
    } else if let Some(name) = [JSON, VERDICT, PICTURES, COMPARE].iter().find(|name| folder.join(name).exists()) {
        bail!("{} already holds {name}, which no check wrote. Name another folder with -o", folder.display());
    }
    for inner in [PICTURES, COMPARE].map(|name| folder.join(name)) {
        std::fs::create_dir_all(&inner).with_context(|| format!("cannot create the folder {}", inner.display()))?;
    }
    Ok(())
}

fn files_of_earlier_check(folder: &FilePath) -> Option<Vec<PathBuf>> {
    let report: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join(JSON)).ok()?).ok()?;
    report.get("draws_rightly")?;
    let listed = report["steps"].as_array()?.iter().filter_map(|step| step["pictures"].as_array()).flatten();
    let pictures =
        listed.filter_map(|name| Some(folder.join(PICTURES).join(FilePath::new(name.as_str()?).file_name()?)));
    let comparison = ["results.json", "results.csv", "index.html", "verdict.svg"];
    Some(pictures.chain(comparison.map(|name| folder.join(COMPARE).join(name))).collect())
}

fn save(folder: &FilePath, report: &Report) -> Result<()> {
    atomic::write(&folder.join(JSON), serde_json::to_string_pretty(report)?)?;
    atomic::write(&folder.join(VERDICT), report.in_full())
}

/// Returns its file's name within the folder.
fn save_picture(folder: &FilePath, step: &str, picture: &Picture) -> Result<String> {
    let name = format!("{PICTURES}/{step}-{}.png", picture.name);
    atomic::write(&folder.join(&name), encode::png(&picture.pixels)?)?;
    Ok(name)
}

fn add_comparison(
    report: &mut Report,
    adapter: &Adapter,
    validate: bool,
    scale: Scale,
    folder: &FilePath,
) -> Result<String> {
    if let Some(feature) =
        [Path::Tess, Path::Mesh].iter().find_map(|&path| missing_feature(&adapter.features, path, false))
    {
        bail!(Unsupported(format!("the device lacks {feature}, so tess and mesh cannot be compared")));
    }
    let work = if scale == Scale::Small { "--size=320x180 --frames=3 --rounds=6 --no-scans" } else { "--frames=6" };
    let command = format!("orogen compare --paths=tess,mesh --device={} --validate={validate} {work}", adapter.index);
    let (results, outcome) = compare::run_into(&command, &folder.join(COMPARE))?;
    report.answers = results.answers;
    outcome?;
    if let Some(row) = results.paths.iter().find(|row| !row.within_bound) {
        bail!("{} could not be brought to the bound", row.path);
    }
    Ok(format!("the page is {COMPARE}/index.html"))
}
