//! A short range of a file whose size is not known, such as one deletion vector of an index file.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use paimon_scan_error::Result;
use paimon_scan_resources::{Reservation, Resources, Spare};

use crate::buffer::{FETCHED, in_memory};
use crate::registry::Location;
use crate::remote::{Remote, Transfer};
use crate::{File, lock};

/// A longer range may be a false one, so the file's size is asked for before memory is reserved.
const MOST_UNCHECKED_BYTES: u64 = 4 << 20;

/// It takes one request, which may be made ahead. Clones share that.
#[derive(Clone)]
pub struct Part(Arc<Shared>);

struct Shared {
    path: String,
    /// `None` for a local file, whose path has no scheme.
    remote: Option<Remote>,
    range: Range<u64>,
    resources: Resources,
    ahead: Mutex<Option<Transfer>>,
}

impl Part {
    pub(crate) fn new(path: &str, location: Location, range: Range<u64>, resources: &Resources) -> Self {
        let (path, remote) = match location {
            Location::Local(local) => (local, None),
            Location::Remote(remote) => (path, Some(remote)),
        };
        let (path, resources) = (path.to_owned(), resources.clone());
        Self(Arc::new(Shared { path, remote, range, resources, ahead: Mutex::default() }))
    }

    /// The bytes of the range that the file has.
    pub fn read(&self) -> Result<Bytes> {
        let Shared { path, remote, range, resources, ahead } = &*self.0;
        let Some(remote) = remote else {
            let file = File::open(path, Location::Local(path), None, resources)?;
            return file.read(within(range, file.size()));
        };
        let started = lock(ahead).take();
        let transfer = match started {
            None => self.start(remote, |bytes| resources.reserve(bytes, FETCHED).map(Some))?,
            started => started,
        };
        transfer.map_or(Ok(Bytes::new()), Transfer::wait)
    }

    /// Starts the request if the budget has room to spare. A failure is left for the read.
    pub(crate) fn fetch_ahead(&self) {
        let Shared { remote: Some(remote), resources, ahead, .. } = &*self.0 else { return };
        if let Ok(transfer @ Some(_)) = self.start(remote, |bytes| Ok(resources.reserve_spare(bytes))) {
            *lock(ahead) = transfer;
            resources.offer_spare(Arc::<Shared>::downgrade(&self.0));
        }
    }

    /// `None` if there are no bytes to fetch, or no room for them.
    fn start(
        &self,
        remote: &Remote,
        reserve: impl FnOnce(usize) -> Result<Option<Reservation>>,
    ) -> Result<Option<Transfer>> {
        let is_long = self.0.range.end.saturating_sub(self.0.range.start) > MOST_UNCHECKED_BYTES;
        let range = within(&self.0.range, if is_long { remote.size()? } else { u64::MAX });
        let room = if range.is_empty() { None } else { reserve(in_memory(range.end - range.start))? };
        room.map(|room| remote.fetch(range, None, room)).transpose()
    }
}

fn within(range: &Range<u64>, size: u64) -> Range<u64> {
    range.start.min(size)..range.end.min(size)
}

impl Spare for Shared {
    fn give_up(&self) {
        if let Ok(mut ahead) = self.ahead.try_lock() {
            *ahead = None;
        }
    }
}
