//! A file of a split, and the columns that it holds.

use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use paimon_scan_io::FileIo;
use paimon_scan_records::deferred_blob_rows;
use paimon_scan_table::split::DataFile;
use paimon_scan_table::{DataType, Field, RowRanges, Schema, TypeKind, paths, special};

use crate::format;

#[derive(Clone)]
pub struct StoredFile {
    pub file: DataFile,
    pub bucket_path: Arc<str>,
    /// The schema that wrote it.
    pub schema: Arc<Schema>,
    /// Its place among the files of the scan's splits.
    pub number: usize,
}

/// What a file's rows stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowMeaning {
    /// Rows of the table as they are, each an insert.
    Rows,
    /// Changes to keys, each with its stored kind and sequence number.
    Changes,
    /// The same, but a deletion vector turns a record into a delete instead of hiding it, as chain tables need.
    ChangesWithDeletions,
}

impl StoredFile {
    pub fn path(&self) -> String {
        paths::data_file(&self.bucket_path, &self.file.meta)
    }

    pub fn is_blob_file(&self) -> bool {
        format::extension(&self.file.meta.name) == "blob"
    }

    /// Whether it holds blob, video or vector columns for a part of another file's rows.
    pub fn is_dedicated(&self) -> bool {
        let name = &self.file.meta.name;
        self.is_blob_file() || format::extension(name) == "video" || name.contains(".vector.")
    }

    /// The positions in a blob file whose value is that of an older file.
    pub fn deferred_rows(&self, io: &FileIo) -> Result<RowRanges> {
        if !self.is_blob_file() {
            return Ok(RowRanges::default());
        }
        let path = self.path();
        let rows = io.open(&path, Some(self.file.meta.size)).and_then(|file| deferred_blob_rows(&file, io.resources()));
        rows.map_err(|error| error.within(format_args!("file {path}")))
    }

    /// The table columns that it holds, in its own order. A ROW may have only some of its fields.
    pub fn held_columns(&self) -> Result<Vec<Field>> {
        let (fields, options) = (&self.schema.fields, &self.schema.options);
        if let Some(names) = &self.file.meta.write_columns {
            let known = [fields.as_slice(), &[special::row_id(), special::sequence_number()]].concat();
            return by_paths(&known, names.iter().map(String::as_str).collect());
        }
        if !(options.write_columns_optimized.get()? && options.data_evolution.get()?) {
            return Ok(fields.clone());
        }
        let inline = [&options.blob_descriptor_fields[..], &options.blob_view_fields].concat();
        let dedicated = |field: &Field| match &field.data_type.kind {
            TypeKind::Vector(..) => options.vector_file_format.is_some(),
            TypeKind::Row(_) => false,
            _ => field.data_type.contains(&|kind| *kind == TypeKind::Blob) && !inline.contains(&field.name),
        };
        Ok(fields.iter().filter(|field| !dedicated(field)).cloned().collect())
    }

    /// Every column in the file: for a primary-key table, those of a record come before the table's.
    pub(crate) fn physical_columns(&self) -> Result<Vec<Field>> {
        let mut columns = Vec::new();
        if self.schema.has_primary_key() {
            if !self.schema.options.thin_mode.get()? {
                columns.extend(self.schema.key_fields().iter().map(special::key));
            }
            columns.extend([special::sequence_number(), special::value_kind()]);
        }
        columns.extend(self.held_columns()?);
        Ok(columns)
    }
}

/// The fields that `paths` name, in order of first mention. A whole name wins over a dotted path of the same spelling.
fn by_paths(fields: &[Field], paths: Vec<&str>) -> Result<Vec<Field>> {
    let mut chosen: Vec<(&Field, Vec<&str>)> = Vec::new();
    for path in paths {
        let named = |name: &str| fields.iter().find(|field| field.name == name);
        let (field, rest) = named(path)
            .map(|field| (field, ""))
            .or_else(|| path.split_once('.').and_then(|(head, rest)| Some((named(head)?, rest))))
            .ok_or_else(|| Error::invalid(format!("the file's schema lacks its written column {path:?}")))?;
        match chosen.iter_mut().find(|(other, _)| other.id == field.id) {
            Some((_, rests)) => rests.push(rest),
            None => chosen.push((field, vec![rest])),
        }
    }
    let narrowed = |(field, rests): (&Field, Vec<&str>)| match &field.data_type.kind {
        TypeKind::Row(inner) if !rests.contains(&"") => {
            Ok(field.with_type(DataType { kind: TypeKind::Row(by_paths(inner, rests)?), ..field.data_type }))
        }
        _ => Ok(field.clone()),
    };
    chosen.into_iter().map(narrowed).collect()
}
