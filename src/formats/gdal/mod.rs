//! GDAL, for the formats that have no reader here. It is optional, and loaded when a file first needs it.
//!
//! Its C functions are declared in `library.rs` and wrapped in `dataset.rs` and `systems.rs`. `worker.rs` and
//! `removal.rs` keep it from the network.
#![allow(unsafe_code)]

mod damage;
mod dataset;
mod library;
mod raster;
mod removal;
mod systems;
mod worker;

use anyhow::Result;

pub use self::dataset::Dataset;
#[cfg(feature = "cli")]
pub use self::library::own_the_process;
pub use self::library::{Library, library, library_with_systems};
#[cfg(feature = "cli")]
pub use self::raster::remember_sources;
pub use self::raster::{open, rows_of, system_text};
pub use self::systems::{Described, Transformation};

/// Why the built-in readers cannot read a file.
#[derive(Debug)]
pub struct NeedsGdal(String);

/// It would take GDAL, which is not there.
#[derive(Debug)]
pub struct NoGdal(NeedsGdal, &'static str);

impl std::fmt::Display for NoGdal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}. Reading it takes GDAL. {}", self.0, self.1)
    }
}

impl std::error::Error for NoGdal {}

impl NeedsGdal {
    pub fn because(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }

    /// Fails with what to install.
    pub fn library(self) -> Result<&'static Library> {
        library().map_err(|missing| NoGdal(self, missing).into())
    }

    pub fn library_with_systems(self) -> Result<&'static Library> {
        library_with_systems().map_err(|missing| NoGdal(self, missing).into())
    }
}

impl std::fmt::Display for NeedsGdal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for NeedsGdal {}
