//! Merges that are far beyond their budget. The rows are checked, and the process may grow by the budget and a quarter.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int8Array, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::Int64Type;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use paimon_scan_resources::Counter;
use paimon_scan_table::split::{DataFile, DataSplit, FileMeta};
use paimon_scan_table::{BinaryRow, Split};
use parquet::arrow::ArrowWriter;
use serde_json::json;

use crate::Outcome;
use crate::process::{heap_growth, mebibytes, resident};
use crate::tables::Planned;

/// Row `i` of every file has one of the `i`th thirty keys, so a file holds a thirtieth of all keys.
const SPREAD: i64 = 30;

fn key(file: i64, row: i64) -> i64 {
    row * SPREAD + fastrand::Rng::with_seed((file << 32 | row) as u64).i64(..).rem_euclid(SPREAD)
}

fn text(file: i64, key: i64) -> String {
    format!("the order {key} as the commit {file} left it, with a comment of the usual length")
}

fn file_name(file: i64) -> String {
    format!("data-{file}.parquet")
}

pub fn write(folder: &Path, files: i64, rows: i64) -> Outcome {
    for file in 0..files {
        let keys: Vec<i64> = (0..rows).map(|row| key(file, row)).collect();
        let same = |value| Arc::new(Int64Array::from_value(value, keys.len()));
        let batch = RecordBatch::try_from_iter::<_, &str>([
            ("k", Arc::new(Int64Array::from(keys.clone())) as ArrayRef),
            ("total", same(file + 1)),
            ("last", Arc::new(StringArray::from_iter_values(keys.iter().map(|key| text(file, *key))))),
            ("_SEQUENCE_NUMBER", same(file)),
            ("_VALUE_KIND", Arc::new(Int8Array::from_value(0, keys.len()))),
        ])?;
        let mut writer = ArrowWriter::try_new(File::create(folder.join(file_name(file)))?, batch.schema(), None)?;
        writer.write(&batch)?;
        writer.close()?;
    }
    Ok(())
}

/// The sum shows a record that is lost or folded twice, and the last value shows one that is out of order.
pub fn written(files: i64, rows: i64, budget: usize) -> Outcome {
    let folder = tempfile::tempdir()?;
    // In this process, the memory that writing freed would hide what reading takes.
    let mut writer = Command::new(std::env::current_exe()?);
    if !writer.arg("write-overlap").arg(folder.path()).args([files, rows].map(|n| n.to_string())).status()?.success() {
        return Err("the files were not written".into());
    }
    let meta = |file| -> Outcome<DataFile> {
        let bound = |row| BinaryRow::new(1, &[[0; 8], key(file, row).to_le_bytes()].concat());
        let (name, min_key, max_key) = (file_name(file), bound(0)?, bound(rows - 1)?);
        let size = folder.path().join(&name).metadata()?.len();
        let meta = FileMeta { name, size, row_count: rows as u64, min_key, max_key, ..FileMeta::default() };
        Ok(DataFile { meta, deletion: None })
    };
    let fields = [(0, "k", "BIGINT NOT NULL"), (1, "total", "BIGINT"), (2, "last", "STRING")];
    let descriptor = json!({"version": 1, "location": folder.path(), "schema": {
        "version": 3, "id": 0, "partitionKeys": [], "primaryKeys": ["k"],
        "fields": fields.map(|(id, name, kind)| json!({"id": id, "name": name, "type": kind})),
        "options": {"merge-engine": "aggregation", "fields.total.aggregate-function": "sum"}}});
    let (bucket_path, list) = (folder.path().display().to_string(), (0..files).map(meta).collect::<Outcome<_>>()?);
    let splits = vec![Split::Data(DataSplit { bucket_path, files: list, ..DataSplit::default() })];

    let mut expected = (0..rows).flat_map(|row| {
        let mut folded = [None; SPREAD as usize];
        for file in 0..files {
            let slot = &mut folded[(key(file, row) % SPREAD) as usize];
            *slot = Some((slot.map_or(0, |(total, _)| total) + file + 1, file));
        }
        (row * SPREAD..).zip(folded).filter_map(|(key, slot)| slot.map(|(total, last)| (key, total, text(last, key))))
    });
    measure(&Planned { descriptor, splits }, budget, &mut |batch| {
        let [keys, totals] = [0, 1].map(|index| batch.column(index).as_primitive::<Int64Type>());
        for (row, last) in batch.column(2).as_string::<i32>().iter().enumerate() {
            let found = (keys.value(row), totals.value(row), last.unwrap_or_default().to_owned());
            if expected.next().as_ref() != Some(&found) {
                return Err(format!("the row {found:?} is wrong").into());
            }
        }
        Ok(())
    })?;
    expected.next().map_or(Ok(()), |row| Err(format!("the row {row:?} is missing").into()))
}

/// Copies of a record change nothing under `deduplicate`, so the rows must be those of the table, merged in one pass.
pub fn repeated(table: &str, times: usize, budget: usize) -> Outcome {
    let original = Planned::new(Path::new(table), None)?;
    let mut planned = original.clone();
    planned.file_lists().for_each(|files| *files = files.iter().cycle().take(files.len() * times).cloned().collect());
    let (mut saved, mut writer) = (tempfile::tempfile()?, None);
    measure(&planned, budget, &mut |batch| {
        let writer = match &mut writer {
            Some(writer) => writer,
            None => writer.insert(StreamWriter::try_new(&saved, &batch.schema())?),
        };
        Ok(writer.write(&batch)?)
    })?;
    writer.ok_or("the table is empty")?.finish()?;
    saved.rewind()?;
    let (mut one_pass, mut rest) = (original.open(usize::MAX, None)?, None);
    for batch in StreamReader::try_new(BufReader::new(saved), None)? {
        let mut found = batch?;
        while found.num_rows() > 0 {
            let expected = rest.take().map_or_else(|| one_pass.next_batch(), |rest| Ok(Some(rest)))?;
            let expected: RecordBatch = expected.ok_or("there are too many rows")?;
            let rows = found.num_rows().min(expected.num_rows());
            if found.slice(0, rows) != expected.slice(0, rows) {
                return Err("the rows differ from those of one pass".into());
            }
            found = found.slice(rows, found.num_rows() - rows);
            rest = (rows < expected.num_rows()).then(|| expected.slice(rows, expected.num_rows() - rows));
        }
    }
    if rest.is_some() || one_pass.next_batch()?.is_some() { Err("rows are missing".into()) } else { Ok(()) }
}

fn measure(planned: &Planned, budget: usize, take: &mut dyn FnMut(RecordBatch) -> Outcome) -> Outcome {
    let before = resident("VmRSS")?;
    let (resources, heap) = heap_growth(|| -> Outcome<_> {
        let mut scan = planned.open(budget, None)?;
        while let Some(batch) = scan.next_batch()? {
            take(batch)?;
        }
        Ok(scan.resources().clone())
    });
    let (resources, grown) = (resources?, resident("VmHWM")? - before);
    let [files, rows, runs] = [Counter::FilesOpened, Counter::Rows, Counter::SpilledRuns].map(|c| resources.count(c));
    let [all, decoding, merging, spilling] =
        [Counter::ScanNanos, Counter::DecodeNanos, Counter::MergeNanos, Counter::SpillNanos]
            .map(|counter| resources.count(counter) as f64 / 1e9);
    let spilled = mebibytes(resources.count(Counter::SpilledBytes) as usize);
    println!("{files} files, {rows} rows; {runs} runs of {spilled} in all were spilled");
    println!("{all:.1} s: {decoding:.1} decoding, {merging:.1} merging, {spilling:.1} spilling");
    let [limit, reserved, heap, process] = [budget, resources.memory_peak(), heap, grown].map(mebibytes);
    println!("budget {limit}: reserved {reserved}, heap {heap}, the process grew by {process}");
    if grown > budget + budget / 4 {
        Err("the process grew by more than the budget and a quarter".into())
    } else {
        Ok(())
    }
}
