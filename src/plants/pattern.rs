//! The Poisson-disc pattern that candidates come from: a square of tiles that wraps around without a seam.

use std::sync::LazyLock;

use glam::{IVec2, UVec2};

use crate::layout::{NO_POINT, PATTERN_POINTS, PATTERN_TILES};
use crate::sources::noise::hash;

/// A tile's side over the least distance between two points.
pub const DISCS_PER_TILE: f32 = 13.0;
const TILE: i32 = 1 << 16;
const SIDE: i32 = PATTERN_TILES as i32 * TILE;

/// For each tile, row by row, `PATTERN_POINTS` words: x and y across the tile in 16 bits each, or `NO_POINT`.
pub static PATTERN: LazyLock<Vec<u32>> = LazyLock::new(throw_darts);

/// One dart at each empty cell of a grid, round after round. A cell is too small for two points.
fn throw_darts() -> Vec<u32> {
    const CELLS: i32 = 512;
    const CELL: i32 = SIDE / CELLS;
    const ROUNDS: u32 = 4;
    let least = (TILE as f32 / DISCS_PER_TILE).ceil() as i32;
    let mut grid = vec![None::<IVec2>; (CELLS * CELLS) as usize];
    let mut tiles = vec![Vec::new(); (PATTERN_TILES * PATTERN_TILES) as usize];
    // Nearest first, since most darts are turned away by a near neighbour.
    let mut around = Vec::from_iter((0..49).map(|at| IVec2::new(at % 7 - 3, at / 7 - 3)));
    around.sort_by_key(|offset| offset.length_squared());
    for dart in 0..ROUNDS * (CELLS * CELLS) as u32 {
        let point = UVec2::from([0, 1].map(|axis| hash(UVec2::new(dart, axis), 7))).as_ivec2() & (SIDE - 1);
        let index = |cell: IVec2| (cell & (CELLS - 1)).dot(IVec2::new(1, CELLS)) as usize;
        let too_near =
            |other: IVec2| (((other - point + SIDE / 2) & (SIDE - 1)) - SIDE / 2).length_squared() < least * least;
        let tile = &mut tiles[(point / TILE).dot(IVec2::new(1, PATTERN_TILES as i32)) as usize];
        if !around.iter().filter_map(|&offset| grid[index(point / CELL + offset)]).any(too_near)
            && tile.len() < PATTERN_POINTS as usize
        {
            grid[index(point / CELL)] = Some(point);
            tile.push((point.x % TILE) as u32 | ((point.y % TILE) as u32) << 16);
        }
    }
    tiles
        .into_iter()
        .flat_map(|tile| tile.into_iter().chain(std::iter::repeat(NO_POINT)).take(PATTERN_POINTS as usize))
        .collect()
}

#[test]
fn no_two_points_are_too_close_across_tiles_or_around_the_edge_and_few_more_would_fit() {
    let points = (0..).zip(PATTERN.iter()).filter(|(_, word)| **word != NO_POINT).map(|(index, word)| {
        let tile = index / PATTERN_POINTS;
        (UVec2::new(tile % PATTERN_TILES, tile / PATTERN_TILES) << 16u32 | UVec2::new(word & 0xffff, word >> 16))
            .as_i64vec2()
    });
    let (mut points, least) = (Vec::from_iter(points), (TILE as f32 / DISCS_PER_TILE) as i64);
    let density = points.len() as f32 / (PATTERN_TILES as f32 * DISCS_PER_TILE).powi(2);
    assert!(density > 0.62, "{density}, where no more than 0.7 fit");
    for axis in [glam::I64Vec2::X, glam::I64Vec2::Y] {
        points.extend(
            points
                .clone()
                .into_iter()
                .filter(|point| point.dot(axis) < least)
                .map(|point| point + axis * i64::from(SIDE)),
        );
    }
    points.sort_by_key(|point| point.x);
    for (index, point) in points.iter().enumerate() {
        let mut near = points[index + 1..].iter().take_while(|other| other.x - point.x < least);
        assert!(near.all(|other| other.distance_squared(*point) >= least * least), "{point}");
    }
}
