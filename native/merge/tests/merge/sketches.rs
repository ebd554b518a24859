//! Bitmaps and sketches, byte for byte.
//!
//! A line of `sketches.txt` is a function, then in Base64 some random inputs and what Paimon 2.1.1's Java function
//! made of them.

use base64::prelude::*;
use paimon_scan_error::Kind;
use paimon_scan_table::Value;

use crate::aggregates::fold;
use crate::table::atomic;

fn cases() -> impl Iterator<Item = (&'static str, Vec<Value>)> {
    include_str!("sketches.txt").lines().map(|line| {
        let (function, values) = line.split_once(' ').unwrap();
        (function, values.split(' ').map(|value| Value::Bytes(BASE64_STANDARD.decode(value).unwrap())).collect())
    })
}

#[test]
fn unions_have_javas_bytes() {
    let differs = |(function, values): &(&str, Vec<Value>)| {
        let (expected, inputs) = values.split_last().unwrap();
        fold(function, &atomic("BYTES"), inputs, inputs.len()).as_ref() != Ok(expected)
    };
    let wrong: Vec<_> =
        (1..).zip(cases()).filter(|(_, case)| differs(case)).map(|(line, case)| (line, case.0)).collect();
    assert_eq!(wrong, []);
}

#[test]
fn a_damaged_input_gives_a_value_or_an_error() {
    let (rng, mut errors) = (&mut fastrand::Rng::with_seed(1), 0);
    for (function, values) in cases() {
        for _ in 0..20 {
            let mut inputs = values[..2].to_vec();
            let Value::Bytes(bytes) = &mut inputs[rng.usize(..2)] else { panic!() };
            let place = rng.usize(..bytes.len().min(48));
            if rng.u8(..4) == 0 {
                bytes.truncate(place)
            } else {
                bytes[place] ^= 1 << rng.u8(..8)
            }
            if let Err(error) = fold(function, &atomic("BYTES"), &inputs, 2) {
                assert_eq!(error.kind(), Kind::Data, "{error}");
                errors += 1;
            }
        }
    }
    assert!(errors > 100);
}
