//! Blob descriptors: a file's URI and a range of it, which stand for those bytes.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewBuilder, StructArray};
use arrow::buffer::OffsetBuffer;
use bytes::Bytes;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_io::{File, FileIo};
use paimon_scan_table::types::layout::{list_array, struct_array};

use crate::cursor::Cursor;

const VERSION: u8 = 2;
const MAGIC: [u8; 8] = *b"CSEDBOLB";
const VIEW_MAGIC: [u8; 8] = *b"WEIVBOLB";
/// The length of a blob that reaches the end of its file.
const TO_THE_END: i64 = -1;

pub fn serialize(uri: &str, bytes: &Range<u64>) -> Vec<u8> {
    let (size, length) = (uri.len() as u32, bytes.end - bytes.start);
    [&[VERSION][..], &MAGIC, &size.to_le_bytes(), uri.as_bytes(), &bytes.start.to_le_bytes(), &length.to_le_bytes()]
        .concat()
}

/// The URI, offset and length.
fn parse(descriptor: &[u8]) -> Result<(&str, i64, i64)> {
    let mut input = Cursor(descriptor);
    let version = input.u8()?;
    if input.0.starts_with(&VIEW_MAGIC) {
        return Err(Error::unsupported("it is a blob view, and those are not read"));
    } else if version > VERSION {
        return Err(Error::unsupported(format!("its version {version} is unknown")));
    } else if version == VERSION && input.array()? != MAGIC {
        return Err(Error::corrupt("its magic number is wrong"));
    }
    let size = input.u32()?;
    let uri = str::from_utf8(input.take(size as usize)?).map_err(|_| Error::corrupt("its URI is not UTF-8"))?;
    Ok((uri, input.i64()?, input.i64()?))
}

/// Replaces each descriptor in a column of BLOBs, or of ARRAYs or MAPs of them, by the bytes that it names.
///
/// All those bytes are charged to the budget at once, so pass only rows that are wanted.
pub fn resolve_blob_descriptors(descriptors: &ArrayRef, io: &FileIo) -> Result<ArrayRef> {
    let Some(list) = descriptors.as_list_opt::<i32>() else { return resolve(descriptors, io) };
    let (first, last) = (list.value_offsets()[0], list.value_offsets()[list.len()]);
    let items = list.values().slice(first as usize, (last - first) as usize);
    let items = match items.as_struct_opt().map(StructArray::columns) {
        Some([keys, values]) => struct_array(vec![keys.clone(), resolve(values, io)?], None, items.len())?,
        _ => resolve(&items, io)?,
    };
    list_array(OffsetBuffer::from_lengths(list.offsets().lengths()), items, list.nulls().cloned())
}

fn resolve(descriptors: &ArrayRef, io: &FileIo) -> Result<ArrayRef> {
    let descriptors = descriptors
        .as_binary_view_opt()
        .ok_or_else(|| Error::unsupported("blobs inside rows or nested collections are not read"))?;
    let mut blobs = BinaryViewBuilder::with_capacity(descriptors.len());
    let mut last: Option<File> = None;
    for descriptor in descriptors {
        let Some(descriptor) = descriptor else {
            blobs.append_null();
            continue;
        };
        let (uri, offset, length) = parse(descriptor).within(|| "a blob descriptor")?;
        let file = last.take().filter(|file| file.path() == uri).map_or_else(|| io.open(uri, None), Ok)?;
        let end = if length == TO_THE_END { file.size() } else { (offset as u64).saturating_add(length as u64) };
        if offset as u64 > end || end > file.size() {
            let size = file.size();
            return Err(Error::corrupt(format!(
                "a blob descriptor names {length} bytes at {offset} in a file of {size}"
            )));
        }
        let bytes = read_addressable(&file, offset as u64..end)?;
        let size = bytes.len() as u32;
        let block = blobs.append_block(bytes.into());
        blobs.try_append_view(block, 0, size).map_err(Error::internal)?;
        last = Some(file);
    }
    Ok(Arc::new(blobs.finish()))
}

/// Reads bytes that Arrow's 32-bit offsets are to point into.
pub fn read_addressable(file: &File, bytes: Range<u64>) -> Result<Bytes> {
    let size = bytes.end - bytes.start;
    if size > i32::MAX as u64 {
        return Err(Error::data(format!("a blob of {size} bytes is too large for a value; set blob-as-descriptor")));
    }
    file.read(bytes)
}
