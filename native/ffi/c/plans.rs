//! The entry points that plan a read. Each relies on the header's rules for pointers.

use std::ffi::{CString, c_char};
use std::sync::PoisonError;

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_query::{Query, QueryTable, Storage, TableRequest};
use paimon_scan_resources::Resources;
use paimon_scan_scan::{ScanOptions, StorageOptions};
use paimon_scan_table::descriptor::{from_json, parse_limited};
use serde_json::Value as Json;

use super::options::{self, PaimonScanOption, PaimonScanOptions};
use super::pointers::{out, text};
use super::scans::{PaimonScanHandle, PaimonScanSplit};
use super::status::{PaimonScanError, PaimonScanStatus, guard};
use crate::handles::{self, HeldPlan};

/// What a plan gives its workers. The pointers last until the plan is closed.
#[repr(C)]
pub struct PaimonScanPlanParts {
    /// JSON for `paimon_scan_parse`. It holds the table's schema, and no credential.
    pub descriptor: *const c_char,
    pub splits: *const PaimonScanSplit,
    pub split_count: usize,
    /// The snapshot that is read, or the end of an incremental range; -1 if there is none.
    pub snapshot_id: i64,
}

/// Opens a table and plans a read of it. `table` is its folder, or `database.table` if `settings_json` names a
/// warehouse or a REST catalog. `settings_json` also picks the snapshot, and `query_json` the columns and rows; each
/// may be NULL. See docs/embedding.md. Of `options`, planning uses the storage options, the host and `memoryBytes`.
///
/// The plan serves wherever a descriptor does. A scan that is opened from it starts with the plan's storage options,
/// and unless it has a host that gives credentials or reads, renews the catalog's tokens by itself. Pass the plan to
/// `paimon_scan_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_plan(
    table: *const c_char,
    settings_json: *const c_char,
    query_json: *const c_char,
    options: *const PaimonScanOptions,
    plan: *mut PaimonScanHandle,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        guard(error, || {
            let options = options::parse(options);
            let plan = out(plan, "plan")?.write(0);
            let (storage, options) = options?;
            if options.filter.is_some() {
                return Err(Error::invalid("a plan takes its filter from query_json, and not from options.json"));
            }
            let settings: TableRequest =
                from_json(&object(settings_json, "settings_json")?).within(|| "settings_json")?;
            let query: Query = from_json(&object(query_json, "query_json")?).within(|| "query_json")?;
            let resources = Resources::for_host(options.memory_bytes, options.memory_hook, options.query_id);
            let table = QueryTable::open(
                text(table, "table")?,
                &settings,
                Storage::of_host(&storage),
                resources,
                options.host,
            )?;
            let planned = table.plan(&query)?;
            planned.read.descriptor()?;
            *plan = handles::add_plan(planned);
            Ok(())
        })
    }
}

/// Gives a plan's descriptor and splits. With a `split_size` above 0, splits that store more bytes are cut into pieces.
/// A limit holds for each scan, so read the splits of a plan that has one in a single scan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_plan_parts(
    plan: PaimonScanHandle,
    split_size: usize,
    parts: *mut PaimonScanPlanParts,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        guard(error, || {
            let (parts, held) = (out(parts, "parts")?, handles::plan(plan)?);
            let plan = &held.plan;
            let pieces = (split_size > 0).then(|| plan.read.cut(&plan.splits, split_size)).transpose()?;
            let split = |bytes: &Vec<u8>| PaimonScanSplit { data: bytes.as_ptr(), size: bytes.len() };
            let splits: Vec<_> = pieces.as_ref().unwrap_or(&plan.splits).iter().map(split).collect();
            let descriptor = CString::new(plan.read.descriptor()?.bytes()).map_err(Error::internal)?;
            parts.write(PaimonScanPlanParts {
                descriptor: descriptor.as_ptr(),
                splits: splits.as_ptr(),
                split_count: splits.len(),
                snapshot_id: plan.snapshot.unwrap_or(-1),
            });
            keep(&held, (descriptor, pieces), splits);
            Ok(())
        })
    }
}

/// Gives the storage options, with their secrets, for workers in other processes. If the catalog vends tokens, they
/// hold one that is not about to expire, so call this when a task is handed out. They last until the plan is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_plan_storage(
    plan: PaimonScanHandle,
    storage: *mut *const PaimonScanOption,
    storage_count: *mut usize,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        guard(error, || {
            let (storage, count) = (out(storage, "storage")?, out(storage_count, "storage_count")?.write(0));
            let held = handles::plan(plan)?;
            let pair = |(key, value): (&str, &str)| CString::new(key).ok().zip(CString::new(value).ok());
            let texts: Option<Vec<_>> = held.plan.storage.with_token()?.iter().map(pair).collect();
            let texts = texts.ok_or_else(|| Error::invalid("a storage option holds a NUL character"))?;
            let options: Vec<_> = texts
                .iter()
                .map(|(key, value)| PaimonScanOption { key: key.as_ptr(), value: value.as_ptr() })
                .collect();
            storage.write(options.as_ptr());
            *count = options.len();
            keep(&held, texts, options);
            Ok(())
        })
    }
}

/// With a plan's storage options beneath the scan's own, and its tokens. Any other handle adds nothing.
pub(super) fn with_access(
    handle: PaimonScanHandle,
    (storage, options): (StorageOptions, ScanOptions),
) -> (StorageOptions, ScanOptions) {
    let Ok(held) = handles::plan(handle) else { return (storage, options) };
    let host = options.host.or_else(|| held.plan.storage.host());
    (held.plan.storage.options().overlaid(&storage), ScanOptions { host, ..options })
}

unsafe fn object(json: *const c_char, name: &str) -> Result<Json> {
    let json = if json.is_null() { "{}" } else { unsafe { text(json, name) }? };
    parse_limited(json.as_bytes()).within(|| name)
}

/// An array of C structs, and the memory that they point into. Moving it moves neither.
struct Lent<O, T> {
    _owner: O,
    _structs: Vec<T>,
}

// SAFETY: the structs only point at what the plan or the owner holds, and nothing here reads through them.
unsafe impl<O: Send, T> Send for Lent<O, T> {}

fn keep<T: 'static>(plan: &HeldPlan, owner: impl Send + 'static, structs: Vec<T>) {
    plan.lent.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(Lent { _owner: owner, _structs: structs }));
}
