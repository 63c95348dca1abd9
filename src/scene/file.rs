//! Loads a scene file's text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use anyhow::{Context, Result};

use super::content::Content;
use super::text::read_text;
use super::versions::converted;

/// Room for the most painting, even if it does not pack.
const MAX_FILE_BYTES: u64 = 384 << 20;

pub fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// In whichever version it was saved.
pub(super) fn read_stored_text(path: &Path) -> Result<String> {
    read_text(path, MAX_FILE_BYTES)
}

/// Tells one state of a scene's file from another.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of_text(text: &str) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(text))
    }

    /// `None` if there is no such file, or it is not text.
    #[cfg(feature = "viewer")]
    pub fn of_file(path: &Path) -> Option<Self> {
        read_text(path, MAX_FILE_BYTES).ok().map(|text| Self::of_text(&text))
    }
}

pub fn read_content(path: &Path) -> Result<Content> {
    let read = || {
        let (stored, folder) = (read_stored_text(path)?, path.parent().unwrap_or(path));
        // Only in the file itself does a fault have the line that its author sees.
        let content = Content::parse(&converted(stored.clone(), path)?, folder);
        content.or_else(|error| Content::parse(&stored, folder).and(Err(error)))
    };
    read().with_context(|| format!("cannot read the scene {}", path.display()))
}
