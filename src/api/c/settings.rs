//! `OrogenSettings`, and the numbers of its choices.

use std::ffi::{CString, c_char};
use std::sync::LazyLock;

use super::arguments::{Growable, bit_if, check_flags};
use super::result::{Result, c_string, invalid};
use crate::api::Settings;
use crate::base::Choice;
use crate::scene::{Path, Quality, Style};

pub const PATH_AUTO: u32 = 0;
pub const SETTING_NO_PLANTS: u32 = 1;
pub const SETTING_WIREFRAME: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct OrogenSettings {
    pub struct_size: u32,
    pub path: u32,
    pub style: u32,
    pub quality: u32,
    pub max_error: f64,
    pub time: f64,
    pub view_distance: f64,
    pub cache_tiles: u32,
    pub flags: u32,
}

// SAFETY: it is all numbers, and the header's test finds no padding.
unsafe impl Growable for OrogenSettings {
    const FIRST_SIZE: usize = 48;
}

pub fn path_code(path: Path) -> u32 {
    match path {
        Path::Tess => 1,
        Path::Mesh => 2,
        Path::Classic => 3,
        Path::Cdlod => 4,
        Path::Bintree => 5,
        Path::Tin => 6,
    }
}

pub fn style_code(style: Style) -> u32 {
    match style {
        Style::Natural => 0,
        Style::Classic => 1,
    }
}

pub fn quality_code(quality: Quality) -> u32 {
    match quality {
        Quality::Low => 0,
        Quality::Medium => 1,
        Quality::High => 2,
    }
}

fn choice<T: Choice>(code: u32, code_of: fn(T) -> u32, name: &str) -> Result<T> {
    let found = T::ALL.iter().copied().find(|&choice| code_of(choice) == code);
    found.ok_or_else(|| invalid(format!("there is no {name} {code}")))
}

impl OrogenSettings {
    pub fn of(settings: Settings) -> Self {
        let Settings { path, max_error, style, quality, plants, wireframe, time, view_distance, cache_tiles, .. } =
            settings;
        Self {
            struct_size: size_of::<Self>() as u32,
            path: path.map_or(PATH_AUTO, path_code),
            style: style_code(style),
            quality: quality_code(quality),
            max_error,
            time,
            view_distance,
            cache_tiles,
            flags: bit_if(!plants, SETTING_NO_PLANTS) | bit_if(wireframe, SETTING_WIREFRAME),
        }
    }

    /// These in the fields of `settings`, whose other keys stay.
    pub fn over(&self, mut settings: Settings) -> Result<Settings> {
        check_flags(self.flags, SETTING_NO_PLANTS | SETTING_WIREFRAME, "flags")?;
        settings.path = if self.path == PATH_AUTO { None } else { Some(choice(self.path, path_code, "path")?) };
        settings.max_error = self.max_error;
        settings.style = choice(self.style, style_code, "style")?;
        settings.quality = choice(self.quality, quality_code, "quality")?;
        settings.plants = self.flags & SETTING_NO_PLANTS == 0;
        settings.wireframe = self.flags & SETTING_WIREFRAME != 0;
        settings.time = self.time;
        settings.view_distance = self.view_distance;
        settings.cache_tiles = self.cache_tiles;
        Ok(settings)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_setting_key(index: usize) -> *const c_char {
    static KEYS: LazyLock<Vec<CString>> = LazyLock::new(|| Settings::keys().map(c_string).collect());
    KEYS.get(index).map_or(std::ptr::null(), |key| key.as_ptr())
}
