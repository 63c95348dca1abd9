//! Resamples a raster onto another grid, which may be on another map. GDAL does the work.
//!
//! It is given the rows that our readers have made, in a temporary file. So a void is never blended into its
//! neighbours as if it were a height, and whatever can be opened can be warped.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use glam::{DAffine2, DMat2, DVec2, USizeVec2};

use super::gdal::{Dataset, NeedsGdal, rows_of};
use super::pixels::{Encoding, Pixels};
use super::{Crs, Georeference, Raster, Rows, outline};

/// Where a raster's pixels lie, even if they are rotated.
pub struct Affine {
    /// From columns and rows, counted from the first pixel's outer corner.
    pub to_map: DAffine2,
    pub crs: Crs,
}

impl Affine {
    pub fn of(place: &Georeference) -> Self {
        let axes = DMat2::from_diagonal(place.step * DVec2::new(1.0, -1.0));
        Self { to_map: DAffine2::from_mat2_translation(axes, place.at(DVec2::splat(-0.5))), crs: place.crs.clone() }
    }

    fn is_on(&self, crs: &Crs) -> bool {
        self.crs.name() == crs.name() && self.crs.unit == crs.unit
    }

    /// The south-west and the north-east corner of the box around a raster of this size, on any map.
    pub fn extent(&self, size: USizeVec2, crs: &Crs) -> Option<[DVec2; 2]> {
        let middle = self.on_map(size.as_dvec2() / 2.0, crs)?;
        let points = outline(DVec2::ZERO, size.as_dvec2()).filter_map(|pixel| self.on_map(pixel, crs));
        let points = points.map(|point| if self.is_on(crs) { point } else { crs.unwrapped(point, middle) });
        Some(points.fold([middle; 2], |[low, high], point| [low.min(point), high.max(point)]))
    }

    fn on_map(&self, pixel: DVec2, crs: &Crs) -> Option<DVec2> {
        let own = self.to_map.transform_point2(pixel);
        if self.is_on(crs) { Some(own) } else { self.crs.carry(own, crs) }
    }
}

/// The north-up grid on a map that holds all of a raster, about as finely.
pub fn fitting_grid(source: &Affine, size: USizeVec2, crs: &Crs) -> Option<(Georeference, USizeVec2)> {
    let ([low, high], middle) = (source.extent(size, crs)?, size.as_dvec2() / 2.0);
    let [here, across, down] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|step| source.on_map(middle + step, crs));
    let (across, down) = (across? - here?, down? - here?);
    let step = (across * across + down * down).map(f64::sqrt);
    let first = DVec2::new(low.x + step.x / 2.0, high.y - step.y / 2.0);
    Some((Georeference { first, step, crs: crs.clone() }, ((high - low) / step).round().as_usizevec2()))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Samples {
    Heights,
    /// See [`Encoding::Colour`].
    Colours,
}

/// `why` is for a user who lacks GDAL.
pub fn onto(
    mut source: Raster,
    affine: Affine,
    samples: Samples,
    place: Georeference,
    size: USizeVec2,
    why: &str,
) -> Result<Raster> {
    super::check_size(size)?;
    let (library, start, source_size) = (NeedsGdal::because(why).library()?, source.take_rows(), source.size);
    let options = warp_options(&affine, samples, &place, size);
    let rows = move || {
        let folder = tempfile::tempdir().context("cannot make a temporary folder to warp it in")?;
        write_samples(&folder.path().join("samples.bip"), start()?, source_size, samples)?;
        let description = folder.path().join("samples.vrt");
        std::fs::write(&description, describe(&affine, source_size, samples))?;
        let warped = Dataset::open(library, &description.to_string_lossy())?.warped(&options)?;
        let is_colour = samples == Samples::Colours;
        let pixels = Pixels {
            channels: if is_colour { 4 } else { 1 },
            bits: if is_colour { 8 } else { 32 },
            colour: is_colour,
            ycbcr: false,
            alpha: is_colour,
            no_data: None,
            encoding: is_colour.then_some(Encoding::Colour { white: 255.0 }),
        };
        let mut rows = rows_of(warped, pixels, [false; 2]);
        Ok(Box::new(move |row: &mut [f32]| {
            let _kept_while_read = &folder;
            rows(row)
        }) as Rows)
    };
    Ok(Raster { size, georeference: Some(place), rows: Box::new(rows), ..source })
}

/// Four bytes for each: a float, or red, green, blue and alpha.
fn write_samples(path: &Path, mut rows: Rows, size: USizeVec2, samples: Samples) -> Result<()> {
    let (mut file, mut row) = (BufWriter::new(File::create(path)?), vec![0.0; size.x]);
    let bytes = |&value: &f32| match samples {
        Samples::Heights => value.to_le_bytes(),
        Samples::Colours if value.is_nan() => [0; 4],
        Samples::Colours => ((value as u32) << 8 | 0xff).to_be_bytes(),
    };
    let cannot_write = || format!("cannot write {} (TMPDIR moves it)", path.display());
    for _ in 0..size.y {
        rows(&mut row)?;
        file.write_all(Vec::from_iter(row.iter().map(bytes)).as_flattened()).with_context(cannot_write)?;
    }
    file.flush().with_context(cannot_write)
}

/// That file, as a VRT.
fn describe(affine: &Affine, size: USizeVec2, samples: Samples) -> String {
    let band = |offset: usize, kind: &str, meaning: &str| {
        format!(
            r#"<VRTRasterBand dataType="{kind}" subClass="VRTRawRasterBand">{meaning}
            <SourceFilename relativeToVRT="1">samples.bip</SourceFilename><ByteOrder>LSB</ByteOrder>
            <ImageOffset>{offset}</ImageOffset><PixelOffset>4</PixelOffset><LineOffset>{}</LineOffset>
            </VRTRasterBand>"#,
            4 * size.x
        )
    };
    let bands = match samples {
        Samples::Heights => band(0, "Float32", "<NoDataValue>nan</NoDataValue>"),
        Samples::Colours => (["Red", "Green", "Blue", "Alpha"].iter().enumerate())
            .map(|(offset, name)| band(offset, "Byte", &format!("<ColorInterp>{name}</ColorInterp>")))
            .collect(),
    };
    let [[xx, xy], [yx, yy], [x, y]] = affine.to_map.to_cols_array_2d();
    format!(
        r#"<VRTDataset rasterXSize="{}" rasterYSize="{}"><GeoTransform>{x},{xx},{yx},{y},{xy},{yy}</GeoTransform>
        {bands}</VRTDataset>"#,
        size.x, size.y
    )
}

/// As `gdalwarp` takes them.
fn warp_options(source: &Affine, samples: Samples, place: &Georeference, size: USizeVec2) -> Vec<String> {
    let [north_west, south_east] = [DVec2::ZERO, size.as_dvec2()].map(|corner| place.at(corner - 0.5));
    let (west, south, east, north) = (north_west.x, south_east.y, south_east.x, north_west.y);
    // The target is never coarser. Left to guess that from each chunk, GDAL would blur some of them.
    let plain = format!(
        "-of VRT -r bilinear -wo XSCALE=1 -wo YSCALE=1 -et 0.01 -te {west} {south} {east} {north} -ts {} {} {}",
        size.x,
        size.y,
        if samples == Samples::Colours { "-dstalpha" } else { "-dstnodata nan" }
    );
    let mut options = Vec::from_iter(plain.split(' ').map(String::from));
    if let (false, Some(from), Some(to)) = (source.is_on(&place.crs), &source.crs.system, &place.crs.system) {
        options.extend(["-s_srs", &from.definition, "-t_srs", &to.definition].map(String::from));
    }
    options
}
