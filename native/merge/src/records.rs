//! What an engine knows of a round's records before it reads any value: their keys, kinds and order.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use arrow::datatypes::{Int8Type, Int32Type, Int64Type};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::special;

use crate::inputs::EngineSettings;
use crate::order::Ordered;
use crate::picks::NONE;
use crate::round::Round;

/// An upper bound on the tables that grouping and an engine build, per record.
pub(crate) const BYTES_PER_RECORD: usize = 72;

#[inline]
pub(crate) fn is_retraction(kind: i8) -> bool {
    kind & 1 == 1
}

pub(crate) fn any_retraction(kinds: &[i8]) -> bool {
    is_retraction(kinds.iter().fold(0, |bits, kind| bits | kind))
}

/// The row kind of each record.
pub(crate) fn kinds(round: &mut Round, input: usize) -> Result<Vec<i8>> {
    let kinds = round.numbers::<Int8Type>(input)?;
    if kinds.iter().fold(0, |bits, kind| bits | *kind as u8) > special::DELETE as u8 {
        return Err(Error::corrupt("a record's _VALUE_KIND is not a row kind"));
    }
    Ok(kinds)
}

pub(crate) struct RoundRecords {
    /// The key number of each record.
    pub keys: Vec<u32>,
    pub key_count: usize,
    pub kinds: Vec<i8>,
    /// The records that reach the engine, with the runs that seem older first.
    pub live: Vec<u32>,
    /// Twice the sequence number, plus 1 for an add: of two records with one number, a retraction is the older.
    stamps: Vec<i64>,
    sequence_fields: Option<Ordered>,
    descending: bool,
}

impl RoundRecords {
    pub fn read(round: &mut Round, settings: &EngineSettings) -> Result<Self> {
        round.memory.grow(round.records() * BYTES_PER_RECORD, "merging sorted runs")?;
        let (keys, key_count) = round.number_keys()?;
        let kinds = kinds(round, settings.kind)?;
        let mut stamps = round.numbers::<Int64Type>(settings.sequence_number)?;
        if stamps.iter().fold(0, |bits, number| bits | (number ^ (number << 1))) < 0 {
            return Err(Error::unsupported("a record's _SEQUENCE_NUMBER is beyond 2^62"));
        }
        stamps.iter_mut().zip(&kinds).for_each(|(stamp, kind)| *stamp = *stamp << 1 | i64::from(!is_retraction(*kind)));

        let mut stretches: Vec<_> = round.stretches.iter().map(|stretch| stretch.records()).collect();
        stretches.sort_by_key(|records| stamps[records.start]);
        let mut live = Vec::with_capacity(keys.len());
        stretches.iter().for_each(|records| live.extend(records.start as u32..records.end as u32));
        if let Some(level) = settings.level {
            apply_lookup_rule(&mut live, &keys, key_count, &round.numbers::<Int32Type>(level)?);
        }
        let sequence_fields = match settings.sequence_fields.as_slice() {
            [] => None,
            inputs => Some(Ordered::of(&round.columns_to_compare(inputs)?, settings.rules.zeros_are_equal)?),
        };
        Ok(Self { keys, key_count, kinds, live, stamps, sequence_fields, descending: settings.descending })
    }

    /// By key, whether it has a single record. Such a record is the result as it stands, under every engine.
    pub fn lone_keys(&self) -> Vec<bool> {
        let mut counts = vec![0u8; self.key_count];
        self.keys.iter().for_each(|key| counts[*key as usize] = counts[*key as usize].saturating_add(1));
        counts.into_iter().map(|count| count == 1).collect()
    }

    #[inline]
    fn compare(&self, a: u32, b: u32) -> Ordering {
        let (a, b) = (a as usize, b as usize);
        let by_fields = match &self.sequence_fields {
            None => Ordering::Equal,
            Some(fields) if self.descending => fields.compare_descending(a, b),
            Some(fields) => fields.compare(a, fields, b),
        };
        by_fields.then(self.stamps[a].cmp(&self.stamps[b]))
    }

    /// By key, the newest live record or the oldest; [`NONE`] if it has none. Of exact ties, the later run's is newer.
    pub fn extremes(&self, newest: bool) -> Vec<u32> {
        let mut best = vec![NONE; self.key_count];
        if self.sequence_fields.is_none() {
            let flip = if newest { 0 } else { !0 };
            let mut best_stamps = vec![i64::MIN; self.key_count];
            for &record in &self.live {
                let (key, stamp) = (self.keys[record as usize] as usize, self.stamps[record as usize] ^ flip);
                let (held, held_stamp) = (best[key], best_stamps[key]);
                let wins =
                    (stamp > held_stamp) | (held == NONE) | ((stamp == held_stamp) & ((record > held) == newest));
                best[key] = select_unpredictable(wins, record, held);
                best_stamps[key] = stamp.max(held_stamp);
            }
            return best;
        }
        for &record in &self.live {
            let held = &mut best[self.keys[record as usize] as usize];
            if *held == NONE || self.compare(record, *held).then(record.cmp(held)).is_gt() == newest {
                *held = record;
            }
        }
        best
    }

    /// Reorders `live` so that each key's records come oldest first. Different keys may be mixed in any way, so
    /// nothing moves if the runs are in order of age, as they mostly are.
    pub fn sort_by_age(&mut self) {
        let mut previous = vec![NONE; self.key_count];
        let in_order = self.live.iter().all(|&record| {
            let before = std::mem::replace(&mut previous[self.keys[record as usize] as usize], record);
            self.compare(select_unpredictable(before == NONE, record, before), record).is_lt() | (before == NONE)
        });
        if in_order {
            return;
        }
        let mut ends = vec![0u32; self.key_count];
        self.live.iter().for_each(|record| ends[self.keys[*record as usize] as usize] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut sorted = vec![0; self.live.len()];
        for &record in &self.live {
            let end = &mut ends[self.keys[record as usize] as usize];
            sorted[*end as usize] = record;
            *end += 1;
        }
        let mut start = 0;
        for end in ends {
            sorted[start..end as usize].sort_unstable_by(|a, b| self.compare(*a, *b).then(a.cmp(b)));
            start = end as usize;
        }
        self.live = sorted;
    }
}

/// Where compaction looks keys up, a record above level 0 already holds the result of every level above its own.
fn apply_lookup_rule(live: &mut Vec<u32>, keys: &[u32], key_count: usize, levels: &[i32]) {
    let mut lowest = vec![i32::MAX; key_count];
    for (key, level) in keys.iter().zip(levels).filter(|(_, level)| **level > 0) {
        lowest[*key as usize] = lowest[*key as usize].min(*level);
    }
    live.retain(|record| levels[*record as usize] <= lowest[keys[*record as usize] as usize]);
}
