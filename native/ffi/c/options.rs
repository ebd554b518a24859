//! What a C host sets for one scan.

use std::ffi::c_char;

use paimon_scan_error::Result;
use paimon_scan_scan::{ScanOptions, StorageOptions};

use super::host::{Callbacks, PaimonScanHost};
use super::pointers::{items, sized, text};

/// A storage option under Paimon's or Hadoop's name, such as `s3.endpoint`. One with a NULL value is not set.
#[repr(C)]
pub struct PaimonScanOption {
    pub key: *const c_char,
    pub value: *const c_char,
}

/// The settings of one scan. Zero it, set `struct_size`, then set what you need. NULL stands for the defaults.
#[repr(C)]
pub struct PaimonScanOptions {
    /// `sizeof(PaimonScanOptions)`.
    pub struct_size: usize,
    /// Endpoints and credentials.
    pub storage: *const PaimonScanOption,
    pub storage_count: usize,
    /// NULL, or a JSON object with keys such as `filter`, `memoryBytes` and `batchRows`. See docs/descriptor.md.
    pub json: *const c_char,
    /// NULL, or the host's credentials, file system and memory accounting.
    pub host: *const PaimonScanHost,
}

/// Call this before anything else can fail: from here on, the host's `drop` is sure to be called.
pub(super) unsafe fn parse(options: *const PaimonScanOptions) -> Result<(StorageOptions, ScanOptions)> {
    // SAFETY: the header's rules for pointers.
    unsafe {
        let options = sized(options, "PaimonScanOptions")?;
        let callbacks = Callbacks::new(sized(options.host, "PaimonScanHost")?)?;
        let json = if options.json.is_null() { "{}" } else { text(options.json, "options.json")? };
        let scan = callbacks.join(ScanOptions::parse(json.as_bytes())?);
        Ok((storage(options.storage, options.storage_count)?, scan))
    }
}

pub(super) unsafe fn storage(options: *const PaimonScanOption, count: usize) -> Result<StorageOptions> {
    // SAFETY: the header's rules for pointers.
    unsafe {
        let set = items(options, count, "the array of storage options")?.iter().filter(|it| !it.value.is_null());
        set.map(|option| {
            let key = text(option.key, "a storage option's key")?;
            Ok((key.to_owned(), text(option.value, &format!("the value of {key}"))?.to_owned()))
        })
        .collect()
    }
}
