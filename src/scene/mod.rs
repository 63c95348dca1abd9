//! What to draw, and from where. No Vulkan here.

mod almanac;
mod camera;
pub mod content;
mod curvature;
mod decal_image;
mod file;
mod flight;
mod history;
mod keys;
mod light;
mod look;
mod notice;
mod open;
mod overlay;
mod perspective;
mod place;
mod placement;
pub mod ranges;
mod read;
mod settings;
#[cfg(test)]
mod tests;
mod text;
mod versions;
mod viewpoint;

pub use almanac::{Almanac, Date};
pub use camera::Camera;
pub use content::OpenContent;
pub use curvature::Curvature;
pub use file::{Fingerprint, is_scene, read_content, scene_text, text_with_painting};
pub use flight::{BUILT_IN, Curve, FLIGHT_NAMES, FRAME_RATE, Flight, FlightKey, Keyframes, Pose, Recording, poses};
pub use history::History;
pub use keys::{arguments, camera_arguments, option_name};
pub use light::Luminaries;
#[cfg(test)]
pub use look::Blend;
pub use look::{Grass, Look, Materials, Quality, Water};
pub use notice::{Notice, NoticeKind};
pub use open::{Contradiction, OpenScene, Scene};
pub use overlay::Overlay;
pub use perspective::Perspective;
pub use place::parse_place;
pub use placement::{Placement, ground_at, locate, true_heading};
pub use settings::{Lod, Meshlet, Normals, Path, Settings, Shading, Show, Spacing, Style, Triangulation};
pub use text::read_text;
pub use viewpoint::{Site, eye_level};
