//! A scan's options, from the fields of a `dev.paimonscan.internal.ScanSettings`.

use jni::objects::JObject;
use jni::signature::FieldSignature;
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_scan::{Part, ScanOptions};
use paimon_scan_table::descriptor::{Condition, FilterMode, from_json, parse_limited};
use serde_json::json;

use crate::guard::Failure;
use crate::values::{self, ByteArrays, boolean_field, string_field};

const INTEGER: FieldSignature = jni_sig!("Ljava/lang/Integer;");
const LONG: FieldSignature = jni_sig!("Ljava/lang/Long;");

pub fn scan_options(env: &mut Env, settings: &JObject) -> Result<ScanOptions, Failure> {
    let default = ScanOptions::default();
    let memory_bytes = count(env, settings, jni_str!("memoryBytes"), LONG)?;
    let part_index = count(env, settings, jni_str!("partIndex"), INTEGER)?;
    let part_count = count(env, settings, jni_str!("partCount"), INTEGER)?;
    Ok(ScanOptions {
        filter: filter(env, settings)?,
        memory_bytes: memory_bytes.unwrap_or(default.memory_bytes),
        is_elastic: memory_bytes.is_none(),
        batch_rows: count(env, settings, jni_str!("batchRows"), INTEGER)?.unwrap_or(default.batch_rows),
        batch_bytes: count(env, settings, jni_str!("batchBytes"), LONG)?.unwrap_or(default.batch_bytes),
        threads: count(env, settings, jni_str!("threads"), INTEGER)?.unwrap_or(default.threads),
        part: part_index.zip(part_count).map(|(index, count)| Part { index, count }),
        spill_folder: string_field(env, settings, jni_str!("spillFolder"))?.map(Into::into),
        query_id: string_field(env, settings, jni_str!("queryId"))?,
        dump_folder: string_field(env, settings, jni_str!("dumpFolder"))?.map(Into::into),
        ..default
    })
}

/// A field that holds a boxed number, or null.
fn count(env: &mut Env, settings: &JObject, name: &JNIStr, boxed: FieldSignature) -> Result<Option<usize>, Failure> {
    let number = env.get_field(settings, name, boxed)?.l()?;
    if number.is_null() {
        return Ok(None);
    }
    let value = env.call_method(&number, jni_str!("longValue"), jni_sig!("()J"), &[])?.j()?;
    env.delete_local_ref(number);
    let negative = |_| Error::invalid(format!("scan options: {name} cannot be {value}"));
    Ok(Some(usize::try_from(value).map_err(negative)?))
}

fn filter(env: &mut Env, settings: &JObject) -> Result<Option<(Condition, FilterMode)>, Failure> {
    let filters = env.get_field(settings, jni_str!("filters"), jni_sig!("[[B"))?.l()?;
    let filters = env.cast_local::<ByteArrays>(filters)?;
    let filters = values::byte_arrays(env, &filters)?;
    if filters.is_empty() {
        return Ok(None);
    }
    let is_exact = boolean_field(env, settings, jni_str!("filtersAreExact"))?;
    let condition = all_of(&filters).within(|| "scan options: filter")?;
    Ok(Some((condition, if is_exact { FilterMode::Exact } else { FilterMode::Hint })))
}

fn all_of(filters: &[Vec<u8>]) -> Result<Condition> {
    let parse = |json: &Vec<u8>| from_json(&parse_limited(json)?);
    if let [only] = filters {
        return parse(only);
    }
    let mut all: Condition = from_json(&json!({ "op": "and" }))?;
    all.args = Some(filters.iter().map(parse).collect::<Result<_>>()?);
    Ok(all)
}
