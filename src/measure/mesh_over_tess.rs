//! Where mesh shaders win and where tessellation does: the two over a range of triangle sizes, and of resolutions.

use anyhow::Result;
use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::Route;
use super::answers::{Duel, LEAST_ROUNDS, on_same_triangles};
use super::probe::Probe;
use super::setup::{Renderers, Setup};
use super::timing::{Effort, Timed};
use super::triangles::count_generated;
use crate::base::Progress;
use crate::scene::{Lod, Settings};

/// In pixels, from cheap to dear.
const EDGES: [f64; 7] = [64.0, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0];
const ROWS: [u32; 5] = [360, 720, 1080, 1440, 2160];
/// A range ends with the first step whose geometry takes this long, which only a slow device reaches.
const LONG_MS: f64 = 40.0;
const SECONDS_FOR_A_POINT: f64 = 1.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MeshOverTess {
    /// That each point was timed on.
    pub frames: usize,
    /// The draws of the same triangles, with levels by edge length. The smallest triangles come first.
    pub by_triangle_size: Vec<Point>,
    /// The geometry passes at the comparison's settings, and so at about its error.
    pub by_resolution: Vec<Point>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    pub size: [u32; 2],
    /// The pixels that show ground, over the triangles that tess generates.
    pub pixels_per_triangle: f64,
    #[serde(flatten)]
    pub duel: Duel,
}

impl MeshOverTess {
    /// `pair` is tess and mesh. After an error, it holds the points that were finished.
    pub fn measure(
        &mut self,
        renderers: &mut Renderers,
        route: &Route,
        pair: [Setup; 2],
        effort: Effort,
        progress: &Progress,
    ) -> Result<()> {
        let [by_size, by_resolution] = progress.split([1.0, 1.0]);
        let effort = Effort { first_rounds: LEAST_ROUNDS, ..effort.brief(SECONDS_FOR_A_POINT) };
        let pair = pair.map(|setup| setup.with(Settings { bare: true, ..setup.settings }));
        self.frames = route.poses.len();

        for (step, edge) in EDGES.into_iter().enumerate() {
            progress.set_message(format!("timing tess and mesh with edges of {edge} px"));
            let by_edge = |setup: Setup| setup.with(Settings { lod: Some(Lod::Edge), edge, ..setup.settings });
            let (pair, progress) = (on_same_triangles(pair).map(by_edge), by_size.part(step, EDGES.len()));
            let Some((point, ms)) = point(renderers, route, pair, Timed::draw_ms, effort, &progress)? else {
                break;
            };
            // On a small grid, the triangles may have stopped getting smaller.
            if self
                .by_triangle_size
                .first()
                .is_none_or(|last| point.pixels_per_triangle < 0.8 * last.pixels_per_triangle)
            {
                self.by_triangle_size.insert(0, point);
            }
            if ms > LONG_MS {
                break;
            }
        }

        let own = route.base.size;
        for (step, rows) in ROWS.into_iter().enumerate() {
            // A comparison of thumbnails is not taken to 4K.
            let rows = rows * own.y.min(ROWS[0]) / ROWS[0];
            let size = UVec2::new((own.x * rows / own.y).min(2 * ROWS[4]), rows);
            progress.set_message(format!("timing tess and mesh at {}x{}", size.x, size.y));
            let progress = by_resolution.part(step, ROWS.len());
            let Some((point, ms)) =
                point(renderers, &route.with_size(size), pair, Timed::geometry_ms, effort, &progress)?
            else {
                break;
            };
            self.by_resolution.push(point);
            if ms > LONG_MS && step > 0 {
                break;
            }
        }
        Ok(())
    }
}

/// Also gives the faster path's milliseconds. `None` if the frames cannot be drawn as asked, or show no ground.
fn point(
    renderers: &mut Renderers,
    route: &Route,
    pair @ [tess, _]: [Setup; 2],
    part: fn(&Timed) -> f64,
    effort: Effort,
    progress: &Progress,
) -> Result<Option<(Point, f64)>> {
    let (mut pixels, mut triangles) = (0, 0);
    for pose in &route.poses {
        let (renderer, spec) = (renderers.of(&tess)?, route.spec(pose, tess.settings));
        let frame = Probe::GeometryOnly.still(renderer, &spec)?;
        if frame.cache.overflowed {
            return Ok(None);
        }
        pixels += renderer.depth()?.values.iter().filter(|depth| depth.is_finite()).count();
        triangles += count_generated(renderer, &spec)?.unwrap_or(0);
    }
    if pixels == 0 || triangles == 0 {
        return Ok(None);
    }

    let (duel, [tess_ms, mesh_ms]) = Duel::run(renderers, route, pair, part, effort, progress)?;
    let point = Point { size: route.base.size.into(), pixels_per_triangle: pixels as f64 / triangles as f64, duel };
    Ok(Some((point, tess_ms.median.min(mesh_ms.median))))
}
