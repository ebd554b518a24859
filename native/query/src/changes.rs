//! Reads that return the changes of a primary-key table. Some of those rows are deletes, so each must carry its kind.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::descriptor::Document;
use paimon_scan_table::options::Commits;
use paimon_scan_table::{Descriptor, Split, SystemTable, special};
use serde_json::json;

/// By its options, so that an empty range has the same columns as any other, or else by a host's splits.
pub(crate) fn are_read(descriptor: &Descriptor, splits: &[Vec<u8>]) -> bool {
    use Commits as C;
    let schema = &descriptor.branch.schema;
    let by_options =
        matches!(schema.options.commits(), Ok(C::LatestDelta | C::Between(..) | C::BetweenTimes(..) | C::ToAutoTag(_)));
    let by_splits = || splits.iter().any(|bytes| Split::decode(bytes).is_ok_and(|split| is_of_changes(&split)));
    schema.has_primary_key() && !descriptor.output.row_kind && (by_options || by_splits())
}

fn is_of_changes(split: &Split) -> bool {
    match split {
        Split::Data(data) => data.is_streaming || !data.before.is_empty(),
        Split::Incremental(_) => true,
        Split::Authorized { inner, .. } | Split::Fallback { inner, .. } | Split::Piece { inner, .. } => {
            is_of_changes(inner)
        }
        _ => false,
    }
}

/// Turns to the table's `$audit_log`, which has the kinds, and in a diff also the deletes.
pub(crate) fn read_the_log(description: &mut Document, descriptor: &Descriptor) -> Result<()> {
    let name = special::row_kind().name;
    if descriptor.branch.schema.field(&name).is_some() {
        return Err(Error::unsupported(format!(
            "the kinds of changes go into a column {name:?}, and the table has one of its own; turn row kinds off"
        )));
    }
    description.system_table = Some(SystemTable::AuditLog.name().into());
    Ok(())
}

/// Puts the kind before columns that were named without it.
pub(crate) fn keep_the_kind(description: &mut Document) {
    let kind = json!(special::row_kind().name);
    if let Some(columns) = description.columns.as_mut().filter(|named| !named.is_empty() && !named.contains(&kind)) {
        columns.insert(0, kind);
    }
}
