//! Running a job over many items, with results in the items' order whatever the thread count.

#[cfg(target_os = "linux")]
#[path = "parallel/linux.rs"]
mod platform;
mod pool;
#[cfg(not(target_os = "linux"))]
mod platform {
    pub(super) fn widen_main_stack(_: usize) -> bool {
        false
    }

    pub(super) fn step_aside() -> impl FnOnce() + Send {
        || ()
    }
}

use rayon::prelude::*;

pub(crate) use pool::{expect_input, run, run_from_main, start_all};

/// Resources below which one step is not worth handing to other threads.
pub(crate) const MANY_RESOURCES: usize = 128;

/// Callers fold the results in order. Collecting straight into a `Result` would let any error win.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], worthwhile: bool, job: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if is_shared(items.len(), worthwhile) {
        // Items differ in size a thousandfold, so threads take them in small batches.
        items.par_iter().with_max_len(items.len() / 256 + 1).map(job).collect()
    } else {
        items.iter().map(job).collect()
    }
}

pub(crate) fn map_mut<T: Send, R: Send>(
    items: &mut [T],
    worthwhile: bool,
    job: impl Fn(&mut T) -> R + Sync + Send,
) -> Vec<R> {
    if is_shared(items.len(), worthwhile) {
        items.par_iter_mut().map(job).collect()
    } else {
        items.iter_mut().map(job).collect()
    }
}

pub(crate) fn join<A: Send, B: Send>(
    worthwhile: bool,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if worthwhile { rayon::join(a, b) } else { (a(), b()) }
}

fn is_shared(items: usize, worthwhile: bool) -> bool {
    if items >= MANY_RESOURCES {
        start_all();
    }
    worthwhile && items > 1
}
