//! Sets of row positions or row ids.

use std::ops::Range;

/// Ranges that are sorted, not empty, and neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RowRanges(Vec<Range<u64>>);

impl FromIterator<Range<u64>> for RowRanges {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        Self(ranges)
    }
}

impl From<Range<u64>> for RowRanges {
    fn from(range: Range<u64>) -> Self {
        std::iter::once(range).collect()
    }
}

impl RowRanges {
    pub fn ranges(&self) -> &[Range<u64>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn row_count(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    /// The parts that lie inside `bounds`.
    pub fn within(&self, bounds: Range<u64>) -> impl Iterator<Item = Range<u64>> + '_ {
        let first = self.0.partition_point(|range| range.end <= bounds.start);
        self.0[first..]
            .iter()
            .map(move |range| range.start.max(bounds.start)..range.end.min(bounds.end))
            .take_while(|range| !range.is_empty())
    }

    /// The first member that is at least `row`.
    pub fn next_from(&self, row: u64) -> Option<u64> {
        self.within(row..u64::MAX).next().map(|range| range.start)
    }

    #[must_use]
    pub fn intersect(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|range| other.within(range.clone())).collect())
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        let starts = [0].into_iter().chain(other.0.iter().map(|range| range.end));
        let ends = other.0.iter().map(|range| range.start).chain([u64::MAX]);
        self.intersect(&starts.zip(ends).map(|(start, end)| start..end).collect())
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_operations_agree_with_membership() {
        let mut random = fastrand::Rng::with_seed(1);
        let members = |set: &RowRanges| set.ranges().iter().cloned().flatten().collect::<Vec<u64>>();
        for _ in 0..500 {
            let mut some = || (0..4).map(|_| random.u64(0..30)..random.u64(0..30)).collect::<Vec<_>>();
            let (a, b) = (some(), some());
            let has = |ranges: &[Range<u64>], row: &u64| ranges.iter().any(|range| range.contains(row));
            let (x, y): (RowRanges, RowRanges) = (a.iter().cloned().collect(), b.iter().cloned().collect());
            assert_eq!(members(&x.union(&y)), (0..30).filter(|r| has(&a, r) || has(&b, r)).collect::<Vec<_>>());
            assert_eq!(members(&x.intersect(&y)), (0..30).filter(|r| has(&a, r) && has(&b, r)).collect::<Vec<_>>());
            assert_eq!(members(&x.without(&y)), (0..30).filter(|r| has(&a, r) && !has(&b, r)).collect::<Vec<_>>());
            assert_eq!(x.next_from(15), (15..30).find(|r| has(&a, r)));
        }
    }
}
