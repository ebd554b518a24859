//! The descriptors, plans and scans that hosts hold, by id. Ids are never reused, so a stale one is an error and no crash.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_query::Plan;
use paimon_scan_resources::Resources;
use paimon_scan_scan::{LateFilters, Reader, Scan};

static OBJECTS: Mutex<BTreeMap<i64, Object>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
enum Object {
    Descriptor(Reader),
    /// It serves as a descriptor too.
    Plan(Arc<HeldPlan>),
    Scan(Arc<OpenScan>),
}

pub struct HeldPlan {
    pub plan: Plan,
    /// What the host has been given pointers into.
    pub lent: Mutex<Vec<Box<dyn Send>>>,
}

struct OpenScan {
    schema: SchemaRef,
    /// Outside the lock, so that another thread can cancel a running call.
    resources: Resources,
    late_filters: LateFilters,
    /// A failure replaces the scan, which frees its memory and files and keeps it from going on past lost rows.
    state: Mutex<Result<Scan>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn insert(object: Object) -> i64 {
    static NEXT_ID: AtomicI64 = AtomicI64::new(1);
    let id = NEXT_ID.fetch_add(1, Relaxed);
    lock(&OBJECTS).insert(id, object);
    id
}

fn get(id: i64) -> Option<Object> {
    lock(&OBJECTS).get(&id).cloned()
}

fn closed(what: &str) -> Error {
    Error::invalid(format!("the {what} is closed"))
}

pub fn add_descriptor(reader: Reader) -> i64 {
    insert(Object::Descriptor(reader))
}

pub fn add_plan(plan: Plan) -> i64 {
    insert(Object::Plan(Arc::new(HeldPlan { plan, lent: Mutex::default() })))
}

pub fn add_scan(schema: SchemaRef, scan: Scan) -> i64 {
    let resources = scan.resources().clone();
    let (late_filters, state) = (scan.late_filters().clone(), Mutex::new(Ok(scan)));
    let id = insert(Object::Scan(Arc::new(OpenScan { schema, resources: resources.clone(), late_filters, state })));
    tracing::debug!(query = resources.query_id(), "scan {id} opened");
    id
}

pub fn descriptor(id: i64) -> Result<Reader> {
    match get(id) {
        Some(Object::Descriptor(reader)) => Ok(reader),
        Some(Object::Plan(held)) => Ok(held.plan.read.reader().clone()),
        _ => Err(closed("descriptor")),
    }
}

pub fn plan(id: i64) -> Result<Arc<HeldPlan>> {
    match get(id) {
        Some(Object::Plan(held)) => Ok(held),
        _ => Err(closed("plan")),
    }
}

fn scan(id: i64) -> Result<Arc<OpenScan>> {
    match get(id) {
        Some(Object::Scan(scan)) => Ok(scan),
        _ => Err(closed("scan")),
    }
}

pub fn schema(id: i64) -> Result<SchemaRef> {
    match get(id).ok_or_else(|| closed("descriptor or scan"))? {
        Object::Descriptor(reader) => Ok(reader.schema()),
        Object::Plan(held) => Ok(held.plan.read.schema()),
        Object::Scan(scan) => Ok(scan.schema.clone()),
    }
}

pub fn resources(id: i64) -> Result<Resources> {
    Ok(scan(id)?.resources.clone())
}

pub fn add_filter_hint(id: i64, json: &[u8]) -> Result<()> {
    scan(id)?.late_filters.add(json)
}

/// Hands the scan's next batch to `deliver`. If that fails the batch is lost, so the scan fails with it.
pub fn with_next_batch<T>(id: i64, deliver: impl FnOnce(Option<RecordBatch>) -> Result<T>) -> Result<T> {
    let open = scan(id)?;
    let mut state = lock(&open.state);
    let scan = state.as_mut().map_err(|error| error.clone())?;
    let step = AssertUnwindSafe(|| open.resources.check_cancelled().and_then(|()| deliver(scan.next_batch()?)));
    let result = catch_unwind(step).unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic)));
    if let Err(error) = &result {
        tracing::debug!(query = open.resources.query_id(), "scan {id} failed: {error}");
        *state = Err(error.clone());
    }
    result
}

/// A call that is running on a scan is cancelled and waited for, so that all is freed when this returns.
pub fn close(id: i64) -> Result<()> {
    let object = lock(&OBJECTS).remove(&id).ok_or_else(|| closed("descriptor or scan"))?;
    if let Object::Scan(open) = object {
        open.resources.cancel();
        *lock(&open.state) = Err(closed("scan"));
        tracing::debug!(query = open.resources.query_id(), "scan {id} closed: {:?}", open.resources.metrics());
        crate::trim::after_close();
    }
    Ok(())
}

pub fn count() -> usize {
    lock(&OBJECTS).len()
}
