//! The SPIR-V that the build script compiled into the program, and its GLSL.

use anyhow::{Context, Result};
use ash::vk::ShaderStageFlags as Stage;

use super::SetLayout;

/// SPIR-V in place of some of the built-in variants, by their names.
pub type Replacements = std::collections::BTreeMap<&'static str, Vec<u8>>;

pub(super) struct Compiled {
    pub name: &'static str,
    pub spirv: &'static [u8],
    /// Those whose files it includes.
    pub sets: &'static [&'static SetLayout],
    /// The names of all the files that it includes.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub included: &'static [&'static str],
}

#[cfg(feature = "cli")]
pub(super) struct Source {
    /// Its path within `glsl/`.
    pub name: &'static str,
    pub text: &'static str,
    /// Whether Rust code is generated from it.
    pub is_interface: bool,
}

// Defines `SOURCES`, `COMPILED`, and a layout for each set.
include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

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

    pub fn with(mut self, name: &'static str, defined: bool) -> Self {
        if defined {
            self.macros.push(name);
            self.macros.sort_unstable();
        }
        self
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.macros.contains(&name)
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

    fn built_in(&self) -> Result<&'static Compiled> {
        let name = self.name();
        COMPILED.iter().find(|compiled| compiled.name == name).with_context(|| format!("no shader {name}"))
    }

    pub(super) fn sets(&self) -> Result<&'static [&'static SetLayout]> {
        Ok(self.built_in()?.sets)
    }

    pub(super) fn spirv(&self, replacements: Option<&Replacements>) -> Result<Vec<u32>> {
        let built_in = self.built_in()?;
        let bytes = replacements.and_then(|all| all.get(built_in.name)).map_or(built_in.spirv, Vec::as_slice);
        Ok(ash::util::read_spv(&mut std::io::Cursor::new(bytes))?)
    }
}
