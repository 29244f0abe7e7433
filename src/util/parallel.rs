//! Running a job over many items, with results in the items' order whatever the thread count.
//!
//! rayon sees jobs only as `dyn`. A copy of its machinery for each closure would be a sixth of the crate's code.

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

use std::sync::Mutex;

use rayon::prelude::*;

pub(crate) use pool::{expect_input, run, run_from_main, start_all};

use crate::util::lock;

/// Resources below which one step is not worth handing to other threads.
pub(crate) const MANY_RESOURCES: usize = 128;

/// Callers fold the results in order. Collecting straight into a `Result` would let any error win.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], worthwhile: bool, job: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    map_indexes(items.len(), worthwhile, &|index| job(&items[index]))
}

pub(crate) fn map_mut<T: Send, R: Send>(
    items: &mut [T],
    worthwhile: bool,
    job: impl Fn(&mut T) -> R + Sync + Send,
) -> Vec<R> {
    if !is_shared(items.len(), worthwhile) {
        return items.iter_mut().map(job).collect();
    }
    let items: Vec<Mutex<&mut T>> = items.iter_mut().map(Mutex::new).collect();
    map_indexes(items.len(), true, &|index| job(&mut lock(&items[index])))
}

pub(crate) fn join<A: Send, B: Send>(
    worthwhile: bool,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !worthwhile {
        return (a(), b());
    }
    let mut result_of_a = None;
    let mut result_of_b = None;
    run_both(Box::new(|| result_of_a = Some(a())), Box::new(|| result_of_b = Some(b())));
    result_of_a.zip(result_of_b).expect("both jobs have run")
}

fn map_indexes<R: Send>(count: usize, worthwhile: bool, job: &(dyn Fn(usize) -> R + Sync)) -> Vec<R> {
    if !is_shared(count, worthwhile) {
        return (0..count).map(job).collect();
    }
    let slots: Vec<Mutex<Option<R>>> = (0..count).map(|_| Mutex::new(None)).collect();
    run_each(count, &|index| {
        let result = job(index);
        *lock(&slots[index]) = Some(result);
    });
    slots.iter().map(|slot| lock(slot).take().expect("every job has run")).collect()
}

fn run_each(count: usize, job: &(dyn Fn(usize) + Sync)) {
    // Items differ in size a thousandfold, so threads take them in small batches.
    (0..count).into_par_iter().with_max_len(count / 256 + 1).for_each(job);
}

fn run_both(a: Box<dyn FnOnce() + Send + '_>, b: Box<dyn FnOnce() + Send + '_>) {
    rayon::join(a, b);
}

fn is_shared(items: usize, worthwhile: bool) -> bool {
    if items >= MANY_RESOURCES {
        start_all();
    }
    worthwhile && items > 1
}
