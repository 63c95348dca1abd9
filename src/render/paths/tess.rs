//! Hardware tessellation: a patch is one control point, which the control shader turns into levels.

use ash::vk;

use super::{GeometryPath, fragment_shader};
use crate::gpu::{Commands, Features, Gpu, GraphicsDesc, Shader};
use crate::scene::Settings;
use crate::terrain::Terrain;

pub struct Tess;

impl GeometryPath for Tess {
    fn missing(&self, features: &Features, wireframe: bool) -> Option<&'static str> {
        if features.tessellation {
            (wireframe && !features.geometry_shader).then_some("geometry shaders (for the wireframe)")
        } else {
            Some("tessellation shaders")
        }
    }

    fn describe(&self, settings: &Settings, _: &Terrain, _: &Gpu, color: Option<vk::Format>) -> GraphicsDesc {
        let (wire, forward) = (settings.wireframe, settings.shades_forward());
        let mut shaders = vec![
            Shader::new("tess/patch.vert"),
            Shader::new("tess/patch.tesc"),
            Shader::new("tess/patch.tese").with("WIRE", wire).with("FORWARD", forward),
        ];
        shaders.extend(wire.then(|| Shader::new("wire/distances.geom").with("FORWARD", forward)));
        shaders.extend(fragment_shader(settings));
        GraphicsDesc { shaders, patch_points: 1, color, ..Default::default() }
    }

    fn draw(&self, commands: &Commands, settings: &Settings, patches: u32) {
        commands.draw_patches(patches, 1, settings.patch_cells.into());
    }
}
