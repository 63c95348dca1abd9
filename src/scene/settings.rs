//! How the ground is drawn.

use anyhow::{Result, ensure};

use super::ranges::{self, check_range};
use super::{Almanac, Contradiction, Curvature, Date, Grass, Look, Materials, Quality};
use crate::base::{Choice, choice};
use crate::edits::Terrain;
use crate::layout::MESHLET_CELLS;
use crate::lod::Scheme;

choice! {
    /// The pipeline that draws the ground.
    Path {
        /// Hardware tessellation
        Tess = "tess",
        /// Task and mesh shaders
        Mesh = "mesh",
        /// The OpenGL 4 design, as a baseline
        Classic = "classic",
        /// Continuous distance-dependent LOD: instances of one morphing grid
        Cdlod = "cdlod",
        /// Longest-edge bisection in compute shaders
        Bintree = "bintree",
        /// Chunks of a triangulated irregular network
        Tin = "tin",
    }
}

choice! {
    /// What sets the levels of detail.
    Lod {
        /// Projected vertical error, to --max-error
        Error = "error",
        /// Projected edge length, to --edge
        Edge = "edge",
        /// Distance alone, to --lod-range
        Distance = "distance",
    }
}

choice! {
    /// How tess and mesh cut a patch into triangles.
    Triangulation {
        /// Each as suits it best
        Adaptive = "adaptive",
        /// Both into the same square grid
        Grid = "grid",
    }
}

choice! {
    Normals {
        /// From the noise's own derivative
        Analytic = "analytic",
        /// From four heights
        Numeric = "numeric",
    }
}

choice! {
    Shading {
        /// Once per pixel, from depth
        Deferred = "deferred",
        /// In the geometry pass
        Forward = "forward",
    }
}

choice! {
    /// How classic's tessellator divides an edge.
    Spacing { Fractional = "fractional", Equal = "equal" }
}

choice! {
    /// The cells that one mesh workgroup draws.
    Meshlet {
        /// 81 vertices and 128 triangles: one for each invocation of a large workgroup, as AMD advises
        Whole = "8x8",
        /// 45 vertices and 64 triangles: within the 64 and 126 that NVIDIA advises
        Half = "8x4",
    }
}

choice! {
    /// The look of land and sky.
    Style {
        /// Textured land under a physical sky, with shadows and water
        Natural = "natural",
        /// Four colour zones and a painted sky
        Classic = "classic",
    }
}

choice! {
    /// What the ground's colour shows. The order is that of the `SHOW_` constants.
    Show {
        /// The land itself
        Shaded = "shaded",
        /// A colour for each size of cell
        Level = "level",
        /// A colour for each patch
        Patch = "patch",
        /// Blue for triangles of 64 square pixels, to red for 1
        TriangleSize = "triangle-size",
        /// Blue for no error, yellow at --max-error, red beyond
        Error = "error",
        /// East in red, north in green, up in blue
        Normals = "normals",
        /// Blue for the lowest ground, to red for the highest
        Height = "height",
        /// Lines of equal height, every fifth darker
        Contours = "contours",
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub path: Path,
    /// `None` leaves it to the path.
    pub lod: Option<Lod>,
    /// Pixels.
    pub max_error: f64,
    /// Pixels.
    pub edge: f64,
    /// A cell is drawn from this many times its size away.
    pub lod_range: f64,
    pub triangulation: Triangulation,
    pub morph: bool,
    pub cull: bool,
    /// Overrules the next two.
    pub plain_culling: bool,
    pub horizon_culling: bool,
    /// In the mesh shader.
    pub triangle_culling: bool,
    /// Whether vertical error counts for less when seen from above.
    pub foreshorten: bool,
    /// Of a mesh workgroup. `None` leaves it to the device.
    pub mesh_invocations: Option<u32>,
    /// `None` leaves it to the device.
    pub meshlet: Option<Meshlet>,
    /// Cells along a patch of tess and mesh, which is their highest level, and along half a node of cdlod.
    pub patch_cells: u8,
    pub classic_grid: u32,
    pub classic_spacing: Spacing,
    pub shading: Shading,
    pub wireframe: bool,
    pub boxes: bool,
    pub show: Show,
    pub normals: Normals,
    pub style: Style,
    pub bare: bool,
    pub look: Look,
    /// Hours.
    pub time: f64,
    /// The day on which `time` is read, for the real sun and moon.
    pub date: Option<Date>,
    pub curvature: Curvature,
    /// The samples across each pixel of the picture that is kept. No option: whoever shrinks the picture sets it.
    pub supersampling: u32,
    /// Metres, on the map.
    pub view_distance: f64,
    /// Both may be [`Self::AUTOMATIC`].
    pub cache_tiles: u32,
    /// What the pools of bintree and tin hold.
    pub pool_triangles: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            path: Path::Tess,
            lod: None,
            max_error: 1.0,
            edge: 8.0,
            lod_range: 80.0,
            triangulation: Triangulation::Adaptive,
            morph: true,
            cull: true,
            plain_culling: false,
            horizon_culling: true,
            triangle_culling: true,
            foreshorten: true,
            mesh_invocations: None,
            meshlet: None,
            patch_cells: 8,
            classic_grid: 64,
            classic_spacing: Spacing::Fractional,
            shading: Shading::Deferred,
            wireframe: false,
            boxes: false,
            show: Show::Shaded,
            normals: Normals::Analytic,
            style: Style::Natural,
            look: Look::default(),
            bare: false,
            time: 16.2,
            date: None,
            curvature: Curvature::Flat,
            supersampling: 1,
            view_distance: 50_000.0,
            cache_tiles: Self::AUTOMATIC,
            pool_triangles: Self::AUTOMATIC,
        }
    }
}

impl Settings {
    /// Leaves the size of a cache to the renderer.
    pub const AUTOMATIC: u32 = 0;

    /// Refuses a value that is out of range, and with a [`Contradiction`], values that do not go together.
    pub fn check(&self) -> Result<()> {
        check_range("max_error", self.max_error, ranges::MAX_ERROR)?;
        check_range("edge", self.edge, ranges::EDGE)?;
        check_range("lod_range", self.lod_range, ranges::LOD_RANGE)?;
        check_range("classic_grid", self.classic_grid, ranges::CLASSIC_GRID)?;
        check_range("time", self.time, ranges::TIME)?;
        check_range("view_distance", self.view_distance, ranges::VIEW_DISTANCE)?;
        if self.cache_tiles != Self::AUTOMATIC {
            check_range("cache_tiles", self.cache_tiles, ranges::CACHE_TILES)?;
        }
        if self.pool_triangles != Self::AUTOMATIC {
            check_range("pool_triangles", self.pool_triangles, ranges::POOL_TRIANGLES)?;
        }
        if let Some(invocations) = self.mesh_invocations {
            check_range("mesh_invocations", invocations, ranges::MESH_INVOCATIONS)?;
        }
        let cells = self.patch_cells;
        ensure!(ranges::PATCH_CELLS.contains(&cells), "patch_cells is {cells}, and must be 8, 16, 32 or 64");
        self.look.check()?;
        match (self.path, self.lod) {
            (Path::Classic, Some(Lod::Error)) => {
                Err(Contradiction("--path classic stores no errors: use --lod edge or --lod distance").into())
            }
            (Path::Tin, Some(Lod::Edge | Lod::Distance)) => {
                Err(Contradiction("--path tin is built to an error: use --lod error").into())
            }
            _ => Ok(()),
        }
    }

    /// For an eye there, if there is a date.
    pub fn almanac(&self, terrain: &Terrain, eye: glam::DVec3) -> Option<Almanac> {
        self.date.map(|date| Almanac::new(date, terrain, eye.truncate()))
    }

    /// The rule in force. Classic stores no errors, so it has edge lengths instead, and tin has nothing else.
    pub fn lod(&self) -> Lod {
        match (self.path, self.lod.unwrap_or(Lod::Error)) {
            (Path::Classic, Lod::Error) => Lod::Edge,
            (Path::Tin, _) => Lod::Error,
            (_, lod) => lod,
        }
    }

    /// Whether the path draws the quadtree's patches.
    pub fn has_patches(&self) -> bool {
        matches!(self.path, Path::Tess | Path::Mesh | Path::Cdlod)
    }

    /// The one in force. Only errors say where to adapt, and a meshlet has room for a patch of the smallest size alone.
    pub fn triangulation(&self) -> Triangulation {
        let can_adapt = match self.path {
            Path::Tess => true,
            Path::Mesh => i32::from(self.patch_cells) == MESHLET_CELLS,
            _ => false,
        };
        if can_adapt && self.lod() == Lod::Error { self.triangulation } else { Triangulation::Grid }
    }

    pub fn scheme(&self) -> Scheme {
        match (self.triangulation(), self.path) {
            (Triangulation::Grid, _) => Scheme::Square,
            (Triangulation::Adaptive, Path::Mesh) => Scheme::Bisected,
            (Triangulation::Adaptive, _) => Scheme::Oblong,
        }
    }

    pub fn culls_behind_horizon(&self) -> bool {
        self.cull && !self.plain_culling && self.horizon_culling
    }

    pub fn culls_triangles(&self) -> bool {
        self.cull && !self.plain_culling && self.triangle_culling
    }

    pub fn shades_forward(&self) -> bool {
        self.path == Path::Classic || self.shading == Shading::Forward || self.inspects()
    }

    /// The natural style is a pass over the depth, so whatever shades in the geometry pass is classic.
    pub fn is_natural(&self) -> bool {
        self.style == Style::Natural && !self.bare && !self.shades_forward()
    }

    pub fn has_plants(&self) -> bool {
        self.is_natural() && self.look.plants
    }

    /// Whether frames are added up over time. Lines that are a pixel wide would lose by it.
    pub fn accumulates(&self) -> bool {
        let wanted = self.look.has_antialiasing() || self.look.render_scale < 1.0;
        wanted && self.is_natural() && !self.wireframe && !self.boxes
    }

    pub fn has_pages(&self) -> bool {
        self.is_natural() && self.look.materials == Materials::Virtual
    }

    /// It grows where the virtual texture says.
    pub fn has_grass(&self) -> bool {
        let wanted =
            self.look.grass != Grass::None && (self.look.grass, self.look.quality) != (Grass::Auto, Quality::Low);
        wanted && self.has_pages()
    }

    /// The heights come from the virtual texture.
    pub fn displaces(&self) -> bool {
        self.look.has_displacement() && self.has_pages() && matches!(self.path, Path::Tess | Path::Mesh)
    }

    pub fn inspects(&self) -> bool {
        self.show != Show::Shaded
    }

    /// Whether the pipeline needs to see whole triangles.
    pub fn has_wire_stage(&self) -> bool {
        self.wireframe || self.inspects()
    }

    pub fn without_wire_stage(self) -> Self {
        Self { wireframe: false, show: Show::Shaded, ..self }
    }

    /// The options that set its levels.
    pub fn level_options(&self) -> String {
        let (rule, knob) = match self.lod() {
            Lod::Error => ("", format!("--max-error={}", self.max_error)),
            Lod::Edge => (if self.path == Path::Classic { "" } else { "--lod=edge " }, format!("--edge={}", self.edge)),
            Lod::Distance => ("--lod=distance ", format!("--lod-range={}", self.lod_range)),
        };
        let grid =
            if self.path == Path::Classic { format!(" --classic-grid={}", self.classic_grid) } else { String::new() };
        format!("{rule}{knob}{grid}")
    }
}
