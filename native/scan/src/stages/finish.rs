//! The last stage before export. It makes the ROWs of extractions, and for a host that wants every digit of a
//! timestamp, splits each into milliseconds and nanoseconds.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, Int64Array, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::{Decimal128Type, Int64Type};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_expr::{Conversion, HostRules, PartMap};
use paimon_scan_file::WindowCache;
use paimon_scan_resources::Resources;
use paimon_scan_table::types::layout::{nanos_per_unit, struct_array};
use paimon_scan_table::types::{Extraction, blank, is_blank};
use paimon_scan_table::{DataType, Field, Hints, Source};
use paimon_scan_variant::Extractor;

use super::Rows;

struct Finish {
    input: Rows,
    /// For each column that changes, its name and its steps.
    steps: Vec<Option<(String, [Conversion; 2])>>,
    cache: WindowCache,
}

pub(crate) fn finish(
    input: Rows,
    fields: &[Field],
    splits_timestamps: bool,
    rules: &HostRules,
    resources: &Resources,
) -> Result<Rows> {
    let extract = |_: &DataType, extraction: Option<&Extraction>| -> Result<Option<PartMap>> {
        Ok(match extraction.cloned() {
            None => None,
            Some(Extraction::Keys(keys)) => Some(Box::new(move |maps, _| values_of_keys(maps, &keys))),
            Some(Extraction::Paths(paths)) => {
                let extractor = Extractor::new(&paths, rules, resources)?;
                Some(Box::new(move |variants, present| extractor.extract(variants, present)))
            }
        })
    };
    let split = |data_type: &DataType, _: Option<&Extraction>| {
        let unit = data_type.kind.timestamp_precision().filter(|_| splits_timestamps).map(nanos_per_unit);
        Ok(unit.map(|unit| -> PartMap { Box::new(move |timestamps, _| millis_and_nanos(timestamps, unit)) }))
    };
    let steps = fields.iter().map(|field| {
        if !(field.has_extraction() || splits_timestamps && field.data_type.has_timestamp(|_| true)) {
            return Ok(None);
        }
        let steps = [Conversion::of_parts(field, &extract)?, Conversion::of_parts(&field.extracted(), &split)?];
        Ok(Some((field.name.clone(), steps)))
    });
    let steps: Vec<_> = steps.collect::<Result<_>>()?;
    if steps.iter().all(Option::is_none) {
        return Ok(input);
    }
    Ok(Box::new(Finish { input, steps, cache: WindowCache::new(fields.len(), resources) }))
}

impl Source for Finish {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.cache.clear();
        self.input.advance()
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let Some((name, steps)) = &self.steps[index] else { return self.input.column(index) };
        self.cache.get_or_make(index, || {
            let column = self.input.column(index)?;
            let finish = |column| {
                steps.iter().try_fold(column, |column, step| step.apply(&column)).within(|| format!("column {name:?}"))
            };
            if is_blank(&column) {
                let first = finish(column.slice(0, 1))?;
                if first.is_null(0) {
                    return Ok(blank(first.data_type(), column.len()));
                }
            }
            finish(column)
        })
    }

    fn hint(&mut self, hints: &Hints) {
        self.input.hint(hints);
    }
}

/// Of two entries with one key, the first counts.
fn values_of_keys(maps: &dyn Array, keys: &[String]) -> Result<ArrayRef> {
    let maps = maps.as_list::<i32>();
    let entries = maps.values().as_struct();
    let names = entries.column(0).as_binary_view();
    let columns = keys.iter().map(|key| {
        let is_key = |entry: &i32| names.is_valid(*entry as usize) && names.value(*entry as usize) == key.as_bytes();
        let found =
            maps.value_offsets().windows(2).map(|span| (span[0]..span[1]).find(is_key).map(|entry| entry as u32));
        take(entries.column(1), &found.collect::<UInt32Array>(), None).map_err(Error::internal)
    });
    struct_array(columns.collect::<Result<_>>()?, maps.nulls().cloned(), maps.len())
}

fn millis_and_nanos(timestamps: &dyn Array, unit: i64) -> Result<ArrayRef> {
    let counts = || timestamps.as_primitive::<Int64Type>().values();
    let (millis, nanos): (Int64Array, Vec<i32>) = match unit {
        1_000_000 => (Int64Array::new(counts().clone(), None), vec![0; timestamps.len()]),
        1_000 => {
            let millis: Vec<i64> = counts().iter().map(|micros| micros.div_euclid(1000)).collect();
            let nanos = counts()
                .iter()
                .zip(&millis)
                .map(|(micros, millis)| micros.wrapping_sub(millis.wrapping_mul(1000)) as i32 * 1000)
                .collect();
            (millis.into(), nanos)
        }
        _ => {
            // Java's milliseconds are 64 bits wide, so no value that it reads loses any.
            let parts = |&nanos: &i128| match i64::try_from(nanos) {
                Ok(nanos) => (nanos.div_euclid(1_000_000), nanos.rem_euclid(1_000_000) as i32),
                Err(_) => (nanos.div_euclid(1_000_000) as i64, nanos.rem_euclid(1_000_000) as i32),
            };
            let (millis, nanos): (Vec<_>, _) =
                timestamps.as_primitive::<Decimal128Type>().values().iter().map(parts).unzip();
            (millis.into(), nanos)
        }
    };
    struct_array(
        vec![Arc::new(millis), Arc::new(Int32Array::from(nanos))],
        timestamps.nulls().cloned(),
        timestamps.len(),
    )
}
