//! The files that each frame is written to.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::shoot::{Frame, Picture};
use crate::base::{atomic, input};
use crate::formats::encode;

const LEAST_DIGITS: usize = 4;
/// In the header of each numbered picture, to tell it from a user's own of such a name.
const FRAME_COMMENT: &str = "A frame of a sequence from orogen";

fn is_frame(path: &Path) -> bool {
    let mut header = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut header));
    String::from_utf8_lossy(&header).contains(FRAME_COMMENT)
}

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

    /// The files that are named like frames of `path`, and are none of this sequence's, by their numbers.
    fn tail_of(&self, path: &Path) -> Result<Vec<(usize, PathBuf)>> {
        let (Some(count), mut tail) = (self.numbered, Vec::new()) else { return Ok(Vec::new()) };
        for entry in std::path::absolute(path)?.with_file_name("").read_dir()? {
            let name = path.with_file_name(entry?.file_name());
            let digits = name.file_stem().and_then(|stem| stem.to_str()?.rsplit('-').next()).unwrap_or_default();
            if let Ok(number) = digits.parse()
                && name == numbered(path, number, digits.len().max(LEAST_DIGITS))
                && (number >= count || digits.len() != digits_for(count))
                && input::check_is_none(&name).is_ok()
            {
                tail.push((number, name));
            }
        }
        tail.sort();
        Ok(tail)
    }

    /// Removes the frames that a longer sequence of the same name has left, which would pass for more of this one.
    /// Returns how many files that were, and a file that would pass for the next frame but is not ours to remove.
    pub fn remove_tail(&self) -> Result<(usize, Option<PathBuf>)> {
        let tail_of = |path: &Option<PathBuf>| path.as_deref().map_or(Ok(Vec::new()), |path| self.tail_of(path));
        let (mut ours, others): (Vec<_>, Vec<_>) =
            tail_of(&self.picture)?.into_iter().partition(|(_, name)| is_frame(name));
        // A depth has no room for a comment. It goes with its picture, or if it carries the numbers on.
        let (pictured, mut next) = (BTreeSet::from_iter(ours.iter().map(|(number, _)| *number)), self.numbered);
        for (number, name) in tail_of(&self.depth)? {
            if Some(number) == next || pictured.contains(&number) {
                next = Some(number + 1);
                ours.push((number, name));
            }
        }
        for (_, name) in &ours {
            std::fs::remove_file(name).with_context(|| format!("cannot remove {}", name.display()))?;
        }
        Ok((ours.len(), others.into_iter().find(|(number, _)| Some(*number) == self.numbered).map(|(_, name)| name)))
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
        let comment = self.numbered.map(|_| FRAME_COMMENT);
        match (&self.picture, &frame.picture) {
            (Some(path), Picture::Srgb(picture)) => write(path, encode::png_with(picture, comment)?)?,
            (Some(path), Picture::Linear(picture)) => write(path, encode::exr(picture, comment)?)?,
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
