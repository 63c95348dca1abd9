//! The real pipelines, under validation.

mod alternatives;
mod functions;
mod geometry;
mod natural;
mod picture;
mod speed;
mod wireframe;
