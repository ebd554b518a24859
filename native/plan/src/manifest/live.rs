//! Which additions still stand.

use std::collections::HashSet;

use paimon_scan_error::Result;
use paimon_scan_resources::{Reservation, Resources};

use super::Entry;

/// The files that some entry deletes. Once they are known, manifests can be read in any order.
pub(crate) struct Deleted {
    identities: HashSet<Vec<u8>>,
    memory: Reservation,
}

impl Deleted {
    pub fn new(resources: &Resources) -> Self {
        Self { identities: HashSet::new(), memory: resources.empty_reservation() }
    }

    /// Takes note of the entry if it is a deletion.
    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        const OVERHEAD: usize = 64;
        if !entry.is_addition() {
            let mut identity = Vec::new();
            entry.write_identity(&mut identity);
            identity.shrink_to_fit();
            self.memory.grow(identity.len() + OVERHEAD, "the deleted files of a snapshot")?;
            self.identities.insert(identity);
        }
        Ok(())
    }

    /// A test for additions that nothing deletes.
    pub fn live_test(&self) -> impl FnMut(&Entry) -> bool {
        let mut identity = Vec::new();
        move |entry| {
            entry.is_addition()
                && (self.identities.is_empty() || {
                    entry.write_identity(&mut identity);
                    !self.identities.contains(&identity)
                })
        }
    }
}
