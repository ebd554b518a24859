//! Shares out the reading of splits: as pieces of a size, as one part of several, or among threads.

use std::cell::Cell;

use paimon_scan_error::Result;
use paimon_scan_table::Split;

use crate::ScanOptions;
use crate::opened::{Numbered, numbered};
use crate::options::Part;
use crate::reader::DescribedTable;

/// What opening a file costs, in stored bytes.
const BYTES_PER_FILE: u64 = 64 << 10;
/// A piece reads a page of each run twice. With fewer stored bytes for each row of a batch, that costs too much.
const LEAST_BYTES_PER_BATCH_ROW: u64 = 1 << 10;
/// A piece's rows wait for their turn in a quarter of the budget, and are about four times its stored bytes.
const PIECES_PER_BUDGET: u64 = 16;

fn stored_bytes(split: &Split, per_file: u64) -> u64 {
    let bytes = Cell::new(0u64);
    split.any_file(&|file| {
        bytes.set(bytes.get().saturating_add(file.meta.size).saturating_add(per_file));
        false
    });
    bytes.get()
}

fn pieces(table: &DescribedTable, split: &Split, bytes: &[u8], count: u64) -> Vec<Vec<u8>> {
    let count = count.min(Part::MOST as u64) as usize;
    match table.cuttable(split).filter(|_| count > 1) {
        Some(cuttable) => cuttable.pieces(count).iter().map(|piece| piece.encode(bytes)).collect(),
        None => vec![bytes.to_vec()],
    }
}

pub(crate) fn cut(table: &DescribedTable, bytes: &[u8], size: u64) -> Result<Vec<Vec<u8>>> {
    let split = Split::decode(bytes)?;
    Ok(pieces(table, &split, bytes, stored_bytes(&split, 0).div_ceil(size.max(1))))
}

/// `None` if the part has no rows. A split that cannot be cut is all in the first.
pub(crate) fn part_of(table: &DescribedTable, split: Split, part: Part) -> Option<Split> {
    let Some(cuttable) = table.cuttable(&split) else { return Some(split).filter(|_| part.index == 0) };
    let piece = *cuttable.pieces(part.count).get(part.index)?;
    Some(Split::Piece { inner: Box::new(split), piece })
}

/// A thread's splits and pieces, each with the number of its first file.
pub(crate) type Share = Vec<(Vec<u8>, usize)>;

/// `None` if one thread is to read them all.
pub(crate) fn share_out(
    table: &DescribedTable,
    splits: &[impl AsRef<[u8]>],
    options: &ScanOptions,
) -> Result<Option<Vec<Share>>> {
    let threads = options.usable_threads() as u64;
    // The first rows, or the best so far, say how little of the rest is needed.
    if threads == 1 || table.descriptor.limit.is_some() || table.top_n.is_some() || options.part.is_some() {
        return Ok(None);
    }
    let decoded = numbered(splits).collect::<Result<Vec<_>>>()?;
    let total = decoded.iter().map(|each| stored_bytes(&each.split, BYTES_PER_FILE)).fold(0, u64::saturating_add);
    let least = LEAST_BYTES_PER_BATCH_ROW.saturating_mul(options.batch_rows as u64).max(1);
    let most = (options.memory_bytes as u64 / PIECES_PER_BUDGET / threads).max(least);
    // All threads end together if each gets as many pieces.
    let size = total.div_ceil(threads * total.div_ceil(threads * most).max(1)).max(least);
    let (mut tasks, mut last_bytes) = (Vec::<Share>::new(), u64::MAX);
    for (Numbered { split, first_file }, bytes) in decoded.iter().zip(splits) {
        let weight = stored_bytes(split, BYTES_PER_FILE);
        let count = stored_bytes(split, 0).saturating_add(size / 2) / size;
        for piece in pieces(table, split, bytes.as_ref(), count) {
            // Small splits go together, so that their files are fetched ahead and their rows fill batches.
            match tasks.last_mut().filter(|_| last_bytes < size / 4) {
                Some(task) => task.push((piece, *first_file)),
                None => {
                    tasks.push(vec![(piece, *first_file)]);
                    last_bytes = 0;
                }
            }
            last_bytes = last_bytes.saturating_add(weight / count.max(1));
        }
    }
    Ok(Some(tasks))
}
