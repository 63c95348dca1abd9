//! A table in the device's memory, of which only what has changed crosses the bus.

use anyhow::Result;

use super::{Buffer, Commands, Usage};
use crate::base::SparseTable;

const ROW_BYTES: usize = SparseTable::ROW_WORDS * size_of::<u32>();

#[derive(Default)]
pub struct Mirror {
    buffer: Option<Buffer>,
    /// What it holds, once all the commands so far have run.
    held: SparseTable,
}

impl Mirror {
    /// The buffer, with the table in it for later commands. Earlier ones still read what it held.
    pub fn update(&mut self, commands: &Commands, name: &str, table: &SparseTable) -> Result<Buffer> {
        let Some(buffer) = self.buffer.clone() else {
            let buffer = Buffer::holding(commands, name, table.words())?;
            *self = Self { buffer: Some(buffer.clone()), held: table.clone() };
            return Ok(buffer);
        };
        let rows = self.held.copy_from(table);
        if rows.is_empty() {
            return Ok(buffer);
        }
        let staged = commands.stage(&Vec::from_iter(rows.iter().flat_map(|&row| table.row(row)).copied()))?;
        let region = |(index, row): (usize, usize)| (index * ROW_BYTES, row * ROW_BYTES..(row + 1) * ROW_BYTES);
        commands.barrier(Usage::DRAWN.or(Usage::COPY_TO), Usage::COPY_TO);
        commands.copy(&staged, &buffer, rows.into_iter().enumerate().map(region));
        commands.barrier(Usage::COPY_TO, Usage::DRAWN);
        Ok(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Queue;
    use crate::testing::{Random, gpu};

    #[test]
    fn each_frame_in_flight_reads_its_own_table() {
        let (gpu, mut random) = (gpu!(), Random(0));
        let mut queue = Queue::for_frames(&gpu, 3).unwrap();
        let (mut mirror, mut table, mut frames) = (Mirror::default(), SparseTable::new(1024), Vec::new());
        for frame in 0..12 {
            if frame % 5 == 0 {
                table.clear();
            }
            for _ in 0..frame % 4 * 5 {
                table.set(random.between(0.0, 1024.0) as usize, frame);
            }
            let commands = queue.begin().unwrap();
            let buffer = mirror.update(&commands, "table", &table).unwrap();
            frames.push((commands.read_back::<u32>(&buffer, 1024, Usage::COPY_TO).unwrap(), table.words().to_vec()));
            queue.submit(commands).unwrap();
        }
        queue.wait().unwrap();
        for (read, written) in frames {
            assert_eq!(read.get(), Some(&written[..]));
        }
        gpu.instance.check_validation().unwrap();
    }
}
