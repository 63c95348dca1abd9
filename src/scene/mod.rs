//! What to draw, and from where. No Vulkan here.

mod arguments;
mod camera;
mod flight;
mod light;
mod settings;
mod viewpoint;

pub use arguments::{arguments, camera_arguments};
pub use camera::Camera;
pub use flight::{BUILT_IN, Flight, Pose, Recording, poses};
pub use settings::{Lod, Normals, Path, Settings, Shading, Show, Spacing, Style, name_of};
pub use viewpoint::{Site, eye_level};

/// Refuses a TOML file from a later release by its version, before its unknown keys can confuse.
fn check_version(text: &str, newest: u32) -> anyhow::Result<()> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: std::num::NonZeroU32,
    }
    let version = toml::from_str::<Versioned>(text)?.version.get();
    anyhow::ensure!(
        version <= newest,
        "it has version {version}, and this orogen reads up to version {newest}. Update orogen"
    );
    Ok(())
}
