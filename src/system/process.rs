//! Running other programs: a bound on how many at once, their input and output, and a deadline.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Result};
use crate::util::lock;
use crate::util::parallel;

const MAX_OUTPUT_MIB: u64 = 512;
/// How many lines of a program's own message a diagnostic repeats.
const MAX_MESSAGE_LINES: usize = 200;

/// How long a program's standard error may stay open after its end. Whatever it left running keeps the pipe.
const LINGER: Duration = Duration::from_millis(250);

/// A program to run. Only this room can start it.
pub(crate) struct Command(std::process::Command);

impl Command {
    pub(crate) fn new(program: impl AsRef<OsStr>) -> Self {
        Command(std::process::Command::new(program))
    }

    pub(crate) fn arg(&mut self, argument: impl AsRef<OsStr>) -> &mut Self {
        self.args([argument])
    }

    pub(crate) fn args(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.0.args(arguments);
        self
    }

    pub(crate) fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.envs([(name, value)])
    }

    pub(crate) fn envs(
        &mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> &mut Self {
        self.0.envs(pairs);
        self
    }

    pub(crate) fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.0.env_remove(name);
        self
    }

    pub(crate) fn current_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.0.current_dir(folder);
        self
    }

    pub(crate) fn program(&self) -> &OsStr {
        self.0.get_program()
    }

    /// The program and its subcommand. Other arguments may be secret.
    fn describe(&self) -> String {
        let is_word = |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains(['=', '/', '.']);
        let is_ours = ["git", "helm", "kubectl"].iter().any(|name| Path::new(self.program()).ends_with(name));
        let subcommand = self.0.get_args().filter_map(OsStr::to_str).find(is_word).filter(|_| is_ours);
        format!("{} {}", self.program().display(), subcommand.unwrap_or_default()).trim_end().to_owned()
    }

    /// Runs with this process's own streams, but for an `input` that has been read already. Returns the status.
    pub(super) fn take_over(&mut self, input: Option<Vec<u8>>) -> io::Result<u8> {
        // In this process's place, the program gets its signals and its terminal too.
        #[cfg(unix)]
        if input.is_none() {
            return Err(std::os::unix::process::CommandExt::exec(&mut self.0));
        }
        let mut child = self.0.stdin(if input.is_some() { Stdio::piped() } else { Stdio::inherit() }).spawn()?;
        if let (Some(mut pipe), Some(input)) = (child.stdin.take(), input) {
            // A program that fails early reads none of it.
            let _ = pipe.write_all(&input);
        }
        Ok(child.wait()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
    }

    pub(super) fn start(&mut self, stderr: Stdio) -> io::Result<Child> {
        self.0.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr).spawn()
    }
}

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
    let started = Instant::now();
    let mut child = command.start(Stdio::piped())?;
    let output = collect(&mut child, input, timeout.and_then(|timeout| started.checked_add(timeout)));
    if output.is_err() {
        child.kill()?;
        child.wait()?;
    }
    log::info!("ran `{}` in {:.1?}", command.describe(), started.elapsed());
    output
}

/// The threads are not joined: children of the program may keep its pipes open.
fn collect(child: &mut Child, input: Vec<u8>, deadline: Option<Instant>) -> io::Result<Output> {
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    if input.is_empty() {
        drop(stdin);
    } else {
        // A program may exit without reading its input; its status says whether that is a fault.
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let ((printed, has_printed), (said, has_said)) = (mpsc::channel(), mpsc::channel());
    let mut message = Message::default();
    let so_far = message.0.clone();
    thread::Builder::new().spawn(move || printed.send(read_at_most(stdout, MAX_OUTPUT_MIB)))?;
    thread::Builder::new().spawn(move || said.send(io::copy(&mut stderr.take(MAX_OUTPUT_MIB << 20), &mut message)))?;

    let left = || deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    let stdout = has_printed.recv_timeout(left()).map_err(|_| io::ErrorKind::TimedOut)??;
    loop {
        let had_ended = child.try_wait()?.is_some();
        if has_said.recv_timeout(LINGER).is_ok() || had_ended {
            break;
        } else if left().is_zero() {
            return Err(io::ErrorKind::TimedOut.into());
        }
    }
    Ok(Output { status: child.wait()?, stdout, stderr: String::from_utf8_lossy(&lock(&so_far)).into_owned() })
}

/// What a program has written to standard error so far.
#[derive(Default)]
struct Message(Arc<Mutex<Vec<u8>>>);

impl Write for Message {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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

    #[cfg(unix)]
    #[test]
    fn what_a_program_leaves_running_is_not_waited_for() {
        let script = "sleep 600 >/dev/null </dev/null & echo $!; echo said >&2";
        let output = run(Command::new("sh").args(["-c", script]), Vec::new(), None).unwrap();
        let id = String::from_utf8(output.stdout).unwrap();
        assert!(
            run(Command::new("sh").args(["-c", &format!("kill {id}")]), Vec::new(), None).unwrap().status.success()
        );
        assert_eq!(output.stderr, "said\n");
    }

    #[test]
    fn an_endless_stream_is_refused() {
        assert_eq!(read_at_most(io::repeat(0), 1).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
