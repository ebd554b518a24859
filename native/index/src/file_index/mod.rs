//! File indexes: which rows of a data file may pass a filter.

mod bitmap;
mod bloom;
mod bsi;
mod container;
mod query;
mod range_bitmap;
mod slices;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use container::{IndexEntry, describe};
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_table::predicate::Leaf;
use paimon_scan_table::wire::Input;
use paimon_scan_table::{Field, Predicate, RowRanges};
use query::{KeyType, Query};
use roaring::RoaringBitmap;

/// Narrow gaps are filled so that an answer has about this many ranges at most.
const MOST_RANGES: u64 = 1 << 16;

/// The rows that may pass. `None` if any may.
type Answer = Option<RoaringBitmap>;

/// The positions that may pass `filter`, or `None` if any may. Not all of them need pass it.
///
/// `filter` and `stored` are in the types of the schema that wrote the file. An index of an unknown type or version is
/// ignored, and a malformed one is an error. The work takes memory of up to about twice the container's size.
pub fn candidates(container: &[u8], filter: &Predicate, stored: &[Field], row_count: u64) -> Result<Option<RowRanges>> {
    let entries = match describe(container) {
        Err(error) if error.kind() == Kind::Unsupported => return Ok(None),
        entries => entries?,
    };
    let rows = Indexes { container, entries, stored, row_count }.answer(filter)?;
    let Some(rows) = rows.filter(|rows| rows.len() != row_count) else { return Ok(None) };
    if rows.max().is_some_and(|last| u64::from(last) >= row_count) {
        return Err(Error::corrupt(format!("the file index names a row beyond the file's {row_count}")));
    }
    let mut ranges: Vec<Range<u64>> = Vec::new();
    for row in rows.iter().map(u64::from) {
        match ranges.last_mut() {
            Some(last) if row - last.end <= row_count / MOST_RANGES => last.end = row + 1,
            _ => ranges.push(row..row + 1),
        }
    }
    Ok(Some(ranges.into_iter().collect()))
}

struct Indexes<'a> {
    container: &'a [u8],
    entries: Vec<IndexEntry>,
    stored: &'a [Field],
    row_count: u64,
}

impl Indexes<'_> {
    fn answer(&self, filter: &Predicate) -> Result<Answer> {
        match filter {
            Predicate::And(parts) => intersect(parts.iter().map(|part| self.answer(part))),
            Predicate::Or(parts) => {
                let mut any = RoaringBitmap::new();
                for part in parts {
                    let Some(rows) = self.answer(part)? else { return Ok(None) };
                    any |= rows;
                }
                Ok(Some(any))
            }
            Predicate::Leaf(leaf) => self.leaf(leaf),
        }
    }

    fn leaf(&self, leaf: &Leaf) -> Result<Answer> {
        let kind = &leaf.column.data_type.kind;
        let field = self.stored.iter().find(|field| leaf.column.path == [field.id] && field.data_type.kind == *kind);
        // A name such as `m[k]` may also be that of an index on one key of a map.
        let Some((field, key_type)) = field.filter(|field| !field.name.ends_with(']')).zip(KeyType::of(kind)) else {
            return Ok(None);
        };
        let query = Query::of(leaf);
        intersect(self.entries.iter().filter(|entry| entry.column == field.name).map(|entry| {
            self.ask(entry, key_type, &query).or_else(|error| match error.kind() {
                Kind::Unsupported => Ok(None),
                _ => Err(error
                    .with_kind(Kind::Corrupt)
                    .within(format!("the {} index of {}", entry.index_type, field.name))),
            })
        }))
    }

    fn ask(&self, entry: &IndexEntry, key_type: KeyType, query: &Query) -> Result<Answer> {
        let answer = match entry.index_type.as_str() {
            "bloom-filter" => bloom::answer,
            "bitmap" => bitmap::answer,
            "bsi" => bsi::answer,
            "range-bitmap" => range_bitmap::answer,
            _ => return Ok(None),
        };
        let Some(start) = entry.start else { return Ok(None) };
        let body = self.container.get(start..start + entry.size).ok_or_else(|| Error::corrupt("it is truncated"))?;
        answer(&Index { body, key_type, row_count: self.row_count }, query)
    }
}

fn intersect(answers: impl Iterator<Item = Result<Answer>>) -> Result<Answer> {
    let mut all: Answer = None;
    for answer in answers {
        all = all.into_iter().chain(answer?).reduce(|a, b| a & b);
        if all.as_ref().is_some_and(RoaringBitmap::is_empty) {
            break;
        }
    }
    Ok(all)
}

/// One index of one column.
struct Index<'a> {
    body: &'a [u8],
    key_type: KeyType,
    row_count: u64,
}

impl Index<'_> {
    /// Whether an index of so many rows is one of this file's rows. If it is not, its positions mean nothing.
    fn covers(&self, rows: i32) -> bool {
        u64::try_from(rows) == Ok(self.row_count)
    }

    fn all_rows(&self) -> RoaringBitmap {
        let mut rows = RoaringBitmap::new();
        rows.insert_range(0..self.row_count as u32);
        rows
    }
}

/// What follows `offset` in `bytes`.
fn at(bytes: &[u8], offset: i32) -> Result<Input<'_>> {
    let mut input = Input::new(bytes);
    input.take(offset as usize).map(|_| input)
}

fn check_version(input: &mut Input) -> Result<()> {
    match input.u8()? {
        1 => Ok(()),
        version => Err(Error::unsupported(format!("its version {version} is unknown"))),
    }
}
