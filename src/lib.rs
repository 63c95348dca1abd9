//! A Vulkan terrain renderer that compares hardware tessellation with mesh shaders.
//!
//! The command line is the interface; `docs/architecture.md` is the map of the code.
#![deny(unsafe_code)]

mod cli;
mod export;
mod gpu;
mod measure;
mod output;
mod plants;
mod render;
mod scene;
mod terrain;
#[cfg(test)]
mod testing;
mod viewer;

/// `glsl/shared.glsl`, as Rust.
#[expect(dead_code, reason = "some constants serve the shaders alone")]
mod layout {
    include!(concat!(env!("OUT_DIR"), "/layout.rs"));
}

pub use cli::main;
