//! Builds chunks, and keeps them in the cache folder: one growing file for each terrain.

use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::Chunk;
use super::chunk::{Measures, Vertex};
use crate::edits::Edits;
use crate::lod::Roughness;
use crate::sources::{CacheFolder, TileKey};
use crate::terrain::Terrain;

/// Starts every record. Change it when chunks change: older files are then started afresh.
const FORMAT: [u8; 4] = *b"TIN5";
/// Flow has no end, so its file needs one.
const MAX_BYTES: u64 = 1 << 30;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    format: [u8; 4],
    /// Of the record, with this as zero.
    checksum: u32,
    index: [i64; 2],
    level: i32,
    vertices: u16,
    triangles: u16,
}

impl Header {
    fn record_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Measures>()
            + usize::from(self.vertices) * size_of::<Vertex>()
            + usize::from(self.triangles) * size_of::<[u16; 3]>()
    }

    fn key(&self) -> TileKey {
        TileKey { level: self.level, index: self.index.into() }
    }

    fn checksum_with(self, body: &[u8]) -> u32 {
        crc32fast::hash(&[bytemuck::bytes_of(&Self { checksum: 0, ..self }), body].concat())
    }
}

struct ChunkFile {
    path: PathBuf,
    file: File,
    max_bytes: u64,
    records: FxHashMap<TileKey, (Header, u64)>,
}

impl ChunkFile {
    fn open(folder: &CacheFolder, identity: u64) -> Result<Self> {
        std::fs::create_dir_all(&folder.path)?;
        folder.shrink_to(folder.cap_bytes);
        let path = folder.path.join(format!("{identity:016x}.orogen-tin"));
        let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path)?;
        let _lock = CacheFolder::lock(&path)?;
        let (length, mut end, mut records) = (file.metadata()?.len(), 0, FxHashMap::default());
        let mut header = Header::zeroed();
        while file.read_exact(bytemuck::bytes_of_mut(&mut header)).is_ok()
            && header.format == FORMAT
            && end + header.record_bytes() as u64 <= length
        {
            records.insert(header.key(), (header, end));
            end = file.seek(SeekFrom::Start(end + header.record_bytes() as u64))?;
        }
        // Drops what a killed writer left, and marks the file as used.
        file.set_len(end)?;
        file.set_modified(std::time::SystemTime::now())?;
        Ok(Self { path, file, max_bytes: MAX_BYTES.min(folder.cap_bytes / 4), records })
    }

    fn read(&mut self, key: TileKey) -> Result<Chunk> {
        let &(header, start) = self.records.get(&key).context("not built yet")?;
        let mut body = vec![0; header.record_bytes() - size_of::<Header>()];
        self.file.seek(SeekFrom::Start(start + size_of::<Header>() as u64))?;
        self.file.read_exact(&mut body)?;
        ensure!(header.checksum_with(&body) == header.checksum, "damaged");
        let (measures, rest) = body.split_at(size_of::<Measures>());
        let (vertices, triangles) = rest.split_at(usize::from(header.vertices) * size_of::<Vertex>());
        Ok(Chunk {
            key,
            measures: bytemuck::pod_read_unaligned(measures),
            vertices: bytemuck::pod_collect_to_vec(vertices),
            triangles: bytemuck::pod_collect_to_vec(triangles),
        })
    }

    fn append(&mut self, Chunk { key, measures, vertices, triangles }: &Chunk) -> Result<()> {
        let body =
            [bytemuck::bytes_of(measures), bytemuck::cast_slice(vertices), bytemuck::cast_slice(triangles)].concat();
        let (vertices, triangles) = (vertices.len() as u16, triangles.len() as u16);
        let mut header =
            Header { format: FORMAT, checksum: 0, index: key.index.into(), level: key.level, vertices, triangles };
        header.checksum = header.checksum_with(&body);
        let _lock = CacheFolder::lock(&self.path)?;
        let start = self.file.seek(SeekFrom::End(0))?;
        if start < self.max_bytes {
            self.file.write_all(&[bytemuck::bytes_of(&header), &body].concat())?;
            self.records.insert(*key, (header, start));
        }
        Ok(())
    }
}

/// For worker threads to share.
pub struct ChunkSource {
    terrain: Terrain,
    roughness: Roughness,
    file: OnceLock<Option<Mutex<ChunkFile>>>,
}

impl ChunkSource {
    pub fn new(terrain: &Terrain) -> Self {
        Self { terrain: terrain.with_edits(Arc::default()), roughness: Roughness::of(terrain), file: OnceLock::new() }
    }

    fn open(&self) -> Option<Mutex<ChunkFile>> {
        let identity = self.terrain.identity?;
        let file = CacheFolder::of(&self.terrain.settings).and_then(|folder| {
            ChunkFile::open(&folder, identity).with_context(|| format!("cannot use {}", folder.path.display()))
        });
        if let Err(error) = &file {
            log::warn!("tin's chunks will not be kept: {error:#}");
        }
        file.ok().map(Mutex::new)
    }

    /// One that the edits touch is not kept.
    pub fn chunk(&self, key: TileKey, edits: &Arc<Edits>) -> Result<Chunk> {
        if edits.revise_source() || edits.reshape(Chunk::surroundings(&self.terrain.lattice, key)) {
            return Chunk::build(&self.terrain.with_edits(edits.clone()), &self.roughness, key);
        }
        let file = self.file.get_or_init(|| self.open()).as_ref();
        let file = || file.map(|file| file.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(chunk) = file().and_then(|mut file| file.read(key).ok()) {
            return Ok(chunk);
        }
        let chunk = Chunk::build(&self.terrain, &self.roughness, key)?;
        if let Some(mut file) = file() {
            // A full disk costs only the time to build it again.
            _ = file.append(&chunk);
        }
        Ok(chunk)
    }
}
