//! Gathers a column of a block: a compact copy of values, which keeps no page or dictionary alive.
//!
//! A column is a list of *parts*, depth first. Each array has its validity bits (none if it has no NULL) and then: the
//! bits or bytes of fixed-width values; or the lengths and the data of byte strings; or the lengths of lists, followed
//! by their elements; or the fields of a struct.

use std::collections::HashMap;

use arrow::array::{Array, AsArray, BinaryViewArray, BooleanBufferBuilder, NullBufferBuilder};
use arrow::datatypes::DataType as ArrowType;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;

/// In place of a length: the value is that of the row in the other bits. So a dictionary's long values stay shared.
pub(crate) const REPEAT: u32 = 1 << 31;
const LONG_VALUE: usize = 256;
pub(crate) const WHAT: &str = "a block of a spill file";

pub(crate) struct Encoder {
    validity: NullBufferBuilder,
    values: Values,
}

enum Values {
    Bits(BooleanBufferBuilder),
    Fixed { width: usize, data: Vec<u8> },
    Bytes { lengths: Vec<u8>, data: Vec<u8> },
    List { lengths: Vec<u8>, elements: Box<Encoder> },
    Struct(Vec<Encoder>),
}

/// Makes room for `more` bytes, which `memory` pays for.
fn make_room(data: &mut Vec<u8>, more: usize, memory: &mut Reservation) -> Result<()> {
    let (held, capacity) = (data.len(), data.capacity());
    if more > capacity - held {
        let wanted = held.saturating_add(more).max(capacity + capacity / 2);
        memory.grow(wanted - capacity, WHAT)?;
        data.reserve_exact(wanted - held);
    }
    Ok(())
}

impl Encoder {
    pub(crate) fn new(layout: &ArrowType) -> Result<Self> {
        let values = match (layout, layout.primitive_width()) {
            (_, Some(width)) => Values::Fixed { width, data: Vec::new() },
            (ArrowType::Boolean, _) => Values::Bits(BooleanBufferBuilder::new(0)),
            (ArrowType::BinaryView, _) => Values::Bytes { lengths: Vec::new(), data: Vec::new() },
            (ArrowType::List(item), _) => {
                Values::List { lengths: Vec::new(), elements: Box::new(Self::new(item.data_type())?) }
            }
            (ArrowType::Struct(fields), _) => {
                Values::Struct(fields.iter().map(|field| Self::new(field.data_type())).collect::<Result<_>>()?)
            }
            _ => return Err(Error::internal(format!("{layout} is not an internal layout"))),
        };
        Ok(Self { validity: NullBufferBuilder::new(0), values })
    }

    /// Returns about how many bytes the values take once they are decoded.
    pub(crate) fn append(&mut self, array: &dyn Array, memory: &mut Reservation) -> Result<usize> {
        let rows = array.len();
        match array.nulls() {
            Some(nulls) => self.validity.append_buffer(nulls),
            None => self.validity.append_n_non_nulls(rows),
        }
        Ok(match &mut self.values {
            Values::Bits(bits) => {
                bits.append_buffer(array.as_boolean().values());
                rows.div_ceil(8)
            }
            Values::Fixed { width, data } => {
                let array = array.to_data();
                make_room(data, rows * *width, memory)?;
                data.extend_from_slice(&array.buffers()[0][array.offset() * *width..][..rows * *width]);
                rows * *width
            }
            Values::Bytes { lengths, data } => {
                let before = data.len();
                append_bytes(array.as_binary_view(), lengths, data, memory)?;
                data.len() - before + rows * (size_of::<u32>() + size_of::<u128>())
            }
            Values::List { lengths, elements } => {
                let list = array.as_list::<i32>();
                make_room(lengths, rows * size_of::<u32>(), memory)?;
                list.offsets().lengths().for_each(|length| lengths.extend((length as u32).to_ne_bytes()));
                let (start, end) = (list.offsets()[0] as usize, list.offsets()[rows] as usize);
                rows * 2 * size_of::<u32>() + elements.append(&list.values().slice(start, end - start), memory)?
            }
            Values::Struct(fields) => {
                let children = fields.iter_mut().zip(array.as_struct().columns());
                children.map(|(field, child)| field.append(child, memory)).sum::<Result<_>>()?
            }
        })
    }

    /// Hands over each part, and starts again with the same buffers.
    pub(crate) fn drain(&mut self, part: &mut impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let validity = self.validity.finish().filter(|nulls| nulls.null_count() > 0);
        part(validity.as_ref().map_or(&[], |nulls| nulls.validity()))?;
        let mut drain = |data: &mut Vec<u8>| part(data).map(|()| data.clear());
        match &mut self.values {
            Values::Bits(bits) => part(bits.finish().values()),
            Values::Fixed { data, .. } => drain(data),
            Values::Bytes { lengths, data } => drain(lengths).and_then(|()| drain(data)),
            Values::List { lengths, elements } => drain(lengths).and_then(|()| elements.drain(part)),
            Values::Struct(fields) => fields.iter_mut().try_for_each(|field| field.drain(part)),
        }
    }
}

fn append_bytes(
    array: &BinaryViewArray,
    lengths: &mut Vec<u8>,
    data: &mut Vec<u8>,
    memory: &mut Reservation,
) -> Result<()> {
    make_room(lengths, array.len() * size_of::<u32>(), memory)?;
    let mut long_values = HashMap::new();
    for (value, view) in array.iter().zip(array.views()) {
        let (value, row) = (value.unwrap_or_default(), (lengths.len() / size_of::<u32>()) as u32);
        let first = if value.len() < LONG_VALUE { row } else { *long_values.entry(*view).or_insert(row) };
        if first == row {
            if data.len() + value.len() >= REPEAT as usize {
                return Err(Error::unsupported("a block of a spill file cannot hold 2 GiB of one column"));
            }
            make_room(data, value.len(), memory)?;
            data.extend_from_slice(value);
        }
        lengths.extend(if first == row { value.len() as u32 } else { REPEAT | first }.to_ne_bytes());
    }
    Ok(())
}
