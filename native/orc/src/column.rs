//! Reads one column of one stripe, and the columns beneath it.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, Decimal128Array, Int64Array, PrimitiveArray, new_null_array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::{Reservation, Resources};
use paimon_scan_table::types::layout;

use crate::calendar::{Calendars, JavaZone};
use crate::cast::Cast;
use crate::nulls::{spread, spread_bits, valid_count};
use crate::proto::{RowIndex, StreamKind};
use crate::settings::FileDialect;
use crate::shape::{Clock, Form, Shape, Stored};
use crate::stream::{Positions, Stream};
use crate::stripe::Stripe;
use crate::values::bits::{Bits, ByteRuns};
use crate::values::decimals::{Decimals, StoredDecimals};
use crate::values::integers::{Integers, Sign, Version};
use crate::values::strings::{Dictionary, Direct};
use crate::values::timestamps::{Timestamps, Zones};

/// The most that a leaf value takes in an array, apart from the bytes of a string.
pub const VALUE_BYTES: u64 = 16;

pub struct Column {
    id: u32,
    present: Option<Bits>,
    values: Values,
    /// A list's element, a map's key and value, or a struct's fields.
    children: Vec<Column>,
    cast: Option<Cast>,
    /// Read at the first seek.
    index: Option<(RowIndex, Reservation)>,
}

enum Values {
    Absent(ArrowType),
    Booleans(Bits),
    Bytes(ByteRuns, ArrowType),
    Integers(Integers, ArrowType),
    Dates(Integers, Calendars),
    Floats(Stream, ArrowType),
    Doubles(Stream),
    /// With the precision that values must be checked against, if any.
    Decimals(Decimals, ArrowType, Option<u8>),
    Timestamps(Timestamps, u8),
    Strings(Direct),
    Dictionary(Dictionary),
    /// With the lengths, as is `Map`.
    List(Integers),
    Map(Integers),
    Struct,
}

impl Column {
    /// Fetches nothing yet.
    pub fn new(shape: &Shape, stripe: &Stripe, settings: &FileDialect) -> Result<Self> {
        let mut column = Vec::with_capacity(1);
        Self::add(&mut column, shape, stripe, settings)?;
        Ok(column.swap_remove(0))
    }

    /// A column is large, so none may lie in the frames of a recursion over deep types.
    fn add(siblings: &mut Vec<Self>, shape: &Shape, stripe: &Stripe, settings: &FileDialect) -> Result<()> {
        let own = siblings.len();
        for child in Self::add_childless(siblings, shape, stripe, settings)? {
            Self::add(&mut siblings[own].children, child, stripe, settings)?;
        }
        Ok(())
    }

    /// Returns the shapes of its children.
    #[inline(never)]
    fn add_childless<'s>(
        siblings: &mut Vec<Self>,
        shape: &'s Shape,
        stripe: &Stripe,
        settings: &FileDialect,
    ) -> Result<&'s [Shape]> {
        let (id, form, cast) = match shape {
            Shape::Stored { column, form, cast } => (*column, form, cast.clone()),
            Shape::Absent(layout) => {
                let values = Values::Absent(layout.clone());
                siblings.push(Self { id: 0, present: None, values, children: Vec::new(), cast: None, index: None });
                return Ok(&[]);
            }
        };
        let children = match form {
            Form::List(element) => std::slice::from_ref(&**element),
            Form::Map(parts) | Form::Struct(parts) => parts,
            _ => &[],
        };
        let present = stripe.range(id, StreamKind::Present).filter(|range| !range.is_empty());
        siblings.push(Self {
            id,
            present: present.map(|range| Bits::new(stripe.storage.stream(range))),
            values: Values::new(id, form, stripe, settings)?,
            children: Vec::with_capacity(children.len()),
            cast,
            index: None,
        });
        Ok(children)
    }

    /// The next `rows` values. Nothing is stored for the rows that are NULL in `parent`.
    pub fn read(&mut self, rows: usize, parent: Option<&NullBuffer>, resources: &Resources) -> Result<ArrayRef> {
        let stored = self.read_stored(rows, parent, resources)?;
        self.cast.as_ref().map_or_else(|| Ok(stored.clone()), |cast| cast.apply(&stored, resources))
    }

    fn read_stored(&mut self, rows: usize, parent: Option<&NullBuffer>, resources: &Resources) -> Result<ArrayRef> {
        let nulls = match &mut self.present {
            Some(present) => Some(NullBuffer::new(spread_bits(present.read(valid_count(rows, parent))?, parent))),
            None => parent.cloned(),
        };
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        let count = valid_count(rows, nulls.as_ref());
        Ok(match &mut self.values {
            Values::Absent(layout) => new_null_array(layout, rows),
            Values::Booleans(bits) => {
                Arc::new(BooleanArray::new(spread_bits(bits.read(count)?, nulls.as_ref()), nulls))
            }
            Values::Bytes(bytes, layout) => {
                let bytes: Vec<i8> = bytes.read(count)?.into_iter().map(|byte| byte as i8).collect();
                match layout {
                    ArrowType::Int8 => primitive::<Int8Type>(bytes, nulls),
                    wider => integers(bytes.into_iter().map(i64::from).collect(), wider, nulls),
                }
            }
            Values::Integers(values, layout) => integers(values.read(count)?, layout, nulls),
            Values::Dates(values, calendars) => {
                let mut days = values.read(count)?;
                days.iter_mut().for_each(|day| *day = calendars.moved((*day as i32).into()));
                integers(days, &ArrowType::Int32, nulls)
            }
            Values::Floats(stream, ArrowType::Float32) => {
                primitive::<Float32Type>(fixed(stream, count, f32::from_le_bytes)?, nulls)
            }
            Values::Floats(stream, _) => {
                primitive::<Float64Type>(fixed(stream, count, |bytes| f32::from_le_bytes(bytes).into())?, nulls)
            }
            Values::Doubles(stream) => primitive::<Float64Type>(fixed(stream, count, f64::from_le_bytes)?, nulls),
            Values::Decimals(values, layout, Some(precision)) => {
                let values = spread(values.read_checked(count, *precision)?, nulls.as_ref()).into_iter();
                match layout {
                    ArrowType::Int64 => Arc::new(values.map(|value| Some(value? as i64)).collect::<Int64Array>()),
                    _ => Arc::new(values.collect::<Decimal128Array>()),
                }
            }
            Values::Decimals(values, ArrowType::Int64, _) => primitive::<Int64Type>(values.read(count)?, nulls),
            Values::Decimals(values, ..) => primitive::<Decimal128Type>(values.read(count)?, nulls),
            Values::Timestamps(values, precision) => match layout::nanos_per_unit(*precision) {
                1 => primitive::<Decimal128Type>(
                    values
                        .read(count, |seconds, nanos| Some(i128::from(seconds) * 1_000_000_000 + i128::from(nanos)))?,
                    nulls,
                ),
                1_000 => primitive::<Int64Type>(values.read(count, in_units::<1_000>)?, nulls),
                _ => primitive::<Int64Type>(values.read(count, in_units::<1_000_000>)?, nulls),
            },
            Values::Strings(values) => Arc::new(values.read(rows, nulls)?),
            Values::Dictionary(values) => values.read(rows, nulls)?,
            Values::Struct => {
                let fields = self.children.iter_mut().map(|child| child.read(rows, nulls.as_ref(), resources));
                layout::struct_array(fields.collect::<Result<_>>()?, nulls, rows)?
            }
            Values::List(lengths) | Values::Map(lengths) => {
                let (offsets, total) = offsets(&spread(lengths.read(count)?, nulls.as_ref()))?;
                let bytes = self.children.iter().map(Self::value_bytes).sum::<usize>().saturating_mul(total);
                let _elements = resources.reserve(bytes, "the elements of an ORC list or map")?;
                let parts = self.children.iter_mut().map(|child| child.read(total, None, resources));
                let mut parts = parts.collect::<Result<Vec<_>>>()?;
                let elements = match self.values {
                    Values::Map(_) => layout::struct_array(parts, None, total)?,
                    _ => parts.swap_remove(0),
                };
                layout::list_array(offsets, elements, nulls)?
            }
        })
    }

    /// About what decoding one value allocates, apart from the elements of lists.
    fn value_bytes(&self) -> usize {
        match &self.values {
            Values::Struct => 1 + self.children.iter().map(Self::value_bytes).sum::<usize>(),
            Values::Booleans(_) | Values::Bytes(_, ArrowType::Int8) => 1,
            Values::Floats(..) | Values::Doubles(_) | Values::Integers(..) => size_of::<i64>(),
            _ => VALUE_BYTES as usize,
        }
    }

    fn skip_present(&mut self, rows: u64) -> Result<u64> {
        self.present.as_mut().map_or(Ok(rows), |present| present.skip(rows))
    }

    pub fn skip(&mut self, rows: u64) -> Result<()> {
        let count = self.skip_present(rows)?;
        match &mut self.values {
            Values::Absent(_) => Ok(()),
            Values::Booleans(bits) => bits.skip(count).map(drop),
            Values::Bytes(bytes, _) => bytes.skip(count),
            Values::Integers(values, _) | Values::Dates(values, _) => values.skip(count).map(drop),
            Values::Floats(stream, _) => stream.skip(count.saturating_mul(4)),
            Values::Doubles(stream) => stream.skip(count.saturating_mul(8)),
            Values::Decimals(values, ..) => values.skip(count),
            Values::Timestamps(values, _) => values.skip(count),
            Values::Strings(values) => values.data.skip(values.lengths.skip(count)?),
            Values::Dictionary(values) => values.indexes.skip(count).map(drop),
            Values::Struct => self.children.iter_mut().try_for_each(|child| child.skip(count)),
            Values::List(lengths) | Values::Map(lengths) => {
                let total = lengths.skip(count)?;
                self.children.iter_mut().try_for_each(|child| child.skip(total))
            }
        }
    }

    /// Passes `rows` values and returns about how many bytes they decode to. It follows only the streams of NULLs and
    /// lengths, so a column that has been measured cannot be read.
    pub fn measure(&mut self, rows: u64) -> Result<u64> {
        let count = self.skip_present(rows)?;
        let (own, beneath) = match &mut self.values {
            Values::Strings(values) => (values.lengths.skip(count)?, 0),
            Values::List(lengths) | Values::Map(lengths) => (0, lengths.skip(count)?),
            _ => (0, count),
        };
        let own = own.saturating_add(rows.saturating_mul(VALUE_BYTES));
        self.children.iter_mut().try_fold(own, |bytes, child| Ok(bytes.saturating_add(child.measure(beneath)?)))
    }

    /// Reads the row indexes, and says whether all of them are there.
    pub fn can_seek(&mut self, stripe: &Stripe) -> Result<bool> {
        let has_streams = self.present.is_some() || !matches!(self.values, Values::Absent(_) | Values::Struct);
        if has_streams && self.index.is_none() {
            self.index = stripe.row_index(self.id)?;
        }
        let own = !has_streams || self.index.is_some();
        self.children.iter_mut().try_fold(own, |all, child| Ok(all && child.can_seek(stripe)?))
    }

    /// Goes to the start of a row group, once [`can_seek`](Self::can_seek) has said yes.
    pub fn seek(&mut self, group: usize) -> Result<()> {
        let entry = self.index.as_ref().and_then(|(index, _)| index.entries.get(group));
        let positions = &mut Positions(entry.map_or(&[], |entry| &entry.positions));
        if let Some(present) = &mut self.present {
            present.seek(positions)?;
        }
        match &mut self.values {
            Values::Absent(_) | Values::Struct => {}
            Values::Booleans(bits) => bits.seek(positions)?,
            Values::Bytes(bytes, _) => bytes.seek(positions)?,
            Values::Integers(values, _) | Values::Dates(values, _) | Values::List(values) | Values::Map(values) => {
                values.seek(positions)?;
            }
            Values::Floats(stream, _) | Values::Doubles(stream) => stream.seek(positions)?,
            Values::Decimals(values, ..) => values.seek(positions)?,
            Values::Timestamps(values, _) => values.seek(positions)?,
            Values::Strings(values) => values.seek(positions)?,
            Values::Dictionary(values) => values.indexes.seek(positions)?,
        }
        if !positions.0.is_empty() {
            return Err(Error::corrupt("an ORC row index entry is too long"));
        }
        self.children.iter_mut().try_for_each(|child| child.seek(group))
    }
}

impl Values {
    fn new(id: u32, form: &Form, stripe: &Stripe, settings: &FileDialect) -> Result<Self> {
        let data = || stripe.stream(id, StreamKind::Data);
        let numbers = |sign| stripe.integers(id, StreamKind::Data, sign);
        let secondary = |sign| stripe.integers(id, StreamKind::Secondary, sign);
        let lengths = || stripe.integers(id, StreamKind::Length, Sign::Unsigned);
        let dictionary_size = stripe.dictionary_size(id)?;
        Ok(match form {
            &Form::Strings(trim) => match dictionary_size {
                None => Self::Strings(Direct { data: data(), lengths: lengths()?, trim }),
                Some(size) => {
                    let data = stripe.stream(id, StreamKind::DictionaryData);
                    let entries = Direct { data, lengths: lengths()?, trim };
                    Self::Dictionary(Dictionary::new(numbers(Sign::Unsigned)?, entries, size))
                }
            },
            _ if dictionary_size.is_some() => {
                return Err(Error::corrupt("an ORC column that holds no strings has a dictionary"));
            }
            Form::Booleans => Self::Booleans(Bits::new(data())),
            Form::Bytes(layout) => Self::Bytes(ByteRuns::new(data()), layout.clone()),
            Form::Integers(layout) => Self::Integers(numbers(Sign::Signed)?, layout.clone()),
            Form::Dates => Self::Dates(numbers(Sign::Signed)?, settings.calendars),
            Form::Floats(layout) => Self::Floats(data(), layout.clone()),
            Form::Doubles => Self::Doubles(data()),
            Form::Decimals { scale, layout, checked, common_scale } => {
                let stored = match *common_scale {
                    None => StoredDecimals::Varying { digits: data(), scales: secondary(Sign::Signed)?.into() },
                    Some(scale) => {
                        StoredDecimals::Short { digits: Integers::new(data(), Version::Two, Sign::Signed), scale }
                    }
                };
                let values = Decimals { stored, scale: *scale };
                Self::Decimals(values, layout.clone(), *checked)
            }
            Form::Timestamps { precision, stored, clock } => {
                let host = || JavaZone::new(settings.host_zone.clone());
                let (writer, reader) = match stored {
                    Stored::InUtc => (JavaZone::utc(), JavaZone::utc()),
                    Stored::InWriterZone if stripe.writer_zone.is_empty() => (host(), host()),
                    Stored::InWriterZone => (JavaZone::named(&stripe.writer_zone)?, host()),
                };
                let clock = match clock {
                    Clock::AsStored => Some(writer.clone()),
                    Clock::Host => Some(host()),
                    Clock::None => None,
                };
                let (seconds, nanos) = (numbers(Sign::Signed)?, secondary(Sign::Unsigned)?);
                Self::Timestamps(
                    Timestamps::new(seconds, nanos, Zones { writer, reader, clock }, settings.calendars),
                    *precision,
                )
            }
            Form::List(_) => Self::List(lengths()?),
            Form::Map(_) => Self::Map(lengths()?),
            Form::Struct(_) => Self::Struct,
        })
    }
}

fn primitive<T: ArrowPrimitiveType>(values: Vec<T::Native>, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::new(spread(values, nulls.as_ref()).into(), nulls))
}

/// A timestamp in units of `UNIT` nanoseconds.
fn in_units<const UNIT: u32>(seconds: i64, nanos: u32) -> Option<i64> {
    (i128::from(seconds) * i128::from(1_000_000_000 / UNIT) + i128::from(nanos / UNIT)).try_into().ok()
}

fn integers(values: Vec<i64>, layout: &ArrowType, nulls: Option<NullBuffer>) -> ArrayRef {
    match layout {
        ArrowType::Int16 => primitive::<Int16Type>(values.iter().map(|value| *value as i16).collect(), nulls),
        ArrowType::Int32 => primitive::<Int32Type>(values.iter().map(|value| *value as i32).collect(), nulls),
        _ => primitive::<Int64Type>(values, nulls),
    }
}

/// Values of `N` bytes each.
fn fixed<const N: usize, T>(stream: &mut Stream, count: usize, parse: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
    let mut out = Vec::with_capacity(count);
    while out.len() < count {
        stream.fill()?;
        let whole = (stream.buffered().len() / N).clamp(1, count - out.len());
        out.extend(stream.bytes(whole * N)?.as_chunks().0.iter().map(|bytes| parse(*bytes)));
    }
    Ok(out)
}

/// The offsets of lists with these lengths, and the number of their elements.
fn offsets(lengths: &[i64]) -> Result<(OffsetBuffer<i32>, usize)> {
    let total = lengths.iter().fold(0u64, |total, length| total.saturating_add(*length as u64));
    if i32::try_from(total).is_err() {
        return Err(Error::corrupt(format!("a few ORC lists claim {total} elements")));
    }
    Ok((OffsetBuffer::from_lengths(lengths.iter().map(|length| *length as usize)), total as usize))
}
