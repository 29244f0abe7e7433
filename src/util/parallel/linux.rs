//! Two things that start a run sooner on Linux. Elsewhere a run does without.

use rustix::process::{Resource, Rlimit, getpid, getrlimit, setrlimit};
use rustix::thread::{CpuSet, gettid, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Whether this is the main thread, and its stack may now grow to `bytes`.
///
/// Linux grows that stack up to the limit of the moment, and keeps at least 128 MiB of addresses free for it.
pub(super) fn widen_main_stack(bytes: usize) -> bool {
    let wanted = bytes as u64;
    let is_wide = || getrlimit(Resource::Stack).current.is_none_or(|current| current >= wanted);
    if gettid() != getpid() {
        return false;
    }
    if !is_wide() {
        let _ = setrlimit(Resource::Stack, Rlimit { current: Some(wanted), ..getrlimit(Resource::Stack) });
    }
    // qemu, which runs containers of another processor, reports success and leaves the limit as it was.
    is_wide()
}

/// What a new thread calls first, to get off the core of the thread that calls this.
///
/// In a virtual machine Linux often queues a thread behind its parent, beside an idle core, until the next tick.
/// That cost each of the larger benchmarks 2 to 4 ms.
pub(super) fn step_aside() -> impl FnOnce() + Send {
    let parent = sched_getcpu();
    move || {
        let shares_core = sched_getcpu() == parent && parent < CpuSet::MAX_CPU;
        if shares_core && let Ok(allowed) = sched_getaffinity(None) {
            let mut others = allowed;
            others.unset(parent);
            // The first call moves the thread, and fails if there is no other core. The second sets it free again.
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}
