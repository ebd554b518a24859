//! Errors as C sees them, and the one guard around every entry point.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use paimon_scan_error::{Error, Kind, Result};

/// The outcome of a call. Treat a value that you do not know as a failure.
pub type PaimonScanStatus = i32;

pub const PAIMON_SCAN_OK: PaimonScanStatus = 0;
/// An argument is malformed, or a handle is closed.
pub const PAIMON_SCAN_INVALID: PaimonScanStatus = 1;
/// Well-formed, but not something this library reads exactly. Use another reader.
pub const PAIMON_SCAN_UNSUPPORTED: PaimonScanStatus = 2;
/// A file does not exist.
pub const PAIMON_SCAN_NOT_FOUND: PaimonScanStatus = 3;
/// The store refused the credentials.
pub const PAIMON_SCAN_DENIED: PaimonScanStatus = 4;
/// The store failed in another way.
pub const PAIMON_SCAN_IO: PaimonScanStatus = 5;
/// A file is truncated or damaged.
pub const PAIMON_SCAN_CORRUPT: PaimonScanStatus = 6;
/// Stored values break a rule of the table, or do not fit the type asked for.
pub const PAIMON_SCAN_DATA: PaimonScanStatus = 7;
/// The scan's budget, the cap on the process or the host refused memory.
pub const PAIMON_SCAN_MEMORY: PaimonScanStatus = 8;
pub const PAIMON_SCAN_CANCELLED: PaimonScanStatus = 9;
/// A fault of the library's.
pub const PAIMON_SCAN_INTERNAL: PaimonScanStatus = 10;

pub const PAIMON_SCAN_MESSAGE_SIZE: usize = 4096;

/// Why a call failed. It lives where the caller puts it, so there is nothing to free.
#[repr(C)]
pub struct PaimonScanError {
    /// Names the table, the file and the cause, and never a secret. A message that does not fit loses its middle.
    pub message: [c_char; PAIMON_SCAN_MESSAGE_SIZE],
}

const KINDS: [Kind; 10] = [
    Kind::Invalid,
    Kind::Unsupported,
    Kind::NotFound,
    Kind::Denied,
    Kind::Io,
    Kind::Corrupt,
    Kind::Data,
    Kind::Memory,
    Kind::Cancelled,
    Kind::Internal,
];

pub(super) fn status(kind: Kind) -> PaimonScanStatus {
    match kind {
        Kind::Invalid => PAIMON_SCAN_INVALID,
        Kind::Unsupported => PAIMON_SCAN_UNSUPPORTED,
        Kind::NotFound => PAIMON_SCAN_NOT_FOUND,
        Kind::Denied => PAIMON_SCAN_DENIED,
        Kind::Io => PAIMON_SCAN_IO,
        Kind::Corrupt => PAIMON_SCAN_CORRUPT,
        Kind::Data => PAIMON_SCAN_DATA,
        Kind::Memory => PAIMON_SCAN_MEMORY,
        Kind::Cancelled => PAIMON_SCAN_CANCELLED,
        Kind::Internal => PAIMON_SCAN_INTERNAL,
    }
}

impl PaimonScanError {
    pub(super) fn empty() -> Self {
        Self { message: [0; PAIMON_SCAN_MESSAGE_SIZE] }
    }

    pub(super) fn of(error: &Error) -> Self {
        let mut text = error.to_string().replace('\0', "\\0");
        if text.len() >= PAIMON_SCAN_MESSAGE_SIZE {
            // The table is named first, and the cause last.
            let kept = PAIMON_SCAN_MESSAGE_SIZE / 2 - 8;
            text.replace_range(text.floor_char_boundary(kept)..text.ceil_char_boundary(text.len() - kept), " ... ");
        }
        let mut this = Self::empty();
        this.message.iter_mut().zip(text.bytes()).for_each(|(to, byte)| *to = byte as c_char);
        this
    }
}

/// Runs `body`, and makes an error of a panic.
pub(super) fn catch(body: impl FnOnce() -> Result<()>) -> Result<()> {
    let logged = AssertUnwindSafe(|| {
        crate::log::install();
        body()
    });
    catch_unwind(logged).unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic)))
}

/// # Safety
/// `message` must be null or valid for a write.
pub(super) unsafe fn guard(message: *mut PaimonScanError, body: impl FnOnce() -> Result<()>) -> PaimonScanStatus {
    let Err(error) = catch(body) else { return PAIMON_SCAN_OK };
    if !message.is_null() {
        // SAFETY: the caller's promise.
        unsafe { message.write(PaimonScanError::of(&error)) }
    }
    status(error.kind())
}

/// Calls one of the host's callbacks, and makes an error of its failure.
pub(super) fn ask(name: &str, callback: impl FnOnce(*mut PaimonScanError) -> PaimonScanStatus) -> Result<()> {
    let mut error = PaimonScanError::empty();
    let answer = callback(&raw mut error);
    if answer == PAIMON_SCAN_OK {
        return Ok(());
    }
    let bytes: Vec<u8> = error.message.iter().map(|byte| byte.to_ne_bytes()[0]).take_while(|&byte| byte != 0).collect();
    let cause = if bytes.is_empty() { format!("status {answer}") } else { String::from_utf8_lossy(&bytes).into() };
    // Hosts take UNSUPPORTED for a refusal before any row, which a failed callback is not.
    let kind = KINDS.into_iter().find(|&kind| status(kind) == answer && kind != Kind::Unsupported);
    Err(Error::new(kind.unwrap_or(Kind::Io), format!("the host's {name} failed: {cause}")))
}
