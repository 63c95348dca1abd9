//! Task and mesh shaders, on the same patches and levels as tess.

use anyhow::Result;

use super::patches::Patches;
use super::{GeometryPath, Selection, fragment_shader, wire_stage};
use crate::gpu::{Adapter, Commands, GraphicsDesc, Shader};
use crate::layout::{MESHLET_CELLS, NodeBox, PATCHES_PER_TASK};
use crate::render::{Probe, Shot};
use crate::terrain::Terrain;

#[derive(Default)]
pub struct Mesh(Patches);

impl GeometryPath for Mesh {
    fn select(&mut self, selection: Selection) -> Result<()> {
        self.0.select(selection);
        Ok(())
    }

    fn describe(&self, shot: &Shot, terrain: &Terrain, adapter: &Adapter) -> GraphicsDesc {
        let (wire, forward) = (shot.settings.has_wire_stage(), shot.settings.shades_forward());
        let mut shaders = vec![
            Shader::new("mesh/patch.task").with("WIRE", wire).with("CAPTURE", shot.probe == Probe::Capture),
            match shot.probe {
                Probe::Capture => Shader::new("capture/triangles.mesh"),
                _ if wire => wire_stage("mesh/wire.mesh", &shot.settings),
                _ => Shader::new("mesh/patch.mesh").with("FORWARD", forward),
            },
        ];
        shaders.extend(fragment_shader(shot, terrain));
        // As wide as the device likes, while there is a vertex or a wireframe triangle for each lane.
        let work = if wire { MESHLET_CELLS.pow(2) } else { (MESHLET_CELLS + 1).pow(2) } as u32;
        let invocations = adapter.preferred_mesh_invocations.min(work.next_multiple_of(32)).max(1);
        GraphicsDesc { shaders, constants: vec![shot.settings.patch_cells.into(), invocations], ..Default::default() }
    }

    fn draw(&self, commands: &Commands, _: &Shot) {
        commands.draw_mesh_tasks(self.0.count.div_ceil(PATCHES_PER_TASK as u32));
    }

    fn boxes(&self) -> Vec<NodeBox> {
        self.0.boxes()
    }
}
