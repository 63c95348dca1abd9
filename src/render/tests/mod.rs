//! The real pipelines, under validation.

mod functions;
mod geometry;
mod picture;
mod wireframe;
