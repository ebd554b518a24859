//! A manifest as batches of entries, each of which can be decoded on any thread, and more than once.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{DataType, Int8Type, Int32Type, Int64Type};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::{Reservation, Resources};

use super::Manifest;
use super::blocks::{BlockReader, Blocks};
use super::entry::{Cell, Entry};
use super::leaves::{Detail, LEAVES, fields_below};
use super::records::{Columns, MetadataFile, guarded};
use crate::OpenBranch;

pub(crate) struct BatchReader {
    path: Arc<str>,
    input: Input,
    detail: Detail,
    resources: Resources,
    /// The entries that the list promises and that have not come yet.
    expected: i128,
}

enum Input {
    Blocks(BlockReader),
    Records(MetadataFile),
}

pub(crate) struct Batch {
    path: Arc<str>,
    resources: Resources,
    content: Content,
}

enum Content {
    Blocks(Blocks),
    /// Each wanted leaf with its position in an entry.
    Columns {
        leaves: Vec<(usize, ArrayRef)>,
        rows: usize,
        _memory: Reservation,
    },
}

impl BatchReader {
    pub fn open(branch: &OpenBranch, manifest: &Manifest, detail: Detail) -> Result<Self> {
        let (io, path) = (&branch.folder.io, branch.folder.shared_path("manifest", &manifest.name));
        let file = io.open(&path, Some(manifest.size))?;
        let input = match guarded(&path, || BlockReader::open(&file, detail))? {
            Some(blocks) => Input::Blocks(blocks),
            None => Input::Records(MetadataFile::decode(branch, file, fields_below(&[], detail))?),
        };
        let expected = i128::from(manifest.added_files) + i128::from(manifest.deleted_files);
        Ok(Self { path: path.into(), input, detail, resources: io.resources().clone(), expected })
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        let content = match &mut self.input {
            Input::Blocks(reader) => guarded(&self.path, || reader.next())?.map(Content::Blocks),
            Input::Records(records) => records.next(|columns, rows| {
                let wanted = LEAVES.iter().enumerate().filter(|(_, leaf)| leaf.needed_from <= self.detail);
                let leaves = wanted.map(|(index, leaf)| Ok((index, column(&columns, leaf.path)?)));
                let leaves: Vec<_> = leaves.collect::<Result<_>>()?;
                let bytes = leaves.iter().map(|(_, array)| array.get_buffer_memory_size()).sum();
                Ok(Content::Columns {
                    leaves,
                    rows,
                    _memory: self.resources.reserve(bytes, "the entries of a manifest")?,
                })
            })?,
        };
        self.expected -= match &content {
            Some(Content::Blocks(blocks)) => i128::from(blocks.records()),
            Some(Content::Columns { rows, .. }) => *rows as i128,
            None => 0,
        };
        if self.expected < 0 || (content.is_none() && self.expected > 0) {
            return Err(Error::corrupt(format!(
                "file {}: it does not hold as many entries as its list says",
                self.path
            )));
        }
        Ok(content.map(|content| Batch { path: self.path.clone(), resources: self.resources.clone(), content }))
    }
}

fn column(columns: &Columns, path: &[&str]) -> Result<ArrayRef> {
    match path {
        [parent, rest @ ..] if !rest.is_empty() => column(&columns.row(parent)?, rest),
        _ => columns.any(path.first().copied().unwrap_or_default()).cloned(),
    }
}

impl Batch {
    /// Gives `visit` each entry in order. Malformed input that it meets counts as damage to the manifest.
    pub fn visit(&self, mut visit: impl FnMut(&Entry) -> Result<()>) -> Result<()> {
        self.resources.check_cancelled()?;
        guarded(&self.path, || match &self.content {
            Content::Blocks(blocks) => blocks.visit(&self.resources, &mut visit),
            Content::Columns { leaves, rows, .. } => (0..*rows).try_for_each(|row| {
                let mut entry = Entry::default();
                for (leaf, array) in leaves {
                    entry.cells[*leaf] = cell(array, row, &mut entry.items);
                }
                entry.check().and_then(|()| visit(&entry))
            }),
        })
    }
}

fn cell<'a>(array: &'a ArrayRef, row: usize, items: &mut Vec<Cell<'a>>) -> Cell<'a> {
    match array.data_type() {
        _ if array.is_null(row) => Cell::Null,
        DataType::Int8 => Cell::Number(array.as_primitive::<Int8Type>().value(row).into()),
        DataType::Int32 => Cell::Number(array.as_primitive::<Int32Type>().value(row).into()),
        DataType::Int64 => Cell::Number(array.as_primitive::<Int64Type>().value(row)),
        DataType::BinaryView => Cell::Bytes(array.as_binary_view().value(row)),
        _ => {
            let (list, start) = (array.as_list::<i32>(), items.len());
            let elements = list.value_offsets()[row] as usize..list.value_offsets()[row + 1] as usize;
            items.extend(elements.map(|element| cell(list.values(), element, &mut Vec::new())));
            Cell::List(start, items.len())
        }
    }
}
