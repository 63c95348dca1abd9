//! The two questions about tess and mesh: which draws the same triangles faster, and which reaches the same error faster.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::probe::Probe;
use super::setup::{Renderers, Setup};
use super::stats::{is_clearly_faster, noise_floor};
use super::table::Table;
use super::timing::{Effort, Timed, time};
use super::triangles::mean_generated;
use super::{Interval, Route};
use crate::base::{Progress, percent};
use crate::scene::{Path, Settings, Triangulation};

/// A round of few frames is spoilt by one hiccup. With so many, the interval leaves out two.
pub const LEAST_ROUNDS: usize = 12;
const SECONDS: f64 = 3.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answers {
    /// By the draws alone, with `--triangulation grid` at one setting.
    pub same_triangles: Option<Answer>,
    /// By the geometry passes, each at its own best. `None` unless both were brought to the bound.
    pub same_error: Option<Answer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub tess: Side,
    pub mesh: Side,
    #[serde(flatten)]
    pub duel: Duel,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    pub options: String,
    pub ms: Interval,
    pub triangles_generated: Option<u64>,
}

/// What came of timing the two in turns.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Duel {
    /// mesh's time over tess's.
    pub ratio: Interval,
    pub noise_floor: f64,
    /// `None` for a tie.
    pub faster: Option<Path>,
    /// Whether it is a tie whatever the times.
    #[serde(default)]
    pub too_few_rounds: bool,
}

impl Duel {
    /// The times are given round by round.
    fn of(tess: &[f64], mesh: &[f64], noise_floor: f64) -> Self {
        let faster = if is_clearly_faster(tess, mesh, noise_floor) {
            Some(Path::Tess)
        } else {
            is_clearly_faster(mesh, tess, noise_floor).then_some(Path::Mesh)
        };
        let too_few_rounds = tess.len() < Interval::LEAST_SAMPLES;
        Self { ratio: Interval::of_ratios(mesh, tess), noise_floor, faster, too_few_rounds }
    }

    /// Times a `part` of the geometry passes of tess and mesh, with tess twice as a control. Also gives their times.
    pub fn run(
        renderers: &mut Renderers,
        route: &Route,
        [tess, mesh]: [Setup; 2],
        part: fn(&Timed) -> f64,
        effort: Effort,
        progress: &Progress,
    ) -> Result<(Self, [Interval; 2])> {
        let variants = [tess, mesh, tess].map(|setup| (setup, Probe::GeometryOnly));
        let timings = time(renderers, route, &variants, effort, progress)?;
        let [tess_ms, mesh_ms, control_ms] = [0, 1, 2].map(|index| timings[index].means(part));
        let duel = Self::of(&tess_ms, &mesh_ms, noise_floor(&tess_ms, &control_ms));
        Ok((duel, [tess_ms, mesh_ms].map(Interval::of)))
    }

    /// Such as "mesh is 1.25 times as fast as tess (1.20 to 1.30; noise floor 1.0%)".
    fn words(&self) -> String {
        let Interval { median, low, high } = self.ratio;
        let inverse = Interval { median: median.recip(), low: high.recip(), high: low.recip() };
        let ([one, other], ratio) =
            if median < 1.0 { (["mesh", "tess"], inverse) } else { (["tess", "mesh"], self.ratio) };
        let lead = match self.faster {
            Some(_) => "",
            None if self.too_few_rounds => "there were too few rounds to tell: so far ",
            None => "neither is clearly faster: ",
        };
        let ([median, range], floor) = (ratio.words(), percent(self.noise_floor));
        format!("{lead}{one} is {median} times as fast as {other} ({range}; noise floor {floor})")
    }
}

/// Both on the square grids of tess's setting. Only the shape of mesh's workgroups stays its own.
pub fn on_same_triangles([tess, mesh]: [Setup; 2]) -> [Setup; 2] {
    let shared = Settings { triangulation: Triangulation::Grid, ..tess.settings };
    [tess.with(shared), mesh.with(Settings { path: Path::Mesh, meshlet: mesh.settings.meshlet, ..shared })]
}

impl Answer {
    /// `pair` is tess and mesh, as they were compared.
    pub fn for_same_triangles(
        renderers: &mut Renderers,
        route: &Route,
        pair: [Setup; 2],
        effort: Effort,
        progress: &Progress,
    ) -> Result<Self> {
        progress.set_message("timing tess and mesh on the same triangles");
        let pair = on_same_triangles(pair).map(|setup| setup.with(Settings { bare: true, ..setup.settings }));
        let effort = Effort { first_rounds: LEAST_ROUNDS, ..effort.brief(SECONDS) };
        let (duel, times) = Duel::run(renderers, route, pair, Timed::draw_ms, effort, progress)?;
        let mut side = |index: usize| {
            let triangles_generated = mean_generated(renderers.of(&pair[index])?, route, pair[index].settings)?;
            anyhow::Ok(Side { options: renderers.options(&pair[index]), ms: times[index], triangles_generated })
        };
        Ok(Self { tess: side(0)?, mesh: side(1)?, duel })
    }

    /// From a table whose paths were brought to the bound.
    pub fn for_same_error(table: &Table) -> Option<Self> {
        let find = |path: Path| table.rows.iter().find(|row| row.path == path.into() && row.within_bound);
        let rows = [find(Path::Tess)?, find(Path::Mesh)?];
        let duel = Duel::of(&rows[0].geometry_round_ms, &rows[1].geometry_round_ms, table.geometry_noise_floor);
        let [tess, mesh] = rows.map(|row| Side {
            options: row.options.clone(),
            ms: row.geometry_ms,
            triangles_generated: row.triangles_generated,
        });
        Some(Self { tess, mesh, duel })
    }
}

impl Answers {
    /// Those that there are, each with its question's name and the time that it goes by.
    pub fn each(&self) -> impl Iterator<Item = (&'static str, &'static str, &Answer)> {
        [("same triangles", "draw", &self.same_triangles), ("same error", "geometry", &self.same_error)]
            .into_iter()
            .filter_map(|(question, time, answer)| Some((question, time, answer.as_ref()?)))
    }

    /// One for each answer.
    pub fn sentences(&self) -> Vec<String> {
        let triangles =
            self.same_triangles.iter().map(|answer| format!("On the same triangles, {}.", answer.duel.words()));
        let error = self.same_error.iter().map(|answer| format!("At the same error, {}.", answer.duel.words()));
        triangles.chain(error).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Meshlet;

    #[test]
    fn an_answer_names_the_faster_first() {
        let words = |mesh: f64| Duel::of(&[10.0; 6], &[mesh; 6], 0.05).words();
        assert_eq!(words(8.0), "mesh is 1.25 times as fast as tess (1.25 to 1.25; noise floor 5.0%)");
        assert!(words(15.0).starts_with("tess is 1.50 times as fast as mesh"));
        assert!(words(9.8).starts_with("neither is clearly faster: mesh is 1.02"));
        let hasty = Duel::of(&[10.0; 2], &[20.0; 2], 0.05).words();
        assert!(hasty.starts_with("there were too few rounds to tell: so far tess is 2.00"), "{hasty}");
    }

    #[test]
    fn the_same_triangles_come_from_one_setting_however_each_was_tuned() {
        let tess = Settings { max_error: 1.3, patch_cells: 16, ..Default::default() };
        let mesh = Settings { path: Path::Mesh, max_error: 1.1, meshlet: Some(Meshlet::Half), ..Default::default() };
        let [tess, mesh] = on_same_triangles([tess.into(), mesh.into()]).map(|setup| setup.settings);
        assert_eq!(mesh, Settings { path: Path::Mesh, meshlet: Some(Meshlet::Half), ..tess });
        assert_eq!((tess.triangulation(), tess.max_error), (Triangulation::Grid, 1.3));
    }
}
