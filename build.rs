//! Compiles every shader in `glsl/` to SPIR-V, and turns `glsl/shared.glsl` into Rust.

#[path = "src/gpu/glsl.rs"]
mod glsl;

use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    if let Err(error) = generate() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn generate() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let shared = glsl::shared(Path::new("glsl"))?;
    fs::write(out.join("shared.glsl"), &shared)?;
    fs::write(out.join("layout.rs"), rust_layout(&shared)?)?;

    let mut table = String::from("&[\n");
    for (index, (name, spirv)) in glsl::compile_all(Path::new("glsl"))?.iter().enumerate() {
        fs::write(out.join(format!("{index}.spv")), spirv)?;
        let only_tests = if name.starts_with("tests/") { "#[cfg(test)]" } else { "" };
        writeln!(table, "{only_tests} ({name:?}, include_bytes!(\"{index}.spv\")),")?;
    }
    Ok(fs::write(out.join("shaders.rs"), table + "]")?)
}

fn rust_type(glsl: &str) -> String {
    match glsl {
        "float" => "f32".into(),
        "int" => "i32".into(),
        "uint" => "u32".into(),
        "mat4" => "glam::Mat4".into(),
        other if other.contains("vec") => {
            format!("glam::{}", other.replace("ivec", "IVec").replace("uvec", "UVec").replace("vec", "Vec"))
        }
        other => other.into(),
    }
}

/// `Pod` refuses hidden padding, and a test holds `OFFSETS` against the compiled shaders.
fn rust_layout(glsl: &str) -> Result<String> {
    let (mut rust, mut offsets, mut current) = (String::new(), String::new(), "");
    for line in glsl.lines().filter(|line| !line.trim_start().starts_with(['/', '#'])) {
        let words: Vec<_> = line.split([' ', ';', '[', ']']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            [] => {}
            ["const", kind, name, "=", value] => writeln!(rust, "pub const {name}: {} = {value};", rust_type(kind))?,
            ["struct", name, "{"] => {
                current = name;
                rust += "#[repr(C)] #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]\n";
                writeln!(rust, "pub struct {name} {{")?;
            }
            ["}"] => rust += "}\n",
            [kind, name] | [kind, name, _] => {
                match words.get(2) {
                    Some(length) => {
                        let cast = if length.parse::<usize>().is_ok() { "" } else { " as usize" };
                        writeln!(rust, "pub {name}: [{}; {length}{cast}],", rust_type(kind))?;
                    }
                    None => writeln!(rust, "pub {name}: {},", rust_type(kind))?,
                }
                writeln!(
                    offsets,
                    "({current:?}, {name:?}, std::mem::offset_of!({current}, {name}), size_of::<{current}>()),"
                )?;
            }
            _ => return Err(format!("glsl/shared.glsl: cannot translate `{line}`").into()),
        }
    }
    Ok(format!("{rust}#[cfg(test)] pub const OFFSETS: &[(&str, &str, usize, usize)] = &[{offsets}];"))
}
