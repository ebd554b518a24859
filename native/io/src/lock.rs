//! Locking that survives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic fails its scan, so what it left behind a lock is only ever dropped.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
