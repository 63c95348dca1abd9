//! The open window: its events, and its frame.

use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use winit::event::WindowEvent;
use winit::keyboard::PhysicalKey;
use winit::window::{Fullscreen, Window};

use super::actions::{ANSWER_KEYS, CONFLICT_KEYS, KEYS};
use super::brush::Tool;
use super::graph::History;
use super::opening::Opening;
use super::pilot::Pilot;
use super::screen::Screen;
use super::state::State;
use super::{Launch, Opener, panel};
use crate::formats::encode;
use crate::gpu::Usage;
use crate::render::{FrameSpec, Offscreen, SRGB, require};
use crate::scene::Camera;

/// A longer frame moves the camera no further.
const MAX_STEP_SECONDS: f64 = 0.25;

pub struct Viewer {
    renderer: Offscreen,
    pilot: Pilot,
    replay: std::vec::IntoIter<Camera>,
    #[cfg(feature = "hot-reload")]
    reloaded: std::sync::mpsc::Receiver<super::reload::Compiled>,
    opener: Opener,
    opening: Option<Opening>,
    history: History,
    last_frame: Instant,
    /// Between the refreshes of the display that the window is on.
    interval_ms: f64,
    occluded: bool,
    fullscreen: bool,
    pub state: State,
    pub screen: Screen,
}

fn title(launch: &Launch) -> String {
    format!("orogen: {}", launch.terrain.settings.source)
}

/// As at 60 Hz, where the display does not say.
fn refresh_interval_ms(window: &Window) -> f64 {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    1e6 / f64::from(millihertz.filter(|&rate| rate > 0).unwrap_or(60_000))
}

impl Viewer {
    pub fn new(screen: Screen, launch: Launch, opener: Opener) -> Result<Self> {
        let features = screen.gpu.adapter.features;
        let spec = FrameSpec { settings: launch.settings_on(&features), ..launch.spec };
        Ok(Self {
            renderer: Offscreen::new(&screen.gpu, &launch.terrain, &launch.scenery, SRGB)?,
            pilot: Pilot::new(),
            replay: launch.replay.clone().into_iter(),
            #[cfg(feature = "hot-reload")]
            reloaded: super::reload::watch(),
            history: History::default(),
            last_frame: Instant::now(),
            interval_ms: refresh_interval_ms(&screen.window),
            occluded: false,
            fullscreen: false,
            opener,
            opening: None,
            state: State::new(&launch, spec, features),
            screen,
        })
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        // The panel gets keys only while something is being typed into it: it would take Tab for itself.
        let for_panel = !matches!(event, WindowEvent::KeyboardInput { .. })
            || self.screen.egui.egui_ctx().egui_wants_keyboard_input();
        let taken = for_panel && self.screen.egui.on_window_event(&self.screen.window, event).consumed;
        self.pilot.brush_in_hand = self.state.paints();
        self.pilot.handle(event, taken);
        match event {
            WindowEvent::CloseRequested => self.state.close(),
            WindowEvent::DroppedFile(path) if matches!(self.state.brush.tool, Tool::Decal | Tool::Object) => {
                self.state.brush.files[usize::from(self.state.brush.tool == Tool::Object)] = path.display().to_string();
                self.state.say(format!("A click now places {}", path.display()));
            }
            WindowEvent::DroppedFile(_) if !self.state.brush.history.is_saved() => {
                self.state.say("There are unsaved changes. F2 saves them; then drop the file again")
            }
            WindowEvent::DroppedFile(path) if self.opening.is_none() => {
                let (path, opener) = (path.clone(), self.opener);
                self.opening = Some(Opening::start(path.display().to_string(), move || opener(&path)));
            }
            WindowEvent::Moved(_) | WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.interval_ms = refresh_interval_ms(&self.screen.window)
            }
            WindowEvent::Occluded(occluded) => self.occluded = *occluded,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat && !taken =>
            {
                let keys = if self.state.conflict.is_some() {
                    CONFLICT_KEYS.to_vec()
                } else if self.state.asking {
                    ANSWER_KEYS.to_vec()
                } else {
                    KEYS.iter().map(|&(key, _, action, _)| (key, action)).collect()
                };
                if let Some((_, action)) =
                    keys.into_iter().find(|(key, _)| event.physical_key == PhysicalKey::Code(*key))
                {
                    self.paint();
                    self.state.act(action);
                }
            }
            _ => {}
        }
    }

    /// Returns whether there was anything to draw on.
    pub fn redraw(&mut self) -> Result<bool> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        if std::mem::replace(&mut self.fullscreen, self.state.fullscreen) != self.state.fullscreen {
            self.screen.window.set_fullscreen(self.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if self.occluded || self.screen.window.is_minimized() == Some(true) {
            return Ok(false);
        }
        self.take_dropped()?;
        let Some(mut acquired) = self.screen.swapchain.acquire(self.state.vsync)? else { return Ok(false) };
        let (state, target) = (&mut self.state, acquired.image.clone());
        state.spec.size = target.size();
        match self.replay.next() {
            Some(camera) => state.spec.camera = camera,
            None => {
                self.pilot.fly(&mut state.spec.camera, &state.terrain, target.size().y, seconds.min(MAX_STEP_SECONDS))
            }
        }
        state.advance(seconds.min(MAX_STEP_SECONDS));
        #[cfg(feature = "hot-reload")]
        self.reload_shaders();
        self.history.add(self.renderer.take_reports(), seconds);
        let (shapes, scale) = self.run_panel()?;

        self.paint();
        let specs = self.state.specs();
        self.renderer.interval_ms = self.interval_ms / specs.len() as f64;
        let split = (self.state.split * target.size().x as f32) as u32;
        for (index, spec) in specs.iter().enumerate() {
            let (first, last) = (index == 0, index + 1 == specs.len());
            let commands = self.renderer.record(spec)?;
            commands.transition(&target, if first { Usage::NOTHING } else { Usage::COPY_TO }, Usage::COPY_TO);
            commands.blit(
                &self.renderer.picture,
                &target,
                if first { 0 } else { split.min(target.size().x - 1) }..target.size().x,
            );
            if last {
                commands.transition(&target, Usage::COPY_TO, Usage::COLOR_TARGET);
                self.screen.overlay.draw(&commands, &target, scale, &shapes)?;
                commands.transition(&target, Usage::COLOR_TARGET, Usage::PRESENT);
            }
            self.renderer.queue.submit_with(commands, acquired.semaphores(last))?;
        }
        // Under Wayland this holds the next frame back until the compositor wants it.
        if self.state.vsync {
            self.screen.window.pre_present_notify();
        }
        self.screen.swapchain.present(acquired)?;

        if std::mem::take(&mut self.state.wants_screenshot) {
            self.renderer.photograph(&self.state.spec)?;
            self.state.save("png", encode::png(&self.renderer.picture()?)?);
        }
        Ok(true)
    }

    /// Follows the mouse with the brush, and tells the renderer what that, undo and redo have changed.
    fn paint(&mut self) {
        let (trail, (pixel, pressed)) = (std::mem::take(&mut self.pilot.trail), self.pilot.pointer());
        // A fast mouse reports many places a frame, and the brush fills in between those that it is given.
        let kept = trail
            .chunk_by(|a, b| a.1 == b.1)
            .flat_map(|run| run.iter().step_by(run.len().div_ceil(8)).chain(run.last()));
        for &(pixel, pressed) in kept {
            self.state.point_at(Some(pixel), pressed);
        }
        self.state.point_at((pressed || !self.screen.egui.egui_ctx().is_pointer_over_egui()).then_some(pixel), pressed);
        for (community, region) in self.state.brush.changed.drain(..) {
            self.renderer.repaint(&community, region);
        }
        self.renderer.play = self.state.brush.play.as_ref().map(|(play, _)| play.clone());
    }

    /// Goes over to a dropped file once it is ready. Until then, and if it fails, the flight goes on.
    fn take_dropped(&mut self) -> Result<()> {
        let is_saved = self.state.brush.history.is_saved();
        let Some(opening) = self.opening.take_if(|opening| opening.is_finished() && is_saved) else { return Ok(()) };
        let state = &mut self.state;
        let opened = opening.finish().and_then(|launch| {
            let settings =
                if launch.scene.is_some() { launch.settings_on(&state.features) } else { state.spec.settings };
            require(&self.renderer.gpu.adapter, &settings)?;
            let mut renderer = Offscreen::new(&self.renderer.gpu, &launch.terrain, &launch.scenery, SRGB)?;
            if let Some(folder) = self.renderer.shaders() {
                renderer.replace_shaders(folder)?;
            }
            // Makes its caches now, so that a failure leaves the old one drawing.
            renderer.load_step(&FrameSpec { settings, camera: launch.spec.camera, frozen: None, ..state.spec })?;
            Ok((launch, settings, renderer))
        });
        match opened {
            Ok((launch, settings, renderer)) => {
                self.renderer.wait()?;
                self.screen.window.set_title(&title(&launch));
                let notes = launch
                    .terrain
                    .grid()
                    .map(|grid| [&grid.warnings[..], &grid.units.notes[..]].concat())
                    .unwrap_or_default();
                state.say([vec![format!("Opened {}", launch.terrain.settings.source)], notes].concat().join("\n"));
                state.spec = FrameSpec { settings, camera: launch.spec.camera, frozen: None, ..state.spec };
                (state.terrain, state.scene, state.home, state.rival) =
                    (launch.terrain, launch.scene, launch.spec.camera, None);
                (state.scenery, state.scenery_arguments, state.brush) =
                    (launch.scenery, launch.scenery_arguments, Default::default());
                (self.renderer, self.replay, self.pilot) = (renderer, launch.replay.into_iter(), Pilot::new());
            }
            Err(error) => state.report(Err(error)),
        }
        Ok(())
    }

    /// On any error, the last good pipelines keep drawing.
    #[cfg(feature = "hot-reload")]
    fn reload_shaders(&mut self) {
        let Ok(compiled) = self.reloaded.try_recv() else { return };
        let reload = compiled.and_then(|folder| self.renderer.replace_shaders(folder.into()));
        self.state.shader_error = reload.err().map(|error| format!("{error:#}"));
        let _ = writeln!(
            std::io::stdout(),
            "{}",
            self.state.shader_error.as_deref().unwrap_or("Shaders reloaded").trim_end()
        );
    }

    fn run_panel(&mut self) -> Result<(Vec<egui::ClippedPrimitive>, f32)> {
        let device = &self.screen.gpu.adapter.name.clone();
        let shapes = self.screen.lay_out(&mut self.renderer.queue, |context| {
            panel::show(context, &mut self.state, &mut self.pilot.speed, &self.history, device);
            self.opening.iter().for_each(|opening| opening.show(context));
        })?;
        if let Some(text) = self.state.to_copy.take() {
            // A closed standard output is no reason to close the window.
            let _ = writeln!(std::io::stdout(), "{text}");
            self.screen.egui.set_clipboard_text(text);
        }
        Ok(shapes)
    }

    pub fn close(mut self) -> Result<()> {
        self.state.save_recording();
        let instance = self.renderer.gpu.instance.clone();
        drop(self);
        instance.check_validation()
    }
}
