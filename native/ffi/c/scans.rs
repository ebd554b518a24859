//! The entry points for descriptors and scans. Each relies on the header's rules for pointers.

use std::ffi::c_char;

use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_scan::Reader;
use paimon_scan_table::descriptor::parse_limited;
use serde_json::Value as Json;

use super::options::{self, PaimonScanOptions};
use super::plans;
use super::pointers::{items, out, text};
use super::status::{PaimonScanError, PaimonScanStatus, guard};
use crate::export::{self, Target};
use crate::handles;

/// Names a descriptor, a plan or a scan. It is never 0 and never reused, so using a closed one is
/// `PAIMON_SCAN_INVALID`.
pub type PaimonScanHandle = i64;

/// Paimon's bytes for a split: those of `SplitSerializer`, of `DataSplit.serialize`, or of a `DataSplit` that was
/// written to an `ObjectOutputStream`.
#[repr(C)]
pub struct PaimonScanSplit {
    pub data: *const u8,
    pub size: usize,
}

pub const PAIMON_SCAN_METRIC_NAME_SIZE: usize = 56;

#[repr(C)]
pub struct PaimonScanMetric {
    /// Such as `rows`, `bytesRead` or `peakMemoryBytes`.
    pub name: [c_char; PAIMON_SCAN_METRIC_NAME_SIZE],
    pub value: u64,
}

/// Parses a descriptor: a table, and what to read of it. See docs/descriptor.md. Parse it once, open it from any
/// number of threads, and pass it to `paimon_scan_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_parse(
    json: *const c_char,
    descriptor: *mut PaimonScanHandle,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        guard(error, || {
            let descriptor = out(descriptor, "descriptor")?.write(0);
            *descriptor = handles::add_descriptor(Reader::new(text(json, "json")?.as_bytes())?);
            Ok(())
        })
    }
}

/// The capability check: `PAIMON_SCAN_OK` if the split can be read, and `PAIMON_SCAN_UNSUPPORTED`, with the reason, if
/// not. It reads no data file, only stored schemas that the descriptor lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_check(
    descriptor: PaimonScanHandle,
    split: PaimonScanSplit,
    options: *const PaimonScanOptions,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        guard(error, || {
            let (storage, mut options) = plans::with_access(descriptor, options::parse(options)?);
            options.dump_folder = None;
            handles::descriptor(descriptor)?.open(&[split.bytes()?], &storage, options).map(drop)
        })
    }
}

/// Checks every split, and opens a scan that reads them in order, as one stream. The scan may outlive the descriptor.
/// Pass it to `paimon_scan_close`, or to `paimon_scan_export_stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_open(
    descriptor: PaimonScanHandle,
    splits: *const PaimonScanSplit,
    split_count: usize,
    options: *const PaimonScanOptions,
    scan: *mut PaimonScanHandle,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe { guard(error, || open(descriptor, || handles::descriptor(descriptor), splits, split_count, options, scan)) }
}

/// Opens a scan of one split with no descriptor: `table_path` is the table's folder, and `schema_json` the text of its
/// `schema-N` file. `query_json` is NULL, or an object with a descriptor's other keys, such as `columns`, `timeZone`
/// and `paimonVersion`. For many splits, `paimon_scan_parse` and `paimon_scan_open` do less work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_open_table(
    table_path: *const c_char,
    schema_json: *const c_char,
    query_json: *const c_char,
    split: PaimonScanSplit,
    options: *const PaimonScanOptions,
    scan: *mut PaimonScanHandle,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        let reader = || {
            let query = if query_json.is_null() { "{}" } else { text(query_json, "query_json")? };
            table_reader(text(table_path, "table_path")?, text(schema_json, "schema_json")?, query)
        };
        guard(error, || open(0, reader, &split, 1, options, scan))
    }
}

/// Gives the type of every batch of a descriptor or a scan, as a struct. The caller releases it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_export_schema(
    descriptor_or_scan: PaimonScanHandle,
    schema: *mut FFI_ArrowSchema,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe { guard(error, || export_schema(descriptor_or_scan, schema)) }
}

/// Decodes the next batch on this thread, as a struct array. The caller releases it, and may keep it after the scan is
/// closed. At the end, and on failure, `batch->release` is NULL. A scan that fails frees what it holds and reports the
/// same failure from then on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_next(
    scan: PaimonScanHandle,
    batch: *mut FFI_ArrowArray,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe { guard(error, || next(scan, batch)) }
}

/// Adds a filter, in the descriptor's JSON, to an open scan. It is a hint: later batches may leave out rows that fail it.
/// Any thread may call this, and it does not wait for a running `paimon_scan_next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_add_filter_hint(
    scan: PaimonScanHandle,
    json: *const c_char,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe { guard(error, || handles::add_filter_hint(scan, text(json, "json")?.as_bytes())) }
}

/// Makes a running or later `paimon_scan_next` fail with `PAIMON_SCAN_CANCELLED`. It does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_cancel(scan: PaimonScanHandle, error: *mut PaimonScanError) -> PaimonScanStatus {
    unsafe { guard(error, || handles::resources(scan).map(|resources| resources.cancel())) }
}

/// Gives what the scan has done so far: at most `capacity` metrics, and in `count` how many there are. Later versions
/// may have more, in another order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_metrics(
    scan: PaimonScanHandle,
    metrics: *mut PaimonScanMetric,
    capacity: usize,
    count: *mut usize,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe {
        guard(error, || {
            let count = out(count, "count")?.write(0);
            let all = handles::resources(scan)?.metrics();
            for (index, &(name, value)) in all.iter().take(capacity).enumerate() {
                let metric = PaimonScanMetric { name: [0; PAIMON_SCAN_METRIC_NAME_SIZE], value };
                let letters = &mut out(metrics.wrapping_add(index), "metrics")?.write(metric).name;
                letters.iter_mut().zip(name.bytes().take(PAIMON_SCAN_METRIC_NAME_SIZE - 1)).for_each(|(to, byte)| {
                    *to = byte as c_char;
                });
            }
            *count = all.len();
            Ok(())
        })
    }
}

/// Frees a descriptor, a plan or a scan. A `paimon_scan_next` that is running on another thread is cancelled and
/// waited for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_close(
    descriptor_or_scan: PaimonScanHandle,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    unsafe { guard(error, || handles::close(descriptor_or_scan)) }
}

impl PaimonScanSplit {
    unsafe fn bytes(&self) -> Result<&[u8]> {
        unsafe { items(self.data, self.size, "a split's data") }
    }
}

/// If `handle` is a plan, it gives the defaults for storage.
unsafe fn open(
    handle: PaimonScanHandle,
    reader: impl FnOnce() -> Result<Reader>,
    splits: *const PaimonScanSplit,
    split_count: usize,
    options: *const PaimonScanOptions,
    scan: *mut PaimonScanHandle,
) -> Result<()> {
    unsafe {
        let options = options::parse(options);
        let scan = out(scan, "scan")?.write(0);
        let ((storage, options), reader) = (plans::with_access(handle, options?), reader()?);
        let splits = items(splits, split_count, "splits")?.iter().map(|split| split.bytes());
        let splits = splits.collect::<Result<Vec<_>>>()?;
        *scan = handles::add_scan(reader.schema(), reader.open(&splits, &storage, options)?);
        Ok(())
    }
}

fn table_reader(path: &str, schema: &str, query: &str) -> Result<Reader> {
    let schema = parse_limited(schema.as_bytes()).within(|| "schema_json")?;
    let Json::Object(mut descriptor) = parse_limited(query.as_bytes()).within(|| "query_json")? else {
        return Err(Error::invalid("query_json is not an object"));
    };
    descriptor.entry("version").or_insert(1.into());
    for (key, value) in [("location", path.into()), ("schema", schema)] {
        if descriptor.insert(key.to_owned(), value).is_some() {
            return Err(Error::invalid(format!("query_json has \"{key}\", which another argument gives")));
        }
    }
    Reader::new(Json::Object(descriptor).to_string().as_bytes())
}

pub(super) unsafe fn export_schema(id: PaimonScanHandle, schema: *mut FFI_ArrowSchema) -> Result<()> {
    unsafe {
        out(schema, "schema")?.write(FFI_ArrowSchema::empty());
        export::schema(&*handles::schema(id)?, Target::new(schema.expose_provenance() as i64)?)
    }
}

pub(super) unsafe fn next(scan: PaimonScanHandle, array: *mut FFI_ArrowArray) -> Result<()> {
    let target = unsafe {
        out(array, "batch")?.write(FFI_ArrowArray::empty());
        Target::new(array.expose_provenance() as i64)?
    };
    handles::with_next_batch(scan, |batch| Ok(batch.map(|batch| export::batch(batch, target)))).map(drop)
}
