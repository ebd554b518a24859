//! The columns that a user names, as a descriptor's selectors.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::{DataType, Field, TypeKind};
use serde_json::{Value as Json, json};

use crate::path::named;

/// The names in a list such as `id,props['a,b']`.
pub fn split_list(list: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for part in list.split(',').filter(|_| !list.is_empty()) {
        let is_open = |name: &&mut String| (name.contains("['") || name.contains("[\"")) && !name.trim().ends_with(']');
        match names.last_mut().filter(is_open) {
            Some(open) => open.extend([",", part]),
            None => names.push(part.to_owned()),
        }
    }
    names
}

/// Each column comes where it is first named, with the fields or keys that are named beneath it.
pub(crate) fn selectors(names: &[String], fields: &[Field]) -> Result<Vec<Json>> {
    if names.iter().any(String::is_empty) {
        return Err(Error::invalid("the list of columns has an empty name"));
    }
    let is_all = |name: &str| name.trim() == "*" && fields.iter().all(|field| field.name != "*");
    let mut paths = Vec::new();
    for name in names {
        if is_all(name) { paths.extend(fields.iter().map(|field| field.name.as_str())) } else { paths.push(name) }
    }
    select(&paths, fields)
}

/// What is named of one column.
#[derive(Default)]
struct Parts<'a> {
    is_whole: bool,
    fields: Vec<&'a str>,
    keys: Vec<String>,
}

enum Rest<'a> {
    Nothing,
    Path(&'a str),
    Key(String),
}

fn select<'a>(paths: &[&'a str], fields: &'a [Field]) -> Result<Vec<Json>> {
    let mut columns: Vec<(&str, Parts)> = Vec::new();
    for path in paths {
        let (name, rest) = first_step(path, fields)?;
        let position = columns.iter().position(|(earlier, _)| *earlier == name).unwrap_or_else(|| {
            columns.push((name, Parts::default()));
            columns.len() - 1
        });
        let parts = &mut columns[position].1;
        match rest {
            Rest::Nothing => parts.is_whole = true,
            Rest::Path(rest) => parts.fields.push(rest),
            Rest::Key(key) if !parts.keys.contains(&key) => parts.keys.push(key),
            Rest::Key(_) => {}
        }
    }
    let selector = |(name, parts): (&str, Parts<'a>)| {
        let inner = fields.iter().find(|field| field.name == name).map_or(&[][..], |f| fields_within(&f.data_type));
        match (parts.is_whole, parts.keys.is_empty(), parts.fields.is_empty()) {
            (true, ..) => Ok(json!(name)),
            (_, true, _) => Ok(json!({"column": name, "fields": select(&parts.fields, inner)?})),
            (.., true) => Ok(json!({"column": name, "keys": parts.keys})),
            _ => Err(Error::invalid(format!("name either keys of {name:?} or fields of its values"))),
        }
    };
    columns.into_iter().map(selector).collect()
}

/// Names may hold dots, brackets and spaces, so the longest that exists wins. One that does not exist is left for the
/// reader to refuse, since it also knows the hidden columns.
fn first_step<'a>(path: &'a str, fields: &'a [Field]) -> Result<(&'a str, Rest<'a>)> {
    let trimmed = path.trim();
    let cuts = trimmed.match_indices(['.', '[']).filter(|_| !fields.is_empty()).filter_map(|(at, mark)| {
        let (name, rest) = (&trimmed[..at], &trimmed[at + 1..]);
        Some((name, if mark == "." { Rest::Path(rest) } else { Rest::Key(quoted_key(rest)?) }))
    });
    let mut unknown = (trimmed, Rest::Nothing);
    for (name, rest) in [(path, Rest::Nothing), (trimmed, Rest::Nothing)].into_iter().chain(cuts.rev()) {
        match named(fields, name)? {
            Some(field) => return Ok((&field.name, rest)),
            None => unknown = (name, rest),
        }
    }
    Ok(unknown)
}

/// The key in `'key']`.
fn quoted_key(text: &str) -> Option<String> {
    let inner = text.strip_suffix(']')?.trim();
    let unquoted = |quote: &str| Some(inner.strip_prefix(quote)?.strip_suffix(quote)?.replace(&quote.repeat(2), quote));
    unquoted("'").or_else(|| unquoted("\""))
}

fn fields_within(data_type: &DataType) -> &[Field] {
    match &data_type.kind {
        TypeKind::Row(fields) => fields,
        TypeKind::Array(inner) | TypeKind::Map(_, inner) => fields_within(inner),
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_gather_under_their_column_and_names_keep_their_dots() {
        let int = |name| Field::new(0, name, TypeKind::Int);
        let fields = [int("a"), int("s.z"), Field::new(1, "s", TypeKind::Row(vec![int("x"), int("y")])), int("m")];
        for (list, expected) in [
            ("", json!([])),
            ("s.y, a,s.x", json!([{"column": "s", "fields": ["y", "x"]}, "a"])),
            ("s.x,s,s.z", json!(["s", "s.z"])),
            ("_ROW_ID", json!(["_ROW_ID"])),
            ("m,*,_ROW_ID", json!(["m", "a", "s.z", "s", "_ROW_ID"])),
            ("A,S.X", json!(["a", {"column": "s", "fields": ["x"]}])),
            (r#"m['a,b.c'],a,M["it's"],m['it''s']"#, json!([{"column": "m", "keys": ["a,b.c", "it's"]}, "a"])),
        ] {
            assert_eq!(json!(selectors(&split_list(list), &fields).unwrap()), expected, "{list}");
        }
        assert!(selectors(&split_list("a,"), &fields).is_err());
    }

    #[test]
    fn an_exact_name_wins_and_another_case_must_fit_only_one() {
        let fields = ["ab", "Ab"].map(|name| Field::new(0, name, TypeKind::Int));
        assert_eq!(selectors(&["Ab".into()], &fields), Ok(vec![json!("Ab")]));
        assert!(selectors(&["AB".into()], &fields).unwrap_err().to_string().contains("ambiguous"));
    }
}
