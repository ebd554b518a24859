//! Writes schemas and batches to a host's structs of the Arrow C data interface.

use arrow::array::{Array, RecordBatch, StructArray};
use arrow::datatypes::Schema;
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use paimon_scan_error::{Error, Result};

/// A host's struct that is to be filled.
pub struct Target<T>(*mut T);

impl<T> Target<T> {
    /// # Safety
    /// Unless it is null or misaligned, `address` must be valid for a write of `T` while the target lives.
    pub unsafe fn new(address: i64) -> Result<Self> {
        let pointer = std::ptr::with_exposed_provenance_mut::<T>(address as usize);
        if pointer.is_null() || !pointer.is_aligned() {
            return Err(Error::invalid(format!("{address:#x} is not the address of an Arrow C struct")));
        }
        Ok(Self(pointer))
    }

    /// The host owns `value` from here on. What the struct held before is not released.
    fn fill(self, value: T) {
        // SAFETY: promised to `new`.
        unsafe { self.0.write(value) }
    }
}

pub fn schema(schema: &Schema, target: Target<FFI_ArrowSchema>) -> Result<()> {
    let refusal = |error| Error::unsupported(format!("the Arrow C data interface cannot hold the schema: {error}"));
    target.fill(FFI_ArrowSchema::try_from(schema).map_err(refusal)?);
    Ok(())
}

pub fn batch(batch: RecordBatch, target: Target<FFI_ArrowArray>) {
    target.fill(FFI_ArrowArray::new(&StructArray::from(batch).into_data()));
}

/// Frees what the struct holds, and leaves `released` in its place.
///
/// # Safety
/// The struct must be filled, or be released already.
pub unsafe fn release<T>(target: Target<T>, released: T) {
    // SAFETY: promised by the caller.
    drop(unsafe { target.0.replace(released) });
}
