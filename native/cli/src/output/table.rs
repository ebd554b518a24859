//! Aligned columns for people. The first rows set the widths, so that any number of rows can follow.

use std::io::Write;

use arrow::array::RecordBatch;
use paimon_scan_table::{Field, TypeKind};
use unicode_width::UnicodeWidthStr;

use super::{Encoding, Stream, cell};
use crate::failure::Outcome;
use crate::terminal::{counted, printable};

/// How many rows, or bytes of them, are held back to be measured.
const MEASURED_ROWS: usize = 1000;
const MEASURED_BYTES: usize = 1 << 20;
/// A longer value is printed whole, but does not widen its column further.
const WIDEST: usize = 60;

type Row = Vec<String>;

pub struct TextTable(pub Vec<Field>);

pub struct Page {
    stream: Stream,
    held: Vec<Row>,
    widths: Option<Vec<usize>>,
    rows: usize,
}

impl TextTable {
    fn print_held(&self, page: &mut Page) -> Outcome {
        let widths = match &mut page.widths {
            Some(widths) => widths,
            unset => {
                let header: Row = self.0.iter().map(|field| printable(&field.name).into_owned()).collect();
                let widest = |column: usize| page.held.iter().chain([&header]).map(|row| row[column].width()).max();
                let widths: Vec<usize> = (0..header.len()).map(|c| widest(c).unwrap_or(0).min(WIDEST)).collect();
                self.line(&mut page.stream, &header, &widths)?;
                self.line(&mut page.stream, &widths.iter().map(|width| "-".repeat(*width)).collect(), &widths)?;
                unset.insert(widths)
            }
        };
        page.held.drain(..).try_for_each(|row| self.line(&mut page.stream, &row, widths))
    }

    fn line(&self, stream: &mut Stream, row: &Row, widths: &[usize]) -> Outcome {
        for (position, ((text, width), field)) in row.iter().zip(widths).zip(&self.0).enumerate() {
            let (kind, padding) = (&field.data_type.kind, width.saturating_sub(text.width()));
            let is_number = kind.is_integer() || kind.is_float() || matches!(kind, TypeKind::Decimal { .. });
            let (before, after) = if is_number { (padding, 0) } else { (0, padding) };
            if position + 1 < row.len() {
                write!(stream, "{:before$}{text}{:after$}  ", "", "")?;
            } else {
                writeln!(stream, "{:before$}{text}", "")?;
            }
        }
        Ok(())
    }
}

impl Encoding for TextTable {
    type Piece = Vec<Row>;
    type Writer = Page;

    fn start(&self, stream: Stream) -> Outcome<Page> {
        Ok(Page { stream, held: Vec::new(), widths: None, rows: 0 })
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<Vec<Row>> {
        let row = |row: usize| {
            let cells = batch.columns().iter().zip(&self.0).map(|(column, field)| {
                if column.is_null(row) {
                    return "NULL".to_owned();
                }
                let mut text = String::new();
                cell::plain(&mut text, column, row, &field.data_type);
                printable(&text).into_owned()
            });
            cells.collect()
        };
        Ok((0..batch.num_rows()).map(row).collect())
    }

    fn write(&self, page: &mut Page, rows: Vec<Row>) -> Outcome {
        page.rows += rows.len();
        page.held.extend(rows);
        let bytes = || page.held.iter().flatten().map(String::len).sum::<usize>();
        if page.rows >= MEASURED_ROWS || page.widths.is_some() || bytes() >= MEASURED_BYTES {
            self.print_held(page)?;
        }
        Ok(())
    }

    fn finish(&self, mut page: Page) -> Outcome<Stream> {
        self.print_held(&mut page)?;
        writeln!(page.stream, "({})", counted(page.rows as u64, "row"))?;
        Ok(page.stream)
    }
}
