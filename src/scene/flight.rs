//! Camera paths, replayed at a fixed time step: built in, or recorded in the window.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{DVec2, DVec3, FloatExt, Vec3Swizzles};
use serde::Deserialize;

use super::text::{check_version, read_text};
use super::{Camera, Placement, Site, eye_level, ranges};
use crate::edits::Terrain;
use crate::terrain::{Fall, LatLon};

pub const FRAME_RATE: f64 = 60.0;
pub const BUILT_IN: [&str; 5] = ["ground", "low", "high", "zoom", "turn"];
/// All that `--flight` takes besides files.
pub const FLIGHT_NAMES: [&str; 8] = ["ground", "low", "high", "zoom", "turn", "mix", "all", "view"];
const BUILT_IN_SECONDS: f64 = 10.0;
const VERSION: u32 = 1;
const MAX_SECONDS: f64 = 3600.0;
const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub struct Flight {
    pub name: String,
    /// One per step; never empty.
    pub cameras: Vec<Camera>,
}

/// One frame of a flight.
#[derive(Clone, Debug)]
pub struct Pose {
    pub flight: String,
    pub step: usize,
    pub camera: Camera,
    /// One step earlier.
    pub previous: Option<Camera>,
}

impl Pose {
    pub fn seconds(&self) -> f64 {
        self.step as f64 / FRAME_RATE
    }
}

/// `count` frames spread evenly over each flight, or all of them if there are fewer. Flights share
/// the count equally, and each gets at least one.
pub fn poses(flights: &[Flight], count: usize) -> Vec<Pose> {
    let of_flight = |(index, flight): (usize, &Flight)| {
        let (steps, share) = (flight.cameras.len(), count / flights.len() + usize::from(index < count % flights.len()));
        let share = share.clamp(1, steps);
        Vec::from_iter((0..share).map(|number| (2 * number + 1) * steps / (2 * share)).map(|step| Pose {
            flight: flight.name.clone(),
            step,
            camera: flight.cameras[step],
            previous: step.checked_sub(1).map(|step| flight.cameras[step]),
        }))
    };
    flights.iter().enumerate().flat_map(of_flight).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FlightFile {
    #[serde(rename = "version")]
    _version: u32,
    keys: Vec<serde_spanned::Spanned<Key>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    time: f64,
    eye: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
    from: Option<[f64; 2]>,
    above: Option<f64>,
    toward: Option<[f64; 2]>,
    heading: Option<f64>,
    pitch: Option<f64>,
    fov: Option<f64>,
}

impl Key {
    fn camera(&self, terrain: &Terrain, fall: Fall) -> Result<Camera> {
        let Self { above, heading, pitch, .. } = *self;
        let [eye, target] = [self.eye, self.target].map(|point| point.map(DVec3::from));
        let [from, toward] =
            [self.from, self.toward].map(|place| place.map(|[latitude, longitude]| LatLon { latitude, longitude }));
        let count = |given: &[bool]| given.iter().filter(|&&is_given| is_given).count();
        ensure!(count(&[eye.is_some(), from.is_some()]) == 1, "a key needs either `eye` or `from`");
        let aims = [target.is_some(), toward.is_some(), heading.is_some()];
        ensure!(count(&aims) == 1, "a key needs one of `target`, `toward` and `heading`");
        ensure!(
            eye.into_iter().chain(target).all(Camera::in_reach),
            "eye and target must be within 1e10 m of the origin"
        );
        ensure!(eye.is_none() || eye != target, "eye and target are the same point");
        let fov = self.fov.unwrap_or(Camera::DEFAULT_FOV);
        ensure!(ranges::FOV.contains(&fov), "fov must be from 0.5 to 150");
        for (name, value, range) in
            [("above", above, ranges::ABOVE), ("heading", heading, ranges::HEADING), ("pitch", pitch, ranges::PITCH)]
        {
            value.map(|value| ranges::check_range(name, value, range)).transpose()?;
        }
        let placement = Placement { eye, from, above, target, toward, heading, pitch };
        // A flight's mistakes are its file's, and not the command line's.
        placement.camera(terrain, fall, fov).map_err(|error| anyhow!("{}", error.root_cause()))
    }
}

impl Flight {
    pub fn still(camera: Camera) -> Self {
        Self { name: "view".into(), cameras: vec![camera] }
    }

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
        let steps = BUILT_IN_SECONDS * FRAME_RATE;
        let cameras = (0..steps as usize).map(|step| camera(step as f64 / steps)).collect::<Option<_>>()?;
        Some(Self { name: name.into(), cameras })
    }

    pub fn read(path: &Path, terrain: &Terrain, fall: Fall) -> Result<Self> {
        let cameras = read_text(path, MAX_FILE_BYTES).and_then(|text| Self::parse(&text, terrain, fall));
        let cameras = cameras.with_context(|| format!("cannot read the flight {}", path.display()))?;
        Ok(Self { name: path.display().to_string(), cameras })
    }

    fn parse(text: &str, terrain: &Terrain, fall: Fall) -> Result<Vec<Camera>> {
        check_version(text, VERSION)?;
        let mut keys: Vec<(f64, Camera)> = Vec::new();
        for key in toml_edit::de::from_str::<FlightFile>(text)?.keys {
            let time = key.get_ref().time;
            let line = || text[..key.span().start].matches('\n').count() + 1;
            ensure!((0.0..=MAX_SECONDS).contains(&time), "line {}: time must be from 0 to 3600 seconds", line());
            let rises = keys.last().is_none_or(|(before, _)| time > *before);
            ensure!(rises, "line {}: time must rise from key to key", line());
            let camera = key.get_ref().camera(terrain, fall).map_err(|error| anyhow!("line {}: {error}", line()))?;
            keys.push((time, camera));
        }
        let (Some(&(first, _)), Some(&(last, _))) = (keys.first(), keys.last()) else { bail!("it has no keys") };
        let at = |time: f64| {
            let next = keys.partition_point(|&(key_time, _)| key_time <= time);
            let ((start, from), (end, to)) = (keys[next - 1], keys[next.min(keys.len() - 1)]);
            let t = if end > start { (time - start) / (end - start) } else { 0.0 };
            let shortest_turn = (to.heading - from.heading + PI).rem_euclid(TAU) - PI;
            Camera {
                eye: from.eye.lerp(to.eye, t),
                heading: from.heading + shortest_turn * t,
                pitch: from.pitch.lerp(to.pitch, t),
                roll: 0.0,
                fov: from.fov.lerp(to.fov, t),
            }
        };
        Ok((0..=((last - first) * FRAME_RATE).round() as usize)
            .map(|step| at(first + step as f64 / FRAME_RATE))
            .collect())
    }
}

/// A flight as it is flown.
#[derive(Default)]
pub struct Recording {
    keys: Vec<(f64, Camera)>,
    seconds: f64,
}

impl Recording {
    /// Returns false once the flight is as long as a file may be.
    pub fn add(&mut self, camera: Camera, seconds: f64) -> bool {
        self.seconds += if self.keys.is_empty() { 0.0 } else { seconds };
        if self.seconds <= MAX_SECONDS
            && self.keys.last().is_none_or(|(last, _)| self.seconds - last >= 1.5 / FRAME_RATE)
        {
            self.keys.push((self.seconds, camera));
        }
        self.seconds < MAX_SECONDS
    }

    pub fn to_toml(&self) -> String {
        let mut text = format!("# An orogen flight: seconds, metres and degrees.\nversion = {VERSION}\nkeys = [\n");
        for (time, camera) in &self.keys {
            let (eye, target) = (camera.eye.to_array(), camera.target().to_array());
            let _ = writeln!(
                text,
                "  {{ time = {time:.4}, eye = {eye:.3?}, target = {target:.3?}, fov = {:.3} }},",
                camera.fov
            );
        }
        text + "]\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::Resample;
    use crate::testing::{cliffs_and_spikes, flow, grid};

    fn parse(text: &str) -> Result<Vec<Camera>> {
        Flight::parse(text, &flow(), Fall::NONE)
    }

    #[test]
    fn built_in_flights_stay_over_and_above_any_ground() {
        let tiny = grid([2, 2], [0.01; 2], Resample::Cubic, |column, _| column as f32 * 0.002);
        let strip = grid([900, 3], [5.0; 2], Resample::Bilinear, |column, _| (column % 90) as f32 - 400.0);
        for terrain in [flow(), cliffs_and_spikes(Resample::Cubic), tiny, strip] {
            let site = Site::find(&terrain, DVec2::ZERO);
            for name in BUILT_IN {
                let cameras = Flight::built_in(name, &terrain, &site, 60.0).unwrap().cameras;
                assert_ne!(cameras[0], cameras[1]);
                for Camera { eye, .. } in cameras {
                    assert!(
                        eye.z > terrain.height(eye.xy())
                            && terrain.half_extent().is_none_or(|half| eye.xy().abs().cmple(half).all()),
                        "{name}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_recording_at_any_rate_replays_at_the_fixed_step_turning_the_short_way() {
        let flown = |time: f64| Camera {
            eye: DVec3::new(30.0 * time, -1e7, 5.0),
            heading: 3.0 + time,
            pitch: -0.2,
            roll: 0.0,
            fov: 40.0,
        };
        let mut recording = Recording::default();
        (0..=7).for_each(|frame| assert!(recording.add(flown(f64::from(frame) / 7.0), 1.0 / 7.0)));
        let text = recording.to_toml();
        let cameras = parse(&text).unwrap();
        assert_eq!(cameras.len(), 61);
        for (step, camera) in cameras.iter().enumerate() {
            assert!(camera.target().distance(flown(step as f64 / 60.0).target()) < 0.1, "step {step}");
        }
        assert_eq!(parse(&format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"))).unwrap(), cameras);
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        let file = |second: &str| {
            format!("version = 1\nkeys = [\n{{ time = 1, eye = [0, 0, 9], target = [0, 1, 9] }},\n{{ {second} }}]")
        };
        for (text, cause) in [
            (file("time = 1, eye = [0, 0, 9], target = [1, 1, 1]"), "line 4: time must rise"),
            (file("time = 9e9, eye = [0, 0, 9], target = [1, 1, 1]"), "line 4: time must be from"),
            (file("time = 2, eye = [0, nan, 9], target = [1, 1, 1]"), "line 4: eye and target must"),
            (file("time = 2, eye = [0, 0, 9], taget = [1, 1, 1]"), "taget"),
            ("version = 2\nspline = 1".into(), "version 2"),
            ("version = 1\nkeys = []".into(), "no keys"),
        ] {
            let message = parse(&text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
