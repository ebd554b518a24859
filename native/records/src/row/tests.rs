use paimon_scan_error::Kind;
use serde_json::json;

use super::{MAGIC, VERSION, open_row};
use crate::cursor::write_deltas;
use crate::testing::{Read, fields, row_type};

fn file(blocks: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let (mut out, mut index, mut total) = (Vec::new(), [vec![], vec![], vec![]], 0_i64);
    for rows in blocks {
        let mut plain = rows.concat();
        (0..rows.len()).for_each(|row| plain.extend((rows[..row].concat().len() as u32).to_le_bytes()));
        plain.extend((rows.len() as u32).to_le_bytes());
        let packed = zstd::bulk::compress(&plain, 1).unwrap();
        index.iter_mut().zip([packed.len() as i64, plain.len() as i64, total]).for_each(|(list, n)| list.push(n));
        total += rows.len() as i64;
        out.extend(packed);
    }
    let index = index.map(|list| write_deltas(&list)).map(|list| [vec![list.len() as u8], list].concat()).concat();
    let (count, start, size) = (blocks.len() as u32, out.len() as u64, index.len() as u32);
    let footer: [&[u8]; 4] = [&total.to_le_bytes(), &count.to_le_bytes(), &start.to_le_bytes(), &size.to_le_bytes()];
    [out, index, footer.concat(), vec![VERSION, 0, 0, 0], MAGIC.to_le_bytes().to_vec()].concat()
}

fn nested() -> (Vec<u8>, Read) {
    let point = row_type(json!({"x": "TINYINT", "y": "STRING"}));
    let types = json!({"t": "TIMESTAMP(9)", "m": {"type": "MAP", "key": "SMALLINT", "value": point}, "v": "VARIANT"});
    let time = [&(-1_i64).to_le_bytes()[..], &[5]].concat();
    let map = [2, 0, 7, 0, 0xFF, 0xFF, 2, 0b10, 0, 0xFE, 1, b'y'];
    let full = [&[0], &time[..], &map, &[1, b'v', 1, b'm']].concat();
    (file(&[vec![full, vec![0b111]]]), Read::new(open_row, fields(types)))
}

#[test]
fn values_are_read_whole_or_by_name() {
    let (bytes, read) = nested();
    assert_eq!(
        read.run(&bytes).unwrap(),
        ["0: -999995, [{7, {-2, 'y'}}, {-1, null}], {'m', 'v'}", "1: null, null, null"]
    );
    let part = row_type(json!({"y": "STRING", "new": "INT"}));
    let read = read.columns(fields(json!({"new": "INT", "m": {"type": "MAP", "key": "SMALLINT", "value": part}})));
    assert_eq!(read.run(&bytes).unwrap(), ["0: null, [{7, {'y', null}}, {-1, null}]", "1: null, null"]);
}

#[test]
fn wanted_rows_keep_their_positions_across_blocks() {
    let blocks: Vec<Vec<_>> = (0..5).map(|block| (0..4).map(|row| vec![0, block * 4 + row]).collect()).collect();
    let mut read = Read::new(open_row, fields(json!({"n": "TINYINT"})));
    read.rows = Some([3..8, 17..18, 19..40].into_iter().collect());
    assert_eq!(read.run(&file(&blocks)).unwrap(), [3, 4, 5, 6, 7, 17, 19].map(|row| format!("{row}: {row}")));
    assert_eq!(read.run(&file(&[])).unwrap(), [""; 0]);
}

#[test]
fn damage_never_panics() {
    let (bytes, read) = nested();
    assert!(read.count_failures_under_damage(&bytes) > bytes.len());
    let read = Read::new(open_row, fields(json!({"a": {"type": "ARRAY", "element": "INT"}})));
    assert_eq!(read.run(&file(&[vec![vec![0, 0xFF, 0xFF, 0xFF, 0x7F]]])).unwrap_err().kind(), Kind::Corrupt);
}
