//! Holds a frame's depth against the true surface: the height source in f64, never the tile cache.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stats::{percentile, sorted};
use crate::layout::NEAR;
use crate::render::Shot;
use crate::terrain::{Plane, Terrain};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pixel {
    #[default]
    Sky,
    /// With its error in pixels.
    Ground(f32),
    /// With its error, if ground was drawn there.
    Hole(Option<f32>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ErrorPx {
    pub p999: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub error_px: ErrorPx,
    pub holes: usize,
}

impl Verdict {
    pub fn of(pixels: &Plane<Pixel>) -> Self {
        let errors = sorted(pixels.values.iter().filter_map(|pixel| match *pixel {
            Pixel::Ground(error) | Pixel::Hole(Some(error)) => Some(error.into()),
            _ => None,
        }));
        Self {
            error_px: ErrorPx { p999: percentile(&errors, 99.9), max: percentile(&errors, 100.0) },
            holes: pixels.values.iter().filter(|pixel| matches!(pixel, Pixel::Hole(_))).count(),
        }
    }

    /// The smallest bound that its errors meet.
    pub fn tightest_bound(&self) -> f64 {
        self.error_px.p999.max(self.error_px.max / 2.0)
    }

    pub fn within(&self, bound: f64) -> bool {
        self.holes == 0 && self.tightest_bound() <= bound
    }
}

/// A camera's view of vertical distances.
pub struct Screen {
    /// Right, up and forward.
    axes: [DVec3; 3],
    focal: f64,
}

impl Screen {
    /// A point that leaves the front of the camera has moved further than any picture is wide.
    const OFF_SCREEN: f64 = 1e5;

    pub fn new(shot: &Shot) -> Self {
        Self {
            axes: [shot.camera.right(), shot.camera.up(), shot.camera.forward()],
            focal: shot.camera.focal(shot.size),
        }
    }

    /// The pixels between a point, given from the eye, and the one `rise` metres above it.
    pub fn pixels_moved(&self, point: DVec3, rise: f64) -> f64 {
        let [from, to] =
            [point, point + DVec3::Z * rise].map(|point| DVec3::from(self.axes.map(|axis| axis.dot(point))));
        if to.z > 0.0 {
            (self.focal * (from.xy() / from.z).distance(to.xy() / to.z)).min(Self::OFF_SCREEN)
        } else {
            Self::OFF_SCREEN
        }
    }
}

/// Each pixel of a frame that drew `depth`. A hole is deeper than `2 * bound + 1` pixels.
pub fn judge(terrain: &Terrain, shot: &Shot, depth: &Plane<f32>, bound: f64) -> Plane<Pixel> {
    let (eye, screen, horizons) = (shot.camera.eye, Screen::new(shot), Horizons::new(terrain, shot));
    let (corner, right, down) =
        (shot.camera.ray(shot.size, DVec2::splat(0.5)), screen.axes[0] / screen.focal, -screen.axes[1] / screen.focal);
    // Positive under the true surface.
    let pixels_under = |point: DVec3| {
        let rise = terrain.height(eye.xy() + point.xy()) - eye.z - point.z;
        screen.pixels_moved(point, rise).copysign(rise)
    };
    Plane::from_fn_parallel(depth.size, |x, y| {
        let (ray, depth) = (corner + right * x as f64 + down * y as f64, f64::from(depth.at(x, y)));
        let drawn = depth.is_finite().then(|| ray * depth);
        let beyond_edge =
            drawn.zip(terrain.half_extent()).map(|(point, half)| ((eye + point).xy().abs() - half).max_element());
        if beyond_edge.is_some_and(|metres| metres > depth / screen.focal) {
            return Pixel::Hole(None);
        }
        let under = drawn.filter(|_| beyond_edge.is_none_or(|metres| metres <= 0.0)).map(pixels_under);
        let too_deep = |pixels: f64| pixels > 2.0 * bound + 1.0;

        let [enter, leave] = ground_crossed(terrain, shot, ray.xy());
        // From outside a grid one can see under its edge, which is no hole.
        let from_below = enter > 0.0 && pixels_under(ray * enter) > 0.0;
        let end = depth.min(leave);
        let suspects = horizons.blocking(ray, end).chain((end < depth && end.is_finite()).then_some(end));
        let hole = !from_below
            && (under.is_some_and(too_deep)
                || suspects
                    .filter(|&at| at > enter.max(NEAR.into()) && at <= leave)
                    .any(|at| too_deep(pixels_under(ray * at))));
        let error = under.map(|pixels| pixels.abs() as f32);
        if hole { Pixel::Hole(error) } else { error.map_or(Pixel::Sky, Pixel::Ground) }
    })
}

/// The multiples of a direction on the map at which it enters and leaves the true surface's extent.
fn ground_crossed(terrain: &Terrain, shot: &Shot, direction: DVec2) -> [f64; 2] {
    let Some(half) = terrain.half_extent() else { return [0.0, shot.settings.view_distance / direction.length()] };
    let [one, other] = [-half, half].map(|edge| (edge - shot.camera.eye.xy()) / direction);
    [one.min(other).max_element().max(0.0), one.max(other).min_element()]
}

/// The true surface's skyline along a fan of bearings, as it grows with distance.
///
/// A ray passes deepest under the ground where the skyline before its end is highest. So the fan only
/// says where to look, and one exact sample on the ray itself decides: far cheaper than marching every
/// ray, and finer.
struct Horizons {
    bearing: DVec2,
    first_angle: f64,
    angle_step: f64,
    /// Per bearing, each (distance, tangent of elevation) that tops all before it.
    skylines: Vec<Vec<(f64, f64)>>,
}

impl Horizons {
    const DISTANCE_STEP: f64 = 1.015;

    fn new(terrain: &Terrain, shot: &Shot) -> Self {
        let (camera, bearing) = (&shot.camera, shot.camera.bearing());
        let corners = [DVec2::ZERO, DVec2::Y * f64::from(shot.size.y)].map(|pixel| camera.ray(shot.size, pixel).xy());
        let sees_all_round = corners.iter().any(|ray| ray.dot(bearing) <= 0.0);
        let widest = if sees_all_round {
            PI
        } else {
            corners.map(|ray| bearing.angle_to(ray).abs()).into_iter().fold(0.0, f64::max)
        };
        let count = (2.0 * widest * camera.focal(shot.size)).min(f64::from(shot.size.element_sum()) * TAU) as usize + 2;
        let angle_step = 2.0 * widest / (count - 1) as f64;
        // Ground much nearer than the ground below cannot rise into view.
        let nearest = (0.02 * (camera.eye.z - terrain.height(camera.eye.xy()))).max(NEAR.into());

        let skyline = |index: usize| {
            let direction = DVec2::from_angle(index as f64 * angle_step - widest).rotate(bearing);
            let [enter, leave] = ground_crossed(terrain, shot, direction);
            let distances =
                std::iter::successors(Some(enter.max(nearest)), |distance| Some(distance * Self::DISTANCE_STEP));
            let mut skyline: Vec<(f64, f64)> = Vec::new();
            for distance in distances.take_while(|&distance| distance < leave) {
                let tangent = (terrain.height(camera.eye.xy() + direction * distance) - camera.eye.z) / distance;
                if skyline.last().is_none_or(|&(_, highest)| tangent > highest) {
                    skyline.push((distance, tangent));
                }
            }
            skyline
        };
        Self { bearing, first_angle: -widest, angle_step, skylines: (0..count).into_par_iter().map(skyline).collect() }
    }

    /// The multiples of `ray`, short of `end`, at which the bearings to either side rise above it.
    fn blocking(&self, ray: DVec3, end: f64) -> impl Iterator<Item = f64> {
        let run = ray.xy().length();
        let before = ((self.bearing.perp_dot(ray.xy()).atan2(self.bearing.dot(ray.xy())) - self.first_angle)
            / self.angle_step) as usize;
        self.skylines.iter().skip(before).take(2).filter_map(move |skyline| {
            let &(distance, tangent) =
                skyline[..skyline.partition_point(|&(distance, _)| distance < end * run)].last()?;
            (tangent * run > ray.z).then_some(distance / run)
        })
    }
}
