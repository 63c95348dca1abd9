//! Draws a route's frames, each fully loaded, while another thread saves the one before.

use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::Result;
use glam::Vec4;

use crate::base::{Plane, Progress, color};
use crate::measure::Route;
use crate::render::{FrameReport, FrameSpec, HDR, Offscreen};
use crate::scene::{Look, Settings};

pub enum Picture {
    Srgb(Plane<[u8; 4]>),
    Linear(Plane<[f32; 4]>),
}

pub struct Frame {
    pub number: usize,
    pub picture: Picture,
    pub depth: Option<Plane<f32>>,
    /// Why it may not be as its settings ask.
    pub warning: Option<String>,
}

pub struct Shoot {
    pub renderer: Offscreen,
    pub route: Route,
    /// The pixels drawn across each one that is kept.
    pub supersample: u32,
    /// For anti-aliasing to blend, in each pixel that is kept.
    pub samples: u32,
    pub takes_depth: bool,
}

impl Shoot {
    pub fn spec(&self, number: usize) -> FrameSpec {
        self.route.spec(&self.route.poses[number], self.route.base.settings)
    }

    /// Hands these frames, of which there must be some, to `save` in turn. Returns the last one's report.
    pub fn take(&mut self, numbers: &[usize], save: impl FnMut(Frame) -> Result<()> + Send) -> Result<FrameReport> {
        std::thread::scope(|scope| {
            let (sender, frames) = sync_channel(0);
            let saver = scope.spawn(|| frames.into_iter().try_for_each(save));
            let report = self.draw_all(numbers, sender);
            saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            report
        })
    }

    fn draw_all(&mut self, numbers: &[usize], saver: SyncSender<Frame>) -> Result<FrameReport> {
        // The first frame also loads the land and compiles the shaders, so the time left is not judged by it.
        let loading = Progress::start("rendering");
        let (mut frame, mut report) = self.draw(numbers[0])?;
        drop(loading);

        let (progress, count, rest) = (Progress::start("rendering"), self.route.poses.len(), &numbers[1..]);
        progress.set_length(rest.len() as u64);
        for drawn in 0.. {
            let done = count - rest.len() + drawn;
            progress.set_message(format!("rendering, {done} of {count} frames done"));
            progress.set_position(drawn as u64);
            // A saver that has stopped has the error.
            if saver.send(frame).is_err() || drawn == rest.len() {
                break;
            }
            (frame, report) = self.draw(rest[drawn])?;
        }
        Ok(report)
    }

    fn draw(&mut self, number: usize) -> Result<(Frame, FrameReport)> {
        let (spec, factor, renderer) = (self.spec(number), self.supersample, &mut self.renderer);
        // The bound and the edges stay as they are in the pixels that are written.
        let settings = Settings {
            max_error: spec.settings.max_error * f64::from(factor),
            edge: spec.settings.edge * f64::from(factor),
            supersampling: factor,
            ..spec.settings
        };
        let report = renderer.still_with(&FrameSpec { size: spec.size * factor, settings, ..spec }, self.samples)?;
        let picture = match renderer.picture.format() {
            HDR => Picture::Linear(color::shrink(renderer.picture()?, factor, Vec4::from, Into::into)),
            _ => Picture::Srgb(color::shrink_srgb(renderer.picture()?, factor)),
        };
        if self.takes_depth && (factor > 1 || settings.look.render_scale < 1.0) {
            let look = Look { render_scale: 1.0, antialiasing: false, ..settings.look };
            renderer.still(&FrameSpec { settings: Settings { look, ..spec.settings }, ..spec })?;
        }
        let depth = if self.takes_depth { Some(renderer.depth()?) } else { None };
        let warning = report.shortfall().map(|shortfall| shortfall.to_string());
        Ok((Frame { number, picture, depth, warning }, report))
    }
}
