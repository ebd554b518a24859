//! Bit slices, which hold a number for each row as one bitmap for each bit, and queries on anything that is ordered.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::Value;
use roaring::RoaringBitmap;

use super::query::Query;
use super::{Answer, Index};

/// Each key costs a pass over every slice, so a longer list is cheaper to test on the rows themselves.
const MOST_KEYS: usize = 256;

/// The rows whose value is less than a key, and those whose value equals it.
#[derive(Default)]
pub struct Comparison {
    pub less: RoaringBitmap,
    pub equal: RoaringBitmap,
}

#[derive(Default)]
pub struct Slices {
    /// The rows that have a number.
    pub present: RoaringBitmap,
    /// From the lowest bit up.
    bits: Vec<RoaringBitmap>,
}

impl Slices {
    pub fn new(present: RoaringBitmap, bits: Vec<RoaringBitmap>) -> Result<Self> {
        if bits.len() > 64 {
            return Err(Error::corrupt(format!("it has {} slices", bits.len())));
        }
        Ok(Self { present, bits })
    }

    pub fn compare(&self, number: i128) -> Comparison {
        if number < 0 {
            return Comparison::default();
        } else if number >> self.bits.len() != 0 {
            return Comparison { less: self.present.clone(), ..Comparison::default() };
        }
        let (mut less, mut equal) = (RoaringBitmap::new(), self.present.clone());
        for (bit, set) in self.bits.iter().enumerate().rev() {
            if number >> bit & 1 == 1 {
                less |= &equal - set;
                equal &= set;
            } else {
                equal -= set;
            }
        }
        Comparison { less, equal }
    }
}

/// `present` holds the rows that are not NULL.
pub fn answer(
    index: &Index,
    query: &Query,
    present: RoaringBitmap,
    compare: impl Fn(&Value) -> Result<Comparison>,
) -> Result<Answer> {
    let any_of = |keys: &[Value]| -> Result<RoaringBitmap> {
        keys.iter().try_fold(RoaringBitmap::new(), |rows, key| Ok(rows | compare(key)?.equal))
    };
    let below = |key, or_equal| compare(key).map(|rows| if or_equal { rows.less | rows.equal } else { rows.less });
    Ok(Some(match query {
        Query::Null => index.all_rows() - present,
        Query::In(keys) if keys.len() <= MOST_KEYS => any_of(keys)?,
        Query::NotIn(keys) if keys.len() <= MOST_KEYS => present - any_of(keys)?,
        Query::Below { key, or_equal } => below(key, *or_equal)?,
        Query::Above { key, or_equal } => present - below(key, !or_equal)?,
        Query::NotNull | Query::In(_) | Query::NotIn(_) => present,
    }))
}
