//! Chunks of a triangulated irregular network, built by workers and kept in one pool on the GPU.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use range_alloc::RangeAllocator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{GeometryPath, PathKind, Selection, Stages, pulled};
use crate::base::Region;
use crate::edits::{Aspect, Edits};
use crate::gpu::{Buffer, Commands, GraphicsDesc, Memory, Pipeline, Set, Usage};
use crate::layout::{ChunkDraw, NodeBox};
use crate::lod::tin::{Chunk, ChunkSelection, ChunkSource, ChunkTree, Resident};
use crate::render::frame::Context;
use crate::render::geometry::Variant;
use crate::render::loader::Loader;
use crate::render::report::{PendingReport, SELECTION};
use crate::render::sets::TinSet;
use crate::render::tiles::Tiles;
use crate::render::view::{ActiveView, PerView};
use crate::scene::Settings;
use crate::sources::{Lattice, TileKey};
use crate::terrain::Terrain;

/// In one view.
const MOST_CHUNKS: usize = 1 << 16;

pub const KIND: PathKind = PathKind {
    stages: Stages { selection: Some("seams"), ..pulled::STAGES },
    missing_feature: |_, _| None,
    new: |commands, terrain, settings| Ok(Box::new(Tin::new(commands, terrain, settings)?)),
};

/// The pool starts with this many words for the frame's seams. Like everything in it, a multiple of three.
const SEAM_WORDS: u32 = 3 << 19;
/// A frame takes in no more new chunks once they come to this.
const UPLOAD_WORDS: usize = 9 << 16;
const MOST_BUILDING: usize = 64;

struct Tin {
    tree: ChunkTree,
    source: Arc<ChunkSource>,
    loader: Loader<TileKey, Chunk>,
    building: FxHashSet<TileKey>,
    pool_triangles: u32,
    /// Each chunk's vertices, then its indices.
    pool: Buffer,
    vacant: RangeAllocator<u32>,
    /// The views need more than the pool holds.
    full: bool,
    views: PerView<Selected>,
    terrain: Terrain,
    /// Those that its chunks show.
    edits: Arc<Edits>,
    refresh: Option<Refresh>,
}

#[derive(Default)]
struct Selected {
    chunks: ChunkSelection,
    draws: Vec<ChunkDraw>,
    /// Where its seams start in the pool.
    first_seam: usize,
}

/// The chunks in use that an edit has outdated are built again, and all change places in one frame.
struct Refresh {
    edits: Arc<Edits>,
    regions: Vec<Region>,
    replacements: FxHashMap<TileKey, Option<Resident>>,
}

impl Refresh {
    fn outdates(&self, lattice: &Lattice, key: TileKey) -> bool {
        self.regions.iter().any(|region| region.touches(Chunk::surroundings(lattice, key)))
    }
}

impl Tin {
    fn new(commands: &Commands, terrain: &Terrain, settings: &Settings) -> Result<Self> {
        // A triangle has three indices and half a vertex, and the chunks above those drawn stay too.
        let words = SEAM_WORDS + 6 * settings.pool_triangles;
        Ok(Self {
            tree: ChunkTree::default(),
            source: ChunkSource::new(terrain).into(),
            loader: Loader::default(),
            building: FxHashSet::default(),
            pool_triangles: settings.pool_triangles,
            pool: Buffer::new::<u32>(&commands.gpu, "chunk pool (--pool-triangles)", words as usize, Memory::GpuOnly)?,
            vacant: RangeAllocator::new(SEAM_WORDS..words),
            full: false,
            views: PerView::default(),
            terrain: terrain.clone(),
            edits: terrain.edits(),
            refresh: None,
        })
    }

    /// One for each chunk, and one for each seam. The view's seams start at `first_seam` in the pool.
    fn draws(&self, view: &ActiveView, chunks: &ChunkSelection, first_seam: u32) -> Vec<ChunkDraw> {
        let mut draws = Vec::new();
        for leaf in &chunks.leaves {
            let (Resident { chunk, words, .. }, corner) = (&self.tree.residents[&leaf.key], leaf.key.corner());
            let draw = |first, end| ChunkDraw {
                corner: (corner - view.origin).as_ivec2(),
                span: (self.terrain.lattice.clamp(corner + leaf.key.span()) - corner).as_vec2(),
                indices: [first, end].into(),
            };
            let first = words.start + 3 * chunk.vertices.len() as u32;
            if let Some(seam) = &leaf.seam {
                draws.push(draw(first, first + 3 * chunk.measures.inner_triangles));
                draws.push(draw(first_seam + seam.start, first_seam + seam.end));
            } else {
                draws.push(draw(first, words.end));
            }
        }
        draws
    }

    /// Evicts the least recently wanted chunks until there is room, but none that this frame wants.
    fn allocate(&mut self, words: u32) -> Option<Range<u32>> {
        loop {
            if let Ok(range) = self.vacant.allocate_range(words) {
                return Some(range);
            }
            let unwanted = self.tree.residents.iter().filter(|(_, resident)| resident.last_wanted < self.tree.frame);
            let (&oldest, _) = unwanted.min_by_key(|(key, resident)| (resident.last_wanted, key.level))?;
            self.vacant.free_range(self.tree.residents.remove(&oldest)?.words);
        }
    }

    /// Copies the chunks that workers have finished into the pool, for later frames to draw.
    fn admit(&mut self, commands: &Commands) -> Result<()> {
        let (lattice, mut uploaded) = (self.terrain.lattice, 0);
        while uploaded < UPLOAD_WORDS
            && let Some((key, chunk)) = self.loader.take()
        {
            self.building.remove(&key);
            let chunk = chunk?;
            let Some(words) = self.allocate(3 * (chunk.vertices.len() + chunk.triangles.len()) as u32) else {
                self.full = true;
                continue;
            };
            let vertices = (0..).zip(&chunk.vertices).map(|(number, vertex)| {
                chunk.point(&lattice, number).as_uvec2().extend(vertex.height.to_bits()).to_array()
            });
            let triangles =
                chunk.triangles.iter().map(|corners| corners.map(|number| words.start / 3 + u32::from(number)));
            if uploaded == 0 {
                commands.barrier(Usage::GEOMETRY, Usage::COPY_TO);
            }
            commands.write(&self.pool, words.start as usize / 3, &Vec::from_iter(vertices.chain(triangles)))?;
            uploaded += words.len();
            let resident = Resident::new(&lattice, chunk, words, self.tree.frame);
            match self.refresh.as_mut().and_then(|refresh| refresh.replacements.get_mut(&key)) {
                Some(replacement) => *replacement = Some(resident),
                None => _ = self.tree.residents.insert(key, resident),
            }
        }
        if uploaded > 0 {
            commands.barrier(Usage::COPY_TO, Usage::GEOMETRY);
        }
        Ok(())
    }

    fn set(&self, commands: &Commands, view: &ActiveView) -> Result<Set> {
        commands.set(&TinSet { draws: &commands.upload(&self.views[view].draws)?, pool: &self.pool })
    }

    fn start_building(&mut self) {
        let tree = &self.tree;
        self.full &=
            tree.residents.values().all(|resident| resident.last_wanted == tree.frame) && !tree.absent.is_empty();
        let waits = |key| self.refresh.as_ref().is_some_and(|refresh| refresh.outdates(&self.terrain.lattice, key));
        let due = tree.absent.iter().filter(|&&key| !self.full && !tree.residents.contains_key(&key) && !waits(key));
        for key in Vec::from_iter(due.copied()) {
            if self.building.len() < MOST_BUILDING {
                self.build(key, self.edits.clone());
            }
        }
    }

    fn build(&mut self, key: TileKey, edits: Arc<Edits>) {
        if self.building.insert(key) {
            let source = self.source.clone();
            self.loader.start(key, move || source.chunk(key, &edits));
        }
    }

    fn follow_edits(&mut self) {
        let (lattice, edits) = (self.terrain.lattice, self.terrain.edits());
        if self.refresh.is_none() && !Arc::ptr_eq(&self.edits, &edits) {
            let changes = self.edits.changes(&edits).into_iter().filter(|change| change.aspect == Aspect::Tiles);
            let mut refresh = Refresh {
                regions: changes.map(|change| change.region).collect(),
                edits,
                replacements: FxHashMap::default(),
            };
            let in_use = self.tree.residents.iter().filter(|(_, resident)| resident.last_wanted == self.tree.frame);
            for key in Vec::from_iter(in_use.map(|(key, _)| *key).filter(|&key| refresh.outdates(&lattice, key))) {
                refresh.replacements.insert(key, None);
                self.build(key, refresh.edits.clone());
            }
            self.refresh = Some(refresh);
        }
        let is_ready = |refresh: &mut Refresh| !self.building.iter().any(|&key| refresh.outdates(&lattice, key));
        let Some(refresh) = self.refresh.take_if(is_ready) else { return };
        for (_, resident) in self.tree.residents.extract_if(|&key, _| refresh.outdates(&lattice, key)) {
            self.vacant.free_range(resident.words);
        }
        self.tree
            .residents
            .extend(refresh.replacements.into_iter().filter_map(|(key, resident)| Some((key, resident?))));
        (self.edits, self.full) = (refresh.edits, false);
    }
}

impl GeometryPath for Tin {
    fn suits(&self, settings: &Settings) -> bool {
        self.pool_triangles == settings.pool_triangles
    }

    fn select(&mut self, context: &Context, Selection { views, queries, report, .. }: Selection) -> Result<()> {
        let commands = context.commands;
        self.follow_edits();
        self.tree.begin_frame();
        let mut seam_words = 0;
        for (view, &query) in views.iter().zip(queries) {
            let chunks = self.tree.select_view(query, MOST_CHUNKS, SEAM_WORDS as usize - seam_words);
            let draws = self.draws(view, &chunks, seam_words as u32);
            let first_seam = seam_words;
            seam_words += chunks.seams.len();
            report.add_selection(chunks.leaves.len(), chunks.counts);
            *self.views.entry(view) = Selected { chunks, draws, first_seam };
        }
        self.admit(commands)?;
        self.start_building();
        report.pool_full = self.full;
        Ok(())
    }

    /// The CPU has selected. What is left is to bring its seams over.
    fn select_on_gpu(
        &mut self,
        Context { commands, .. }: &Context,
        view: &ActiveView,
        _: &[&Set],
        _: &Tiles,
        _: &mut PendingReport,
    ) -> Result<()> {
        let Selected { chunks, first_seam, .. } = &self.views[view];
        commands.pass(SELECTION, || {
            commands.barrier(Usage::NOTHING, Usage::COPY_TO);
            commands.write(&self.pool, *first_seam, &chunks.seams)?;
            commands.barrier(Usage::COPY_TO, Usage::GEOMETRY);
            Ok(())
        })
    }

    fn describe(&self, _: &Context, variant: &Variant) -> GraphicsDesc {
        pulled::describe("tin/chunk.vert", variant)
    }

    fn draw(&self, context: &Context, view: &ActiveView, pipeline: &Arc<Pipeline>, shared: &[&Set]) -> Result<()> {
        context.commands.bind(pipeline, &[shared, &[&self.set(context.commands, view)?]].concat());
        context.commands.bind_indices(&self.pool);
        for (instance, draw) in (0..).zip(&self.views[view].draws) {
            pulled::draw(context.commands, view, draw.indices.x..draw.indices.y, instance..instance + 1);
        }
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
        let store = store(self.views[view].draws.len() as u32)?;
        pulled::capture(context, "tin/capture.comp", &[shared, &[&store, &self.set(context.commands, view)?]].concat())
    }

    fn is_settled(&self) -> bool {
        Arc::ptr_eq(&self.edits, &self.terrain.edits())
            && (self.tree.absent.is_empty() || self.full && self.building.is_empty())
    }

    fn wait_for_workers(&mut self) {
        self.loader.wait();
    }

    fn boxes(&self, view: &ActiveView) -> Vec<NodeBox> {
        self.views[view].chunks.leaves.iter().map(|leaf| NodeBox::new(leaf.bounds, leaf.key.level)).collect()
    }
}
