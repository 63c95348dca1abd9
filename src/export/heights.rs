//! The surface as a grid of heights.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use glam::DVec2;
use rayon::prelude::*;
use tiff::encoder::{TiffEncoder, TiffKind, colortype::Gray32Float};
use tiff::tags::Tag;

use super::Export;
use crate::formats::{Crs, Georeference, MapUnit, PNG_METADATA_KEY, lengths};
use crate::terrain::Shape;

const BAND_ROWS: usize = 32;

impl Export<'_> {
    /// A few rows at a time, from north to south.
    fn bands(&self, mut take: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        self.progress.set_length(self.size.y as u64);
        for first in (0..self.size.y).step_by(BAND_ROWS) {
            let rows =
                (first..(first + BAND_ROWS).min(self.size.y)).into_par_iter().map(|row| self.row(row, 0..self.size.x));
            take(&rows.collect::<Result<Vec<_>>>()?.concat())?;
            self.progress.set_position(first as u64);
        }
        Ok(())
    }

    pub fn r32(&self, file: &mut BufWriter<&File>) -> Result<()> {
        self.bands(|heights| Ok(heights.iter().try_for_each(|height| file.write_all(&height.to_le_bytes()))?))
    }

    /// Spans the full 16 bits, and returns the scale and offset that give metres.
    pub fn png(&self, file: &mut BufWriter<&File>) -> Result<[f64; 2]> {
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        self.bands(|heights| {
            (low, high) = heights.iter().fold((low, high), |(low, high), &height| (low.min(height), high.max(height)));
            Ok(())
        })?;
        let (scale, offset) =
            (if high > low { (f64::from(high) - f64::from(low)) / 65_535.0 } else { 1.0 }, f64::from(low));

        let mut encoder = png::Encoder::new(file, self.size.x as u32, self.size.y as u32);
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.add_text_chunk(PNG_METADATA_KEY.into(), format!("{} {} {scale} {offset}", self.step.x, self.step.y))?;
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        let stored = |height: &f32| (((f64::from(*height) - offset) / scale).round() as u16).to_be_bytes();
        self.bands(|heights| Ok(stream.write_all(&Vec::from_iter(heights.iter().flat_map(stored)))?))?;
        stream.finish()?;
        writer.finish()?;
        Ok([scale, offset])
    }

    /// On the source's map if it has one, and otherwise in the terrain's own metres.
    fn georeference(&self) -> Georeference {
        let local = Georeference { first: self.north_west, step: self.step, crs: Crs::PLAIN_METRES };
        let Shape::Grid(grid) = &self.terrain.shape else { return local };
        // A spacing of the user's own has moved it off the map.
        if self.terrain.settings.spacing.is_some() {
            return local;
        }
        grid.georeference.clone().map_or(local, |place| {
            let position = grid.position(self.north_west);
            let first = place.at(DVec2::new(position.x, (grid.size.y - 1) as f64 - position.y));
            Georeference { first, step: place.step * (self.step / grid.units.spacing), ..place }
        })
    }

    pub fn geotiff(&self, file: &mut BufWriter<&File>) -> Result<()> {
        if self.size.element_product() < 900_000_000 {
            self.tiff(TiffEncoder::new(file)?)
        } else {
            self.tiff(TiffEncoder::new_big(file)?)
        }
    }

    fn tiff<K: TiffKind>(&self, mut encoder: TiffEncoder<&mut BufWriter<&File>, K>) -> Result<()> {
        let Georeference { first, step, crs: Crs { unit, code, .. } } = self.georeference();
        // Model type, pixel-is-area, then the coordinate system and its unit.
        let keys = match unit {
            MapUnit::Degrees => vec![[1024, 2], [1025, 1], [2048, code.unwrap_or(32767)]],
            MapUnit::Length(metres) => {
                let unit = lengths::CODED.into_iter().find(|unit| (unit.1 - metres).abs() < 1e-9);
                vec![[1024, 1], [1025, 1], [3072, code.unwrap_or(32767)], [3076, unit.map_or(9001, |unit| unit.0)]]
            }
        };
        let directory =
            [1, 1, 0, keys.len() as u16].into_iter().chain(keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]));

        let mut image = encoder.new_image::<Gray32Float>(self.size.x as u32, self.size.y as u32)?;
        image.rows_per_strip(BAND_ROWS as u32)?;
        let tags = image.encoder();
        tags.write_tag(Tag::ModelPixelScaleTag, &[step.x, step.y, 0.0][..])?;
        tags.write_tag(
            Tag::ModelTiepointTag,
            &[0.0, 0.0, 0.0, first.x - step.x / 2.0, first.y + step.y / 2.0, 0.0][..],
        )?;
        tags.write_tag(Tag::GeoKeyDirectoryTag, &Vec::from_iter(directory)[..])?;
        tags.write_tag(Tag::GdalNodata, "nan")?;
        tags.write_tag(
            Tag::Unknown(42112),
            r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item></GDALMetadata>"#,
        )?;
        self.bands(|heights| Ok(image.write_strip(heights)?))?;
        Ok(image.finish()?)
    }
}
