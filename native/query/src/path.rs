//! A value within a row, as a user names it: a column, a field of a ROW, or the key of a MAP.

use std::fmt;

use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::find_field;
use paimon_scan_table::{DataType, Field, TypeKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// The field of exactly this name, or else the one that has it in another case.
pub(crate) fn named<'a>(fields: &'a [Field], name: &str) -> Result<Option<&'a Field>> {
    let folded = name.to_lowercase();
    match fields.iter().find(|field| field.name == name) {
        None if fields.iter().any(|field| field.name.to_lowercase() == folded) => {
            find_field(fields, name, false).map(Some)
        }
        exact => Ok(exact),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Path {
    /// A column, then fields of ROWs.
    pub names: Vec<String>,
    /// In the MAP that the names lead to.
    pub key: Option<String>,
}

impl Path {
    /// Spells the names as the table does, and gives the type. An unknown name has none, and is left for the reader to
    /// refuse, since that also knows the hidden columns.
    pub(crate) fn resolve<'a>(&mut self, mut fields: &'a [Field]) -> Result<Option<&'a DataType>> {
        let mut data_type = None;
        for name in &mut self.names {
            let Some(field) = named(fields, name)? else { return Ok(None) };
            name.clone_from(&field.name);
            fields = if let TypeKind::Row(inner) = &field.data_type.kind { inner } else { &[] };
            data_type = Some(&field.data_type);
        }
        match (&self.key, data_type.map(|found| &found.kind)) {
            (Some(_), Some(TypeKind::Map(key, value))) if key.kind.is_string() => Ok(Some(value)),
            (Some(_), Some(other)) => Err(Error::invalid(format!("{self} needs a MAP with string keys, not {other}"))),
            _ => Ok(data_type),
        }
    }

    /// As a filter's `column`. A descriptor has no form for a key, so that one is only for a [`crate::Remainder`].
    pub(crate) fn in_filter(&self) -> Json {
        match (&self.names[..], &self.key) {
            (_, Some(_)) => json!(self),
            ([name], _) => json!(name),
            (names, _) => json!(names),
        }
    }

    pub(crate) fn of_filter(column: &Json) -> Result<Self> {
        let whole = match column {
            Json::String(name) => json!({"names": [name]}),
            Json::Array(names) => json!({"names": names}),
            other => other.clone(),
        };
        serde_json::from_value(whole).map_err(Error::internal)
    }

    /// As one of a descriptor's `columns`, which holds the value inside [`depth`](Self::depth) ROWs of one field.
    pub(crate) fn selector(&self) -> Json {
        let mut names = self.names.iter().rev();
        let last = names.next();
        let inner = self.key.as_ref().map_or(json!(last), |key| json!({"column": last, "keys": [key]}));
        names.fold(inner, |inner, name| json!({"column": name, "fields": [inner]}))
    }

    pub(crate) fn depth(&self) -> usize {
        self.names.len().saturating_sub(1) + usize::from(self.key.is_some())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names.join("."))?;
        self.key.iter().try_for_each(|key| write!(f, "['{key}']"))
    }
}
