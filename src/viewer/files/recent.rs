//! The files that were opened or saved last.

use std::path::{Path, PathBuf};

use crate::base::atomic;

const MOST_KEPT: usize = 10;

pub struct Recent {
    list: PathBuf,
    /// Newest first.
    pub files: Vec<PathBuf>,
}

/// A list that is missing or damaged is an empty one.
fn listed(list: &Path) -> Vec<PathBuf> {
    serde_json::from_slice(&std::fs::read(list).unwrap_or_default()).unwrap_or_default()
}

impl Recent {
    pub fn read(list: PathBuf) -> Self {
        Self { files: listed(&list), list }
    }

    /// It keeps what other windows have added meanwhile.
    pub fn add(&mut self, file: &Path) {
        let Ok(file) = std::path::absolute(file) else { return };
        // Nothing of the user's is lost if the list cannot be written.
        _ = std::fs::create_dir_all(self.list.with_file_name(""));
        _ = atomic::update(&self.list, || {
            let others = listed(&self.list).into_iter().filter(|other| *other != file);
            self.files = [file.clone()].into_iter().chain(others).take(MOST_KEPT).collect();
            Ok(serde_json::to_string_pretty(&self.files)?)
        });
    }
}
