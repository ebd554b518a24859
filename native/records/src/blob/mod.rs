//! `.blob` files, which hold one column: BLOB, or an ARRAY or MAP of BLOBs.

mod collection;
mod descriptor;
mod index;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewBuilder, new_null_array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use bytes::Bytes;
use collection::{Elements, Place};
pub use descriptor::resolve_blob_descriptors;
use index::{ENTRY_HEAD, ENTRY_TAIL, Index};
use paimon_scan_decode::{Decoder, Request};
use paimon_scan_error::{Error, Result};
use paimon_scan_io::{File, charged};
use paimon_scan_resources::Resources;
use paimon_scan_table::types::layout::{list_array, struct_array};
use paimon_scan_table::{DataType, RowRanges, TypeKind, Value, WindowCaps};

const ENTRY_MAGIC: u32 = 1_481_511_375;

/// Opens a blob file and gives the blobs' bytes. A column of the request that holds no BLOB is NULL.
pub fn open_blob(request: Request) -> Result<Box<dyn Decoder>> {
    open(request, Form::Bytes)
}

/// As [`open_blob`], but each blob is a serialized descriptor of its place in the file, and its bytes are not fetched.
pub fn open_blob_descriptors(request: Request) -> Result<Box<dyn Decoder>> {
    open(request, Form::Descriptors)
}

/// The positions in a blob file whose values are in an older file. It reads only the file's index.
pub fn deferred_blob_rows(file: &File, resources: &Resources) -> Result<RowRanges> {
    Ok(Index::read(file, resources)?.deferred)
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Bytes,
    Descriptors,
}

fn open(request: Request, form: Form) -> Result<Box<dyn Decoder>> {
    let index = Index::read(&request.file, request.resources)?;
    Ok(Box::new(BlobFile {
        types: request.columns.iter().map(|column| column.field.data_type.clone()).collect(),
        wanted: request.rows.cloned().unwrap_or_else(|| (0..index.rows()).into()),
        window: 0..0,
        caps: request.caps,
        resources: request.resources.clone(),
        file: request.file,
        index,
        form,
    }))
}

struct BlobFile {
    file: File,
    index: Index,
    form: Form,
    types: Vec<DataType>,
    wanted: RowRanges,
    window: Range<u64>,
    caps: WindowCaps,
    resources: Resources,
}

impl Decoder for BlobFile {
    fn advance(&mut self) -> Result<Option<Range<u64>>> {
        self.resources.check_cancelled()?;
        let Some(Range { start, end }) = self.wanted.within(self.window.end..self.index.rows()).next() else {
            return Ok(None);
        };
        let fits = |end: &u64| {
            let bytes = self.index.bytes(start..*end);
            self.form == Form::Descriptors || bytes.end - bytes.start <= self.caps.bytes.min(i32::MAX as usize) as u64
        };
        self.window = start..(start + 1..=end).take(self.caps.rows).take_while(fits).last().unwrap_or(start + 1);
        Ok(Some(self.window.clone()))
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let data_type = self.types.get(index).ok_or_else(|| Error::internal(format!("no column {index}")))?;
        let key_type = match &data_type.kind {
            TypeKind::Blob => None,
            TypeKind::Array(element) if element.kind == TypeKind::Blob => None,
            TypeKind::Map(key, value) if value.kind == TypeKind::Blob => Some(&**key),
            other if data_type.contains(&|kind| *kind == TypeKind::Blob) => {
                return Err(Error::unsupported(format!("a blob file cannot hold {other}")));
            }
            _ => return Ok(new_null_array(&data_type.layout(), self.window.clone().count())),
        };
        let span = self.index.bytes(self.window.clone());
        let fetched = match self.form {
            Form::Bytes => Some(descriptor::read_addressable(&self.file, span.clone())?),
            Form::Descriptors => None,
        };
        let read = |range: Range<u64>| match &fetched {
            Some(bytes) => Ok(bytes.slice((range.start - span.start) as usize..(range.end - span.start) as usize)),
            None => self.file.read(range),
        };
        let mut payloads = Vec::new();
        for entry in self.window.clone().map(|row| self.index.bytes(row..row + 1)) {
            if fetched.is_some() && !entry.is_empty() && !is_sound(&read(entry.clone())?) {
                return Err(Error::corrupt(format!("the blob at byte {} fails its checksum", entry.start)));
            }
            payloads.push((!entry.is_empty()).then(|| entry.start + ENTRY_HEAD..entry.end - ENTRY_TAIL));
        }
        if data_type.kind == TypeKind::Blob {
            return self.blobs(&payloads, fetched, span.start);
        }

        let mut elements = Elements { keys: Vec::new(), blobs: Vec::new(), memory: self.resources.empty_reservation() };
        let mut offsets = vec![0];
        for payload in &payloads {
            payload.clone().map_or(Ok(()), |payload| elements.add(payload, key_type, &read))?;
            offsets.push(i32::try_from(elements.blobs.len()).map_err(|_| Error::data("a collection is too long"))?);
        }
        let mut items = self.blobs(&elements.blobs, fetched, span.start)?;
        if let Some(key_type) = key_type {
            let keys = Value::to_array(&elements.keys, &key_type.layout())?;
            items = struct_array(vec![keys, items], None, elements.keys.len())?;
        }
        let nulls: NullBuffer = payloads.iter().map(Option::is_some).collect();
        list_array(OffsetBuffer::new(offsets.into()), items, Some(nulls))
    }

    fn row_count(&self) -> Option<u64> {
        Some(self.index.rows())
    }
}

impl BlobFile {
    /// Views of `fetched`, which starts at `base` in the file; or descriptors, if nothing was fetched.
    fn blobs(&self, places: &[Place], fetched: Option<Bytes>, base: u64) -> Result<ArrayRef> {
        let Some(fetched) = fetched else {
            let each = descriptor::serialize(self.file.path(), &(0..0)).len() as u64;
            let memory = self.resources.reserve(places.len() * each as usize, "blob descriptors")?;
            let mut all = Vec::with_capacity(memory.bytes());
            let mut describe = |place: &Range<u64>| {
                all.extend(descriptor::serialize(self.file.path(), place));
                all.len() as u64 - each..all.len() as u64
            };
            let places: Vec<Place> = places.iter().map(|place| place.as_ref().map(&mut describe)).collect();
            return self.blobs(&places, Some(charged(all, memory)), 0);
        };
        let mut views = BinaryViewBuilder::with_capacity(places.len());
        let block = views.append_block(fetched.into());
        for place in places {
            match place {
                Some(Range { start, end }) => views
                    .try_append_view(block, (start - base) as u32, (end - start) as u32)
                    .map_err(Error::internal)?,
                None => views.append_null(),
            }
        }
        Ok(Arc::new(views.finish()))
    }
}

/// Java's checksum covers the entry's length. PyPaimon's stops before it, and Java checks neither.
fn is_sound(entry: &[u8]) -> bool {
    let (head, tail) = entry.split_at(entry.len() - ENTRY_TAIL as usize);
    let (length, stored) = tail.split_at(size_of::<u64>());
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(head);
    let without_length = checksum.clone().finalize();
    checksum.update(length);
    head.starts_with(&ENTRY_MAGIC.to_le_bytes())
        && [checksum.finalize(), without_length].iter().any(|sum| sum.to_le_bytes() == stored)
}
