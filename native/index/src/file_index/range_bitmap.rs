//! `range-bitmap`: a sorted dictionary in chunks, and bit slices of each row's place in it.

use paimon_scan_error::Result;
use paimon_scan_table::Value;
use paimon_scan_table::wire::Input;
use roaring::RoaringBitmap;

use super::query::{KeyType, Query};
use super::slices::{self, Comparison, Slices};
use super::{Answer, Index, at, check_version};
use crate::roaring_bitmap;

pub fn answer(index: &Index, query: &Query) -> Result<Answer> {
    let mut input = Input::new(index.body);
    let mut head = header(&mut input)?;
    if !index.covers(head.i32()?) {
        return Ok(None);
    } else if head.i32()? == 0 {
        return slices::answer(index, query, RoaringBitmap::new(), |_| Ok(Comparison::default()));
    }
    let (_least, _greatest) = (index.key_type.read(&mut head)?, index.key_type.read(&mut head)?);
    let dictionary = Dictionary::read(input.take(head.i32()? as usize)?, index.key_type)?;
    let codes = read_slices(input)?;
    slices::answer(index, query, codes.present.clone(), |key| {
        let (code, found) = dictionary.find(key)?;
        let Comparison { less, equal } = codes.compare(code.into());
        Ok(Comparison { less, equal: if found { equal } else { RoaringBitmap::new() } })
    })
}

/// Each part starts with the length of its header, and that with a version.
fn header<'a>(input: &mut Input<'a>) -> Result<Input<'a>> {
    let mut header = Input::new(input.bytes()?);
    check_version(&mut header).map(|()| header)
}

fn read_slices(mut input: Input) -> Result<Slices> {
    let mut head = header(&mut input)?;
    let count = head.u8()?;
    let present = roaring_bitmap(&mut Input::new(input.take(head.i32()? as usize)?))?;
    let mut places = Input::new(head.bytes()?);
    let slice = |_| {
        let (offset, _length) = (places.i32()?, places.i32()?);
        roaring_bitmap(&mut at(input.rest(), offset)?)
    };
    Slices::new(present, (0..count).map(slice).collect::<Result<_>>()?)
}

struct Dictionary<'a> {
    chunks: Vec<Chunk<'a>>,
    key_type: KeyType,
}

struct Chunk<'a> {
    first: Value,
    first_code: i64,
    /// The keys after the first.
    others: Input<'a>,
    other_count: i32,
}

impl<'a> Dictionary<'a> {
    fn read(bytes: &'a [u8], key_type: KeyType) -> Result<Self> {
        let mut input = Input::new(bytes);
        let mut head = header(&mut input)?;
        let (count, offsets_size, chunks_size) = (head.i32()?, head.i32()?, head.i32()?);
        let (_offsets, mut chunks) =
            (input.take(offsets_size as usize)?, Input::new(input.take(chunks_size as usize)?));
        let chunk = |_| {
            check_version(&mut chunks)?;
            let (first, first_code) = (key_type.read(&mut chunks)?, chunks.i32()?.into());
            let (mut others, other_count) = (at(input.rest(), chunks.i32()?)?, chunks.i32()?);
            // Strings have their offsets in front, and this is the size of those. Other types do not need it.
            let (first_part, _) = (chunks.i32()?, chunks.i32()?);
            if key_type == KeyType::Bytes {
                others.take(first_part as usize)?;
            }
            Ok(Chunk { first, first_code, others, other_count })
        };
        Ok(Self { chunks: (0..count).map(chunk).collect::<Result<_>>()?, key_type })
    }

    /// How many of the dictionary's keys are less than `key`, and whether it is one of them.
    fn find(&self, key: &Value) -> Result<(i64, bool)> {
        let Some(chunk) = self.chunks[..self.chunks.partition_point(|chunk| chunk.first <= *key)].last() else {
            return Ok((0, false));
        };
        let (mut others, mut current) = (chunk.others.clone(), chunk.first.clone());
        let mut code = chunk.first_code;
        while current < *key {
            code += 1;
            if code - chunk.first_code > chunk.other_count.into() {
                break;
            }
            current = self.key_type.read(&mut others)?;
        }
        Ok((code, current == *key))
    }
}
