//! Tries a request again while its faults may pass.

use std::fmt;
use std::time::Duration;

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Resources};

use crate::tuning::Tuning;

const LONGEST_DELAY: Duration = Duration::from_secs(5);

pub(crate) type Attempt<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Lasting(Error),
    Passing(Error),
    /// A passing fault after some bytes had come. It starts the count anew, since a long range may meet many.
    Interrupted(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Lasting(error) | Self::Passing(error) | Self::Interrupted(error)) = self;
        error.fmt(f)
    }
}

impl std::error::Error for Fault {}

pub(crate) async fn retried<T, F>(tuning: &Tuning, resources: &Resources, attempt: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = Attempt<T>>,
{
    let mut retries = 0;
    loop {
        let error = match attempt().await {
            Ok(value) => return Ok(value),
            Err(Fault::Lasting(error)) => return Err(error),
            Err(Fault::Passing(error)) => error,
            Err(Fault::Interrupted(error)) => {
                retries = 0;
                error
            }
        };
        if retries == tuning.retries {
            return Err(error.within(format!("giving up after {retries} retries")));
        }
        resources.check_cancelled()?;
        tracing::info!(query = resources.query_id(), "trying again: {error}");
        // Chance keeps the reads that failed together from coming back together.
        let delay = tuning.retry_delay.saturating_mul(1 << retries.min(20)).min(LONGEST_DELAY);
        tokio::time::sleep(delay.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        resources.add(Counter::Retries, 1);
        retries += 1;
    }
}

pub(crate) async fn unless_stalled<T>(limit: Duration, step: impl Future<Output = Attempt<T>>) -> Attempt<T> {
    let stalled = || Error::new(Kind::Io, format!("the store sent nothing for {} ms", limit.as_millis()));
    tokio::time::timeout(limit, step).await.unwrap_or_else(|_| Err(Fault::Passing(stalled())))
}
