//! Runs the independent steps of planning on a few short-lived threads.

use std::sync::{Mutex, PoisonError};
use std::thread;

use paimon_scan_error::{Error, Kind, Result};

/// Maps `items` in order on up to `threads` threads, of which the caller's is one. The first failure ends the work.
pub(crate) fn map<T: Send, R: Send>(
    threads: usize,
    items: Vec<T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let helpers = threads.min(items.len()).saturating_sub(1);
    if helpers == 0 {
        return items.into_iter().map(work).collect();
    }
    let waiting = Mutex::new(items.into_iter().enumerate());
    let lock = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let run = || {
        let results = std::iter::from_fn(|| lock().next()).map(|(index, item)| Ok((index, work(item)?)));
        results.collect::<Result<Vec<_>>>().inspect_err(|_| lock().by_ref().for_each(drop))
    };
    let shares: Vec<_> = thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let started: Vec<_> =
            (0..helpers).filter_map(|_| thread::Builder::new().spawn_scoped(scope, run).ok()).collect();
        let own = run();
        let joined = started
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|payload| Err(Error::from_panic(Kind::Internal, &*payload))));
        joined.chain([own]).collect()
    });
    let mut results: Vec<_> = shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_a_failure_is_returned() {
        let items: Vec<u32> = (0..500).collect();
        assert_eq!(map(4, items.clone(), Ok).unwrap(), items);
        let failing = |item| if item == 250 { Err(Error::corrupt("bad")) } else { Ok(item) };
        assert_eq!(map(4, items, failing), Err(Error::corrupt("bad")));
    }
}
