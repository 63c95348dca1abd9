//! Temporal anti-aliasing and upscaling. Each frame looks through other points of its pixels, and adds what it sees to
//! a history that has the size of the finished picture.

use anyhow::Result;
use ash::vk::{Format, ImageUsageFlags as Use};
use glam::{DMat4, DVec2, UVec2};

use super::frame::{Context, Plan};
use super::sets::{AccumulateSet, PresentSet};
use super::shading::full_screen;
use super::targets::Canvas;
use super::view::ActiveView;
use crate::gpu::{Area, Attachments, Color, Commands, DepthTest, Filter, GraphicsDesc, Image, Shader, Usage};
use crate::layout::{PresentUniforms, TemporalUniforms};
use crate::scene::{Look, Perspective, Quality};

/// How a frame relates to those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// It stands alone, and looks through the middles of its pixels. A host draws over its depth.
    Single,
    /// It is the one with this number in a run of frames, whose camera and world may move.
    Running(u32),
    /// It is one of several of the very same scene. The last looks through the middles, so its depth is exact.
    Still { index: u32, count: u32 },
}

impl Sampling {
    /// Its place in the sequences that spread samples evenly.
    pub fn number(self) -> u32 {
        match self {
            Self::Single => 0,
            Self::Running(number) => number % 64,
            Self::Still { index, count } => count - 1 - index,
        }
    }

    /// From a pixel's middle, within half a pixel. This is Roberts's sequence R2.
    pub fn jitter(self) -> DVec2 {
        (0.5 + f64::from(self.number()) * DVec2::new(0.754_877_666, 0.569_840_291)).fract() - 0.5
    }
}

fn shader(file: &'static str, look: &Look) -> Shader {
    Shader::new(file).with("THOROUGH", look.quality == Quality::High || look.render_scale < 1.0)
}

/// The one that adds to the history, and the one that shows it.
pub fn pipelines(look: &Look, plan: &Plan) -> (Shader, GraphicsDesc) {
    let present = full_screen(shader("antialiasing/present.frag", look), DepthTest::Everywhere, plan);
    (shader("antialiasing/accumulate.comp", look), GraphicsDesc { depth_format: None, ..present })
}

/// One view's.
#[derive(Default)]
pub struct History {
    /// Colour, and the weight of the samples in it. The first is the latest, and the next frame writes the other.
    images: Option<[Image; 2]>,
    /// That saw the latest.
    camera: Option<Perspective>,
}

fn history_image(commands: &Commands, size: UVec2) -> Result<Image> {
    let usage = Use::STORAGE | Use::SAMPLED | Use::TRANSFER_DST;
    let image = Image::new(&commands.gpu, "history", size, Format::R16G16B16A16_SFLOAT, usage)?;
    commands.clear(&image, Usage::SAMPLED_STORAGE);
    Ok(image.filtered(Filter::Linear))
}

impl History {
    /// Adds the scene, and draws the result into the finished picture.
    pub fn draw(&mut self, context: &Context, view: &ActiveView, canvas: &Canvas) -> Result<()> {
        let (commands, images, sampling) = (context.commands, canvas.images(), context.frame.sampling);
        let (camera, size) = (view.camera, view.given.area.size);
        let [before, after] = match &mut self.images {
            Some(images) if images[0].size() == size => images,
            other => other.insert([history_image(commands, size)?, history_image(commands, size)?]),
        };
        let last_camera = self.camera.replace(camera).unwrap_or(camera);
        let moved = DMat4::from_translation(camera.eye - last_camera.eye);
        let scale = camera.size.as_vec2() / size.as_vec2();
        let look = &context.frame.settings.look;
        let temporal = &TemporalUniforms {
            last_clip_from_world: (last_camera.clip_from_world(view.uniforms.near) * moved).as_mat4(),
            jitter: sampling.jitter().as_vec2(),
            scale,
            is_still: matches!(sampling, Sampling::Still { .. }).into(),
            starts_anew: matches!(sampling, Sampling::Still { index: 0, .. }).into(),
            cloud_stride: if look.has_cloud_volume() { look.quality.cloud_stride() as i32 } else { 0 },
            padding: Default::default(),
        };
        let present = &PresentUniforms {
            sharpening: 0.12 + 0.5 * (1.0 - scale.x),
            dither: if view.given.color.is_some_and(|color| color.tone_mapped) { 1.0 / 128.0 } else { 0.0 },
            padding: Default::default(),
        };
        let (scene, depth_image) = (images.scene, images.depth);
        let adding =
            commands.set(&AccumulateSet { temporal, scene, depth_image, history: before, history_out: after })?;
        let showing = commands.set(&PresentSet { present, history: after })?;
        std::mem::swap(before, after);

        let (accumulate, show) = pipelines(&context.frame.settings.look, &view.plan);
        let (accumulate, show) = (context.pipelines.compute(accumulate)?, context.pipelines.graphics(show)?);
        commands.transition(scene, Usage::COLOR_TARGET, Usage::SAMPLED);
        commands.pass("antialiasing", || {
            commands.barrier(Usage::SAMPLED_STORAGE.or(Usage::COMPUTE), Usage::COMPUTE);
            commands.bind(&accumulate, &[&view.set, &adding]);
            commands.dispatch_over(size, 1);
            commands.barrier(Usage::COMPUTE, Usage::SAMPLED_STORAGE);
            commands.barrier(Usage::COLOR_TARGET, Usage::COLOR_TARGET);
            let color = Some(Color::Replaced(images.picture));
            commands.render_in_bands(Attachments { color, depth: None, area: Area::of_size(size) }, || {
                commands.bind(&show, &[&showing]);
                commands.draw(0..3);
                Ok(())
            })
        })
    }
}
