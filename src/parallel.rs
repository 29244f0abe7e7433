//! Running a job over many items, with results in the items' order whatever the thread count.

use rayon::prelude::*;

/// Resources below which one step is not worth handing to other threads.
pub(crate) const MANY_RESOURCES: usize = 256;

/// Callers fold the results in order. Collecting straight into a `Result` would let any error win.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], worthwhile: bool, job: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if worthwhile && items.len() > 1 {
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
    if worthwhile { items.par_iter_mut().map(job).collect() } else { items.iter_mut().map(job).collect() }
}
