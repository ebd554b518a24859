//! Work on a thread of its own, and how Python waits for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use paimon_scan_error::{Error, Kind, Result};
use pyo3::prelude::*;

use crate::errors::raised;
use crate::warnings;

/// How long Ctrl-C may go unnoticed.
pub const SIGNAL_POLL: Duration = Duration::from_millis(50);
/// As much as a main thread has, since a long condition is parsed by recursion.
const STACK_BYTES: usize = 8 << 20;

/// The answers of a thread, which ends once nobody takes them.
pub struct Answers<T> {
    receiver: Receiver<Result<T>>,
    process: u32,
}

impl<T: Send + 'static> Answers<T> {
    /// Calls `next` until it gives `None` or fails, at most `ahead` answers before they are taken.
    pub fn start(ahead: usize, mut next: impl FnMut() -> Result<Option<T>> + Send + 'static) -> Result<Self> {
        let (sender, receiver) = sync_channel(ahead);
        let work = move || {
            let mut guarded = || {
                let answer = catch_unwind(AssertUnwindSafe(&mut next));
                answer.unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic))).transpose()
            };
            while let Some(answer) = guarded() {
                let has_failed = answer.is_err();
                if sender.send(answer).is_err() || has_failed {
                    break;
                }
            }
        };
        let thread = std::thread::Builder::new().name("paimon-scan".into()).stack_size(STACK_BYTES).spawn(work);
        thread.map_err(|cause| Error::new(Kind::Memory, format!("the system refused a thread: {cause}")))?;
        Ok(Self { receiver, process: std::process::id() })
    }

    /// `None` if nothing came in time. Otherwise the next answer, which at the end is `None`.
    pub fn within(&mut self, time: Duration) -> Option<Result<Option<T>>> {
        match self.receiver.recv_timeout(time) {
            Ok(answer) => Some(answer.map(Some)),
            Err(RecvTimeoutError::Disconnected) => Some(Ok(None)),
            Err(RecvTimeoutError::Timeout) if self.process == std::process::id() => None,
            Err(RecvTimeoutError::Timeout) => {
                Some(Err(Error::invalid("the read began before the process forked; read the scan again in the child")))
            }
        }
    }

    /// The outer error is that of a signal's handler.
    pub fn wait(&mut self, py: Python<'_>) -> PyResult<Result<Option<T>>> {
        loop {
            let answer = py.detach(|| self.within(SIGNAL_POLL));
            py.check_signals()?;
            warnings::log(py)?;
            if let Some(answer) = answer {
                return Ok(answer);
            }
        }
    }
}

/// After Ctrl-C, `work` is left to end by itself.
pub fn run<T: Send + 'static>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send + 'static) -> PyResult<T> {
    let mut work = Some(work);
    let mut answers = Answers::start(1, move || work.take().map(|work| work()).transpose()).map_err(raised)?;
    answers
        .wait(py)?
        .and_then(|answer| answer.ok_or_else(|| Error::internal("a thread gave no answer")))
        .map_err(raised)
}
