//! Java calls a function with two values at a time. Folding all of a key's records at once must give the same.

use base64::prelude::*;
use fastrand::Rng;
use paimon_scan_table::{DataType, Release, TypeKind, Value};

use super::*;

fn atomic(text: &str) -> DataType {
    DataType::parse_atomic(text).unwrap()
}

fn row_of(columns: &[(&str, &str)]) -> DataType {
    let fields = (10..).zip(columns).map(|(id, (name, data_type))| Field::new(id, *name, atomic(data_type)));
    TypeKind::Row(fields.collect()).into()
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

struct Case {
    function: Box<dyn Compute>,
    data_type: DataType,
    retracts: bool,
}

impl Case {
    /// `words` is the function's name and then `option=value` words.
    fn new(words: &str, data_type: DataType, release: Release) -> Self {
        let (name, settings) = words.split_once(' ').unwrap_or((words, ""));
        let settings = settings.split(' ').filter_map(|word| word.split_once('='));
        let options = Options::default().with(settings.map(|(option, value)| (format!("fields.v.{option}"), value)));
        let field = Field::new(1, "v", data_type.clone());
        let aggregate = Aggregate::new(name, &field, &options, ReleaseRules::of(release)).unwrap();
        let Function::Computed(function) = aggregate.function else { panic!("{name} computes nothing") };
        Self { function, data_type, retracts: aggregate.cannot_retract.is_none() && !aggregate.ignores_retractions }
    }

    /// The records of the rows come in turn, as those of sorted runs do.
    fn fold(&self, rows: &[Vec<(Op, Value)>], resources: &Resources) -> Result<Vec<Value>> {
        let (mut steps, mut values) = (Vec::new(), vec![rows[0][0].1.clone()]);
        for age in 0..rows.iter().map(Vec::len).max().unwrap() {
            for (row, (op, value)) in (0..).zip(rows).filter_map(|(row, records)| Some((row, records.get(age)?))) {
                steps.push(Step { record: steps.len() as u32, row, op: *op });
                values.push(value.clone());
            }
        }
        let values = Value::to_array(&values, &self.data_type.layout())?.slice(1, steps.len());
        Value::all(&self.function.fold(&steps, rows.len(), &values, resources)?)
    }

    fn check(&self, rng: &mut Rng, most_records: usize, mut value: impl FnMut(&mut Rng) -> Value, label: &str) {
        let (older, retractions) = (pick(rng, &[0, 0, 30, 90]), pick(rng, &[0, 10, 40]) * u8::from(self.retracts));
        let mut record = |rng: &mut Rng| {
            let op = match rng.u8(..100) {
                0 => pick(rng, &[Op::Restart, Op::Restart, Op::Clear]),
                _ if rng.u8(..100) < retractions => Op::Retract,
                _ if rng.u8(..100) < older => Op::AddOlder,
                _ => Op::Add,
            };
            (op, if rng.u8(..12) == 0 { Value::Null } else { value(rng) })
        };
        let rows: Vec<Vec<_>> =
            (0..3).map(|_| (0..rng.usize(1..most_records)).map(|_| record(rng)).collect()).collect();
        let resources = Resources::new(usize::MAX);
        let in_pairs = |records: &Vec<(Op, Value)>| {
            let pair = |held, record: &(Op, Value)| {
                self.fold(&[vec![(Op::Restart, held), record.clone()]], &resources).unwrap().remove(0)
            };
            records.iter().fold(Value::Null, pair)
        };
        assert_eq!(self.fold(&rows, &resources).unwrap(), rows.iter().map(in_pairs).collect::<Vec<_>>(), "{label}");
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("FOLD_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Scalars are among `domain` multiples of `stride`. With a stride of 16 or 8, they crowd Java's buckets.
fn value(rng: &mut Rng, data_type: &DataType, (domain, stride, longest): (i64, i64, usize)) -> Value {
    let part = |rng: &mut Rng, data_type| match rng.u8(..15) {
        0 => Value::Null,
        _ => value(rng, data_type, (domain, stride, 2)),
    };
    match &data_type.kind {
        TypeKind::Array(element) => Value::List((0..rng.usize(..=longest)).map(|_| part(rng, element)).collect()),
        TypeKind::Map(key, value) => {
            let entries = (0..rng.usize(..=longest)).map(|_| Value::Struct(vec![part(rng, key), part(rng, value)]));
            Value::List(entries.collect())
        }
        TypeKind::Row(fields) => Value::Struct(fields.iter().map(|field| part(rng, &field.data_type)).collect()),
        TypeKind::Int => Value::Int(rng.i64(0..domain) * stride),
        TypeKind::Boolean => Value::Bool(rng.bool()),
        _ => Value::text(format!("{}", rng.i64(0..domain)).repeat(7)),
    }
}

#[test]
fn collections_fold_at_once_as_in_pairs() {
    let array = |element| DataType::from(TypeKind::Array(Box::new(element)));
    let map = |key, value| DataType::from(TypeKind::Map(Box::new(atomic(key)), Box::new(value)));
    let table = || array(row_of(&[("k", "INT"), ("s", "BOOLEAN"), ("v", "STRING")]));
    let flags = || array(row_of(&[("k", "INT"), ("s", "BOOLEAN")]));
    let cases = [
        ("collect", array(atomic("INT"))),
        ("collect ignore-retract=true", array(atomic("STRING"))),
        ("collect distinct=true", array(atomic("INT"))),
        ("collect distinct=true ignore-retract=true", array(atomic("INT"))),
        ("collect distinct=true ignore-retract=true", array(atomic("STRING"))),
        ("collect distinct=true", flags()),
        ("collect distinct=true ignore-retract=true", array(atomic("BYTES"))),
        ("merge_map", map("INT", atomic("STRING"))),
        ("merge_map", map("BYTES", array(atomic("INT")))),
        ("merge_map_with_keytime", map("INT", row_of(&[("v", "INT"), ("t", "STRING")]))),
        ("nested_update", flags()),
        ("nested_update count-limit=9", flags()),
        ("nested_update nested-key=k", table()),
        ("nested_update nested-key=k,s count-limit=40 nested-key-null-strategy=ignore", table()),
        ("nested_update nested-key=v nested-sequence-field=s", table()),
        ("nested_partial_update nested-key=k", table()),
    ];
    for (seed, (words, data_type)) in seeds(12).flat_map(|seed| cases.iter().map(move |case| (seed, case))) {
        let rng = &mut Rng::with_seed(seed);
        let case = Case::new(words, data_type.clone(), pick(rng, &[Release::V1_4, Release::V2_1, Release::V2_1]));
        let sizes = (pick(rng, &[5, 14, 26, 50, 130]), pick(rng, &[1, 8, 16, 77_777]), pick(rng, &[2, 6, 12]));
        case.check(rng, 40, |rng| value(rng, data_type, sizes), &format!("{words}, seed {seed}"));
    }
}

#[test]
fn strings_join_at_once_as_in_pairs() {
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let words = format!("listagg distinct={} list-agg-delimiter={}", rng.bool(), pick(rng, &[",", "::", ":,", ""]));
        let case = Case::new(&words, atomic("STRING"), pick(rng, &[Release::V1_3, Release::V1_4, Release::V2_1]));
        let parts = ["a", "b", "c", " ", "\u{2003}", ",", ":", "::"];
        let text = |rng: &mut Rng| Value::text(String::from_iter((0..rng.u8(..4)).map(|_| pick(rng, &parts))));
        case.check(rng, 12, text, &format!("{words}, seed {seed}"));
    }
}

/// A Roaring bitmap of one container, which is near the sizes at which Java changes its kind.
fn bitmap(rng: &mut Rng, span: u16) -> Value {
    let (key, is_runs, step) = (rng.u16(..2), rng.bool(), pick(rng, &[3, 4, 7]));
    let starts = (0..span).step_by(step).filter(|_| rng.bool()).collect::<Vec<_>>();
    let runs: Vec<[u16; 2]> = starts.into_iter().chain([65_533]).map(|first| [first, rng.u16(..3)]).collect();
    let values: Vec<u16> = runs.iter().flat_map(|[first, more]| *first..=first + more).collect();
    let header = [key, values.len() as u16 - 1];
    let numbers = if is_runs {
        [&header[..], &[runs.len() as u16], runs.as_flattened()].concat()
    } else if values.len() > 4096 {
        let mut bits = [0; 4096];
        values.iter().for_each(|value| bits[usize::from(value / 16)] |= 1 << (value % 16));
        [&header[..], &[16, 0], &bits].concat()
    } else {
        [&header[..], &[16, 0], &values].concat()
    };
    let start: &[u8] = if is_runs { &[0x3b, 0x30, 0, 0, 1] } else { &[0x3a, 0x30, 0, 0, 1, 0, 0, 0] };
    Value::Bytes(start.iter().copied().chain(numbers.into_iter().flat_map(u16::to_le_bytes)).collect())
}

#[test]
fn sketches_unite_at_once_as_in_pairs() {
    for name in ["rbm32", "rbm64", "hll_sketch", "theta_sketch"] {
        let case = Case::new(name, atomic("BYTES"), Release::V2_1);
        let lines = include_str!("../../tests/merge/sketches.txt").lines().filter_map(|line| line.strip_prefix(name));
        let values: Vec<_> = lines.flat_map(str::split_whitespace).map(|text| BASE64_STANDARD.decode(text)).collect();
        let stored = |rng: &mut Rng| Value::Bytes(values[rng.usize(..values.len())].clone().unwrap());
        for seed in seeds(20) {
            case.check(&mut Rng::with_seed(seed), 7, stored, &format!("{name}, seed {seed}"));
        }
    }
    let case = Case::new("rbm32", atomic("BYTES"), Release::V2_1);
    for seed in seeds(100) {
        let span = if seed % 25 == 0 { 14_000 } else { [4, 9, 20, 600][seed as usize % 4] };
        case.check(&mut Rng::with_seed(seed), 6, |rng| bitmap(rng, span), &format!("seed {seed}"));
    }
}

#[test]
fn one_keys_state_is_charged_by_what_it_keeps() {
    let case = Case::new("collect distinct=true", TypeKind::Array(atomic("INT").into()).into(), Release::V2_1);
    let records = |spread: i64| {
        let record = |age: i64| (Op::Add, Value::List((0..50).map(|at| Value::Int(age * spread + at)).collect()));
        [(0..400).map(record).collect()]
    };
    let resources = Resources::new(64 << 10);
    assert_eq!(case.fold(&records(0), &resources).unwrap()[0].parts().len(), 50);
    assert_eq!(case.fold(&records(50), &resources).unwrap_err().kind(), paimon_scan_error::Kind::Memory);
    assert_eq!(resources.memory_used(), 0);
}
