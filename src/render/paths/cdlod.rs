//! Strugar's CDLOD: instances of one grid mesh, which morphs in the vertex shader.

use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, Vec4};

use super::patches::{Launch, Patches};
use super::{GeometryPath, PathKind, Selection, Stages, pulled};
use crate::gpu::{Buffer, Commands, GraphicsDesc, Pipeline, Set};
use crate::lod::cdlod::{MORPH_START, Ranges, ranges};
use crate::render::frame::Context;
use crate::render::geometry::Variant;
use crate::render::tiles::Tiles;
use crate::render::view::{ActiveView, PerView};

pub const KIND: PathKind = PathKind {
    stages: Stages { selection: Some("selection"), ..pulled::STAGES },
    missing_feature: |_, _| None,
    new: |commands, _, settings| {
        let indices = grid_indices(settings.patch_cells.into());
        // An instance for each patch.
        let launch = Launch { arguments: [indices.len() as u32, 0, 0, 0], word: 1, patches: 1 };
        Ok(Box::new(Cdlod {
            indices: Buffer::holding(commands, "grid mesh", &indices)?,
            patches: Patches::new(commands, settings, launch)?,
            ranges: PerView::default(),
        }))
    },
};

struct Cdlod {
    indices: Buffer,
    patches: Patches,
    ranges: PerView<Ranges>,
}

/// A patch's triangles. Every diagonal rises, the way that odd vertices slide.
fn grid_indices(cells: u32) -> Vec<u32> {
    /// Narrow enough for a row of vertices to stay in the GPU's cache until the next row uses them.
    const STRIP: u32 = 8;
    let strip = |strip| (0..STRIP * cells).map(move |at| UVec2::new(strip * STRIP + at % STRIP, at / STRIP));
    let row = cells + 1;
    let quads = (0..cells / STRIP).flat_map(strip).map(|cell| cell.y * row + cell.x);
    quads.flat_map(|first| [0, 1, row + 1, 0, row + 1, row].map(|corner| first + corner)).collect()
}

impl Cdlod {
    fn set(&self, commands: &Commands, view: &ActiveView) -> Result<Set> {
        let morphs = self.ranges[view].map(|range| {
            // Done a little early, so that rounding cannot leave it undone where the next level takes over.
            let length = (0.999 - MORPH_START) * range.max(f32::EPSILON);
            let rate = if view.uniforms.lod.morphs() { length.recip() } else { 0.0 };
            Vec4::new(MORPH_START * range, rate, 0.0, 0.0)
        });
        self.patches.set_with(commands, view, morphs, &self.indices)
    }
}

impl GeometryPath for Cdlod {
    fn select(&mut self, context: &Context, selection: Selection) -> Result<()> {
        let node_cells = 2 * i32::from(context.frame.settings.patch_cells);
        let Tiles { cache, roughness, .. } = &mut *selection.tiles;
        for (view, &query) in selection.views.iter().zip(selection.queries) {
            *self.ranges.entry(view) = ranges(query, cache, roughness, node_cells);
        }
        self.patches.list_tiles(&context.commands.gpu, selection, Some(&self.ranges))
    }

    fn patches(&self) -> Option<&Patches> {
        Some(&self.patches)
    }

    fn patches_mut(&mut self) -> Option<&mut Patches> {
        Some(&mut self.patches)
    }

    fn describe(&self, _: &Context, variant: &Variant) -> GraphicsDesc {
        pulled::describe("cdlod/grid.vert", variant)
    }

    fn draw(&self, context: &Context, view: &ActiveView, pipeline: &Arc<Pipeline>, shared: &[&Set]) -> Result<()> {
        let commands = context.commands;
        commands.bind(pipeline, &[shared, &[&self.set(commands, view)?]].concat());
        commands.bind_indices(&self.indices);
        pulled::draw_indirect(commands, view, &self.patches.buffers.counts, Patches::launch_offset(view));
        Ok(())
    }

    #[cfg(feature = "cli")]
    fn capture(
        &self,
        context: &Context,
        view: &ActiveView,
        shared: &[&Set],
        store: &dyn Fn(u32) -> Result<Set>,
    ) -> Result<bool> {
        let (store, own) = (store(self.patches.places(view).len() as u32)?, self.set(context.commands, view)?);
        pulled::capture(context, "cdlod/capture.comp", &[shared, &[&store, &own]].concat())
    }
}
