//! The data files that the scans of a split give, one at a time.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_plan::manifest::Detail;
use paimon_scan_plan::{EntryStream, Incremental, OpenBranch, SnapshotChoice, partitions_of};
use paimon_scan_resources::Reservation;
use paimon_scan_table::BinaryRow;
use paimon_scan_table::split::FileMeta;

use crate::{Read, Scan};

pub(crate) struct ListedFile {
    pub branch: Arc<OpenBranch>,
    pub partition: BinaryRow,
    pub bucket: i32,
    pub meta: FileMeta,
}

pub(crate) fn list(read: &Read, detail: Detail) -> Result<impl Iterator<Item = Result<ListedFile>> + Send + use<>> {
    let mut scans = read.scans()?;
    if read.split.scans.len() > 1 {
        divide_partitions(read, &mut scans)?;
    }
    let listings = scans.into_iter().map(|scan| Listing::new(scan, detail)).collect::<Result<Vec<_>>>()?;
    Ok(listings.into_iter().flat_map(|mut listing| std::iter::from_fn(move || listing.next_file().transpose())))
}

/// Leaves each scan the partitions that no earlier one has.
fn divide_partitions(read: &Read, scans: &mut [Scan]) -> Result<()> {
    let mut open = match (&read.split.partitions, scans.iter().find(|scan| Arc::ptr_eq(&scan.branch, &read.branch))) {
        (Some(partitions), _) => partitions.clone(),
        (None, Some(own)) => {
            // Paimon goes by the latest snapshot, so a partition that came later shows another branch's files.
            let at = |snapshot: &Option<_>| {
                partitions_of(&own.branch, &SnapshotChoice::of(snapshot.clone()), &own.selection)
            };
            let mut partitions = at(&own.view.snapshot)?;
            if own.view.snapshot.as_ref().map(|chosen| chosen.id) != read.split.latest.as_ref().map(|last| last.id) {
                partitions.extend(at(&read.split.latest)?);
            }
            partitions
        }
        (None, None) => HashSet::new(),
    };
    for scan in scans {
        let owned =
            if open.is_empty() { HashSet::new() } else { partitions_of(&scan.branch, &scan.view, &scan.selection)? };
        scan.selection.only_partitions =
            Some(Arc::new(open.extract_if(|partition| owned.contains(partition)).collect()));
    }
    Ok(())
}

struct Listing {
    branch: Arc<OpenBranch>,
    stream: EntryStream,
    waiting: VecDeque<ListedFile>,
    memory: Reservation,
    /// The names and levels of the files at the start of a diff.
    earlier: HashSet<(String, i32)>,
}

impl Listing {
    fn new(scan: Scan, detail: Detail) -> Result<Self> {
        let mut earlier = HashSet::new();
        if let Some(Incremental::Diff { before }) = &scan.view.incremental {
            let start = Scan { view: SnapshotChoice::of(Some(before.clone())), ..scan.clone() };
            let mut start = Listing::new(start, Detail::Files)?;
            while let Some(file) = start.next_file()? {
                earlier.insert((file.meta.name, file.meta.level));
            }
        }
        let stream = EntryStream::live(&scan.branch, &scan.view, &scan.selection, detail)?;
        let memory = scan.branch.folder.io.resources().empty_reservation();
        Ok(Self { branch: scan.branch, stream, waiting: VecDeque::new(), memory, earlier })
    }

    fn next_file(&mut self) -> Result<Option<ListedFile>> {
        const FILE_BYTES: usize = 1024;
        let mut has_more = true;
        while self.waiting.is_empty() && has_more {
            self.memory.clear();
            has_more = self.stream.visit_some(|entry| {
                self.memory.grow(FILE_BYTES, "the files of a manifest")?;
                let (partition, meta) = (entry.partition()?, entry.meta()?);
                if self.earlier.is_empty() || !self.earlier.contains(&(meta.name.clone(), meta.level)) {
                    self.waiting.push_back(ListedFile {
                        branch: self.branch.clone(),
                        partition,
                        bucket: entry.bucket(),
                        meta,
                    });
                }
                Ok(())
            })?;
        }
        Ok(self.waiting.pop_front())
    }
}
