//! Walks a file's stripes a window at a time.

use std::ops::Range;

use arrow::array::ArrayRef;
use paimon_scan_decode::{Decoder, Ramp, Request, ShreddedMap};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::{Predicate, RowRanges};

use crate::column::Column;
use crate::cursor::Cursor;
use crate::proto::StreamKind;
use crate::pruning::{Late, Pruner};
use crate::settings::FileDialect;
use crate::shape::{Binder, Shape};
use crate::stripe::Stripe;
use crate::tail::Tail;
use crate::window::Sizer;

pub struct OrcDecoder {
    tail: Tail,
    settings: FileDialect,
    names: Vec<String>,
    shapes: Vec<Shape>,
    /// For each column that the file stores as a ROW in place of a MAP, how to rebuild it.
    shredded: Vec<Option<ShreddedMap>>,
    pruner: Option<Pruner>,
    late: Late,
    sizer: Sizer,
    ramp: Ramp,
    /// The rows of the file that neither the request nor the stripes' statistics leave out.
    wanted: RowRanges,
    /// The first stripe that has not been entered, and its first row.
    next_stripe: usize,
    next_row: u64,
    current: Option<Current>,
}

/// The stripe being read. Its rows are counted from its own start.
struct Current {
    stripe: Stripe,
    first_row: u64,
    wanted: RowRanges,
    window: Range<u64>,
    /// Where the window ended before it was narrowed.
    passed: u64,
    cursors: Vec<Cursor>,
}

impl OrcDecoder {
    pub fn new(request: &Request, tail: Tail) -> Result<Self> {
        let settings = FileDialect::new(request, &tail.footer)?;
        let binder = Binder::new(&tail, &settings, request)?;
        let arrow_schema = tail.footer.metadata.iter().find(|entry| entry.name == ShreddedMap::METADATA_KEY);
        let (mut shapes, mut shredded) = (Vec::new(), Vec::new());
        for column in request.columns {
            let map = arrow_schema.map(|entry| ShreddedMap::find(&entry.value, &column.field, request.resources));
            let map = map.transpose()?.flatten();
            let as_row = map.as_ref().map(|map| column.field.with_type(map.stored_type().clone()));
            shapes.push(binder.column(binder.wanted(column)?, as_row.as_ref().unwrap_or(&column.field))?);
            shredded.push(map);
        }
        let pruner = Pruner::new(request, &binder)?;
        let matching = match &pruner {
            Some(pruner) => pruner.stripes(&tail)?,
            None => (0..tail.footer.rows).into(),
        };
        Ok(Self {
            late: Late::new(request, &binder, &shapes)?,
            ramp: Ramp::new(request.resources),
            sizer: Sizer::new(&shapes, &tail, request.caps),
            wanted: request.rows.map_or_else(|| matching.clone(), |rows| rows.intersect(&matching)),
            names: request.columns.iter().map(|column| column.field.name.clone()).collect(),
            tail,
            settings,
            shapes,
            shredded,
            pruner,
            next_stripe: 0,
            next_row: 0,
            current: None,
        })
    }

    /// Enters the next stripe that has a wanted row.
    fn enter_stripe(&mut self) -> Result<Option<Current>> {
        while let Some(information) = self.tail.footer.stripes.get(self.next_stripe) {
            let first_row = self.next_row;
            self.next_stripe += 1;
            self.next_row += information.rows;
            let wanted = self.wanted.within(first_row..self.next_row);
            let mut wanted: RowRanges = wanted.map(|rows| rows.start - first_row..rows.end - first_row).collect();
            if wanted.is_empty() {
                continue;
            }
            let stripe = Stripe::read(&self.tail, information)?;
            if let Some(pruner) = &self.pruner {
                wanted = wanted.intersect(&pruner.row_groups(&stripe)?);
            }
            self.late.leave_stripe();
            let Some(first) = self.late.next_stretch(0, &stripe)? else { continue };
            if wanted.next_from(first.start).is_some_and(|row| row < stripe.stride.max(1)) {
                self.prefetch(&stripe);
            }
            self.sizer.enter(&self.shapes, &stripe, &self.settings)?;
            let cursors = self.shapes.iter().map(|shape| Column::new(shape, &stripe, &self.settings).map(Cursor::new));
            let cursors = cursors.collect::<Result<_>>()?;
            return Ok(Some(Current { stripe, first_row, wanted, window: 0..0, passed: 0, cursors }));
        }
        Ok(None)
    }

    /// The first rows of the current stripe that are wanted and that the late filter does not rule out.
    fn next_stretch(&mut self) -> Result<Option<Range<u64>>> {
        let Some(current) = &self.current else { return Ok(None) };
        let mut from = current.passed;
        while let Some(row) = current.wanted.next_from(from) {
            match self.late.next_stretch(row, &current.stripe)? {
                Some(stretch) if stretch.start > row => from = stretch.start,
                stretch => return Ok(stretch),
            }
        }
        Ok(None)
    }

    /// Asks for the start of every stream at once, rather than waiting for each in turn.
    fn prefetch(&self, stripe: &Stripe) {
        use StreamKind::{Data, DictionaryData, Length, Present, Secondary};
        let mut ranges = Vec::new();
        for shape in &self.shapes {
            shape.visit(&mut |column, _| {
                let kinds = [Present, Data, Length, DictionaryData, Secondary];
                ranges.extend(kinds.into_iter().filter_map(|kind| stripe.range(column, kind)));
            });
        }
        stripe.storage.file.prefetch(&ranges);
    }
}

impl Decoder for OrcDecoder {
    fn advance(&mut self) -> Result<Option<Range<u64>>> {
        loop {
            self.tail.storage.resources.check_cancelled()?;
            if let Some(rows) = self.next_stretch()?
                && let Some(current) = &mut self.current
            {
                // Near ranges share a window: the rows between them cost less than a window of their own.
                let reach = rows.end.min(rows.start.saturating_add(self.sizer.most_rows().min(self.ramp.step())));
                let end = current.wanted.within(rows.start..reach).last().map_or(rows.end, |last| last.end);
                current.window = self.sizer.window(rows.start..end)?;
                current.passed = current.window.end;
                return Ok(Some(current.first_row + current.window.start..current.first_row + current.window.end));
            }
            self.current = None;
            self.sizer.leave();
            self.current = self.enter_stripe()?;
            if self.current.is_none() {
                return Ok(None);
            }
        }
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let current = self.current.as_mut().filter(|current| index < current.cursors.len());
        let current = current.ok_or_else(|| Error::internal(format!("the ORC window has no column {index}")))?;
        let array = current.cursors[index].read(current.window.clone(), &current.stripe);
        let array = match &self.shredded[index] {
            Some(map) => array.and_then(|stored| map.assemble(&stored)),
            None => array,
        };
        array.within(|| format!("column {:?}", self.names[index]))
    }

    fn narrow(&mut self, rows: Range<u64>) -> bool {
        let Some(current) = &mut self.current else { return false };
        current.window = rows.start - current.first_row..rows.end - current.first_row;
        true
    }

    fn restrict(&mut self, filter: Predicate) {
        self.late.set(filter);
    }

    fn row_count(&self) -> Option<u64> {
        Some(self.tail.footer.rows)
    }
}

pub struct NoRows;

impl Decoder for NoRows {
    fn advance(&mut self) -> Result<Option<Range<u64>>> {
        Ok(None)
    }

    fn column(&mut self, _: usize) -> Result<ArrayRef> {
        Err(Error::internal("an empty ORC file has no window"))
    }

    fn row_count(&self) -> Option<u64> {
        Some(0)
    }
}
