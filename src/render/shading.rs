//! The shading pass: each pixel's colour from its depth, whichever path drew it, and the sky where there is none.

use anyhow::Result;

use super::frame::{Context, Pass, Plan};
use super::sets::ShadingSet;
use super::targets::Canvas;
use crate::gpu::{DepthTest, GraphicsDesc, Image, Set, Shader};
use crate::layout::*;
use crate::scene::{Look, Materials, Quality, Settings};

/// One triangle over the whole picture, at the sky's depth.
pub fn full_screen(fragment: Shader, depth: DepthTest, plan: &Plan) -> GraphicsDesc {
    let shaders = vec![Shader::new("shading/fullscreen.vert"), fragment];
    GraphicsDesc { shaders, depth, color: plan.color, ..Default::default() }
}

/// The features of the natural style that a quality or a plan lacks. Left in its shader, they would still take registers.
fn never_with(quality: Quality, plan: &Plan) -> u32 {
    let from_medium =
        WITH_CLOUD_VOLUME | WITH_CANOPY | WITH_MIST | WITH_MIRRORED_LAND | WITH_PARALLAX | WITH_DISPLACEMENT;
    let lacking = match quality {
        Quality::Low => WITH_CANOPY_EDGES | from_medium,
        Quality::Medium => WITH_CANOPY_EDGES,
        Quality::High => 0,
    };
    if plan.has(Pass::Antialiasing) { lacking } else { lacking | WITH_SOFT_CLOUDS }
}

/// The land, then the sky, and then the water over both.
fn natural(look: &Look, plan: &Plan) -> Vec<GraphicsDesc> {
    let (edits, wire) = (plan.variant.edits, plan.variant.wireframe);
    let describe = |fragment, depth| GraphicsDesc {
        constants: vec![never_with(look.quality, plan)],
        ..full_screen(fragment, depth, plan)
    };
    let of_ground = |file| Shader::new(file).with("DIRECT", look.materials == Materials::Direct);
    if look.albedo_only {
        return vec![describe(of_ground("natural/albedo.frag"), DepthTest::Everywhere)];
    }
    let shaded = |file| of_ground(file).with("EDITS", edits).with("WIRE", wire);
    let screened = |fragment, is_water| {
        let mut desc = describe(fragment, DepthTest::InFront);
        desc.shaders[0] = Shader::new("natural/screen.vert").with("WATER", is_water);
        GraphicsDesc { blends: is_water, ..desc }
    };
    let land = describe(shaded("natural/land.frag"), DepthTest::WhereDrawn);
    let sky = screened(Shader::new("natural/sky.frag").with("EDITS", edits), false);
    let water = look.water_surface.then(|| screened(shaded("natural/water.frag"), true));
    [land, sky].into_iter().chain(water).collect()
}

/// Its draws. The depth test sorts the pixels out among them, so that none pays for another's shader.
pub fn pipelines(settings: &Settings, plan: &Plan) -> Vec<GraphicsDesc> {
    if settings.is_natural() {
        return natural(&settings.look, plan);
    }
    let (edits, wire) = (plan.variant.edits, plan.variant.wireframe);
    let sky = full_screen(Shader::new("shading/sky.frag").with("EDITS", edits), DepthTest::InFront, plan);
    if plan.variant.forward {
        return vec![sky];
    }
    let ground = Shader::new("shading/ground.frag").with("EDITS", edits).with("WIRE", wire);
    vec![full_screen(ground, DepthTest::WhereDrawn, plan), sky]
}

/// `clouds` are as the pass before has marched them.
pub fn draw(context: &Context, plan: &Plan, canvas: &Canvas, clouds: Option<&Image>, shared: &[&Set]) -> Result<()> {
    let (commands, images) = (context.commands, canvas.images());
    let wire_image = images.wire.unwrap_or(&context.textures.unused);
    let cloud_image = clouds.unwrap_or(&context.textures.unused);
    let own = commands.set(&ShadingSet { depth_image: images.depth, wire_image, cloud_image })?;
    commands.pass("shading", || {
        canvas.shading_pass(|| {
            for desc in pipelines(&context.frame.settings, plan) {
                commands.bind(&context.pipelines.graphics(desc)?, &[shared, &[&own]].concat());
                commands.draw(0..3);
            }
            Ok(())
        })
    })
}
