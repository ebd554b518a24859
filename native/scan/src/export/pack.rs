//! Copies the values of views end to end. This is the only copy that a string undergoes after decompression.
//!
//! A call to copy each value's own length costs more than the copy. So every value of an array is copied at one fixed
//! width, which is a few vector moves, and the next value overwrites the excess.

use std::hint::select_unpredictable;

use arrow::array::{Array, BinaryViewArray};
use arrow::buffer::{Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow::datatypes::ToByteSlice;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::trusted_views;

/// A view holds a value of up to this many bytes itself, after its length.
const INLINE: usize = 12;
const WIDEST: usize = 128;

/// The views, with those of NULL rows emptied.
fn cleared(array: &BinaryViewArray) -> ScalarBuffer<u128> {
    let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) else { return array.views().clone() };
    let (bits, offset) = (nulls.validity(), nulls.offset());
    let keep = |row: usize| 0u128.wrapping_sub((bits[(offset + row) / 8] >> ((offset + row) % 8) & 1).into());
    array.views().iter().enumerate().map(|(row, view)| view & keep(row)).collect()
}

/// The same values with no copy, for a host that takes views.
pub(super) fn shared(array: &BinaryViewArray, nulls: Option<NullBuffer>) -> BinaryViewArray {
    #[expect(unsafe_code)]
    // SAFETY: each view is empty, or a valid one of the array whose buffers it keeps.
    unsafe {
        trusted_views(cleared(array), array.data_buffers().to_vec(), nulls)
    }
}

pub(super) fn pack(array: &BinaryViewArray) -> Result<(OffsetBuffer<i32>, Buffer)> {
    let views: &[u128] = &cleared(array);
    let (mut total, mut longest) = (0u64, 0);
    let mut offsets = Vec::with_capacity(views.len() + 1);
    offsets.push(0);
    offsets.extend(views.iter().map(|&view| {
        (total, longest) = (total + u64::from(view as u32), longest.max(view as u32 as usize));
        total as i32
    }));
    if total > i32::MAX as u64 {
        return Err(Error::data("one row holds more than 2 GiB in a column, which Arrow's offsets cannot address"));
    }
    let total = total as usize;
    let copy = match longest {
        0..=INLINE => copy_inline,
        13..=16 => copy::<16>,
        17..=32 => copy::<32>,
        33..=48 => copy::<48>,
        49..=80 => copy::<80>,
        _ => copy::<WIDEST>,
    };
    let mut bytes = vec![0; total + WIDEST];
    copy(views, array.data_buffers(), &mut bytes);
    // The excess could hold a neighbour that a filter or a mask has hidden.
    bytes[total..].fill(0);
    bytes.truncate(total);
    Ok((OffsetBuffer::new(offsets.into()), bytes.into()))
}

fn copy_inline(views: &[u128], _: &[Buffer], out: &mut [u8]) {
    let mut end = 0;
    for &view in views {
        out[end..][..size_of::<u128>()].copy_from_slice(&(view >> 32).to_le_bytes());
        end += view as u32 as usize;
    }
}

fn copy<const WIDTH: usize>(views: &[u128], buffers: &[Buffer], out: &mut [u8]) {
    // The views count as one more buffer, so that short and long values take the same path.
    let sources: Vec<&[u8]> = buffers.iter().map(Buffer::as_slice).chain([views.to_byte_slice()]).collect();
    let mut end = 0;
    for (row, &view) in views.iter().enumerate() {
        let length = view as u32 as usize;
        let source = select_unpredictable(length <= INLINE, buffers.len(), (view >> 64) as u32 as usize);
        let offset = select_unpredictable(length <= INLINE, row * size_of::<u128>() + 4, (view >> 96) as usize);
        let source = sources[source];
        match source.get(offset..offset + WIDTH) {
            Some(wide) if length <= WIDTH => out[end..end + WIDTH].copy_from_slice(wide),
            _ => copy_exactly(&source[offset..offset + length], &mut out[end..]),
        }
        end += length;
    }
}

/// Kept apart, or the compiler would make one copy of varying length out of the two.
#[inline(never)]
fn copy_exactly(value: &[u8], out: &mut [u8]) {
    out[..value.len()].copy_from_slice(value);
}
