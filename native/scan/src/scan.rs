//! One stream of batches over a list of splits.

use std::sync::Arc;

use arrow::array::RecordBatch;
use paimon_scan_error::{Error, Result};
use paimon_scan_io::{FileIo, Host, StorageOptions};
use paimon_scan_resources::{Counter, InOrder, Inbox, Resources, Task};
use paimon_scan_table::Split;

use crate::ScanOptions;
use crate::late::LateFilters;
use crate::opened::{Numbered, Opened, numbered};
use crate::reader::DescribedTable;
use crate::relay::Relay;
use crate::sequence::Sequence;
use crate::tasks::{self, Share};

pub struct Scan {
    opened: Opened,
    /// After a failure every call repeats it, so that a host cannot take the rows so far for all of them.
    batches: Result<Batches>,
}

enum Batches {
    Here(Box<Sequence>),
    /// The threads start with the first batch, so a scan that is only checked has none.
    Unstarted(Vec<Task<RecordBatch>>, usize, Inbox),
    Threads(InOrder<RecordBatch>),
}

fn task(opened: Opened, splits: Share) -> Task<RecordBatch> {
    Box::new(move |give| {
        let decoded =
            splits.into_iter().map(|(bytes, first_file)| Ok(Numbered { split: Split::decode(&bytes)?, first_file }));
        let mut sequence = Sequence::new(opened, decoded.collect::<Result<_>>()?)?;
        while let Some(batch) = sequence.next_batch()? {
            let bytes = batch.get_array_memory_size();
            give(batch, bytes)?;
        }
        Ok(())
    })
}

impl Scan {
    pub(crate) fn open(
        table: &Arc<DescribedTable>,
        splits: &[impl AsRef<[u8]>],
        storage: &StorageOptions,
        options: &ScanOptions,
    ) -> Result<Scan> {
        options.check()?;
        let open = |host| Opened::new(table, FileIo::with_host(storage, options.resources(), host), options);
        let decoded = numbered(splits);
        let shares = tasks::share_out(table, splits, options)?;
        let Some(shares) = shares.filter(|shares| shares.len() > 1) else {
            let own = |whole: Numbered| match options.part {
                Some(part) => Some(Numbered { split: tasks::part_of(table, whole.split, part)?, ..whole }),
                None => Some(whole),
            };
            let splits = decoded.filter_map(|split| split.map(own).transpose()).collect::<Result<_>>()?;
            let opened = open(options.host.clone())?;
            return Ok(Scan { batches: Ok(Batches::Here(Box::new(Sequence::new(opened.clone(), splits)?))), opened });
        };
        let (inbox, threads) = (Inbox::default(), options.usable_threads());
        let opened =
            open(options.host.clone().map(|host| -> Arc<dyn Host> { Arc::new(Relay(host, inbox.errands())) }))?;
        decoded.into_iter().try_for_each(|split| opened.rows(&split?).map(drop))?;
        let tasks = shares.into_iter().map(|splits| task(opened.for_one_of(threads), splits)).collect();
        Ok(Scan { batches: Ok(Batches::Unstarted(tasks, threads, inbox)), opened })
    }

    /// Cancels the scan and gives its metrics. A clone serves other threads.
    pub fn resources(&self) -> &Resources {
        self.opened.io.resources()
    }

    pub fn late_filters(&self) -> &LateFilters {
        &self.opened.late
    }

    /// The next batch, which has at least one row and outlives the scan; `None` at the end.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let resources = self.resources().clone();
        let _timer = resources.time(Counter::ScanNanos);
        self.batches.as_ref().map_err(Error::clone)?;
        // A panic leaves this in place.
        let batches = std::mem::replace(&mut self.batches, Err(Error::internal("the scan failed earlier")))?;
        match batches.next(&resources).map_err(|error| error.within(self.opened.table().place())) {
            Ok((batch, batches)) => {
                self.batches = Ok(batches);
                resources.add(Counter::Rows, batch.as_ref().map_or(0, RecordBatch::num_rows) as u64);
                resources.add(Counter::Batches, batch.is_some().into());
                Ok(batch)
            }
            Err(error) => {
                self.batches = Err(error.clone());
                Err(error)
            }
        }
    }
}

impl Batches {
    fn next(self, resources: &Resources) -> Result<(Option<RecordBatch>, Self)> {
        match self {
            Self::Here(mut sequence) => Ok((sequence.next_batch()?, Self::Here(sequence))),
            Self::Unstarted(tasks, threads, inbox) => {
                Self::Threads(InOrder::start(tasks, threads, inbox, resources)?).next(resources)
            }
            Self::Threads(mut threads) => {
                // A host that only this thread can call is charged now for what the others have reserved.
                drop(resources.reserve(1, "what the scan's threads hold")?);
                Ok((threads.take()?, Self::Threads(threads)))
            }
        }
    }
}
