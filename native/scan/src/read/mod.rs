//! Picks the read that a split of the data table needs.

mod ages;
mod bounds;
mod evolution;
mod keyed;
mod section;
mod unsorted;
mod zip;

use std::sync::Arc;

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_expr::{matches_row, partition_path};
use paimon_scan_file::{FileRead, RowMeaning, StoredFile};
use paimon_scan_io::FileIo;
use paimon_scan_spill::Spill;
use paimon_scan_table::split::{DataFile, DataSplit, IncrementalSplit, POSTPONE_BUCKET, Piece, Place};
use paimon_scan_table::{BinaryRow, BranchId, Field, Predicate, RowRanges, Split, Value, WindowCaps, paths, special};

use crate::branch::BranchReader;
use crate::cut::{is_cut_by_keys, is_raw};
use crate::stages::{Rows, concat};

pub(crate) struct DataRead<'a> {
    pub(crate) branch: &'a BranchReader,
    pub(crate) io: &'a FileIo,
    pub(crate) spill: &'a Spill,
    pub(crate) caps: WindowCaps,
    pub(crate) columns: &'a [Field],
    /// Rows that fail it may be left out.
    pub(crate) filter: &'a Predicate,
    /// Whether a key whose last word is a retraction is returned as one.
    pub(crate) keep_deletes: bool,
    /// The number of the split's first file.
    pub(crate) first_file: usize,
}

impl DataRead<'_> {
    pub(crate) fn split(&self, split: &Split) -> Result<Rows> {
        match split {
            Split::Data(data) | Split::IndexQuery(data) if data.before.is_empty() => self.data(data, None),
            Split::Data(data) => {
                let files = |files| self.files(files, &data.bucket_path);
                self.incremental(&data.partition, files(&data.before)?, files(&data.files)?, data.is_streaming)
            }
            Split::Indexed { scores: Some(_), .. } => {
                Err(Error::unsupported("vector and full-text searches, whose splits carry scores, are not read"))
            }
            Split::Indexed { data, ranges, .. } => self.data(data, Some(ranges)),
            Split::Incremental(split) => {
                let folder = self.bucket_path(split)?;
                let files = |files| self.files(files, &folder);
                self.incremental(&split.partition, files(&split.before)?, files(&split.after)?, split.is_streaming)
            }
            Split::Chain(chain) if self.branch.schema.has_primary_key() => {
                let files = chain.files.iter().map(|f| self.file(&f.file, f.bucket_path.as_str().into(), &f.branch, 0));
                let read = of_records(self.file_read(&chain.partition)?, RowMeaning::ChangesWithDeletions);
                keyed::merged(self.branch, self.spill, &read, files.collect::<Result<_>>()?, self.keep_deletes)
            }
            _ => Err(Error::unsupported("this kind of split does not belong to a table of this kind")),
        }
    }

    pub(crate) fn piece(&self, split: &Split, piece: Piece) -> Result<Rows> {
        let fits =
            |data: &DataSplit| is_cut_by_keys(data, &self.branch.schema, self.keep_deletes) == Some(piece.is_by_keys);
        let split = match split {
            Split::Data(data) if fits(data) => data,
            _ => return Err(Error::unsupported("a split of this kind, in this table, has no piece of this kind")),
        };
        let exists = |place: Place| split.files.get(place.file).is_some_and(|file| place.row < file.meta.row_count);
        if !piece.from.into_iter().chain(piece.to).all(exists) {
            return Err(Error::invalid("a piece ends at a row that its split does not have"));
        }
        let (files, raw) = (self.files(&split.files, &split.bucket_path)?, self.file_read(&split.partition)?);
        if !piece.is_by_keys {
            return Ok(concat(raw.plan_piece(files, &piece)?));
        }
        let changes = of_records(raw, RowMeaning::Changes);
        keyed::merged_piece(self.branch, self.spill, &changes, files, self.keep_deletes, piece)
    }

    fn data(&self, split: &DataSplit, ranges: Option<&RowRanges>) -> Result<Rows> {
        let schema = &self.branch.schema;
        let files = self.files(&split.files, &split.bucket_path)?;
        let raw = self.file_read(&split.partition)?;
        if !schema.has_primary_key() {
            return match ranges {
                _ if schema.options.data_evolution.get()? => evolution::read(&raw, files, ranges),
                None => in_order(&raw, files),
                Some(_) => Err(Error::unsupported("an indexed split of an append table needs data evolution")),
            };
        }
        if let Some(positions) = ranges {
            let [file] = <[StoredFile; 1]>::try_from(files)
                .map_err(|_| Error::unsupported("an indexed split of a primary-key table must have one file"))?;
            return raw.plan(file, Some(positions.clone()));
        }
        if is_raw(split, self.keep_deletes) {
            return in_order(&raw, files);
        }
        let changes = of_records(raw, RowMeaning::Changes);
        if split.is_streaming || split.bucket == POSTPONE_BUCKET {
            return in_order(&changes, files);
        }
        keyed::merged(self.branch, self.spill, &changes, files, self.keep_deletes)
    }

    fn incremental(
        &self,
        partition: &BinaryRow,
        before: Vec<StoredFile>,
        after: Vec<StoredFile>,
        is_streaming: bool,
    ) -> Result<Rows> {
        let schema = &self.branch.schema;
        if schema.options.data_evolution.get()? {
            return Err(Error::unsupported("a diff of a data-evolution table is not read"));
        }
        if !schema.has_primary_key() {
            return in_order(&self.file_read(partition)?, after);
        }
        let read = of_records(self.file_read(partition)?, RowMeaning::Changes);
        if is_streaming {
            keyed::replaced(self.branch, self.spill, &read, before, after)
        } else {
            keyed::diff(self.branch, self.spill, &read, before, after, self.keep_deletes)
        }
    }

    fn file_read(&self, partition: &BinaryRow) -> Result<FileRead> {
        let fields = self.branch.schema.partition_fields();
        let values = partition.values(&fields).within(|| "the split's partition")?;
        let filter = self.filter.rewrite(&mut |leaf| {
            let test = Predicate::Leaf(leaf.clone());
            match leaf.column.positions(&fields) {
                Some(_) if matches_row(&test, &fields, &values) => Predicate::TRUE,
                Some(_) => Predicate::FALSE,
                None => test,
            }
        });
        // The filter is on the declared types, but a column may be wanted in nanoseconds.
        let as_wanted = |field: &Field| match self.columns.iter().find(|wanted| wanted.id == field.id) {
            Some(wanted) if self.branch.schema.partition_may_exceed(field) => wanted.clone(),
            _ => field.clone(),
        };
        let values = partition.values(&fields.iter().map(as_wanted).collect::<Vec<_>>())?;
        Ok(FileRead {
            io: self.io.clone(),
            settings: self.branch.settings.clone(),
            columns: self.columns.into(),
            partition: fields.iter().map(|field| field.id).zip(values).collect(),
            filter: Arc::new(filter),
            records: RowMeaning::Rows,
            caps: self.caps,
        })
    }

    fn files(&self, files: &[DataFile], bucket_path: &str) -> Result<Vec<StoredFile>> {
        let bucket_path: Arc<str> = bucket_path.into();
        let numbered = files.iter().zip(self.first_file..);
        numbered.map(|(file, number)| self.file(file, bucket_path.clone(), &self.branch.id, number)).collect()
    }

    fn file(&self, file: &DataFile, bucket_path: Arc<str>, branch: &BranchId, number: usize) -> Result<StoredFile> {
        let schema = self.branch.stored_schema(branch, file.meta.schema_id, self.io)?;
        Ok(StoredFile { file: file.clone(), bucket_path, schema, number })
    }

    fn bucket_path(&self, split: &IncrementalSplit) -> Result<String> {
        let BranchReader { location, schema, settings, .. } = self.branch;
        let partition = partition_path(schema, &split.partition, &settings.rules)?;
        Ok(paths::bucket_folder(location, &schema.options, &partition, split.bucket))
    }
}

/// A read of a keyed table's records. As in Paimon, the rows that come of them have no place.
fn of_records(raw: FileRead, records: RowMeaning) -> FileRead {
    let places = raw.columns.iter().filter(|field| special::is_place(field.id)).map(|field| (field.id, Value::Null));
    FileRead { records, partition: raw.partition.iter().cloned().chain(places).collect(), ..raw }
}

fn in_order(read: &FileRead, files: Vec<StoredFile>) -> Result<Rows> {
    Ok(concat(read.plan_run(files)?))
}
