//! Draws a land inside your own Vulkan renderer. `docs/embedding.md` walks through an example.
//!
//! 1. Ask for the [`Requirements`], and make your device with them.
//! 2. Make a [`Renderer`] on that device.
//! 3. In each frame, call [`Renderer::update`] once with all your [`View`]s, and [`Renderer::draw`] once for each.
//!
//! orogen only records into your command buffers. It is given no queue, so it can neither submit nor wait.
#![allow(unsafe_code)]

mod requirements;
#[cfg(test)]
mod tests;
mod view;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{anyhow, ensure};
/// The version of ash whose types this module takes.
pub use ash;
use ash::vk;

pub use self::requirements::Requirements;
pub(in crate::api) use self::view::MAX_VIEWS;
pub use self::view::View;
use super::{Error, Land, Settings, Warning};
use crate::gpu::{Commands, Image, Transients};
use crate::layout::CASCADES;
use crate::render::{self, Frame, Pace, Sampling, Shortfall, Target};
use crate::scene;

const MAX_FRAMES_IN_FLIGHT: usize = 8;
/// The part of a host's frame that we count as ours. The rest is for its own drawing.
const INTERVAL_MS: f64 = 4.0;

/// What one pass of a frame took on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// As `orogen profile` names it: `geometry`, `shading`, `tiles` and so on.
    pub name: &'static str,
    /// Over all the frame's views.
    pub milliseconds: f64,
}

/// Records one land into your command buffers. It holds the caches, which all its views share.
///
/// It may move between threads, and is used by one at a time. It loads on worker threads. Their only Vulkan calls make
/// pipelines. Those may go on between your calls, and dropping the renderer waits for them.
pub struct Renderer {
    /// Those that the GPU may not have finished, oldest first. The last is being recorded.
    frames: VecDeque<Commands>,
    frames_in_flight: usize,
    transients: Arc<Transients>,
    renderer: render::Recorder,
    of_land: scene::Settings,
    settings: scene::Settings,
    eager: bool,
    /// What the last eager frame showed.
    eager_for: Option<(scene::Settings, Vec<View>)>,
    /// The current frame's.
    views: Vec<render::ViewSpec>,
    /// In a row, that found nothing missing.
    settled_frames: usize,
    pass_times: Vec<PassTime>,
    shortfall: Option<Shortfall>,
    /// A call failed while it was recording, so the caches may not hold what they are thought to.
    broken: bool,
}

impl Renderer {
    /// `enabled` says what the device was made with, and which queue family the commands go to. `frames_in_flight`,
    /// from 1 to 8, is the most frames that you have recorded and the GPU has not finished, the newest included.
    ///
    /// # Safety
    ///
    /// - `instance` was made from `entry` for Vulkan 1.3 or later, and `device` from `instance` as `enabled` says.
    /// - They outlive the renderer, and the GPU has finished all its frames before it is dropped.
    pub unsafe fn new(
        land: &Land,
        entry: &ash::Entry,
        instance: &ash::Instance,
        device: &ash::Device,
        enabled: &Requirements,
        frames_in_flight: usize,
    ) -> Result<Self, Error> {
        if !(1..=MAX_FRAMES_IN_FLIGHT).contains(&frames_in_flight) {
            return Err(Error::invalid(anyhow!("there may be 1 to {MAX_FRAMES_IN_FLIGHT} frames in flight")));
        }
        // SAFETY: the caller's promises are the same.
        let gpu = unsafe { enabled.borrow(entry, instance, device) }.map_err(Error::invalid)?;
        let settings = land.settings().over(&land.opened.settings, &gpu.adapter)?;
        render::require_for_terrain(&gpu.adapter, &settings, &land.opened.terrain).map_err(Error::other)?;
        Ok(Self {
            frames: VecDeque::new(),
            frames_in_flight,
            of_land: land.opened.settings,
            settings,
            transients: Transients::new(&gpu, frames_in_flight).map_err(Error::other)?,
            renderer: render::Recorder::new(&gpu, &land.opened.terrain, &land.opened.content).map_err(Error::other)?,
            eager: false,
            eager_for: None,
            views: Vec::new(),
            settled_frames: 0,
            pass_times: Vec::new(),
            shortfall: None,
            broken: false,
        })
    }

    /// From the next [`Self::update`] on. It is cheap to call in every frame. A new path, style or quality may need new
    /// pipelines. Unless the renderer is eager, they are made in the background, and the old settings hold meanwhile.
    pub fn set_settings(&mut self, settings: &Settings) -> Result<(), Error> {
        let adapter = &self.renderer.gpu.adapter;
        let settings = settings.over(&self.of_land, adapter)?;
        render::require_for_terrain(adapter, &settings, &self.renderer.terrain).map_err(Error::other)?;
        self.settings = settings;
        Ok(())
    }

    /// An eager renderer fills its caches as fast as it can, and its updates wait for its worker threads: for a
    /// loading screen or a still picture. Otherwise loading gets a small share of each frame.
    pub fn set_eager(&mut self, eager: bool) {
        self.eager = eager;
    }

    /// Begins a frame of 1 to 16 `views`: selects what each will draw, and records the filling of caches. `seconds` is
    /// your clock, from zero up, which moves the clouds, the water and the plants. It may stop or jump.
    ///
    /// After an error of the kind `InvalidArgument`, nothing was recorded and there is no frame to draw. After any
    /// other, in this call or in [`Self::draw`], the renderer refuses to go on: drop it.
    ///
    /// # Safety
    ///
    /// - `commands` is a primary command buffer of the queue family that was named. It is being recorded, and is outside
    ///   any render pass and any query.
    /// - The GPU has finished the frame that began `frames_in_flight` updates ago.
    /// - All frames are submitted, in their order, to one queue.
    pub unsafe fn update(&mut self, commands: vk::CommandBuffer, views: &[View], seconds: f64) -> Result<(), Error> {
        self.ensure_whole()?;
        self.end_frame();
        let check = || {
            ensure!(commands != vk::CommandBuffer::null(), "the command buffer is null");
            ensure!(seconds.is_finite() && seconds >= 0.0, "the seconds must be zero or more");
            view::resolve(views, &self.renderer.gpu.adapter)
        };
        self.views = check().map_err(Error::invalid)?;
        // SAFETY: the caller has waited for those.
        unsafe { self.retire_all_but(self.frames_in_flight - 1) }?;

        // SAFETY: it is being recorded, and `frames` keeps this until the caller says that it has finished.
        self.frames.push_back(unsafe { Commands::borrowed(&self.transients, commands) });
        let pace = if self.eager { Pace::Loading } else { Pace::Live };
        let frame = Frame {
            settings: self.settings,
            seconds,
            pace,
            interval_ms: INTERVAL_MS,
            play: None,
            heightfield_only: false,
            counts: false,
            sampling: Sampling::Single,
        };
        self.broken = true;
        let commands = &self.frames[self.frames.len() - 1];
        self.renderer.update(commands, &frame, &self.views).map_err(Error::other)?;
        commands.conclude();
        self.broken = false;
        if self.eager {
            self.renderer.wait_for_workers();
            if self.eager_for.as_ref().is_none_or(|(settings, before)| *settings != self.settings || before != views) {
                self.eager_for = Some((self.settings, views.to_vec()));
                self.settled_frames = 0;
            }
        }
        self.settled_frames = if self.renderer.is_settled() { self.settled_frames + 1 } else { 0 };
        Ok(())
    }

    /// Records the view with this index among those of the last [`Self::update`]. It overwrites the view's rectangle in
    /// both images, so draw your own objects afterwards. Give a null handle for an image that the view has no format for.
    ///
    /// Afterwards, bind your pipelines, sets and index buffer, and set your push constants and dynamic state, again.
    ///
    /// # Safety
    ///
    /// - `commands` is as for [`Self::update`]. It is the same buffer, or one that runs after it in the same frame.
    /// - The image views have the view's formats and one sample, cover its rectangle, and live until the frame has finished.
    /// - They are in the layouts `COLOR_ATTACHMENT_OPTIMAL` and `DEPTH_STENCIL_ATTACHMENT_OPTIMAL`, in which they stay.
    ///   Whatever used them before, other than as attachments, is behind a barrier.
    pub unsafe fn draw(
        &mut self,
        commands: vk::CommandBuffer,
        view: usize,
        color: vk::ImageView,
        depth: vk::ImageView,
    ) -> Result<(), Error> {
        self.ensure_whole()?;
        let (Some(frame), Some(given)) = (self.frames.back_mut(), self.views.get(view)) else {
            return Err(Error::invalid(anyhow!("there is no view {view}: no update has begun a frame with one")));
        };
        if commands == vk::CommandBuffer::null() {
            return Err(Error::invalid(anyhow!("the command buffer is null")));
        }
        let image = |name, handle, format: Option<vk::Format>| match (format, handle != vk::ImageView::null()) {
            (Some(format), true) => {
                // SAFETY: the caller's promises are the same.
                Ok(Some(unsafe { Image::borrowed(&frame.gpu, handle, format, given.area.corner + given.area.size) }))
            }
            (None, false) => Ok(None),
            (Some(_), false) => Err(Error::invalid(anyhow!("view {view} needs a {name} image"))),
            (None, true) => {
                Err(Error::invalid(anyhow!("view {view} has no {name} format, and so takes no {name} image")))
            }
        };
        let color = image("colour", color, given.color.map(|color| color.format))?;
        let depth = image("depth", depth, given.depth.map(|depth| depth.format))?;

        // SAFETY: the caller's promises are the same.
        unsafe { frame.continue_in(commands) };
        self.broken = true;
        self.renderer
            .draw(frame, view, &Target { color: color.as_ref(), depth: depth.as_ref() })
            .map_err(Error::other)?;
        frame.conclude();
        self.broken = false;
        Ok(())
    }

    /// Tells it that every frame has finished, sooner than later updates would. It then frees what they held, and has
    /// the last one's [`Self::pass_times`].
    ///
    /// # Safety
    ///
    /// The GPU has finished every frame so far.
    pub unsafe fn frames_finished(&mut self) -> Result<(), Error> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.retire_all_but(0) }
    }

    /// Whether recent frames have lacked some of their detail, which is still on its way. It stays true for a few
    /// frames after the last has arrived, until those frames have told that they need no more. For a finished
    /// picture, be eager and draw the same views until this is false.
    pub fn is_loading(&self) -> bool {
        // Page requests come back with their frame, and the plants' shadow maps take a frame each.
        self.settled_frames <= self.frames_in_flight + CASCADES as usize
    }

    /// Of the last frame that is known to have finished, in their order. Empty if the queue has no timestamps.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pass_times
    }

    /// What was amiss in that frame, if anything.
    pub fn warning(&self) -> Option<Warning> {
        self.shortfall.map(Warning::of_shortfall)
    }

    /// Has draws refused until an update succeeds. The last frame's views may not fit the host's images any more.
    pub(in crate::api) fn end_frame(&mut self) {
        self.views.clear();
    }

    fn ensure_whole(&self) -> Result<(), Error> {
        if self.broken {
            Err(Error::other(anyhow!("an earlier call failed, so this renderer cannot go on")))
        } else {
            Ok(())
        }
    }

    /// # Safety
    ///
    /// The GPU has finished all frames but the `newest`.
    unsafe fn retire_all_but(&mut self, newest: usize) -> Result<(), Error> {
        for frame in self.frames.drain(..self.frames.len().saturating_sub(newest)) {
            // SAFETY: the caller's promise is the same.
            unsafe { frame.finished() };
        }
        if let Err(cause) = self.renderer.collect() {
            self.broken = true;
            return Err(Error::input(cause));
        }
        if let Some(report) = self.renderer.take_reports().pop() {
            self.shortfall = report.shortfall();
            self.pass_times = summed_by_name(report.passes.iter().map(|pass| (pass.name, pass.ms)));
        }
        Ok(())
    }
}

/// No time is in two of them, so they add up to the frame's.
fn summed_by_name(passes: impl IntoIterator<Item = (&'static str, f64)>) -> Vec<PassTime> {
    let mut times: Vec<PassTime> = Vec::new();
    for (name, milliseconds) in passes {
        match times.iter_mut().find(|listed| listed.name == name) {
            Some(listed) => listed.milliseconds += milliseconds,
            None => times.push(PassTime { name, milliseconds }),
        }
    }
    times
}

#[test]
fn selection_is_not_counted_in_geometry_too() {
    let times = summed_by_name([("selection", 1.0), ("geometry", 4.0), ("selection", 2.0), ("geometry", 8.0)]);
    let times = Vec::from_iter(times.iter().map(|pass| (pass.name, pass.milliseconds)));
    assert_eq!(times, [("selection", 3.0), ("geometry", 12.0)]);
}
