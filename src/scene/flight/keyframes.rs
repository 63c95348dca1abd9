//! A flight's keys, and the camera and the time of day between them.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, FloatExt, Vec3Swizzles};

use super::spline::{Knot, Spline, Value, hermite};
use crate::base::choice;
use crate::scene::Camera;

choice! {
    /// How the camera sets out from a key and reaches the next. At the last key, any easing brings it to rest.
    Ease {
        /// Keep moving
        None = "none",
        /// Start from rest at this key
        In = "in",
        /// Come to rest at the next key
        Out = "out",
        /// Start from rest, and come to rest at the next key
        Both = "both",
    }
}

choice! {
    /// The way from key to key.
    Curve {
        /// One curve through every key, with no sudden change of speed or direction
        Smooth = "smooth",
        /// A straight line from each key to the next
        Straight = "straight",
    }
}

#[expect(clippy::derivable_impls, reason = "`choice!` takes no attributes on its values")]
impl Default for Ease {
    fn default() -> Self {
        Self::None
    }
}

#[expect(clippy::derivable_impls, reason = "`choice!` takes no attributes on its values")]
impl Default for Curve {
    fn default() -> Self {
        Self::Smooth
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlightKey {
    /// Seconds.
    pub time: f64,
    pub camera: Camera,
    /// The time of day, from 0 to 24. Without it, the clock runs on between the keys that have one.
    pub hour: Option<f64>,
    pub ease: Ease,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keyframes {
    /// In rising time. There may be none while they are being edited.
    pub keys: Vec<FlightKey>,
    pub curve: Curve,
}

impl Keyframes {
    pub const MAX_SECONDS: f64 = 3600.0;

    /// The camera, and the hour from 0 to 24 if any key has one. Before the first key and after the last, they stand
    /// still. `None` without keys.
    #[cfg(feature = "viewer")]
    pub fn at(&self, seconds: f64) -> Option<(Camera, Option<f64>)> {
        let course = Course::new(self)?;
        let on_clock = |hour: f64| if hour > 24.0 { hour % 24.0 } else { hour };
        Some((course.camera(seconds), course.hour(seconds).map(on_clock)))
    }

    /// Whether the leg from this key to the next starts from rest, and whether it ends there.
    fn rests_of_leg(&self, leg: usize) -> [bool; 2] {
        let ease = self.keys[leg].ease;
        let lands = leg + 2 == self.keys.len() && self.keys[leg + 1].ease != Ease::None;
        [matches!(ease, Ease::In | Ease::Both), matches!(ease, Ease::Out | Ease::Both) || lands]
    }

    /// One value of each key, as a curve. A rest at the end of one leg is the start of the next too, or the speed
    /// would jump.
    fn spline<T: Value>(&self, values: impl Iterator<Item = T>) -> Spline<T> {
        let knot = |(index, value): (usize, T)| {
            let arrives_at_rest = index > 0 && self.rests_of_leg(index - 1)[1];
            Knot { time: self.keys[index].time, value, rests: arrives_at_rest || self.rests_of_leg(index)[0] }
        };
        Spline::through(values.enumerate().map(knot).collect())
    }

    fn straight_at(&self, time: f64) -> Camera {
        let next = self.keys.partition_point(|key| key.time <= time);
        if next == 0 || next == self.keys.len() {
            return self.keys[next.saturating_sub(1)].camera;
        }
        let (from, to) = (self.keys[next - 1], self.keys[next]);
        let t = (time - from.time) / (to.time - from.time);
        // The speeds at its ends are those of a smooth curve through these two keys alone.
        let eased = match self.rests_of_leg(next - 1) {
            [false, false] => t,
            [true, false] => hermite(1.0, 0.0, 1.5, t),
            [false, true] => hermite(1.0, 1.5, 0.0, t),
            [true, true] => hermite(1.0, 0.0, 0.0, t),
        };
        between(from.camera, to.camera, eased)
    }

    /// The keys that have an hour, counted from the midnight before the first.
    fn hours(&self) -> Vec<Knot<f64>> {
        let (mut knots, mut midnight) = (Vec::<Knot<f64>>::new(), 0.0);
        for key in &self.keys {
            let Some(hour) = key.hour else { continue };
            // From 22 to 2 is a night, but from 17 to 16 the sun goes back.
            if knots.last().is_some_and(|before| midnight + hour < before.value - 12.0) {
                midnight += 24.0;
            }
            knots.push(Knot { time: key.time, value: midnight + hour, rests: false });
        }
        knots
    }
}

/// Radians, from -π to π.
pub fn shortest_turn(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// The same angles, each within half a turn of the one before.
fn unwound(angles: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    angles.scan(None, |before: &mut Option<f64>, angle| {
        // Whole turns are added, so that equal angles stay equal to the last bit.
        let turns = before.map_or(0.0, |before| ((before + shortest_turn(before, angle) - angle) / TAU).round());
        *before = Some(angle + turns * TAU);
        *before
    })
}

/// A share of the straight way from one camera to another.
pub fn between(from: Camera, to: Camera, t: f64) -> Camera {
    Camera {
        eye: from.eye.lerp(to.eye, t),
        heading: from.heading + shortest_turn(from.heading, to.heading) * t,
        pitch: from.pitch.lerp(to.pitch, t),
        roll: from.roll + shortest_turn(from.roll, to.roll) * t,
        fov: from.fov.lerp(to.fov, t),
    }
}

#[derive(Debug)]
struct SmoothCamera {
    place: Spline<DVec2>,
    /// Apart from the place, so that the eye never dips below the lower of two keys.
    height: Spline<f64>,
    heading: Spline<f64>,
    pitch: Spline<f64>,
    roll: Spline<f64>,
    fov: Spline<f64>,
}

impl SmoothCamera {
    fn new(keyframes: &Keyframes) -> Self {
        let cameras = || keyframes.keys.iter().map(|key| key.camera);
        Self {
            place: keyframes.spline(cameras().map(|camera| camera.eye.xy())),
            height: keyframes.spline(cameras().map(|camera| camera.eye.z)),
            heading: keyframes.spline(unwound(cameras().map(|camera| camera.heading))),
            pitch: keyframes.spline(cameras().map(|camera| camera.pitch)),
            roll: keyframes.spline(unwound(cameras().map(|camera| camera.roll))),
            fov: keyframes.spline(cameras().map(|camera| camera.fov)),
        }
    }

    fn at(&self, time: f64) -> Camera {
        Camera {
            eye: self.place.at(time).extend(self.height.at(time)),
            heading: self.heading.at(time),
            pitch: self.pitch.at(time),
            roll: self.roll.at(time),
            fov: self.fov.at(time),
        }
    }
}

/// Keys with their curves worked out, to be asked about many times.
#[derive(Debug)]
pub struct Course {
    /// Never empty.
    keyframes: Keyframes,
    smooth: Option<SmoothCamera>,
    hours: Vec<Knot<f64>>,
}

impl Course {
    /// `None` without keys.
    pub fn new(keyframes: &Keyframes) -> Option<Self> {
        if keyframes.keys.is_empty() {
            return None;
        }
        let smooth = (keyframes.curve == Curve::Smooth).then(|| SmoothCamera::new(keyframes));
        Some(Self { keyframes: keyframes.clone(), smooth, hours: keyframes.hours() })
    }

    pub fn start(&self) -> f64 {
        self.keyframes.keys[0].time
    }

    pub fn duration(&self) -> f64 {
        self.keyframes.keys[self.keyframes.keys.len() - 1].time - self.start()
    }

    pub fn rolls(&self) -> bool {
        self.keyframes.keys.iter().any(|key| key.camera.roll != 0.0)
    }

    pub fn camera(&self, time: f64) -> Camera {
        match &self.smooth {
            Some(smooth) => smooth.at(time),
            None => self.keyframes.straight_at(time),
        }
    }

    /// From the midnight before the first. The clock runs evenly from one hour to the next, whatever the camera does.
    pub fn hour(&self, time: f64) -> Option<f64> {
        let next = self.hours.partition_point(|knot| knot.time <= time);
        if next == 0 || next == self.hours.len() {
            return self.hours.get(next.saturating_sub(1)).map(|knot| knot.value);
        }
        let (from, to) = (self.hours[next - 1], self.hours[next]);
        Some(from.value.lerp(to.value, (time - from.time) / (to.time - from.time)))
    }
}
