//! One pass over a plan's rows, for Python code or for another library through Arrow's C stream.

use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use arrow::array::{RecordBatch, RecordBatchReader};
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_query::Rows;
use paimon_scan_resources::Resources;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::batches::{Batches, stream_capsule};
use crate::errors::{message, raised};
use crate::waiting::{Answers, SIGNAL_POLL};

/// Enough to go on reading while the consumer waits its turn for the GIL.
const BATCHES_AHEAD: usize = 16;

#[pyclass(module = "paimon_scan._native")]
pub struct Stream(Mutex<Option<Pass>>);

/// Dropping it cancels the scan.
struct Pass {
    schema: SchemaRef,
    resources: Resources,
    /// Until the first batch is asked for, since some consumers take a stream only for its schema.
    unstarted: Option<Rows>,
    /// A failure stays, so that the rows before it cannot be taken for all.
    answers: Result<Answers<RecordBatch>>,
    signals_checked: Instant,
}

impl Stream {
    pub fn new(schema: SchemaRef, rows: Rows) -> Self {
        let (resources, answers) = (rows.resources().clone(), Err(Error::internal("the read has not started")));
        let pass = Pass { schema, resources, unstarted: Some(rows), answers, signals_checked: Instant::now() };
        Self(Mutex::new(Some(pass)))
    }

    fn pass(&mut self) -> &mut Option<Pass> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

fn exported() -> PyErr {
    raised(Error::invalid("the stream has been exported"))
}

#[pymethods]
impl Stream {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Batches>> {
        let pass = self.pass().as_mut().ok_or_else(exported)?;
        Ok(pass.wait(py)?.map_err(raised)?.map(|batch| Batches::new(pass.schema.clone(), vec![batch])))
    }

    fn read(&mut self, py: Python<'_>) -> PyResult<Batches> {
        let (pass, mut batches) = (self.pass().as_mut().ok_or_else(exported)?, Vec::new());
        while let Some(batch) = pass.ready().map_or_else(|| pass.wait(py), Ok)?.map_err(raised)? {
            batches.push(batch);
        }
        Ok(Batches::new(pass.schema.clone(), batches))
    }

    fn export<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        stream_capsule(py, self.pass().take().ok_or_else(exported)?)
    }
}

impl Pass {
    fn answers(&mut self) -> Result<&mut Answers<RecordBatch>> {
        if let Some(mut rows) = self.unstarted.take() {
            self.answers = Answers::start(BATCHES_AHEAD, move || rows.next_batch());
        }
        self.answers.as_mut().map_err(|error| error.clone())
    }

    fn fail(&mut self, error: Error) -> Error {
        self.resources.cancel();
        self.answers = Err(error.clone());
        error
    }

    fn within(&mut self, time: Duration) -> Option<Result<Option<RecordBatch>>> {
        let answer = self.answers().map_or_else(|error| Some(Err(error)), |answers| answers.within(time))?;
        Some(answer.map_err(|error| self.fail(error)))
    }

    /// A batch that is there already, unless it is time to look at signals. The end is left to [`wait`](Self::wait),
    /// which logs the last warnings.
    fn ready(&mut self) -> Option<Result<Option<RecordBatch>>> {
        let answer = (self.signals_checked.elapsed() < SIGNAL_POLL).then(|| self.within(Duration::ZERO))?;
        answer.filter(|answer| !matches!(answer, Ok(None)))
    }

    /// The outer error is that of a signal's handler.
    fn wait(&mut self, py: Python<'_>) -> PyResult<Result<Option<RecordBatch>>> {
        let answer = self.answers().map_or_else(|error| Ok(Err(error)), |answers| answers.wait(py));
        self.signals_checked = Instant::now();
        let answer = answer.inspect_err(|_| drop(self.fail(interrupted())))?;
        Ok(answer.map_err(|error| self.fail(error)))
    }

    /// For a consumer in native code, which may or may not hold the GIL, and cannot pass an exception on.
    fn wait_in_native_code(&mut self) -> Result<Option<RecordBatch>> {
        let attached = |py: Python<'_>| {
            self.wait(py).unwrap_or_else(|exception| {
                let error = Error::new(
                    Kind::Cancelled,
                    format!("{}: {}", interrupted(), exception.to_string().trim_end_matches([':', ' '])),
                );
                if exception.is_instance_of::<PyKeyboardInterrupt>(py) {
                    // So that it is raised once the consumer has returned. Any further call of Python would take it.
                    py.import("_thread").and_then(|thread| thread.call_method0("interrupt_main")).ok();
                }
                Err(error)
            })
        };
        // Another library's thread gets no signals, and whoever holds the GIL may be waiting for it.
        let mut answer = is_python_thread().then(|| Python::try_attach(attached)).flatten();
        loop {
            match answer {
                Some(answer) => return answer,
                None => answer = self.within(SIGNAL_POLL),
            }
        }
    }
}

fn interrupted() -> Error {
    Error::new(Kind::Cancelled, "the read was interrupted")
}

#[expect(unsafe_code, reason = "PyO3 has no safe form of this question")]
fn is_python_thread() -> bool {
    // SAFETY: it may be called on any thread, with or without the GIL.
    unsafe { !pyo3::ffi::PyGILState_GetThisThreadState().is_null() }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.resources.cancel();
    }
}

impl Iterator for Pass {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let for_arrow = |error: Error| {
            // Arrow's exporter aborts on a NUL.
            let message = message(&error).replace('\0', "\\0");
            match error.kind() {
                Kind::Memory => ArrowError::MemoryError(message),
                Kind::Invalid | Kind::Unsupported | Kind::Data => ArrowError::ExternalError(message.into()),
                _ => ArrowError::IoError(message, io::ErrorKind::Other.into()),
            }
        };
        self.ready().unwrap_or_else(|| self.wait_in_native_code()).map_err(for_arrow).transpose()
    }
}

impl RecordBatchReader for Pass {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
