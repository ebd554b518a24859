//! Plans and reads tables, and keeps a copy of the Java-written ones in `tables/` that may be damaged.

use std::fs;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use paimon_scan_error::Result;
use paimon_scan_io::{FileIo, StorageOptions};
use paimon_scan_plan::{OpenTable, Query};
use paimon_scan_resources::Resources;
use paimon_scan_scan::{Reader, Scan, ScanOptions};
use paimon_scan_table::split::DataFile;
use paimon_scan_table::{Options, Split, Zone};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::Outcome;
use crate::trial::BUDGET;

/// The files below a folder, in the order of their paths.
pub fn files_below(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

/// Copies the tables whose names start with `prefix`, and returns their folders.
pub fn copy_tables(prefix: &str) -> Outcome<(TempDir, Vec<PathBuf>)> {
    let (originals, copy) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tables/all.db"), TempDir::new()?);
    let mut tables = Vec::new();
    for file in files_below(&originals)? {
        let name = file.strip_prefix(&originals)?;
        if name.to_string_lossy().starts_with(prefix) {
            tables.extend(name.iter().next().map(|table| copy.path().join(table)));
            fs::create_dir_all(copy.path().join(name).parent().ok_or("a file has no folder")?)?;
            fs::copy(&file, copy.path().join(name))?;
        }
    }
    tables.dedup();
    Ok((copy, tables))
}

/// A filter that every table's rows partly pass, and that makes readers use statistics and indexes.
pub fn filter() -> Json {
    json!({"op": "and", "args": [
        {"op": "between", "column": "k", "values": [3, 45]},
        {"op": "in", "column": "s", "values": ["a value that is not short 1", "a value that is not short 3"]}]})
}

#[derive(Clone)]
pub struct Planned {
    pub descriptor: Json,
    pub splits: Vec<Split>,
}

impl Planned {
    pub fn new(location: &Path, metadata_table: Option<&str>) -> Result<Self> {
        let io = FileIo::new(&StorageOptions::default(), Resources::new(BUDGET));
        let table = OpenTable::open(&io, &location.to_string_lossy(), &Options::default(), &Zone::parse("UTC")?)?;
        let mut descriptor = json!(table.descriptor());
        descriptor["systemTable"] = json!(metadata_table);
        let splits = match metadata_table {
            Some(name) => vec![paimon_scan_metadata::plan(&table, name.parse()?)?],
            None => table.plan(&Query::default())?.splits,
        };
        Ok(Self { descriptor, splits })
    }

    pub fn file_lists(&mut self) -> impl Iterator<Item = &mut Vec<DataFile>> {
        self.splits
            .iter_mut()
            .filter_map(|split| if let Split::Data(data) = split { Some(&mut data.files) } else { None })
    }

    /// Records another size for a data file, so that its decoder is the first to notice a change.
    #[must_use]
    pub fn with_size(mut self, file: &Path, size: usize) -> Self {
        let files = self.file_lists().flatten();
        files.filter(|data| file.ends_with(&data.meta.name)).for_each(|data| data.meta.size = size as u64);
        self
    }

    pub fn open(&self, budget: usize, filter: Option<Json>) -> Result<Scan> {
        let splits = self.splits.iter().map(Split::encode).collect::<Result<Vec<_>>>()?;
        let options = ScanOptions::parse(json!({"memoryBytes": budget, "filter": filter}).to_string().as_bytes())?;
        Reader::new(self.descriptor.to_string().as_bytes())?.open(&splits, &StorageOptions::default(), options)
    }

    pub fn read(&self, filter: Option<Json>) -> Result<Vec<RecordBatch>> {
        first_batches(self.open(BUDGET, filter)?)
    }
}

/// More than any of the tables has. A damaged count can ask for any number of NULLs, which are the host's to hold.
pub fn first_batches(mut scan: Scan) -> Result<Vec<RecordBatch>> {
    std::iter::from_fn(|| scan.next_batch().transpose()).take(4).collect()
}
