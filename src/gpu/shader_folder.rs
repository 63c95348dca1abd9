//! A user's GLSL, laid over the built-in shaders.
//!
//! It is compiled by shaderc's `glslc`, as a child process. So no build needs shaderc to start, and the compiler's
//! libraries stay out of the process that the driver runs in.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::shaders::{COMPILED, Compiled, SOURCES};
use crate::scene::read_text;

const MOST_FILES: usize = 2000;
const MAX_FILE_BYTES: u64 = 1 << 20;
const ENDINGS: [&str; 9] = ["glsl", "vert", "tesc", "tese", "geom", "task", "mesh", "frag", "comp"];
const NO_COMPILER: &str = "compiling GLSL needs glslc, which comes with shaderc. On Linux, tools/run sets it up. \
    Otherwise install the Vulkan SDK or your distribution's glslc, or name the program in OROGEN_GLSLC";

/// Each file's text, by its path within the folder.
type Sources = BTreeMap<String, String>;

pub struct ShaderFolder {
    /// The files that differ from the built-in ones, or are new.
    pub changed: Vec<String>,
    /// Of all the GLSL in force.
    pub hash: String,
    /// The variants that those files reach, by name.
    pub compiled: std::sync::Arc<super::Replacements>,
}

/// Of the built-in GLSL. It is the same on every system and with every compiler.
pub fn built_in_hash() -> String {
    hash(&built_in_sources())
}

fn built_in_sources() -> Sources {
    SOURCES.iter().map(|source| (source.name.into(), source.text.into())).collect()
}

fn hash(sources: &Sources) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for (name, text) in sources {
        hasher.update(name.as_bytes());
        hasher.update(text.as_bytes());
    }
    format!("{:08x}", hasher.finalize())
}

impl ShaderFolder {
    /// The folder is laid out like `glsl/`. It needs only the files that differ.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::compile(folder).with_context(|| format!("cannot use the shaders in {}", folder.display()))
    }

    fn compile(folder: &Path) -> Result<Self> {
        let (mut sources, own) = (built_in_sources(), read_sources(folder)?);
        ensure!(
            own.keys().any(|name| sources.contains_key(name)),
            "it has none of orogen's. Lay it out like the folder glsl of the source, as in tess/patch.tese"
        );
        let changed = Vec::from_iter(own.keys().filter(|&name| sources.get(name) != own.get(name)).cloned());
        let is_changed = |name: &str| changed.iter().any(|changed| changed == name);
        if let Some(source) = SOURCES.iter().find(|source| source.is_interface && is_changed(source.name)) {
            bail!("{} is compiled into the Rust side too: rebuild to change it", source.name);
        }
        sources.extend(own);

        let is_reached = |variant: &&Compiled| {
            is_changed(file_and_macros(variant).0) || variant.included.iter().any(|name| is_changed(name))
        };
        let workspace = tempfile::tempdir()?;
        write_with_guards(&sources, workspace.path())?;
        let compiled = COMPILED.par_iter().filter(is_reached);
        let compiled = compiled.map(|variant| Ok((variant.name, run_glslc(variant, workspace.path())?)));
        Ok(Self { compiled: std::sync::Arc::new(compiled.collect::<Result<_>>()?), hash: hash(&sources), changed })
    }

    /// `None` for a variant that no changed file reaches.
    /// Whether a changed file reaches this shader.
    pub fn changes(&self, shader: &super::Shader) -> bool {
        self.compiled.contains_key(shader.name().as_str())
    }
}

/// The GLSL in a folder and in those directly below it, as an editor may have saved it.
fn read_sources(root: &Path) -> Result<Sources> {
    let mut sources = Sources::new();
    let mut folders = vec![(root.to_owned(), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let (path, own_name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let name = format!("{prefix}{own_name}");
            // Editors keep their locks and copies under such names.
            if own_name.starts_with('.') {
                continue;
            }
            if path.is_dir() && prefix.is_empty() {
                folders.push((path, name + "/"));
            } else if path.is_file() && ENDINGS.iter().any(|&ending| path.extension() == Some(ending.as_ref())) {
                ensure!(sources.len() < MOST_FILES, "it has more than {MOST_FILES} shaders");
                let text = read_text(&path, MAX_FILE_BYTES).with_context(|| format!("cannot read {name}"))?;
                sources.insert(name, text.replace("\r\n", "\n"));
            }
        }
    }
    Ok(sources)
}

/// The build includes each file once only, which glslc cannot do without guards.
fn write_with_guards(sources: &Sources, root: &Path) -> Result<()> {
    for (index, (name, text)) in sources.iter().enumerate() {
        let file = root.join(name);
        fs::create_dir_all(file.parent().unwrap_or(root))?;
        if name.ends_with(".glsl") {
            let guard = format!("INCLUDED_{index}");
            fs::write(file, format!("#ifndef {guard}\n#define {guard}\n#line 1 \"{name}\"\n{text}\n#endif\n"))?;
        } else {
            fs::write(file, text)?;
        }
    }
    Ok(())
}

fn file_and_macros(variant: &Compiled) -> (&'static str, impl Iterator<Item = &'static str>) {
    let mut words = variant.name.split(' ');
    (words.next().unwrap_or_default(), words)
}

fn run_glslc(variant: &Compiled, workspace: &Path) -> Result<Vec<u8>> {
    let ((file, macros), output) = (file_and_macros(variant), variant.name.replace(['/', ' '], "_"));
    let program = std::env::var_os("OROGEN_GLSLC").unwrap_or("glslc".into());
    let finished = Command::new(&program)
        .current_dir(workspace)
        .args(["--target-env=vulkan1.3", "--target-spv=spv1.6", "-Werror", "-MD", "-o", &output, file])
        .args(macros.map(|name| format!("-D{name}")))
        .output()
        .with_context(|| format!("{NO_COMPILER}. Cannot run {}", program.display()))?;
    let message = String::from_utf8_lossy(&finished.stderr);
    ensure!(finished.status.success(), "{} does not compile:\n{}", variant.name, message.trim_end());

    // -MD has listed the files that it read.
    for included in fs::read_to_string(workspace.join(format!("{output}.d")))?.split(['/', '\\', ' ', '\r', '\n']) {
        let is_bound = variant.sets.iter().any(|set| included.strip_suffix(".glsl") == Some(set.name));
        ensure!(
            is_bound || !included.ends_with("_set.glsl"),
            "{} now includes {included}, which its pass must bind: rebuild for that",
            variant.name
        );
    }
    Ok(fs::read(workspace.join(output))?)
}
