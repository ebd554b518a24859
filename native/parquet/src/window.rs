//! Chooses how many rows of a row group to decode at once, from sizes that are known before any page is read.

use std::ops::Range;
use std::sync::Arc;

use paimon_scan_table::WindowCaps;
use parquet::basic::Type as Physical;

use crate::footer::Chunk;
use crate::leaf::Leaf;
use crate::page_index::{Extent, Location};

/// An estimate of the decoded size of a row group's rows.
#[derive(Default)]
pub struct Sizes {
    /// Of the leaves that are taken to be spread evenly.
    bytes_per_row: f64,
    /// For each other leaf, its pages and the bytes per row of each.
    paged: Vec<(Arc<Extent>, Vec<f64>)>,
}

/// An estimate of the bytes in a whole chunk once it is decoded.
pub fn decoded_bytes(leaf: &Leaf, chunk: &Chunk) -> f64 {
    slot_bytes(leaf, chunk) + text_bytes(leaf, chunk)
}

fn slot_bytes(leaf: &Leaf, chunk: &Chunk) -> f64 {
    chunk.values as f64 * leaf.width() as f64
}

fn text_bytes(leaf: &Leaf, chunk: &Chunk) -> f64 {
    if leaf.physical == Physical::BYTE_ARRAY {
        chunk.text_bytes.unwrap_or(chunk.uncompressed_bytes) as f64
    } else {
        0.0
    }
}

impl Sizes {
    /// Counts in one leaf.
    pub fn add(&mut self, leaf: &Leaf, extent: &Arc<Extent>, rows: u64) {
        let Extent { chunk, pages, .. } = &**extent;
        if pages.len() < 2 || leaf.repeats == 0 && leaf.physical != Physical::BYTE_ARRAY {
            self.bytes_per_row += decoded_bytes(leaf, chunk) / rows as f64;
            return;
        }
        let stored_bytes = (chunk.range.end - chunk.range.start) as f64;
        let per_row = |page: &Location| {
            // Writers close a page when it is full, so one that compresses to little still counts as an average one.
            let share = ((page.bytes.end - page.bytes.start) as f64 / stored_bytes).max(1.0 / pages.len() as f64);
            let text = page.text_bytes.map_or(share * text_bytes(leaf, chunk), |bytes| bytes as f64);
            let page_rows = (page.rows.end - page.rows.start).max(1) as f64;
            let slots =
                if leaf.repeats == 0 { page_rows * leaf.width() as f64 } else { share * slot_bytes(leaf, chunk) };
            (text + slots) / page_rows
        };
        self.paged.push((extent.clone(), pages.iter().map(per_row).collect()));
    }

    fn bytes(&self, rows: &Range<u64>) -> f64 {
        let mut bytes = self.bytes_per_row * (rows.end - rows.start) as f64;
        for (extent, per_row) in &self.paged {
            let pages = &extent.pages;
            let first = pages.partition_point(|page| page.rows.end <= rows.start);
            for (page, per_row) in pages[first..].iter().take_while(|p| p.rows.start < rows.end).zip(&per_row[first..])
            {
                bytes += per_row * (page.rows.end.min(rows.end) - page.rows.start.max(rows.start)) as f64;
            }
        }
        bytes
    }

    /// A start of `rows` that stays within `caps`, and has at least one row.
    pub fn window(&self, rows: Range<u64>, caps: WindowCaps) -> Range<u64> {
        let mut length = (rows.end - rows.start).min(caps.rows.max(1) as u64);
        while length > 1 && self.bytes(&(rows.start..rows.start + length)) > caps.bytes as f64 {
            length = length * 3 / 4;
        }
        rows.start..rows.start + length
    }
}
