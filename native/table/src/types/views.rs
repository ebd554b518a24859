//! String arrays whose views are known to be valid. Arrow's check reads every value, which costs as much as decoding it.

use arrow::array::BinaryViewArray;
use arrow::buffer::{Buffer, NullBuffer, ScalarBuffer};

/// Builds with debug assertions, as tests are, do check.
///
/// # Safety
///
/// Each view is well formed, and a long one lies inside the buffer that it names. `nulls` has a bit for each.
#[expect(unsafe_code)]
pub unsafe fn trusted_views(
    views: ScalarBuffer<u128>,
    buffers: Vec<Buffer>,
    nulls: Option<NullBuffer>,
) -> BinaryViewArray {
    if cfg!(debug_assertions) {
        return BinaryViewArray::new(views, buffers, nulls);
    }
    // SAFETY: the caller vouches for all that `new` checks.
    unsafe { BinaryViewArray::new_unchecked(views, buffers, nulls) }
}
