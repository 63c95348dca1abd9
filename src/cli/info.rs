//! `orogen info`.

use anyhow::{Result, ensure};
use serde_json::json;

use super::options::TerrainOptions;
use super::{Usage, print, values};
use crate::terrain::{Elevation, Terrain, TerrainSettings};

#[derive(clap::Args)]
pub struct Options {
    /// Give the height of this sample; row 0 is the northernmost. May be repeated
    #[arg(long, value_name = "COL,ROW", value_parser = values::sample)]
    at: Vec<[u32; 2]>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    terrain: TerrainOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let settings = options.terrain.settings();
    match settings.read()? {
        Some(elevation) => describe_grid(options, &settings, &elevation),
        None => describe_flow(options, &settings),
    }
}

fn describe_grid(options: &Options, settings: &TerrainSettings, elevation: &Elevation) -> Result<()> {
    let Elevation { heights, spacing, summary, notes } = elevation;
    let [width, height] = heights.size.to_array();
    let sample = |&[column, row]: &[u32; 2]| {
        let outside = Usage(format!(
            "--at {column},{row} is outside the grid, whose last sample is {},{}",
            width - 1,
            height - 1
        ));
        ensure!((column as usize) < width && (row as usize) < height, outside);
        Ok(Some(heights.at(column as usize, row as usize)).filter(|height| !height.is_nan()))
    };
    let samples = options.at.iter().map(sample).collect::<Result<Vec<_>>>()?;
    let document = json!({
        "width": width, "height": height, "spacing": spacing.to_array(),
        "min": summary.min, "max": summary.max, "mean": summary.mean, "voids": summary.voids,
        "samples": samples, "assumed": notes,
    });
    print(options.json, &document, || {
        let extent = heights.last().as_dvec2() * spacing / 1000.0;
        let mut text = format!("{}\n  samples  {width} x {height}\n", settings.source);
        text += &format!(
            "  spacing  {:.3} x {:.3} m, so {:.3} x {:.3} km in all\n",
            spacing.x, spacing.y, extent.x, extent.y
        );
        text += &format!("  heights  {:.2} to {:.2} m, mean {:.2} m\n", summary.min, summary.max, summary.mean);
        text +=
            &format!("  voids    {} ({:.2}%)\n", summary.voids, 100.0 * summary.voids as f64 / (width * height) as f64);
        for ([column, row], sample) in options.at.iter().zip(&samples) {
            text += &format!("  at {column},{row}: {}\n", sample.map_or("void".into(), |height| format!("{height} m")));
        }
        text.extend(notes.iter().map(|note| format!("  assumed  {note}\n")));
        text
    })
}

fn describe_flow(options: &Options, settings: &TerrainSettings) -> Result<()> {
    ensure!(options.at.is_empty(), Usage("flow has no samples for --at to name".into()));
    let [min, max] = Terrain::open(settings)?.bounds();
    let document = json!({
        "width": null, "height": null, "spacing": null, "min": min, "max": max, "mean": null, "voids": 0,
        "samples": [], "assumed": [], "seed": settings.seed, "octaves": settings.octaves,
    });
    print(options.json, &document, || {
        format!(
            "flow\n  unbounded, seed {}, {} octaves\n  heights  within {min:.0} to {max:.0} m",
            settings.seed, settings.octaves
        )
    })
}
