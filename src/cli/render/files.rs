//! The files that each frame is written to.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::shoot::{Frame, Picture};
use crate::base::atomic;
use crate::formats::encode;

#[derive(Debug)]
pub struct Files {
    /// A film has none.
    pub picture: Option<PathBuf>,
    pub depth: Option<PathBuf>,
    /// How many frames there are, if their names have numbers.
    pub numbered: Option<usize>,
}

impl Files {
    pub fn name(&self, path: &Path, number: usize) -> PathBuf {
        let Some(count) = self.numbered else { return path.to_owned() };
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number:00$}.", (count - 1).to_string().len().max(4)));
        name.push(path.extension().unwrap_or_default());
        path.with_file_name(name)
    }

    fn names(&self, number: usize) -> impl Iterator<Item = PathBuf> {
        self.picture.iter().chain(&self.depth).map(move |path| self.name(path, number))
    }

    pub fn check_writable(&self) -> Result<()> {
        let mut names = (0..self.numbered.unwrap_or(1)).flat_map(|number| self.names(number));
        names.try_for_each(|name| atomic::check_writable(&name))
    }

    /// Returns the checksum of all that it wrote.
    pub fn write(&self, frame: &Frame) -> Result<u32> {
        let mut checksum = crc32fast::Hasher::new();
        let mut write = |path: &Path, bytes: Vec<u8>| {
            checksum.update(&bytes);
            atomic::write(&self.name(path, frame.number), bytes)
        };
        match (&self.picture, &frame.picture) {
            (Some(path), Picture::Srgb(picture)) => write(path, encode::png(picture)?)?,
            (Some(path), Picture::Linear(picture)) => write(path, encode::exr(picture)?)?,
            (None, _) => {}
        }
        if let (Some(path), Some(depth)) = (&self.depth, &frame.depth) {
            write(path, encode::npy(depth))?;
        }
        Ok(checksum.finalize())
    }

    /// The same checksum of a frame's files as they are now. `None` if one cannot be read.
    pub fn checksum(&self, number: usize) -> Option<u32> {
        let mut checksum = crc32fast::Hasher::new();
        for name in self.names(number) {
            checksum.update(&std::fs::read(name).ok()?);
        }
        Some(checksum.finalize())
    }
}
