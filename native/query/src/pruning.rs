//! The part of a descriptor's filter by which the planner may leave out files.

use paimon_scan_table::descriptor::{Condition, Operator};
use paimon_scan_table::{Descriptor, Field, Predicate, SystemTable};

/// The conjuncts that test only the table's own columns, and whether those are all.
pub(crate) fn filter(descriptor: &Descriptor) -> (Predicate, bool) {
    // The columns of `$binlog` are arrays of the table's, and one of its rows may stand for two.
    if descriptor.system_table == Some(SystemTable::Binlog) {
        return (Predicate::TRUE, false);
    }
    let Some((filter, _)) = &descriptor.filter else { return (Predicate::TRUE, true) };
    let schema = &descriptor.branch.schema;
    let in_nanos: Vec<Field> = schema.fields.iter().map(|field| schema.in_nanos(field)).collect();
    let bind = |part: &&Condition| {
        let declared = part.bind(&schema.fields, &descriptor.columns).ok()?;
        // A literal with more digits than its column matches no bound or bucket, yet a file may hold it.
        let exact = part.bind(&in_nanos, &descriptor.columns).ok()?;
        let count = |predicate: &Predicate| predicate.leaves().iter().map(|leaf| leaf.literals.len()).sum::<usize>();
        (count(&declared) == count(&exact)).then_some(declared)
    };
    let conjuncts = conjuncts(filter);
    let bound: Vec<Predicate> = conjuncts.iter().filter_map(bind).collect();
    let is_whole = bound.len() == conjuncts.len();
    (Predicate::all(bound), is_whole)
}

fn conjuncts(filter: &Condition) -> Vec<&Condition> {
    match filter.args.as_deref().filter(|_| filter.op == Operator::And) {
        Some(parts) => parts.iter().flat_map(conjuncts).collect(),
        None => vec![filter],
    }
}
