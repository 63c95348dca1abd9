//! The one thread on which GDAL reads our files.
//!
//! A file can name others, by URL too, and GDAL would fetch them or run their Python. But its settings and drivers are
//! the whole process's, and a host may use them. So ours hold for this thread alone, and on Linux the kernel refuses it
//! any socket and any program, whichever driver asks.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Sender, channel};

use super::library::Functions;

const SETTINGS: [(&CStr, &CStr); 7] = [
    (c"GDAL_VRT_ENABLE_PYTHON", c"NO"),
    (c"GDAL_MEM_ENABLE_OPEN", c"NO"),
    (c"CPL_ALLOW_VSISTDIN", c"NO"),
    // It would leave files beside the user's.
    (c"CPL_VSIL_GZIP_WRITE_PROPERTIES", c"NO"),
    (c"GTIFF_REPORT_COMPD_CS", c"YES"),
    // A file that is cut off is an error, and not flat ground.
    (c"GDAL_ERROR_ON_LIBJPEG_WARNING", c"YES"),
    (c"RAW_CHECK_FILE_SIZE", c"YES"),
];
/// GDAL's pool of threads is shared too. Ours would not be confined there, and any that we started would be.
const THREAD_COUNTS: [&CStr; 2] = [c"GDAL_NUM_THREADS", c"VRT_NUM_THREADS"];

type Job = Box<dyn FnOnce() + Send>;

/// Lets pointers cross to the worker and back.
struct Lent<T>(T);

// SAFETY: it is used only by `Worker::run`, whose caller waits meanwhile. GDAL's handles are tied to no thread.
unsafe impl<T> Send for Lent<T> {}

impl<T> Lent<T> {
    fn take(self) -> T {
        self.0
    }
}

/// For this thread, and any that it starts.
#[cfg(target_os = "linux")]
fn forbid_sockets_and_programs() -> std::io::Result<()> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter};
    let step = |code: u32, k: u32, jf: u8| sock_filter { code: code as u16, jt: 0, jf, k };
    // The first word of what a filter is given is the number of the call.
    let mut steps = vec![step(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    for call in [libc::SYS_socket, libc::SYS_connect, libc::SYS_execve, libc::SYS_execveat, libc::SYS_io_uring_setup] {
        steps.push(step(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 1));
        steps.push(step(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0));
    }
    steps.push(step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0));
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
    // SAFETY: the arguments are those of prctl(2), and the kernel copies the program.
    let has_failed = unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) != 0
            || libc::prctl(libc::PR_SET_SECCOMP, libc::c_ulong::from(libc::SECCOMP_MODE_FILTER), &program) != 0
    };
    if has_failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(not(target_os = "linux"))]
fn forbid_sockets_and_programs() -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

pub struct Worker {
    jobs: Sender<Job>,
    /// Whether the kernel holds it to local files.
    pub is_confined: bool,
}

impl Worker {
    pub fn start(gdal: &Functions) -> std::io::Result<Self> {
        const STACK_BYTES: usize = 16 << 20;
        let (jobs, queue) = channel::<Job>();
        let thread = std::thread::Builder::new().name("orogen-gdal".into()).stack_size(STACK_BYTES);
        thread.spawn(move || queue.into_iter().for_each(|job| job()))?;
        let mut worker = Self { jobs, is_confined: false };
        worker.is_confined = worker.run(|| {
            // SAFETY: the names are C strings, and the handler is GDAL's own.
            unsafe {
                (gdal.CPLPushErrorHandler)(gdal.CPLQuietErrorHandler);
                for (name, value) in SETTINGS.into_iter().chain(THREAD_COUNTS.map(|name| (name, c"1"))) {
                    (gdal.CPLSetThreadLocalConfigOption)(name.as_ptr(), value.as_ptr());
                }
            }
            forbid_sockets_and_programs().is_ok()
        });
        Ok(worker)
    }

    /// Waits for the result. `work` must not call this again.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        let (work, (answer, answered)) = (Lent(work), channel());
        let job: Box<dyn FnOnce() + Send + '_> =
            Box::new(move || _ = answer.send(Lent(catch_unwind(AssertUnwindSafe(work.take())))));
        // SAFETY: what the job borrows outlives it, since this waits until it has run or has been dropped.
        let job = unsafe { std::mem::transmute::<Box<dyn FnOnce() + Send + '_>, Job>(job) };
        _ = self.jobs.send(job);
        answered.recv().expect("the worker never ends").take().unwrap_or_else(|panic| resume_unwind(panic))
    }
}
