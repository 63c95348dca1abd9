//! The generated models' textures. Those of foliage are painted stroke by stroke.

use glam::{Vec2, Vec3, vec2, vec3};
use image::{Rgba, RgbaImage};

use super::Random;
use crate::base::color::srgb;
use crate::sources::tiling_noise::{fractal, noise};

const SIDE: u32 = 256;

fn opaque(light: Vec3) -> Rgba<u8> {
    Rgba((light.map(srgb).extend(1.0) * 255.0).as_u8vec4().into())
}

/// A pointed oval from one place to another, with one half a little darker. Places run from 0 to 1.
fn leaf(canvas: &mut RgbaImage, from: Vec2, to: Vec2, width: f32, color: Vec3) {
    let [low, high] = [from.min(to) - width, from.max(to) + width]
        .map(|corner| (corner * SIDE as f32).as_uvec2().min(glam::UVec2::splat(SIDE - 1)));
    let (axis, halves) = (to - from, [opaque(color), opaque(0.78 * color)]);
    for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
        let offset = (vec2(x as f32, y as f32) + 0.5) / SIDE as f32 - from;
        let (along, across) = (offset.dot(axis) / axis.length_squared(), offset.perp_dot(axis) / axis.length());
        if across.abs() < width * (along * (1.0 - along)).sqrt() {
            canvas[(x, y)] = halves[usize::from(across < 0.0)];
        }
    }
}

/// A spruce's bough, from its root at the top of the image.
pub fn needles() -> RgbaImage {
    let (mut canvas, mut random) = (RgbaImage::new(SIDE, SIDE), Random(0));
    let mut shoot = |random: &mut Random, from: Vec2, to: Vec2| {
        leaf(&mut canvas, from, to, 0.012, vec3(0.035, 0.028, 0.016));
        for _ in 0..(from.distance(to) * 230.0) as usize {
            let along = random.between(0.0, 1.0);
            let (root, green) = (
                from.lerp(to, along),
                vec3(0.036, 0.072, 0.03).lerp(vec3(0.085, 0.14, 0.042), along * random.between(0.2, 1.2)),
            );
            let tip = root
                + Vec2::from_angle(random.between(-1.0, 1.0)).rotate((to - from).normalize())
                    * random.between(0.02, 0.04);
            leaf(&mut canvas, root, tip, 0.0065, green);
        }
    };
    for step in 0..26 {
        let (along, side) = (0.06 + 0.8 * step as f32 / 26.0, (step % 2 * 2) as f32 - 1.0);
        let (root, reach) =
            (vec2(0.5, along), 0.44 * (4.0 * along).min(1.0) * (1.0 - along * along) * random.between(0.75, 1.05));
        let tip = root + vec2(side * reach, 0.55 * reach + 0.04);
        shoot(&mut random, root, tip);
        shoot(&mut random, root.lerp(tip, 0.5), root.lerp(tip, 0.65) + vec2(0.0, 0.3 * reach + 0.01));
    }
    shoot(&mut random, vec2(0.5, 0.0), vec2(0.5, 0.96));
    canvas
}

/// Twigs from the middle, with leaves of this length.
pub fn foliage(length: f32, dark: Vec3, light: Vec3) -> RgbaImage {
    let (mut canvas, mut random) = (RgbaImage::new(SIDE, SIDE), Random(1000));
    for twig in 0..13 {
        let tip = 0.5 + Vec2::from_angle(twig as f32 * 2.4) * random.between(0.28, 0.49 - length);
        leaf(&mut canvas, Vec2::splat(0.5), tip, 0.01, vec3(0.045, 0.035, 0.02));
        for _ in 0..(0.075 / (length * length)) as usize {
            let root = Vec2::splat(0.5).lerp(tip, random.between(0.02, 1.0).sqrt())
                + random.bearing() * random.between(0.0, 0.04);
            let to = root + random.bearing() * length * random.between(0.7, 1.1);
            leaf(&mut canvas, root, to, 0.6 * length, dark.lerp(light, random.between(0.0, 1.0)));
        }
    }
    canvas
}

/// The same without the leaves.
pub fn twigs() -> RgbaImage {
    let (mut canvas, mut random) = (RgbaImage::new(SIDE, SIDE), Random(3000));
    for twig in 0..9 {
        let (bearing, color) = (Vec2::from_angle(twig as f32 * 2.4), vec3(0.085, 0.068, 0.056));
        let tip = 0.5 + bearing * random.between(0.25, 0.4);
        leaf(&mut canvas, Vec2::splat(0.5), tip, 0.014, color);
        for _ in 0..7 {
            let root = Vec2::splat(0.5).lerp(tip, random.between(0.3, 0.9));
            let to = root + Vec2::from_angle(random.between(-1.0, 1.0)).rotate(bearing) * 0.12;
            leaf(&mut canvas, root, to, 0.008, color);
        }
    }
    canvas
}

/// Stems from the top of the image, some with a brown head.
pub fn reeds() -> RgbaImage {
    let (mut canvas, mut random) = (RgbaImage::new(SIDE, SIDE), Random(2000));
    for stem in 0..14 {
        let root = vec2(random.between(0.25, 0.75), -0.3);
        let tip = vec2(root.x + random.between(-0.22, 0.22), random.between(0.55, 0.98));
        leaf(
            &mut canvas,
            root,
            tip,
            0.022,
            vec3(0.09, 0.15, 0.04).lerp(vec3(0.26, 0.25, 0.1), random.between(0.0, 1.0)),
        );
        if stem % 4 == 0 {
            leaf(&mut canvas, root.lerp(tip, 0.88), root.lerp(tip, 0.98), 0.035, vec3(0.08, 0.045, 0.02));
        }
    }
    canvas
}

fn tiling(color: impl Fn(Vec2) -> Vec3) -> RgbaImage {
    RgbaImage::from_fn(SIDE, SIDE, |x, y| opaque(color(vec2(x as f32, y as f32) / SIDE as f32).max(Vec3::ZERO)))
}

pub fn bark(color: Vec3) -> RgbaImage {
    tiling(|place| color * (0.65 + 0.9 * noise(place * vec2(8.0, 1.0), 4, 1).abs() + 0.25 * noise(place, 64, 2)))
}

pub fn stone() -> RgbaImage {
    tiling(|place| {
        let (broad, fine) = (fractal(place, 4, 3, 0.6, |value| value), fractal(place, 32, 3, 0.8, |value| value));
        vec3(0.17, 0.165, 0.15).lerp(vec3(0.16, 0.19, 0.09), (2.0 * broad + fine - 0.6).clamp(0.0, 0.8))
            * (1.0 + 0.2 * broad + 0.25 * fine)
    })
}
