pub struct Launch { pub source: crate::terrain::TerrainSettings, pub terrain: crate::terrain::Terrain, pub shot: crate::render::Shot, pub device: Option<String>, pub validate: bool }
pub fn run(_: Launch) -> anyhow::Result<()> { Ok(()) }
