//! All that the user can change in the window. No Vulkan and no winit here.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::Launch;
use super::actions::Action;
use super::brush::{Brush, Tool};
use super::navigator::Navigator;
use crate::base::Choice;
use crate::edits::Terrain;
use crate::gpu::Features;
use crate::render::{FrameSpec, Pace, missing_feature};
use crate::scene::{
    Camera, Fingerprint, Lod, Normals, Path, Recording, Scenery, Settings, arguments, camera_arguments,
};

/// Hours per second while the clock runs.
const CLOCK_RATE: f64 = 0.4;

pub struct State {
    pub terrain: Terrain,
    pub scenery: Arc<Scenery>,
    pub scenery_arguments: Vec<String>,
    pub features: Features,
    pub spec: FrameSpec,
    pub home: Camera,
    /// The path on the right of a split screen, and where the split is, from 0 to 1.
    pub rival: Option<Path>,
    pub split: f32,
    pub clock_runs: bool,
    pub vsync: bool,
    pub fullscreen: bool,
    pub show_panel: bool,
    pub show_help: bool,
    pub wants_screenshot: bool,
    pub scene: Option<PathBuf>,
    /// Of that file as it was opened or last saved. Any other contents are somebody else's work.
    pub scene_fingerprint: Option<Fingerprint>,
    /// The other contents that the user is being asked about.
    pub conflict: Option<Fingerprint>,
    pub to_copy: Option<String>,
    pub message: Option<(String, Instant)>,
    pub recording: Option<Recording>,
    pub shader_error: Option<String>,
    pub brush: Brush,
    pub navigator: Navigator,
    /// Whether to save the changes before closing.
    pub asking: bool,
    pub quit: bool,
}

pub fn next_choice<T: Choice>(current: T) -> T {
    let all = T::ALL;
    all.iter().cycle().skip_while(|&&choice| choice != current).nth(1).copied().unwrap_or(current)
}

impl State {
    pub fn new(launch: &Launch, spec: FrameSpec, features: Features) -> Self {
        let mut state = Self {
            terrain: launch.terrain.clone(),
            scenery: launch.scenery.clone(),
            scenery_arguments: launch.scenery_arguments.clone(),
            features,
            spec: FrameSpec { counts: true, pace: Pace::Live, ..spec },
            home: spec.camera,
            rival: None,
            split: 0.5,
            clock_runs: false,
            vsync: true,
            fullscreen: false,
            show_panel: true,
            show_help: false,
            wants_screenshot: false,
            scene: launch.scene.clone(),
            scene_fingerprint: launch.scene_fingerprint,
            conflict: None,
            to_copy: None,
            message: None,
            recording: None,
            shader_error: None,
            brush: Brush::default(),
            navigator: Navigator::default(),
            asking: false,
            quit: false,
        };
        state.say("Drag to look, W A S D to fly, F1 for all keys");
        state
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), Instant::now()));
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

    /// One spec, or two from left to right.
    pub fn specs(&self) -> Vec<FrameSpec> {
        let rival = self.rival.map(|path| FrameSpec { settings: Settings { path, ..self.spec.settings }, ..self.spec });
        [self.spec].into_iter().chain(rival).collect()
    }

    /// Takes new settings, unless the device cannot draw them.
    pub fn change(&mut self, settings: Settings) {
        let mut paths = [settings.path].into_iter().chain(self.rival);
        match paths.find_map(|path| Some((path, missing_feature(&self.features, path, settings.has_wire_stage())?))) {
            Some((path, feature)) => self.say(format!("This device lacks {feature}, which {path} needs")),
            None => self.spec.settings = settings,
        }
    }

    pub fn act(&mut self, action: Action) {
        let settings = self.spec.settings;
        match action {
            Action::Path(index) => self.change(Settings { path: Path::ALL[index], ..settings }),
            Action::Split => {
                let runs = |path: &Path| missing_feature(&self.features, *path, settings.has_wire_stage()).is_none();
                let other = Path::ALL.iter().copied().filter(runs).find(|&path| path != settings.path);
                self.rival = self.rival.xor(other.or(Some(settings.path)));
            }
            Action::NextLod => self.change(Settings { lod: Some(next_choice::<Lod>(settings.lod())), ..settings }),
            Action::Wireframe => self.change(Settings { wireframe: !settings.wireframe, ..settings }),
            Action::Boxes => self.spec.settings.boxes ^= true,
            Action::Normals => self.change(Settings { normals: next_choice::<Normals>(settings.normals), ..settings }),
            Action::NextView => self.change(Settings { show: next_choice(settings.show), ..settings }),
            Action::Record if self.recording.is_some() => self.save_recording(),
            Action::Record => {
                self.recording.insert(Recording::default()).add(self.spec.camera, 0.0);
            }
            Action::Freeze => self.spec.frozen = self.spec.frozen.xor(Some(self.spec.camera)),
            Action::RunClock => self.clock_runs ^= true,
            Action::Vsync => self.vsync ^= true,
            Action::Fullscreen => self.fullscreen ^= true,
            Action::Screenshot => self.wants_screenshot = true,
            Action::SaveScene => self.save_scene(),
            Action::CopyView => self.copy_view(),
            Action::Home => self.spec.camera = self.home,
            Action::GoTo => (self.show_panel, self.navigator.wants_focus) = (true, true),
            Action::Panel => self.show_panel ^= true,
            Action::Help => self.show_help ^= true,
            Action::NextTool(group) => {
                let tools = Tool::GROUPS[group].1;
                let next = tools.iter().position(|&tool| tool == self.brush.tool).map_or(0, |index| index + 1);
                self.brush.take(tools.get(next).copied().unwrap_or(Tool::Fly));
                self.say(self.hindrance().map_or(format!("Tool: {}", self.brush.tool.name()), Into::into));
            }
            Action::EndRoad => self.brush.take(self.brush.tool),
            Action::Resize(larger) => self.brush.resize(if larger { 1.25 } else { 0.8 }),
            Action::Undo | Action::Redo => self.step_history(action == Action::Undo),
            Action::SaveAndQuit => {
                self.save_scene();
                (self.quit, self.asking) = (self.brush.history.is_saved(), false);
            }
            Action::DiscardAndQuit => self.quit = true,
            Action::SaveCopy => self.save_scene_as_copy(),
            Action::Overwrite => self.overwrite_scene(),
            Action::Back if self.conflict.is_some() => self.conflict = None,
            Action::Back if self.asking => self.asking = false,
            Action::Back if self.brush.tool != Tool::Fly => self.brush.take(Tool::Fly),
            Action::Back if self.show_help => self.show_help = false,
            Action::Back if self.fullscreen => self.fullscreen = false,
            Action::Back => self.close(),
        }
    }

    /// Quits, or asks first if that would lose work.
    pub fn close(&mut self) {
        self.keep_dent();
        if self.brush.history.is_saved() {
            self.quit = true;
        } else {
            self.asking = true;
        }
    }

    fn copy_view(&mut self) {
        let FrameSpec { settings, camera, size, .. } = self.spec;
        let words = [
            arguments(&self.terrain.settings, &settings),
            self.scenery_arguments.clone(),
            camera_arguments(&camera, Some(size)),
        ]
        .concat();
        self.to_copy = Some(words.join(" "));
        self.say("The view is on the clipboard, as options");
    }
}
