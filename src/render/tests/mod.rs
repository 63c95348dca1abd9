//! The real pipelines, under validation.

mod alternatives;
mod edits;
mod functions;
mod geometry;
mod materials;
mod natural;
mod picture;
mod placement;
mod plants;
mod soak;
mod speed;
mod wireframe;
