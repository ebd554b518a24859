//! Comma-separated values under a header. NULL is an empty field, and empty text is `""`.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow::array::RecordBatch;
use paimon_scan_table::{Field, special};

use super::{Encoding, Stream, cell};
use crate::failure::Outcome;
use crate::terminal::{counted, printable};
use crate::warnings::warn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Formulas {
    Keep,
    Escape,
}

pub struct Csv {
    fields: Vec<Field>,
    formulas: Formulas,
    on_terminal: bool,
    escaped: AtomicU64,
}

impl Csv {
    pub fn new(fields: Vec<Field>, formulas: Formulas, on_terminal: bool) -> Self {
        Self { fields, formulas, on_terminal, escaped: AtomicU64::new(0) }
    }

    /// A number or a row kind that we print may start with a sign and runs nothing, so only stored text has `formulas` applied.
    fn field(&self, out: &mut String, text: &str, formulas: Formulas) {
        let is_formula = formulas == Formulas::Escape
            && (text.starts_with(['\t', '\r', '\n'])
                || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']))
            && !text.parse::<f64>().is_ok_and(f64::is_finite);
        if is_formula {
            self.escaped.fetch_add(1, Relaxed);
        }
        let text = if self.on_terminal { printable(text) } else { text.into() };
        // Some spreadsheets also split at semicolons and tabs, which would start a new cell.
        if is_formula || text.is_empty() || text.contains([',', '"', '\n', '\r', ';', '\t']) {
            out.extend(["\"", if is_formula { "'" } else { "" }, &text.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(&text);
        }
    }
}

impl Encoding for Csv {
    type Piece = String;
    type Writer = Stream;

    fn start(&self, mut stream: Stream) -> Outcome<Stream> {
        let mut header = String::new();
        for (position, field) in self.fields.iter().enumerate() {
            header.push_str(if position > 0 { "," } else { "" });
            self.field(&mut header, &field.name, self.formulas);
        }
        writeln!(stream, "{header}")?;
        Ok(stream)
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<String> {
        let (mut lines, mut text) = (String::new(), String::new());
        for row in 0..batch.num_rows() {
            for (position, (column, field)) in batch.columns().iter().zip(&self.fields).enumerate() {
                lines.push_str(if position > 0 { "," } else { "" });
                if column.is_valid(row) {
                    text.clear();
                    cell::plain(&mut text, column, row, &field.data_type);
                    let is_stored_text = field.data_type.kind.is_string() && field.id != special::ROW_KIND_ID;
                    let formulas = if is_stored_text { self.formulas } else { Formulas::Keep };
                    self.field(&mut lines, &text, formulas);
                }
            }
            lines.push('\n');
        }
        Ok(lines)
    }

    fn write(&self, stream: &mut Stream, lines: String) -> Outcome {
        Ok(stream.write_all(lines.as_bytes())?)
    }

    fn finish(&self, stream: Stream) -> Outcome<Stream> {
        if let count @ 1.. = self.escaped.load(Relaxed) {
            let cells = counted(count, "cell");
            warn(format_args!(
                "' was put before {cells} that a spreadsheet would run; --escape-formulas=false omits it"
            ));
        }
        Ok(stream)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_is_a_plain_number_is_no_formula() {
        for (text, expected) in [("-1.5", "-1.5"), ("+49", "+49"), ("-1+1", "\"'-1+1\""), ("-inf", "\"'-inf\"")] {
            let mut out = String::new();
            Csv::new(Vec::new(), Formulas::Escape, false).field(&mut out, text, Formulas::Escape);
            assert_eq!(out, expected);
        }
    }

    #[test]
    fn only_a_terminal_gets_control_characters_spelt_out() {
        for (on_terminal, expected) in [(true, r"\u{1b}[2J\n"), (false, "\"\u{1b}[2J\n\"")] {
            let (csv, mut out) = (Csv::new(Vec::new(), Formulas::Keep, on_terminal), String::new());
            csv.field(&mut out, "\u{1b}[2J\n", Formulas::Keep);
            assert_eq!(out, expected);
        }
    }
}
