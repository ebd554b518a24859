//! The blocks of an Avro manifest in Paimon's default codec. They are handed out still compressed, so that several
//! threads can decode one manifest.

use std::sync::Arc;

use bytes::Bytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_io::{File, RangeReader};
use paimon_scan_resources::Resources;
use paimon_scan_table::wire::parse_json;

use super::entry::Entry;
use super::leaves::Detail;
use super::walk::{Node, long};

const MARKER_BYTES: u64 = 16;
const LONGEST_NUMBER: usize = 10;
const BATCH_BYTES: usize = 128 << 10;
/// Twice the size at which Avro's writer ends a block, and about that of a zstd context.
const USUAL_BLOCK_BYTES: usize = 128 << 10;

pub(super) struct BlockReader {
    input: RangeReader,
    marker: Vec<u8>,
    root: Arc<Node>,
}

/// Each with its number of records.
pub(super) struct Blocks {
    blocks: Vec<(u64, Bytes)>,
    root: Arc<Node>,
}

fn cut_short() -> Error {
    Error::corrupt("the Avro file is cut short or damaged")
}

fn number(input: &mut RangeReader) -> Result<i64> {
    let mut ahead = input.peek(LONGEST_NUMBER)?;
    let before = ahead.len();
    let number = long(&mut ahead).ok_or_else(cut_short)?;
    let used = before - ahead.len();
    input.skip(used as u64);
    Ok(number)
}

fn take(input: &mut RangeReader, length: u64) -> Result<Bytes> {
    if length > input.remaining() { Err(cut_short()) } else { input.take(length as usize) }
}

fn sized(input: &mut RangeReader) -> Result<Bytes> {
    number(input).and_then(|length| take(input, length as u64))
}

impl BlockReader {
    /// `None` for another format, codec or kind of schema.
    pub fn open(file: &File, detail: Detail) -> Result<Option<Self>> {
        let mut input = file.reader(0..file.size());
        if take(&mut input, 4)? != b"Obj\x01"[..] {
            return Ok(None);
        }
        let (mut root, mut is_zstd) = (None, false);
        for _ in 0..number(&mut input)? {
            let (key, value) = (sized(&mut input)?, sized(&mut input)?);
            match &key[..] {
                b"avro.schema" => root = Node::of(&parse_json(&value)?, &[], detail),
                b"avro.codec" => is_zstd = value == b"zstandard"[..],
                _ => {}
            }
        }
        let (Some(root), true, 0) = (root, is_zstd, number(&mut input)?) else { return Ok(None) };
        Ok(Some(Self { marker: take(&mut input, MARKER_BYTES)?.to_vec(), input, root: Arc::new(root) }))
    }

    pub fn next(&mut self) -> Result<Option<Blocks>> {
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES && self.input.remaining() > 0 {
            let records = u32::try_from(number(&mut self.input)?).map_err(|_| cut_short())?;
            let block = sized(&mut self.input)?;
            if take(&mut self.input, MARKER_BYTES)? != self.marker {
                return Err(cut_short());
            }
            bytes += block.len() + MARKER_BYTES as usize;
            blocks.push((records.into(), block));
        }
        Ok((!blocks.is_empty()).then(|| Blocks { blocks, root: self.root.clone() }))
    }
}

impl Blocks {
    pub fn records(&self) -> u64 {
        self.blocks.iter().map(|(records, _)| records).sum()
    }

    pub fn visit(&self, resources: &Resources, visit: &mut dyn FnMut(&Entry) -> Result<()>) -> Result<()> {
        const WHAT: &str = "a block of a manifest";
        let mut memory = resources.reserve(2 * USUAL_BLOCK_BYTES, WHAT)?;
        let mut context = zstd::bulk::Decompressor::new().map_err(Error::internal)?;
        let mut plain = Vec::with_capacity(USUAL_BLOCK_BYTES);
        for (records, block) in &self.blocks {
            // Avro's frames do not say how large they unpack.
            while let Err(error) = context.decompress_to_buffer(block, &mut plain) {
                if !error.to_string().contains("too small") {
                    return Err(Error::corrupt(format!("an Avro block does not decompress: {error}")));
                }
                memory.grow(plain.capacity(), WHAT)?;
                plain = Vec::with_capacity(2 * plain.capacity());
            }
            self.root.visit(&plain, *records, visit)?;
        }
        Ok(())
    }
}
