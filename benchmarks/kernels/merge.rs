//! Times `MergePlan` on runs that are already decoded, so that only ordering, gathering and folding count. Throughput is
//! in stored records.
//!
//! Run it with `cargo bench --manifest-path benchmarks/kernels/Cargo.toml [-- NAME]`.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use fastrand::Rng;
use paimon_scan_error::Result;
use paimon_scan_merge::MergePlan;
use paimon_scan_resources::Resources;
use paimon_scan_table::{Batches, DataType, Field, Release, Schema, Source, TypeKind, Value, WindowCaps, special};

const KEYS: i64 = 200_000;
const VALUES: [(&str, &str); 6] =
    [("a", "BIGINT"), ("b", "DOUBLE"), ("c", "STRING"), ("d", "BIGINT"), ("e", "DOUBLE"), ("f", "STRING")];

struct Case {
    name: &'static str,
    key_type: &'static str,
    /// For each run, oldest first, the share of all keys that it holds.
    shares: &'static [f64],
    /// The share of values that are NULL.
    nulls: f64,
    options: &'static [(&'static str, &'static str)],
}

const OVERLAP: Case =
    Case { name: "integer-key/5-runs", key_type: "BIGINT", shares: &[0.5; 5], nulls: 0.0, options: &[] };
const BACKLOG: &[f64] = &[0.04; 60];

const CASES: [Case; 8] = [
    OVERLAP,
    Case { name: "integer-key/60-runs", shares: BACKLOG, ..OVERLAP },
    Case { name: "string-key/5-runs", key_type: "STRING", ..OVERLAP },
    Case { name: "string-key/60-runs", key_type: "STRING", shares: BACKLOG, ..OVERLAP },
    Case { name: "mostly-untouched", shares: &[1.0, 0.015, 0.015, 0.015], ..OVERLAP },
    Case { name: "partial-update/non-null", nulls: 0.5, options: &[("merge-engine", "partial-update")], ..OVERLAP },
    Case {
        name: "partial-update/sequence-groups",
        nulls: 0.5,
        options: &[
            ("merge-engine", "partial-update"),
            ("fields.a.sequence-group", "b,c"),
            ("fields.d.sequence-group", "e,f"),
        ],
        ..OVERLAP
    },
    Case {
        name: "aggregation",
        nulls: 0.1,
        options: &[
            ("merge-engine", "aggregation"),
            ("fields.a.aggregate-function", "sum"),
            ("fields.b.aggregate-function", "sum"),
            ("fields.d.aggregate-function", "max"),
            ("fields.e.aggregate-function", "min"),
        ],
        ..OVERLAP
    },
];

impl Case {
    fn schema(&self) -> Result<Schema> {
        let columns = (0..).zip([("key", self.key_type)].into_iter().chain(VALUES));
        let fields = columns.map(|(id, (name, text))| Ok(Field::new(id, name, DataType::parse_atomic(text)?)));
        Ok(Schema {
            id: 0,
            fields: fields.collect::<Result<_>>()?,
            partition_keys: Vec::new(),
            primary_keys: vec!["key".to_string()],
            options: self.options.iter().copied().collect(),
        })
    }

    fn value(&self, field: &Field, run: i64, key: i64, rng: &mut Rng) -> Value {
        match (field.id, &field.data_type.kind) {
            (special::SEQUENCE_NUMBER_ID, _) => Value::Int(run * KEYS + key),
            (special::VALUE_KIND_ID | special::LEVEL_ID, _) => Value::Int(0),
            (0, TypeKind::BigInt) => Value::Int(key),
            // Neighbours differ only in the last few of 56 bytes.
            (0, _) => Value::text(format!("tenant-{:013}/region-eu-west/order-{key:014}", key / 50_000)),
            _ if rng.f64() < self.nulls => Value::Null,
            (_, TypeKind::BigInt) => Value::Int(rng.i64(0..1 << 40)),
            (_, TypeKind::Double) => Value::Float(rng.f64()),
            _ => Value::text((0..rng.usize(4..40)).map(|_| rng.alphanumeric()).collect::<String>()),
        }
    }

    fn bench(&self, criterion: &mut Criterion) -> Result<()> {
        let (schema, rng) = (self.schema()?, &mut Rng::with_seed(1));
        let plan = MergePlan::new(&schema, Release::V2_1, &schema.fields, false, true)?;
        let (mut runs, mut records, mut stored) = (Vec::new(), 0, vec![false; KEYS as usize]);
        for (run, share) in (0..).zip(self.shares) {
            let keys: Vec<i64> = (0..KEYS).filter(|_| rng.f64() < *share).collect();
            keys.iter().for_each(|key| stored[*key as usize] = true);
            records += keys.len() as u64;
            let mut windows = Vec::new();
            for keys in keys.chunks(WindowCaps::default().rows) {
                let columns = plan.inputs().iter().map(|field| {
                    let values: Vec<Value> = keys.iter().map(|key| self.value(field, run, *key, rng)).collect();
                    Value::to_array(&values, &field.data_type.layout())
                });
                windows.push((keys.len(), columns.collect::<Result<Vec<_>>>()?));
            }
            runs.push(windows);
        }

        let rows = stored.iter().filter(|stored| **stored).count();
        let sources = || runs.iter().map(|run| Box::new(Batches::new(run.clone())) as Box<dyn Source>).collect();
        let checked = |runs| assert_eq!(merge(&plan, runs).expect(self.name), rows, "one row for each key");
        let mut group = criterion.benchmark_group("merge");
        group.throughput(Throughput::Elements(records)).sample_size(20);
        group.bench_function(self.name, |bencher| bencher.iter_batched(sources, checked, BatchSize::LargeInput));
        group.finish();
        Ok(())
    }
}

/// Asks for every column, since the merge computes none before that. Returns the number of rows.
fn merge(plan: &MergePlan, runs: Vec<Box<dyn Source>>) -> Result<usize> {
    let mut merged = plan.merge(runs, WindowCaps::default(), &Resources::new(usize::MAX))?;
    let mut total = 0;
    while let Some(rows) = merged.advance()? {
        for index in 0..plan.outputs().len() {
            black_box(merged.column(index)?);
        }
        total += rows;
    }
    Ok(total)
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    CASES.iter().try_for_each(|case| case.bench(&mut criterion))?;
    criterion.final_summary();
    Ok(())
}
