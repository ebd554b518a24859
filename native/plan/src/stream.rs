//! The entries of a view, a window at a time: memory holds one window and the deletions, however large the table is.

use std::collections::HashSet;
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_table::BinaryRow;

use crate::manifest::{Deleted, Detail, Entries, EntryReader, Manifest};
use crate::select::manifests_of;
use crate::{Branch, Selection, View};

pub struct EntryStream {
    branch: Arc<Branch>,
    selection: Selection,
    detail: Detail,
    waiting: std::vec::IntoIter<Manifest>,
    reader: Option<EntryReader>,
    deleted: Option<Deleted>,
}

impl EntryStream {
    /// Additions and deletions alike, in the order of the manifests.
    pub fn all(branch: &Arc<Branch>, view: &View, selection: &Selection, detail: Detail) -> Result<Self> {
        let fields = branch.schema.partition_fields();
        let mut manifests = manifests_of(branch, view)?;
        manifests.retain(|manifest| selection.may_hold(manifest, &fields));
        Ok(Self::over(branch, manifests, selection, detail))
    }

    /// The additions that nothing deletes.
    pub fn live(branch: &Arc<Branch>, view: &View, selection: &Selection, detail: Detail) -> Result<Self> {
        let stream = Self::all(branch, view, selection, detail)?;
        let deleting =
            stream.waiting.as_slice().iter().filter(|manifest| manifest.deleted_files > 0).cloned().collect();
        let mut deletions = Self::over(branch, deleting, selection, Detail::Summary);
        let mut deleted = Deleted::new(branch.folder.io.resources());
        while let Some((entries, rows)) = deletions.next_window()? {
            deleted.add(&entries, rows)?;
        }
        Ok(Self { deleted: Some(deleted), ..stream })
    }

    fn over(branch: &Arc<Branch>, manifests: Vec<Manifest>, selection: &Selection, detail: Detail) -> Self {
        let (branch, selection) = (branch.clone(), selection.clone());
        Self { branch, selection, detail, waiting: manifests.into_iter(), reader: None, deleted: None }
    }

    /// Some entries, and which of them belong to the stream.
    pub fn next_window(&mut self) -> Result<Option<(Entries, Vec<usize>)>> {
        loop {
            self.branch.folder.io.resources().check_cancelled()?;
            if let Some(entries) = self.reader.as_mut().map(EntryReader::next_entries).transpose()?.flatten() {
                let mut rows = self.selection.select(&self.branch, &entries)?.rows;
                if let Some(deleted) = &self.deleted {
                    deleted.retain_live(&entries, &mut rows);
                }
                return Ok(Some((entries, rows)));
            }
            self.reader = None;
            let Some(manifest) = self.waiting.next() else { return Ok(None) };
            self.reader = Some(EntryReader::open(&self.branch, &manifest, self.detail)?);
        }
    }
}

/// The partitions in which the selection finds a live file.
pub fn partitions_of(branch: &Arc<Branch>, view: &View, selection: &Selection) -> Result<HashSet<BinaryRow>> {
    let mut stream = EntryStream::live(branch, view, selection, Detail::Summary)?;
    let mut partitions = HashSet::new();
    while let Some((entries, mut rows)) = stream.next_window()? {
        rows.dedup_by_key(|row| entries.partition_bytes(*row));
        for row in rows {
            partitions.insert(entries.partition(row)?);
        }
    }
    Ok(partitions)
}
