//! Running other programs: a bound on how many at once, their input and output, and a deadline.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Result};
use crate::util::lock;
use crate::util::parallel;

const MAX_OUTPUT_MIB: u64 = 512;
/// How many lines of a program's own message a diagnostic repeats.
const MAX_MESSAGE_LINES: usize = 200;

/// Bounds how many threads do something at once.
pub(crate) struct Semaphore {
    pub(crate) permits: usize,
    free: Mutex<usize>,
    released: Condvar,
}

impl Semaphore {
    pub(crate) fn new(permits: usize) -> Self {
        Self { permits, free: Mutex::new(permits), released: Condvar::new() }
    }

    /// Runs `work` once a permit is free. It must not call rayon, which could steal a job that waits for a permit.
    pub(crate) fn with_permit<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Permit<'a>(&'a Semaphore);
        impl Drop for Permit<'_> {
            fn drop(&mut self) {
                *lock(&self.0.free) += 1;
                self.0.released.notify_one();
            }
        }
        parallel::start_all();
        let free = lock(&self.free);
        *self.released.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        let _permit = Permit(self);
        work()
    }
}

/// What a program that ran to its end left behind.
pub(crate) struct Output {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Output {
    /// Says that `what` failed, in the program's own words.
    pub(crate) fn failure(&self, what: &str) -> Diagnostic {
        with_message(Diagnostic::error(format_args!("{what} failed ({})", self.status)), &self.stderr)
    }

    pub(crate) fn success(self, what: &str) -> Result<Self> {
        if self.status.success() { Ok(self) } else { Err(self.failure(what)) }
    }
}

/// Adds the end of another program's `message` as a note.
pub(crate) fn with_message(diagnostic: Diagnostic, message: &str) -> Diagnostic {
    let message = message.trim().replace('\t', "    ");
    let lines: Vec<&str> = message.lines().collect();
    match lines.len().saturating_sub(MAX_MESSAGE_LINES) {
        _ if lines.is_empty() => diagnostic,
        0 => diagnostic.note(lines.join("\n")),
        skipped => diagnostic.note(format_args!("[{skipped} earlier lines left out]\n{}", lines[skipped..].join("\n"))),
    }
}

/// Runs `command` to its end with `input` as its standard input.
///
/// It is killed after `timeout`, with [`io::ErrorKind::TimedOut`], or once it has printed too much.
pub(crate) fn run(command: &mut Command, input: Vec<u8>, timeout: Option<Duration>) -> io::Result<Output> {
    parallel::start_all();
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // The threads are not joined: children of a killed program may keep its pipes open.
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        // A program may exit without reading its input; its status says whether that is a fault.
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let (sender, receiver) = mpsc::channel();
    let pipes: [Option<Box<dyn Read + Send>>; 2] =
        [child.stdout.take().map(|pipe| Box::new(pipe) as _), child.stderr.take().map(|pipe| Box::new(pipe) as _)];
    for (index, pipe) in pipes.into_iter().flatten().enumerate() {
        let sender = sender.clone();
        thread::Builder::new().spawn(move || sender.send((index, read_at_most(pipe, MAX_OUTPUT_MIB))))?;
    }
    let collect = || -> io::Result<[Vec<u8>; 2]> {
        let mut streams = [Vec::new(), Vec::new()];
        for _ in 0..streams.len() {
            let wait = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            let (index, bytes) = receiver.recv_timeout(wait).map_err(|_| io::ErrorKind::TimedOut)?;
            streams[index] = bytes?;
        }
        Ok(streams)
    };
    let streams = collect();
    if streams.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let [stdout, stderr] = streams?;
    Ok(Output { status, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

/// Reads a stream to its end, or fails with [`io::ErrorKind::FileTooLarge`].
pub(crate) fn read_at_most(stream: impl Read, limit_mib: u64) -> io::Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it sent more than {limit_mib} MiB")));
    }
    Ok(bytes)
}

/// A temporary directory that only this user can enter, for files that may hold secrets.
pub(crate) fn private_temp_dir() -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("krender-").tempdir().map_err(|error| {
        Diagnostic::error(format!("cannot create a temporary directory: {error}"))
            .hint("set `TMPDIR` to a writable directory")
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn semaphore_bounds_concurrency() {
        let (semaphore, running, most) = (Semaphore::new(2), AtomicUsize::new(0), AtomicUsize::new(0));
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    semaphore.with_permit(|| {
                        most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
                        thread::sleep(Duration::from_millis(5));
                        running.fetch_sub(1, SeqCst);
                    })
                });
            }
        });
        assert!((1..=2).contains(&most.into_inner()));
    }

    #[cfg(unix)]
    #[test]
    fn input_larger_than_a_pipe_does_not_deadlock() {
        let input = vec![b'x'; 1 << 20];
        assert_eq!(run(&mut Command::new("cat"), input.clone(), None).unwrap().stdout, input);
    }

    #[cfg(unix)]
    #[test]
    fn a_program_is_killed_at_its_deadline() {
        let result = run(Command::new("sleep").arg("600"), Vec::new(), Some(Duration::from_millis(20)));
        assert_eq!(result.err().map(|error| error.kind()), Some(io::ErrorKind::TimedOut));
    }

    #[test]
    fn an_endless_stream_is_refused() {
        assert_eq!(read_at_most(io::repeat(0), 1).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
