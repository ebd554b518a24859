//! Values in the PLAIN encoding.
#![expect(unsafe_code)]

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float32Array, Float64Array, Int32Array, Int64Array};
use arrow::buffer::{Buffer, NullBuffer};
use arrow::datatypes::ArrowNativeType;
use paimon_scan_table::types::trusted_views;

/// A decoded value: a number, or the view of a byte array.
pub trait Plain: ArrowNativeType {
    /// Whether values point into their page, which must then outlive them.
    const BORROWS: bool = false;

    /// Appends `count` values from `page[*offset..]`, which will be buffer `buffer` of the array. `None` if the page
    /// ends first, and `offset` then stays.
    fn read(page: &[u8], offset: &mut usize, count: usize, buffer: u32, out: &mut Vec<Self>) -> Option<()>;

    /// # Safety
    ///
    /// Each value is the default, or `read` made it. `buffers` are the pages that `read` was given, each at the index
    /// that it was told, and `nulls` has a bit for each value.
    unsafe fn array(values: Vec<Self>, nulls: Option<NullBuffer>, buffers: Vec<Buffer>) -> ArrayRef;
}

macro_rules! numbers {
    ($($number:ty => $array:ty),*) => {$(
        impl Plain for $number {
            fn read(page: &[u8], offset: &mut usize, count: usize, _: u32, out: &mut Vec<Self>) -> Option<()> {
                let values = page.get(*offset..)?.as_chunks().0.get(..count)?;
                out.extend(values.iter().map(|bytes| Self::from_le_bytes(*bytes)));
                *offset += size_of_val(values);
                Some(())
            }

            unsafe fn array(values: Vec<Self>, nulls: Option<NullBuffer>, _: Vec<Buffer>) -> ArrayRef {
                Arc::new(<$array>::new(values.into(), nulls))
            }
        }
    )*};
}

numbers!(i32 => Int32Array, i64 => Int64Array, f32 => Float32Array, f64 => Float64Array);

/// The longest value that a view holds itself.
const INLINE: usize = 12;

/// By length, the bits of a short value's view that are not padding.
const KEPT: [u128; INLINE + 1] = {
    let (mut masks, mut length) = ([0; INLINE + 1], 0);
    while length <= INLINE {
        masks[length] = u128::MAX >> (8 * (INLINE - length));
        length += 1;
    }
    masks
};

impl Plain for u128 {
    const BORROWS: bool = true;

    /// A stored value is its length, then its bytes, and so is the start of a view: one load gives most of it.
    fn read(page: &[u8], offset: &mut usize, count: usize, buffer: u32, out: &mut Vec<Self>) -> Option<()> {
        let mut at = *offset;
        (count <= page.len() / 4 && u32::try_from(page.len()).is_ok()).then_some(())?;
        out.extend((0..count).map(|_| {
            let rest = page.get(at..).unwrap_or_default();
            let stored = rest.first_chunk().map_or_else(|| padded(rest), |bytes| u128::from_le_bytes(*bytes));
            let (start, length) = (at + 4, stored as u32 as usize);
            at = start + length;
            let short = stored & KEPT[length.min(INLINE)];
            let place = u64::from(buffer) | (start as u64) << 32;
            u128::from(short as u64)
                | u128::from(select_unpredictable(length <= INLINE, (short >> 64) as u64, place)) << 64
        }));
        (at <= page.len()).then(|| *offset = at)
    }

    unsafe fn array(values: Vec<Self>, nulls: Option<NullBuffer>, buffers: Vec<Buffer>) -> ArrayRef {
        // SAFETY: a view is zero, or `read` made it from the buffer that it names and found that it ends inside it.
        Arc::new(unsafe { trusted_views(values.into(), buffers, nulls) })
    }
}

#[cold]
fn padded(last_bytes: &[u8]) -> u128 {
    last_bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte))
}

#[cfg(test)]
mod tests {
    use arrow::array::AsArray;

    use super::*;

    #[test]
    fn views_are_valid_and_a_cut_page_is_refused() {
        let values: Vec<Vec<u8>> = [20, 0, 1, 11, 12, 13, 3].map(|length| (1..=length).collect()).into();
        let page: Vec<u8> = values.iter().flat_map(|v| [&(v.len() as u32).to_le_bytes()[..], v].concat()).collect();
        let mut views = Vec::new();
        u128::read(&page, &mut 0, values.len(), 0, &mut views).unwrap();
        // SAFETY: `read` was given this page as buffer 0.
        let array = unsafe { u128::array(views, None, vec![page.as_slice().into()]) };
        array.to_data().validate_full().unwrap();
        assert_eq!(array.as_binary_view().iter().flatten().collect::<Vec<_>>(), values);
        assert!(
            (0..page.len()).all(|cut| u128::read(&page[..cut], &mut 0, values.len(), 0, &mut Vec::new()).is_none())
        );
    }
}
