//! Why a command stopped, and how the user is told.

use std::io;

use arrow::error::ArrowError;
use paimon_scan_error::{Error, Kind};
use parquet::errors::ParquetError;

use crate::secrets::without_secrets;
use crate::terminal::printable;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Whoever reads our output has seen enough, as `head` does.
    ClosedPipe,
    Error(Error),
}

impl Failure {
    /// Prints the message and returns the exit status.
    pub fn report(self) -> u8 {
        use io::Write;
        let Self::Error(error) = self else { return 0 };
        let lines: Vec<_> =
            as_flag(&without_secrets(&error.to_string())).lines().map(|line| printable(line).into_owned()).collect();
        // There is nowhere left to report a failure of this.
        let _ = writeln!(io::stderr(), "paimon-scan: {}", lines.join("\n"));
        match error.kind() {
            Kind::Invalid => 2,
            Kind::Unsupported => 3,
            _ => 1,
        }
    }
}

/// The library names a remedy as a descriptor spells it, and here it is a flag of the same name.
fn as_flag(message: &str) -> String {
    match message.rsplit_once(r#"ask for "output": {""#) {
        Some((cause, remedy)) => format!("{cause}pass --{}", remedy.replace(['"', ':', '}'], "")),
        None => message.to_owned(),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { cannot_write(error) }
    }
}

impl From<ArrowError> for Failure {
    fn from(error: ArrowError) -> Self {
        match error {
            ArrowError::IoError(_, cause) => cause.into(),
            other => cannot_write(other),
        }
    }
}

impl From<ParquetError> for Failure {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::External(cause) => cause.downcast::<io::Error>().map_or_else(cannot_write, |io| (*io).into()),
            other => cannot_write(other),
        }
    }
}

fn cannot_write(cause: impl std::fmt::Display) -> Failure {
    Error::new(Kind::Io, format!("cannot write the output: {cause}")).into()
}

/// Runs `work`, and makes an error of a panic in it.
pub fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic).within("internal error").into()))
}
