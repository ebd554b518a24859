//! The entry points that concern the whole process. None of them can fail.

use std::ffi::{CString, c_char, c_void};

use crate::{handles, log};

/// The severity of a log event.
pub type PaimonScanLevel = u8;

pub const PAIMON_SCAN_LOG_ERROR: PaimonScanLevel = 1;
pub const PAIMON_SCAN_LOG_WARN: PaimonScanLevel = 2;
pub const PAIMON_SCAN_LOG_INFO: PaimonScanLevel = 3;
pub const PAIMON_SCAN_LOG_DEBUG: PaimonScanLevel = 4;
pub const PAIMON_SCAN_LOG_TRACE: PaimonScanLevel = 5;

/// Takes one event, on any thread, also on several at once. It must not throw, or call the library.
pub type PaimonScanLogger =
    Option<unsafe extern "C" fn(context: *mut c_void, level: PaimonScanLevel, message: *const c_char)>;

/// The version of the library that is loaded, as a static string. `PAIMON_SCAN_VERSION` is the header's.
#[unsafe(no_mangle)]
pub extern "C" fn paimon_scan_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Sends events of `level` and those more severe to `logger`; NULL, the default, sends none. Once this returns, the
/// logger before it is not called again. Logging through the Java facade is not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn paimon_scan_set_logger(
    level: PaimonScanLevel,
    logger: PaimonScanLogger,
    context: *mut c_void,
) {
    const LEVELS: [PaimonScanLevel; 5] = [
        PAIMON_SCAN_LOG_ERROR,
        PAIMON_SCAN_LOG_WARN,
        PAIMON_SCAN_LOG_INFO,
        PAIMON_SCAN_LOG_DEBUG,
        PAIMON_SCAN_LOG_TRACE,
    ];
    log::install();
    let context = context.expose_provenance();
    let listener = logger.map(|logger| -> log::Listener {
        Box::new(move |rank, text| {
            let text = CString::new(text.replace('\0', "\\0")).unwrap_or_default();
            // SAFETY: the host's promise for its logger.
            unsafe { logger(std::ptr::with_exposed_provenance_mut(context), LEVELS[usize::from(rank)], text.as_ptr()) }
        })
    });
    log::listen(level, listener);
}

/// Caps what all the scans of the process hold together; 0 lifts the cap. Running scans keep what they hold.
#[unsafe(no_mangle)]
pub extern "C" fn paimon_scan_set_memory_limit(bytes: usize) {
    paimon_scan_scan::set_process_memory_limit(Some(bytes).filter(|&bytes| bytes > 0));
}

/// What all the scans of the process hold. Batches that the host holds are not counted.
#[unsafe(no_mangle)]
pub extern "C" fn paimon_scan_memory_used() -> usize {
    paimon_scan_scan::process_memory_used()
}

/// How many descriptors and scans are open in the process, the Java facade's included.
#[unsafe(no_mangle)]
pub extern "C" fn paimon_scan_open_handles() -> usize {
    handles::count()
}
