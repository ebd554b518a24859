//! Timestamps: seconds from the start of 2015 in the writer's zone, and nanoseconds.

use paimon_scan_error::{Error, Result};

use super::integers::Integers;
use crate::calendar::{Calendars, JavaZone};
use crate::stream::Positions;

/// 2015-01-01T00:00 as seconds from 1970.
const ORC_EPOCH: i64 = 1_420_070_400;
/// Beyond this Java's milliseconds overflow.
const MOST_SECONDS: i64 = i64::MAX / 1000 - 2 * ORC_EPOCH;

pub struct Timestamps {
    seconds: Integers,
    nanos: Integers,
    epoch: i64,
    /// The zone whose wall clock is returned.
    clock: JavaZone,
    calendars: Calendars,
}

impl Timestamps {
    /// `written_in` is the zone that the seconds count from.
    pub fn new(
        seconds: Integers,
        nanos: Integers,
        written_in: &JavaZone,
        clock: JavaZone,
        calendars: Calendars,
    ) -> Self {
        Self { seconds, nanos, epoch: ORC_EPOCH - written_in.offset_of_wall_clock(ORC_EPOCH), clock, calendars }
    }

    /// Values in units of `UNIT` nanoseconds.
    pub fn read<const UNIT: u32, T: TryFrom<i128>>(&mut self, count: usize) -> Result<Vec<T>> {
        let mut out = Vec::with_capacity(count);
        for (seconds, nanos) in self.seconds.read(count)?.into_iter().zip(self.nanos.read(count)?) {
            let (Some(nanos), true) = (expand_nanos(nanos), (-MOST_SECONDS..MOST_SECONDS).contains(&seconds)) else {
                return Err(Error::corrupt("an ORC timestamp is out of range"));
            };
            // Writers divide milliseconds towards zero, so an instant before 1970 with a fraction is a second late.
            let seconds = seconds + self.epoch;
            let seconds = seconds - i64::from(seconds < 0 && nanos > 999_999);
            self.calendars.check_seconds(seconds)?;
            let seconds = seconds + self.clock.offset_at(seconds);
            let value = i128::from(seconds) * i128::from(1_000_000_000 / UNIT) + i128::from(nanos / UNIT);
            out.push(
                T::try_from(value).map_err(|_| Error::data("a timestamp is too far from 1970 for its precision"))?,
            );
        }
        Ok(out)
    }

    pub fn skip(&mut self, count: u64) -> Result<()> {
        self.seconds.skip(count)?;
        self.nanos.skip(count).map(drop)
    }

    pub fn seek(&mut self, positions: &mut Positions) -> Result<()> {
        self.seconds.seek(positions)?;
        self.nanos.seek(positions)
    }
}

/// The low three bits count the zeros that were cut from the end.
#[inline]
fn expand_nanos(stored: i64) -> Option<u32> {
    const FACTORS: [u64; 8] = [1, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let nanos = (stored as u64 >> 3).checked_mul(FACTORS[stored as usize & 7])?;
    (nanos < 1_000_000_000).then_some(nanos as u32)
}
