//! Opens the files that users give, and remembers them so that none is written over.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};

static OPENED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// An output names this input.
#[derive(Debug)]
pub struct IsInput(PathBuf);

impl std::fmt::Display for IsInput {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "it is the input {}, which is never written to", self.0.display())
    }
}

impl std::error::Error for IsInput {}

/// For a file that a scene names, though this command may not read it.
pub fn remember(path: &Path) {
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
}

/// Every input so far, in the order of their names.
#[cfg(feature = "cli")]
pub fn remembered() -> Vec<PathBuf> {
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
}

pub fn open(path: &Path) -> Result<File> {
    // A pipe or a device might never end.
    ensure!(path.metadata()?.is_file(), "it is not a file");
    remember(path);
    Ok(File::open(path)?)
}

pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (open(path)?, Vec::new());
    ensure!(file.metadata()?.len() <= max_bytes, "it is larger than {} MiB", max_bytes >> 20);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Changes whenever the file does, even if its size and date stay. A large file is not read whole for it.
pub fn stamp(path: &Path) -> Result<u64> {
    const EXCERPTS: u64 = 8;
    const EXCERPT_BYTES: u64 = 4096;
    let (mut file, mut hasher, mut excerpts) = (File::open(path)?, DefaultHasher::new(), Vec::new());
    let about = file.metadata()?;
    (about.len(), about.modified().ok(), about.created().ok()).hash(&mut hasher);
    // No program can set these.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (about.ino(), about.ctime(), about.ctime_nsec()).hash(&mut hasher);
    }
    for excerpt in 0..EXCERPTS {
        file.seek(SeekFrom::Start(about.len() / EXCERPTS * excerpt))?;
        (&file).take(EXCERPT_BYTES).read_to_end(&mut excerpts)?;
    }
    excerpts.hash(&mut hasher);
    Ok(hasher.finish())
}

/// Fails if `output` is an input, under whatever name or link.
pub fn check_is_none(output: &Path) -> Result<(), IsInput> {
    if !output.is_file() {
        return Ok(());
    }
    let opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_output = |input: &&PathBuf| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    match opened.iter().find(is_output) {
        Some(input) => Err(IsInput(input.clone())),
        None => Ok(()),
    }
}
