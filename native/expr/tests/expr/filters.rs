use fastrand::Rng;
use paimon_scan_expr::{
    Bounds, Evaluator, affordable, file_may_match, for_pruning, for_stored, matches_row, may_match,
};
use paimon_scan_table::literal::Literal;
use paimon_scan_table::predicate::{ColumnRef, Leaf, Op};
use paimon_scan_table::split::{FileMeta, FileStats, Stats};
use paimon_scan_table::{Batches, BinaryRow, Field, Predicate, Schema, Source, TypeKind, Value, special};

use crate::{type_of, value};

const OPS: [Op; 14] = {
    use Op::*;
    [
        In,
        Lt,
        Le,
        Gt,
        Ge,
        IsNull,
        IsNan,
        StartsWith,
        EndsWith,
        Contains,
        Like,
        ArrayContains,
        ArrayContainsAll,
        ArraysOverlap,
    ]
};

fn leaf(field: &Field, op: Op, literal: &str) -> Predicate {
    let literals = (op != Op::IsNull).then(|| Literal::Exact(value(literal, &field.data_type)));
    Predicate::leaf(ColumnRef::top_level(field), op, literals.into_iter().collect()).unwrap()
}

fn random_value(random: &mut Rng, kind: &TypeKind) -> Value {
    match kind {
        _ if random.u8(..8) == 0 => Value::Null,
        TypeKind::Boolean => Value::Bool(random.bool()),
        TypeKind::Decimal { .. } => Value::Wide(random.i128(-3..3) << 70),
        TypeKind::BigInt => Value::Int([i64::MIN, -1, 0, 1, 9, i64::MAX][random.usize(..6)]),
        TypeKind::Array(element) => {
            Value::List((0..random.u8(..4)).map(|_| random_value(random, &element.kind)).collect())
        }
        kind if kind.is_float() => Value::Float([-1.5, -0.0, 0.0, 2.0, f64::INFINITY, f64::NAN][random.usize(..6)]),
        kind if kind.is_string() => {
            let pieces = ["a", "é", "%", "_", "\0", "aaaaaaaaaaaa"];
            Value::text((0..random.u8(..4)).map(|_| pieces[random.usize(..6)]).collect::<String>())
        }
        _ => Value::Int(random.i64(-4..4)),
    }
}

fn random_predicate(random: &mut Rng, field: &Field, depth: u8) -> Predicate {
    let column = ColumnRef::top_level(field);
    let predicate = loop {
        if depth > 0 && random.bool() {
            break Predicate::Or((0..random.u8(..4)).map(|_| random_predicate(random, field, depth - 1)).collect());
        }
        let op = OPS[random.usize(..OPS.len())];
        let Ok(data_type) = column.literal_type(op) else { continue };
        let literals = (0..random.u8(..5)).map(|_| Literal::Exact(random_value(random, &data_type.kind))).collect();
        if let Ok(leaf) = Predicate::leaf(column.clone(), op, literals) {
            break leaf;
        }
    };
    if random.bool() { predicate.negate() } else { predicate }
}

#[test]
fn kernels_and_pruning_agree_with_single_rows() {
    let scalars = ["BOOLEAN", "TINYINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(38, 0)", "STRING", "STRING"];
    let mut pruned = 0;
    for seed in 0..5000 {
        let random = &mut Rng::with_seed(seed);
        let scalar = type_of(scalars[random.usize(..scalars.len())]);
        let fields = [Field::new(3, "c", if seed % 5 == 0 { TypeKind::Array(scalar.into()).into() } else { scalar })];
        let (data_type, rows) = (&fields[0].data_type, [1, 2, 3, 70][random.usize(..4)]);
        let values: Vec<Value> = (0..=rows).map(|_| random_value(random, &data_type.kind)).collect();
        let mut source =
            Batches::new([(rows, vec![Value::to_array(&values, &data_type.layout()).unwrap().slice(1, rows)])]);
        source.advance().unwrap();
        let (values, predicate) = (&values[1..], random_predicate(random, &fields[0], 2));
        let expected: Vec<bool> = values.chunks(1).map(|row| matches_row(&predicate, &fields, row)).collect();
        let selected = Evaluator::new(&predicate, &fields).unwrap().select(rows, &mut source).unwrap();
        assert_eq!(selected.iter().collect::<Vec<_>>(), expected, "seed {seed}");

        let ordinary = values.iter().filter(|v| !v.is_null() && !v.as_float().is_some_and(f64::is_nan));
        let mut end = |end: Option<&Value>| end.filter(|_| random.u8(..4) > 0).cloned().unwrap_or(Value::Null);
        let bounds = Bounds {
            min: end(ordinary.clone().min()),
            max: end(ordinary.max()),
            null_count: Some(values.iter().filter(|value| value.is_null()).count() as u64),
            rows: rows as u64,
            may_hold_nan: true,
        };
        if !may_match(&predicate, &mut |_| Some(bounds.clone())) {
            assert!(!expected.contains(&true), "seed {seed}");
            pruned += 1;
        }
    }
    assert!(pruned > 500, "{pruned}");
}

fn equals(field: &Field, value: Value) -> Predicate {
    Predicate::Leaf(Leaf::among(ColumnRef::top_level(field), vec![value]))
}

#[test]
fn chains_of_equalities_keep_their_meaning_as_lists_and_sets() {
    let scalars = ["BOOLEAN", "TINYINT", "BIGINT", "FLOAT", "DECIMAL(38, 0)", "STRING"];
    let (mut passed, mut failed) = (0, 0);
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let fields: Vec<Field> = (0..3).map(|id| Field::new(id, "c", type_of(scalars[random.usize(..6)]))).collect();
        let (width, odd_share) = (random.usize(1..=3), [0, 0, 5, 50][random.usize(..4)]);
        let branches = (0..[3, 12, 80][random.usize(..3)]).map(|_| {
            let mut chosen: Vec<&Field> = fields.iter().take(width).collect();
            if random.u8(..100) < odd_share {
                chosen = (0..random.u8(1..4)).map(|_| &fields[random.usize(..3)]).collect();
            }
            random.shuffle(&mut chosen);
            let mut tests = Vec::from_iter(chosen.iter().map(|f| equals(f, random_value(random, &f.data_type.kind))));
            if random.u8(..100) < odd_share {
                tests.push(random_predicate(random, &fields[0], 1));
            }
            if tests.len() == 1 { tests.remove(0) } else { Predicate::And(tests) }
        });
        let branches: Vec<Predicate> = branches.collect();
        let rows: Vec<Vec<Value>> =
            (0..70).map(|_| fields.iter().map(|field| random_value(random, &field.data_type.kind)).collect()).collect();
        let column = |at: usize| Value::to_array(rows.iter().map(|row| &row[at]), &fields[at].data_type.layout());
        let mut source = Batches::new([(rows.len(), (0..3).map(|at| column(at).unwrap()).collect())]);
        source.advance().unwrap();

        let (written, joined) = (Predicate::Or(branches.clone()), Predicate::any(branches.clone()));
        let negated = Predicate::all(branches.into_iter().map(Predicate::negate));
        let forms = [(written.clone(), joined.clone()), (written.clone().negate(), joined.negate())];
        for (written, joined) in forms.into_iter().chain([(written.negate(), negated)]) {
            let expected: Vec<bool> = rows.iter().map(|row| matches_row(&written, &fields, row)).collect();
            // The second time, the lists have been prepared before.
            for _ in 0..2 {
                let selected = Evaluator::new(&joined, &fields).unwrap().select(rows.len(), &mut source).unwrap();
                assert_eq!(selected.iter().collect::<Vec<_>>(), expected, "seed {seed}");
            }
            let weaker = [for_pruning(&joined), affordable(joined, 20)];
            for (row, _) in rows.iter().zip(&expected).filter(|(_, passes)| **passes) {
                assert!(weaker.iter().all(|weaker| matches_row(weaker, &fields, row)), "seed {seed}");
            }
            expected.iter().for_each(|passes| *if *passes { &mut passed } else { &mut failed } += 1);
        }
    }
    assert!(passed > 10_000 && failed > 10_000, "{passed} and {failed}");
}

#[test]
fn long_chains_of_equalities_are_cheap_and_others_are_not() {
    let fields = [0, 1].map(|id| Field::new(id, "c", TypeKind::BigInt));
    let chain = |branch: &dyn Fn(i64) -> Predicate| Predicate::any((0..1000).map(branch));
    let pairs = chain(&|n| Predicate::all(fields.iter().map(|field| equals(field, Value::Int(n)))));
    let mixed = chain(&|n| equals(&fields[n as usize % 2], Value::Int(n)));
    assert_eq!([&for_pruning(&pairs), &mixed].map(|predicate| predicate.leaves().len()), [2, 2]);
    assert_eq!(affordable(pairs.clone(), 20), pairs);
    let bounds = chain(&|n| leaf(&fields[0], Op::Lt, &n.to_string()));
    assert_eq!(for_pruning(&bounds), bounds);
    assert_eq!(affordable(Predicate::all([bounds, mixed.clone()]), 20), mixed);
}

#[test]
fn a_list_is_prepared_once_for_all_its_rewritten_copies() {
    let field = |text| [Field::new(0, "c", type_of(text))];
    let list = Predicate::any((0..100).map(|n| equals(&field("BIGINT")[0], Value::Int(3 * n))));
    let copy = for_stored(&for_pruning(&list).restricted_to(|_| true), &field("INT"));
    Evaluator::new(&copy, &field("INT")).unwrap();
    assert_eq!(list.leaves()[0].literals.prepared(|| "again"), None);
}

#[test]
fn like_counts_characters_and_honours_escapes() {
    let fields = [Field::new(0, "s", TypeKind::STRING)];
    for (pattern, text, expected) in [
        ("50\\%", "50%", true),
        ("50\\%", "50\\x", false),
        ("_b", "éb", true),
        ("__b", "éb", false),
        ("a%a", "a", false),
        ("%_a%b_", "aa\nbbé", true),
        ("%", "", true),
        ("", "a", false),
    ] {
        assert_eq!(
            matches_row(&leaf(&fields[0], Op::Like, pattern), &fields, &[Value::text(text)]),
            expected,
            "{pattern}"
        );
    }
    assert!(Evaluator::new(&leaf(&fields[0], Op::Like, "a\\b"), &fields).is_err());
}

#[test]
fn only_casts_that_keep_meaning_are_pushed_to_old_files() {
    let field = |text| Field::new(0, "c", type_of(text));
    for (stored, read, op, pushed) in [
        ("INT", "BIGINT", Op::Lt, true),
        ("BIGINT", "INT", Op::Lt, false),
        ("INT", "STRING", Op::In, false),
        ("STRING", "VARCHAR(2)", Op::In, false),
        ("INT", "STRING", Op::IsNull, true),
        ("INT", "DECIMAL(2, 0)", Op::IsNull, false),
    ] {
        assert_eq!(!for_stored(&leaf(&field(read), op, "1"), &[field(stored)]).is_true(), pushed, "{stored} to {read}");
    }
    assert_eq!(for_stored(&leaf(&field("INT"), Op::In, "1"), &[]), Predicate::FALSE);
    assert!(for_stored(&leaf(&field("INT"), Op::IsNull, ""), &[]).is_true());
    assert!(for_stored(&leaf(&special::row_id(), Op::In, "1"), &[]).is_true());
}

#[test]
fn file_statistics_follow_their_column_list_and_their_format() {
    let fields = vec![Field::new(0, "a", TypeKind::Double), Field::new(1, "b", TypeKind::Double)];
    let schema = Schema { id: 0, fields, partition_keys: vec![], primary_keys: vec![], options: Default::default() };
    let row = |value: f64| BinaryRow::new(1, &[[0; 8], value.to_le_bytes()].concat()).unwrap();
    for (name, column, op, expected) in [
        ("f.parquet", 1, Op::In, false),
        ("f.parquet", 0, Op::In, true),
        ("f.parquet", 1, Op::Gt, true),
        ("f.orc", 1, Op::In, true),
    ] {
        let file = FileMeta {
            name: name.to_owned(),
            row_count: 5,
            stats: FileStats::new(Stats::default(), Stats { min: row(1.0), max: row(2.0), null_counts: vec![Some(0)] }),
            value_stats_columns: Some(vec!["b".to_owned()]),
            ..FileMeta::default()
        };
        assert_eq!(file_may_match(&leaf(&schema.fields[column], op, "3"), &file, &schema), expected, "{name} {op:?}");
    }
}
