//! Films as H.264 in MP4, encoded by ffmpeg in a child process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::UVec2;

use crate::base::Plane;
use crate::base::atomic::LentDraft;
use crate::base::child::Child;

const HOW_TO_INSTALL: &str = "To install it:
  Debian, Ubuntu  sudo apt install ffmpeg
  Fedora          sudo dnf install --allowerasing ffmpeg   (from RPM Fusion: ffmpeg-free lacks libx264)
  Arch            sudo pacman -S ffmpeg
  Windows         winget install Gyan.FFmpeg
  macOS           brew install ffmpeg
If it is not on the PATH, set OROGEN_FFMPEG to the program.
A numbered sequence needs no ffmpeg: give --fps 30 -o frame.png";

/// Left alone, ffmpeg converts with BT.601's matrix and says nothing of it, and players then assume BT.709's.
const TO_BT709: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
/// Some releases of ffmpeg take the tags from these options, and others from the frames.
const BT709_TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
/// The default quality, 23, smears foliage.
const ENCODING: &str = "-c:v libx264 -crf 18 -movflags +faststart -f mp4";
/// Of what ffmpeg says before it fails.
const LAST_LINES: usize = 12;

fn failure(status: ExitStatus, said: &[u8]) -> anyhow::Error {
    let said = String::from_utf8_lossy(said);
    let lines = Vec::from_iter(said.trim().lines());
    let last_lines = &lines[lines.len().saturating_sub(LAST_LINES)..];
    let outcome = if status.success() { "did not finish the file".into() } else { format!("stopped ({status})") };
    anyhow!("ffmpeg {outcome}{}", String::from_iter(last_lines.iter().map(|line| format!("\n  {line}"))))
}

/// Whether an MP4 file is boxes from end to end, with the index of its frames among them.
fn is_whole(path: &Path) -> Result<bool> {
    let (mut file, mut start, mut has_index) = (File::open(path)?, 0u64, false);
    // A box starts with its length and its kind. A length of 1 is followed by the real one.
    let (mut header, mut long_length) = ([[0; 4]; 2], [0; 8]);
    while file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(header.as_flattened_mut())).is_ok() {
        let length = match u32::from_be_bytes(header[0]) {
            1 if file.read_exact(&mut long_length).is_ok() => u64::from_be_bytes(long_length),
            length => length.into(),
        };
        if length < 8 {
            return Ok(false);
        }
        (start, has_index) = (start.saturating_add(length), has_index || header[1] == *b"moov");
    }
    Ok(has_index && start == file.metadata()?.len())
}

/// An ffmpeg that runs.
pub struct Ffmpeg {
    program: OsString,
}

impl Ffmpeg {
    /// The one that `OROGEN_FFMPEG` names, or else the one on the `PATH`.
    pub fn find() -> Result<Self> {
        let named = std::env::var_os("OROGEN_FFMPEG").filter(|name| !name.is_empty());
        let program = named.clone().unwrap_or("ffmpeg".into());
        let output = match Command::new(&program).args(["-hide_banner", "-encoders"]).output() {
            Ok(output) => output,
            Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => {
                bail!("a film needs ffmpeg, which is not installed. {HOW_TO_INSTALL}")
            }
            Err(error) => {
                bail!("a film needs ffmpeg, and {} does not run: {error}. {HOW_TO_INSTALL}", program.display())
            }
        };
        ensure!(output.status.success(), failure(output.status, &output.stderr));
        let listing = String::from_utf8_lossy(&output.stdout);
        let lacks_encoder = listing.contains("Encoders:") && !listing.contains(" libx264 ");
        ensure!(!lacks_encoder, "a film needs an ffmpeg that has libx264, and this one has not. {HOW_TO_INSTALL}");
        Ok(Self { program })
    }

    /// Both sides of `size` must be even.
    pub fn begin(&self, path: &Path, size: UVec2, fps: f64) -> Result<Film> {
        let draft = LentDraft::begin(path)?;
        // With its protocol named, no folder's name can pass for an option or for another protocol.
        let mut output = OsString::from("file:");
        output.push(draft.path());
        // A pipe that nobody reads would fill up and stall it.
        let messages = tempfile::tempfile().context("cannot make a temporary file for ffmpeg's messages")?;

        let mut command = Command::new(&self.program);
        command.args("-hide_banner -loglevel error -f rawvideo -pixel_format rgb24".split(' '));
        command.args(["-video_size", &format!("{}x{}", size.x, size.y), "-framerate", &fps.to_string()]);
        command.args(["-i", "pipe:0", "-vf", TO_BT709]).args(BT709_TAGS.split(' ')).args(ENCODING.split(' '));
        command.arg("-y").arg(output);
        // It prints nothing. But so it holds the draft's lock for as long as it writes, even if we are killed.
        command.stdin(Stdio::piped()).stdout(draft.handle()?).stderr(messages.try_clone()?);
        let ffmpeg = Child::spawn(&mut command).context("cannot start ffmpeg")?;
        Ok(Film { ffmpeg, draft, messages, path: path.to_owned() })
    }
}

/// A film that is being written. Dropping it leaves nothing.
pub struct Film {
    /// Dropped before the draft, which it might otherwise make anew.
    ffmpeg: Child,
    draft: LentDraft,
    messages: File,
    path: PathBuf,
}

impl Film {
    /// In sRGB.
    pub fn add(&mut self, picture: &Plane<[u8; 4]>) -> Result<()> {
        let rgb = Vec::from_iter(picture.values.iter().map(|&[red, green, blue, _]| [red, green, blue]));
        let pipe = self.ffmpeg.stdin.as_mut().context("the film has ended")?;
        if pipe.write_all(rgb.as_flattened()).is_err() {
            // The broken pipe is not the cause.
            let status = self.ffmpeg.wait()?;
            return Err(self.failure(status));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let status = self.ffmpeg.wait()?;
        // ffmpeg can fail at its last write, and still exit as if all were well.
        let has_failed_to_write = self.said().to_lowercase().contains("error");
        if !status.success() || has_failed_to_write || !is_whole(self.draft.path())? {
            return Err(self.failure(status));
        }
        self.draft.commit()
    }

    fn said(&mut self) -> String {
        let mut said = Vec::new();
        // Without its words, the status still says something.
        _ = self.messages.rewind().and_then(|()| self.messages.read_to_end(&mut said));
        String::from_utf8_lossy(&said).into_owned()
    }

    fn failure(&mut self, status: ExitStatus) -> anyhow::Error {
        failure(status, self.said().as_bytes()).context(format!("cannot write {}", self.path.display()))
    }
}
