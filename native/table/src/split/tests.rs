use fastrand::Rng;

use super::*;
use crate::{Field, TypeKind, Value};

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..12)).map(|_| ['a', '/', '\0', 'é', '中', '😀'][rng.usize(..6)]).collect()
}

fn maybe<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn list<T>(rng: &mut Rng, most: usize, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}

fn row(rng: &mut Rng) -> BinaryRow {
    let values = list(rng, 3, |rng| maybe(rng, text).map_or(Value::Null, Value::text));
    BinaryRow::of(&vec![Field::new(0, "c", TypeKind::STRING); values.len()], &values).unwrap()
}

fn stats(rng: &mut Rng) -> Stats {
    Stats { min: row(rng), max: row(rng), null_counts: list(rng, 40, |rng| maybe(rng, |rng| rng.i64(..))) }
}

fn file(rng: &mut Rng) -> DataFile {
    let meta = FileMeta {
        name: format!("{}{}", text(rng), rng.u32(..)),
        size: rng.u64(..1 << 62),
        row_count: rng.u64(..1 << 62),
        min_key: row(rng),
        max_key: row(rng),
        stats: FileStats::new(stats(rng), stats(rng)),
        min_sequence_number: rng.i64(..),
        max_sequence_number: rng.i64(..),
        schema_id: rng.i64(..),
        level: rng.i32(..),
        extra_files: list(rng, 2, text),
        creation_time: maybe(rng, |rng| rng.i64(..)),
        delete_row_count: maybe(rng, |rng| rng.i64(..)),
        embedded_index: maybe(rng, |rng| text(rng).into_bytes()),
        file_source: maybe(rng, |rng| rng.i8(0..2)),
        value_stats_columns: maybe(rng, |rng| list(rng, 2, text)),
        external_path: maybe(rng, text),
        first_row_id: maybe(rng, |rng| rng.i64(..)),
        write_columns: maybe(rng, |rng| list(rng, 2, text)),
        write_column_sequences: maybe(rng, |rng| list(rng, 2, |rng| rng.i64(..))),
    };
    let cardinality = maybe(rng, |rng| rng.u64(..99));
    let deletion = maybe(rng, |rng| DeletionFile { path: text(rng), offset: 1, length: rng.u64(..99), cardinality });
    DataFile { meta, deletion: deletion.map(Box::new) }
}

fn split(rng: &mut Rng) -> Split {
    let (snapshot_id, partition, bucket, is_streaming) = (rng.i64(..), row(rng), rng.i32(..), rng.bool());
    let (before, files) = (list(rng, 1, file), list(rng, 2, file));
    match rng.u8(..4) {
        0 => Split::Data(DataSplit {
            snapshot_id,
            partition,
            bucket,
            bucket_path: text(rng),
            total_buckets: maybe(rng, |rng| rng.i32(..)),
            before,
            files,
            is_streaming,
            raw_convertible: rng.bool(),
        }),
        1 => Split::Incremental(IncrementalSplit {
            snapshot_id,
            partition,
            bucket,
            total_buckets: rng.i32(..),
            before,
            after: files,
            is_streaming,
        }),
        2 => {
            let part = |file| ChainFile { file, bucket_path: text(rng), branch: BranchId::new("delta").unwrap() };
            Split::Chain(ChainSplit { partition, files: files.into_iter().map(part).collect() })
        }
        _ => Split::Fallback { inner: Box::new(split(rng)), is_fallback: rng.bool() },
    }
}

#[test]
fn encoded_splits_decode_to_themselves() {
    for seed in 0..300 {
        let split = split(&mut Rng::with_seed(seed));
        assert_eq!(Split::decode(&split.encode().unwrap()).unwrap(), split, "seed {seed}");
    }
}

#[test]
fn a_split_that_is_cut_short_or_lengthened_is_refused() {
    for seed in 0..12 {
        let bytes = split(&mut Rng::with_seed(seed)).encode().unwrap();
        assert!((0..bytes.len()).all(|length| Split::decode(&bytes[..length]).is_err()), "seed {seed}");
        assert!(Split::decode(&[&bytes[..], &[0]].concat()).is_err(), "seed {seed}");
    }
}

#[test]
fn damaged_bytes_give_a_split_or_an_error_that_names_the_split() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = split(&mut rng).encode().unwrap();
        let position = rng.usize(..bytes.len());
        bytes[position] = [0, 0x7F, 0x80, 0xFF][rng.usize(..4)];
        if let Err(error) = Split::decode(&bytes) {
            assert!(error.to_string().starts_with("split: "), "seed {seed}: {error}");
        }
    }
}

/// As `ObjectOutputStream` frames an object of `class` that writes `payload`, but in blocks of random lengths.
fn java_object(class: &str, mut payload: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = [b"\xAC\xED\0\x05sr\0", &[class.len() as u8][..], class.as_bytes(), &[0; 8]].concat();
    bytes.extend(b"\x03\0\x03I\0\x01aL\0\x01bt\0\x03LB;L\0\x01cq\0\x7E\0\x01xp");
    while let Some(block) = payload.split_off(..rng.usize(1..400).min(payload.len()).max(1)) {
        match u8::try_from(block.len()) {
            Ok(length) => bytes.extend([0x77, length]),
            Err(_) => bytes.extend([&[0x7A][..], &(block.len() as u32).to_be_bytes()].concat()),
        }
        bytes.extend(block);
    }
    [bytes, vec![0x78]].concat()
}

#[test]
fn only_a_whole_data_split_is_read_from_a_java_object() {
    let class = "org.apache.paimon.table.source.DataSplit";
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let split @ Split::Data(_) = split(rng) else { continue };
        let envelope = split.encode().unwrap();
        let payload = &envelope[ENVELOPE_MAGIC.len() + 8..];
        let bytes = java_object(class, payload, rng);
        assert_eq!(Split::decode(&bytes).unwrap(), split, "seed {seed}");
        assert_eq!(Split::decode(&java_object(&format!("shaded.{class}"), payload, rng)).unwrap(), split);
        assert!((0..bytes.len()).all(|length| Split::decode(&bytes[..length]).is_err()), "seed {seed}");
        assert!(Split::decode(&[&bytes[..], &[0]].concat()).is_err(), "seed {seed}");
        assert!(Split::decode(&java_object(class, &[payload, &[1]].concat(), rng)).is_err(), "seed {seed}");

        let other = "org.apache.paimon.table.FallbackReadFileStoreTable$FallbackDataSplit";
        let refusal = Split::decode(&java_object(other, payload, rng)).unwrap_err();
        assert_eq!(refusal.kind(), paimon_scan_error::Kind::Unsupported);
        assert!(refusal.to_string().contains(other), "{refusal}");
    }
}
