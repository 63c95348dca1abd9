//! Lets a numbered sequence resume where it stopped.
//!
//! Until the sequence is complete, a hidden file beside it has a line for each frame that was written. A frame is kept
//! only if its line has the fingerprint of this very job, and the checksum of the files that are there now.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::shoot::{Frame, Shoot};
use crate::base::{Progress, atomic, input};
use crate::cli::terminal::note;
use crate::scene::Scene;

/// Inputs are told apart by their contents up to this many bytes in all, and beyond it by their stamps.
const MOST_BYTES_READ: u64 = 64 << 20;

/// Differs between any two jobs whose frames may differ.
pub fn fingerprint(scene: &Scene, shoot: &Shoot, files: &Files) -> u64 {
    let mut hasher = DefaultHasher::new();
    let adapter = &shoot.renderer.gpu.adapter;
    (&adapter.name, &adapter.driver, adapter.pipeline_cache_id).hash(&mut hasher);
    let size_and_date = |file: &Path| file.metadata().ok().map(|about| (about.len(), about.modified().ok()));
    // Two builds of one version may draw differently.
    let program = std::env::current_exe().ok();
    (env!("CARGO_PKG_VERSION"), program.and_then(|program| size_and_date(&program))).hash(&mut hasher);

    format!("{:?}", (scene, shoot.route.base, shoot.supersample, shoot.samples, files)).hash(&mut hasher);
    for pose in &shoot.route.poses {
        format!("{:?}", (pose.camera, pose.seconds, pose.hour)).hash(&mut hasher);
    }

    shoot.renderer.terrain.identity.hash(&mut hasher);
    let mut bytes_left = MOST_BYTES_READ;
    for file in input::remembered() {
        file.hash(&mut hasher);
        match file.metadata() {
            Ok(about) if about.is_file() && about.len() <= bytes_left => {
                bytes_left -= about.len();
                fs::read(&file).ok().hash(&mut hasher);
            }
            _ => input::stamp(&file).ok().hash(&mut hasher),
        }
    }
    hasher.finish()
}

/// A line of the file.
#[derive(Deserialize, Serialize)]
struct Entry {
    job: u64,
    frame: usize,
    checksum: u32,
    warning: Option<String>,
}

impl Entry {
    fn line(&self) -> Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }
}

pub struct Job {
    fingerprint: u64,
    path: PathBuf,
    /// Made with the first frame, so that a run which draws none changes nothing.
    file: Option<File>,
    done: BTreeMap<usize, Entry>,
}

impl Job {
    /// Takes over what an earlier run of the same job has finished.
    pub fn open(output: &Path, fingerprint: u64, files: &Files) -> Result<Self> {
        let mut name = std::ffi::OsString::from(".");
        name.extend([output.file_name().unwrap_or_default(), ".job".as_ref()]);
        let path = output.with_file_name(name);
        atomic::check_writable(&path)?;

        // Whatever cannot be read, such as a line that a crash cut short, is only drawn again.
        let text = fs::read(&path).unwrap_or_default();
        let lines = text.split(|&byte| byte == b'\n');
        let mut entries = Vec::from_iter(lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok()));
        if entries.iter().any(|entry| entry.job != fingerprint) {
            note("the unfinished sequence of this name had other options or inputs, so this one starts anew");
        }
        entries.retain(|entry| entry.job == fingerprint);

        let mut done = BTreeMap::new();
        let progress = Progress::start("checking the frames that are there");
        progress.set_length(entries.len() as u64);
        for entry in entries {
            if files.checksum(entry.frame) == Some(entry.checksum) {
                done.insert(entry.frame, entry);
            }
            progress.advance(1);
        }
        Ok(Self { fingerprint, path, file: None, done })
    }

    /// The last frame is always among them, since its figures are the result.
    pub fn frames_left(&self, count: usize) -> Vec<usize> {
        let left = Vec::from_iter((0..count).filter(|&number| number == count - 1 || !self.done.contains_key(&number)));
        if left.len() < count {
            note(format_args!("resuming: {} of {count} frames are there from an earlier run", count - left.len()));
        }
        left
    }

    pub fn add(&mut self, frame: &Frame, checksum: u32) -> Result<()> {
        let entry = Entry { job: self.fingerprint, frame: frame.number, checksum, warning: frame.warning.clone() };
        let cannot_write = || format!("cannot write {}", self.path.display());
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                atomic::write(&self.path, self.done.values().map(Entry::line).collect::<Result<String>>()?)?;
                self.file.insert(File::options().append(true).open(&self.path).with_context(cannot_write)?)
            }
        };
        file.write_all(entry.line()?.as_bytes()).with_context(cannot_write)?;
        self.done.insert(entry.frame, entry);
        Ok(())
    }

    /// Removes its file. Returns the first warning of any frame, from this run or an earlier one.
    pub fn finish(self) -> Option<String> {
        drop(self.file);
        // If it stays, it can only vouch for frames that are right.
        _ = fs::remove_file(&self.path);
        self.done.into_values().find_map(|entry| entry.warning)
    }
}
