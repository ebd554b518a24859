//! One version of a table's schema.

use std::collections::HashSet;

use paimon_scan_error::{Error, Result};
use serde_json::Value as Json;

use crate::types::find_field;
use crate::{Field, Options, wire};

/// The columns that Paimon adds to a table's own.
pub mod special {
    use crate::{DataType, Field, TypeKind};

    pub const KEY_ID_START: i32 = i32::MAX / 2;
    pub const SEQUENCE_NUMBER_ID: i32 = i32::MAX - 1;
    pub const VALUE_KIND_ID: i32 = i32::MAX - 2;
    pub const LEVEL_ID: i32 = i32::MAX - 3;
    pub const ROW_KIND_ID: i32 = i32::MAX - 4;
    pub const ROW_ID_ID: i32 = i32::MAX - 5;
    /// The first two have the ids and names of the metadata columns of Paimon's Spark connector.
    pub const ROW_INDEX_ID: i32 = i32::MAX - 100;
    pub const FILE_PATH_ID: i32 = i32::MAX - 101;
    pub const FILE_NUMBER_ID: i32 = i32::MAX - 200;

    /// Row kinds by their stored number.
    pub const ROW_KINDS: [&str; 4] = ["+I", "-U", "+U", "-D"];
    pub const INSERT: i8 = 0;
    pub const UPDATE_BEFORE: i8 = 1;
    pub const UPDATE_AFTER: i8 = 2;
    pub const DELETE: i8 = 3;

    /// The copy of a key column that a key-value file stores.
    pub fn key(field: &Field) -> Field {
        Field::new(field.id.wrapping_add(KEY_ID_START), format!("_KEY_{}", field.name), field.data_type.clone())
    }

    pub fn sequence_number() -> Field {
        Field::new(SEQUENCE_NUMBER_ID, "_SEQUENCE_NUMBER", DataType::from(TypeKind::BigInt).not_null())
    }

    pub fn value_kind() -> Field {
        Field::new(VALUE_KIND_ID, "_VALUE_KIND", DataType::from(TypeKind::TinyInt).not_null())
    }

    pub fn level() -> Field {
        Field::new(LEVEL_ID, "_LEVEL", TypeKind::Int)
    }

    pub fn row_kind() -> Field {
        Field::new(ROW_KIND_ID, "rowkind", TypeKind::VarChar(crate::types::MAX_LENGTH))
    }

    pub fn row_id() -> Field {
        Field::new(ROW_ID_ID, "_ROW_ID", DataType::from(TypeKind::BigInt).not_null())
    }

    /// The columns that say where a row is stored.
    pub fn places() -> [Field; 3] {
        [
            Field::new(FILE_PATH_ID, "__paimon_file_path", TypeKind::STRING),
            Field::new(FILE_NUMBER_ID, "__paimon_file_number", TypeKind::Int),
            Field::new(ROW_INDEX_ID, "__paimon_row_index", TypeKind::BigInt),
        ]
    }

    pub fn is_place(id: i32) -> bool {
        matches!(id, FILE_PATH_ID | FILE_NUMBER_ID | ROW_INDEX_ID)
    }
}

/// The name of a branch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BranchId(String);

impl Default for BranchId {
    fn default() -> Self {
        Self("main".to_owned())
    }
}

impl BranchId {
    /// A blank name means `main`. A name is one folder, so it cannot hold a slash.
    pub fn new(name: &str) -> Result<Self> {
        if name.contains('/') {
            return Err(Error::invalid(format!("the branch name {name:?} holds a slash")));
        }
        Ok(if name.trim().is_empty() { Self::default() } else { Self(name.to_owned()) })
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn is_main(&self) -> bool {
        self.0 == "main"
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub id: i64,
    pub fields: Vec<Field>,
    pub partition_keys: Vec<String>,
    pub primary_keys: Vec<String>,
    /// With the values that old schema versions imply.
    pub options: Options,
}

impl Schema {
    /// Parses a `schema-N` file.
    pub fn parse(bytes: &[u8]) -> Result<Schema> {
        Self::from_json(&wire::parse_json(bytes)?)
    }

    pub fn from_json(json: &Json) -> Result<Schema> {
        const NEWEST_VERSION: i64 = 3;
        let version = json["version"].as_i64().unwrap_or(1);
        if version > NEWEST_VERSION {
            return Err(Error::unsupported(format!("schema version {version} is newer than {NEWEST_VERSION}")));
        }
        let implied = [(1, "bucket", "1"), (2, "file.format", "orc")].into_iter();
        let implied = implied.filter(|(last_version, ..)| version <= *last_version);
        let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let stored = json["options"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), text(value)));
        let options = implied.map(|(_, key, value)| (key, value.to_owned())).chain(stored).collect();
        let fields = Field::list_from_json(&json["fields"])?;
        let mut ids = HashSet::new();
        if let Some(twin) = fields.iter().find(|field| !ids.insert(field.id)) {
            return Err(Error::invalid(format!("two columns have the id {}", twin.id)));
        }
        let columns = |key: &str| -> Result<Vec<String>> {
            let malformed = || Error::invalid(format!("the schema's {key:?} must be an array of column names"));
            let names = json[key].as_array().ok_or_else(malformed)?.iter();
            names
                .map(|name| Ok(find_field(&fields, name.as_str().ok_or_else(malformed)?, true)?.name.clone()))
                .collect()
        };
        Ok(Schema {
            id: json["id"].as_i64().ok_or_else(|| Error::invalid("the schema has no \"id\""))?,
            partition_keys: columns("partitionKeys")?,
            primary_keys: columns("primaryKeys")?,
            fields,
            options,
        })
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn field_by_id(&self, id: i32) -> Option<&Field> {
        // Until a column is dropped or nested, an id is a position.
        let likely = usize::try_from(id).ok().and_then(|position| self.fields.get(position));
        likely.into_iter().chain(&self.fields).find(|field| field.id == id)
    }

    pub fn has_primary_key(&self) -> bool {
        !self.primary_keys.is_empty()
    }

    pub fn partition_fields(&self) -> Vec<Field> {
        self.partition_keys.iter().filter_map(|name| self.field(name)).cloned().collect()
    }

    /// What files are sorted by: the primary key less the partition columns.
    pub fn key_fields(&self) -> Vec<Field> {
        let names = self.primary_keys.iter().filter(|name| !self.partition_keys.contains(name));
        names.filter_map(|name| self.field(name)).cloned().collect()
    }
}
