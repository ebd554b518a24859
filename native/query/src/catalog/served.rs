//! One table of a REST catalog.

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_io::FileIo;
use paimon_scan_plan::{Catalog, Latest, Published, Snapshot, as_damage, if_found};
use paimon_scan_table::BranchId;
use paimon_scan_table::types::near_match;
use serde_json::{Value as Json, json};

use super::rest::Refusal;
use super::{Rest, Vendor};

/// What Paimon gives a schema that comes from a catalog.
const SCHEMA_VERSION: u32 = 3;

pub(crate) struct Served {
    rest: Rest,
    io: FileIo,
    database: String,
    table: String,
    /// The branch that was asked for, and what the catalog said of it.
    branch: BranchId,
    loaded: Json,
}

impl Served {
    pub(super) fn load(rest: Rest, io: FileIo, database: String, table: &str, branch: &str) -> Result<Self> {
        let (table, branch) = (table.to_owned(), BranchId::new(branch)?);
        let served = Self { rest, io, database, table, branch, loaded: Json::Null };
        match served.call(&served.branch, None, None) {
            Ok(loaded) => Ok(Self { loaded, ..served }),
            Err(refusal) if refusal.error.kind() == Kind::NotFound => Err(served.missing()),
            Err(refusal) => Err(refusal.into()),
        }
    }

    pub(super) fn location(&self) -> Result<String> {
        let path = self.loaded["path"].as_str().filter(|path| !path.is_empty());
        path.map(str::to_owned).ok_or_else(|| Error::unsupported("the catalog gives no path for the table"))
    }

    /// As in Paimon, an external table is read with the client's own credentials.
    pub(super) fn vendor(&self) -> Option<Vendor> {
        (!is_external(&self.loaded)).then(|| Vendor::new(&self.rest, &self.database, self.name_of(&self.branch)))
    }

    /// The row filters and column masks of a branch, if these columns of it may be read. `None` asks for all.
    pub(super) fn authorize(&self, branch: &BranchId, columns: Option<Vec<&str>>) -> Result<Json> {
        Ok(self.call(branch, Some("auth"), Some(json!({"select": columns})))?)
    }

    /// Each request names the table, so a new table of that name could have answered some of them.
    pub(crate) fn check_same_table(&self) -> Result<()> {
        if self.call(&self.branch, None, None)?["id"] == self.loaded["id"] {
            return Ok(());
        }
        Err(Error::invalid("the table was dropped and created again after it was opened; open it again"))
    }

    fn name_of(&self, branch: &BranchId) -> String {
        if branch.is_main() { self.table.clone() } else { format!("{}$branch_{}", self.table, branch.name()) }
    }

    fn call(&self, branch: &BranchId, part: Option<&str>, body: Option<Json>) -> Result<Json, Refusal> {
        let name = self.name_of(branch);
        let answer = self.rest.call(
            &self.io,
            &[&["databases", &self.database, "tables", &name], part.as_slice()].concat(),
            body,
        );
        answer
            .map_err(|refusal| Refusal { error: refusal.error.within(format!("{}.{name}", self.database)), ..refusal })
    }

    fn missing(&self) -> Error {
        let listed = self.rest.call(&self.io, &["databases", &self.database, "tables"], None).unwrap_or_default();
        let names: Vec<&str> = listed["tables"].as_array().into_iter().flatten().filter_map(Json::as_str).collect();
        let hint = if names.contains(&self.table.as_str()) { String::new() } else { near_match(&self.table, names) };
        let name = self.name_of(&self.branch);
        Error::new(Kind::NotFound, format!("the catalog has no table {}.{name}{hint}", self.database))
    }

    fn latest(&self, branch: &BranchId) -> Result<Latest> {
        match self.call(branch, Some("snapshot"), None) {
            Ok(answer) => {
                let snapshot = Some(answer["snapshot"]["snapshot"].clone()).filter(|json| !json.is_null());
                if snapshot.is_none() && !answer["snapshot"].is_null() {
                    return Err(Error::corrupt("the catalog's answer holds no snapshot"));
                }
                snapshot.map(Snapshot::from_json).transpose().map(Latest::Snapshot).map_err(as_damage)
            }
            Err(refusal) if refusal.error.kind() == Kind::Unsupported => Ok(Latest::OnStorage),
            Err(refusal) if refusal.error.kind() == Kind::NotFound && refusal.resource == "SNAPSHOT" => {
                Ok(Latest::Snapshot(None))
            }
            Err(refusal) => Err(refusal.into()),
        }
    }
}

fn is_external(table: &Json) -> bool {
    table["isExternal"] == true
}

impl Catalog for Served {
    fn branch(&self, branch: &BranchId) -> Result<Option<Published>> {
        let other = || if_found(self.call(branch, None, None).map_err(Error::from));
        let Some(table) = (if *branch == self.branch { Some(self.loaded.clone()) } else { other()? }) else {
            return Ok(None);
        };
        let mut schema = table["schema"].as_object().cloned().unwrap_or_default();
        schema.extend([("version".into(), json!(SCHEMA_VERSION)), ("id".into(), table["schemaId"].clone())]);
        let latest = if is_external(&table) { Latest::OnStorage } else { self.latest(branch)? };
        Ok(Some(Published { schema: schema.into(), latest }))
    }
}
