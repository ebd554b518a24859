//! Text for people, which keeps stored text from acting on a terminal.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use unicode_width::UnicodeWidthStr;

use crate::failure::Outcome;

/// Control characters, and those that reorder or break the text around them.
pub fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text with each active character spelt out, as in `\n` or `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// `1 row`, `2 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes lines to standard output.
pub fn print(lines: impl IntoIterator<Item = String>) -> Outcome {
    let mut out = BufWriter::new(io::stdout());
    lines.into_iter().try_for_each(|line| writeln!(out, "{}", printable(&line).trim_end()))?;
    Ok(out.flush()?)
}

/// Rows of cells as lines, with each column as wide as its widest cell.
pub fn aligned<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| printable(&cell).into_owned())).collect();
    let widths: [usize; N] = std::array::from_fn(|i| rows.iter().map(|row| row[i].width()).max().unwrap_or(0));
    let padded = |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width + 2 - cell.width());
    rows.iter().map(|row| row.iter().zip(widths).map(padded).collect()).collect()
}
