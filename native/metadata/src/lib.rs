//! The system tables that describe a table, such as `$snapshots` and `$files`, with Paimon Java's exact text.
//!
//! A worker calls [`check`] and [`read`] with a descriptor and a metadata split, which fixes all that it may see;
//! `docs/system-tables.md` gives its JSON. [`plan`] makes that split where there is no catalog. `kinds.rs` lists the
//! tables.

mod commits;
mod files;
mod java_text;
mod kinds;
mod listing;
mod manifests;
mod partitions;
mod planning;
mod read;
mod rows;
mod schemas;
mod split;
mod stats_text;

use std::sync::Arc;

use kinds::Kind;
use paimon_scan_error::{Error, Result};
use paimon_scan_expr::HostRules;
use paimon_scan_io::FileIo;
use paimon_scan_plan::{Folder, OpenBranch, OpenTable};
use paimon_scan_table::{Descriptor, Field, Release, Source, Split, SystemTable};
use read::{Read, Scan};
use split::MetadataSplit;

/// The columns of a metadata table; `None` if the release lacks it.
pub fn fields(table: SystemTable, release: Release) -> Option<Vec<Field>> {
    Kind::of(table)?.fields(release)
}

/// The one split of a metadata table. It goes with [`OpenTable::descriptor`] and the name in `systemTable`.
pub fn plan(table: &OpenTable, name: SystemTable) -> Result<Split> {
    planning::split(table, known(name, Release::default())?.0)
}

/// Says, with no I/O, whether the split can be read.
pub fn check(descriptor: &Descriptor, split_json: &[u8]) -> Result<()> {
    bind(descriptor, split_json).map(drop)
}

/// The rows, with all of [`fields`].
pub fn read(descriptor: &Descriptor, split_json: &[u8], io: &FileIo) -> Result<Box<dyn Source>> {
    let (kind, fields, split) = bind(descriptor, split_json)?;
    let folder = Folder::new(io, &descriptor.location, descriptor.branch.id.clone());
    check_same_table(&folder, &split)?;
    let branch = Arc::new(OpenBranch::new(folder, descriptor.branch.schema.clone(), &descriptor.zone));
    let rules = HostRules { zone: descriptor.zone.clone(), release: descriptor.release, ..HostRules::default() };
    (kind.read)(Read { fields, branch, split: Arc::new(split), rules })
}

/// Schemas and tags are found by id and name, which a table that was created again gives out again.
fn check_same_table(folder: &Folder, split: &MetadataSplit) -> Result<()> {
    match split.schema_time {
        Some(planned) if planned != planning::schema_time(folder, split.schema_id)? => Err(Error::new(
            paimon_scan_error::Kind::NotFound,
            "the table was dropped or replaced after the read was planned; plan it again",
        )),
        _ => Ok(()),
    }
}

fn bind(descriptor: &Descriptor, split_json: &[u8]) -> Result<(&'static Kind, Vec<Field>, MetadataSplit)> {
    let name = descriptor.system_table;
    let name = name.ok_or_else(|| Error::invalid("a metadata split needs a descriptor with a \"systemTable\""))?;
    let (kind, fields) = known(name, descriptor.release)?;
    let split = MetadataSplit::parse(split_json, kind.needs)?;
    split.check_published(&descriptor.branch.id)?;
    Ok((kind, fields, split))
}

fn known(name: SystemTable, release: Release) -> Result<(&'static Kind, Vec<Field>)> {
    let found = Kind::of(name).and_then(|kind| Some((kind, kind.fields(release)?)));
    found.ok_or_else(|| Error::unsupported(format!("Paimon {release} has no metadata table {name}")))
}
