//! The files that each frame is written to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::shoot::{Frame, Picture};
use crate::base::{atomic, input};
use crate::formats::encode;
use crate::scene::ranges;

const LEAST_DIGITS: usize = 4;

fn digits_for(count: usize) -> usize {
    (count - 1).to_string().len().max(LEAST_DIGITS)
}

fn numbered(path: &Path, number: usize, digits: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:0digits$}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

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
        self.numbered.map_or(path.to_owned(), |count| numbered(path, number, digits_for(count)))
    }

    /// Removes the frames that a longer sequence of the same name has left, which would pass for more of this one.
    /// Returns how many files that were.
    pub fn remove_tail(&self) -> Result<usize> {
        let (Some(count), mut removed) = (self.numbered, 0) else { return Ok(0) };
        for path in self.picture.iter().chain(&self.depth) {
            for digits in LEAST_DIGITS..=digits_for(*ranges::FRAMES.end() as usize) + 1 {
                let first = if digits == digits_for(count) { count } else { 0 };
                let names = (first..10usize.pow(digits as u32)).map(|number| numbered(path, number, digits));
                for name in names.take_while(|name| name.is_file() && input::check_is_none(name).is_ok()) {
                    std::fs::remove_file(&name).with_context(|| format!("cannot remove {}", name.display()))?;
                    removed += 1;
                }
            }
        }
        Ok(removed)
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
