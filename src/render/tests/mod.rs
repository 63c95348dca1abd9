//! The real pipelines, under validation.

mod alternatives;
mod functions;
mod geometry;
mod materials;
mod natural;
mod picture;
mod placement;
mod plants;
mod speed;
mod wireframe;
