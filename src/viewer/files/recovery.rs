//! Backups of unsaved work, which the next window offers after a crash.
//!
//! A window that has unsaved work keeps a folder with a whole scene in it, and holds a lock there. The system lifts
//! the lock however the process ends, so a folder that can be locked is one that a crash has left.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Question;
use super::document::{Document, Work, flight_beside};
use crate::base::atomic;
use crate::scene::{Fingerprint, scene_text};
use crate::viewer::state::State;

const BETWEEN_BACKUPS: Duration = Duration::from_secs(2);

/// Where the work belongs.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub name: String,
    scene: Option<PathBuf>,
    fingerprint: Option<Fingerprint>,
    flight: Option<PathBuf>,
    flight_fingerprint: Option<Fingerprint>,
}

pub struct Backup {
    folder: PathBuf,
    _lock: File,
    pub about: About,
    pub written: SystemTime,
}

fn lock(folder: &Path) -> Result<File> {
    let lock = File::create(folder.join("lock"))?;
    lock.try_lock()?;
    Ok(lock)
}

impl Backup {
    fn new_in(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        let folder = tempfile::Builder::new().prefix("work-").tempdir_in(parent)?.keep();
        Ok(Self { _lock: lock(&folder)?, folder, about: About::default(), written: SystemTime::now() })
    }

    /// Fails while the window that keeps it is open.
    fn abandoned(folder: PathBuf) -> Result<Self> {
        let about = serde_json::from_slice(&fs::read(folder.join("about.json"))?)?;
        let written = folder.join("scene.toml").metadata()?.modified()?;
        Ok(Self { _lock: lock(&folder)?, folder, about, written })
    }

    pub fn scene(&self) -> PathBuf {
        self.folder.join("scene.toml")
    }

    pub fn remove(self) {
        let folder = self.folder.clone();
        // Windows removes no file that is open.
        drop(self);
        _ = fs::remove_dir_all(folder);
    }
}

pub struct Recovery {
    folder: PathBuf,
    own: Option<Backup>,
    /// What that holds, and since when.
    kept: Option<(Work, Instant)>,
    writing: Option<JoinHandle<Result<()>>>,
    has_failed: bool,
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, own: None, kept: None, writing: None, has_failed: false }
    }

    fn newest_abandoned(&self) -> Option<Backup> {
        let folders = self.folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        folders.filter_map(|folder| Backup::abandoned(folder).ok()).max_by_key(|backup| backup.written)
    }

    fn finish_writing(&mut self) -> Result<()> {
        self.writing.take().and_then(|thread| thread.join().ok()).unwrap_or(Ok(()))
    }

    /// The work is saved, or the user has given it up.
    pub fn discard(&mut self) {
        _ = self.finish_writing();
        self.kept = None;
        if let Some(backup) = self.own.take() {
            backup.remove();
        }
    }
}

impl State {
    /// Returns whether there is anything to offer.
    pub fn offer_recovery(&mut self) -> bool {
        self.files.question = self.files.recovery.newest_abandoned().map(Question::Recover);
        self.files.question.is_some()
    }

    /// The backup's scene has been opened. It stands in for the user's own, and stays until that is saved.
    pub fn adopt(&mut self, backup: Backup) {
        let About { scene, fingerprint, flight, flight_fingerprint, .. } = backup.about.clone();
        self.document = Document { scene, fingerprint, flight, flight_fingerprint, saved: None, ..Default::default() };
        self.files.recovery.own = Some(backup);
    }

    /// Call it every frame. It writes on another thread, and never in the middle of a stroke.
    pub fn keep_backup(&mut self) {
        let (work, is_saved, recovery) = (self.work(), self.is_saved(), &mut self.files.recovery);
        if recovery.writing.as_ref().is_some_and(|thread| !thread.is_finished()) {
            return;
        }
        let mut outcome = recovery.finish_writing();
        let is_due =
            recovery.kept.as_ref().is_none_or(|(kept, since)| *kept != work && since.elapsed() > BETWEEN_BACKUPS);
        if is_saved {
            recovery.discard();
        } else if is_due && !self.brush.is_down() {
            outcome = outcome.and(self.start_backup());
        }
        if let Err(error) = outcome
            && !std::mem::replace(&mut self.files.recovery.has_failed, true)
        {
            self.outbox.fail(error.context("unsaved changes would not survive a crash"));
        }
    }

    /// For a window that is closing against the user's will.
    pub fn finish_backup(&mut self) -> Result<()> {
        _ = self.files.recovery.finish_writing();
        if !self.is_saved() {
            self.start_backup()?;
        }
        self.files.recovery.finish_writing()
    }

    fn start_backup(&mut self) -> Result<()> {
        let whole = |file: &Option<PathBuf>| file.as_deref().map(std::path::absolute).transpose();
        let Document { fingerprint, flight_fingerprint, .. } = self.document;
        let (scene, flight) = (whole(&self.document.scene)?, whole(&self.document.flight)?);
        let about = About { name: self.name(), scene, fingerprint, flight, flight_fingerprint };
        let (terrain, content, spec) = (self.terrain_to_save(), self.content.clone(), self.spec);
        let (keys, work, size) = (self.timeline.flight().clone(), self.work(), self.display.window_size);

        let recovery = &mut self.files.recovery;
        recovery.kept = Some((work, Instant::now()));
        let backup = match recovery.own.take() {
            Some(backup) => backup,
            None => Backup::new_in(&recovery.folder)
                .with_context(|| format!("cannot write {}", recovery.folder.display()))?,
        };
        let path = recovery.own.insert(backup).scene();
        // Its files have their whole names, since the scene that is recovered from it outlives this folder.
        recovery.writing = Some(std::thread::spawn(move || {
            atomic::update(&path, || scene_text(None, None, &terrain, &content, &spec.settings, &spec.camera, size))?;
            if keys.keys.is_empty() {
                _ = fs::remove_file(flight_beside(&path));
            } else {
                atomic::update(&flight_beside(&path), || Ok(keys.to_toml()))?;
            }
            atomic::update(&path.with_file_name("about.json"), || Ok(serde_json::to_string_pretty(&about)?))
        }));
        Ok(())
    }
}
