use arrow::buffer::NullBuffer;
use paimon_scan_error::{Kind, Result};
use paimon_scan_expr::{Conversion, HostRules, needed_type, partition_path, scalar_cast};
use paimon_scan_table::types::layout;
use paimon_scan_table::{BinaryRow, DataType, Field, Schema, TypeKind, Value, Zone};

use crate::{type_of, value};

fn cast(from: &DataType, input: Value, to: &DataType) -> Result<Value> {
    let rules = HostRules { zone: Zone::parse("Asia/Shanghai")?, ..HostRules::default() };
    let array = Value::to_array([&Value::Null, &input], &from.layout())?.slice(1, 1);
    Value::at(&Conversion::new(from, to, &rules)?.apply(&array)?, 0)
}

fn row(fields: &[(i32, &str)]) -> DataType {
    TypeKind::Row(fields.iter().map(|(id, text)| Field::new(*id, "f", type_of(text))).collect()).into()
}

#[test]
fn scalars_are_cast_as_in_java() {
    for (from, input, to, expected) in [
        ("INT", "300", "TINYINT", "44"),
        ("INT", "-7", "BIGINT", "-7"),
        ("DOUBLE", "1e10", "SMALLINT", "-1"),
        ("DOUBLE", "NaN", "BIGINT", "0"),
        ("FLOAT", "0.1", "DECIMAL(20, 12)", "0.100000001490"),
        ("DECIMAL(5, 3)", "-1.005", "DECIMAL(30, 2)", "-1.01"),
        ("DECIMAL(5, 2)", "99.95", "DECIMAL(3, 1)", "NULL"),
        ("DECIMAL(5, 2)", "-0.5", "STRING", "-0.50"),
        ("BOOLEAN", "true", "CHAR(6)", "true  "),
        ("STRING", "añbc", "VARCHAR(2)", "añ"),
        ("STRING", "a", "BINARY(2)", "6100"),
        ("STRING", "-1.9", "INT", "-1"),
        ("STRING", " 1e3d ", "FLOAT", "1000"),
        ("STRING", "5e-3", "DECIMAL(3, 2)", "0.01"),
        ("STRING", "Yes", "BOOLEAN", "true"),
        ("STRING", "-1", "DATE", "1969-12-31"),
        ("STRING", "2024-2 10:00", "DATE", "2024-02-01"),
        ("STRING", "1:2:3.4565", "TIME(3)", "01:02:03.457"),
        ("STRING", "2023-02-31T1:02", "TIMESTAMP(6)", "2023-02-28T01:02"),
        ("STRING", "2024-01-01 08:00:00.129", "TIMESTAMP_LTZ(2)", "2024-01-01T00:00:00.12Z"),
        ("TIME(3)", "01:02:03.5", "STRING", "01:02:03.5"),
        ("TIMESTAMP_LTZ(6)", "2024-01-01T00:00:00.1Z", "STRING", "2024-01-01 08:00:00.100000"),
        ("TIMESTAMP(9)", "1969-12-31T23:59:59.999", "TIMESTAMP(1)", "1969-12-31T23:59:59.9"),
        ("TIMESTAMP(3)", "1969-12-31T12:00", "DATE", "1969-12-31"),
        ("DATE", "2024-01-01", "TIMESTAMP_LTZ(9)", "2023-12-31T16:00Z"),
        ("INT", "60", "TIMESTAMP_LTZ(3)", "1970-01-01T08:01Z"),
    ] {
        let (from, to) = (type_of(from), type_of(to));
        assert_eq!(cast(&from, value(input, &from), &to), Ok(value(expected, &to)), "{input} of {from} to {to}");
    }
}

#[test]
fn a_column_is_cast_as_its_values_are() {
    let texts = ["7", "", "añb", "-120", "more than twelve bytes", "1"];
    let numbers = ["0", "-1", "127", "-128"];
    let columns: [(&str, &[&str]); 15] = [
        ("BOOLEAN", &["true", "false"]),
        ("TINYINT", &numbers),
        ("SMALLINT", &numbers),
        ("INT", &["2147483647", "-5"]),
        ("BIGINT", &["999", "-1000", "9007199254740993", "-9223372036854775808"]),
        ("FLOAT", &["0.1", "-3e9"]),
        ("DECIMAL(18, 3)", &["1.5", "-999.999", "1000", "999999999999999.999"]),
        ("TIMESTAMP(3)", &["1969-12-31T23:59:59.999", "9999-01-01T00:00"]),
        ("TIMESTAMP(6)", &["1969-12-31T23:59:59.999999"]),
        ("DOUBLE", &["0.1", "-0.0", "1e300"]),
        ("DECIMAL(5, 2)", &["999.99", "-0.05"]),
        ("DECIMAL(38, 1)", &["1234567890123456789012345678901234567.5", "-1"]),
        ("VARCHAR(30)", &texts),
        ("CHAR(4)", &["12", "3", "1234"]),
        ("VARBINARY(9)", &["ff00", "", "616263646566"]),
    ];
    let targets = ["STRING", "VARCHAR(3)", "VARCHAR(4)", "VARCHAR(19)", "VARCHAR(20)", "CHAR(5)", "BINARY(5)"];
    let (rules, mut compared) = (HostRules::default(), 0);
    for (from, values) in columns.map(|(from, values)| (type_of(from), values)) {
        for to in columns
            .iter()
            .map(|(to, _)| to)
            .chain(&targets)
            .chain(&["VARBINARY(3)", "DECIMAL(6, 3)", "DECIMAL(38, 18)", "DECIMAL(38, 30)"])
            .map(|to| type_of(to))
        {
            let Some(cast) = scalar_cast(&from, &to, &rules).ok().filter(|_| from != to) else { continue };
            // Shorter stretches may have no value that the cast changes or refuses.
            for end in 1..=values.len() {
                let values = Vec::from_iter(values[..end].iter().flat_map(|text| [Value::Null, value(text, &from)]));
                let array = Value::to_array(&values, &from.layout()).unwrap().slice(1, values.len() - 1);
                let got = Conversion::new(&from, &to, &rules).unwrap().apply(&array);
                let expected =
                    values[1..].iter().map(|value| if value.is_null() { Ok(Value::Null) } else { cast(value) });
                assert_eq!(got.and_then(|got| Value::all(&got)), expected.collect(), "{from} to {to}");
                compared += 1;
            }
        }
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn bad_values_are_errors_and_missing_rules_are_refusals() {
    for (from, input, to, kind) in [
        ("STRING", " 1", "INT", Kind::Data),
        ("STRING", "128", "TINYINT", Kind::Data),
        ("STRING", "inf", "DOUBLE", Kind::Data),
        ("STRING", "2023-02-29", "DATE", Kind::Data),
        ("DOUBLE", "NaN", "DECIMAL(5, 2)", Kind::Data),
        ("DOUBLE", "1", "BOOLEAN", Kind::Unsupported),
        ("TIME(0)", "01:00", "TIME(3)", Kind::Unsupported),
    ] {
        let from = type_of(from);
        assert_eq!(cast(&from, value(input, &from), &type_of(to)).unwrap_err().kind(), kind, "{input} to {to}");
    }
}

#[test]
fn rows_inside_arrays_go_by_field_id() {
    let array = |element: DataType| DataType::from(TypeKind::Array(element.into()));
    let (stored, wanted) = (array(row(&[(1, "INT"), (2, "INT")])), array(row(&[(3, "DATE"), (2, "STRING")])));
    let input = Value::List(vec![Value::Null, Value::Struct(vec![Value::Int(1), Value::Int(2)])]);
    let expected = Value::List(vec![Value::Null, Value::Struct(vec![Value::Null, Value::text("2")])]);
    assert_eq!(cast(&stored, input.clone(), &wanted), Ok(expected));
    assert_eq!(cast(&stored, input, &type_of("CHAR(1)")), Ok(Value::text("[null, {1, 2}]")));
    assert_eq!(needed_type(&stored, &wanted), array(row(&[(2, "INT")])));
}

#[test]
fn what_lies_under_a_null_row_is_not_cast() {
    let child = Value::text("").repeat(1, &type_of("STRING").layout()).unwrap();
    let array = layout::struct_array(vec![child], Some(NullBuffer::new_null(1)), 1).unwrap();
    let conversion = Conversion::new(&row(&[(1, "STRING")]), &row(&[(1, "INT")]), &HostRules::default()).unwrap();
    assert_eq!(Value::all(&conversion.apply(&array).unwrap()), Ok(vec![Value::Null]));
}

#[test]
fn partition_folders_are_spelled_as_in_java() {
    let short = |text: &str| i64::from_le_bytes([text.as_bytes()[0], 0, 0, 0, 0, 0, 0, 0x81]);
    for (data_type, word, legacy, expected) in [
        ("DATE", 19_000, "true", "19000"),
        ("DATE", 19_000, "false", "2022-01-08"),
        ("TIMESTAMP(3)", 60_000, "true", "1970-01-01T00%3A01"),
        ("TIMESTAMP(3)", 60_000, "false", "1970-01-01 00%3A01%3A00.000"),
        ("STRING", short("/"), "true", "%2F"),
        ("STRING", short("\t"), "true", "__DEFAULT_PARTITION__"),
    ] {
        let schema = Schema {
            id: 0,
            fields: vec![Field::new(0, "a=b", type_of(data_type))],
            partition_keys: vec!["a=b".to_owned()],
            primary_keys: Vec::new(),
            options: [("partition.legacy-name", legacy)].into_iter().collect(),
        };
        let partition = BinaryRow::new(1, &[[0; 8], word.to_le_bytes()].concat()).unwrap();
        assert_eq!(partition_path(&schema, &partition, &HostRules::default()), Ok(format!("a%3Db={expected}")));
    }
}
