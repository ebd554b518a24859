//! Chain tables. A partition that the snapshot branch lacks is the merge of its nearest earlier snapshot partition with
//! the delta partitions after that one, up to and including itself.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::civil::DateTime;
use paimon_scan_error::{Error, Result};
use paimon_scan_expr::text;
use paimon_scan_table::split::{ChainFile, ChainSplit};
use paimon_scan_table::{BinaryRow, Field, Predicate, Schema, Split, Value};

use crate::gather::Bucket;
use crate::pack::Packer;
use crate::prune::Combination;
use crate::scan::Scan;
use crate::time_format::TimeFormat;
use crate::{Incremental, Selection, as_damage, partitions_of};

/// One logical partition, and the stored ones that make it.
struct Chain {
    partition: BinaryRow,
    snapshot: Option<BinaryRow>,
    deltas: Vec<BinaryRow>,
}

/// The splits of the partitions that pass the filter and are not `taken` by the table's own branch.
pub(crate) fn splits(snapshots: &Scan, deltas: &Scan, taken: &HashSet<BinaryRow>) -> Result<Vec<Split>> {
    if [snapshots, deltas].iter().any(|scan| matches!(scan.view.incremental, Some(Incremental::Diff { .. }))) {
        return Err(Error::unsupported("the diff of a chain table is not read"));
    }
    let chains = chains(snapshots, deltas, taken)?;
    let in_snapshots = buckets(snapshots, chains.iter().filter_map(|chain| chain.snapshot.clone()).collect())?;
    let in_deltas = buckets(deltas, chains.iter().flat_map(|chain| chain.deltas.clone()).collect())?;
    let (packer, mut splits) = (Packer::new(snapshots.branch)?, Vec::new());
    let is_cut = snapshots.branch.schema.options.chain_splits_by_key.get()?;
    for chain in chains {
        let base = chain.snapshot.iter().filter_map(|partition| in_snapshots.get(partition)).flatten();
        let changes = chain.deltas.iter().filter_map(|partition| in_deltas.get(partition)).flatten();
        let (mut by_bucket, mut total) = (BTreeMap::<i32, Vec<ChainFile>>::new(), None);
        for ((bucket, path), scan) in
            base.map(|bucket| (bucket, snapshots)).chain(changes.map(|bucket| (bucket, deltas)))
        {
            if *total.get_or_insert(bucket.total) != bucket.total {
                return Err(Error::invalid("the partitions of a chain have different numbers of buckets"));
            }
            by_bucket.entry(bucket.number).or_default().extend(bucket.files.iter().map(|file| ChainFile {
                file: (**file).clone(),
                bucket_path: path.clone(),
                branch: scan.branch.folder.branch.clone(),
            }));
        }
        for files in by_bucket.into_values() {
            let metas: Vec<_> = files.iter().map(|part| &part.file.meta).collect();
            for pack in if is_cut { packer.by_key(&metas)? } else { vec![(0..files.len()).collect()] } {
                let files = pack.into_iter().map(|file| files[file].clone()).collect();
                splits.push(Split::Chain(ChainSplit { partition: chain.partition.clone(), files }));
            }
        }
    }
    Ok(splits)
}

fn unfiltered(scan: &Scan) -> Selection {
    Selection { partition_filter: Predicate::TRUE, ..scan.selection.clone() }
}

fn buckets(scan: &Scan, partitions: HashSet<BinaryRow>) -> Result<HashMap<BinaryRow, Vec<(Bucket, String)>>> {
    let mut by_partition = HashMap::<_, Vec<_>>::new();
    if !partitions.is_empty() {
        let selection = Selection { only_partitions: Some(Arc::new(partitions)), ..unfiltered(scan) };
        for (bucket, path) in
            scan.gatherer(&selection, Combination::ByKeyOnly)?.gather(scan.view, |bucket, path| Ok((bucket, path)))?
        {
            by_partition.entry(bucket.partition.clone()).or_default().push((bucket, path));
        }
    }
    Ok(by_partition)
}

fn chains(snapshots: &Scan, deltas: &Scan, taken: &HashSet<BinaryRow>) -> Result<Vec<Chain>> {
    let schema = &snapshots.branch.schema;
    let fields = schema.partition_fields();
    let listed = |scan: &Scan| -> Result<BTreeMap<Vec<Value>, BinaryRow>> {
        let partitions = partitions_of(scan.branch, scan.view, &unfiltered(scan))?.into_iter();
        partitions.map(|row| Ok((row.values(&fields).map_err(as_damage)?, row))).collect()
    };
    let (full, changes) = (listed(snapshots)?, listed(deltas)?);
    // The last partition columns form the chain, and those before them say which chain.
    let chain_keys = schema.options.chain_partition_keys.len();
    let group = if chain_keys == 0 { 0 } else { fields.len().saturating_sub(chain_keys) };
    let is_wanted = |scan: &Scan, values: &[Value], row| {
        let fields = scan.branch.schema.partition_fields();
        !taken.contains(row) && paimon_scan_expr::matches_row(&scan.selection.partition_filter, &fields, values)
    };
    let mut chains = Vec::new();
    for (_, row) in full.iter().filter(|(values, row)| is_wanted(snapshots, values, row)) {
        chains.push(Chain { partition: row.clone(), snapshot: Some(row.clone()), deltas: Vec::new() });
    }
    let mut times = HashMap::new();
    let mut time_of = |values: &'_ Vec<Value>| -> Result<DateTime> {
        if let Some(time) = times.get(values) {
            return Ok(*time);
        }
        Ok(*times.entry(values.clone()).or_insert(time(schema, &fields[group..], &values[group..])?))
    };
    for (target, row) in
        changes.iter().filter(|(values, row)| !full.contains_key(*values) && is_wanted(deltas, values, row))
    {
        let is_in_group = |(values, _): &(&Vec<Value>, &BinaryRow)| values[..group] == target[..group];
        let anchor = full.range::<Vec<Value>, _>(..target).next_back().filter(is_in_group);
        let mut parts = Vec::new();
        for (values, delta) in changes.iter().filter(is_in_group) {
            // Paimon finds the anchor by value, and then steps through time.
            let is_part = match anchor {
                Some((anchor, _)) => time_of(anchor)? < time_of(values)? && time_of(values)? <= time_of(target)?,
                None => values <= target,
            };
            parts.extend(is_part.then(|| delta.clone()));
        }
        chains.push(Chain { partition: row.clone(), snapshot: anchor.map(|(_, row)| row.clone()), deltas: parts });
    }
    Ok(chains)
}

/// The time that a partition's chain columns spell.
fn time(schema: &Schema, fields: &[Field], values: &[Value]) -> Result<DateTime> {
    let (Some(mut spelt), Some(format)) =
        (schema.options.partition_time_pattern.clone(), &schema.options.partition_time_formatter)
    else {
        return Err(Error::invalid(
            "a chain table needs the options partition.timestamp-pattern and partition.timestamp-formatter",
        ));
    };
    let mut columns: Vec<_> = fields.iter().zip(values).collect();
    columns.sort_by_key(|(field, _)| std::cmp::Reverse(field.name.len()));
    let is_legacy = schema.options.legacy_partition_names.get()?;
    for (field, value) in columns {
        let part = match is_legacy {
            true => text::internal(value, &field.data_type)?,
            false => text::of(value, &field.data_type, &paimon_scan_expr::HostRules::default())?,
        };
        spelt = spelt.replace(&format!("${}", field.name), &part);
    }
    let time = TimeFormat::new(format)?.parse(&spelt);
    time.ok_or_else(|| Error::data(format!("the partition {spelt:?} of a chain is not a time in the format {format}")))
}
