//! Reads the keys of a scene file into a [`Scene`].

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{Document, Item, Value};

use super::content::{read_anchor, tables};
use super::file::read_stored_text;
use super::keys::{known_keys, option, value_text};
use super::open::AsStored;
use super::parse::{self, choice, number, switch};
use super::versions::converted;
use super::{Date, FLIGHT_NAMES, Fingerprint, Scene, ranges};

/// A key has a value that it cannot take.
#[derive(Debug)]
pub struct InvalidValue {
    pub line: usize,
    pub key: String,
    /// The key and the value, as the command line would spell them.
    pub option: String,
    pub cause: String,
}

impl std::fmt::Display for InvalidValue {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "line {}: `{}`: {}", self.line, self.key, self.cause)
    }
}

impl std::error::Error for InvalidValue {}

pub fn read_scene(path: &Path) -> Result<Scene> {
    let text = read_stored_text(path)?;
    let fingerprint = Some(Fingerprint::of_text(&text));
    Ok(Scene { fingerprint, ..parse_scene(&converted(text, path)?, path)? })
}

pub(super) fn parse_scene(text: &str, path: &Path) -> Result<Scene> {
    let document = Document::parse(text)?;
    let folder = path.parent().unwrap_or(path);
    let line_of = |key: Option<&toml_edit::Key>| {
        text[..key.and_then(|key| key.span()).map_or(0, |span| span.start)].matches('\n').count() + 1
    };
    let known = known_keys();

    let mut scene = Scene { file: Some(path.into()), content: Some(path.into()), ..Default::default() };
    if document.contains_key("anchor") {
        scene.terrain.anchor = read_anchor(text)?;
    }
    for (name, table) in document.iter().filter(|(name, _)| *name != "version" && !tables().contains(name)) {
        let own_keys = Vec::from_iter(known.iter().filter(|(table, _)| *table == name).map(|(_, key)| *key));
        let (Some(table), false) = (table.as_table_like(), own_keys.is_empty()) else {
            bail!(
                "line {}: `{name}` is none of the tables [terrain], [camera], [look] and [settings], nor {}",
                line_of(document.key(name)),
                tables().join(", ")
            );
        };
        for (key, item) in table.iter() {
            let line = line_of(table.key(key));
            match known.iter().find(|(_, known)| *known == key) {
                Some((home, _)) if *home == name => read_key(&mut scene, key, item, line, folder)?,
                Some((home, _)) => bail!("line {line}: `{key}` belongs under [{home}], not [{name}]"),
                None => bail!("line {line}: [{name}] has no key `{key}`. It has {}", own_keys.join(", ")),
            }
        }
    }
    let look = document.get("look");
    ensure!(
        look.is_none_or(|look| look.get("date").is_none() || look.get("time").is_none()),
        "[look] has both `date` and `time`, and the date gives the time"
    );
    scene.stored = Some(AsStored::of(&scene));
    Ok(scene)
}

fn names_file(key: &str, text: &str) -> bool {
    match key {
        "source" => !["flow", "ranges", "perlin"].contains(&text),
        "flight" => !FLIGHT_NAMES.contains(&text),
        _ => false,
    }
}

fn read_key(scene: &mut Scene, key: &str, item: &Item, line: usize, folder: &Path) -> Result<()> {
    let wrong_type = || format!("line {line}: `{key}` cannot be of type {}", item.type_name());
    let values = match item.as_value().with_context(wrong_type)? {
        Value::Array(names) if ["flight", "tile"].contains(&key) => names.iter().collect(),
        value => vec![value],
    };
    for value in values {
        let text = match value.as_str() {
            Some(name) if names_file(key, name) => folder.join(name).display().to_string(),
            _ => value_text(key, value).with_context(wrong_type)?,
        };
        let takes_name = ["source", "channel", "tile", "flight", "device"].contains(&key);
        let outcome = if takes_name && value.as_bool() == Some(true) {
            Err("expected a name".into())
        } else {
            set(scene, key, &text)
        };
        if let Err(expected) = outcome {
            let option = option(key, value).with_context(wrong_type)?;
            bail!(InvalidValue { line, key: key.into(), option, cause: format!("invalid value '{text}': {expected}") });
        }
    }
    Ok(())
}

/// The reverse of [`super::keys::settings_entries`].
fn set(scene: &mut Scene, key: &str, text: &str) -> Result<(), String> {
    let Scene { terrain, camera, settings, .. } = scene;
    let look = &mut settings.look;
    match key {
        "source" => terrain.source = std::ffi::OsString::from(text).into(),
        "seed" => terrain.seed = number(text, &ranges::SEED)?,
        "octaves" => terrain.octaves = number(text, &ranges::OCTAVES)?,
        "flow_angle" => terrain.flow_angle = number(text, &ranges::FLOW_ANGLE)?,
        "ridges" => terrain.ridges = number(text, &ranges::RIDGES)?,
        "perlin_size" => terrain.perlin_size = number(text, &ranges::PERLIN_SIZE)?,
        "resample" => terrain.resample = choice(text)?,
        "spacing" => terrain.spacing = Some(parse::spacing(text)?),
        "height_scale" => terrain.height_scale = Some(number(text, &ranges::HEIGHT_SCALE)?),
        "height_offset" => terrain.height_offset = Some(number(text, &ranges::HEIGHT_OFFSET)?),
        "exaggerate" => terrain.exaggerate = number(text, &ranges::EXAGGERATE)?,
        "voids" => terrain.voids = choice(text)?,
        "sidecars" => terrain.sidecars = switch(text)?,
        "tile" => terrain.tiles.push(text.into()),
        "raw_size" => terrain.raw_size = Some(parse::grid_size(text)?),
        "byte_order" => terrain.byte_order = choice(text)?,
        "encoding" => terrain.encoding = Some(choice(text)?),
        "deterrace" => terrain.deterrace = switch(text)?,
        "stream" => terrain.stream = switch(text)?,
        "channel" => terrain.channel = Some(text.into()),
        "no_data" => terrain.no_data = Some(text.parse().map_err(|_| "expected a number")?),

        "eye" => camera.placement.eye = Some(parse::point(text)?),
        "target" => camera.placement.target = Some(parse::point(text)?),
        "from" => camera.placement.from = Some(parse::place(text)?),
        "above" => camera.placement.above = Some(number(text, &ranges::ABOVE)?),
        "toward" => camera.placement.toward = Some(parse::place(text)?),
        "heading" => camera.placement.heading = Some(number(text, &ranges::HEADING)?),
        "pitch" => camera.placement.pitch = Some(number(text, &ranges::PITCH)?),
        "fov" => camera.fov = number(text, &ranges::FOV)?,
        "roll" => camera.roll = number(text, &ranges::ROLL)?,
        "size" => camera.size = parse::picture_size(text)?,
        "frames" => scene.frames = Some(number(text, &ranges::FRAMES)?),
        "flight" => scene.flights.push(text.into()),

        "style" => (settings.style, scene.style_named) = (choice(text)?, true),
        "bare" => settings.bare = switch(text)?,
        "time" => settings.time = number(text, &ranges::TIME)?,
        "date" => (settings.date, settings.time) = Date::parse(text).map(|(date, hours)| (Some(date), hours))?,
        "curvature" => settings.curvature = parse::curvature(text)?,
        "wireframe" => settings.wireframe = switch(text)?,
        "boxes" => settings.boxes = switch(text)?,
        "show" => settings.show = choice(text)?,
        "normals" => settings.normals = choice(text)?,
        "view_distance" => {
            (settings.view_distance, scene.view_distance_named) = (number(text, &ranges::VIEW_DISTANCE)?, true)
        }
        "quality" => look.quality = choice(text)?,
        "materials" => look.materials = choice(text)?,
        "blend" => look.blend = choice(text)?,
        "blend_depth" => look.blend_depth = number(text, &ranges::BLEND_DEPTH)?,
        "water" => look.water = parse::water(text)?,
        "clouds" => look.clouds = number(text, &ranges::CLOUDS)?,
        "cloud_base" => look.cloud_base = Some(number(text, &ranges::HEIGHT)?),
        "mist" => look.mist = number(text, &ranges::MIST)?,
        "biome" => look.climate.biome = choice(text)?,
        "season" => look.climate.season = choice(text)?,
        "snow_line" => look.climate.snow_line = Some(number(text, &ranges::HEIGHT)?),
        "tree_line" => look.climate.tree_line = Some(number(text, &ranges::HEIGHT)?),
        "render_scale" => look.render_scale = number(text, &ranges::RENDER_SCALE)?,
        "reflections" => look.reflections = switch(text)?,
        "canopy" => look.canopy = switch(text)?,
        "exposure" => look.exposure = number(text, &ranges::EXPOSURE)?,
        "shadows" => look.shadows = switch(text)?,
        "detail" => look.detail = switch(text)?,
        "parallax" => look.parallax = switch(text)?,
        "displacement" => look.displacement = switch(text)?,
        "antialiasing" => look.antialiasing = switch(text)?,
        "plants" => look.plants = switch(text)?,
        "grass" => look.grass = choice(text)?,
        "show_pages" => look.show_pages = switch(text)?,

        "device" => scene.device = Some(text.into()),
        "validate" => scene.validate = switch(text)?,
        "path" => (settings.path, scene.path_named) = (choice(text)?, true),
        "lod" => settings.lod = Some(choice(text)?),
        "max_error" => settings.max_error = number(text, &ranges::MAX_ERROR)?,
        "edge" => settings.edge = number(text, &ranges::EDGE)?,
        "lod_range" => settings.lod_range = number(text, &ranges::LOD_RANGE)?,
        "morph" => settings.morph = switch(text)?,
        "culling" => settings.cull = switch(text)?,
        "plain_culling" => settings.plain_culling = switch(text)?,
        "horizon_culling" => settings.horizon_culling = switch(text)?,
        "triangle_culling" => settings.triangle_culling = switch(text)?,
        "foreshortening" => settings.foreshorten = switch(text)?,
        "meshlet" => settings.meshlet = Some(choice(text)?),
        "mesh_invocations" => settings.mesh_invocations = Some(number(text, &ranges::MESH_INVOCATIONS)?),
        "triangulation" => settings.triangulation = choice(text)?,
        "patch_cells" => settings.patch_cells = parse::patch_cells(text)?,
        "classic_grid" => settings.classic_grid = number(text, &ranges::CLASSIC_GRID)?,
        "classic_spacing" => settings.classic_spacing = choice(text)?,
        "shading" => settings.shading = choice(text)?,
        "cache_tiles" => settings.cache_tiles = number(text, &ranges::CACHE_TILES)?,
        "pool_triangles" => settings.pool_triangles = number(text, &ranges::POOL_TRIANGLES)?,
        _ => unreachable!("`{key}` is a known key that nothing reads"),
    }
    Ok(())
}
