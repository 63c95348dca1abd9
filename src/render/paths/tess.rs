//! Hardware tessellation: a patch is one control point, which the control shader turns into levels.

use super::{GeometryPath, fragment_shader, geometry_shader};
use crate::gpu::{Adapter, Commands, Features, GraphicsDesc, Shader};
use crate::render::{Probe, Shot};
use crate::terrain::Terrain;

pub struct Tess;

impl GeometryPath for Tess {
    fn missing(&self, features: &Features, wireframe: bool) -> Option<&'static str> {
        if features.tessellation {
            (wireframe && !features.geometry_shader)
                .then_some("geometry shaders (for the wireframe and the inspection views)")
        } else {
            Some("tessellation shaders")
        }
    }

    fn describe(&self, shot: &Shot, terrain: &Terrain, _: &Adapter) -> GraphicsDesc {
        let exports_position = shot.settings.shades_forward() || shot.probe == Probe::Capture;
        let mut shaders = vec![
            Shader::new("tess/patch.vert"),
            Shader::new("tess/patch.tesc").with("CAPTURE", shot.probe == Probe::Capture),
            Shader::new("tess/patch.tese")
                .with("WIRE", shot.settings.has_wire_stage())
                .with("FORWARD", exports_position),
        ];
        shaders.extend(geometry_shader(shot));
        shaders.extend(fragment_shader(shot, terrain));
        GraphicsDesc {
            shaders,
            constants: vec![shot.settings.patch_cells.into()],
            patch_points: 1,
            ..Default::default()
        }
    }

    fn draw(&self, commands: &Commands, shot: &Shot, patches: u32) {
        commands.draw_patches(patches, 1, shot.settings.patch_cells.into(), shot.probe == Probe::Capture);
    }
}
