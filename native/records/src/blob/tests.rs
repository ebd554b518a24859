use paimon_scan_error::Kind;
use paimon_scan_table::{DataType, TypeKind, Value};
use serde_json::json;

use super::collection::{ARRAY_MAGIC, MAP_MAGIC};
use super::*;
use crate::cursor::write_deltas;
use crate::testing::{Read, fields, io, show};

/// Each row is a payload, or the negative length that stands for none.
fn file(rows: &[Result<&[u8], i64>]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut write = |payload: &[u8]| {
        let length = payload.len() as i64 + 16;
        let entry = [&ENTRY_MAGIC.to_le_bytes(), payload, &length.to_le_bytes()].concat();
        out.extend([&entry[..], &crc32fast::hash(&entry).to_le_bytes()].concat());
        length
    };
    let index = write_deltas(&rows.iter().map(|row| row.map_or_else(|length| length, &mut write)).collect::<Vec<_>>());
    [&out[..], &index, &(index.len() as u32).to_le_bytes(), &[1]].concat()
}

fn collection(magic: u32, data: &[u8], lengths: &[&[i64]]) -> Vec<u8> {
    let indexes: Vec<_> = lengths.iter().map(|lengths| write_deltas(lengths)).collect();
    let sizes: Vec<_> = indexes.iter().flat_map(|index| (index.len() as u32).to_le_bytes()).collect();
    [&magic.to_le_bytes()[..], &[1], &(lengths[0].len() as u32).to_le_bytes(), data, &indexes.concat(), &sizes].concat()
}

#[test]
fn null_empty_and_deferred_rows_stay_apart() {
    let bytes = file(&[Ok(b"longer than a view"), Err(-1), Ok(b""), Err(-2), Err(-2), Ok(b"z")]);
    let mut read = Read::new(open_blob, fields(json!({"b": "BLOB"})));
    assert_eq!(
        read.run(&bytes).unwrap(),
        ["0: 'longer than a view'", "1: null", "2: ''", "3: null", "4: null", "5: 'z'"]
    );
    read.rows = Some([2..3, 5..9].into_iter().collect());
    assert_eq!(read.run(&bytes).unwrap(), ["2: ''", "5: 'z'"]);

    let (stored, io) = (tempfile::NamedTempFile::new().unwrap(), io(1 << 20));
    std::fs::write(&stored, bytes).unwrap();
    let file = io.open(stored.path().to_str().unwrap(), None).unwrap();
    assert_eq!(deferred_blob_rows(&file, io.resources()), Ok((3..5).into()));
}

#[test]
fn collections_keep_their_nulls_and_keys() {
    let (array, empty) = (collection(ARRAY_MAGIC, b"abc", &[&[2, -1, 0, 1]]), collection(ARRAY_MAGIC, b"", &[&[]]));
    let read = Read::new(open_blob, fields(json!({"a": {"type": "ARRAY", "element": "BLOB"}})));
    let rows = read.run(&file(&[Ok(&array), Err(-1), Ok(&empty)])).unwrap();
    assert_eq!(rows, ["0: ['ab', null, '', 'c']", "1: null", "2: []"]);

    let bytes = file(&[Ok(&collection(MAP_MAGIC, b"\xFE\xFFxy", &[&[2, -1], &[-1, 2]]))]);
    let read = Read::new(open_blob, fields(json!({"m": {"type": "MAP", "key": "SMALLINT", "value": "BLOB"}})));
    assert_eq!(read.run(&bytes).unwrap(), ["0: [{-2, null}, {null, 'xy'}]"]);
    assert_eq!(read.count_failures_under_damage(&bytes), 2 * bytes.len());
    // No checksum guards this form, so the damage reaches the collection's own lengths.
    let read = Read { open: open_blob_descriptors, ..read };
    assert!(read.count_failures_under_damage(&bytes) > bytes.len());
    assert!(read.run(&bytes).unwrap()[0].ends_with("data\u{F}\0\0\0\0\0\0\0\u{2}\0\0\0\0\0\0\0'}]"));
}

#[test]
fn descriptors_resolve_to_the_bytes_that_they_name() {
    let stored = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&stored, b"0123456789").unwrap();
    let uri = stored.path().to_str().unwrap();
    let resolve = |descriptors: &[Value]| {
        let array = Value::to_array(descriptors, &DataType::from(TypeKind::Blob).layout())?;
        Ok::<_, Error>(show(&Value::all(&resolve_blob_descriptors(&array, &io(1 << 20))?)?))
    };
    let of = |range| Value::Bytes(descriptor::serialize(uri, &range));
    let size = (uri.len() as u32).to_le_bytes();
    let old_to_the_end = Value::Bytes([&[1][..], &size, uri.as_bytes(), &7_i64.to_le_bytes(), &[0xFF; 8]].concat());
    assert_eq!(resolve(&[of(2..5), Value::Null, of(3..3), old_to_the_end]).unwrap(), "'234', null, '', '789'");
    let maps = [of(8..99), of(0..2)].map(|blob| Value::List(vec![Value::Struct(vec![Value::text("k"), blob])]));
    let map_type = TypeKind::Map(Box::new(TypeKind::STRING.into()), Box::new(TypeKind::Blob.into()));
    let second = Value::to_array(&maps, &DataType::from(map_type).layout()).unwrap().slice(1, 1);
    let resolved = resolve_blob_descriptors(&second, &io(1 << 20)).unwrap();
    assert_eq!(show(&Value::all(&resolved).unwrap()), "[{'k', '01'}]");
    assert_eq!(resolve(&[of(8..11)]).unwrap_err().kind(), Kind::Corrupt);
    assert!(resolve(&[Value::text("\u{1}WEIVBOLB")]).unwrap_err().to_string().contains("blob view"));
}
