//! `bsi`: bit slices of the values from zero up, and of the magnitudes of the negative ones.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::wire::Input;

use super::query::Query;
use super::slices::{self, Comparison, Slices};
use super::{Answer, Index, check_version};
use crate::roaring_bitmap;

pub fn answer(index: &Index, query: &Query) -> Result<Answer> {
    let mut input = Input::new(index.body);
    check_version(&mut input)?;
    if !index.covers(input.i32()?) {
        return Ok(None);
    }
    let (positive_base, positive) = input.optional(half)?.unwrap_or_default();
    let (negative_base, negative) = input.optional(half)?.unwrap_or_default();
    slices::answer(index, query, &positive.present | &negative.present, |key| {
        let key = key.as_wide().ok_or_else(|| Error::unsupported("it holds only integers"))?;
        Ok(if key >= 0 {
            let Comparison { less, equal } = positive.compare(key - positive_base);
            Comparison { less: less | &negative.present, equal }
        } else {
            let Comparison { less, equal } = negative.compare(-key - negative_base);
            Comparison { less: &negative.present - less - &equal, equal }
        })
    })
}

/// The number that the slices count from, and the slices.
fn half(input: &mut Input) -> Result<(i128, Slices)> {
    check_version(input)?;
    let (base, _greatest) = (input.i64()?, input.i64()?);
    Ok((base.into(), Slices::new(roaring_bitmap(input)?, input.list(roaring_bitmap)?)?))
}
