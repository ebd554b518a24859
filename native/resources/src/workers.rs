//! Threads that a host lends to one scan. They run pure computations ahead of need, and never call the host for data.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::JoinHandle;

use paimon_scan_error::{Error, Kind, Result};

use crate::Resources;

/// Whoever takes the work out of its slot runs it.
type Job = Mutex<Option<Box<dyn FnOnce() + Send>>>;

#[derive(Default)]
pub(crate) struct Queue {
    /// Oldest first; `None` while there are no workers. A job that nobody waits for any more is gone.
    jobs: Mutex<Option<VecDeque<Weak<Job>>>>,
    changed: Condvar,
}

impl std::fmt::Debug for Queue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Queue")
    }
}

/// Ends the threads when it is dropped.
pub struct Workers {
    resources: Resources,
    threads: Vec<JoinHandle<()>>,
}

/// The result of work that may still be under way. Dropping it cancels work that has not begun.
pub struct Pending<T> {
    job: Arc<Job>,
    result: Receiver<Result<T>>,
    resources: Resources,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn run(job: &Job) {
    let work = lock(job).take();
    work.into_iter().for_each(|work| work());
}

impl Queue {
    fn work(&self) {
        let idle = |jobs: &mut Option<VecDeque<_>>| jobs.as_ref().is_some_and(VecDeque::is_empty);
        loop {
            let mut jobs = self.changed.wait_while(lock(&self.jobs), idle).unwrap_or_else(PoisonError::into_inner);
            let Some(job) = jobs.as_mut().and_then(VecDeque::pop_front) else { return };
            drop(jobs);
            job.upgrade().iter().for_each(|job| run(job));
        }
    }
}

impl Resources {
    /// Starts up to `count` threads; the scan does without those that the system refuses.
    pub fn start_workers(&self, count: usize) -> Workers {
        *lock(&self.0.queue.jobs) = (count > 0).then(VecDeque::new);
        let start = |_| {
            let resources = self.clone();
            std::thread::Builder::new().name("paimon-scan-cpu".into()).spawn(move || resources.0.queue.work()).ok()
        };
        Workers { resources: self.clone(), threads: (0..count).filter_map(start).collect() }
    }

    pub fn has_workers(&self) -> bool {
        lock(&self.0.queue.jobs).is_some()
    }

    /// Hands `work` to a worker. If none has begun it by the time it is needed, the thread that needs it runs it.
    pub fn run_ahead<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Pending<T> {
        let (sender, result) = sync_channel(1);
        let job: Arc<Job> = Arc::new(Mutex::new(Some(Box::new(move || {
            let outcome = catch_unwind(AssertUnwindSafe(work));
            // Nobody may be waiting any more.
            drop(sender.send(outcome.unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic)))));
        }))));
        lock(&self.0.queue.jobs).iter_mut().for_each(|jobs| jobs.push_back(Arc::downgrade(&job)));
        self.0.queue.changed.notify_one();
        Pending { job, result, resources: self.clone() }
    }
}

impl<T> Pending<T> {
    /// While a worker has this job, the caller takes on others.
    pub fn wait(self) -> Result<T> {
        run(&self.job);
        loop {
            if let Ok(result) = self.result.try_recv() {
                return result;
            }
            let other = lock(&self.resources.0.queue.jobs).as_mut().and_then(VecDeque::pop_front);
            match other {
                Some(other) => other.upgrade().iter().for_each(|job| run(job)),
                None => return self.result.recv().map_err(Error::internal)?,
            }
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        if !self.threads.is_empty() {
            let queue = &self.resources.0.queue;
            *lock(&queue.jobs) = None;
            queue.changed.notify_all();
            self.threads.drain(..).for_each(|thread| drop(thread.join()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_reaches_its_waiter_with_any_number_of_workers() {
        for count in 0..3 {
            let resources = Resources::new(0);
            let _workers = resources.start_workers(count);
            let pending: Vec<_> = (0..200).map(|number| resources.run_ahead(move || Ok(number))).collect();
            let evens: Vec<i32> = pending.into_iter().step_by(2).map(|pending| pending.wait().unwrap()).collect();
            assert_eq!(evens, (0..200).step_by(2).collect::<Vec<_>>());
            assert_eq!(resources.run_ahead::<()>(|| panic!("damage")).wait().unwrap_err().to_string(), "damage");
        }
    }

    #[test]
    fn work_runs_on_another_thread_until_the_workers_are_dropped() {
        let resources = Resources::new(0);
        let workers = resources.start_workers(1);
        let (sender, receiver) = sync_channel(1);
        let _pending = resources.run_ahead(move || sender.send(std::thread::current().id()).map_err(Error::internal));
        assert_ne!(receiver.recv().unwrap(), std::thread::current().id());
        drop(workers);
        assert!(!resources.has_workers());
    }
}
