//! What `compare` found, in the form in which it is printed, saved and read back.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::answers::Answers;
use super::mesh_over_tess::MeshOverTess;
use super::setup::Contender;
use super::stages::Stages;
use super::stats::is_clearly_faster;
use super::triangles::TriangleSizes;
use super::{Interval, Verdict};
use crate::base::{Choice, choice};
use crate::formats::encode::csv_text;
use crate::gpu::Executable;
use crate::scene::read_text;

/// Keys may be added without a new version, so a file may lack any that has a default here.
pub const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub version: u32,
    pub name: Option<String>,
    pub program: String,
    /// That the program was built from.
    pub commit: Option<String>,
    /// Of the built-in GLSL.
    pub shader_hash: Option<String>,
    pub command: String,
    pub device: String,
    pub driver: String,
    pub driver_version: Option<String>,
    #[serde(default)]
    pub workarounds: Vec<String>,
    pub software: bool,
    /// The options that decide what is drawn: results are comparable when these are equal.
    pub workload: String,
    pub terrain: String,
    pub size: [u32; 2],
    pub bound_px: f64,
    pub as_set: bool,
    pub flights: Vec<String>,
    pub frames: usize,
    #[serde(default)]
    pub poses: Vec<FlightStep>,
    pub rounds: usize,
    pub floor_ms: Interval,
    pub paths: Vec<Row>,
    pub control: Option<Control>,
    /// The share by which the control may seem to differ from itself.
    pub noise_floor: Option<f64>,
    /// `None` for a tie.
    pub winner: Option<Contender>,
    pub conclusion: Vec<String>,
    #[serde(default)]
    pub answers: Answers,
    pub mesh_over_tess: Option<MeshOverTess>,
    pub sweeps: Vec<Sweep>,
    #[serde(default)]
    pub executables: Vec<Executable>,
    pub warnings: Vec<String>,
    /// Why the run was cut short, if it was.
    pub stopped: Option<String>,
}

/// One measured frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlightStep {
    pub flight: String,
    pub step: usize,
}

/// The path that was timed twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    pub path: Contender,
    /// Its second time over its first.
    pub ratio: Interval,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub path: Contender,
    /// The setting it was timed at.
    pub options: String,
    /// Of its GLSL, if that is not the built-in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shader_hash: Option<String>,
    pub frame_ms: Interval,
    pub geometry_ms: Interval,
    /// The geometry pass without its selection.
    pub draw_ms: Option<Interval>,
    pub shading_ms: Interval,
    /// All the CPU's work for a frame.
    pub cpu_ms: Option<Interval>,
    /// From one frame to the next, with frames back to back.
    pub sustained_ms: Option<Interval>,
    #[serde(default)]
    pub cpu_limited: bool,
    /// Its frame time over the fastest path's, round by round.
    pub ratio: Interval,
    /// As the driver counts them, which for mesh may be after its culling.
    pub triangles: Option<u64>,
    /// Before any single triangle is culled.
    pub triangles_generated: Option<u64>,
    /// Generated, over the time of the draw.
    pub triangles_per_second: Option<f64>,
    /// Taken for a page only, on one frame of each flight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triangle_sizes: Option<TriangleSizes>,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub within_bound: bool,
    /// The frame time in each round.
    #[serde(default)]
    pub round_ms: Vec<f64>,
    #[serde(skip)]
    pub geometry_round_ms: Vec<f64>,
    /// The frame time at each measured frame: its median, and the same with its interval.
    pub along_flight_ms: Vec<f64>,
    #[serde(default)]
    pub along_flight: Vec<Interval>,
    #[serde(default)]
    pub passes: BTreeMap<String, Interval>,
    pub stages: Stages,
    /// The stages, and the passes besides: each one's time at each pose of each round.
    #[serde(skip)]
    pub parts: Vec<(&'static str, Vec<f64>)>,
}

choice! {
    SweepKind {
        /// The error bound, with each path tuned again
        Error = "error",
        /// The edge length, down to half a pixel
        Edge = "edge",
        /// The resolution, up to 3840x2160
        Size = "size",
        /// Each optimisation, switched off in turn
        Switches = "switches",
        /// The shape of mesh's meshlets and the size of its workgroups
        Meshlet = "meshlet",
        /// The size of patches, with each brought to the bound
        Patch = "patch",
        /// Four times the view distance
        Distance = "distance",
    }
}

impl SweepKind {
    /// Whether its steps change an option each, where the others go along a range.
    pub fn is_variations(self) -> bool {
        matches!(self, Self::Switches | Self::Meshlet | Self::Patch | Self::Distance)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sweep {
    pub kind: SweepKind,
    pub steps: Vec<Step>,
    /// Where paths cross over, and which were left out of later steps.
    pub findings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// Pixels: of error, of edge, or in a column. For variations, its number.
    pub value: f64,
    pub label: String,
    pub noise_floor: Option<f64>,
    pub paths: Vec<Row>,
}

impl Row {
    /// Whether it is faster beyond doubt than a row of the same rounds.
    pub fn beats(&self, other: &Self, noise_floor: f64) -> bool {
        is_clearly_faster(&self.round_ms, &other.round_ms, noise_floor)
    }

    /// For tables. Results that are older than `triangles_generated` have only the driver's count.
    pub fn shown_triangles(&self) -> Option<u64> {
        self.triangles_generated.or(self.triangles)
    }
}

impl Results {
    /// From a `results.json`, or the folder that holds one.
    pub fn read(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join("results.json") } else { path.to_owned() };
        let read = || {
            let document: serde_json::Value = serde_json::from_str(&read_text(&file, MAX_FILE_BYTES)?)?;
            let version = document["version"].as_u64().context("it is not the JSON that `orogen compare` writes")?;
            ensure!(
                version <= VERSION.into(),
                "it has version {version}, and this orogen reads up to {VERSION}. Update orogen"
            );
            let mut results: Self = serde_json::from_value(document)?;
            for row in results.paths.iter_mut().filter(|row| row.passes.is_empty()) {
                row.passes = [("geometry".into(), row.geometry_ms), ("shading".into(), row.shading_ms)].into();
            }
            Ok(results)
        };
        read().with_context(|| format!("cannot read the results {}", file.display()))
    }

    /// One line per path, in the main run and in every step of a sweep.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        const HEADER: &str = "path,sweep,step,frame_ms,frame_ms_low,frame_ms_high,geometry_ms,geometry_ms_low,\
            geometry_ms_high,ratio,ratio_low,ratio_high,error_p999,error_max,triangles,triangles_per_second,holes,\
            within_bound,setting,terrain,device,triangles_generated,cpu_ms,sustained_ms,noise_floor,name,draw_ms";
        let whole = |count: Option<u64>| count.map(|count| count.to_string()).unwrap_or_default();
        let decimal = |number: Option<f64>| number.map(|number| format!("{number:.5}")).unwrap_or_default();
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(HEADER.split(','))?;

        let mut tables = vec![("", String::new(), self.noise_floor, &self.paths)];
        for sweep in &self.sweeps {
            tables.extend(
                sweep
                    .steps
                    .iter()
                    .map(|step| (sweep.kind.name(), step.value.to_string(), step.noise_floor, &step.paths)),
            );
        }
        for (sweep, step, noise_floor, rows) in tables {
            for row in rows {
                let mut record = vec![row.path.to_string(), sweep.into(), step.clone()];
                for Interval { median, low, high } in [row.frame_ms, row.geometry_ms, row.ratio] {
                    record.extend([median, low, high].map(Some).map(decimal));
                }
                record.extend([row.verdict.error_px.p999, row.verdict.error_px.max].map(Some).map(decimal));
                record.extend([row.triangles, row.triangles_per_second.map(|rate| rate.round() as u64)].map(whole));
                record.extend([
                    row.verdict.holes.to_string(),
                    row.within_bound.to_string(),
                    row.options.replace("--", ""),
                ]);
                record.extend([csv_text(&self.terrain), csv_text(&self.device), whole(row.triangles_generated)]);
                record.extend([row.cpu_ms, row.sustained_ms].map(|ms| decimal(ms.map(|ms| ms.median))));
                record.extend([decimal(noise_floor), csv_text(self.name.as_deref().unwrap_or_default())]);
                record.push(decimal(row.draw_ms.map(|ms| ms.median)));
                csv.write_record(record)?;
            }
        }
        Ok(csv.into_inner()?)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn row(path: crate::scene::Path, round_ms: &[f64]) -> Row {
        let (frame_ms, none) = (Interval::of(round_ms.iter().copied()), Interval::default());
        let required = serde_json::json!({
            "path": path, "options": "--max-error=1", "frame_ms": frame_ms, "geometry_ms": frame_ms, "shading_ms": none,
            "ratio": none, "error_px": { "p999": 0, "max": 0 }, "holes": 0, "within_bound": true,
            "round_ms": round_ms, "along_flight_ms": [], "stages": {},
        });
        serde_json::from_value(required).unwrap()
    }
}
