//! Random types, values, writer settings and reading patterns.

use arrow::array::RecordBatch;
use fastrand::Rng;
use paimon_scan_table::{DataType, Field, TypeKind, Value, WindowCaps};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::{EnabledStatistics, WriterVersion};

use crate::fixture::{Read, list, pages_of, row};

fn any_type(rng: &mut Rng, depth: u32) -> DataType {
    use TypeKind::*;
    let wide = Decimal { precision: 38, scale: 10 };
    let scalars = [Boolean, TinyInt, SmallInt, Int, BigInt, Float, Double, wide, TypeKind::STRING, TypeKind::STRING];
    match if depth == 0 { 0 } else { rng.u8(..4) } {
        2 => Array(Box::new(any_type(rng, depth - 1))),
        3 => Row((0..rng.i32(1..4)).map(|i| Field::new(i, i.to_string(), any_type(rng, depth - 1))).collect()),
        _ => rng.choice(scalars).unwrap(),
    }
    .into()
}

fn any_value(rng: &mut Rng, data_type: &DataType, null_odds: u8) -> Value {
    match &data_type.kind {
        _ if rng.u8(..10) < null_odds => Value::Null,
        TypeKind::Boolean => Value::Bool(rng.bool()),
        TypeKind::Float | TypeKind::Double => Value::Float(f64::from(rng.i16(..)) / 4.0),
        TypeKind::Decimal { .. } => Value::Wide(rng.i128(..) >> rng.u32(2..127)),
        TypeKind::VarChar(_) => Value::text("ab".repeat(rng.usize(..12)) + &rng.u8(..9).to_string()),
        TypeKind::Array(element) => list((0..rng.u8(..4)).map(|_| any_value(rng, element, null_odds))),
        TypeKind::Row(fields) => row(fields.iter().map(|field| any_value(rng, &field.data_type, null_odds))),
        _ => Value::Int(rng.i8(..).into()),
    }
}

/// A file, its fields and its columns.
pub fn any_file(rng: &mut Rng, rows: usize) -> (Vec<u8>, Vec<Field>, Vec<Vec<Value>>) {
    use Compression::*;
    let fields: Vec<_> = (0..3).map(|i| Field::new(i, format!("c.{i}"), any_type(rng, 3))).collect();
    let mut column = |field: &Field| {
        let null_odds = rng.choice([0, 0, 1, 3, 9]).unwrap();
        (0..rows).map(|_| any_value(rng, &field.data_type, null_odds)).collect()
    };
    let columns: Vec<Vec<Value>> = fields.iter().map(&mut column).collect();
    let arrays = fields.iter().zip(&columns).map(|(field, values)| {
        let array = Value::to_array(values, &field.data_type.layout()).unwrap();
        let is_nullable = array.null_count() > 0 || rng.bool();
        (&field.name, array, is_nullable)
    });
    let batch = RecordBatch::try_from_iter_with_nullable(arrays).unwrap();
    let codecs = [UNCOMPRESSED, SNAPPY, GZIP(Default::default()), LZ4, LZ4_RAW, ZSTD(Default::default())];
    let properties = pages_of(rng.usize(1..40))
        .set_compression(rng.choice(codecs).unwrap())
        .set_writer_version(if rng.bool() { WriterVersion::PARQUET_1_0 } else { WriterVersion::PARQUET_2_0 })
        .set_dictionary_enabled(rng.bool())
        .set_dictionary_page_size_limit(rng.usize(50..2000))
        .set_max_row_group_row_count(Some(rng.usize(30..300)))
        .set_statistics_enabled(if rng.bool() { EnabledStatistics::Page } else { EnabledStatistics::Chunk })
        .set_write_page_header_statistics(rng.bool())
        .set_offset_index_disabled(rng.bool());
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    (writer.into_inner().unwrap(), fields, columns)
}

#[test]
fn any_windows_of_any_columns_equal_what_was_written() {
    const ROWS: u64 = 200;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (file, fields, columns) = any_file(rng, ROWS as usize);
        let mut read = Read::new(fields.clone());
        read.caps = WindowCaps { rows: rng.usize(1..70), bytes: rng.usize(100..20_000) };
        let ranges = (0..rng.u8(..5)).map(|_| rng.u64(..ROWS)).collect::<Vec<_>>();
        read.rows = rng.bool().then(|| ranges.iter().map(|start| *start..ROWS.min(start + rng.u64(..50))).collect());
        let (mut decoder, mut windows) = (read.open(&file).unwrap(), Vec::new());
        while let Some(window) = decoder.advance().unwrap() {
            assert!(windows.last().is_none_or(|last: &std::ops::Range<u64>| last.end <= window.start));
            assert!((1..=read.caps.rows as u64).contains(&(window.end - window.start)));
            for i in (0..fields.len()).filter(|i| rng.usize(..=i * 2) == 0) {
                let array = decoder.column(i).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
                array.to_data().validate_full().unwrap();
                assert_eq!(array.data_type(), &fields[i].data_type.layout());
                let expected = &columns[i][window.start as usize..window.end as usize];
                assert_eq!(Value::all(&array).unwrap(), expected, "seed {seed}");
            }
            windows.push(window);
        }
        let wanted = read.rows.clone().unwrap_or((0..ROWS).into());
        assert_eq!(wanted.intersect(&windows.into_iter().collect()), wanted, "seed {seed}");
        assert_eq!(decoder.row_count(), Some(ROWS));
        drop(decoder);
        assert_eq!(read.resources.memory_used(), 0);
    }
}
