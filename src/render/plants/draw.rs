//! The plants' passes: shadow maps when they are due; then culling, and one indirect draw for each list.

use anyhow::Result;
use ash::vk;
use glam::UVec3;

use super::{Plants, placer};
use crate::gpu::{Attachments, Depth, GraphicsDesc, Image, Shader, Usage};
use crate::layout::DrawArguments;
use crate::render::frame::Frame;
use crate::render::pipelines::{Desc, Pipelines};
use crate::render::targets::Targets;

const CULL: &str = "plants/cull.comp";
const MESH: [&str; 2] = ["plants/mesh.vert", "plants/mesh.frag"];
const IMPOSTOR: [&str; 2] = ["plants/impostor.vert", "plants/impostor.frag"];
const SHADOW: [&str; 2] = ["plants/shadow.vert", "plants/shadow.frag"];

fn describe(files: [&'static str; 2], color: Option<vk::Format>) -> GraphicsDesc {
    GraphicsDesc { shaders: files.map(Shader::new).into(), color, two_sided: true, ..Default::default() }
}

impl Plants {
    pub fn pipelines(color: vk::Format) -> impl Iterator<Item = Desc> {
        let graphics =
            [describe(MESH, Some(color)), describe(IMPOSTOR, Some(color)), describe(SHADOW, None)].map(Desc::Graphics);
        graphics
            .into_iter()
            .chain(placer::SHADERS.into_iter().chain([CULL]).map(|file| Desc::Compute(Shader::new(file))))
    }

    /// Moves new plants into the pool, and draws the shadow maps that are due, with the `solids` in each.
    pub fn bake(
        &self,
        frame: &Frame,
        pipelines: &Pipelines,
        shadow_maps: &Image,
        solids: impl Fn(u32) -> Result<()>,
    ) -> Result<()> {
        let Frame { commands, bindings, timers, .. } = frame;
        if !self.uploads.is_empty() {
            commands.barrier(Usage::NOTHING, Usage::COPY_TO);
            commands.copy(&self.turns[frame.turn].staging, &self.pool, self.uploads.iter().cloned());
            commands.barrier(Usage::COPY_TO, Usage::DRAWN);
        }
        if self.due.is_empty() {
            return Ok(());
        }
        let pipeline = pipelines.graphics(describe(SHADOW, None))?;
        timers.pass(commands, "plant_shadows", || {
            for (cascade, casters) in &self.due {
                commands.transition(shadow_maps, Usage::DEPTH_SAMPLED, Usage::DEPTH_TARGET);
                commands.render(
                    Attachments { color: None, depth: Some(Depth::FreshSquare(shadow_maps, *cascade)) },
                    || {
                        commands.bind(&pipeline, bindings);
                        commands.push(bindings, [*cascade, 0, 0, 0]);
                        casters.clone().for_each(|plot| {
                            commands.draw_instances(0..6 * self.listed[plot].count, plot as u32..plot as u32 + 1)
                        });
                        solids(*cascade)
                    },
                )?;
                commands.transition(shadow_maps, Usage::DEPTH_TARGET, Usage::DEPTH_SAMPLED);
            }
            Ok(())
        })
    }

    /// Onto the shaded ground. Returns whether any plot was in view.
    pub fn draw(&self, frame: &Frame, pipelines: &Pipelines, targets: &Targets, canvas: &Image) -> Result<bool> {
        let Frame { commands, bindings, timers, .. } = frame;
        let Some(most) = self.listed[..self.in_view].iter().map(|plot| plot.count).max() else { return Ok(false) };
        let (impostors, arguments) =
            (self.library.impostor_list(), |list: u32| list as usize * size_of::<DrawArguments>());
        let cull = pipelines.compute(Shader::new(CULL))?;
        timers.pass(commands, "plant_culling", || {
            commands.barrier(Usage::NOTHING, Usage::COPY_TO);
            commands.update(&self.draws, 0, &self.library.empty_draws);
            commands.barrier(Usage::NOTHING, Usage::COMPUTE);
            commands.bind(&cull, bindings);
            commands.push(bindings, [impostors, 0, 0, 0]);
            commands.dispatch(UVec3::new(most.div_ceil(64), self.in_view as u32, 1));
            commands.barrier(Usage::COMPUTE, Usage::DRAWN);
            commands.barrier(Usage::COMPUTE, Usage::COPY_FROM);
            commands.copy(&self.draws, &self.turns[frame.turn].drawn, [(0, 0..self.draws.size())]);
            commands.barrier(Usage::COPY_TO, Usage::HOST_READ);
        });

        let [mesh, impostor] = [MESH, IMPOSTOR].map(|files| pipelines.graphics(describe(files, Some(canvas.format))));
        let (mesh, impostor) = (mesh?, impostor?);
        timers.pass(commands, "plants", || {
            targets.solid_pass(commands, canvas, || {
                commands.bind(&mesh, bindings);
                commands.bind_indices(&self.library.models.indices);
                // Nearest first, so that the depth test spares what they hide.
                for list in (0..impostors).step_by(2).chain((1..impostors).step_by(2)) {
                    commands.push(bindings, [list, 0, 0, 0]);
                    commands.draw_indirect(&self.draws, arguments(list), true);
                }
                commands.bind(&impostor, bindings);
                commands.push(bindings, [impostors, 0, 0, 0]);
                commands.draw_indirect(&self.draws, arguments(impostors), false);
            });
        });
        Ok(true)
    }
}
