//! One array in the host's layout. Every offset starts at 0, at every depth, since Arrow Java misreads others.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, BooleanArray, Decimal128Array, DictionaryArray, Int32Array, ListArray,
    MapArray, PrimitiveArray, StringArray, StructArray, make_array, new_null_array,
};
use arrow::buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, FieldRef, Int32Type, Int64Type, TimeUnit,
};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::is_blank;
use paimon_scan_table::types::layout::null_where;

use super::dictionary;
use super::pack::{pack, shared};

const NANOS_PER_MILLI: i128 = 1_000_000;

pub(super) fn export(array: &ArrayRef, target: &ArrowType) -> Result<ArrayRef> {
    let nulls = || array.nulls().filter(|n| n.null_count() > 0).map(|n| NullBuffer::new(from_zero(n.inner())));
    Ok(match (array.data_type(), target) {
        // A host never gets the zeroes that all scans share.
        _ if is_blank(array) => new_null_array(target, array.len()),
        (_, ArrowType::Boolean) => Arc::new(BooleanArray::new(from_zero(array.as_boolean().values()), nulls())),
        (_, ArrowType::Binary) => {
            let (offsets, bytes) = pack(array.as_binary_view())?;
            Arc::new(BinaryArray::try_new(offsets, bytes, nulls()).map_err(Error::internal)?)
        }
        (_, ArrowType::Utf8) => {
            let (offsets, bytes) = pack(array.as_binary_view())?;
            Arc::new(StringArray::try_new(offsets, bytes, nulls()).map_err(|_| not_utf8())?)
        }
        (_, ArrowType::Dictionary(_, values)) => {
            let (keys, entries) = dictionary::keys_and_entries(array.as_binary_view(), **values == ArrowType::Utf8)?;
            let keys = Int32Array::new(keys.into(), nulls());
            Arc::new(DictionaryArray::try_new(keys, export(&entries, values)?).map_err(Error::internal)?)
        }
        (_, ArrowType::BinaryView) => Arc::new(shared(array.as_binary_view(), nulls())),
        (_, ArrowType::Utf8View) => {
            Arc::new(shared(array.as_binary_view(), nulls()).to_string_view().map_err(|_| not_utf8())?)
        }
        (ArrowType::Int64, ArrowType::Decimal128(..)) => {
            let wide = array.as_primitive::<Int64Type>().values().iter().map(|&value| i128::from(value)).collect();
            Arc::new(Decimal128Array::new(wide, nulls()).with_data_type(target.clone()))
        }
        (ArrowType::Decimal128(..), ArrowType::Timestamp(unit, _)) => {
            let nanos_per_unit = if *unit == TimeUnit::Nanosecond { 1 } else { 1_000 };
            relabel(&from_nanos::<Int64Type>(array, nulls(), |nanos| nanos.div_euclid(nanos_per_unit))?, target)?
        }
        (ArrowType::Decimal128(..), ArrowType::Struct(parts)) => {
            let millis = from_nanos::<Int64Type>(array, None, |nanos| nanos.div_euclid(NANOS_PER_MILLI))?;
            let rest = from_nanos::<Int32Type>(array, None, |nanos| nanos.rem_euclid(NANOS_PER_MILLI))?;
            Arc::new(StructArray::try_new(parts.clone(), vec![millis, rest], nulls()).map_err(Error::internal)?)
        }
        (_, ArrowType::Struct(fields)) => {
            // What a field holds under a NULL row must neither fail the scan nor reach the host.
            let children = array.as_struct().columns().iter().zip(fields).map(|(child, field)| {
                let exported = export(&null_where(child, array.nulls())?, field.data_type())?;
                if !field.is_nullable() && exported.null_count() > 0 {
                    return Err(Error::data(r#"a map has a NULL key; ask for "output": {"maps": "list"} to get it"#));
                }
                Ok(exported)
            });
            let children = children.collect::<Result<_>>()?;
            let parts = StructArray::try_new_with_length(fields.clone(), children, nulls(), array.len());
            Arc::new(parts.map_err(Error::internal)?)
        }
        (_, ArrowType::List(item)) => {
            let (offsets, elements) = elements(array.as_list(), item)?;
            Arc::new(ListArray::try_new(item.clone(), offsets, elements, nulls()).map_err(Error::internal)?)
        }
        (_, ArrowType::Map(item, _)) => {
            let (offsets, entries) = elements(array.as_list(), item)?;
            let map = MapArray::try_new(item.clone(), offsets, entries.as_struct().clone(), nulls(), false);
            Arc::new(map.map_err(Error::internal)?)
        }
        (own, _) if own == target && array.nulls().is_none() => array.clone(),
        _ => rebuilt(array, target, nulls())?,
    })
}

fn not_utf8() -> Error {
    Error::data(r#"a string is not UTF-8; ask for "output": {"strings": "binary"} to get its bytes"#)
}

fn from_zero(bits: &BooleanBuffer) -> BooleanBuffer {
    BooleanBuffer::new(bits.sliced(), 0, bits.len())
}

fn relabel(array: &ArrayRef, target: &ArrowType) -> Result<ArrayRef> {
    rebuilt(array, target, array.nulls().cloned())
}

fn rebuilt(array: &ArrayRef, data_type: &ArrowType, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let data = array.to_data().into_builder().data_type(data_type.clone()).nulls(nulls).build();
    Ok(make_array(data.map_err(Error::internal)?))
}

fn elements(list: &ListArray, item: &FieldRef) -> Result<(OffsetBuffer<i32>, ArrayRef)> {
    let offsets = list.offsets();
    let (first, last) = (offsets[0], offsets[list.len()]);
    let offsets =
        if first == 0 { offsets.clone() } else { OffsetBuffer::new(offsets.iter().map(|o| o - first).collect()) };
    Ok((offsets, export(&list.values().slice(first as usize, (last - first) as usize), item.data_type())?))
}

fn from_nanos<T: ArrowPrimitiveType<Native: TryFrom<i128>>>(
    array: &ArrayRef,
    nulls: Option<NullBuffer>,
    convert: impl Fn(i128) -> i128,
) -> Result<ArrayRef> {
    let values = array.as_primitive::<Decimal128Type>().iter().map(|nanos| convert(nanos.unwrap_or(0)).try_into().ok());
    let values = values.collect::<Option<Vec<T::Native>>>().ok_or_else(|| {
        Error::data(
            "a timestamp is outside the years 1677 to 2262 that Arrow's nanoseconds hold; \
             ask for \"output\": {\"timestamps\": \"micros\"} or \"struct\"",
        )
    })?;
    Ok(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls)))
}

#[cfg(test)]
mod tests {
    use arrow::datatypes::TimestampMicrosecondType;
    use paimon_scan_table::descriptor::{FineTimestamps, Output, StringLayout};
    use paimon_scan_table::{DataType, Field, TypeKind, Value};

    use super::*;
    use crate::export::arrow_schema;

    fn exported(values: &[Value], kind: TypeKind, output: Output, skip: usize) -> Result<ArrayRef> {
        let field = Field::new(0, "c", kind);
        let array = Value::to_array(values, &field.data_type.layout())?.slice(skip, values.len() - skip);
        export(&array, arrow_schema(&[field], output).field(0).data_type())
    }

    #[test]
    fn strings_of_every_length_survive_packing() {
        let mut random = fastrand::Rng::with_seed(7);
        for longest in [0, 12, 13, 17, 33, 49, 81, 129, 300] {
            let texts: Vec<Option<String>> = (0..500)
                .map(|_| {
                    (random.u8(..5) > 0).then(|| (0..random.usize(..=longest)).map(|_| random.alphanumeric()).collect())
                })
                .collect();
            let values: Vec<Value> = texts.iter().map(|text| text.as_ref().map_or(Value::Null, Value::text)).collect();
            let array = exported(&values, TypeKind::STRING, Output::default(), 3).unwrap();
            let as_views = Output { strings: StringLayout::Utf8View, ..Output::default() };
            let views = exported(&values, TypeKind::STRING, as_views, 3).unwrap();
            assert!(views.as_string_view().iter().eq(array.as_string::<i32>()));
            assert_eq!(array.as_string::<i32>(), &StringArray::from(texts[3..].to_vec()));
            assert_eq!(array.nulls().unwrap().offset(), 0);
        }
    }

    #[test]
    fn a_sliced_list_starts_at_offset_zero() {
        let values = [[true, true], [false, true], [true, false]].map(|pair| Value::List(pair.map(Value::Bool).into()));
        let kind = TypeKind::Array(Box::new(TypeKind::Boolean.into()));
        let array = exported(&values, kind, Output::default(), 1).unwrap();
        let list = array.as_list::<i32>();
        assert_eq!((list.value_offsets(), list.values().offset()), (&[0, 2, 4][..], 0));
        assert_eq!(list.values().as_boolean(), &BooleanArray::from(vec![false, true, true, false]));
    }

    #[test]
    fn what_the_default_layout_cannot_hold_names_its_remedy() {
        let map = TypeKind::Map(Box::new(TypeKind::Int.into()), Box::new(DataType::from(TypeKind::Int)));
        let null_key = Value::List(vec![Value::Struct(vec![Value::Null, Value::Int(1)])]);
        let plain = Output::default();
        for (value, kind, remedy, output) in [
            (Value::Bytes(vec![0xFF]), TypeKind::STRING, "binary", Output { strings: StringLayout::Binary, ..plain }),
            (null_key, map, "list", Output { maps_as_lists: true, ..plain }),
            (
                Value::Wide(1 << 63),
                TypeKind::Timestamp(9),
                "struct",
                Output { fine_timestamps: FineTimestamps::Struct, ..plain },
            ),
        ] {
            let values = [value];
            assert!(exported(&values, kind.clone(), plain, 0).unwrap_err().to_string().contains(remedy));
            assert_eq!(exported(&values, kind, output, 0).unwrap().len(), 1);
        }
    }

    #[test]
    fn microseconds_round_down_before_1970() {
        let output = Output { fine_timestamps: FineTimestamps::Micros, ..Output::default() };
        let array = exported(&[Value::Wide(-1)], TypeKind::Timestamp(9), output, 0).unwrap();
        assert_eq!(array.as_primitive::<TimestampMicrosecondType>().value(0), -1);
    }
}
