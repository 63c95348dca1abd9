//! The flights that need no file.

use glam::{DVec2, Vec3Swizzles};

use super::{FRAME_RATE, Flight};
use crate::scene::{Camera, Site, eye_level};
use crate::terrain::Terrain;

pub const BUILT_IN: [&str; 5] = ["ground", "low", "high", "zoom", "turn"];
const SECONDS: f64 = 10.0;

impl Flight {
    /// Each heads for the site's peak, at a height and a speed that suit the terrain's size.
    pub fn built_in(name: &str, terrain: &Terrain, site: &Site, fov: f64) -> Option<Self> {
        let (start, reach) = (site.peak.xy() + site.approach, site.approach.length());
        let ahead = -site.approach.try_normalize().unwrap_or(DVec2::NEG_Y);
        // Clear of the highest ground on the way, so that the camera does not bob with every rock.
        let level = |length: f64, clearance: f64| {
            (0..=600)
                .map(|step| terrain.height(start + ahead * length * f64::from(step) / 600.0))
                .fold(f64::MIN, f64::max)
                + clearance
        };
        let (walk, pass) = ((7.5 * eye_level(terrain)).min(reach), 0.15 * reach);
        let (low, high) = (level(pass, 0.025 * reach), level(reach, 0.7 * reach));
        let middle = site.camera(terrain, fov);
        let camera = |t: f64| {
            let (along, height, yaw, pitch, fov) = match name {
                "ground" => (walk * t, terrain.height(start + ahead * walk * t) + eye_level(terrain), 0.0, -2.0, fov),
                "low" => (pass * t, low, 20.0 * (t - 0.5), -8.0, fov),
                "high" => (0.6 * reach * t, high, 0.0, -35.0, fov),
                "zoom" => {
                    (0.0, middle.eye.z, 0.0, middle.pitch.to_degrees() * (1.0 - 0.4 * t), fov / 1.5 / 4f64.powf(t))
                }
                "turn" => (0.0, low, 1800.0 * t, -8.0, fov),
                _ => return None,
            };
            let heading = ahead.x.atan2(ahead.y) + f64::to_radians(yaw);
            Some(Camera {
                eye: (start + ahead * along).extend(height),
                heading,
                pitch: f64::to_radians(pitch),
                roll: 0.0,
                fov,
            })
        };
        let steps = SECONDS * FRAME_RATE;
        let cameras = (0..steps as usize).map(|step| camera(step as f64 / steps)).collect::<Option<_>>()?;
        Some(Self::of_steps(name, cameras))
    }
}
