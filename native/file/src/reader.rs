//! Reads one file, window by window.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanBufferBuilder};
use arrow::buffer::BooleanBuffer;
use paimon_scan_decode::Decoder;
use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_index::DeletionVector;
use paimon_scan_records::resolve_blob_descriptors;
use paimon_scan_resources::{Counter, Resources};
use paimon_scan_table::{Hints, Predicate, RowRanges, Source};

use crate::columns::{self, Origin, Step};
use crate::plan::Plan;
use crate::{RowMeaning, Selection, WindowCache};

pub(crate) struct FileReader {
    path: Arc<str>,
    plan: Plan,
    state: State,
    cache: WindowCache,
    /// Those that the decoder has yet to be given.
    hints: Option<Hints>,
    /// What counts the rows that are left out.
    skipped: Counter,
    /// The position after the rows that have been read or left out.
    passed: u64,
}

enum State {
    Unopened,
    Open(Box<OpenFile>),
    Ended,
}

pub(crate) struct OpenFile {
    decoder: Box<dyn Decoder>,
    deletions: Option<DeletionVector>,
    window: Range<u64>,
    /// The rows of the window that are returned, unless all are.
    kept: Option<BooleanBuffer>,
    selection: Selection,
}

/// A file that its statistics rule out. It is counted when the read reaches it.
pub(crate) struct Pruned {
    pub(crate) rows: Option<u64>,
    pub(crate) resources: Resources,
}

impl Source for Pruned {
    fn advance(&mut self) -> Result<Option<usize>> {
        if let Some(rows) = self.rows.take() {
            self.resources.add(Counter::FilesPruned, 1);
            self.resources.add(Counter::RowsPruned, rows);
        }
        Ok(None)
    }

    fn column(&mut self, _: usize) -> Result<ArrayRef> {
        Err(Error::internal("a pruned file has no window"))
    }
}

/// Runs a step that handles a file's bytes. A panic proves no damage, even a library's, so it is not `Corrupt`.
fn guarded<T>(path: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step))
        .unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic).within("decoding failed")))
        .within(|| format!("file {path}"))
}

impl FileReader {
    pub(crate) fn new(path: String, plan: Plan) -> Self {
        let cache = WindowCache::new(plan.read.columns.len(), plan.read.io.resources());
        Self {
            path: path.into(),
            plan,
            state: State::Unopened,
            cache,
            hints: None,
            skipped: Counter::RowsPruned,
            passed: 0,
        }
    }

    /// Takes the latest hints, and opens the file if it is still needed.
    fn prepare(&mut self, path: &str) -> Result<()> {
        let Hints { mut filter, floor } = self.hints.take().unwrap_or_default();
        if let Some(early) = filter.take_if(|_| matches!(self.state, State::Unopened)) {
            self.plan.read.filter = Arc::new(Predicate::all([&self.plan.read.filter, &early].map(|p| (**p).clone())));
        }
        if floor.is_some() {
            self.skipped = Counter::RowsSoughtPast;
        }
        let late = Predicate::all([filter, floor].iter().flatten().map(|part| (**part).clone()));
        let Some(late) = (if late.is_true() { Some(late) } else { self.plan.stored_hint(&late) }) else {
            self.plan.read.io.resources().add(Counter::FilesPruned, matches!(self.state, State::Unopened).into());
            self.state = State::Ended;
            return Ok(());
        };
        if let State::Unopened = self.state {
            self.state = self.plan.open(path)?.map_or(State::Ended, |file| State::Open(Box::new(file)));
        }
        if let State::Open(file) = &mut self.state
            && !late.is_true()
        {
            file.decoder.restrict(late);
        }
        Ok(())
    }

    fn next_window(&mut self, path: &str) -> Result<Option<usize>> {
        self.prepare(path)?;
        let (total, resources) = (self.plan.file.file.meta.row_count, self.plan.read.io.resources());
        while let State::Open(file) = &mut self.state {
            let Some(window) = file.decoder.advance()? else {
                self.plan.check_row_count(file.decoder.row_count())?;
                self.state = State::Ended;
                break;
            };
            resources.check_cancelled()?;
            if window.end > total {
                return Err(Error::data("it holds more rows than the split says"));
            }
            resources.add(self.skipped, window.start - std::mem::replace(&mut self.passed, window.end));
            if file.enter(window, &self.plan) > 0 {
                return Ok(Some(file.selection.rows()));
            }
        }
        resources.add(self.skipped, total - std::mem::replace(&mut self.passed, total));
        Ok(None)
    }
}

impl Source for FileReader {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.cache.clear();
        let (resources, path) = (self.plan.read.io.resources().clone(), self.path.clone());
        let _timer = resources.time(Counter::DecodeNanos);
        guarded(&path, || self.next_window(&path))
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let State::Open(file) = &mut self.state else { return Err(Error::internal("the file has no current window")) };
        self.cache.get_or_make(index, || {
            let resources = self.plan.read.io.resources().clone();
            let _timer = resources.time(Counter::DecodeNanos);
            guarded(&self.path, || {
                let column = file.column(&mut self.plan, index);
                column.within(|| format!("column {:?}", self.plan.read.columns[index].name))
            })
        })
    }

    fn keep(&mut self, rows: &BooleanBuffer) -> Result<bool> {
        let State::Open(file) = &mut self.state else { return Ok(false) };
        if rows.count_set_bits() == 0 {
            return Ok(false);
        }
        let had_all = file.kept.is_none();
        let span = file.keep(rows);
        match span.filter(|_| had_all) {
            // Within the span, the file's selection is the caller's.
            Some(span) => self.cache.change(|column| file.selection.apply(column.slice(span.start, span.len())))?,
            None => {
                let selection = Selection::of(rows.clone());
                self.cache.change(|column| selection.apply(column))?;
            }
        }
        Ok(true)
    }

    fn hint(&mut self, hints: &Hints) {
        self.hints = Some(hints.clone());
    }
}

impl OpenFile {
    pub(crate) fn new(decoder: Box<dyn Decoder>, deletions: Option<DeletionVector>) -> Self {
        Self { decoder, deletions, window: 0..0, kept: None, selection: Selection::all(0) }
    }

    /// Returns how many rows of the window are wanted.
    fn enter(&mut self, window: Range<u64>, plan: &Plan) -> usize {
        self.window = window;
        let live = self.live().filter(|_| plan.read.records != RowMeaning::ChangesWithDeletions);
        self.kept = match (live, plan.positions.as_ref().map(|positions| mask(positions, &self.window))) {
            (Some(live), Some(wanted)) => Some(&live & &wanted),
            (live, wanted) => live.or(wanted),
        };
        let rows = (self.window.end - self.window.start) as usize;
        self.selection = self.kept.clone().map_or(Selection::all(rows), Selection::of);
        self.selection.rows()
    }

    /// Keeps some of the returned rows. If the window shrinks around them, returns where it lies in the old one.
    fn keep(&mut self, rows: &BooleanBuffer) -> Option<Range<usize>> {
        let mut kept = self.kept.as_ref().map_or_else(|| rows.clone(), |earlier| among(earlier, rows));
        let span = span_of(&kept);
        let window = self.window.start + span.start as u64..self.window.start + span.end as u64;
        let has_shrunk = self.decoder.narrow(window.clone());
        if has_shrunk {
            (self.window, kept) = (window, kept.slice(span.start, span.len()));
        }
        (self.selection, self.kept) = (Selection::of(kept.clone()), Some(kept));
        has_shrunk.then_some(span)
    }

    fn live(&self) -> Option<BooleanBuffer> {
        self.deletions.as_ref()?.live(self.window.clone())
    }

    fn column(&mut self, plan: &mut Plan, index: usize) -> Result<ArrayRef> {
        let (decoded, step) = match &mut plan.mapping.origins[index] {
            Origin::Constant(constant) => return constant.array(self.selection.rows()),
            Origin::Position => return self.selection.apply(columns::positions(&self.window)),
            Origin::Decoded(decoded, step) => (*decoded, &*step),
        };
        let stored = self.decoder.column(decoded)?;
        if stored.len() as u64 != self.window.end - self.window.start {
            return Err(Error::corrupt("it ends before the file's other columns"));
        }
        // Rows are dropped before they are cast, since a deleted row may hold a value that has no cast.
        match step {
            Step::Convert(conversions) => conversions.apply(self.selection.apply(stored)?),
            Step::ResolveBlobs(conversions) => {
                conversions.apply(resolve_blob_descriptors(&self.selection.apply(stored)?, &plan.read.io)?)
            }
            Step::SequenceNumber if stored.null_count() > 0 => Err(Error::corrupt("a record has no sequence number")),
            Step::SequenceNumber => self.selection.apply(stored),
            Step::Kind => {
                let exposed = (plan.read.records == RowMeaning::ChangesWithDeletions).then(|| self.live()).flatten();
                self.selection.apply(columns::kinds(stored, exposed.as_ref())?)
            }
            Step::Tracked { base, stride } => {
                self.selection.apply(columns::tracked(&stored, self.window.clone(), *base, *stride))
            }
        }
    }
}

/// From the first set bit to the last.
fn span_of(bits: &BooleanBuffer) -> Range<usize> {
    let last = (0..bits.len()).rposition(|bit| bits.value(bit));
    bits.set_indices().next().unwrap_or(0)..last.map_or(0, |last| last + 1)
}

/// The set bits of `earlier` that `chosen` picks, which has a bit for each of them.
fn among(earlier: &BooleanBuffer, chosen: &BooleanBuffer) -> BooleanBuffer {
    let (mut both, mut taken) = (BooleanBufferBuilder::new(earlier.len()), 0);
    for (start, end) in earlier.set_slices() {
        both.append_n(start - both.len(), false);
        both.append_buffer(&chosen.slice(taken, end - start));
        taken += end - start;
    }
    both.append_n(earlier.len() - both.len(), false);
    both.finish()
}

fn mask(positions: &RowRanges, window: &Range<u64>) -> BooleanBuffer {
    let rows = (window.end - window.start) as usize;
    let mut mask = BooleanBufferBuilder::new(rows);
    for range in positions.within(window.clone()) {
        mask.append_n((range.start - window.start) as usize - mask.len(), false);
        mask.append_n((range.end - range.start) as usize, true);
    }
    mask.append_n(rows - mask.len(), false);
    mask.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `scan.ignore-corrupt-files` would skip the file.
    #[test]
    fn a_panic_is_not_taken_for_damage() {
        let error = guarded::<()>("f", || panic!("a fault of ours")).unwrap_err();
        assert_eq!(error.kind(), Kind::Internal);
        assert!(error.to_string().starts_with("file f: decoding failed"), "{error}");
    }
}
