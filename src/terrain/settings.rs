//! Which ground to draw, and how to read it.

use std::path::{Path, PathBuf};

use super::{Anchor, CacheFolder, Resample};
use crate::formats::{ByteOrder, Encoding, ReadOptions, Voids};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    Flow,
    Ranges,
    Perlin,
    /// Or a folder of them.
    File(PathBuf),
    /// Given by the library's caller, who may change them.
    Memory,
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl From<std::ffi::OsString> for Source {
    fn from(name: std::ffi::OsString) -> Self {
        match name.to_str() {
            Some("flow") => Self::Flow,
            Some("ranges") => Self::Ranges,
            Some("perlin") => Self::Perlin,
            _ => Self::File(name.into()),
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flow => formatter.write_str("flow"),
            Self::Ranges => formatter.write_str("ranges"),
            Self::Perlin => formatter.write_str("perlin"),
            Self::Memory => formatter.write_str("heights in memory"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}

/// All that decides the shape of the ground.
#[derive(Clone, Debug)]
pub struct TerrainSettings {
    pub source: Source,
    pub seed: u32,
    pub octaves: u8,
    /// Degrees through which flow's gradients turn.
    pub flow_angle: f64,
    /// How far its octaves are folded into ridges, from 0 to 1.
    pub ridges: f64,
    pub perlin_size: u32,
    pub resample: Resample,
    pub spacing: Option<[f64; 2]>,
    pub height_scale: Option<f64>,
    pub height_offset: Option<f64>,
    pub raw_size: Option<[u32; 2]>,
    pub byte_order: ByteOrder,
    pub encoding: Option<Encoding>,
    pub channel: Option<String>,
    pub no_data: Option<f64>,
    pub deterrace: bool,
    /// Multiplies a grid's heights once they are in metres.
    pub exaggerate: f64,
    pub voids: Voids,
    /// See [`ReadOptions`] for these two.
    pub sidecars: bool,
    pub tiles: Vec<String>,
    /// Without one, the origin is a grid's middle.
    pub anchor: Option<Anchor>,
    /// Sends even a small file through the cache folder.
    pub stream: bool,
    /// In place of the user's.
    pub cache_folder: Option<CacheFolder>,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            source: Source::Flow,
            seed: 0,
            octaves: 10,
            flow_angle: 0.0,
            ridges: 0.0,
            perlin_size: 1025,
            resample: Resample::Cubic,
            spacing: None,
            height_scale: None,
            height_offset: None,
            raw_size: None,
            byte_order: ByteOrder::Little,
            encoding: None,
            channel: None,
            no_data: None,
            deterrace: false,
            exaggerate: 1.0,
            voids: Voids::Auto,
            sidecars: true,
            tiles: Vec::new(),
            anchor: None,
            stream: false,
            cache_folder: None,
        }
    }
}

impl TerrainSettings {
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            raw_size: self.raw_size,
            byte_order: self.byte_order,
            encoding: self.encoding,
            channel: self.channel.clone(),
            no_data: self.no_data,
            voids: self.voids,
            sidecars: self.sidecars,
            tiles: self.tiles.clone(),
            map: self.anchor.and_then(|anchor| anchor.epsg),
        }
    }
}
