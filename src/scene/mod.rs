//! What to draw, and from where. No Vulkan here.

mod arguments;
mod camera;
mod light;
mod settings;
mod viewpoint;

pub use arguments::{arguments, camera_arguments};
pub use camera::Camera;
pub use settings::{Lod, Normals, Path, Settings, Shading, Spacing, Style, name_of};
pub use viewpoint::{Site, eye_level};
