//! Reads a caller's pointers. What can be checked is an error; the rest is the caller's promise, as the header says.
//!
//! Every function here is safe to call if its pointer is null, misaligned, or valid for the lifetime it returns.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use paimon_scan_error::{Error, Result};

/// A larger `struct_size` is one that was never set.
const MOST_STRUCT_BYTES: usize = 4096;

fn check<T>(pointer: *const T, name: &str) -> Result<()> {
    match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => Err(Error::invalid(format!("{name} is NULL"))),
        (_, false) => Err(Error::invalid(format!("{name} is misaligned"))),
        _ => Ok(()),
    }
}

/// A place for a result. What it held is not dropped.
pub(super) unsafe fn out<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: the caller's promise.
    check(pointer, name).map(|()| unsafe { &mut *pointer.cast() })
}

pub(super) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Error::invalid(format!("{name} cannot have a length of {count}")));
    }
    // SAFETY: the caller's promise.
    check(pointer, name).map(|()| unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    check(pointer, name)?;
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Error::invalid(format!("{name} is not UTF-8")))
}

pub(super) fn c_string(path: &str) -> Result<CString> {
    CString::new(path).map_err(|_| Error::invalid("a path holds a NUL character"))
}

/// Copies a struct that starts with its own size, from a caller whose header may be older or newer than ours. Fields
/// that it lacks are zero, as are all if it is null. Fields that we lack must be zero, since they could change rows.
///
/// Any bytes must be a valid `T`, short of the pointers in it.
pub(super) unsafe fn sized<T>(pointer: *const T, name: &str) -> Result<T> {
    let mut copy = MaybeUninit::<T>::zeroed();
    if !pointer.is_null() {
        check(pointer, name)?;
        // SAFETY: the caller's promise.
        let size = unsafe { pointer.cast::<usize>().read() };
        if size == 0 || size > MOST_STRUCT_BYTES || !size.is_multiple_of(align_of::<T>()) {
            return Err(Error::invalid(format!("{name}.struct_size is {size}; set it to sizeof({name})")));
        }
        // SAFETY: the caller's struct has this size.
        let bytes = unsafe { items(pointer.cast::<u8>(), size, name) }?;
        let (known, newer) = bytes.split_at(size.min(size_of::<T>()));
        if newer.iter().any(|&byte| byte != 0) {
            let version = env!("CARGO_PKG_VERSION");
            return Err(Error::unsupported(format!("{name} sets a field that version {version} lacks; upgrade it")));
        }
        // SAFETY: `known` is no longer than `T`.
        unsafe { copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len()) }
    }
    // SAFETY: any bytes are a `T`.
    Ok(unsafe { copy.assume_init() })
}
