//! A scan as an `ArrowArrayStream`. Arrow's own exporter would give every failure the same number.

use std::ffi::{c_char, c_int};
use std::ptr::null;

use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow::ffi_stream::FFI_ArrowArrayStream;
use paimon_scan_error::{Kind, Result};

use super::pointers::out;
use super::scans::{PaimonScanHandle, export_schema, next};
use super::status::{PaimonScanError, PaimonScanStatus, catch, guard};
use crate::handles;

const ENOENT: c_int = 2;
const EIO: c_int = 5;
const ENOMEM: c_int = 12;
const EACCES: c_int = 13;
const EINVAL: c_int = 22;
const ECANCELED: c_int = if cfg!(target_os = "macos") { 89 } else { 125 };

struct State {
    scan: PaimonScanHandle,
    last_error: Option<PaimonScanError>,
}

/// Wraps a scan in a stream, whose `release` closes it. Until then the handle still serves `paimon_scan_cancel` and
/// `paimon_scan_metrics`. The stream fails with `EINVAL`, `ENOENT`, `EACCES`, `ENOMEM`, `ECANCELED` or `EIO`; after
/// that, `paimon_scan_next` gives the exact status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_export_stream(
    scan: PaimonScanHandle,
    stream: *mut FFI_ArrowArrayStream,
    error: *mut PaimonScanError,
) -> PaimonScanStatus {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard(error, || {
            let stream = out(stream, "stream")?.write(FFI_ArrowArrayStream::empty());
            handles::resources(scan)?;
            stream.private_data = Box::into_raw(Box::new(State { scan, last_error: None })).cast();
            stream.get_schema = Some(get_schema);
            stream.get_next = Some(get_next);
            stream.get_last_error = Some(get_last_error);
            stream.release = Some(release);
            Ok(())
        })
    }
}

/// `None` once the stream is released. Arrow's rules are that a stream is used by one thread at a time.
unsafe fn state<'a>(stream: *mut FFI_ArrowArrayStream) -> Option<&'a mut State> {
    unsafe { stream.as_ref().filter(|stream| stream.release.is_some())?.private_data.cast::<State>().as_mut() }
}

unsafe fn call(stream: *mut FFI_ArrowArrayStream, body: impl FnOnce(PaimonScanHandle) -> Result<()>) -> c_int {
    let Some(state) = (unsafe { state(stream) }) else { return EINVAL };
    let Err(error) = catch(|| body(state.scan)) else { return 0 };
    state.last_error = Some(PaimonScanError::of(&error));
    match error.kind() {
        Kind::Invalid | Kind::Unsupported | Kind::Data => EINVAL,
        Kind::NotFound => ENOENT,
        Kind::Denied => EACCES,
        Kind::Memory => ENOMEM,
        Kind::Cancelled => ECANCELED,
        Kind::Io | Kind::Corrupt | Kind::Internal => EIO,
    }
}

unsafe extern "C" fn get_schema(stream: *mut FFI_ArrowArrayStream, schema: *mut FFI_ArrowSchema) -> c_int {
    unsafe { call(stream, |scan| export_schema(scan, schema)) }
}

unsafe extern "C" fn get_next(stream: *mut FFI_ArrowArrayStream, batch: *mut FFI_ArrowArray) -> c_int {
    unsafe { call(stream, |scan| next(scan, batch)) }
}

unsafe extern "C" fn get_last_error(stream: *mut FFI_ArrowArrayStream) -> *const c_char {
    unsafe { state(stream) }.and_then(|state| state.last_error.as_ref()).map_or(null(), |error| error.message.as_ptr())
}

unsafe extern "C" fn release(stream: *mut FFI_ArrowArrayStream) {
    let Some(state) = (unsafe { state(stream) }) else { return };
    // The host may have closed the scan by its handle.
    catch(|| handles::close(state.scan)).ok();
    // SAFETY: the state came from a box, and the stream is marked as released, so that nothing reads it again.
    unsafe {
        drop(Box::from_raw((*stream).private_data.cast::<State>()));
        (*stream).release = None;
    }
}
