//! A thread that does one job after another, and outlives any of them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use super::follower::{Duty, Follower};
use crate::diagnostic::{Report, Result};
use crate::system::watch::DiskChange;
use crate::util::cancel::Cancellation;
use crate::util::parallel;

/// Why a job has no answer.
pub(super) enum Failure {
    Error(Report),
    Panic,
}

type Work<T> = Box<dyn Fn(&mut Follower) -> Result<T> + Send>;

struct Job<T> {
    unwanted: Cancellation,
    work: Work<T>,
    deliver: Box<dyn FnOnce(Result<T, Failure>) + Send>,
}

enum Order<T> {
    Note(Vec<DiskChange>),
    Do(Job<T>),
}

pub(super) struct Worker<T> {
    orders: Sender<Order<T>>,
    /// Stops the session, whichever job it is at.
    interruption: Cancellation,
}

/// A way to call a job off.
pub(super) struct Ticket {
    unwanted: Cancellation,
    interruption: Cancellation,
}

impl Ticket {
    pub(super) fn cancel(&self) {
        self.unwanted.cancel();
        self.interruption.cancel();
    }
}

impl<T: 'static> Worker<T> {
    pub(super) fn start(folder: &Path, duty: Duty) -> Self {
        let (orders, inbox) = mpsc::channel();
        let interruption = Cancellation::default();
        let follower = Follower::new(folder, duty, interruption.clone());
        let own = interruption.clone();
        std::thread::spawn(move || parallel::run(None, move || obey(inbox, follower, &own)));
        Worker { orders, interruption }
    }

    pub(super) fn note(&self, changes: Vec<DiskChange>) {
        let _ = self.orders.send(Order::Note(changes));
    }

    /// `deliver` is not called for a job that has been called off.
    pub(super) fn queue(
        &self,
        work: impl Fn(&mut Follower) -> Result<T> + Send + 'static,
        deliver: impl FnOnce(Result<T, Failure>) + Send + 'static,
    ) -> Ticket {
        let unwanted = Cancellation::default();
        let job = Job { unwanted: unwanted.clone(), work: Box::new(work), deliver: Box::new(deliver) };
        let _ = self.orders.send(Order::Do(job));
        Ticket { unwanted, interruption: self.interruption.clone() }
    }
}

fn obey<T>(inbox: Receiver<Order<T>>, mut follower: Follower, interruption: &Cancellation) {
    for order in inbox {
        match order {
            Order::Note(changes) => changes.iter().for_each(|change| follower.note(change)),
            Order::Do(job) => run(job, &mut follower, interruption),
        }
    }
}

fn run<T>(job: Job<T>, follower: &mut Follower, interruption: &Cancellation) {
    // An interruption may have been meant for another job. This one then starts again, with all that is done so far.
    loop {
        interruption.reset();
        if job.unwanted.check().is_err() {
            return;
        }
        let Ok(result) = catch_unwind(AssertUnwindSafe(|| (job.work)(follower))) else {
            follower.start_afresh();
            return (job.deliver)(Err(Failure::Panic));
        };
        if interruption.check().is_ok() {
            return (job.deliver)(result.map_err(|error| Failure::Error(follower.report(error))));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    fn queue(worker: &Worker<u8>, answers: &Sender<Option<u8>>, work: impl Fn() -> u8 + Send + 'static) -> Ticket {
        let answers = answers.clone();
        worker.queue(move |_| Ok(work()), move |answer| answers.send(answer.ok()).unwrap())
    }

    #[test]
    fn a_panic_fails_one_job_and_the_next_is_done() {
        let worker = Worker::start(Path::new("/"), Duty::Explore);
        let (answers, inbox) = mpsc::channel();
        queue(&worker, &answers, || parallel::map(&[0; 200], true, |_| -> u8 { panic!("on purpose") })[0]);
        queue(&worker, &answers, || 7);
        assert_eq!([inbox.recv().unwrap(), inbox.recv().unwrap()], [None, Some(7)]);
    }

    #[test]
    fn calling_off_a_waiting_job_costs_the_running_one_nothing() {
        let worker = Worker::start(Path::new("/"), Duty::Explore);
        let (answers, inbox) = mpsc::channel();
        let (go_on, gate) = mpsc::channel::<()>();
        let gate = Mutex::new(gate);
        queue(&worker, &answers, move || gate.lock().unwrap().recv().map_or(1, |()| 0));
        queue(&worker, &answers, || 2).cancel();
        queue(&worker, &answers, || 3);
        drop(go_on);
        assert_eq!([inbox.recv().unwrap(), inbox.recv().unwrap()], [Some(1), Some(3)]);
    }
}
