//! Settings written back as the command-line options that give them.

use super::{Camera, Settings, name_of};
use crate::terrain::TerrainSettings;

/// The terrain and every option that differs from its default, quoted for a shell.
pub fn arguments(terrain: &TerrainSettings, settings: &Settings) -> Vec<String> {
    let source = terrain.source.to_string();
    let mut words = vec![shlex::try_quote(&source).map_or(source.clone(), Into::into)];
    macro_rules! changed {
        ($given:ident, $default:expr, $text:expr, $($field:ident),*) => {
            $(if $given.$field != $default.$field {
                words.push(format!("--{}={}", stringify!($field).replace('_', "-"), $text(&$given.$field)));
            })*
        };
    }
    let (plain, default) = (TerrainSettings::default(), Settings::default());
    changed!(terrain, plain, ToString::to_string, seed, octaves, flow_angle, perlin_size);
    changed!(terrain, plain, name_of, resample);
    words.extend(terrain.spacing.map(|[x, y]| format!("--spacing={x},{y}")));
    words.extend(terrain.height_scale.map(|scale| format!("--height-scale={scale}")));
    words.extend(terrain.height_offset.map(|offset| format!("--height-offset={offset}")));
    words.extend(terrain.raw_size.map(|[width, height]| format!("--raw-size={width}x{height}")));

    changed!(settings, default, name_of, path, classic_spacing, shading, show, normals, style);
    changed!(settings, default, ToString::to_string, max_error, edge, lod_range, patch_cells, classic_grid);
    changed!(settings, default, ToString::to_string, time, view_distance, cache_tiles);
    words.extend(settings.lod.filter(|&lod| lod == settings.lod()).map(|lod| format!("--lod={}", name_of(&lod))));
    let flags = [
        (!settings.morph, "--no-morph"),
        (!settings.cull, "--no-culling"),
        (settings.plain_culling, "--plain-culling"),
        (settings.wireframe, "--wireframe"),
        (settings.bare, "--bare"),
    ];
    words.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, flag)| flag.into()));
    words
}

pub fn camera_arguments(camera: &Camera) -> [String; 3] {
    let point = |name, point: glam::DVec3| format!("--{name}={:.3},{:.3},{:.3}", point.x, point.y, point.z);
    [point("eye", camera.eye), point("target", camera.target()), format!("--fov={}", (camera.fov * 1e6).round() / 1e6)]
}
