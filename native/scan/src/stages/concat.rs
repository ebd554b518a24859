//! Sources one after another.

use arrow::array::ArrayRef;
use paimon_scan_error::Result;
use paimon_scan_table::Source;

use super::{Rows, no_window};

/// Each part is dropped, with its memory, before the next is made.
struct Concat<I> {
    parts: I,
    current: Option<Rows>,
}

pub(crate) fn concat(mut parts: Vec<Rows>) -> Rows {
    if parts.len() == 1 {
        return parts.swap_remove(0);
    }
    Box::new(Concat { parts: parts.into_iter().map(Ok), current: None })
}

/// A source that is made only when its rows are needed.
pub(crate) fn deferred(make: impl FnOnce() -> Result<Rows> + Send + 'static) -> Rows {
    Box::new(Concat { parts: std::iter::once_with(make), current: None })
}

impl<I: Iterator<Item = Result<Rows>> + Send> Source for Concat<I> {
    fn advance(&mut self) -> Result<Option<usize>> {
        loop {
            if let Some(rows) = self.current.as_mut().map(|part| part.advance()).transpose()?.flatten() {
                return Ok(Some(rows));
            }
            self.current = None;
            let Some(part) = self.parts.next() else { return Ok(None) };
            self.current = Some(part?);
        }
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        self.current.as_mut().ok_or_else(no_window)?.column(index)
    }
}
