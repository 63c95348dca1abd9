//! Turns every spelling of "no data" into NaN.

use std::sync::atomic::Ordering::Relaxed;

use super::{Raster, ReadOptions, Rows, Stored};
use crate::base::choice;

choice! {
    /// Which samples are voids, and what becomes of them.
    Voids {
        /// Stray markers are voids too, and a void on a coast is sea
        Auto = "auto",
        /// Only the declared value, or else -9999 and -32767. All are filled with smooth ground
        Plain = "plain",
    }
}

/// What programs write for no data, and lose the declaration of when files are merged or converted.
const CUSTOMARY: [f32; 8] = [-999.0, -9999.0, -10_000.0, 9999.0, 32_767.0, 65_535.0, 99_999.0, 999_999.0];

/// No ground on the Earth lies so low in metres, and none anywhere so high in any unit.
fn is_implausible(value: f32) -> bool {
    value < -11_100.0 || value.abs() > 1e9
}

/// Makes voids of the runs of a marker that stand out from the ground at both their ends, and counts their samples.
/// On a sea floor at that very depth, the value is a height like its neighbours.
fn void_strays(row: &mut [f32], is_marker: impl Fn(f32) -> bool) -> u64 {
    let (mut start, mut count) = (0, 0);
    while let Some(skipped) = row[start..].iter().position(|&value| is_marker(value)) {
        start += skipped;
        let marker = row[start];
        let end = start + row[start..].iter().take_while(|&&value| value == marker).count();
        let ends = [start.checked_sub(1), Some(end)].map(|index| row.get(index?).copied());
        let continues = |ground: f32| (ground - marker).abs() < (0.3 * marker.abs()).max(900.0);
        if !ends.into_iter().flatten().any(continues) {
            row[start..end].fill(f32::NAN);
            count += (end - start) as u64;
        }
        start = end;
    }
    count
}

/// Of the values that are numbers.
fn range(row: &[f32]) -> [f32; 2] {
    // In lanes, which the compiler can keep in vector registers.
    let (mut low, mut high) = ([f32::MAX; 8], [f32::MIN; 8]);
    let mut cover = |values: &[f32]| {
        for ((low, high), &value) in low.iter_mut().zip(&mut high).zip(values) {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
    };
    let (eights, rest) = row.as_chunks::<8>();
    eights.iter().for_each(|eight| cover(eight));
    cover(rest);
    [low.into_iter().fold(f32::MAX, f32::min), high.into_iter().fold(f32::MIN, f32::max)]
}

pub fn mark(mut raster: Raster, options: &ReadOptions) -> Raster {
    let mut declared = Vec::from_iter(options.no_data.map(|value| value as f32).into_iter().chain(raster.no_data));
    if declared.is_empty() && raster.stored == Stored::Unitless {
        // In a picture of heights, any number may be meant.
        return raster;
    }
    if declared.is_empty() {
        declared.push(-32_767.0);
        declared.extend((options.voids == Voids::Plain).then_some(-9999.0));
    }
    declared.push(-32_768.0);
    let has_strays = options.voids == Voids::Auto && raster.stored != Stored::Unitless;
    let is_surveyed = raster.georeference.is_some();

    let (start, strays) = (raster.take_rows(), raster.strays.clone());
    let rows = move || {
        let mut rows = start()?;
        Ok(Box::new(move |row: &mut [f32]| {
            rows(row)?;
            let [low, high] = range(row);
            let may_hold = |value: &&f32| (low..=high).contains(*value);
            for &marker in declared.iter().filter(may_hold) {
                row.iter_mut().for_each(|value| *value = if *value == marker { f32::NAN } else { *value });
            }
            if low < -1e30 || high > 1e30 {
                row.iter_mut().for_each(|value| *value = if value.abs() > 1e30 { f32::NAN } else { *value });
            }
            if has_strays {
                let mut count = 0;
                if is_surveyed && (is_implausible(low) || is_implausible(high)) {
                    count += void_strays(row, is_implausible);
                }
                // Generated land may have any cliff, so only the negative markers count there.
                for &marker in CUSTOMARY.iter().filter(may_hold).filter(|&&marker| is_surveyed || marker <= -9999.0) {
                    count += void_strays(row, |value| value == marker);
                }
                strays.fetch_add(count, Relaxed);
            }
            Ok(())
        }) as Rows)
    };
    Raster { rows: Box::new(rows), ..raster }
}
