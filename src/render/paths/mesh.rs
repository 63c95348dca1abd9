//! Task and mesh shaders, on the same patches and levels as tess.

use ash::vk;

use super::{GeometryPath, fragment_shader};
use crate::gpu::{Commands, Features, Gpu, GraphicsDesc, Shader};
use crate::layout::{MESHLET_CELLS, PATCHES_PER_TASK};
use crate::scene::Settings;
use crate::terrain::Terrain;

pub struct Mesh;

impl GeometryPath for Mesh {
    fn missing(&self, features: &Features, _: bool) -> Option<&'static str> {
        (!features.mesh_shader).then_some("task and mesh shaders (VK_EXT_mesh_shader)")
    }

    fn describe(&self, settings: &Settings, _: &Terrain, gpu: &Gpu, color: Option<vk::Format>) -> GraphicsDesc {
        let (wire, forward) = (settings.wireframe, settings.shades_forward());
        let mut shaders = vec![
            Shader::new("mesh/patch.task").with("WIRE", wire),
            Shader::new(if wire { "mesh/wire.mesh" } else { "mesh/patch.mesh" }).with("FORWARD", forward),
        ];
        shaders.extend(fragment_shader(settings));
        // As wide as the device likes, up to one invocation per triangle.
        let triangles = MESHLET_CELLS.pow(2) as u32 * if wire { 1 } else { 2 };
        let invocations = gpu.adapter.preferred_mesh_invocations.clamp(1, triangles);
        GraphicsDesc { shaders, constants: vec![invocations], color, ..Default::default() }
    }

    fn draw(&self, commands: &Commands, _: &Settings, patches: u32) {
        commands.draw_mesh_tasks(patches.div_ceil(PATCHES_PER_TASK as u32));
    }
}
