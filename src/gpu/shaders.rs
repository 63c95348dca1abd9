//! The SPIR-V that the build script compiled into the program.

use std::sync::{PoisonError, RwLock};

use anyhow::{Context, Result};
use ash::vk::ShaderStageFlags as Stage;

pub(super) const COMPILED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// Shaders compiled since, which come before those.
static RELOADED: RwLock<Vec<(String, Vec<u8>)>> = RwLock::new(Vec::new());

/// A file under `glsl/`, and which of its variants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    file: &'static str,
    macros: Vec<&'static str>,
}

impl Shader {
    pub fn new(file: &'static str) -> Self {
        Self { file, macros: Vec::new() }
    }

    /// Has later pipelines use these, and returns the ones that they replace.
    #[cfg(feature = "hot-reload")]
    pub fn replace_all(compiled: Vec<(String, Vec<u8>)>) -> Vec<(String, Vec<u8>)> {
        std::mem::replace(&mut RELOADED.write().unwrap_or_else(PoisonError::into_inner), compiled)
    }

    pub fn with(mut self, name: &'static str, defined: bool) -> Self {
        self.macros.extend(defined.then_some(name));
        self.macros.sort_unstable();
        self
    }

    pub(super) fn name(&self) -> String {
        [&[self.file], &self.macros[..]].concat().join(" ")
    }

    pub(super) fn stage(&self) -> Stage {
        match self.file.rsplit('.').next() {
            Some("vert") => Stage::VERTEX,
            Some("tesc") => Stage::TESSELLATION_CONTROL,
            Some("tese") => Stage::TESSELLATION_EVALUATION,
            Some("geom") => Stage::GEOMETRY,
            Some("task") => Stage::TASK_EXT,
            Some("mesh") => Stage::MESH_EXT,
            Some("frag") => Stage::FRAGMENT,
            _ => Stage::COMPUTE,
        }
    }

    pub(super) fn spirv(&self) -> Result<Vec<u32>> {
        let name = self.name();
        let reloaded = RELOADED.read().unwrap_or_else(PoisonError::into_inner);
        let mut all = reloaded.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).chain(COMPILED.iter().copied());
        let (_, bytes) = all.find(|(known, _)| *known == name).with_context(|| format!("no shader {name}"))?;
        Ok(ash::util::read_spv(&mut std::io::Cursor::new(bytes))?)
    }
}
