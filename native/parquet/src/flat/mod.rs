//! The columns that nearly every scan spends its time in: top-level numbers and byte arrays, plain or with a
//! dictionary. parquet-rs decodes them too, but it zeroes each buffer first and spreads NULLs a branch at a time.

mod hybrid;
mod plain;

use std::hint::select_unpredictable;

use arrow::array::{ArrayRef, BooleanBufferBuilder};
use arrow::buffer::{Buffer, NullBuffer};
use arrow::util::bit_chunk_iterator::UnalignedBitChunk;
use bytes::Bytes;
use hybrid::Hybrid;
use paimon_scan_error::{Error, Result};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use plain::Plain;

use crate::pages::{Pages, from_parquet};

pub trait FlatReader: Send {
    /// Passes `gap` rows and decodes the `count` after them. If it `is_last`, the rest of their page is probably not
    /// wanted.
    fn read(&mut self, gap: usize, count: usize, is_last: bool) -> Result<ArrayRef>;

    /// The entries of the first page, which must be a dictionary.
    fn into_dictionary(self: Box<Self>) -> Result<ArrayRef>;
}

type Constructor = fn(pages: Pages, is_optional: bool) -> Box<dyn FlatReader>;

pub fn reader_of(physical: Physical) -> Option<Constructor> {
    Some(match physical {
        Physical::INT32 => Flat::<i32>::boxed,
        Physical::INT64 => Flat::<i64>::boxed,
        Physical::FLOAT => Flat::<f32>::boxed,
        Physical::DOUBLE => Flat::<f64>::boxed,
        Physical::BYTE_ARRAY => Flat::<u128>::boxed,
        _ => return None,
    })
}

struct Flat<T> {
    pages: Pages,
    is_optional: bool,
    dictionary: Option<Dictionary<T>>,
    /// Of the current page, as are the levels and values.
    rows_left: usize,
    levels: Hybrid,
    values: Values,
    /// Where in the page its values start.
    values_start: usize,
    /// The rows up to the end of the current read, if that is probably the last in its page.
    rows_to_last: Option<usize>,
    /// Set once such a read was not the last, and its page had to be decompressed again.
    has_misjudged: bool,
}

struct Dictionary<T> {
    entries: Vec<T>,
    /// What the entries point into.
    page: Buffer,
}

enum Values {
    Plain { page: Buffer, offset: usize },
    Indexes(Hybrid),
}

/// The rows decoded so far. `values` has none for the NULLs, and `buffers` starts with the dictionary's place.
struct Decoded<T> {
    values: Vec<T>,
    valid: BooleanBufferBuilder,
    buffers: Vec<Buffer>,
}

fn damaged() -> Error {
    Error::corrupt("a Parquet page is damaged: its values or levels do not add up to its rows")
}

impl<T: Plain> Flat<T> {
    fn boxed(pages: Pages, is_optional: bool) -> Box<dyn FlatReader> {
        let (levels, values) = (Hybrid::default(), Values::Indexes(Hybrid::default()));
        Box::new(Self {
            pages,
            is_optional,
            dictionary: None,
            rows_left: 0,
            levels,
            values,
            values_start: 0,
            rows_to_last: None,
            has_misjudged: false,
        })
    }

    fn load_page(&mut self) -> Result<()> {
        // The old page is freed before the next is reserved.
        (self.levels, self.values) = (Hybrid::default(), Values::Indexes(Hybrid::default()));
        self.pages.likely_rows = self.rows_to_last;
        let page = self.pages.get_next_page().map_err(from_parquet)?;
        let page = page.ok_or_else(|| Error::corrupt("a Parquet column chunk has fewer rows than its row group"))?;
        let (body, count) = (page.buffer().clone(), page.num_values() as usize);
        let levels = match page {
            Page::DictionaryPage { encoding: Encoding::PLAIN | Encoding::PLAIN_DICTIONARY, .. }
                if self.dictionary.is_none() =>
            {
                let mut entries = Vec::new();
                T::read(&body, &mut 0, count, 0, &mut entries).ok_or_else(damaged)?;
                self.dictionary =
                    Some(Dictionary { entries, page: if T::BORROWS { body } else { Bytes::new() }.into() });
                return Ok(());
            }
            Page::DictionaryPage { .. } => return Err(damaged()),
            Page::DataPage { .. } if !self.is_optional => 0..0,
            Page::DataPage { .. } => 4..4 + u32::from_le_bytes(*body.first_chunk().ok_or_else(damaged)?) as usize,
            Page::DataPageV2 { rep_levels_byte_len: before, def_levels_byte_len: length, .. } => {
                before as usize..before as usize + length as usize
            }
        };
        let values = body.slice_ref(body.get(levels.end..).ok_or_else(damaged)?);
        self.values_start = levels.end;
        self.levels = Hybrid::new(body.slice(levels), 1).ok_or_else(damaged)?;
        self.values = match (page.encoding(), values.first()) {
            (Encoding::PLAIN, _) | (_, None) => Values::Plain { page: values.into(), offset: 0 },
            (Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY, Some(&width)) => {
                Values::Indexes(Hybrid::new(values.slice(1..), width.into()).ok_or_else(damaged)?)
            }
            (other, _) => return Err(Error::corrupt(format!("a Parquet page is in {other}, which the footer omits"))),
        };
        self.rows_left = count;
        Ok(())
    }

    fn passed(&mut self, rows: usize) -> usize {
        self.rows_to_last = self.rows_to_last.map(|left| left - rows);
        rows
    }

    /// Whole pages are passed without being fetched.
    fn skip(&mut self, mut gap: usize) -> Result<()> {
        const STEP: usize = 4096;
        while gap > 0 {
            if gap >= self.rows_left {
                let rest = std::mem::take(&mut self.rows_left);
                gap -= self.passed(rest);
                let next = self.pages.peek_next_page().map_err(from_parquet)?.filter(|page| !page.is_dict);
                match next.and_then(|page| page.num_rows.or(page.num_levels)).filter(|&rows| rows <= gap) {
                    Some(rows) => {
                        self.pages.skip_next_page().map(|()| gap -= self.passed(rows)).map_err(from_parquet)?
                    }
                    None => self.load_page()?,
                }
            } else {
                self.decode(gap.min(STEP))?;
                gap -= gap.min(STEP);
            }
        }
        Ok(())
    }

    fn decode(&mut self, mut count: usize) -> Result<Decoded<T>> {
        let valid = BooleanBufferBuilder::new(if self.is_optional { count } else { 0 });
        let mut out = Decoded { values: Vec::with_capacity(count + 1), valid, buffers: Vec::new() };
        out.buffers.extend(T::BORROWS.then(Buffer::default));
        while count > 0 {
            while self.rows_left == 0 {
                self.load_page()?;
            }
            let rows = count.min(self.rows_left);
            let present = self.decode_levels(rows, &mut out).ok_or_else(damaged)?;
            let before = (out.values.len(), out.buffers.len());
            if self.decode_values(present, &mut out).is_none() {
                out.values.truncate(before.0);
                out.buffers.truncate(before.1);
                self.complete_page()?;
                self.decode_values(present, &mut out).ok_or_else(damaged)?;
            }
            (count, self.rows_left) = (count - self.passed(rows), self.rows_left - rows);
        }
        Ok(out)
    }

    /// For values that end early. That is damage, unless only the start of the page was decompressed.
    fn complete_page(&mut self) -> Result<()> {
        let (Some(whole), Values::Plain { page, .. }) = (self.pages.whole_page()?, &mut self.values) else {
            return Err(damaged());
        };
        (*page, self.has_misjudged) = (whole.slice(self.values_start..).into(), true);
        Ok(())
    }

    /// Returns how many of the rows have a value.
    fn decode_levels(&mut self, rows: usize, out: &mut Decoded<T>) -> Option<usize> {
        if !self.is_optional {
            return Some(rows);
        }
        let start = out.valid.len();
        self.levels.read_bits(rows, &mut out.valid)?;
        Some(UnalignedBitChunk::new(out.valid.as_slice(), start, rows).count_ones())
    }

    fn decode_values(&mut self, present: usize, out: &mut Decoded<T>) -> Option<()> {
        match &mut self.values {
            _ if present == 0 => Some(()),
            Values::Plain { page, offset } => {
                let index = out.buffers.len() as u32;
                out.buffers.extend(T::BORROWS.then(|| page.clone()));
                T::read(page, offset, present, index, &mut out.values)
            }
            Values::Indexes(indexes) => {
                let dictionary = self.dictionary.as_ref()?;
                out.buffers.iter_mut().take(1).for_each(|first| *first = dictionary.page.clone());
                indexes.look_up(present, &dictionary.entries, &mut out.values)
            }
        }
    }
}

#[expect(unsafe_code)]
impl<T: Plain> FlatReader for Flat<T> {
    fn into_dictionary(mut self: Box<Self>) -> Result<ArrayRef> {
        self.load_page()?;
        let Dictionary { entries, page } = self.dictionary.ok_or_else(damaged)?;
        // SAFETY: `load_page` read the entries from this page, as buffer 0.
        Ok(unsafe { T::array(entries, None, vec![page]) })
    }

    fn read(&mut self, gap: usize, count: usize, is_last: bool) -> Result<ArrayRef> {
        self.rows_to_last = (is_last && !self.has_misjudged).then_some(gap + count);
        self.skip(gap)?;
        let Decoded { mut values, mut valid, buffers } = self.decode(count)?;
        if values.len() == count {
            // SAFETY: `decode_values` puts each page at the index that it tells `read`, and the dictionary first.
            return Ok(unsafe { T::array(values, None, buffers) });
        }
        let nulls = NullBuffer::new(valid.finish());
        // Each row reads the next value, and only one that is not NULL keeps it and moves on.
        let (zero, bits, mut next) = (values.len(), nulls.validity(), 0);
        values.push(T::default());
        let spread = (0..count).map(|row| {
            let is_valid = bits[row / 8] >> (row % 8) & 1 == 1;
            let value = values[select_unpredictable(is_valid, next, zero)];
            next += usize::from(is_valid);
            value
        });
        let spread = if zero == 0 { vec![T::default(); count] } else { spread.collect() };
        // SAFETY: as above, with the default in the place of each NULL.
        Ok(unsafe { T::array(spread, Some(nulls), buffers) })
    }
}
