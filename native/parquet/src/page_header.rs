//! The header in front of each page.

use paimon_scan_error::{Error, Result};
use paimon_scan_io::RangeReader;
use parquet::basic::Encoding;

use crate::thrift::{Fault, Parsed, Thrift};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PageKind {
    Data,
    DataV2,
    Dictionary,
    /// A kind that readers pass over.
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PageHeader {
    pub kind: PageKind,
    pub size: usize,
    pub compressed_size: usize,
    pub crc: Option<u32>,
    /// NULLs included.
    pub values: u32,
    pub encoding: i32,
    /// Of repetition, then definition levels, in version 1.
    pub level_encodings: [i32; 2],
    /// Of repetition, then definition levels, in version 2, as are the fields below.
    pub level_bytes: [u32; 2],
    pub nulls: u32,
    pub rows: u32,
    pub is_stored_plain: bool,
}

impl PageHeader {
    /// Reads a header and leaves `reader` at the page's body.
    pub fn read(reader: &mut RangeReader) -> Result<Self> {
        // Only a header with long statistics needs more than the first look.
        let mut wanted = 64;
        loop {
            let remaining = reader.remaining();
            let bytes = reader.peek(wanted)?;
            let mut thrift = Thrift::new(bytes);
            match Self::parse(&mut thrift) {
                Ok(header) if (thrift.position() + header.compressed_size) as u64 <= remaining => {
                    let length = thrift.position() as u64;
                    reader.skip(length);
                    return Ok(header);
                }
                Err(Fault::Short) if (bytes.len() as u64) < remaining => wanted = bytes.len().max(wanted) * 4,
                _ => {
                    return Err(Error::corrupt(format!("the Parquet page header at {} is damaged", reader.position())));
                }
            }
        }
    }

    fn parse(thrift: &mut Thrift) -> Parsed<Self> {
        let mut header = Self::default();
        let (mut kind, mut details) = (None, None);
        thrift.fields(|t, id| {
            match id {
                1 => kind = Some(t.int::<i32>()?),
                2 => header.size = t.int::<u32>()? as usize,
                3 => header.compressed_size = t.int::<u32>()? as usize,
                4 => header.crc = Some(t.int::<i32>()? as u32),
                5 | 7 | 8 => t.fields(|t, inner| header.parse_detail(t, id, inner)).map(|()| details = Some(id))?,
                _ => t.skip()?,
            }
            Ok(())
        })?;
        header.kind = match (kind, details) {
            (Some(0), Some(5)) => PageKind::Data,
            (Some(2), Some(7)) => PageKind::Dictionary,
            (Some(3), Some(8)) => PageKind::DataV2,
            (Some(1 | 4..), None) => PageKind::Other,
            _ => return Err(Fault::Malformed),
        };
        if header.levels_end() > header.size.min(header.compressed_size) { Err(Fault::Malformed) } else { Ok(header) }
    }

    fn parse_detail(&mut self, t: &mut Thrift, details: i64, id: i64) -> Parsed<()> {
        match (details, id) {
            (_, 1) => self.values = t.int()?,
            (5 | 7, 2) | (8, 4) => self.encoding = t.int()?,
            (5, 3 | 4) => self.level_encodings[4 - id as usize] = t.int()?,
            (8, 2) => self.nulls = t.int()?,
            (8, 3) => self.rows = t.int()?,
            (8, 5 | 6) => self.level_bytes[6 - id as usize] = t.int()?,
            (8, 7) => self.is_stored_plain = !t.bool()?,
            _ => t.skip()?,
        }
        Ok(())
    }

    /// The length of the levels of a version 2 page, which are never compressed.
    pub fn levels_end(&self) -> usize {
        self.level_bytes.iter().map(|bytes| *bytes as usize).sum()
    }
}

/// The encoding with this number in Parquet's metadata.
#[expect(deprecated, reason = "old files have BIT_PACKED levels")]
pub fn encoding(number: i32) -> Result<Encoding> {
    Ok(match number {
        0 => Encoding::PLAIN,
        2 => Encoding::PLAIN_DICTIONARY,
        3 => Encoding::RLE,
        4 => Encoding::BIT_PACKED,
        5 => Encoding::DELTA_BINARY_PACKED,
        6 => Encoding::DELTA_LENGTH_BYTE_ARRAY,
        7 => Encoding::DELTA_BYTE_ARRAY,
        8 => Encoding::RLE_DICTIONARY,
        9 => Encoding::BYTE_STREAM_SPLIT,
        other => return Err(Error::unsupported(format!("the Parquet encoding number {other} is not supported"))),
    })
}
