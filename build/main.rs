//! Compiles every shader in `glsl/` to SPIR-V, and turns the structs and sets that they declare into Rust.

mod commit;
mod glsl;
mod sets;
mod structs;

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
    let (root, out) = (Path::new("glsl"), PathBuf::from(env::var("OUT_DIR")?));
    commit::announce(&out)?;
    let files = glsl::files(root)?;

    let (mut structs, mut layouts, mut contents) = (structs::Structs::default(), String::new(), String::new());
    for file in files.iter().filter(|file| glsl::is_interface(file)) {
        let text = &fs::read_to_string(file)?;
        let in_file = |error| format!("{}: {error}", file.display());
        structs.add(text).map_err(in_file)?;
        if let Some(name) = glsl::set_name(file) {
            let set = sets::Set::parse(name, text).map_err(in_file)?;
            let only_tests = if file.starts_with(root.join("tests")) { "#[cfg(test)]" } else { "" };
            writeln!(layouts, "{only_tests} {}", set.layout())?;
            let gate = if name == "capture_set" { "#[cfg(feature = \"cli\")]" } else { only_tests };
            writeln!(contents, "{gate} {}\n{gate} {}", set.fields(), set.contents())?;
        }
    }
    fs::write(out.join("layout.rs"), structs.finish())?;
    fs::write(out.join("sets.rs"), contents)?;

    let (sources, compiled) = (source_table(root, &files)?, compiled_table(root, &out)?);
    let shaders = format!(
        "pub mod set_layouts {{ {layouts} }}
        #[cfg(feature = \"cli\")]
        pub(super) static SOURCES: &[Source] = &[{sources}];
        pub(super) static COMPILED: &[Compiled] = &[{compiled}];"
    );
    Ok(fs::write(out.join("shaders.rs"), shaders)?)
}

fn source_table(root: &Path, files: &[PathBuf]) -> Result<String> {
    let mut table = String::new();
    for file in files {
        let (name, is_interface) = (glsl::name_within(root, file)?, glsl::is_interface(file));
        let text = fs::read_to_string(file)?.replace("\r\n", "\n");
        writeln!(table, "Source {{ name: {name:?}, text: {text:?}, is_interface: {is_interface} }},")?;
    }
    Ok(table)
}

/// It writes the SPIR-V into `out`.
fn compiled_table(root: &Path, out: &Path) -> Result<String> {
    let (mut table, canonical_root) = (String::new(), root.canonicalize()?);
    for (index, glsl::Variant { name, spirv, included }) in glsl::compile_all(root)?.iter().enumerate() {
        fs::write(out.join(format!("{index}.spv")), spirv)?;
        let only_tests = if name.starts_with("tests/") { "#[cfg(test)]" } else { "" };
        let sets = included.iter().filter_map(|file| glsl::set_name(file));
        let sets = String::from_iter(sets.map(|set| format!("&set_layouts::{},", set.to_uppercase())));
        let included = included.iter().map(|file| glsl::name_within(&canonical_root, file));
        let included = included.collect::<Result<Vec<_>>>()?;
        let fields = format!("spirv: include_bytes!(\"{index}.spv\"), sets: &[{sets}], included: &{included:?}");
        writeln!(table, "{only_tests} Compiled {{ name: {name:?}, {fields} }},")?;
    }
    Ok(table)
}
