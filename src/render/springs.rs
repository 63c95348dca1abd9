//! The field of springs that a ball or an impact presses on. See `glsl/springs/step.comp`.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, UVec2, Vec2, Vec3Swizzles};

use super::Frame;
use super::frame::Context;
use super::sets::SpringSet;
use super::view::ActiveView;
use crate::edits::Edits;
use crate::gpu::{Buffer, Commands, Memory, Shader, Usage};
use crate::layout::{Pressing, SPRING_SIDE, SPRING_SPACING, Spring};
use crate::terrain::Play;

#[derive(Default)]
pub struct Springs {
    /// Made by the first play.
    field: Option<Buffer>,
    playing: Option<Playing>,
}

struct Playing {
    play: Arc<Play>,
    steps_done: usize,
    /// Whether the tiles have taken on its dent, and the springs have let go of it.
    is_in_tiles: bool,
}

fn corner(play: &Play) -> DVec2 {
    play.path[0] - f64::from(SPRING_SIDE as f32 * SPRING_SPACING) / 2.0
}

fn shown(frame: &Frame) -> Option<&Arc<Play>> {
    if frame.heightfield_only { None } else { frame.play.as_ref() }
}

impl Springs {
    pub fn shader() -> Shader {
        Shader::new("springs/step.comp")
    }

    /// The field's corner from a view's camera, and 1 if it moves.
    pub fn place(frame: &Frame, view: &ActiveView) -> (Vec2, u32) {
        shown(frame).map_or((Vec2::ZERO, 0), |play| ((corner(play) - view.camera.eye.xy()).as_vec2(), 1))
    }

    /// Shaders read it only while it moves.
    pub fn field(&self, commands: &Commands) -> Result<Buffer> {
        self.field.clone().map_or_else(|| commands.upload::<Spring>(&[]), Ok)
    }

    /// Records the steps that are due. `edits` are those that the tiles show.
    pub fn step(&mut self, context: &Context, edits: &Edits) -> Result<()> {
        let (commands, Some(play)) = (context.commands, shown(context.frame)) else { return Ok(()) };
        let springs = match &mut self.field {
            Some(field) => field,
            none => none.insert(Buffer::new::<Spring>(
                &commands.gpu,
                "springs",
                SPRING_SIDE.pow(2) as usize,
                Memory::GpuOnly,
            )?),
        };
        let playing = match &mut self.playing {
            Some(playing) if Arc::ptr_eq(&playing.play, play) => playing,
            other => {
                commands.barrier(Usage::NOTHING, Usage::COPY_TO);
                commands.zero(springs, 0..springs.size());
                commands.barrier(Usage::COPY_TO, Usage::DRAWN);
                other.insert(Playing { play: play.clone(), steps_done: 0, is_in_tiles: false })
            }
        };
        let due = play.steps_by(context.frame.seconds).max(playing.steps_done);
        let has_dented = due >= play.path.len() && play.dent().is_some_and(|dent| edits.list.sculpts.contains(&dent));
        let lets_go = has_dented && !playing.is_in_tiles;
        if due == playing.steps_done && !lets_go {
            return Ok(());
        }

        let [stays, stiffness, damping] = play.soil.properties();
        let pressing = &Pressing {
            radius: play.radius as f32,
            depth: play.depth as f32,
            stays,
            stiffness,
            damping,
            presses: play.path.len() as u32,
            first_step: playing.steps_done as u32,
            end_step: due as u32,
            lets_go: lets_go.into(),
        };
        let presses =
            &commands.upload(&Vec::from_iter(play.path.iter().map(|place| (place - corner(play)).as_vec2())))?;
        let set = commands.set(&SpringSet { pressing, presses, springs })?;
        let pipeline = context.pipelines.compute(Self::shader())?;
        playing.steps_done = due;
        playing.is_in_tiles |= lets_go;
        commands.pass("springs", || {
            commands.barrier(Usage::DRAWN.or(Usage::COMPUTE).or(Usage::COPY_TO), Usage::COMPUTE);
            commands.bind(&pipeline, &[&set]);
            commands.dispatch_over(UVec2::splat(SPRING_SIDE as u32), 1);
            commands.barrier(Usage::COMPUTE, Usage::DRAWN);
            Ok(())
        })
    }
}
