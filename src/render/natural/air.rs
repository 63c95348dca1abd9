//! The atmosphere's tables, and when each must be filled again.

use glam::{UVec2, UVec3};

use crate::gpu::Shader;
use crate::layout;

/// The shaders that fill the atmosphere's tables, with their sizes. The first two run once.
pub fn passes() -> [(Shader, UVec2); 5] {
    [
        (Shader::new("air/transmittance.comp"), UVec2::new(256, 64)),
        (Shader::new("air/multiple.comp"), UVec2::new(32, 32)),
        (Shader::new("air/views.comp"), UVec2::new(128, 96)),
        (Shader::new("air/views.comp").with("AERIAL_VIEW", true), UVec2::new(256, 64)),
        (Shader::new("air/daylight.comp"), UVec2::ONE),
    ]
}

/// The sun, the eye's height and the exposure that the tables are for.
#[derive(Default)]
pub struct Filled(Option<[f32; 5]>);

impl Filled {
    /// The passes that bring the tables up to this frame.
    pub fn due(&mut self, uniforms: &layout::Frame) -> Vec<(Shader, UVec3)> {
        let [x, y, z] = uniforms.light.sun_direction.to_array();
        // The air does not change within a few metres of height.
        let now = [x, y, z, (uniforms.eye_height / 8.0).round(), uniforms.natural.exposure];
        let done = match self.0.replace(now) {
            Some(before) if before == now => return Vec::new(),
            Some(_) => 2,
            None => 0,
        };
        passes().into_iter().skip(done).map(|(shader, size)| (shader, size.extend(1))).collect()
    }
}
