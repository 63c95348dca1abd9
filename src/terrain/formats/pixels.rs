//! Heights from the channels of an image.

use anyhow::{Result, bail, ensure};

use super::Stored;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Encoding {
    /// Mapbox's: tenths of a metre from -10,000 m
    TerrainRgb,
    /// Mapzen's: 256ths of a metre from -32,768 m
    Terrarium,
}

#[derive(Clone, Copy)]
pub struct Pixels {
    pub channels: usize,
    pub colour: bool,
    /// The last channel is alpha, and zero there is a void.
    pub alpha: bool,
    pub encoding: Option<Encoding>,
}

impl Pixels {
    /// What the heights mean if they are encoded in colour.
    pub fn encoded(&self, bits: u8) -> Result<Option<Stored>> {
        ensure!(
            self.encoding.is_none() || self.colour && bits == 8,
            "--encoding needs an image with 8-bit red, green and blue"
        );
        Ok(self.encoding.map(|_| Stored::METRES))
    }

    pub fn decode(&self, values: &[f32], heights: &mut [f32]) -> Result<()> {
        if self.channels == 1 {
            heights.copy_from_slice(&values[..heights.len()]);
            return Ok(());
        }
        for (height, pixel) in heights.iter_mut().zip(values.chunks_exact(self.channels)) {
            let packed = || f64::from(pixel[0] * 65_536.0 + pixel[1] * 256.0 + pixel[2]);
            *height = match self.encoding {
                _ if self.alpha && pixel[self.channels - 1] == 0.0 => f32::NAN,
                Some(Encoding::TerrainRgb) => (packed() / 10.0 - 10_000.0) as f32,
                Some(Encoding::Terrarium) => (packed() / 256.0 - 32_768.0) as f32,
                None if self.colour && pixel[1..3].iter().any(|other| other.to_bits() != pixel[0].to_bits()) => {
                    bail!(
                        "it is a colour image. If it holds heights, say how: --encoding terrain-rgb or --encoding terrarium"
                    )
                }
                None => pixel[0],
            };
        }
        Ok(())
    }
}
