//! A tile's cells as they are measured, and the shape of the ground between their corners.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use crate::layout::{APRON_CELLS, CellBounds, MESHLET_CELLS, TILE_CELLS};

pub struct Cells<'a> {
    /// Row by row, with the apron.
    pub all: &'a [CellBounds],
    /// In cells from the tile's corner: where a grid ends, and cuts them short.
    pub ground_end: Vec2,
}

impl Cells<'_> {
    /// From -1 to `TILE_CELLS` along each axis.
    #[inline]
    pub fn at(&self, cell: IVec2) -> &CellBounds {
        &self.all[((cell.y + 1) * APRON_CELLS + cell.x + 1) as usize]
    }

    #[inline]
    pub fn height(&self, vertex: IVec2) -> f32 {
        self.at(vertex).height
    }

    /// Whether the ground reaches as far as a vertex.
    #[inline]
    pub fn reach(&self, vertex: IVec2) -> bool {
        vertex.as_vec2().cmple(self.ground_end).all()
    }

    /// Metres from the line between `vertex - to_end` and `vertex + to_end`, up to the vertex.
    #[inline]
    pub fn gap(&self, vertex: IVec2, to_end: IVec2) -> f32 {
        if self.reach(vertex + to_end.abs()) {
            self.height(vertex) - 0.5 * (self.height(vertex - to_end) + self.height(vertex + to_end))
        } else {
            self.gap_where_cut(vertex, to_end)
        }
    }

    /// The vertex may then lie beside the line. The triangle that it lies in is what counts.
    fn gap_where_cut(&self, vertex: IVec2, to_end: IVec2) -> f32 {
        let from_vertex = |offset: IVec2| {
            let [here, there] = [vertex, (vertex + offset).min(IVec2::splat(TILE_CELLS))]
                .map(|point| point.as_vec2().min(self.ground_end).extend(self.height(point)));
            there - here
        };
        let (start, end) = (from_vertex(-to_end), from_vertex(to_end));
        let aside = start.xy().perp_dot(end.xy());
        if aside == 0.0 {
            let along = start.xy().length() / start.xy().distance(end.xy()).max(f32::MIN_POSITIVE);
            return -start.lerp(end, along).z;
        }
        let facing = from_vertex(to_end.perp() * aside.signum() as i32);
        let normal: Vec3 = (end - start).cross(facing - start);
        if normal.z == 0.0 { 0.0 } else { -normal.dot(start) / normal.z }
    }

    /// See [`crate::layout::PatchBounds::rises`]. A triangle with a leg along each axis rises by the mean of some cells'
    /// edges. A bisected patch also has triangles whose hypotenuse lies along an axis.
    pub fn rises(&self, first: IVec2, side: i32) -> Vec4 {
        // A patch that is cut short has narrower cells, and is taken to face every way.
        if !self.reach(first + side) {
            return Vec4::new(-1e9, -1e9, 1e9, 1e9);
        }
        let (mut least, mut most) = (Vec4::MAX, Vec4::MIN);
        let mut add = |rises: Vec4| (least, most) = (least.min(rises), most.max(rises));
        // Anticlockwise from the south-west.
        let corners = |low: IVec2, width: i32| {
            let at = |x, y| self.height(low + IVec2::new(x, y));
            Vec4::new(at(0, 0), at(width, 0), at(width, width), at(0, width))
        };
        // In each, the first two lanes are rises to the east and the others rises to the north.
        for y in 0..side {
            for x in 0..side {
                let heights = corners(first + IVec2::new(x, y), 1);
                add(heights.yzwz() - heights.xwxy());
            }
        }
        for reach in [1, 2, 4].into_iter().filter(|_| side == MESHLET_CELLS) {
            let squares = side / (2 * reach);
            for square in 0..squares * squares {
                let low = first + 2 * reach * IVec2::new(square % squares, square / squares);
                let heights = corners(low, 2 * reach);
                // The middles of its east, west, north and south sides.
                let sides = 0.5 * (heights.yxwx() + heights.zwzy());
                add((sides - self.height(low + reach)) * Vec4::new(1.0, -1.0, 1.0, -1.0) / reach as f32);
            }
        }
        Vec4::from((least.xz().min(least.yw()), most.xz().max(most.yw())))
    }
}
