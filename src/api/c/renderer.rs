//! `orogen_renderer_*`.

use std::ffi::{CStr, CString, c_char};

use ash::vk;
use rustc_hash::FxHashMap;

use super::arguments::{Growable, check_handle, create, destroy, mutable, output, reference, text, write_list};
use super::land::OrogenLand;
use super::panics::{Poisonable, WorkerUse};
use super::requirements::{GetInstanceProcAddr, OrogenRequirements, load_instance, read_requirements};
use super::result::{Code, OK, Result, c_string, call};
use super::settings::OrogenSettings;
use super::view::{OrogenView, read_views};
use super::warning::OrogenWarning;
use crate::api::Settings;
use crate::api::embed::Renderer;

#[repr(C)]
pub struct OrogenPassTime {
    pub name: *const c_char,
    pub milliseconds: f64,
}

pub type OrogenRenderer = Poisonable<State>;

pub struct State {
    renderer: Renderer,
    /// The land's. They stand in for those that an older host does not know.
    defaults: OrogenSettings,
    settings: Settings,
    /// The last that the host has asked for.
    value: CString,
    strings: Strings,
    _workers: WorkerUse,
}

impl State {
    fn take(&mut self, settings: Settings) -> Result<Code> {
        self.renderer.set_settings(&settings)?;
        self.settings = settings;
        Ok(OK)
    }
}

/// Those that the host has been given. A renderer has only a few names and warnings, so all are kept.
#[derive(Default)]
struct Strings(FxHashMap<String, CString>);

impl Strings {
    fn keep(&mut self, text: &str) -> &CStr {
        self.0.entry(text.into()).or_insert_with(|| c_string(text))
    }
}

/// # Safety
///
/// It is null, or a live renderer that no other thread is using.
unsafe fn call_on(renderer: *mut OrogenRenderer, body: impl FnOnce(&mut State) -> Result<Code>) -> Code {
    // SAFETY: the caller's promise.
    call(|| unsafe { mutable(renderer, "renderer") }?.with(body))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_create(
    land: *const OrogenLand,
    get_instance_proc_addr: GetInstanceProcAddr,
    instance: vk::Instance,
    device: vk::Device,
    enabled: *const OrogenRequirements,
    frames_in_flight: u32,
    renderer: *mut *mut OrogenRenderer,
) -> Code {
    let make = || {
        check_handle(device, "device")?;
        // SAFETY: the pointers are as the header asks.
        let (land, enabled) = unsafe { (&reference(land, "land")?.land, read_requirements(enabled, "enabled")?) };
        // SAFETY: the header asks of the handles what `Renderer::new` does.
        let renderer = unsafe {
            let (entry, instance) = load_instance(get_instance_proc_addr, instance)?;
            let device = ash::Device::load(instance.fp_v1_0(), device);
            Renderer::new(land, &entry, &instance, &device, &enabled, frames_in_flight as usize)?
        };
        let (settings, (value, strings)) = (land.settings(), Default::default());
        let defaults = OrogenSettings::of(settings);
        Ok(Poisonable::new(State { renderer, defaults, settings, value, strings, _workers: WorkerUse::begin() }))
    };
    // SAFETY: the pointer is as the header asks.
    call(|| unsafe { create(renderer, "renderer", make) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_destroy(renderer: *mut OrogenRenderer) {
    // SAFETY: the pointer is as the header asks, and the GPU has finished.
    call(|| unsafe { destroy(renderer) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_set_settings(
    renderer: *mut OrogenRenderer,
    settings: *const OrogenSettings,
) -> Code {
    // SAFETY: the pointers are as the header asks.
    unsafe {
        call_on(renderer, |state| state.take(state.defaults.overlaid_with(settings, "settings")?.over(state.settings)?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_set(
    renderer: *mut OrogenRenderer,
    key: *const c_char,
    value: *const c_char,
) -> Code {
    // SAFETY: the pointers are as the header asks.
    unsafe {
        call_on(renderer, |state| {
            let mut settings = state.settings;
            settings.set(text(key, "key")?, text(value, "value")?)?;
            state.take(settings)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_get(
    renderer: *mut OrogenRenderer,
    key: *const c_char,
    value: *mut *const c_char,
) -> Code {
    // SAFETY: the pointers are as the header asks.
    unsafe {
        call_on(renderer, |state| {
            let value = output(value, "value")?;
            state.value = c_string(&state.settings.get(text(key, "key")?)?);
            value.write(state.value.as_ptr());
            Ok(OK)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_set_eager(renderer: *mut OrogenRenderer, eager: vk::Bool32) -> Code {
    // SAFETY: the pointer is as the header asks.
    unsafe {
        call_on(renderer, |state| {
            state.renderer.set_eager(eager != vk::FALSE);
            Ok(OK)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_update(
    renderer: *mut OrogenRenderer,
    commands: vk::CommandBuffer,
    views: *const OrogenView,
    view_count: u32,
    seconds: f64,
) -> Code {
    // SAFETY: the pointers are as the header asks, and it asks of the frames what `Renderer::update` does.
    unsafe {
        call_on(renderer, |state| {
            state.renderer.end_frame();
            state.renderer.update(commands, &read_views(views, view_count)?, seconds)?;
            Ok(OK)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_draw(
    renderer: *mut OrogenRenderer,
    commands: vk::CommandBuffer,
    view: u32,
    color: vk::ImageView,
    depth: vk::ImageView,
) -> Code {
    // SAFETY: the pointer is as the header asks, and it asks of the handles what `Renderer::draw` does.
    unsafe {
        call_on(renderer, |state| {
            state.renderer.draw(commands, view as usize, color, depth)?;
            Ok(OK)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_frames_finished(renderer: *mut OrogenRenderer) -> Code {
    // SAFETY: the pointer is as the header asks, and the GPU has finished.
    unsafe {
        call_on(renderer, |state| {
            state.renderer.frames_finished()?;
            Ok(OK)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_is_loading(renderer: *mut OrogenRenderer, loading: *mut vk::Bool32) -> Code {
    // SAFETY: the pointers are as the header asks.
    unsafe {
        call_on(renderer, |state| {
            output(loading, "loading")?.write(state.renderer.is_loading().into());
            Ok(OK)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_pass_times(
    renderer: *mut OrogenRenderer,
    times: *mut OrogenPassTime,
    capacity: usize,
    count: *mut usize,
) -> Code {
    // SAFETY: the pointers are as the header asks.
    unsafe {
        call_on(renderer, |State { renderer, strings, .. }| {
            let mut all = Vec::new();
            for pass in renderer.pass_times() {
                all.push(OrogenPassTime { name: strings.keep(pass.name).as_ptr(), milliseconds: pass.milliseconds });
            }
            write_list(all, times, capacity, count)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_warnings(
    renderer: *mut OrogenRenderer,
    warnings: *mut OrogenWarning,
    capacity: usize,
    count: *mut usize,
) -> Code {
    // SAFETY: the pointers are as the header asks.
    unsafe {
        call_on(renderer, |State { renderer, strings, .. }| {
            let warning = renderer.warning();
            let warning = warning.map(|warning| OrogenWarning::new(warning.kind, strings.keep(&warning.message)));
            write_list(Vec::from_iter(warning), warnings, capacity, count)
        })
    }
}
