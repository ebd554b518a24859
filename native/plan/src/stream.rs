//! The entries of a view, a batch at a time: memory holds one batch and the deletions, however large the table is.

use std::collections::HashSet;
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_table::BinaryRow;

use crate::manifest::{BatchReader, Deleted, Detail, Entry, Manifest};
use crate::select::manifests_of;
use crate::{OpenBranch, Selection, SnapshotChoice};

pub struct EntryStream {
    branch: Arc<OpenBranch>,
    selection: Selection,
    detail: Detail,
    waiting: std::vec::IntoIter<Manifest>,
    reader: Option<BatchReader>,
    deleted: Option<Deleted>,
}

impl EntryStream {
    /// Additions and deletions alike, in the order of the manifests.
    pub fn all(branch: &Arc<OpenBranch>, view: &SnapshotChoice, selection: &Selection, detail: Detail) -> Result<Self> {
        let fields = branch.schema.partition_fields();
        let mut manifests = manifests_of(branch, view)?;
        manifests.retain(|manifest| selection.may_hold(manifest, &fields));
        Ok(Self::over(branch, manifests, selection, detail))
    }

    /// The additions that nothing deletes.
    pub fn live(
        branch: &Arc<OpenBranch>,
        view: &SnapshotChoice,
        selection: &Selection,
        detail: Detail,
    ) -> Result<Self> {
        let stream = Self::all(branch, view, selection, detail)?;
        let deleting =
            stream.waiting.as_slice().iter().filter(|manifest| manifest.deleted_files > 0).cloned().collect();
        let mut deletions = Self::over(branch, deleting, selection, Detail::Summary);
        let mut deleted = Deleted::new(branch.folder.io.resources());
        while deletions.visit_some(|entry| deleted.add(entry))? {}
        Ok(Self { deleted: Some(deleted), ..stream })
    }

    fn over(branch: &Arc<OpenBranch>, manifests: Vec<Manifest>, selection: &Selection, detail: Detail) -> Self {
        let (branch, selection) = (branch.clone(), selection.clone());
        Self { branch, selection, detail, waiting: manifests.into_iter(), reader: None, deleted: None }
    }

    /// Gives `visit` the next entries, which may be none. At the end it returns false.
    pub fn visit_some(&mut self, mut visit: impl FnMut(&Entry) -> Result<()>) -> Result<bool> {
        let Some(batch) = self.reader.as_mut().map(BatchReader::next_batch).transpose()?.flatten() else {
            self.reader = None;
            let next = self.waiting.next().map(|manifest| BatchReader::open(&self.branch, &manifest, self.detail));
            self.reader = next.transpose()?;
            return Ok(self.reader.is_some());
        };
        let mut selector = self.selection.selector(&self.branch);
        let mut is_live = self.deleted.as_ref().map(Deleted::live_test);
        batch.visit(|entry| match selector.takes(entry)? && is_live.as_mut().is_none_or(|is_live| is_live(entry)) {
            true => visit(entry),
            false => Ok(()),
        })?;
        Ok(true)
    }
}

/// The partitions in which the selection finds a live file.
pub fn partitions_of(
    branch: &Arc<OpenBranch>,
    view: &SnapshotChoice,
    selection: &Selection,
) -> Result<HashSet<BinaryRow>> {
    let mut stream = EntryStream::live(branch, view, selection, Detail::Summary)?;
    let mut partitions = HashSet::new();
    while stream.visit_some(|entry| entry.partition().map(|partition| _ = partitions.insert(partition)))? {}
    Ok(partitions)
}
