//! Scans a job's splits on one or more threads, and writes their rows.

use std::sync::Arc;
use std::time::Duration;

use arrow::array::RecordBatch;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use paimon_scan_error::Result;
use paimon_scan_query::{Plan, Rows};
use paimon_scan_resources::{Counter, InOrder, Inbox, Resources, Task};
use paimon_scan_scan::ScanOptions;

use crate::args::{TableArgs, WorkArgs};
use crate::failure::{Outcome, guarded};
use crate::job::Job;
use crate::output::{Encoding, Stream};

pub struct Run {
    plan: Plan,
    /// Of all threads together.
    pub options: ScanOptions,
    /// The splits and pieces of each.
    tasks: Vec<Vec<Vec<u8>>>,
    progress: ProgressBar,
}

/// It draws only if standard error is a terminal.
fn progress_bar(splits: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} splits, {msg} {elapsed}");
    let bar = ProgressBar::new(splits as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

impl Run {
    /// Checks every split, so that one that cannot be read is refused before any output.
    pub fn new(job: Job, table: &TableArgs, work: &WorkArgs, shows_progress: bool) -> Result<Self> {
        let Job { plan, options, .. } = job;
        for split in plan.splits.chunks(1) {
            plan.read.open(split, &plan.storage, ScanOptions::default())?;
        }
        let options = ScanOptions {
            threads: work.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from),
            memory_bytes: table.memory.unwrap_or(options.memory_bytes),
            is_elastic: options.is_elastic && table.memory.is_none(),
            spill_folder: work.spill_folder.clone(),
            ..options
        };
        let tasks = match plan.read.is_divisible() {
            true => plan.read.reader().tasks(&plan.splits, &options)?,
            false => vec![plan.splits.clone()],
        };
        let splits = tasks.iter().map(Vec::len).sum();
        let progress = if shows_progress { progress_bar(splits) } else { ProgressBar::hidden() };
        Ok(Self { plan, options, tasks, progress })
    }

    pub fn write<E: Encoding>(self, encoding: E, stream: Stream) -> Outcome<Stream> {
        let (run, mut writer, encoding) = (Arc::new(self), encoding.start(stream)?, Arc::new(encoding));
        let written = guarded(|| run.write_rows(&encoding, &mut writer));
        run.progress.finish_and_clear();
        match written {
            Ok(()) => encoding.finish(writer),
            Err(failure) => {
                encoding.abort(writer);
                Err(failure)
            }
        }
    }

    fn write_rows<E: Encoding>(self: &Arc<Self>, encoding: &Arc<E>, writer: &mut E::Writer) -> Outcome {
        let mut total = 0;
        let mut write = |(count, piece): (usize, Outcome<E::Piece>)| {
            total += count as u64;
            self.progress.set_message(format!("{} rows", HumanCount(total)));
            encoding.write(writer, piece?)
        };
        if self.tasks.len() < 2 {
            let mut rows = self.open(self.tasks.first().map_or(&[], Vec::as_slice), 1)?;
            while let Some(batch) = self.next_batch(&mut rows)? {
                write((batch.num_rows(), encoding.encode(batch)))?;
            }
        } else {
            let threads = self.options.usable_threads();
            let tasks = (0..self.tasks.len()).map(|number| self.task(number, encoding, threads)).collect();
            let waiting = Resources::new(self.options.memory_bytes);
            let mut pieces = InOrder::start(tasks, threads, Inbox::default(), &waiting)?;
            while let Some(piece) = pieces.take()? {
                write(piece)?;
            }
        }
        Ok(())
    }

    /// Threads encode what they read, which for text costs more than the reading.
    fn task<E: Encoding>(
        self: &Arc<Self>,
        number: usize,
        encoding: &Arc<E>,
        threads: usize,
    ) -> Task<(usize, Outcome<E::Piece>)> {
        let (run, encoding) = (self.clone(), encoding.clone());
        Box::new(move |give| {
            let mut rows = run.open(&run.tasks[number], threads)?;
            while let Some(batch) = run.next_batch(&mut rows)? {
                let (count, bytes) = (batch.num_rows(), batch.get_array_memory_size());
                give((count, encoding.encode(batch)), bytes)?;
            }
            Ok(())
        })
    }

    /// One of so many scans.
    fn open(&self, splits: &[Vec<u8>], among: usize) -> Result<Rows> {
        let memory_bytes = (self.options.memory_bytes / among).max(1);
        self.plan.read.open(
            splits,
            &self.plan.storage,
            ScanOptions { threads: 1, memory_bytes, ..self.options.clone() },
        )
    }

    fn next_batch(&self, rows: &mut Rows) -> Result<Option<RecordBatch>> {
        let before = rows.resources().count(Counter::Splits);
        let batch = rows.next_batch();
        self.progress.inc(rows.resources().count(Counter::Splits) - before);
        batch
    }
}
