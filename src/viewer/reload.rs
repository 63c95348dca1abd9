//! Recompiles the shaders when one is saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use crate::gpu::glsl;

/// Every shader's SPIR-V by name, or the compiler's message.
pub type Compiled = Result<Vec<(String, Vec<u8>)>, String>;

/// Watches the `glsl` folder that the program was built from, or the one that `OROGEN_GLSL` names.
pub fn watch() -> Receiver<Compiled> {
    let root =
        std::env::var_os("OROGEN_GLSL").map_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl"), PathBuf::from);
    let (sender, receiver) = channel();
    let mut seen = last_change(&root);
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(200));
            if std::mem::replace(&mut seen, last_change(&root)) != seen && sender.send(compile(&root)).is_err() {
                return;
            }
        }
    });
    receiver
}

fn last_change(path: &Path) -> Option<SystemTime> {
    match path.read_dir() {
        Ok(entries) => entries.flatten().filter_map(|entry| last_change(&entry.path())).max(),
        Err(_) => path.metadata().ok()?.modified().ok(),
    }
}

fn compile(root: &Path) -> Compiled {
    if glsl::shared(root).ok().as_deref() != Some(include_str!(concat!(env!("OUT_DIR"), "/shared.glsl"))) {
        return Err("shared.glsl and its parts are compiled into the Rust side too: rebuild to change them".into());
    }
    glsl::compile_all(root).map_err(|error| error.to_string())
}
