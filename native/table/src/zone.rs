//! Time zones by Java's names, from rules built into the library rather than the machine's zone files.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use paimon_scan_error::{Error, Result};

/// The Gregorian calendar, and so every recurring zone rule, repeats after this many seconds.
const CYCLE: i64 = 146_097 * 86_400;

#[derive(Clone, Debug)]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

impl Default for Zone {
    fn default() -> Self {
        Self { name: "UTC".to_owned(), rules: TimeZone::UTC }
    }
}

impl Zone {
    /// Takes a region such as `Asia/Shanghai`, or an offset such as `Z`, `+08:00` or `GMT-5`.
    pub fn parse(name: &str) -> Result<Zone> {
        let offset = ["GMT", "UTC", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let rules = if name == "Z" || (offset.is_empty() && !name.is_empty()) {
            Some(TimeZone::UTC)
        } else if offset.starts_with(['+', '-']) {
            parse_offset(offset).map(TimeZone::fixed)
        } else {
            TimeZone::get(name).ok().filter(|zone| !zone.is_unknown())
        };
        let rules = rules.ok_or_else(|| Error::unsupported(format!("the time zone {name:?} is unknown")))?;
        Ok(Zone { name: name.to_owned(), rules })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn rules(&self) -> &TimeZone {
        &self.rules
    }

    /// Seconds ahead of UTC at an instant, as `java.time` has it.
    pub fn offset_at(&self, epoch_seconds: i64) -> i32 {
        self.rules.to_offset(within_rules(epoch_seconds)).seconds()
    }

    /// Seconds ahead of UTC for a wall clock, counted as if it were UTC. As in `java.time`, a time that is skipped or
    /// repeated takes the offset before the change.
    pub fn offset_of_wall_clock(&self, wall_seconds: i64) -> i32 {
        match self.rules.to_ambiguous_timestamp(Offset::UTC.to_datetime(within_rules(wall_seconds))).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset.seconds(),
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before.seconds(),
        }
    }
}

/// An instant with the same offset in every zone, inside the years that `jiff` handles.
fn within_rules(seconds: i64) -> Timestamp {
    let seconds = if seconds > 10 * CYCLE { 9 * CYCLE + seconds % CYCLE } else { seconds.max(-10 * CYCLE) };
    Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH)
}

fn parse_offset(text: &str) -> Option<Offset> {
    let digits = text[1..].replace(':', "");
    if !(1..=6).contains(&digits.len()) || !digits.bytes().all(|b| b.is_ascii_digit()) {
        return None;
    }
    let clock = digits.parse::<i32>().ok()? * 100i32.pow(3 - digits.len().div_ceil(2) as u32);
    let (hours, minutes, seconds) = (clock / 10_000, clock / 100 % 100, clock % 100);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Offset::from_seconds(sign * (hours * 3600 + minutes * 60 + seconds)).ok().filter(|_| minutes < 60 && seconds < 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_spellings_give_their_offsets() {
        for (name, offset) in [
            ("Z", 0),
            ("GMT", 0),
            ("GMT+08:00", 28_800),
            ("UTC-5", -18_000),
            ("+0530", 19_800),
            ("Asia/Shanghai", 28_800),
        ] {
            assert_eq!(Zone::parse(name).unwrap().offset_at(1_700_000_000), offset, "{name}");
        }
        assert!(["", "+", "Mars/Olympus", "+08:61"].iter().all(|name| Zone::parse(name).is_err()));
    }

    #[test]
    fn summer_time_holds_in_gaps_and_in_far_years() {
        let zone = Zone::parse("America/New_York").unwrap();
        let skipped = 1_710_037_800; // 2024-03-10T02:30
        assert_eq!(zone.offset_of_wall_clock(skipped), -18_000);
        assert_eq!(zone.offset_at(1_720_000_000 + 100 * CYCLE), -14_400);
    }
}
