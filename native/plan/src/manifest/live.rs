//! Which additions still stand.

use std::collections::HashSet;

use paimon_scan_error::Result;
use paimon_scan_resources::{Reservation, Resources};

use super::Entries;

/// The files that some entry deletes. Once they are known, manifests can be read in any order.
pub struct Deleted {
    identities: HashSet<Box<[u8]>>,
    memory: Reservation,
}

impl Deleted {
    pub fn new(resources: &Resources) -> Self {
        Self { identities: HashSet::new(), memory: resources.empty_reservation() }
    }

    /// Takes note of those of `rows` that are deletions.
    pub fn add(&mut self, entries: &Entries, rows: impl IntoIterator<Item = usize>) -> Result<()> {
        const OVERHEAD: usize = 48;
        let mut identity = Vec::new();
        for row in rows.into_iter().filter(|&row| !entries.is_addition(row)) {
            entries.write_identity(row, &mut identity);
            self.memory.grow(identity.len() + OVERHEAD, "the deleted files of a snapshot")?;
            self.identities.insert(identity[..].into());
        }
        Ok(())
    }

    /// Keeps the additions that nothing deletes.
    pub fn retain_live(&self, entries: &Entries, rows: &mut Vec<usize>) {
        let mut identity = Vec::new();
        rows.retain(|&row| {
            entries.is_addition(row)
                && (self.identities.is_empty() || {
                    entries.write_identity(row, &mut identity);
                    !self.identities.contains(&identity[..])
                })
        });
    }
}
