//! Bytes that stay charged to a scan's budget for as long as they live.

use bytes::Bytes;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::Reservation;

/// What the budget is told that read bytes are.
pub(crate) const FETCHED: &str = "reading from the file";

struct Charged {
    data: Vec<u8>,
    _reservation: Reservation,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

/// Keeps `reservation` until the last slice of the result is dropped.
pub fn charged(data: Vec<u8>, reservation: Reservation) -> Bytes {
    Bytes::from_owner(Charged { data, _reservation: reservation })
}

/// Room for the reserved bytes. A budget may exceed what the system has, and that must not abort the host.
pub(crate) fn allocate(reservation: &Reservation) -> Result<Vec<u8>> {
    let (mut data, bytes) = (Vec::new(), reservation.bytes());
    data.try_reserve_exact(bytes).map_err(|_| Error::new(Kind::Memory, format!("the system refused {bytes} bytes")))?;
    Ok(data)
}

/// A length as a size in memory. One that does not fit becomes a size that no budget grants.
pub(crate) fn in_memory(length: u64) -> usize {
    usize::try_from(length).unwrap_or(usize::MAX)
}
