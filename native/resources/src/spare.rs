//! Memory that a scan holds only to be faster, and gives up when it runs short.

use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

use crate::Resources;

/// Holds memory from [`Resources::reserve_spare`], such as bytes that were fetched ahead and can be fetched again.
pub trait Spare: Send + Sync {
    /// Frees what is not in use, before it returns. It is called from inside a reservation, so it must reserve nothing
    /// and pass over a lock that is held.
    fn give_up(&self);
}

#[derive(Debug, Default)]
pub(crate) struct Spares(Mutex<Vec<Weak<dyn Spare>>>);

impl Spares {
    fn lock(&self) -> MutexGuard<'_, Vec<Weak<dyn Spare>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Resources {
    /// Lists a holder, to be asked once.
    pub fn offer_spare(&self, spare: Weak<dyn Spare>) {
        let mut spares = self.0.spares.lock();
        if spares.len() == spares.capacity() {
            spares.retain(|spare| spare.strong_count() > 0);
            let live = spares.len();
            spares.reserve(live);
        }
        spares.push(spare);
    }

    /// Asks the newest holder, whose bytes are likely to be needed last. Returns whether there was one.
    pub(crate) fn give_up_one_spare(&self) -> bool {
        let spare = std::iter::from_fn(|| self.0.spares.lock().pop()).find_map(|spare| spare.upgrade());
        spare.map(|spare| spare.give_up()).is_some()
    }
}
