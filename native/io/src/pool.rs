//! The process's one I/O pool, and how a scan's thread waits for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use once_cell::sync::OnceCell;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Resources};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio::task::AbortHandle;

const MAX_THREADS: usize = 8;
const NAME_LOOKUP_THREADS: usize = 2;
pub(crate) const MAX_REQUESTS: usize = 128;
const CANCEL_POLL: Duration = Duration::from_millis(10);

static REQUESTS: Semaphore = Semaphore::const_new(MAX_REQUESTS);

/// Started by the first remote request, so that a process that reads local files gets no threads from us.
fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceCell<Runtime> = OnceCell::new();
    RUNTIME.get_or_try_init(|| {
        Builder::new_multi_thread()
            .worker_threads(std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS))
            .max_blocking_threads(NAME_LOOKUP_THREADS)
            .thread_name("paimon-scan-io")
            .enable_all()
            .build()
            .map_err(|error| Error::new(Kind::Io, format!("the I/O pool did not start: {error}")))
    })
}

/// A request on the pool. Dropping it abandons the request, which then frees what it holds.
pub(crate) struct Request<T> {
    answer: Receiver<Result<T>>,
    task: AbortHandle,
}

impl<T: Send + 'static> Request<T> {
    pub(crate) fn start(resources: &Resources, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<Self> {
        resources.check_cancelled()?;
        resources.add(Counter::Requests, 1);
        let (sender, answer) = sync_channel(1);
        let task = runtime()?.spawn(async move {
            let _turn = REQUESTS.acquire().await;
            // Nobody listens if the request was abandoned meanwhile.
            sender.send(work.await).ok();
        });
        Ok(Self { answer, task: task.abort_handle() })
    }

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
