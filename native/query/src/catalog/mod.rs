//! From a table's name to its folder: as it is written, in a warehouse, or by asking a REST catalog.

mod rest;
mod rules;
mod served;
mod vendor;

use std::collections::BTreeMap;

use paimon_scan_error::{Error, Result};
use paimon_scan_io::FileIo;
use paimon_scan_resources::Resources;
use paimon_scan_table::paths::join;
use paimon_scan_table::types::near_match;
use rest::Rest;
pub(crate) use rules::Authorization;
pub(crate) use served::Served;
pub(crate) use vendor::Vendor;

use crate::location::{Name, resolved};
use crate::{Storage, TableRequest, is_of_storage};

const OPTIONS: &[&str] = &["metastore", "warehouse", "uri", "prefix", "token", "token.provider", "data-token.enabled"];

pub(crate) struct Found {
    pub name: Name,
    /// With what the catalog adds to it.
    pub storage: Storage,
    pub served: Option<Served>,
}

pub(crate) fn find(text: &str, settings: &TableRequest, storage: Storage, resources: &Resources) -> Result<Found> {
    let options = options(settings)?;
    if options.is_empty() {
        return Ok(Found { name: Name::parse(text)?, storage, served: None });
    }
    let (database, mut name) = identifier(text)?;
    let default = if options.contains_key("uri") { "rest" } else { "filesystem" };
    match options.get("metastore").map_or(default.into(), |kind| kind.trim().to_ascii_lowercase()).as_str() {
        "filesystem" => {
            let of_rest = options.keys().find(|key| !["metastore", "warehouse"].contains(&key.as_str()));
            if let Some(key) = of_rest {
                return Err(Error::invalid(format!("the catalog option {key} needs a REST catalog, named by its uri")));
            }
            let warehouse = options.get("warehouse").filter(|folder| !folder.trim().is_empty());
            let warehouse = warehouse.ok_or_else(|| Error::invalid("the catalog has no warehouse"))?;
            name.location = join(&resolved(warehouse)?, &format!("{database}.db/{}", name.location));
            Ok(Found { name, storage, served: None })
        }
        "rest" => {
            let io = FileIo::new(&storage.options(), resources.clone());
            let (rest, configured) = Rest::connect(options, storage.inherits, &io)?;
            let branch = name.branch.as_ref().or(settings.branch.as_ref()).or(settings.options.get("branch"));
            let served = Served::load(rest, io, database, &name.location, branch.map_or("", String::as_str))?;
            let mut storage = storage.over(&configured);
            if configured.get("data-token.enabled").is_some_and(|flag| flag.trim().eq_ignore_ascii_case("true")) {
                storage.vendor = served.vendor();
            }
            name.location = served.location()?;
            Ok(Found { name, storage, served: Some(served) })
        }
        other => Err(Error::unsupported(format!(
            "the metastore {other:?} is not supported; there are filesystem and rest, or name the table's folder"
        ))),
    }
}

/// Those that are not of storage.
fn options(settings: &TableRequest) -> Result<BTreeMap<String, String>> {
    let mut options = settings.catalog.clone();
    options.retain(|key, _| !is_of_storage(key));
    if let Some(key) = options.keys().find(|key| !OPTIONS.contains(&key.as_str()) && !key.starts_with("header.")) {
        let hint = near_match(key, OPTIONS.iter().copied());
        return Err(Error::invalid(format!("the catalog option {key:?} has no effect here{hint}")));
    }
    if let Some(warehouse) = &settings.warehouse
        && options.insert("warehouse".into(), warehouse.clone()).is_some_and(|other| other != *warehouse)
    {
        return Err(Error::invalid("two different warehouses are given"));
    }
    Ok(options)
}

/// Takes `DATABASE.TABLE` and its suffixes. The name's location is the table's own name.
fn identifier(text: &str) -> Result<(String, Name)> {
    let text = text.trim();
    let quoted = text.strip_prefix('`').and_then(|rest| rest.split_once("`."));
    let parts = quoted
        .or_else(|| text.split_once('.'))
        .map(|(database, table)| (database.to_owned(), Name::with_suffixes(&table.replace('`', ""), |_| false)));
    let is_name = |name: &str| !name.trim_matches('.').is_empty() && !name.contains('/');
    parts.filter(|(database, table)| is_name(database) && is_name(&table.location)).ok_or_else(|| {
        Error::invalid(format!("in a catalog a table is named DATABASE.TABLE, and {text:?} is not of that form"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_is_cut_at_its_first_dot_outside_quotes() {
        for (text, expected) in [
            ("shop.orders", ("shop", "orders", None, None)),
            ("`my.shop`.`a.b$branch_fix$RO`", ("my.shop", "a.b", Some("fix"), Some("ro"))),
        ] {
            let (database, name) = identifier(text).unwrap();
            assert_eq!((&*database, &*name.location, name.branch.as_deref(), name.system_table.as_deref()), expected);
        }
        assert!(["orders", ".orders", "shop.", "shop...", "shop.db/orders"].iter().all(|t| identifier(t).is_err()));
    }
}
