use paimon_scan_table::Value::{self, Int};

use crate::fixture::{NULL, ints, list, reread, row};

#[test]
fn every_older_form_of_a_list_is_read() {
    let numbers = || list(ints([1, 2]));
    let rows = || list(ints([1, 2]).into_iter().map(|number| row([number])));
    let group = |inner: &str| format!("optional group c (LIST) {{ {inner} }}");
    let cases = [
        ("repeated int32 element;", numbers(), "[INT]", numbers()),
        ("repeated group bag { optional int32 array_element; }", rows(), "[INT]", numbers()),
        ("repeated group array { required int32 x; }", rows(), "[{x INT}]", rows()),
        ("repeated group c_tuple { required int32 x; }", rows(), "[{x INT}]", rows()),
        ("repeated group e { required int32 x; optional int32 y; }", list([row([Int(1), NULL])]), "[{x INT}]", {
            list([row([Int(1)])])
        }),
        (
            "repeated group array (LIST) { repeated int32 array; }",
            list([row([numbers()])]),
            "[[INT]]",
            list([numbers()]),
        ),
    ];
    for (inner, stored, data_type, expected) in cases {
        let found = reread(&group(inner), &[NULL, row([stored]), row([list([])])], data_type);
        assert_eq!(found, Ok(vec![NULL, expected, list([])]), "{inner}");
    }
    assert_eq!(reread("repeated int32 c;", &[list([]), numbers()], "[INT]").unwrap(), [list([]), numbers()]);
}

#[test]
fn a_map_keeps_null_and_repeated_keys() {
    let field = "optional group c (MAP) { repeated group key_value { optional binary key; optional int32 value; } }";
    let entries = list([row([NULL, Int(1)]), row([Value::text("k"), NULL]), row([Value::text("k"), Int(2)])]);
    let found = reread(field, &[row([entries.clone()]), NULL, row([list([])])], "<STRING, INT>");
    assert_eq!(found.unwrap(), [entries, NULL, list([])]);
}

#[test]
fn a_row_keeps_its_nulls_whichever_fields_are_wanted() {
    let field = "optional group c { optional int32 a; optional group b { required int32 x; } }";
    let stored = [row([NULL, row([Int(1)])]), NULL, row([Int(2), NULL])];
    let cases = [
        ("{b {x INT}, a INT}", [row([row([Int(1)]), NULL]), NULL, row([NULL, Int(2)])]),
        ("{b {}}", [row([row([])]), NULL, row([NULL])]),
        ("{absent [INT]}", [row([NULL]), NULL, row([NULL])]),
        ("{}", [row([]), NULL, row([])]),
    ];
    for (data_type, expected) in cases {
        assert_eq!(reread(field, &stored, data_type).unwrap(), expected, "{data_type}");
    }
}
