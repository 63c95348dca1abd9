//! GLSL's constants and structs as Rust. `Pod` refuses hidden padding, and a test holds `OFFSETS` against the
//! compiled shaders.

use std::fmt::Write as _;

use crate::Result;

#[derive(Default)]
pub struct Structs {
    rust: String,
    offsets: String,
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

impl Structs {
    /// A set's file has its structs first, and from its first binding on is left to `sets.rs`.
    pub fn add(&mut self, glsl: &str) -> Result<()> {
        let declarations = glsl.lines().take_while(|line| !line.starts_with("layout("));
        let mut current = "";
        for line in declarations.filter(|line| !line.trim_start().starts_with(['/', '#'])) {
            let words: Vec<_> = line.split([' ', ';', '[', ']']).filter(|word| !word.is_empty()).collect();
            match words[..] {
                [] => {}
                ["const", kind, name, "=", value] => {
                    writeln!(self.rust, "pub const {name}: {} = {value};", rust_type(kind))?
                }
                ["struct", name, "{"] => {
                    current = name;
                    // Not derived, since arrays have a default only up to 32 items.
                    let zeroed = "fn default() -> Self { bytemuck::Zeroable::zeroed() }";
                    writeln!(self.rust, "impl Default for {name} {{ {zeroed} }}")?;
                    self.rust += "#[repr(C)] #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]\n";
                    writeln!(self.rust, "pub struct {name} {{")?;
                }
                ["}"] => self.rust += "}\n",
                [kind, name] => self.add_field(current, name, &rust_type(kind))?,
                [kind, name, length] => {
                    let cast = if length.parse::<usize>().is_ok() { "" } else { " as usize" };
                    self.add_field(current, name, &format!("[{}; {length}{cast}]", rust_type(kind)))?;
                }
                _ => return Err(format!("cannot translate `{line}`").into()),
            }
        }
        Ok(())
    }

    fn add_field(&mut self, owner: &str, name: &str, kind: &str) -> Result<()> {
        writeln!(self.rust, "pub {name}: {kind},")?;
        Ok(writeln!(
            self.offsets,
            "({owner:?}, {name:?}, std::mem::offset_of!({owner}, {name}), size_of::<{owner}>()),"
        )?)
    }

    pub fn finish(self) -> String {
        format!("{}#[cfg(test)] pub const OFFSETS: &[(&str, &str, usize, usize)] = &[{}];", self.rust, self.offsets)
    }
}
