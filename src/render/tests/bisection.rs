//! bintree's lists, on a pool that is laid out here.

use glam::{DVec3, UVec3};

use crate::gpu::{Buffer, Shader, Usage};
use crate::layout::{BISECTION_GROUP, BintreeUniforms, Bisection, TILE_REQUESTS, TileEntry};
use crate::render::sets::RefineSet;
use crate::scene::Camera;
use crate::testing::{gpu, on, plain, renderer, spec, usual_path};

const POOL: usize = 1 << 16;
const LIVE: usize = 40_000;
const VACANCIES_WANTED: usize = 100;

#[test]
fn only_the_wanted_vacancies_are_listed_and_the_live_diamonds_are_dispatched_in_rows() {
    let head = (size_of::<Bisection>() + TILE_REQUESTS as usize * size_of::<TileEntry>()) / 4;
    let state = Bisection { vacancies_wanted: VACANCIES_WANTED as u32, ..Default::default() };
    let mut words = Vec::from(bytemuck::cast_slice::<_, u32>(&[state]));
    words.resize(head + 2 * POOL, 0);
    words.extend((0..POOL / 32).map(|word| if word < LIVE / 32 { u32::MAX } else { 0 }));

    let (mut renderer, mut listed) = (renderer(&gpu!(), &plain(100.0)), None);
    let spec = spec(on(usual_path()), Camera::looking_at(DVec3::Z, DVec3::Y, 60.0));
    let commands = renderer.compose(&spec, |renderer, commands, _| {
        renderer.with_view(commands, 0, |_, context, view, _, _| {
            let (lists, unused) = (&Buffer::holding(commands, "lists", &words)?, &commands.scratch::<u32>(64)?);
            let own = commands.set(&RefineSet {
                bintree: &BintreeUniforms { pool_size: POOL as u32, ..Default::default() },
                lists,
                diamonds: unused,
                indices: unused,
                directory: unused,
                error_atlas: &context.textures.unused,
            })?;
            commands.barrier(Usage::COPY_TO, Usage::COMPUTE);
            commands.bind(&context.pipelines.compute(Shader::new("bintree/list.comp"))?, &[&view.set, &own]);
            commands.dispatch(UVec3::new(POOL as u32 / 32 / BISECTION_GROUP, 1, 1));
            listed = Some(commands.read_back::<u32>(lists, words.len(), Usage::COMPUTE)?);
            Ok(())
        })
    });
    renderer.finish(commands.unwrap()).unwrap();

    let words = listed.as_ref().unwrap().get().unwrap();
    let vacancies = words[head + POOL..][..POOL].iter().filter(|&&place| place as usize >= LIVE).count();
    assert_eq!(vacancies, VACANCIES_WANTED);
    let state: Bisection = bytemuck::pod_read_unaligned(&bytemuck::cast_slice(words)[..size_of::<Bisection>()]);
    let UVec3 { x, y, .. } = state.live_groups;
    assert!(y > 1 && x * y * BISECTION_GROUP >= state.live, "{x} by {y} groups for {}", state.live);
}
