//! The process's one I/O pool, and how a scan's thread waits for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use once_cell::sync::OnceCell;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Resources};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;
use tokio::task::AbortHandle;

use crate::tuning::Tuning;

const DEFAULT_MOST_THREADS: usize = 8;
const NAME_LOOKUP_THREADS: usize = 2;
const CANCEL_POLL: Duration = Duration::from_millis(10);

static POOL: OnceCell<Pool> = OnceCell::new();

pub(crate) struct Pool {
    runtime: Runtime,
    /// A permit for each request that may be under way in the process.
    pub(crate) turns: Semaphore,
}

impl Pool {
    /// Started by the first remote request, so that a process that reads local files gets no threads from us.
    pub(crate) fn get(tuning: &Tuning) -> Result<&'static Self> {
        POOL.get_or_try_init(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from).min(DEFAULT_MOST_THREADS);
            let runtime = Builder::new_multi_thread()
                .worker_threads(if tuning.pool_threads == 0 { cores } else { tuning.pool_threads })
                .max_blocking_threads(NAME_LOOKUP_THREADS)
                .thread_name("paimon-scan-io")
                .enable_all()
                .build()
                .map_err(|error| Error::new(Kind::Io, format!("the I/O pool did not start: {error}")))?;
            Ok(Self { runtime, turns: Semaphore::new(tuning.pool_requests) })
        })
    }

    pub(crate) fn start<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Request<T> {
        let (sender, answer) = sync_channel(1);
        // Nobody listens if the request was abandoned meanwhile.
        let task = self.runtime.spawn(async move { drop(sender.send(work.await)) });
        Request { answer, task: task.abort_handle() }
    }
}

/// For a client with tasks of its own. The pool starts before any client is made.
pub(crate) fn handle() -> Result<Handle> {
    POOL.get().map(|pool| pool.runtime.handle().clone()).ok_or_else(|| Error::internal("the I/O pool has not started"))
}

/// A request on the pool. Dropping it abandons the request.
pub(crate) struct Request<T> {
    answer: Receiver<Result<T>>,
    task: AbortHandle,
}

impl<T> Request<T> {
    /// Blocks until the answer comes or the scan is cancelled. The answer is given once.
    pub(crate) fn wait(&self, resources: &Resources) -> Result<T> {
        let _waiting = resources.time(Counter::WaitNanos);
        loop {
            match self.answer.recv_timeout(CANCEL_POLL) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Timeout) => resources.check_cancelled()?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::internal("the storage client panicked")),
            }
        }
    }
}

impl<T> Drop for Request<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
