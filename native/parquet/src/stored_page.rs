//! A page as the file holds it. Unpacking needs no I/O, so any thread can do it.

use bytes::Bytes;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_io::charged;
use paimon_scan_resources::Reservation;

use crate::codec::Codec;
use crate::page_header::PageHeader;

pub struct StoredPage {
    pub header: PageHeader,
    /// Where in the file `bytes` start.
    pub position: u64,
    pub codec: Option<Codec>,
    pub bytes: Bytes,
}

impl StoredPage {
    /// Checks the page and decompresses it into `memory`.
    pub fn unpack(self, memory: Reservation) -> Result<Bytes> {
        let Self { header, position, codec, bytes } = self;
        if header.crc.is_some_and(|crc| crc != crc32fast::hash(&bytes)) {
            return Err(Error::corrupt(format!("the Parquet page at {position} fails its checksum")));
        }
        let Some(codec) = codec else { return Ok(bytes) };
        // A budget may exceed what the system has, and that must not end the host.
        let mut page = Vec::new();
        page.try_reserve_exact(header.size).map_err(|cause| Error::new(Kind::Memory, cause))?;
        let (levels, values) = bytes.split_at(header.levels_end());
        page.extend_from_slice(levels);
        codec.decompress(values, &mut page, header.size)?;
        Ok(charged(page, memory))
    }
}
