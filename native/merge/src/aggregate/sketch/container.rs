//! A Roaring container: a set of 16-bit values, and the kind in which Java would hold it.

use paimon_scan_error::Result;

use super::{Input, ensure};

const LARGEST_ARRAY: usize = 4096;
const BITMAP_BYTES: usize = 8192;

/// Numbered as in `Roaring64Bitmap`'s layout.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Runs = 0,
    Bitmap = 1,
    Array = 2,
}

impl Kind {
    pub fn without_runs(cardinality: usize) -> Self {
        if cardinality > LARGEST_ARRAY { Self::Bitmap } else { Self::Array }
    }
}

#[derive(Clone)]
pub(super) struct Container {
    pub kind: Kind,
    /// The first and last value of each run, ascending, whatever the kind.
    runs: Vec<(u16, u16)>,
}

/// Joins runs that touch. They must come in order of their first values.
fn joined(sorted: impl IntoIterator<Item = (u16, u16)>) -> Vec<(u16, u16)> {
    let mut runs: Vec<(u16, u16)> = Vec::new();
    for (first, last) in sorted {
        match runs.last_mut() {
            Some((_, end)) if first <= end.saturating_add(1) => *end = last.max(*end),
            _ => runs.push((first, last)),
        }
    }
    runs
}

impl Container {
    pub fn read(input: &mut Input, kind: Kind, cardinality: usize) -> Result<Self> {
        let runs: Vec<(u16, u16)> = match kind {
            Kind::Array => {
                input.many(cardinality, u16::from_le_bytes)?.into_iter().map(|value| (value, value)).collect()
            }
            Kind::Bitmap => {
                let bits = input.take(BITMAP_BYTES)?;
                let values = (0..=u16::MAX).filter(|value| bits[usize::from(value / 8)] >> (value % 8) & 1 == 1);
                values.map(|value| (value, value)).collect()
            }
            Kind::Runs => {
                let count = usize::from(input.u16()?);
                let numbers = input.many(2 * count, u16::from_le_bytes)?;
                numbers.as_chunks().0.iter().map(|[first, more]| (*first, first.wrapping_add(*more))).collect()
            }
        };
        let ascending = runs.iter().all(|(first, last)| first <= last) && runs.is_sorted_by(|a, b| a.1 < b.0);
        ensure(ascending, "a container's values are out of order")?;
        let container = Self { kind, runs: joined(runs) };
        ensure(container.cardinality() == cardinality, "a container has the wrong count")?;
        Ok(container)
    }

    pub fn cardinality(&self) -> usize {
        self.runs.iter().map(|(first, last)| usize::from(last - first) + 1).sum()
    }

    fn bytes_as_runs(&self) -> usize {
        2 + 4 * self.runs.len()
    }

    pub fn unite(&mut self, other: &Self) {
        self.runs.extend(&other.runs);
        self.runs.sort();
        self.runs = joined(std::mem::take(&mut self.runs));
        match (self.kind, other.kind) {
            (Kind::Bitmap, _) | (_, Kind::Bitmap) => self.kind = Kind::Bitmap,
            (Kind::Array, Kind::Array) => self.kind = Kind::without_runs(self.cardinality()),
            _ => {
                self.kind = Kind::Runs;
                self.drop_wasteful_runs();
            }
        }
    }

    /// Here Java counts an array as two bytes longer than it does in [`Self::adopt_useful_runs`], so near a tie a
    /// container keeps the kind that it has.
    pub fn drop_wasteful_runs(&mut self) {
        if self.kind == Kind::Runs && self.bytes_as_runs() > BITMAP_BYTES.min(2 * self.cardinality() + 2) {
            self.kind = Kind::without_runs(self.cardinality());
        }
    }

    pub fn adopt_useful_runs(&mut self) {
        let bytes = if self.kind == Kind::Bitmap { BITMAP_BYTES } else { 2 * self.cardinality() };
        if self.bytes_as_runs() < bytes {
            self.kind = Kind::Runs;
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let values = self.runs.iter().flat_map(|(first, last)| *first..=*last);
        match self.kind {
            Kind::Array => out.extend(values.flat_map(u16::to_le_bytes)),
            Kind::Bitmap => {
                let mut bits = [0u8; BITMAP_BYTES];
                values.for_each(|value| bits[usize::from(value / 8)] |= 1 << (value % 8));
                out.extend(bits);
            }
            Kind::Runs => {
                out.extend((self.runs.len() as u16).to_le_bytes());
                out.extend(
                    self.runs.iter().flat_map(|(first, last)| [*first, last - first]).flat_map(u16::to_le_bytes),
                );
            }
        }
    }
}
