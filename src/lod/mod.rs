//! Levels of detail: which tiles and chunks a view needs. No Vulkan here.

mod bisection;
mod boxes;
mod cache;
pub mod cdlod;
mod cells;
mod horizon;
mod metric;
mod query;
mod roughness;
#[cfg(test)]
mod tests;
mod tile;
mod tile_table;
mod tile_tree;
pub mod tin;

pub use self::cache::{CacheUse, Slot, TileCache};
pub use self::horizon::open_columns;
pub use self::metric::Bounds;
pub use self::query::{Disc, LodQuery, SelectionCounts};
pub use self::roughness::Roughness;
pub use self::tile::Tile;
pub use self::tile_table::{TileTable, table_entry};
pub use self::tile_tree::{Refinement, TileTree};

// TUNE
pub struct Tune {
    pub a: f32,
    pub b: f32,
    pub c: f32,
    pub d: f32,
    pub scale: f32,
    pub soft: f32,
    pub split: f32,
    pub apron: f32,
    pub step: f32,
    pub mid: f32,
    pub twist: f32,
    pub alpha: f32,
}
pub fn tune() -> &'static Tune {
    static T: std::sync::OnceLock<Tune> = std::sync::OnceLock::new();
    let v = |name: &str, default: f32| std::env::var(format!("T_{name}")).map_or(default, |text| text.parse().unwrap());
    T.get_or_init(|| Tune {
        a: v("A", 0.0),
        b: v("B", 0.5),
        c: v("C", 1.0),
        d: v("D", 1.0),
        scale: v("SCALE", 1.0),
        soft: v("SOFT", 3.0),
        split: v("SPLIT", 1.0),
        apron: v("APRON", 0.7),
        step: v("STEP", 1.2),
        mid: v("MID", 1.0),
        twist: v("TWIST", 1.1),
        alpha: v("ALPHA", 0.5),
    })
}
