//! All that the user can change in the window. No Vulkan and no winit here.

use std::sync::Arc;
use std::time::Instant;

use glam::{DVec2, DVec3, UVec2};

use super::Launch;
use super::actions::Action;
use super::camera::Glide;
use super::files::{Document, Files};
use super::land_history::LandHistory;
use super::landform::Reshaping;
use super::timeline::Timeline;
use super::tools::{Brush, Tool};
use super::ui::Layout;
use super::warnings::Warnings;
use crate::base::choice;
use crate::gpu::Features;
use crate::render::{FrameSpec, Pace, missing_feature};
use crate::scene::{Camera, Grass, Path, Recording, Scenery, Settings, arguments, camera_arguments};
use crate::terrain::Terrain;

/// Hours per second while the clock runs.
const CLOCK_RATE: f64 = 0.4;

choice! {
    /// What the panels are laid out for.
    Job {
        /// Light, weather and flights
        Explore = "Explore",
        /// Shape the land, and build on it
        Edit = "Edit",
        /// Compare the paths, and see where the time goes
        Measure = "Measure",
    }
}

pub struct State {
    pub terrain: Terrain,
    pub scenery: Arc<Scenery>,
    scenery_arguments: Vec<String>,
    pub features: Features,
    /// Of the picture, which fills what the panels leave of the window.
    pub spec: FrameSpec,
    /// The pixel of the window at which that begins.
    pub picture_corner: UVec2,
    /// Scenes, screenshots and copied views have this size.
    pub window_size: UVec2,
    pub home: Camera,
    /// Flown one a frame before the user takes over, each with its time of day if it has one.
    replay: std::vec::IntoIter<(Camera, Option<f64>)>,
    pub glide: Option<Glide>,
    /// Of flying, in heights above the ground per second.
    pub speed: f64,
    /// The path on the right of a split screen.
    pub rival: Option<Path>,
    pub clock_runs: bool,
    pub vsync: bool,
    pub fullscreen: bool,
    pub job: Job,
    pub layout: Layout,
    pub brush: Brush,
    pub timeline: Timeline,
    pub recording: Option<Recording>,
    pub reshaping: Reshaping,
    pub land_history: LandHistory,
    pub document: Document,
    pub files: Files,
    pub warnings: Warnings,
    pub message: Option<(String, Instant)>,
    pub shader_error: Option<String>,
    pub wants_screenshot: bool,
    pub to_copy: Option<String>,
    pub quit: bool,
}

impl State {
    pub fn new(launch: Launch, features: Features, files: Files) -> Self {
        let spec = FrameSpec { settings: launch.settings_on(&features), counts: true, pace: Pace::Live, ..launch.spec };
        let mut state = Self {
            terrain: launch.terrain.clone(),
            scenery: launch.scenery.clone(),
            scenery_arguments: Vec::new(),
            features,
            spec,
            picture_corner: UVec2::ZERO,
            window_size: spec.size,
            home: spec.camera,
            replay: Default::default(),
            glide: None,
            speed: 1.0,
            rival: None,
            clock_runs: false,
            vsync: true,
            fullscreen: false,
            job: Job::Explore,
            layout: Layout::default(),
            brush: Brush::default(),
            timeline: Timeline::default(),
            recording: None,
            reshaping: Reshaping::of(&launch.terrain),
            land_history: LandHistory::default(),
            document: Document::default(),
            files,
            warnings: Warnings::default(),
            message: None,
            shader_error: None,
            wants_screenshot: false,
            to_copy: None,
            quit: false,
        };
        state.go_over_to(launch, spec.settings);
        state.say("Drag to look, W A S D to fly, double click to go there. F1 lists all keys");
        state.offer_recovery();
        state
    }

    /// Forgets all that belonged to the terrain before.
    pub fn go_over_to(&mut self, launch: Launch, settings: Settings) {
        self.spec = FrameSpec { settings, camera: launch.spec.camera, frozen: None, ..self.spec };
        (self.home, self.glide, self.rival) = (launch.spec.camera, None, None);
        (self.brush, self.timeline, self.land_history) = Default::default();
        self.reshaping = Reshaping::of(&launch.terrain);
        self.terrain = launch.terrain;
        self.scenery = launch.scenery;
        self.scenery_arguments = launch.scenery_arguments;
        self.replay = launch.replay.into_iter();
        self.accept_land_settings();
        self.begin_document(launch.scene, launch.scene_fingerprint, launch.flight);
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), Instant::now()));
    }

    /// Says what went wrong, if anything did.
    pub fn mention(&mut self, outcome: anyhow::Result<()>) {
        if let Err(error) = outcome {
            self.say(format!("{error:#}"));
        }
    }

    /// Moves the camera, if something other than the user's hand does. Returns whether it did.
    pub fn fly_by_itself(&mut self, seconds: f64) -> bool {
        let gliding = self.glide.as_mut().map(|glide| (glide.advance(seconds), None));
        self.glide.take_if(|glide| glide.has_arrived());
        let Some(shot) = self.replay.next().or_else(|| self.timeline.advance(seconds)).or(gliding) else {
            return false;
        };
        self.show_shot(shot);
        true
    }

    /// A camera, and the time of day if that goes with it.
    pub fn show_shot(&mut self, (camera, hour): (Camera, Option<f64>)) {
        self.spec.camera = camera;
        self.spec.settings.time = hour.unwrap_or(self.spec.settings.time);
    }

    /// At once. It ends whatever else was moving the camera.
    pub fn move_to(&mut self, camera: Camera) {
        (self.glide, self.timeline.is_playing, self.replay) = Default::default();
        self.spec.camera = camera;
    }

    pub fn advance(&mut self, seconds: f64) {
        self.spec.seconds += seconds;
        self.advance_play();
        if self.recording.as_mut().is_some_and(|recording| !recording.add(self.spec.camera, seconds)) {
            self.act(Action::Record);
        }
        if self.clock_runs {
            self.spec.settings.time = (self.spec.settings.time + CLOCK_RATE * seconds) % 24.0;
        }
    }

    pub fn take_job(&mut self, job: Job) {
        (self.job, self.layout.is_shown) = (job, true);
        if job != Job::Edit {
            self.take_tool(Tool::Fly);
        }
    }

    /// The direction through a pixel of the window.
    pub fn ray(&self, pixel: DVec2) -> DVec3 {
        self.spec.camera.ray(self.spec.size, pixel - self.picture_corner.as_dvec2()).normalize()
    }

    /// What a pixel of the window shows of `terrain`, as far as is known without waiting.
    pub fn hit(&self, terrain: &Terrain, pixel: DVec2) -> Option<DVec3> {
        let (FrameSpec { camera, settings, .. }, ray) = (&self.spec, self.ray(pixel));
        terrain.hit(camera.eye, ray, settings.view_distance, settings.curvature.on(terrain), false)
    }

    /// Where a point of the land is drawn: on a round world, far ones lie lower.
    pub fn as_drawn(&self, point: DVec3) -> DVec3 {
        let eye = self.spec.camera.eye;
        eye + self.spec.settings.curvature.on(&self.terrain).curved(point - eye)
    }

    /// The width of a pixel there.
    pub fn metres_per_pixel(&self, point: DVec3) -> f64 {
        point.distance(self.spec.camera.eye) / self.spec.camera.focal(self.spec.size)
    }

    /// One spec, or two from left to right.
    pub fn specs(&self) -> Vec<FrameSpec> {
        let rival = self.rival.map(|path| FrameSpec { settings: Settings { path, ..self.spec.settings }, ..self.spec });
        [self.spec].into_iter().chain(rival).collect()
    }

    /// Takes new settings, unless the device cannot draw them.
    pub fn change(&mut self, settings: Settings) {
        if settings.has_grass() && settings.look.grass == Grass::Mesh && !self.features.mesh_shader {
            return self.say("This device lacks mesh shaders, which that grass needs");
        }
        let mut paths = [settings.path].into_iter().chain(self.rival);
        match paths.find_map(|path| Some((path, missing_feature(&self.features, path, settings.has_wire_stage())?))) {
            Some((path, feature)) => self.say(format!("This device lacks {feature}, which {path} needs")),
            None => self.spec.settings = settings,
        }
    }

    /// The terrain and the options that give this picture on the command line.
    pub fn view_arguments(&self) -> String {
        let (FrameSpec { settings, camera, .. }, size) = (self.spec, self.window_size);
        let terrain = arguments(&self.terrain.settings, &settings);
        [terrain, self.scenery_arguments.clone(), camera_arguments(&camera, Some(size))].concat().join(" ")
    }

    /// To the clipboard and to standard output.
    pub fn copy(&mut self, text: String, message: &str) {
        self.to_copy = Some(text);
        self.say(message);
    }
}
