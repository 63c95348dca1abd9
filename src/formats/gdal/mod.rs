//! GDAL, for the formats that have no reader here. It is optional, and loaded when a file first needs it.
//!
//! Its C functions are declared in `library.rs` and wrapped in `dataset.rs`. Nothing else here is unsafe.
#![allow(unsafe_code)]

mod dataset;
mod library;
mod raster;

use anyhow::{Result, anyhow};

pub use self::dataset::Dataset;
pub use self::library::{Library, library};
pub use self::raster::{open, rows_of};

/// Why the built-in readers cannot read a file.
#[derive(Debug)]
pub struct NeedsGdal(String);

impl NeedsGdal {
    pub fn because(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }

    /// Fails with what to install.
    pub fn library(self) -> Result<&'static Library> {
        library().map_err(|missing| anyhow!("{self}. Reading it takes GDAL. {missing}"))
    }
}

impl std::fmt::Display for NeedsGdal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for NeedsGdal {}
