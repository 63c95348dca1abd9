//! A command buffer with its pool and fence: begin, record, submit, wait.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::image::ImageRef;
use super::{Gpu, Usage};

pub struct Commands {
    pub(super) gpu: Arc<Gpu>,
    pub(super) pool: vk::CommandPool,
    pub(super) raw: vk::CommandBuffer,
    fence: vk::Fence,
    pending: bool,
    queue: usize,
    /// Signalled by an upload that the next submission's compute shaders read.
    pub(super) uploaded: Option<vk::Semaphore>,
}

#[derive(Clone, Copy)]
pub enum Depth<'a> {
    /// Cleared to zero, then written.
    Fresh(&'a ImageRef),
    /// The same for one of the squares that it has side by side. The others stay.
    FreshSquare(&'a ImageRef, u32),
    /// Tested against and written.
    Kept(&'a ImageRef),
    ReadOnly(&'a ImageRef),
}

#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    pub color: Option<(&'a ImageRef, vk::AttachmentLoadOp)>,
    pub depth: Option<Depth<'a>>,
}

/// The semaphores that tie a submission to a swapchain image, or to the reader of an upload.
#[derive(Clone, Copy)]
pub struct PresentSync {
    pub(super) acquired: Option<vk::Semaphore>,
    pub(super) rendered: Option<vk::Semaphore>,
}

impl PresentSync {
    /// For one of several submissions that draw to the image.
    pub fn part(self, first: bool, last: bool) -> Self {
        Self { acquired: self.acquired.filter(|_| first), rendered: self.rendered.filter(|_| last) }
    }
}

impl Commands {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::on(gpu, 0)
    }

    /// For compute shaders and copies that run beside the frames, if the device has a queue for that.
    pub fn beside_frames(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::on(gpu, gpu.compute_queue)
    }

    pub(super) fn on(gpu: &Arc<Gpu>, queue: usize) -> Result<Self> {
        let device = &gpu.raw;
        let mut commands = Self {
            gpu: gpu.clone(),
            pool: Default::default(),
            raw: Default::default(),
            fence: Default::default(),
            pending: false,
            queue,
            uploaded: None,
        };
        // SAFETY: plain creation; `drop` accepts whichever handles are still null.
        unsafe {
            commands.pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queues[queue].family),
                None,
            )?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(commands.pool).command_buffer_count(1);
            commands.raw = device.allocate_command_buffers(&info)?[0];
            commands.fence = device.create_fence(&Default::default(), None)?;
        }
        Ok(commands)
    }

    /// Records, submits and waits: for setting up and reading back, never for a frame.
    pub fn run(gpu: &Arc<Gpu>, record: impl FnOnce(&Self)) -> Result<()> {
        gpu.count_stall().idle_waits += 1;
        let mut commands = Self::new(gpu)?;
        commands.begin()?;
        record(&commands);
        commands.submit(None)?;
        commands.wait()
    }

    /// Returns once the last submission has finished.
    pub fn wait(&mut self) -> Result<()> {
        if std::mem::take(&mut self.pending) {
            // SAFETY: the fence was submitted, and is reset only once signalled.
            unsafe {
                self.gpu.raw.wait_for_fences(&[self.fence], true, u64::MAX).context("waiting for the GPU")?;
                self.gpu.raw.reset_fences(&[self.fence])?;
            }
        }
        Ok(())
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn has_finished(&self) -> Result<bool> {
        // SAFETY: the fence is alive.
        Ok(!self.pending || unsafe { self.gpu.raw.get_fence_status(self.fence) }.context("waiting for the GPU")?)
    }

    pub fn begin(&mut self) -> Result<()> {
        self.wait()?;
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: nothing from the pool is pending.
        unsafe {
            self.gpu.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            Ok(self.gpu.raw.begin_command_buffer(self.raw, &info)?)
        }
    }

    pub fn submit(&mut self, sync: Option<PresentSync>) -> Result<()> {
        let at = |semaphore, stage| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);
        // Only the copy to the window waits for it, so vsync does not show in the passes' times.
        let wait = sync.and_then(|sync| Some(at(sync.acquired?, vk::PipelineStageFlags2::BLIT)));
        let wait = Vec::from_iter(
            wait.into_iter()
                .chain(self.uploaded.take().map(|copied| at(copied, vk::PipelineStageFlags2::COMPUTE_SHADER))),
        );
        let signal = sync.and_then(|sync| Some(at(sync.rendered?, vk::PipelineStageFlags2::ALL_COMMANDS)));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.raw)];
        let submit = vk::SubmitInfo2::default()
            .command_buffer_infos(&buffers)
            .wait_semaphore_infos(&wait)
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: recording has begun, the fence is unsignalled and the queue is locked.
        unsafe {
            self.gpu.raw.end_command_buffer(self.raw)?;
            self.gpu
                .raw
                .queue_submit2(*self.gpu.queues[self.queue].lock(), &[submit], self.fence)
                .context("submitting to the GPU")?;
        }
        self.pending = true;
        Ok(())
    }

    /// Runs `draw` with these attachments, and a viewport that covers them.
    pub fn render<T>(&self, attachments: Attachments, draw: impl FnOnce() -> T) -> T {
        use vk::{AttachmentLoadOp as Load, AttachmentStoreOp as Store};
        let color = attachments.color.map(|(image, load)| (image, Usage::COLOR_TARGET, load, Store::STORE));
        let depth = attachments.depth.map(|depth| match depth {
            Depth::Fresh(image) | Depth::FreshSquare(image, _) => {
                (image, Usage::DEPTH_TARGET, Load::CLEAR, Store::STORE)
            }
            Depth::Kept(image) => (image, Usage::DEPTH_TARGET, Load::LOAD, Store::STORE),
            Depth::ReadOnly(image) => (image, Usage::DEPTH_READ, Load::LOAD, Store::NONE),
        });
        let size = color.or(depth).map(|(image, ..)| image.size).unwrap_or_default();
        let [color, depth] = [color, depth].map(|attachment| {
            attachment.map(|(image, usage, load, store)| {
                vk::RenderingAttachmentInfo::default()
                    .image_view(image.view)
                    .image_layout(usage.layout)
                    .load_op(load)
                    .store_op(store)
            })
        });
        let (left, width) = match attachments.depth {
            Some(Depth::FreshSquare(_, index)) => (index * size.y, size.y),
            _ => (0, size.x),
        };
        let area = vk::Rect2D {
            offset: vk::Offset2D { x: left as i32, y: 0 },
            extent: vk::Extent2D { width, height: size.y },
        };
        let mut info =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(color.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport::default().x(left as f32).width(width as f32).height(size.y as f32).max_depth(1.0);
        // SAFETY: the commands are being recorded, and the images outlive them.
        unsafe {
            self.gpu.raw.cmd_begin_rendering(self.raw, &info);
            self.gpu.raw.cmd_set_viewport(self.raw, 0, &[viewport]);
            self.gpu.raw.cmd_set_scissor(self.raw, 0, &[area]);
        }
        let result = draw();
        // SAFETY: rendering began above.
        unsafe { self.gpu.raw.cmd_end_rendering(self.raw) };
        result
    }

    /// Fills a colour image with zeros, and leaves it ready for `next`.
    pub fn clear(&self, image: &ImageRef, next: Usage) {
        self.transition(image, Usage::NOTHING, Usage::COPY_TO);
        // SAFETY: the commands are being recorded, and the image outlives them.
        unsafe {
            self.gpu.raw.cmd_clear_color_image(
                self.raw,
                image.raw,
                Usage::COPY_TO.layout,
                &Default::default(),
                &[image.range()],
            )
        };
        self.transition(image, Usage::COPY_TO, next);
    }

    /// Copies some columns of an image to one of the same size, converting the format.
    pub fn blit(&self, from: &ImageRef, to: &ImageRef, columns: Range<u32>) {
        let corners = [
            vk::Offset3D { x: columns.start as i32, y: 0, z: 0 },
            vk::Offset3D { x: columns.end as i32, y: to.size.y as i32, z: 1 },
        ];
        let region = [vk::ImageBlit {
            src_subresource: from.mip(0),
            src_offsets: corners,
            dst_subresource: to.mip(0),
            dst_offsets: corners,
        }];
        let (source, target) = (Usage::COPY_FROM.layout, Usage::COPY_TO.layout);
        // SAFETY: the commands are being recorded, and the images outlive them.
        unsafe {
            self.gpu.raw.cmd_blit_image(self.raw, from.raw, source, to.raw, target, &region, vk::Filter::NEAREST)
        };
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // A failed wait means a lost device, whose objects may be destroyed regardless.
        let _ = self.wait();
        // SAFETY: nothing is pending.
        unsafe {
            self.gpu.raw.destroy_fence(self.fence, None);
            self.gpu.raw.destroy_command_pool(self.pool, None);
        }
    }
}
