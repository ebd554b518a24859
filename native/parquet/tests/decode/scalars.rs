use paimon_scan_error::Kind;
use paimon_scan_table::Value::{self, Bytes, Float, Int, Wide};

use crate::fixture::{NULL, Read, pages_of, reread, row, write_groups};

#[test]
fn values_follow_the_physical_type_and_unit_of_the_file() {
    let year_9999 = 253_402_300_799_999_999_999;
    let padded = [vec![0xff; 19], vec![0xfe]].concat();
    let cases: Vec<(&str, Value, &str, Value)> = vec![
        ("int32 c (INT_8)", Int(-128), "TINYINT", Int(-128)),
        ("int32 c (UINT_32)", Int(-1), "BIGINT", Int(u32::MAX.into())),
        ("int32 c", Int(-1), "BIGINT", Int(-1)),
        ("int64 c", Int(-7), "SMALLINT", Int(-7)),
        ("float c", Float(0.5), "DOUBLE", Float(0.5)),
        ("double c", Float(0.1), "FLOAT", Float(0.1f32.into())),
        ("int32 c (DECIMAL(9,2))", Int(-5), "DECIMAL(9, 2)", Int(-5)),
        ("int64 c (DECIMAL(18,2))", Int(-5), "DECIMAL(30, 2)", Wide(-5)),
        ("fixed_len_byte_array(3) c (DECIMAL(5,2))", Bytes(vec![0xff, 0xfe, 0]), "DECIMAL(5, 2)", Int(-512)),
        ("binary c (DECIMAL(38,0))", Bytes(vec![0, 0x80]), "DECIMAL(38, 0)", Wide(128)),
        ("binary c (DECIMAL(38,0))", Bytes(padded), "DECIMAL(38, 0)", Wide(-2)),
        ("int96 c", Wide(year_9999), "TIMESTAMP(9)", Wide(year_9999)),
        ("int96 c", Wide(-year_9999 / 5), "TIMESTAMP(9)", Wide(-year_9999 / 5)),
        ("int96 c", Wide(-1), "TIMESTAMP(3)", Int(-1)),
        ("int64 c (TIMESTAMP(NANOS,false))", Int(-1001), "TIMESTAMP(6)", Int(-2)),
        ("int64 c (TIMESTAMP_MILLIS)", Int(i64::MAX), "TIMESTAMP(9)", Wide(i128::from(i64::MAX) * 1_000_000)),
        ("int64 c", Int(3), "TIMESTAMP(6)", Int(3)),
        ("int64 c (TIME_MICROS)", Int(5_000), "TIME(3)", Int(5)),
        ("binary c (UTF8)", Bytes(vec![0xff; 20]), "STRING", Bytes(vec![0xff; 20])),
        ("fixed_len_byte_array(13) c", Bytes(vec![7; 13]), "BINARY(13)", Bytes(vec![7; 13])),
    ];
    for (field, stored, data_type, expected) in cases {
        let found = reread(&format!("optional {field};"), &[stored.clone(), NULL, stored], data_type);
        assert_eq!(found, Ok(vec![expected.clone(), NULL, expected]), "{field} as {data_type}");
    }
}

#[test]
fn what_cannot_be_read_exactly_is_refused() {
    let cases = [
        ("int64 c", Int(1 << 40), "INT", Kind::Data),
        ("int64 c (UINT_64)", Int(-1), "BIGINT", Kind::Data),
        ("int64 c (TIMESTAMP_MILLIS)", Int(i64::MAX), "TIMESTAMP(6)", Kind::Data),
        ("int32 c (DECIMAL(9,2))", Int(1), "DECIMAL(9, 3)", Kind::Unsupported),
        ("int32 c", Int(1), "STRING", Kind::Unsupported),
        ("int32 c", Int(1), "[INT]", Kind::Unsupported),
    ];
    for (field, stored, data_type, kind) in cases {
        let error = reread(&format!("required {field};"), &[stored], data_type).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().starts_with("column \"c\": "), "{error}");
    }
}

#[test]
fn columns_are_found_by_name() {
    let file = write_groups("required int32 C; required int32 _KEY_c;", &[&[row([Int(1), Int(2)])]], pages_of(1));
    let mut read = Read::of("INT");
    assert_eq!(read.values(&file).unwrap(), [NULL]);
    read.options = [("case-sensitive", "false")].into_iter().collect();
    read.columns[0].preferred = Some("_KEY_other".into());
    assert_eq!(read.values(&file).unwrap(), [Int(1)]);
    read.columns[0].preferred = Some("_KEY_c".into());
    assert_eq!(read.values(&file).unwrap(), [Int(2)]);
}
