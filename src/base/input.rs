//! Opens the files that users give, and remembers them so that none is written over.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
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
