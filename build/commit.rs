//! Tells the program where to read which commit it is built from, for its results to carry.
//!
//! Only `src/main.rs` includes that file. Were the build script to read it, each commit would rebuild the library.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Git's log of `HEAD`, unless this is no checkout. A packaged crate may lie inside somebody else's.
fn head_log() -> Option<PathBuf> {
    let mut git = Path::new(".git").exists().then(|| Command::new("git"))?;
    let output = git.args(["rev-parse", "--git-path", "logs/HEAD"]).output().ok()?;
    std::path::absolute(String::from_utf8(output.stdout).ok()?.trim()).ok().filter(|log| log.is_file())
}

pub fn announce(out: &Path) -> std::io::Result<()> {
    let empty = out.join("no-commits");
    std::fs::write(&empty, "")?;
    println!("cargo::rustc-env=OROGEN_HEAD_LOG={}", head_log().unwrap_or(empty).display());
    Ok(())
}
