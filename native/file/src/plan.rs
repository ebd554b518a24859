//! What to read from one file, and how it is opened.

use std::cmp::Ordering;
use std::sync::Arc;

use paimon_scan_decode::{Decoder, Open, Request};
use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_expr::{HostRules, file_may_match, for_stored};
use paimon_scan_index::{DeletionVector, candidates};
use paimon_scan_io::{ExpectedFile, File, FileIo, Opening, Part};
use paimon_scan_records::open_blob_descriptors;
use paimon_scan_resources::Counter;
use paimon_scan_table::split::{Piece, Place};
use paimon_scan_table::{Field, Predicate, RowRanges, Source, Value, WindowCaps, paths, special};

use crate::columns::{Mapper, Mapping};
use crate::reader::{FileReader, OpenFile, Pruned};
use crate::{FileOptions, RowMeaning, StoredFile, format, packed};

/// What to read from files. The same request serves every file of a run or a split.
#[derive(Clone)]
pub struct FileRead {
    pub io: FileIo,
    pub settings: Arc<FileOptions>,
    /// Table columns in today's types or [in nanoseconds](paimon_scan_table::Schema::in_nanos), and Paimon's [special] ones.
    pub columns: Arc<[Field]>,
    /// The value of each partition column, and of any other that is not to be decoded, by id.
    pub partition: Arc<[(i32, Value)]>,
    /// Rows that fail it may be left out.
    pub filter: Arc<Predicate>,
    pub records: RowMeaning,
    pub caps: WindowCaps,
}

impl FileRead {
    /// The rows of a file, or only those at `positions`.
    pub fn plan(&self, file: StoredFile, positions: Option<RowRanges>) -> Result<Box<dyn Source>> {
        self.plan_at(file, positions, 0)
    }

    /// The rows of each of a run's files, which will be read one after another.
    pub fn plan_run(&self, files: Vec<StoredFile>) -> Result<Vec<Box<dyn Source>>> {
        files.into_iter().enumerate().map(|(place, file)| self.plan_at(file, None, place)).collect()
    }

    /// As [`Self::plan_run`], for the rows that lie in a piece.
    pub fn plan_piece(&self, files: Vec<StoredFile>, piece: &Piece) -> Result<Vec<Box<dyn Source>>> {
        let rows = |(index, file): (usize, StoredFile)| {
            let count = file.file.meta.row_count;
            let row_of = |place: Place| match place.file.cmp(&index) {
                Ordering::Less => 0,
                Ordering::Equal => place.row,
                Ordering::Greater => count,
            };
            let rows = piece.from.map_or(0, row_of)..piece.to.map_or(count, row_of);
            (!rows.is_empty()).then(|| (file, (rows != (0..count)).then(|| rows.into())))
        };
        let held = files.into_iter().enumerate().filter_map(rows);
        held.enumerate().map(|(place, (file, rows))| self.plan_at(file, rows, place)).collect()
    }

    /// The part of a filter that is about the files' own columns.
    fn of_own_columns(&self, filter: &Predicate) -> Predicate {
        filter.restricted_to(|id| id < special::KEY_ID_START && self.partition.iter().all(|(p, _)| *p != id))
    }

    fn plan_at(&self, file: StoredFile, positions: Option<RowRanges>, place: usize) -> Result<Box<dyn Source>> {
        if !file_may_match(&self.of_own_columns(&self.filter), &file.file.meta, &file.schema) {
            return Ok(Box::new(Pruned {
                rows: Some(file.file.meta.row_count),
                resources: self.io.resources().clone(),
            }));
        }
        let path = file.path();
        let planned = || {
            if format::is_packed(&path) {
                packed::locate(&path)?;
            }
            let physical = file.physical_columns()?;
            let as_descriptors =
                file.is_blob_file() && physical.iter().any(|field| self.settings.blob_descriptors.contains(&field.id));
            let open = if as_descriptors { open_blob_descriptors } else { format::decoder_for(&file.file.meta.name)? };
            self.io.check(&path)?;
            let vector = file.file.deletion.as_ref().map(|place| DeletionVector::part(&self.io, place)).transpose()?;
            let (partition, settings) = (&*self.partition, &*self.settings);
            let rules =
                HostRules { map_order: crate::format::map_order(&file.file.meta.name), ..settings.rules.clone() };
            let mapper = Mapper { file: &file, physical: &physical, records: self.records, partition, settings, rules };
            Ok((open, mapper.map(&self.columns)?, physical, vector))
        };
        let (open, mapping, physical, vector) = planned().within(|| format!("file {path}"))?;
        let mut plan = Plan { read: self.clone(), file, open, physical, mapping, positions, vector, expected: None };
        plan.expected = self.io.expect(&path, plan.file.file.meta.size, place, || plan.opening());
        if let (Some(expected), Some(vector)) = (&plan.expected, &plan.vector) {
            expected.accompany(vector);
        }
        Ok(Box::new(FileReader::new(path, plan)))
    }
}

pub(crate) struct Plan {
    pub(crate) read: FileRead,
    pub(crate) file: StoredFile,
    open: Open,
    physical: Vec<Field>,
    pub(crate) mapping: Mapping,
    pub(crate) positions: Option<RowRanges>,
    /// The bytes of the deletion vector, until it is read.
    vector: Option<Part>,
    /// Set if the file is remote and may be fetched ahead.
    expected: Option<ExpectedFile>,
}

impl Plan {
    /// What to fetch ahead; `None` if the file may turn out not to be needed.
    fn opening(&self) -> Option<Opening> {
        let (meta, filter) = (&self.file.file.meta, self.file_filter());
        let is_indexed = meta.embedded_index.is_some() || meta.extra_files.iter().any(|name| name.ends_with(".index"));
        let may_be_pruned = self.positions.as_ref().is_some_and(RowRanges::is_empty) || !filter.is_true() && is_indexed;
        let reads_most = self.positions.is_none() && self.mapping.decoded.len() * 2 >= self.physical.len();
        let opening = Opening { tail_bytes: format::tail_bytes(&meta.name), reads_most };
        (!may_be_pruned && !format::is_packed(&meta.name) && !self.file.is_blob_file()).then_some(opening)
    }

    fn open_file(&mut self, path: &str) -> Result<File> {
        let io = &self.read.io;
        if format::is_packed(path) {
            let (stored, part) = packed::locate(path)?;
            return io.open(&stored, None)?.slice(part);
        }
        self.expected.take().map_or_else(|| io.open(path, Some(self.file.file.meta.size)), ExpectedFile::open)
    }

    fn file_filter(&self) -> Predicate {
        self.read.of_own_columns(&self.read.filter)
    }

    /// A hint in the file's own types; `None` if by the file's statistics no row passes it.
    pub(crate) fn stored_hint(&self, hint: &Predicate) -> Option<Predicate> {
        let hint = self.read.of_own_columns(hint);
        file_may_match(&hint, &self.file.file.meta, &self.file.schema).then(|| for_stored(&hint, &self.physical))
    }

    /// `None` if no row of the file is wanted.
    pub(crate) fn open(&mut self, path: &str) -> Result<Option<OpenFile>> {
        let io = self.read.io.clone();
        io.resources().check_cancelled()?;
        let filter = self.stored_filter()?;
        if self.positions.as_ref().is_some_and(RowRanges::is_empty) {
            io.resources().add(Counter::FilesPruned, 1);
            return Ok(None);
        }
        let vector = self.vector.take();
        let Some(decoder) = self.decoder(path, &filter)? else { return Ok(None) };
        io.resources().add(Counter::FilesOpened, 1);
        self.check_row_count(decoder.row_count())?;
        let vector = vector.zip(self.file.file.deletion.as_ref());
        let deletions =
            vector.map(|(part, place)| DeletionVector::read_part(&part, place, io.resources())).transpose()?;
        Ok(Some(OpenFile::new(decoder, deletions)))
    }

    /// The filter in the file's own types. Narrows the positions by the file's statistics and indexes.
    fn stored_filter(&mut self) -> Result<Predicate> {
        let (FileRead { io, settings, .. }, filter) = (&self.read, self.file_filter());
        if filter.is_true() {
            return Ok(filter);
        }
        let meta = &self.file.file.meta;
        let stored = for_stored(&filter, &self.physical);
        let index_file = meta.extra_files.iter().find(|name| name.ends_with(".index"));
        let narrowed = if !file_may_match(&filter, meta, &self.file.schema) {
            Some(RowRanges::default())
        } else if !settings.use_file_indexes || stored.is_true() {
            None
        } else if let Some(index) = &meta.embedded_index {
            candidates(index, &stored, &self.physical, meta.row_count)?
        } else if let Some(name) = index_file {
            let path = paths::extra_file(&self.file.bucket_path, meta, name);
            let rows = io.read_all(&path).and_then(|index| candidates(&index, &stored, &self.physical, meta.row_count));
            match rows {
                // An index only saves work, so one that is lost or too large to hold is passed over.
                Err(error) if matches!(error.kind(), Kind::NotFound | Kind::Memory) => None,
                other => other.within(|| format!("index {path}"))?,
            }
        } else {
            None
        };
        if let Some(rows) = narrowed {
            self.positions = Some(self.positions.as_ref().map_or_else(|| rows.clone(), |kept| kept.intersect(&rows)));
        }
        Ok(stored)
    }

    /// `None` if the file cannot be opened and the table's options say to go on without it.
    fn decoder(&mut self, path: &str, filter: &Predicate) -> Result<Option<Box<dyn Decoder>>> {
        let file = self.open_file(path);
        let FileRead { io, settings, caps, .. } = &self.read;
        let opened = file.and_then(|file| {
            if settings.ignore_lost_files {
                // Some decoders touch the file only when they are first advanced.
                file.read(0..file.size().min(1)).map(drop)?;
            }
            (self.open)(Request {
                file,
                columns: &self.mapping.decoded,
                stored: &self.physical,
                partition_keys: &self.file.schema.partition_keys,
                filter,
                rows: self.positions.as_ref(),
                options: &settings.schema.options,
                zone: &settings.rules.zone,
                release: settings.rules.release,
                caps: *caps,
                resources: io.resources(),
            })
        });
        match opened {
            Err(error)
                if (error.kind() == Kind::NotFound && settings.ignore_lost_files)
                    || (error.kind() == Kind::Corrupt && settings.ignore_corrupt_files) =>
            {
                tracing::warn!(
                    query = io.resources().query_id(),
                    "passing over the file {path}, as the table's options ask: {error}"
                );
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub(crate) fn check_row_count(&self, found: Option<u64>) -> Result<()> {
        let expected = self.file.file.meta.row_count;
        match found.filter(|&found| found != expected) {
            Some(found) => Err(Error::data(format!("it holds {found} rows, but the split says {expected}"))),
            None => Ok(()),
        }
    }
}
