//! Flow noise in f64: the reference for `glsl/lib/noise.glsl`, and the octaves that both use.

use glam::{DMat2, DVec2, I64Vec2, IVec4, UVec2, UVec4, dvec2};

use crate::layout;

const SKEW: f64 = 0.366_025_403_784_438_6;
const UNSKEW: f64 = 0.211_324_865_405_187_13;
const NOISE_SCALE: f64 = 99.2;
const FIXED_ONE: f64 = (1u64 << 32) as f64;

#[inline]
pub fn hash(cell: UVec2, seed: u32) -> u32 {
    let bits = cell.x.wrapping_mul(0x9e37_79b1).wrapping_add(cell.y.wrapping_mul(0x632b_e5ab)).wrapping_add(seed);
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// The corners of the triangle around skewed coordinates, each with the way from it in cells.
#[inline(always)]
pub fn simplex_corners(skewed: DVec2) -> [(UVec2, DVec2); 3] {
    // `floor` is a library call on baseline x86-64, and this is the audit's innermost loop.
    let truncated = skewed.as_i64vec2();
    let cell = truncated - I64Vec2::from(truncated.as_dvec2().cmpgt(skewed));
    let fraction = skewed - cell.as_dvec2();
    let middle = if fraction.x > fraction.y { UVec2::X } else { UVec2::Y };
    let corner = |step: UVec2| (cell.as_uvec2().wrapping_add(step), unskewed(fraction - step.as_dvec2()));
    [corner(UVec2::ZERO), corner(middle), corner(UVec2::ONE)]
}

#[inline(always)]
fn unskewed(skewed: DVec2) -> DVec2 {
    skewed - skewed.element_sum() * UNSKEW
}

/// The value at skewed coordinates, and its derivative by them. `corner_bits` hashes a lattice corner.
/// `rotation` is the cosine and sine of the angle by which gradients rotate, half of them each way.
/// Inlined, so that a caller who wants no derivative pays for none.
#[inline(always)]
pub fn flow_noise(skewed: DVec2, rotation: DVec2, corner_bits: impl Fn(UVec2) -> u32) -> (f64, DVec2) {
    let (mut value, mut derivative) = (0.0, DVec2::ZERO);
    for (corner, offset) in simplex_corners(skewed) {
        let falloff = (0.5 - offset.length_squared()).max(0.0);
        let bits = corner_bits(corner);
        let direction = (dvec2(f64::from((bits >> 16) as i16), f64::from(bits as i16)) + 0.5).normalize();
        let gradient = dvec2(rotation.x, rotation.y * f64::from(1 - 2 * (bits & 1) as i32)).rotate(direction);
        let ramp = gradient.dot(offset);
        value += falloff.powi(4) * ramp;
        derivative += falloff.powi(3) * (falloff * gradient - 8.0 * ramp * offset);
    }
    (NOISE_SCALE * value, NOISE_SCALE * unskewed(derivative))
}

/// One octave. Its mapping from lattice points to noise coordinates is in whole numbers, so that the
/// GPU can follow it exactly at any distance from the origin.
#[derive(Clone, Copy, Debug)]
pub struct Octave {
    steps: IVec4,
    offset: UVec2,
    skew: DMat2,
    rotation: DVec2,
    pub(super) seed: u32,
    pub amplitude: f64,
    pub cell_size: f64,
}

/// A series of octaves, each finer and fainter than the last.
pub struct Fractal {
    /// Its place in `Frame.octaves`, which also seeds each octave.
    pub first: i32,
    pub count: i32,
    /// Metres, of the first octave.
    pub cell_size: f64,
    pub lacunarity: f64,
    pub gain: f64,
    /// Radians through which the first octave's gradients rotate. Finer ones rotate further.
    pub angle: f64,
}

impl Fractal {
    /// `unit` is the metres per lattice unit.
    pub fn octaves(&self, seed: u32, unit: DVec2) -> Vec<Octave> {
        let to_skewed = DMat2::from_cols_array(&[1.0 + SKEW, SKEW, SKEW, 1.0 + SKEW]);
        let octave = |step: i32| {
            let seed = seed.wrapping_add(((self.first + step) as u32).wrapping_mul(0x68e3_1da5));
            let cell_size = self.cell_size / self.lacunarity.powi(step);
            // Each octave's lattice is turned by the golden angle, so that none lines up with another.
            let per_unit = to_skewed
                * DMat2::from_angle(0.4 + 2.399_963 * f64::from(step))
                * DMat2::from_diagonal(unit / cell_size);
            let steps = IVec4::from_array(per_unit.to_cols_array().map(|cells| (cells * FIXED_ONE).round() as i32));
            Octave {
                steps,
                offset: UVec2::new(hash(UVec2::X, !seed), hash(UVec2::Y, !seed)),
                skew: DMat2::from_cols_array(&(steps.as_dvec4() / FIXED_ONE).to_array())
                    * DMat2::from_diagonal(unit.recip()),
                rotation: DVec2::from_angle(self.angle * f64::from(step + 1)),
                seed,
                amplitude: self.gain.powi(step),
                cell_size,
            }
        };
        (0..self.count).map(octave).collect()
    }
}

impl Octave {
    /// The value and its slope, amplitude included, at metres from lattice point zero.
    #[inline(always)]
    pub fn at(&self, point: DVec2) -> (f64, DVec2) {
        let (value, derivative) = flow_noise(self.skewed(point), self.rotation, |corner| hash(corner, self.seed));
        (self.amplitude * value, self.amplitude * (self.skew.transpose() * derivative))
    }

    #[inline(always)]
    pub(super) fn skewed(&self, point: DVec2) -> DVec2 {
        self.skew * point + self.offset.as_dvec2() / FIXED_ONE
    }

    /// A direction on the map, as the octave's own lattice is turned.
    #[inline(always)]
    pub(super) fn direction_in_cells(&self, direction: DVec2) -> DVec2 {
        unskewed(self.skew * direction) * self.cell_size
    }

    /// For shaders whose lattice coordinates count from `origin`.
    pub fn rebased(&self, origin: I64Vec2) -> layout::Octave {
        let steps = self.steps.as_i64vec4();
        let skewed = I64Vec2::new(steps.x, steps.y)
            .wrapping_mul(I64Vec2::splat(origin.x))
            .wrapping_add(I64Vec2::new(steps.z, steps.w).wrapping_mul(I64Vec2::splat(origin.y)))
            .wrapping_add(self.offset.as_i64vec2());
        layout::Octave {
            origin: UVec4::from((skewed.as_uvec2(), (skewed >> 32i32).as_uvec2())),
            steps: self.steps,
            skew: self.skew.as_mat2().to_cols_array().into(),
            rotation: self.rotation.as_vec2(),
            amplitude: self.amplitude as f32,
            cells_per_metre: self.cell_size.recip() as f32,
        }
    }
}
