//! What can go wrong, and what is worth knowing though nothing did.

use crate::gpu::{Failure, Unsupported};
use crate::render::Shortfall;
use crate::scene::{Notice, NoticeKind};

/// What went wrong, with the file and the cause.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: anyhow::Error,
}

/// What a program can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value was out of range, or a call out of order. Nothing has changed.
    InvalidArgument,
    /// A file could not be read, or makes no sense.
    Input,
    /// There is no driver, or the device lacks a feature or has too low a limit.
    Unsupported,
    /// The device's memory or the machine's has run out.
    OutOfMemory,
    /// The GPU stopped responding. Make the device and the renderer again.
    DeviceLost,
    /// None of those.
    Other,
}

impl Error {
    /// Of the `usual` kind, unless the cause is known to be another.
    pub(super) fn new(usual: ErrorKind, cause: anyhow::Error) -> Self {
        let kind = match Failure::behind(&cause) {
            Some(Failure::OutOfMemory) => ErrorKind::OutOfMemory,
            Some(Failure::DeviceLost) => ErrorKind::DeviceLost,
            None if cause.is::<Unsupported>() => ErrorKind::Unsupported,
            None => usual,
        };
        Self { kind, cause }
    }

    pub(super) fn invalid(cause: anyhow::Error) -> Self {
        Self::new(ErrorKind::InvalidArgument, cause)
    }

    pub(super) fn input(cause: anyhow::Error) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub(super) fn other(cause: anyhow::Error) -> Self {
        Self::new(ErrorKind::Other, cause)
    }

    /// Which kind it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:#}", self.cause)
    }
}

impl std::error::Error for Error {}

/// Something that a user should hear of, though the work went on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// A sentence to show.
    pub message: String,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// A file left something unsaid, such as its units, and a usual value was taken.
    Assumption,
    /// A file may not have been read as its maker meant.
    DoubtfulSource,
    /// The settings do not draw all that the scene has.
    UnusedContent,
    /// The scene's own camera is under the ground.
    EyeUnderGround,
    /// A cache is too small for the views, so they are drawn coarser than asked or lack some plants. Raise
    /// `cache_tiles` or `max_error`, or lower `quality`.
    CacheFull,
    /// The ground is too near for the lens, or too steep, for 32-bit arithmetic to keep it within `max_error`.
    Precision,
}

impl Warning {
    pub(super) fn of_shortfall(shortfall: Shortfall) -> Self {
        let kind = if shortfall.is_of_precision() { WarningKind::Precision } else { WarningKind::CacheFull };
        Self { kind, message: shortfall.cause.into() }
    }

    pub(super) fn of(notice: Notice) -> Self {
        let kind = match notice.kind {
            NoticeKind::Assumption => WarningKind::Assumption,
            NoticeKind::DoubtfulSource => WarningKind::DoubtfulSource,
            NoticeKind::UnusedContent => WarningKind::UnusedContent,
            NoticeKind::EyeUnderGround => WarningKind::EyeUnderGround,
        };
        Self { kind, message: notice.message }
    }
}
