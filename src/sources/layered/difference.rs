//! Turns a finer sheet's rows into their differences from the ground under them.
//!
//! Within a margin of the sheet's valid samples the difference is left a void, and further out it is zero. Filling the
//! voids then fades the one into the other. So the sheet's own heights stay exactly as they were measured, and its
//! gaps show the coarser ground.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use glam::{DVec2, USizeVec2};

use crate::base::Region;
use crate::formats::{Georeference, Raster, Rows, Sheet};
use crate::sources::Grid;

/// The margin is two of the coarser samples wide, within these numbers of the sheet's own.
const MARGIN: [f64; 2] = [8.0, 128.0];
/// Rings of zeros around it, so that even a cubic is zero at the edge.
const RINGS: usize = 3;

/// The columns or rows of a grid that lie within a region of its map.
fn samples_within(place: &Georeference, region: Region) -> [USizeVec2; 2] {
    let [one, other] = [region.low, region.high].map(|corner| place.sample_at(corner));
    [one.min(other).ceil(), one.max(other).floor() + 1.0].map(|sample| sample.as_usizevec2())
}

/// Marks every column that is within `reach` of one that is marked.
fn widen(marked: &[bool], reach: usize) -> Vec<bool> {
    let mut before = vec![0];
    before.extend(
        marked.iter().scan(0, |count, &is_marked| Some(*count + usize::from(is_marked)).inspect(|sum| *count = *sum)),
    );
    (0..marked.len()).map(|x| before[(x + reach + 1).min(marked.len())] > before[x.saturating_sub(reach)]).collect()
}

/// An earlier sheet's tile, whose own heights a margin as wide as the base needs must not change.
struct Spared {
    samples: [USizeVec2; 2],
    /// If it is coarser, it still bends within two of its own cells.
    except: Option<[USizeVec2; 2]>,
}

fn holds([first, end]: [USizeVec2; 2], sample: USizeVec2) -> bool {
    first.cmple(sample).all() && sample.cmplt(end).all()
}

struct Differences {
    rows: Rows,
    own_size: USizeVec2,
    margin: usize,
    /// Of the sheet with its margin and rings.
    place: Georeference,
    under: Vec<Arc<Grid>>,
    sea_level: Option<f32>,
    spared: Vec<Spared>,
    /// The sheet's rows from the next on, as far as a margin reaches.
    ahead: VecDeque<Vec<f32>>,
    next: usize,
    /// For each column, the last row with a height that has been read.
    last_valid: Vec<Option<usize>>,
    range: Arc<Mutex<[f32; 2]>>,
}

impl Differences {
    fn read_ahead(&mut self) -> Result<()> {
        let border = self.margin + RINGS;
        while self.ahead.len() <= self.margin {
            let (number, mut row) = (self.next + self.ahead.len(), vec![f32::NAN; self.last_valid.len()]);
            if (border..border + self.own_size.y).contains(&number) {
                (self.rows)(&mut row[border..][..self.own_size.x])?;
            }
            let mut range = self.range.lock().unwrap_or_else(PoisonError::into_inner);
            for (last, &height) in self.last_valid.iter_mut().zip(&row).filter(|(_, height)| !height.is_nan()) {
                (*last, *range) = (Some(number), [range[0].min(height), range[1].max(height)]);
            }
            self.ahead.push_back(row);
        }
        Ok(())
    }

    fn fill(&mut self, row: &mut [f32]) -> Result<()> {
        self.read_ahead()?;
        let (own, number) = (self.ahead.pop_front().expect("it was just read"), self.next);
        self.next += 1;
        let is_near =
            Vec::from_iter(self.last_valid.iter().map(|last| last.is_some_and(|last| last + self.margin >= number)));
        let mut is_in_margin = widen(&is_near, self.margin);
        for &Spared { samples: [first, end], except } in
            self.spared.iter().filter(|it| (it.samples[0].y..it.samples[1].y).contains(&number))
        {
            for (x, is_in_margin) in is_in_margin.iter_mut().enumerate().take(end.x).skip(first.x) {
                *is_in_margin &= except.is_some_and(|except| holds(except, USizeVec2::new(x, number)));
            }
        }

        let start = self.place.at(DVec2::new(0.0, number as f64));
        let mut under = vec![0.0; row.len()];
        for grid in &self.under {
            grid.add_stored_along(start, self.place.step.x, &mut under)?;
        }
        for (x, slot) in row.iter_mut().enumerate() {
            let is_sea = self.sea_level.is_some_and(|level| (under[x] - f64::from(level)).abs() < 0.5);
            let is_kept = own[x].is_nan() && (is_sea || !is_in_margin[x]);
            *slot = if is_kept { 0.0 } else { (f64::from(own[x]) - under[x]) as f32 };
        }
        Ok(())
    }
}

/// `under` starts with the base. All are on one map, and the values stay as the files store them.
pub fn of(Sheet { mut raster, earlier }: Sheet, under: &[Arc<Grid>]) -> Result<Raster> {
    let (own, own_size) = (raster.georeference.clone().context("it lies nowhere")?, raster.size);
    let step_of = |grid: &Arc<Grid>| Some(grid.survey.georeference.as_ref()?.step.max_element());
    let coarser = under.iter().filter(|grid| grid.survey.extent.holds(raster.extent().middle())).filter_map(step_of);
    let coarser = coarser.filter(|&step| step > 1.5 * own.step.max_element()).fold(f64::MAX, f64::min);
    let margin = (2.0 * coarser / own.step.min_element()).clamp(MARGIN[0], MARGIN[1]) as usize;

    let size = own_size + 2 * (margin + RINGS);
    let place = Georeference { first: own.at(DVec2::splat(-((margin + RINGS) as f64))), ..own };
    let reach = raster.extent().grown(place.step.max_element() * (margin + RINGS) as f64);
    let (start, range) = (raster.take_rows(), Arc::new(Mutex::new([f32::MAX, f32::MIN])));
    let spared = earlier.iter().filter(|(region, _)| region.touches(reach)).map(|&(region, step)| Spared {
        samples: samples_within(&place, region),
        except: (step > 0.0).then(|| samples_within(&place, raster.extent().grown(2.0 * step))),
    });
    let (spared, sea_level) = (Vec::from_iter(spared), under[0].stored_sea_level());
    let under = Vec::from_iter(under.iter().filter(|grid| grid.survey.extent.touches(reach)).cloned());
    let (georeference, range_read) = (Some(place.clone()), Some(range.clone()));
    let rows = move || {
        let (ahead, last_valid) = (VecDeque::new(), vec![None; size.x]);
        let mut differences = Differences {
            rows: start()?,
            own_size,
            margin,
            place,
            under,
            sea_level,
            spared,
            ahead,
            next: 0,
            last_valid,
            range,
        };
        Ok(Box::new(move |row: &mut [f32]| differences.fill(row)) as Rows)
    };
    Ok(Raster { size, georeference, range_read, rows: Box::new(rows), ..raster })
}
