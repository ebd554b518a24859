//! The fuzz targets: for each parser, sound inputs and a way to run it.

use std::fs;
use std::path::{Path, PathBuf};

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_expr::{AccessRules, HostRules};
use paimon_scan_index::DeletionVector;
use paimon_scan_io::{FileIo, StorageOptions};
use paimon_scan_resources::Resources;
use paimon_scan_scan::{Reader, ScanOptions};
use paimon_scan_table::split::{ChainFile, ChainSplit, DataFile, DeletionFile, ENVELOPE_MAGIC, IncrementalSplit};
use paimon_scan_table::{BinaryRow, BranchId, DataType, Descriptor, Field, Split, Value};
use serde_json::{Value as Json, json};

use crate::Outcome;
use crate::tables::{Planned, copy_tables, files_below, filter, first_batches};
use crate::trial::BUDGET;

/// Takes an input, and the number of the seed that it descends from.
type Run = Box<dyn Fn(usize, &[u8]) -> Result<()>>;

pub struct Target {
    pub seeds: Vec<Vec<u8>>,
    pub run: Run,
}

type Make = fn() -> Outcome<Target>;

pub const ALL: &[(&str, Make)] = &[
    ("split", split),
    ("binary-row", binary_row),
    ("descriptor", descriptor),
    ("type", data_type),
    ("access-rule", access_rule),
    ("deletion-vector", deletion_vector),
    ("file-index", || stored("indexes", &[".index"])),
    ("parquet", || stored("", &[".parquet"])),
    ("orc", || stored("orc", &[".orc"])),
    ("avro", || stored("avro", &[".avro"])),
    ("records", || stored("", &[".csv", ".gz", ".json", ".row", ".blob"])),
    ("table-metadata", table_metadata),
];

pub fn named(name: &str) -> Outcome<Target> {
    ALL.iter().find(|(other, _)| *other == name).ok_or(format!("there is no target {name}"))?.1()
}

fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|error| Error::new(Kind::Internal, error))
}

/// Runs `work` while a file holds other bytes.
pub fn while_changed<T>(path: &Path, bytes: &[u8], original: &[u8], work: impl FnOnce() -> Result<T>) -> Result<T> {
    overwrite(path, bytes)?;
    let result = work();
    overwrite(path, original).and(result)
}

/// Works inside the tables' folder, so that the inputs hold relative paths and are the same on every machine.
fn inside_tables() -> Outcome<Vec<Planned>> {
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tables/all.db"))?;
    let tables = ["parquet", "parquet_zstd", "orc_zstd", "deletions", "indexes", "blob"];
    Ok(tables.iter().map(|name| Planned::new(Path::new(name), None)).collect::<Result<_>>()?)
}

/// An input that could name a store is only parsed.
fn read_locally(descriptor: &[u8], split: &[u8]) -> Result<()> {
    let reader = Reader::new(descriptor)?;
    if [descriptor, split].iter().any(|bytes| bytes.windows(2).any(|pair| pair == b":/" || pair == b":\\")) {
        return Split::decode(split).map(drop);
    }
    let options = ScanOptions { memory_bytes: BUDGET, is_elastic: false, ..ScanOptions::default() };
    first_batches(reader.open(&[split], &StorageOptions::default(), options)?).map(drop)
}

/// The splits that our planner writes, and the wrappers that only Java does.
fn split() -> Outcome<Target> {
    let main = BranchId::new("main")?;
    let envelope = |kind: u8| [ENVELOPE_MAGIC, &[0, 0, 0, 1, 0, 0, 0, kind]].concat();
    let (mut seeds, mut descriptors) = (Vec::new(), Vec::new());
    for mut planned in inside_tables()? {
        let Some(Split::Data(data)) = planned.splits.pop() else { return Err("a table has no data split".into()) };
        let inner = Box::new(Split::Data(data.clone()));
        let plain = inner.encode()?;
        seeds.extend([plain.clone(), Split::Fallback { inner, is_fallback: false }.encode()?]);
        if data.bucket_path.contains("blob") {
            let (magic, bare) = ((-938_472_394_838_495_695_i64).to_be_bytes(), &plain[envelope(1).len()..]);
            let (one, [first, last]) = (1_i32.to_be_bytes(), [3, 20].map(i64::to_be_bytes));
            seeds.push([&envelope(3)[..], &magic, &one, bare, &one, &first, &last, &[0]].concat());
        } else if data.bucket_path.contains("zstd") {
            let length = (RULES[0].len() as i32).to_be_bytes();
            seeds.push([&envelope(5)[..], &plain, &[1, 1, 0, 0, 0, 1], &length, RULES[0].as_bytes(), &[0]].concat());
            let part = |file: &DataFile| ChainFile {
                file: file.clone(),
                bucket_path: data.bucket_path.clone(),
                branch: main.clone(),
            };
            let files = data.files.iter().map(part).collect();
            seeds.push(Split::Chain(ChainSplit { partition: data.partition, files }).encode()?);
            let (before, after) = (data.files[..1].to_vec(), data.files);
            seeds.push(Split::Incremental(IncrementalSplit { before, after, ..Default::default() }).encode()?);
        }
        descriptors.resize(seeds.len(), planned.descriptor.to_string());
    }
    Ok(Target { seeds, run: Box::new(move |origin, input| read_locally(descriptors[origin].as_bytes(), input)) })
}

fn descriptor() -> Outcome<Target> {
    let queries = [
        json!({"filter": filter(), "filterMode": "hint", "limit": 7, "columns": ["s", 0], "caseSensitive": false}),
        json!({"timeZone": "Asia/Shanghai", "paimonVersion": "1.4", "output": {"strings": "binary", "rowKind": true},
            "filter": {"op": "or", "args": [
                {"op": "not", "args": [{"op": "like", "column": "s", "value": "a_v%\\%"}]},
                {"op": "lt", "column": "t", "value": "2023-11-14T22:13:20.01"},
                {"op": "ge", "column": ["d"], "value": "-12.505"}]}}),
    ];
    let (mut seeds, mut splits) = (Vec::new(), Vec::new());
    for planned in inside_tables()? {
        for query in &queries {
            let mut descriptor = planned.descriptor.clone();
            query.as_object().into_iter().flatten().for_each(|(key, value)| descriptor[key] = value.clone());
            seeds.push(descriptor.to_string().into_bytes());
            splits.push(planned.splits[0].encode()?);
        }
    }
    Ok(Target { seeds, run: Box::new(move |origin, input| read_locally(input, &splits[origin])) })
}

const TYPES: [&str; 8] = [
    "DECIMAL(38, 10) NOT NULL",
    "TIMESTAMP(9) WITH LOCAL TIME ZONE",
    "VARCHAR(20)",
    "TIME(3)",
    "GEOGRAPHY(OGC:CRS84, spherical)",
    r#"{"type":"MAP NOT NULL","key":"STRING","value":{"type":"ARRAY","element":"DOUBLE"}}"#,
    r#"{"type":"ROW","fields":[{"id":1,"name":"a","type":{"type":"MULTISET","element":"INT"}}]}"#,
    r#"{"type":"VECTOR","element":"FLOAT","length":3}"#,
];

fn parse_type(text: &[u8]) -> Result<DataType> {
    DataType::from_json(&serde_json::from_slice(text).unwrap_or_else(|_| Json::from(String::from_utf8_lossy(text))))
}

fn data_type() -> Outcome<Target> {
    let run = |_, input: &[u8]| parse_type(input).map(|parsed| drop((parsed.layout(), parsed.to_string())));
    Ok(Target { seeds: TYPES.map(Vec::from).into(), run: Box::new(run) })
}

/// Only flat rows can be written, so the nested values are laid out here and written as bytes.
fn binary_row() -> Outcome<Target> {
    let array = |slot: &[u8]| [&[1, 0, 0, 0, 0, 0, 0, 0], slot].concat();
    let pointing_at =
        |value: Vec<u8>, offset: u64| [&(offset << 32 | value.len() as u64).to_le_bytes()[..], &value].concat();
    let map = |keys: Vec<u8>, values: Vec<u8>| [&(keys.len() as u32).to_le_bytes()[..], &keys, &values].concat();
    let lists = map(array(b"key\0\0\0\0\x83"), array(&pointing_at(array(&1.5_f64.to_le_bytes()), 16)));
    let row = [vec![0; 8], pointing_at(map(array(&[4; 8]), array(&[2; 8])), 16)].concat();
    let values = [
        (0, Value::Wide(-1 << 90)),
        (1, Value::Wide(1_700_000_000_123_456_789)),
        (2, Value::text("short")),
        (2, Value::text("longer than a slot")),
        (3, Value::Null),
        (5, Value::Bytes(lists)),
        (6, Value::Bytes(row)),
    ];
    let field = |(kind, _): &(usize, Value)| Ok(Field::new(0, "f", parse_type(TYPES[*kind].as_bytes())?));
    let fields = values.iter().map(field).collect::<Result<Vec<_>>>()?;
    let mut seed = Vec::new();
    BinaryRow::of(&fields, &values.map(|(_, value)| value))?.write_stored(&mut seed);
    let run = move |_, input: &[u8]| BinaryRow::from_stored(input)?.values(&fields).map(drop);
    Ok(Target { seeds: vec![seed], run: Box::new(run) })
}

const RULES: [&str; 2] = [
    r#"{"kind":"LEAF","transform":{"name":"FIELD_REF","fieldRef":{"index":0,"name":"k","type":"BIGINT"}},"function":"IN","literals":[1,2]}"#,
    r#"{"kind":"COMPOUND","function":"OR","children":[{"kind":"LEAF","transform":{"name":"CONCAT","inputs":["x",{"index":2,"name":"s","type":"STRING"}]},"function":"LIKE","literals":["x%"]}]}"#,
];

fn access_rule() -> Outcome<Target> {
    let descriptor = Descriptor::parse(inside_tables()?[0].descriptor.to_string().as_bytes())?;
    let run = move |_, input: &[u8]| {
        let rules = HostRules { zone: descriptor.zone.clone(), release: descriptor.release, ..HostRules::default() };
        AccessRules::parse(&[String::from_utf8_lossy(input).into()], &[], &descriptor.branch.schema.fields, &rules)
            .map(drop)
    };
    Ok(Target { seeds: RULES.map(Vec::from).into(), run: Box::new(run) })
}

/// An input is a vector's body, which gets a right length and checksum.
fn deletion_vector() -> Outcome<Target> {
    let (copy, tables) = copy_tables("deletions")?;
    let mut seeds = Vec::new();
    for table in tables {
        for place in Planned::new(&table, None)?.file_lists().flatten().filter_map(|file| file.deletion.as_ref()) {
            let file = fs::read(&place.path)?;
            let (length, rest) = file[place.offset as usize..].split_first_chunk().ok_or("a vector is cut")?;
            seeds.push(rest[..u32::from_be_bytes(*length) as usize].to_vec());
        }
    }
    let run = move |_, body: &[u8]| {
        let (path, size) = (copy.path().join("vector"), body.len() as u32);
        overwrite(&path, &[&size.to_be_bytes(), body, &crc32fast::hash(body).to_be_bytes()].concat())?;
        let length = u64::from(if body.first() == Some(&0xD1) { size + 8 } else { size });
        let place = DeletionFile { path: path.display().to_string(), offset: 0, length, cardinality: None };
        let vector = DeletionVector::read(&FileIo::new(&StorageOptions::default(), Resources::new(BUDGET)), &place)?;
        let starts = [0, 65_000, (1 << 32) - 9];
        drop((vector.cardinality(), starts.map(|start| vector.live(start..start + 4096))));
        Ok(())
    };
    Ok(Target { seeds, run: Box::new(run) })
}

/// The files of some tables, each read as part of its table, with a filter and without.
fn stored(prefix: &str, endings: &[&str]) -> Outcome<Target> {
    files(prefix, &|path| endings.iter().any(|ending| path.ends_with(ending)), |_, planned| {
        let filtered = planned.read(Some(filter()));
        planned.read(None).and(filtered).map(drop)
    })
}

fn table_metadata() -> Outcome<Target> {
    let is_metadata = |path: &str| ["/manifest/", "/snapshot/", "/schema/"].iter().any(|part| path.contains(part));
    files("deletions/", &is_metadata, |table, _| {
        let listed = Planned::new(table, Some("files")).and_then(|planned| planned.read(None));
        Planned::new(table, None)?.read(None).and(listed).map(drop)
    })
}

fn files(prefix: &str, wanted: &dyn Fn(&str) -> bool, read: fn(&Path, Planned) -> Result<()>) -> Outcome<Target> {
    let (copy, tables) = copy_tables(prefix)?;
    let mut places: Vec<(PathBuf, PathBuf, Planned, Vec<u8>)> = Vec::new();
    for table in tables {
        for path in files_below(&table)?.into_iter().filter(|path| wanted(&path.to_string_lossy())) {
            places.push((table.clone(), path.clone(), Planned::new(&table, None)?, fs::read(path)?));
        }
    }
    let seeds = places.iter().map(|(.., original)| original.clone()).collect();
    let run = move |origin: usize, input: &[u8]| {
        let (_keeps_the_folder, (table, path, planned, original)) = (&copy, &places[origin]);
        while_changed(path, input, original, || read(table, planned.clone().with_size(path, input.len())))
    };
    Ok(Target { seeds, run: Box::new(run) })
}
