//! Every setting by name. A key of the scene file is the option of the same name, so this one table
//! writes scenes, checks their keys, and turns settings back into a command line.

use glam::UVec2;
use toml_edit::{Array, Value};

use super::{Camera, Curvature, Placement, Settings, Water};
use crate::base::Choice;
use crate::terrain::{LatLon, TerrainSettings};

/// A table's name, a key, and its value unless it is unset.
pub type Entry = (&'static str, &'static str, Option<Value>);

/// Tables and keys besides those of [`settings_entries`].
const OTHER_KEYS: [(&str, &str); 15] = [
    ("terrain", "source"),
    ("camera", "eye"),
    ("camera", "target"),
    ("camera", "from"),
    ("camera", "above"),
    ("camera", "toward"),
    ("camera", "heading"),
    ("camera", "pitch"),
    ("camera", "fov"),
    ("camera", "roll"),
    ("camera", "size"),
    ("camera", "flight"),
    ("camera", "frames"),
    ("settings", "device"),
    ("settings", "validate"),
];

/// Keys whose options say the opposite.
const NEGATED: &[&str] = &[
    "morph",
    "culling",
    "horizon_culling",
    "triangle_culling",
    "foreshortening",
    "shadows",
    "detail",
    "parallax",
    "displacement",
    "antialiasing",
    "plants",
    "reflections",
    "canopy",
    "sidecars",
];

fn list<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> Value {
    values.into_iter().collect::<Array>().into()
}

fn choice(choice: impl Choice) -> Option<Value> {
    Some(choice.name().into())
}

pub fn settings_entries(terrain: &TerrainSettings, settings: &Settings) -> Vec<Entry> {
    let (whole, set) = (|number: u32| Some(i64::from(number).into()), |value: Value| Some(value));
    let size = |count: u32| whole(count).filter(|_| count != Settings::AUTOMATIC);
    let look = &settings.look;
    let water = match look.water {
        Water::Auto => "auto".into(),
        Water::None => "none".into(),
        Water::At(level) => level.into(),
    };
    let curvature = match settings.curvature {
        Curvature::Flat => false.into(),
        Curvature::Own => true.into(),
        Curvature::Radius(metres) => metres.into(),
    };
    vec![
        ("terrain", "seed", whole(terrain.seed)),
        ("terrain", "octaves", whole(terrain.octaves.into())),
        ("terrain", "flow_angle", set(terrain.flow_angle.into())),
        ("terrain", "ridges", set(terrain.ridges.into())),
        ("terrain", "perlin_size", whole(terrain.perlin_size)),
        ("terrain", "resample", choice(terrain.resample)),
        ("terrain", "spacing", terrain.spacing.map(list)),
        ("terrain", "height_scale", terrain.height_scale.map(Into::into)),
        ("terrain", "height_offset", terrain.height_offset.map(Into::into)),
        ("terrain", "exaggerate", set(terrain.exaggerate.into())),
        ("terrain", "raw_size", terrain.raw_size.map(|size| list(size.map(i64::from)))),
        ("terrain", "byte_order", choice(terrain.byte_order)),
        ("terrain", "encoding", terrain.encoding.and_then(choice)),
        ("terrain", "channel", terrain.channel.as_ref().map(Into::into)),
        ("terrain", "no_data", terrain.no_data.map(Into::into)),
        ("terrain", "voids", choice(terrain.voids)),
        ("terrain", "sidecars", set(terrain.sidecars.into())),
        ("terrain", "tile", (!terrain.tiles.is_empty()).then(|| list(&terrain.tiles))),
        ("terrain", "deterrace", set(terrain.deterrace.into())),
        ("terrain", "stream", set(terrain.stream.into())),
        ("look", "style", choice(settings.style)),
        ("look", "bare", set(settings.bare.into())),
        ("look", "time", settings.date.is_none().then(|| ((settings.time * 1e4).round() / 1e4).into())),
        ("look", "date", settings.date.map(|date| date.text(settings.time).into())),
        ("look", "curvature", set(curvature)),
        ("look", "wireframe", set(settings.wireframe.into())),
        ("look", "boxes", set(settings.boxes.into())),
        ("look", "show", choice(settings.show)),
        ("look", "normals", choice(settings.normals)),
        ("look", "view_distance", set(settings.view_distance.into())),
        ("look", "quality", choice(look.quality)),
        ("look", "materials", choice(look.materials)),
        ("look", "blend", choice(look.blend)),
        ("look", "blend_depth", set(look.blend_depth.into())),
        ("look", "water", set(water)),
        ("look", "clouds", set(look.clouds.into())),
        ("look", "cloud_base", look.cloud_base.map(Into::into)),
        ("look", "mist", set(look.mist.into())),
        ("look", "biome", choice(look.climate.biome)),
        ("look", "season", choice(look.climate.season)),
        ("look", "snow_line", look.climate.snow_line.map(Into::into)),
        ("look", "tree_line", look.climate.tree_line.map(Into::into)),
        ("look", "render_scale", set(look.render_scale.into())),
        ("look", "reflections", set(look.reflections.into())),
        ("look", "canopy", set(look.canopy.into())),
        ("look", "exposure", set(look.exposure.into())),
        ("look", "shadows", set(look.shadows.into())),
        ("look", "detail", set(look.detail.into())),
        ("look", "parallax", set(look.parallax.into())),
        ("look", "displacement", set(look.displacement.into())),
        ("look", "antialiasing", set(look.antialiasing.into())),
        ("look", "plants", set(look.plants.into())),
        ("look", "grass", choice(look.grass)),
        ("look", "show_pages", set(look.show_pages.into())),
        ("settings", "path", choice(settings.path)),
        ("settings", "lod", settings.lod.filter(|&lod| lod == settings.lod()).and_then(choice)),
        ("settings", "max_error", set(settings.max_error.into())),
        ("settings", "edge", set(settings.edge.into())),
        ("settings", "lod_range", set(settings.lod_range.into())),
        ("settings", "morph", set(settings.morph.into())),
        ("settings", "culling", set(settings.cull.into())),
        ("settings", "plain_culling", set(settings.plain_culling.into())),
        ("settings", "horizon_culling", set(settings.horizon_culling.into())),
        ("settings", "triangle_culling", set(settings.triangle_culling.into())),
        ("settings", "foreshortening", set(settings.foreshorten.into())),
        ("settings", "meshlet", settings.meshlet.and_then(choice)),
        ("settings", "mesh_invocations", settings.mesh_invocations.and_then(whole)),
        ("settings", "triangulation", choice(settings.triangulation)),
        ("settings", "patch_cells", whole(settings.patch_cells.into())),
        ("settings", "classic_grid", whole(settings.classic_grid)),
        ("settings", "classic_spacing", choice(settings.classic_spacing)),
        ("settings", "shading", choice(settings.shading)),
        ("settings", "cache_tiles", size(settings.cache_tiles)),
        ("settings", "pool_triangles", size(settings.pool_triangles)),
    ]
}

/// What goes without saying, in a scene and on a command line.
pub fn default_entries() -> Vec<Entry> {
    let mut entries = settings_entries(&TerrainSettings::default(), &Settings::default());
    entries.push(("camera", "roll", Some(0.0.into())));
    entries
}

/// Every key, after its table.
pub fn known_keys() -> Vec<(&'static str, &'static str)> {
    let settings = settings_entries(&TerrainSettings::default(), &Settings::default());
    OTHER_KEYS.into_iter().chain(settings.into_iter().map(|(table, key, _)| (table, key))).collect()
}

/// To the millimetre.
pub fn camera_entries(placement: &Placement, camera: &Camera, size: Option<UVec2>) -> [Entry; 10] {
    let rounded = |number: f64, digits: i32| (number * 10f64.powi(digits)).round() / 10f64.powi(digits) + 0.0;
    let point = |point: glam::DVec3| list(point.to_array().map(|metres| rounded(metres, 3)));
    let place = |place: LatLon| list([place.latitude, place.longitude].map(|degrees| rounded(degrees, 8)));
    [
        ("camera", "eye", placement.eye.map(point)),
        ("camera", "target", placement.target.map(point)),
        ("camera", "from", placement.from.map(place)),
        ("camera", "above", placement.above.map(|metres| rounded(metres, 3).into())),
        ("camera", "toward", placement.toward.map(place)),
        ("camera", "heading", placement.heading.map(|degrees| rounded(degrees, 4).into())),
        ("camera", "pitch", placement.pitch.map(|degrees| rounded(degrees, 4).into())),
        ("camera", "fov", Some(((camera.fov * 1e6).round() / 1e6).into())),
        ("camera", "roll", Some(camera.roll_degrees().into())),
        ("camera", "size", size.map(|size| list(size.to_array().map(i64::from)))),
    ]
}

/// A key's value as its parser takes it; `None` for a kind of value that the key cannot have.
pub fn value_text(key: &str, value: &Value) -> Option<String> {
    let plain = |value: &Value| match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Integer(number) => Some(number.value().to_string()),
        Value::Float(number) => Some(number.value().to_string()),
        Value::Datetime(date) => Some(date.value().to_string()),
        _ => None,
    };
    match value {
        Value::Boolean(on) => Some(on.value().to_string()),
        _ if NEGATED.contains(&key) => None,
        Value::Array(values) => {
            let parts = values.iter().map(plain).collect::<Option<Vec<_>>>()?;
            Some(parts.join(if key.ends_with("size") { "x" } else { "," }))
        }
        value => plain(value),
    }
}

/// The option that a key and its value stand for.
pub fn option(key: &str, value: &Value) -> Option<String> {
    let negated = NEGATED.contains(&key);
    let name = format!("--{}{}", if negated { "no-" } else { "" }, key.replace('_', "-"));
    match value.as_bool() {
        Some(on) if on != negated => Some(name),
        Some(_) => Some(format!("{name}=false")),
        None => Some(format!("{name}={}", value_text(key, value)?)),
    }
}

fn options(entries: impl IntoIterator<Item = Entry>) -> impl Iterator<Item = String> {
    entries.into_iter().filter_map(|(_, key, value)| option(key, &value?))
}

fn changed_options(entries: impl IntoIterator<Item = Entry>) -> impl Iterator<Item = String> {
    let defaults = Vec::from_iter(options(default_entries()));
    options(entries).filter(move |option| !defaults.contains(option))
}

/// The terrain and every option that differs from its default, quoted for a shell.
pub fn arguments(terrain: &TerrainSettings, settings: &Settings) -> Vec<String> {
    let quote = |text: &str| shlex::try_quote(text).map_or(text.to_owned(), Into::into);
    let changed = changed_options(settings_entries(terrain, settings).into_iter().filter(|(_, key, _)| *key != "tile"));
    let changed = changed.map(|option| {
        option.strip_prefix("--channel=").map_or(option.clone(), |name| format!("--channel={}", quote(name)))
    });
    let tiles = terrain.tiles.iter().map(|name| format!("--tile={}", quote(name)));
    [quote(&terrain.source.to_string())].into_iter().chain(changed).chain(tiles).collect()
}

pub fn camera_arguments(camera: &Camera, size: Option<UVec2>) -> Vec<String> {
    changed_options(camera_entries(&Placement::of(camera), camera, size)).collect()
}
