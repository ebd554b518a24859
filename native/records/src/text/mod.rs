//! CSV and JSON files: a row to a line, optionally compressed as a whole.

mod csv;
mod json;
mod lines;
mod members;
mod scalar;
#[cfg(test)]
mod tests;

pub use csv::open_csv;
pub use json::open_json;
use lines::Lines;
use paimon_scan_decode::{Decoder, Request};
use paimon_scan_error::{Context, Result};
use paimon_scan_expr::HostRules;
use paimon_scan_resources::Resources;
use paimon_scan_table::{RowRanges, Value};

use crate::chunks::{self, Chunk, Chunks};
use crate::rows::RowBuilder;

trait Format: Send + 'static {
    /// The wanted columns of a line, for which it first reserves. `None` leaves the line out.
    fn parse(&self, line: &str, builder: &mut RowBuilder) -> Result<Option<Vec<Value>>>;
}

fn rules(request: &Request) -> HostRules {
    HostRules { zone: request.zone.clone(), ..HostRules::default() }
}

fn decoder(lines: Lines, format: impl Format, request: &Request) -> Box<dyn Decoder> {
    let file = TextFile {
        lines,
        format,
        builder: RowBuilder::new(request),
        wanted: request.rows.cloned(),
        position: 0,
        ended: false,
        resources: request.resources.clone(),
    };
    chunks::decoder(file, request)
}

struct TextFile<F> {
    lines: Lines,
    format: F,
    builder: RowBuilder,
    wanted: Option<RowRanges>,
    /// Lines that are left out have positions too.
    position: u64,
    ended: bool,
    resources: Resources,
}

impl<F: Format> Chunks for TextFile<F> {
    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let mut rows = self.position..self.position;
        while !self.builder.is_full() {
            self.resources.check_cancelled()?;
            let Some(line) = self.lines.next_line()? else {
                self.ended = true;
                break;
            };
            let position = self.position;
            self.position += 1;
            let wanted = self.wanted.as_ref().is_none_or(|wanted| wanted.next_from(position) == Some(position));
            let row = if wanted { self.format.parse(&line, &mut self.builder) } else { Ok(None) };
            match row.within(|| format!("row {}", position + 1))? {
                Some(row) => self.builder.push(row)?,
                None if rows.is_empty() => {
                    self.builder.clear();
                    rows.start = self.position;
                }
                None => break,
            }
            rows.end = self.position;
        }
        if rows.is_empty() { Ok(None) } else { Ok(Some(Chunk { rows, columns: self.builder.finish()? })) }
    }

    fn row_count(&self) -> Option<u64> {
        self.ended.then_some(self.position)
    }
}
