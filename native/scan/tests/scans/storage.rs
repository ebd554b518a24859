//! How a scan reaches its files: packed, fetched ahead, or through the host.

use std::fs;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use paimon_scan_error::{Kind, Result};
use paimon_scan_resources::Counter;
use paimon_scan_scan::{ByteRange, FileAccess, Host, Scan, ScanOptions, StorageOptions};
use paimon_scan_table::Split;
use paimon_scan_table::split::{DataSplit, DeletionFile};
use serde_json::{Value as Json, json};

use crate::table::{Table, inserts, pairs};

#[test]
fn changelogs_that_flink_packed_are_read_from_their_parts_of_one_file() {
    let mut table = Table::new(true);
    let mut files = [table.write(&inserts(0..3, "first")), table.write(&inserts(7..9, "second"))];
    let root = table.folder.path();
    let [first, second] = files.each_ref().map(|file| fs::read(root.join(&file.meta.name)).unwrap());
    let stem = format!("compacted-changelog-a-b$0-{}", first.len());
    files[0].meta.name = format!("{stem}.cc-parquet");
    files[1].meta.name = format!("{stem}-{}-{}.cc-parquet", first.len(), second.len());
    fs::create_dir(root.join("bucket-0")).unwrap();
    fs::write(root.join("bucket-0").join(&files[0].meta.name), [first, second].concat()).unwrap();
    let split = |bucket: usize, file| {
        let bucket_path = format!("{}/bucket-{bucket}", root.display());
        Split::Data(DataSplit { bucket_path, is_streaming: true, ..table.data_split(&[file]) }).encode().unwrap()
    };
    let splits = [split(0, files[0].clone()), split(1, files[1].clone())];
    let expected = [(0, "first"), (1, "first"), (2, "first"), (7, "second"), (8, "second")];
    assert_eq!(pairs(table.open(json!({}), &splits, json!({})).unwrap()), expected.map(|(k, v)| (k, v.to_owned())));

    files[1].meta.name = format!("{stem}-1.cc-parquet");
    let refused = table.open(json!({}), &[split(1, files[1].clone())], json!({}));
    assert_eq!(refused.err().unwrap().kind(), Kind::Unsupported);
}

/// Reads local files, and notes how many ranges each call had.
#[derive(Default)]
struct Counting(Mutex<Vec<usize>>);

impl Host for Counting {
    fn file_access(&self) -> FileAccess {
        FileAccess::Always
    }

    fn size(&self, path: &str) -> Result<u64> {
        Ok(fs::metadata(path).unwrap().len())
    }

    fn read(&self, ranges: &mut [ByteRange]) -> Result<()> {
        self.0.lock().unwrap().push(ranges.len());
        ranges.iter_mut().for_each(|r| fs::File::open(r.path).unwrap().read_exact_at(r.buffer, r.offset).unwrap());
        Ok(())
    }
}

/// The ranges of each call to the host, for a scan whose rows must be those of a local one.
fn calls(table: &Table, query: Json, splits: &[Vec<u8>]) -> Vec<usize> {
    let host = Arc::new(Counting::default());
    let options = ScanOptions { host: Some(host.clone()), ..ScanOptions::default() };
    let scan: Scan = table.reader(query.clone()).unwrap().open(splits, &StorageOptions::default(), options).unwrap();
    assert!(host.0.lock().unwrap().is_empty());
    assert_eq!(pairs(scan), pairs(table.open(query, splits, json!({})).unwrap()));
    host.0.lock().unwrap().clone()
}

#[test]
fn the_runs_of_a_merge_and_the_next_splits_are_fetched_together() {
    let mut table = Table::new(true);
    let files: Vec<_> = (0..30).map(|run| table.write(&inserts(run..run + 50, &run.to_string()))).collect();
    assert_eq!(calls(&table, json!({}), &[table.split(&files)]), [30]);
    let splits: Vec<_> = files.chunks(1).map(|file| table.split(file)).collect();
    assert_eq!(calls(&table, json!({}), &splits), [30]);
    assert_eq!(calls(&table, json!({"limit": 1}), &splits), [1]);
}

#[test]
fn deletion_vectors_are_fetched_with_their_files() {
    // A 64-bit vector of the position 1. Eight more bytes than its length are asked for, which the last one lacks.
    let body = b"\xD1\xD3\x39\x64\x01\0\0\0\0\0\0\0\0\0\0\0\x3A\x30\0\0\x01\0\0\0\0\0\0\0\x10\0\0\0\x01\0";
    let entry = [&(body.len() as u32).to_be_bytes(), &body[..], &0xEEBD_85F4_u32.to_be_bytes()].concat();
    let mut table = Table::new(false);
    let (path, length) = (table.folder.path().join("index").display().to_string(), entry.len() as u64);
    fs::write(&path, entry.repeat(10)).unwrap();
    let mut files: Vec<_> = (0..10).map(|_| table.write(&inserts(0..3, "a"))).collect();
    for (file, place) in files.iter_mut().zip(0..) {
        file.deletion =
            Some(Box::new(DeletionFile { path: path.clone(), offset: place * length, length, cardinality: None }));
    }
    let splits = [table.split(&files)];
    assert_eq!(pairs(table.open(json!({}), &splits, json!({})).unwrap()).len(), 20);
    assert_eq!(calls(&table, json!({}), &splits), [20]);
}

#[test]
fn a_limit_fetches_little_beyond_its_rows() {
    let mut table = Table::new(false);
    let mut random = fastrand::Rng::with_seed(1);
    let records: Vec<_> = (0..60_000).map(|key| (key, 0, (0..100).map(|_| random.alphanumeric()).collect())).collect();
    let file = table.write(&records);
    let (size, splits) = (file.meta.size, [table.split(&[file.clone(), file])]);
    let fetched = |query: Json| {
        let options = ScanOptions { host: Some(Arc::new(Counting::default())), ..ScanOptions::default() };
        let scan = table.reader(query.clone()).unwrap().open(&splits, &StorageOptions::default(), options).unwrap();
        let resources = scan.resources().clone();
        assert_eq!(pairs(scan), pairs(table.open(query, &splits, json!({})).unwrap()));
        resources.count(Counter::BytesRead)
    };
    assert!(fetched(json!({"limit": 10})) < size / 6);
    let late = fetched(json!({"limit": 10, "filter": {"op": "ends_with", "column": "v", "value": "-"}}));
    assert!(late < 2 * size + size / 6, "{late} of twice {size}");
}
