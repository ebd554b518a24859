//! A table `(k BIGINT, v STRING, V BIGINT)` in a temporary folder, keyed by `k` or not.

use std::fs::File;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int8Array, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::Int64Type;
use paimon_scan_error::Result;
use paimon_scan_scan::{Reader, Scan, ScanOptions, StorageOptions};
use paimon_scan_table::split::{DataFile, DataSplit, FileMeta};
use paimon_scan_table::{BinaryRow, Split};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

/// A key, a row kind and the value of `v`. `V` is ten times the key.
pub type Record = (i64, i8, String);

pub struct Table {
    pub folder: TempDir,
    keyed: bool,
    files: i64,
}

pub fn inserts(keys: impl IntoIterator<Item = i64>, value: &str) -> Vec<Record> {
    keys.into_iter().map(|key| (key, 0, value.to_owned())).collect()
}

impl Table {
    pub fn new(keyed: bool) -> Self {
        Self { folder: TempDir::new().unwrap(), keyed, files: 0 }
    }

    /// Writes a file that is newer than all before it, in pages of 100 rows.
    pub fn write(&mut self, records: &[Record]) -> DataFile {
        self.write_numbered(records, &vec![self.files; records.len()])
    }

    /// Writes a file with these sequence numbers. Its metadata does not give their range.
    pub fn write_numbered(&mut self, records: &[Record], numbers: &[i64]) -> DataFile {
        self.files += 1;
        let longs = |get: &dyn Fn(&Record) -> i64| Arc::new(Int64Array::from_iter_values(records.iter().map(get)));
        let mut columns: Vec<(&str, ArrayRef)> = vec![
            ("k", longs(&|record| record.0)),
            ("v", Arc::new(StringArray::from_iter_values(records.iter().map(|record| &record.2)))),
            ("V", longs(&|record| record.0 * 10)),
        ];
        if self.keyed {
            columns.push(("_SEQUENCE_NUMBER", Arc::new(Int64Array::from(numbers.to_vec()))));
            columns.push(("_VALUE_KIND", Arc::new(Int8Array::from_iter_values(records.iter().map(|record| record.1)))));
        }
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let name = format!("data-{}.parquet", self.files);
        let path = self.folder.path().join(&name);
        let properties = WriterProperties::builder().set_data_page_row_count_limit(100).set_write_batch_size(100);
        let properties = properties.set_dictionary_enabled(false).set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(File::create(&path).unwrap(), batch.schema(), Some(properties)).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
        let key = |record: &Record| BinaryRow::new(1, &[[0; 8], record.0.to_le_bytes()].concat()).unwrap();
        let meta = FileMeta {
            name,
            size: path.metadata().unwrap().len(),
            row_count: records.len() as u64,
            min_key: key(&records[0]),
            max_key: key(&records[records.len() - 1]),
            ..FileMeta::default()
        };
        DataFile { meta, deletion: None }
    }

    pub fn data_split(&self, files: &[DataFile]) -> DataSplit {
        DataSplit { bucket_path: self.folder.path().display().to_string(), files: files.into(), ..DataSplit::default() }
    }

    pub fn split(&self, files: &[DataFile]) -> Vec<u8> {
        Split::Data(self.data_split(files)).encode().unwrap()
    }

    /// A descriptor with the keys of `query` added.
    pub fn descriptor(&self, query: Json) -> Json {
        let fields = [(0, "k", "BIGINT NOT NULL"), (1, "v", "STRING"), (2, "V", "BIGINT")];
        let mut descriptor = json!({"version": 1, "location": self.folder.path(), "schema": {
            "version": 3, "id": 0, "partitionKeys": [], "primaryKeys": if self.keyed { vec!["k"] } else { vec![] },
            "fields": fields.map(|(id, name, kind)| json!({"id": id, "name": name, "type": kind})), "options": {}}});
        descriptor.as_object_mut().unwrap().extend(query.as_object().unwrap().clone());
        descriptor
    }

    pub fn reader(&self, query: Json) -> Result<Reader> {
        Reader::new(self.descriptor(query).to_string().as_bytes())
    }

    pub fn open(&self, query: Json, splits: &[Vec<u8>], options: Json) -> Result<Scan> {
        let options = ScanOptions::parse(options.to_string().as_bytes())?;
        self.reader(query)?.open(splits, &StorageOptions::default(), options)
    }
}

pub fn batches(scan: &mut Scan) -> Vec<RecordBatch> {
    std::iter::from_fn(|| scan.next_batch().unwrap()).collect()
}

/// The first two columns, a BIGINT and a STRING.
pub fn pairs(mut scan: Scan) -> Vec<(i64, String)> {
    let rows = |batch: &RecordBatch| -> Vec<_> {
        let (keys, values) = (batch.column(0).as_primitive::<Int64Type>(), batch.column(1).as_string::<i32>());
        (0..keys.len()).map(|row| (keys.value(row), values.value(row).to_owned())).collect()
    };
    batches(&mut scan).iter().flat_map(rows).collect()
}
