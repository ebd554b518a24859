//! `explain`: what a read would do, without reading a data file.

use indicatif::BinaryBytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_expr::{HostRules, partition_path};
use paimon_scan_merge::MergePlan;
use paimon_scan_query::Plan;
use paimon_scan_scan::ScanOptions;
use paimon_scan_table::descriptor::Filter;
use paimon_scan_table::split::{DataFile, FileMeta};
use paimon_scan_table::{BinaryRow, Descriptor, Field, Schema, Split};

use crate::args::QueryArgs;
use crate::failure::Outcome;
use crate::job::Job;
use crate::terminal::{aligned, counted, print};

pub fn explain(query: &QueryArgs) -> Outcome {
    let Job { plan, is_saved, .. } = Job::new(&query.rows, query.of_columns())?;
    let descriptor = Descriptor::new(plan.read.description().clone())?;

    let header = ["split", "partition", "bucket", "files", "size", "stored rows", "runs", "read"];
    let (mut rows, mut refusals) = (vec![header.map(str::to_owned)], Vec::new());
    let (mut files, mut size, mut merges) = (0, 0, false);
    for (number, bytes) in (1..).zip(&plan.splits) {
        let split = Split::decode(bytes).ok();
        let mut facts = split.as_ref().map(|split| Facts::of(split, &descriptor)).unwrap_or_default();
        if let Err(reason) = plan.read.open(std::slice::from_ref(bytes), &plan.storage, ScanOptions::default()) {
            refusals.push(format!("Split {number} is unreadable: {reason}"));
            facts.method = "UNREADABLE".to_owned();
        }
        merges |= facts.runs > Some(1);
        let sum = |of: fn(&FileMeta) -> u64| facts.files.iter().map(|f| of(&f.meta)).fold(0, u64::saturating_add);
        let own_size = sum(|file| file.size);
        (files, size) = (files + facts.files.len() as u64, own_size.saturating_add(size));
        rows.push([
            number.to_string(),
            facts.partition.and_then(|row| partition(row, &descriptor).ok()).unwrap_or_else(|| "-".to_owned()),
            or_dash(facts.bucket),
            facts.files.len().to_string(),
            BinaryBytes(own_size).to_string(),
            sum(|file| file.row_count).to_string(),
            or_dash(facts.runs),
            facts.method,
        ]);
    }

    let system_table = descriptor.system_table.map(|table| table.to_string()).unwrap_or_default();
    let mut summary = vec![
        ("Table:", format!("{}{system_table}", descriptor.location)),
        ("Branch:", descriptor.branch.id.name().to_owned()),
    ];
    summary.extend(planning(&plan).into_iter().filter(|_| !is_saved));
    summary.extend(skipping(&descriptor).filter(|_| merges).map(|text| ("In merges:", text)));
    let splits = counted(plan.splits.len() as u64, "split");
    summary.push(("Reads:", format!("{splits}, {}, {}", counted(files, "data file"), BinaryBytes(size))));
    let summary = aligned(summary.into_iter().map(|(label, text)| [label.to_owned(), text]));
    let sections = [summary, if plan.splits.is_empty() { Vec::new() } else { aligned(rows) }, refusals.clone()];
    print(sections.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&String::new()))?;
    if refusals.is_empty() {
        return Ok(());
    }
    Err(Error::unsupported(format!("{} of {splits} cannot be read", refusals.len())).into())
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

fn planning(Plan { snapshot, counts, .. }: &Plan) -> [(&'static str, String); 2] {
    let pruned = [
        (counts.manifests_pruned, format!("{} of {}", counts.manifests_pruned, counted(counts.manifests, "manifest"))),
        (counts.files_pruned_by_partition, counted(counts.files_pruned_by_partition, "file") + " by partition"),
        (counts.files_pruned_by_bucket, counted(counts.files_pruned_by_bucket, "file") + " by bucket"),
        (counts.files_pruned_by_statistics, counted(counts.files_pruned_by_statistics, "file") + " by statistics"),
        (counts.splits_pruned_by_limit, counted(counts.splits_pruned_by_limit, "split") + " by the limit"),
    ];
    let pruned: Vec<String> = pruned.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text).collect();
    [
        ("Snapshot:", snapshot.map_or_else(|| "none".to_owned(), |id| id.to_string())),
        ("Pruned:", if pruned.is_empty() { "nothing".to_owned() } else { pruned.join(", ") }),
    ]
}

/// What the filter lets a merge of several runs skip; `None` if there is no filter on the table's columns.
fn skipping(descriptor: &Descriptor) -> Option<String> {
    let schema = &descriptor.branch.schema;
    let filter = Filter::bind(descriptor.filter.as_ref()?, &schema.fields, &descriptor.columns).ok()?.predicate;
    let plan = MergePlan::new(schema, descriptor.release, &schema.fields, false, true).ok()?;
    let witness = plan.witness(&filter);
    let is_tested = |field: &&Field| witness.leaves().iter().any(|leaf| leaf.column.path[0] == field.id);
    let names: Vec<&str> = schema.fields.iter().filter(is_tested).map(|field| field.name.as_str()).collect();
    Some(match names.join(", ") {
        none if none.is_empty() => "the filter skips no key, since only a merged row can be tested".to_owned(),
        names => format!("keys are skipped by {names}"),
    })
}

fn partition(row: &BinaryRow, descriptor: &Descriptor) -> Result<String> {
    let rules = HostRules { zone: descriptor.zone.clone(), release: descriptor.release, ..HostRules::default() };
    Ok(partition_path(&descriptor.branch.schema, row, &rules)?.trim_end_matches('/').to_owned())
}

#[derive(Default)]
struct Facts<'a> {
    partition: Option<&'a BinaryRow>,
    bucket: Option<i32>,
    files: Vec<&'a DataFile>,
    /// The most sorted runs that are merged at once.
    runs: Option<usize>,
    method: String,
}

impl<'a> Facts<'a> {
    fn of(split: &'a Split, descriptor: &Descriptor) -> Self {
        let schema = &descriptor.branch.schema;
        let noted = |inner, note: &str| {
            let facts = Self::of(inner, descriptor);
            Self { method: facts.method + note, ..facts }
        };
        let (partition, bucket, files, method): (_, _, Vec<_>, _) = match split {
            Split::Fallback { inner, is_fallback } => {
                return noted(inner, if *is_fallback { ", from another branch" } else { "" });
            }
            Split::Authorized { inner, .. } => return noted(inner, ", under access rules"),
            Split::Piece { inner, piece } => {
                return noted(inner, if piece.is_by_keys { ", a range of keys" } else { ", a range of rows" });
            }
            Split::Metadata(_) => return Self { method: "metadata".to_owned(), ..Self::default() },
            Split::Chain(chain) => (&chain.partition, None, chain.files.iter().map(|f| &f.file).collect(), MERGE),
            Split::Incremental(diff) => {
                (&diff.partition, Some(diff.bucket), diff.before.iter().chain(&diff.after).collect(), "difference")
            }
            Split::Data(data) | Split::Indexed { data, .. } | Split::IndexQuery(data) => {
                let method = match (data.before.is_empty(), data.is_streaming, data.raw_convertible) {
                    (false, ..) => "difference",
                    (_, true, _) => "changes",
                    (.., false) if schema.has_primary_key() => MERGE,
                    (.., false) if schema.options.data_evolution.get() == Ok(true) => "zip of columns",
                    _ => "raw",
                };
                (&data.partition, Some(data.bucket), data.before.iter().chain(&data.files).collect(), method)
            }
        };
        let vectors = if files.iter().any(|file| file.deletion.is_some()) { ", with deletion vectors" } else { "" };
        Self {
            partition: Some(partition).filter(|row| row.arity() > 0),
            bucket,
            runs: (method == MERGE).then(|| most_runs(&files, schema, descriptor).ok()).flatten(),
            files,
            method: format!("{method}{vectors}"),
        }
    }
}

const MERGE: &str = "merge";

fn most_runs(files: &[&DataFile], schema: &Schema, descriptor: &Descriptor) -> Result<usize> {
    let files: Vec<&FileMeta> = files.iter().map(|file| &file.meta).collect();
    let sections = MergePlan::new(schema, descriptor.release, &[], false, true)?.sections(&files)?;
    Ok(sections.iter().map(Vec::len).max().unwrap_or(0))
}
