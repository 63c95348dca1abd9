//! Submitting, on a device of our own: begin, record, submit, and learn what has finished.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use ash::vk::{self, PipelineStageFlags2 as Stage};

use super::device::lock;
use super::transient::Recycler;
use super::{Commands, Gpu, Transients};

pub struct Semaphore {
    gpu: Arc<Gpu>,
    pub(super) raw: vk::Semaphore,
}

impl Semaphore {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        // SAFETY: plain creation.
        Ok(Self { gpu: gpu.clone(), raw: unsafe { gpu.raw.create_semaphore(&Default::default(), None) }? })
    }

    fn at(&self, stage: Stage) -> vk::SemaphoreSubmitInfo<'static> {
        vk::SemaphoreSubmitInfo::default().semaphore(self.raw).stage_mask(stage)
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: submissions keep the semaphores that they use.
        unsafe { self.gpu.raw.destroy_semaphore(self.raw, None) };
    }
}

/// Those that tie a submission to a swapchain's image.
#[derive(Default)]
pub struct Semaphores {
    pub(super) wait: Option<Arc<Semaphore>>,
    pub(super) signal: Option<Arc<Semaphore>>,
}

/// With a pool and a fence to itself.
pub(super) struct CommandBuffer {
    gpu: Arc<Gpu>,
    /// An index into the device's queues.
    queue: usize,
    pub pool: vk::CommandPool,
    raw: vk::CommandBuffer,
    fence: vk::Fence,
}

impl CommandBuffer {
    pub fn new(gpu: &Arc<Gpu>, queue: usize) -> Result<Self> {
        let (device, family) = (&gpu.raw, gpu.own_queues()?.all[queue].family);
        let (pool, raw, fence) = Default::default();
        let mut buffer = Self { gpu: gpu.clone(), queue, pool, raw, fence };
        // SAFETY: plain creation; `drop` accepts whichever handles are still null.
        unsafe {
            buffer.pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(buffer.pool).command_buffer_count(1);
            buffer.raw = device.allocate_command_buffers(&info)?[0];
            buffer.fence = device.create_fence(&Default::default(), None)?;
        }
        Ok(buffer)
    }

    /// # Safety
    ///
    /// It is not pending.
    unsafe fn begin(&self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the caller's promise.
        unsafe {
            self.gpu.raw.reset_fences(&[self.fence])?;
            self.gpu.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            Ok(self.gpu.raw.begin_command_buffer(self.raw, &info)?)
        }
    }

    /// Ends the recording, and submits it.
    fn submit(
        &self,
        wait: &[vk::SemaphoreSubmitInfo],
        signal: &[vk::SemaphoreSubmitInfo],
        fence: vk::Fence,
    ) -> Result<()> {
        let (device, queue) = (&self.gpu.raw, &self.gpu.own_queues()?.all[self.queue]);
        queue.submissions.fetch_add(1, Relaxed);
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.raw)];
        let submit = vk::SubmitInfo2::default()
            .command_buffer_infos(&buffers)
            .wait_semaphore_infos(wait)
            .signal_semaphore_infos(signal);
        // SAFETY: recording has begun, any fence is unsignalled, and the queue is locked.
        unsafe {
            device.end_command_buffer(self.raw)?;
            device.queue_submit2(*lock(&queue.raw), &[submit], fence).context("submitting to the GPU")
        }
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        // SAFETY: a queue keeps the buffers that are pending.
        unsafe {
            self.gpu.raw.destroy_fence(self.fence, None);
            self.gpu.raw.destroy_command_pool(self.pool, None);
        }
    }
}

impl Commands {
    /// What is recorded from here on goes into a submission of its own, so that none takes too long. It does nothing
    /// in a host's commands.
    pub fn split(&self) -> Result<()> {
        self.outside_rendering();
        assert!(!self.counting.get(), "a query cannot span submissions");
        let Some(queue) = self.own.borrow().last().map(|buffer| buffer.queue) else { return Ok(()) };
        let next = CommandBuffer::new(&self.gpu, queue)?;
        // SAFETY: it is new.
        unsafe { next.begin() }?;
        // Vulkan lets a label span command buffers, but older Mesa corrupts its memory if one does.
        let labels = Vec::from_iter(std::iter::from_fn(|| self.end_label()));
        self.raw.set(next.raw);
        labels.into_iter().rev().for_each(|name| self.begin_label(name));
        self.bound.set(None);
        self.index_count.set(0);
        self.own.borrow_mut().push(next.into());
        Ok(())
    }
}

pub struct Queue {
    transients: Arc<Transients>,
    index: usize,
    buffers: Recycler<CommandBuffer>,
    transfer_buffers: Recycler<CommandBuffer>,
    semaphores: Recycler<Semaphore>,
    /// Oldest first, each with its fence.
    pending: VecDeque<(Commands, vk::Fence)>,
    most_pending: usize,
}

impl Queue {
    /// The one that draws.
    pub fn for_frames(gpu: &Arc<Gpu>, frames_in_flight: usize) -> Result<Self> {
        Ok(Self::new(Transients::new(gpu, frames_in_flight)?, 0, frames_in_flight))
    }

    /// For compute shaders that run beside the frames. `None` on a host's device.
    pub fn beside_frames(gpu: &Arc<Gpu>) -> Result<Option<Self>> {
        let Some(queues) = &gpu.queues else { return Ok(None) };
        Ok(Some(Self::new(Transients::new(gpu, 0)?, queues.compute, 1)))
    }

    fn new(transients: Arc<Transients>, index: usize, most_pending: usize) -> Self {
        let (buffers, transfer_buffers, semaphores, pending) = Default::default();
        Self { transients, index, buffers, transfer_buffers, semaphores, pending, most_pending }
    }

    /// First waits for the oldest submission, if no more may be in flight.
    pub fn begin(&mut self) -> Result<Commands> {
        while self.pending.len() >= self.most_pending {
            self.wait_for_oldest()?;
        }
        self.begin_on(self.index, &self.buffers)
    }

    fn begin_on(&self, queue: usize, buffers: &Recycler<CommandBuffer>) -> Result<Commands> {
        let gpu = &self.transients.gpu;
        let buffer = buffers.take(|| CommandBuffer::new(gpu, queue))?;
        // SAFETY: nothing else holds the buffer, so it is not pending. `submit` keeps the commands until they finish.
        let commands = unsafe {
            buffer.begin()?;
            Commands::borrowed(&self.transients, buffer.raw)
        };
        commands.own.borrow_mut().push(buffer);
        Ok(commands)
    }

    pub fn submit(&mut self, commands: Commands) -> Result<()> {
        self.submit_with(commands, Semaphores::default())
    }

    pub fn submit_with(&mut self, commands: Commands, semaphores: Semaphores) -> Result<()> {
        assert!(Arc::ptr_eq(&commands.transients, &self.transients), "the commands began on another queue");
        commands.conclude();
        let buffers = commands.own.borrow().clone();
        let (last, earlier) = buffers.split_last().expect("they began here");
        let (mut wait, mut signal) = (Vec::new(), Vec::new());
        if let Some(acquired) = semaphores.wait {
            // The first timestamp waits too, so vsync does not show in the passes' times.
            wait.push(acquired.at(Stage::ALL_COMMANDS));
            commands.keep(acquired);
        }
        if let Some(rendered) = semaphores.signal {
            signal.push(rendered.at(Stage::ALL_COMMANDS));
            commands.keep(rendered);
        }
        if !commands.transfers.borrow().is_empty() {
            wait.push(self.submit_transfers(&commands)?);
        }
        // A wait holds for all later submissions too, and a signal or a fence for all earlier ones.
        let submitted = earlier
            .iter()
            .try_for_each(|buffer| buffer.submit(&std::mem::take(&mut wait), &[], vk::Fence::null()))
            .and_then(|()| last.submit(&wait, &signal, last.fence));
        if let Err(error) = submitted {
            // A part may be running.
            let _ = commands.gpu.wait_idle();
            return Err(error);
        }
        self.pending.push_back((commands, last.fence));
        Ok(())
    }

    /// Returns what the `reader` of the copies must wait for. It keeps all that they use.
    fn submit_transfers(&self, reader: &Commands) -> Result<vk::SemaphoreSubmitInfo<'static>> {
        let copies = self.begin_on(reader.gpu.own_queues()?.transfer, &self.transfer_buffers)?;
        for [staging, target] in reader.transfers.borrow().iter() {
            copies.copy(staging, target, [(0, 0..target.size())]);
        }
        let buffer = copies.own.borrow()[0].clone();
        let copied = self.semaphores.take(|| Semaphore::new(&reader.gpu))?;
        buffer.submit(&[], &[copied.at(Stage::ALL_COMMANDS)], vk::Fence::null())?;
        reader.keep(buffer);
        reader.keep(copied.clone());
        Ok(copied.at(Stage::COMPUTE_SHADER))
    }

    fn wait_for_oldest(&mut self) -> Result<()> {
        let Some(&(_, fence)) = self.pending.front() else { return Ok(()) };
        // SAFETY: the fence was submitted. Once it is signalled, the GPU has finished the commands.
        unsafe {
            self.transients.gpu.raw.wait_for_fences(&[fence], true, u64::MAX).context("waiting for the GPU")?;
            self.pending.pop_front().expect("there is one").0.finished();
        }
        Ok(())
    }

    /// Learns what has finished, without waiting.
    pub fn poll(&mut self) -> Result<()> {
        while let Some(&(_, fence)) = self.pending.front()
            // SAFETY: the fence is alive.
            && unsafe { self.transients.gpu.raw.get_fence_status(fence) }.context("waiting for the GPU")?
        {
            self.wait_for_oldest()?;
        }
        Ok(())
    }

    /// Returns once all that was submitted has finished.
    pub fn wait(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            self.wait_for_oldest()?;
        }
        Ok(())
    }

    /// Records, submits and waits: for reading back, never for a frame.
    pub fn run<T>(&mut self, record: impl FnOnce(&Commands) -> Result<T>) -> Result<T> {
        self.transients.gpu.count_stall().idle_waits += 1;
        let commands = self.begin()?;
        let result = record(&commands)?;
        self.submit(commands)?;
        self.wait()?;
        Ok(result)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // A failed wait means a lost device, whose objects may be destroyed regardless.
        let _ = self.wait();
    }
}
