//! Chooses how many rows a window holds, before any is decoded.

use std::ops::Range;

use paimon_scan_error::Result;
use paimon_scan_table::WindowCaps;

use crate::column::{Column, VALUE_BYTES};
use crate::proto::{self, Statistics};
use crate::settings::FileDialect;
use crate::shape::{Form, Shape};
use crate::stripe::Stripe;
use crate::tail::Tail;

/// A window is measured in about this many steps, so it passes its cap by little.
const STEPS: u64 = 128;

/// The average row sets the size of a window. Where a column's values vary in size and together could pass the cap, a
/// second reader also runs ahead over their lengths, since large values may lie close together.
pub struct Sizer {
    most_rows: u64,
    most_bytes: u64,
    /// Positions among the shapes.
    uneven: Vec<usize>,
    scouts: Vec<Column>,
    /// The row of the stripe that the scouts stand at.
    row: u64,
}

impl Sizer {
    pub fn new(shapes: &[Shape], tail: &Tail, caps: WindowCaps) -> Self {
        let most_bytes = caps.bytes as u64;
        let (mut total, mut uneven) = (0u64, Vec::new());
        for (position, shape) in shapes.iter().enumerate() {
            let (mut bytes, mut varies, mut is_known) = (0u64, false, true);
            shape.visit(&mut |column, form| {
                let size = decoded_size(tail, column, form);
                varies |= matches!(form, Form::Strings(_) | Form::List(_) | Form::Map(_));
                is_known &= size.is_some();
                bytes = bytes.saturating_add(size.unwrap_or(0));
            });
            if varies && (bytes > most_bytes || !is_known) {
                uneven.push(position);
            }
            total = total.saturating_add(bytes);
        }
        let row_bytes = total / tail.footer.rows.max(1);
        let most_rows = (most_bytes / row_bytes.max(1)).min(caps.rows as u64).max(1);
        Self { most_rows, most_bytes, uneven, scouts: Vec::new(), row: 0 }
    }

    pub fn enter(&mut self, shapes: &[Shape], stripe: &Stripe, settings: &FileDialect) -> Result<()> {
        let scouts = self.uneven.iter().map(|position| Column::new(&shapes[*position], stripe, settings));
        (self.scouts, self.row) = (scouts.collect::<Result<_>>()?, 0);
        Ok(())
    }

    pub fn most_rows(&self) -> u64 {
        self.most_rows
    }

    pub fn leave(&mut self) {
        self.scouts.clear();
    }

    /// Cuts a window of at most [`most_rows`](Self::most_rows) rows of the stripe where its bytes reach the cap.
    pub fn window(&mut self, rows: Range<u64>) -> Result<Range<u64>> {
        if self.scouts.is_empty() {
            return Ok(rows);
        }
        self.measure_to(rows.start)?;
        let mut bytes = 0u64;
        while self.row < rows.end && (bytes < self.most_bytes || self.row == rows.start) {
            // Steps start small, so that a window that opens among large values stays short.
            let step = (self.row - rows.start).clamp(1, self.most_rows.div_ceil(STEPS));
            bytes = bytes.saturating_add(self.measure_to(rows.end.min(self.row + step))?);
        }
        Ok(rows.start..self.row)
    }

    fn measure_to(&mut self, row: u64) -> Result<u64> {
        let rows = row - std::mem::replace(&mut self.row, row);
        self.scouts.iter_mut().try_fold(0u64, |bytes, scout| Ok(bytes.saturating_add(scout.measure(rows)?)))
    }
}

/// What all of a column's values decode to, if the file's statistics say.
fn decoded_size(tail: &Tail, column: u32, form: &Form) -> Option<u64> {
    let statistics: Statistics =
        proto::parse(tail.footer.statistics.get(column as usize)?.clone(), "statistics").ok()?;
    let values = statistics.values?;
    let text = match form {
        Form::Strings(_) if values > 0 => {
            let strings = statistics.strings.and_then(|strings| strings.total_length);
            u64::try_from(strings.or(statistics.binaries.and_then(|binaries| binaries.total_length))?).ok()?
        }
        _ => 0,
    };
    Some(values.saturating_mul(VALUE_BYTES).saturating_add(text))
}
