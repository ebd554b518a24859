//! Arranges a split's files into sections and sorted runs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::split::FileMeta;
use paimon_scan_table::{BinaryRow, Field, Value};

/// Sections in key order, each with as few runs as can be, each run's file indexes in key order.
pub(crate) fn sections(
    files: &[&FileMeta],
    key_fields: &[Field],
    zeros_are_equal: bool,
) -> Result<Vec<Vec<Vec<usize>>>> {
    let key = |row: &BinaryRow| -> Result<Vec<Value>> {
        let unsigned = |value| if zeros_are_equal && value == Value::Float(-0.0) { Value::Float(0.0) } else { value };
        Ok(row.values(key_fields)?.into_iter().map(unsigned).collect())
    };
    let range = |(index, file): (usize, &&FileMeta)| match (key(&file.min_key)?, key(&file.max_key)?) {
        (min, max) if min > max => Err(Error::invalid("its least key is above its greatest")),
        (min, max) => Ok((min, max, index)),
    };
    let ranges = files.iter().enumerate().map(|entry| range(entry).within(|| format!("file {}", entry.1.name)));
    let mut ranges: Vec<_> = ranges.collect::<Result<_>>()?;
    ranges.sort();

    let mut sections: Vec<Vec<Vec<usize>>> = Vec::new();
    let mut section_end = None;
    // The runs of the current section, the one that ends lowest on top.
    let mut run_ends = BinaryHeap::new();
    for (min, max, index) in &ranges {
        if section_end.is_none_or(|end| min > end) {
            sections.push(Vec::new());
            run_ends.clear();
        }
        section_end = section_end.max(Some(max));
        let Some(runs) = sections.last_mut() else { continue };
        let run = match run_ends.peek() {
            Some(&Reverse((end, run))) if min > end => {
                run_ends.pop();
                run
            }
            _ => {
                runs.push(Vec::new());
                runs.len() - 1
            }
        };
        runs[run].push(*index);
        run_ends.push(Reverse((max, run)));
    }
    Ok(sections)
}
