//! The data files that the scans of a split give, one at a time.

use std::collections::HashSet;
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_plan::manifest::{Detail, Entries};
use paimon_scan_plan::{Branch, EntryStream, Incremental, View, partitions_of};
use paimon_scan_table::BinaryRow;
use paimon_scan_table::split::FileMeta;

use crate::{Read, Scan};

pub(crate) struct ListedFile {
    pub branch: Arc<Branch>,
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
        (None, Some(own)) => partitions_of(&own.branch, &View::of(own.view.snapshot.clone()), &own.selection)?,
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
    branch: Arc<Branch>,
    stream: EntryStream,
    window: Option<(Entries, std::vec::IntoIter<usize>)>,
    /// The names and levels of the files at the start of a diff.
    earlier: HashSet<(String, i32)>,
}

impl Listing {
    fn new(scan: Scan, detail: Detail) -> Result<Self> {
        let mut earlier = HashSet::new();
        if let Some(Incremental::Diff { before }) = &scan.view.incremental {
            let start = Scan { view: View::of(Some(before.clone())), ..scan.clone() };
            let mut start = Listing::new(start, Detail::Files)?;
            while let Some(file) = start.next_file()? {
                earlier.insert((file.meta.name, file.meta.level));
            }
        }
        let stream = EntryStream::live(&scan.branch, &scan.view, &scan.selection, detail)?;
        Ok(Self { branch: scan.branch, stream, window: None, earlier })
    }

    fn next_file(&mut self) -> Result<Option<ListedFile>> {
        loop {
            if let Some((entries, rows)) = &mut self.window {
                for row in rows {
                    let meta = entries.meta(row)?;
                    if self.earlier.is_empty() || !self.earlier.contains(&(meta.name.clone(), meta.level)) {
                        let (partition, bucket) = (entries.partition(row)?, entries.bucket(row));
                        return Ok(Some(ListedFile { branch: self.branch.clone(), partition, bucket, meta }));
                    }
                }
            }
            self.window = None;
            let Some((entries, rows)) = self.stream.next_window()? else { return Ok(None) };
            self.window = Some((entries, rows.into_iter()));
        }
    }
}
