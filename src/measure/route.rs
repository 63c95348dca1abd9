//! The frames on which a measurement is made.

use glam::UVec2;

use crate::render::FrameSpec;
use crate::scene::{Flight, Pose, Settings, poses};

#[derive(Clone)]
pub struct Route {
    /// Gives the size, and the settings where none are named.
    pub base: FrameSpec,
    pub flights: Vec<Flight>,
    pub poses: Vec<Pose>,
}

impl Route {
    pub fn new(base: FrameSpec, flights: Vec<Flight>, frames: usize) -> Self {
        Self { base, poses: poses(&flights, frames, None), flights }
    }

    /// The same flights with one frame of each, for measurements that are repeated many times.
    pub fn shortened(&self) -> Self {
        Self::new(self.base, self.flights.clone(), 1)
    }

    /// One of its frames alone.
    pub fn only(&self, pose: usize) -> Self {
        Self { poses: vec![self.poses[pose].clone()], ..self.clone() }
    }

    pub fn with_size(&self, size: UVec2) -> Self {
        Self { base: FrameSpec { size, ..self.base }, ..self.clone() }
    }

    pub fn spec(&self, pose: &Pose, settings: Settings) -> FrameSpec {
        let settings = Settings { time: pose.hour.unwrap_or(settings.time), ..settings };
        FrameSpec { settings, camera: pose.camera, seconds: pose.seconds, ..self.base }
    }

    /// A flight's steps in turn, with the animation standing still.
    pub fn steps(&self, flight: &Flight) -> impl Iterator<Item = FrameSpec> {
        flight.cameras.iter().enumerate().map(|(step, &camera)| {
            let time = flight.hours.get(step).copied().unwrap_or(self.base.settings.time);
            FrameSpec { camera, settings: Settings { time, ..self.base.settings }, ..self.base }
        })
    }

    pub fn flight_names(&self) -> Vec<String> {
        self.flights.iter().map(|flight| flight.name.clone()).collect()
    }
}
