//! The threads of a run. One works from the start, and the others only once there is work to share.
//!
//! Asking for the number of cores takes 0.3 ms and starting a thread as much, where a small build takes 4 ms.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::{io, thread};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::platform;
use crate::util::limits;

type PoolResult<T> = std::result::Result<T, ThreadPoolBuildError>;

/// More threads than this cost a build more to start than they save.
const MOST_THREADS_BY_DEFAULT: usize = 16;
/// Bytes of input below which one thread is as fast as several.
const LITTLE_INPUT: usize = 128 << 10;
/// What finding and opening a file costs, in bytes of parsing.
const COST_OF_A_FILE: usize = 2 << 10;

/// The threads that have not started. Their queues stay empty, so rayon does not miss them.
struct Reserve {
    threads: Vec<ThreadBuilder>,
    /// No number was given, so only as many start as there are cores.
    fits_cores: bool,
    input: usize,
}

thread_local! {
    /// On the first thread of a run, for as long as it is alone.
    static RESERVE: RefCell<Option<Reserve>> = const { RefCell::new(None) };
}

/// Runs a job on threads of its own, whose stacks have room for the deepest input that the limits allow.
pub(crate) fn run<T: Send>(most_threads: Option<NonZeroUsize>, job: impl FnOnce() -> T + Send) -> PoolResult<T> {
    let (pool, reserve) = prepare(ThreadPoolBuilder::new(), most_threads)?;
    let install = || {
        pool.install(|| {
            RESERVE.set(Some(reserve));
            job()
        })
    };
    if rayon::current_thread_index().is_none() {
        return Ok(install());
    }
    // A worker of the caller's own pool would take up its next job while it waits, and so on until its stack overflows.
    Ok(std::thread::scope(|scope| scope.spawn(install).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// The same for the one job of a process. If it can, it makes the main thread the first worker.
pub(crate) fn run_from_main<T: Send>(
    most_threads: Option<NonZeroUsize>,
    job: impl FnOnce() -> T + Send,
) -> PoolResult<T> {
    if !platform::widen_main_stack(limits::STACK_BYTES) {
        return run(most_threads, job);
    }
    let (_pool, reserve) = prepare(ThreadPoolBuilder::new().use_current_thread(), most_threads)?;
    RESERVE.set(Some(reserve));
    Ok(job())
}

fn prepare(builder: ThreadPoolBuilder, most_threads: Option<NonZeroUsize>) -> PoolResult<(ThreadPool, Reserve)> {
    let mut threads = Vec::new();
    let start_only_first = |thread: ThreadBuilder| {
        if thread.index() == 0 {
            return spawn(|| thread.run());
        }
        threads.push(thread);
        Ok(())
    };
    let size = most_threads.map_or(MOST_THREADS_BY_DEFAULT, usize::from);
    let pool = builder.num_threads(size).spawn_handler(start_only_first).build()?;
    Ok((pool, Reserve { threads, fits_cores: most_threads.is_none(), input: 0 }))
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let step_aside = platform::step_aside();
    thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(|| {
        step_aside();
        work();
    })?;
    // A thread that is queued behind this one cannot step aside until it runs.
    thread::yield_now();
    Ok(())
}

/// Starts the other threads. Call it before much work, and before waiting on a program or the network.
pub(crate) fn start_all() {
    let Some(Reserve { mut threads, fits_cores, .. }) = RESERVE.take().filter(|it| !it.threads.is_empty()) else {
        return;
    };
    // The second thread starts the rest, while the first goes on. If the system refuses one, the others do its share.
    let _ = spawn(move || {
        if fits_cores {
            threads.truncate(thread::available_parallelism().map_or(0, |cores| cores.get() - 1));
        }
        let Some(own) = threads.pop() else { return };
        let _ = threads.into_iter().try_for_each(|thread| spawn(|| thread.run()));
        own.run();
    });
}

/// Counts a file that is about to be read, and starts the other threads once the run proves large.
pub(crate) fn expect_input(bytes: usize) {
    let count = |reserve: &mut Reserve| {
        reserve.input += bytes + COST_OF_A_FILE;
        reserve.input
    };
    if RESERVE.with_borrow_mut(|reserve| reserve.as_mut().map_or(0, count)) > LITTLE_INPUT {
        start_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn is_alone() -> bool {
        RESERVE.with_borrow(Option::is_some)
    }

    #[test]
    fn only_much_input_starts_the_other_threads() {
        let job = || {
            expect_input(100);
            assert!(is_alone());
            expect_input(LITTLE_INPUT);
            assert!(!is_alone());
        };
        run(NonZeroUsize::new(2), job).unwrap();
    }

    #[test]
    fn a_late_thread_takes_work_that_was_queued_before_it() {
        let both = Barrier::new(2);
        let meet = || {
            start_all();
            both.wait();
            rayon::current_thread_index()
        };
        assert_eq!(run(NonZeroUsize::new(2), || rayon::join(meet, meet)).unwrap(), (Some(0), Some(1)));
    }
}
