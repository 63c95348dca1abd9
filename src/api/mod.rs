//! The library's public face.

mod c;
pub mod embed;
mod error;
mod land;
mod picture;
mod settings;

pub use error::{Error, ErrorKind, Warning, WarningKind};
pub use land::Land;
pub use picture::{Picture, Renderer, View};
pub use settings::Settings;
