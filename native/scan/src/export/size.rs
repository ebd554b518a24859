//! The bytes that rows will take in the host's layout, known before they are copied.

use std::ops::Range;

use arrow::array::{Array, AsArray};
use arrow::datatypes::DataType as ArrowType;
use paimon_scan_table::types::is_blank;

const OFFSET: usize = size_of::<i32>();

pub(super) fn exported_bytes(array: &dyn Array, target: &ArrowType, rows: Range<usize>) -> usize {
    let count = rows.len();
    let values = match (array.data_type(), target) {
        (ArrowType::BinaryView, _) => {
            let per_value = match target {
                ArrowType::BinaryView | ArrowType::Utf8View => size_of::<u128>(),
                ArrowType::Dictionary(..) => 2 * OFFSET,
                _ => OFFSET,
            };
            let views = if is_blank(array) { &[] } else { &array.as_binary_view().views()[rows] };
            count * per_value + views.iter().map(|&view| view as u32 as usize).sum::<usize>()
        }
        (_, ArrowType::List(item) | ArrowType::Map(item, _)) => {
            let list = array.as_list::<i32>();
            let elements = list.offsets()[rows.start] as usize..list.offsets()[rows.end] as usize;
            count * OFFSET + exported_bytes(list.values(), item.data_type(), elements)
        }
        (ArrowType::Struct(_), ArrowType::Struct(fields)) => {
            let children = array.as_struct().columns().iter().zip(fields);
            children.map(|(child, field)| exported_bytes(child, field.data_type(), rows.clone())).sum()
        }
        (own, _) => target.primitive_width().or(own.primitive_width()).map_or(count.div_ceil(8), |width| count * width),
    };
    values + count.div_ceil(8)
}
