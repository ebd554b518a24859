//! A branch of the table as a scan reads it: today's schema, and the stored schemas that its files name.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_expr::HostRules;
use paimon_scan_file::FileOptions;
use paimon_scan_io::FileIo;
use paimon_scan_table::predicate::{ColumnRef, Leaf};
use paimon_scan_table::wire::stored_json_error;
use paimon_scan_table::{BranchId, DataType, Field, Predicate, Schema, TypeKind, descriptor, paths};

pub(crate) struct BranchReader {
    pub(crate) location: String,
    pub(crate) id: BranchId,
    pub(crate) schema: Arc<Schema>,
    pub(crate) settings: Arc<FileOptions>,
    /// Schema files never change, so those that were read are kept for later scans.
    stored: Mutex<HashMap<(BranchId, i64), Arc<Schema>>>,
}

impl BranchReader {
    pub(crate) fn new(
        location: &str,
        branch: &descriptor::BranchDescriptor,
        rules: &HostRules,
        blob_descriptors: &[i32],
    ) -> Result<BranchReader> {
        let schema = &branch.schema;
        schema.options.table_type.get()?;
        let schemas = [schema].into_iter().chain(&branch.stored_schemas);
        Ok(BranchReader {
            location: location.to_owned(),
            id: branch.id.clone(),
            schema: schema.clone(),
            settings: Arc::new(FileOptions::new(schema, rules.clone(), blob_descriptors)?),
            stored: Mutex::new(schemas.map(|schema| ((branch.id.clone(), schema.id), schema.clone())).collect()),
        })
    }

    /// The schema that wrote a file of `branch`, which is another one only in a chain table.
    pub(crate) fn stored_schema(&self, branch: &BranchId, id: i64, io: &FileIo) -> Result<Arc<Schema>> {
        let stored = || self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (branch.clone(), id);
        if let Some(schema) = stored().get(&key) {
            return Ok(schema.clone());
        }
        let path = paths::schema_file(&self.location, branch, id);
        let json = io.read_all(&path)?;
        let schema = Schema::parse(&json).map_err(|error| stored_json_error(&json, error));
        let schema = Arc::new(schema.within(|| format!("file {path}"))?);
        stored().insert(key, schema.clone());
        Ok(schema)
    }
}

/// The id and name in the fallback branch of each field of the main one. The branches agree by position alone.
#[derive(Default)]
pub(crate) struct Counterparts(HashMap<i32, (i32, String)>);

impl Counterparts {
    pub(crate) fn new(main: &Schema, fallback: &Schema) -> Result<Self> {
        let mut counterparts = Self::default();
        if counterparts.pair_fields(&main.fields, &fallback.fields) {
            return Ok(counterparts);
        }
        Err(Error::unsupported("the columns of the fallback branch differ in number or type from the table's"))
    }

    fn pair_fields(&mut self, main: &[Field], fallback: &[Field]) -> bool {
        main.len() == fallback.len()
            && main.iter().zip(fallback).all(|(ours, theirs)| {
                self.0.insert(ours.id, (theirs.id, theirs.name.clone()));
                self.pair_types(&ours.data_type, &theirs.data_type)
            })
    }

    fn pair_types(&mut self, main: &DataType, fallback: &DataType) -> bool {
        use TypeKind::{Array, Map, Multiset, Row, Vector};
        match (&main.kind, &fallback.kind) {
            (Row(a), Row(b)) => self.pair_fields(a, b),
            (Array(a), Array(b)) | (Multiset(a), Multiset(b)) | (Vector(a, _), Vector(b, _)) => self.pair_types(a, b),
            (Map(a, x), Map(b, y)) => self.pair_types(a, b) && self.pair_types(x, y),
            (a, b) => a == b,
        }
    }

    pub(crate) fn id(&self, id: i32) -> i32 {
        self.0.get(&id).map_or(id, |(theirs, _)| *theirs)
    }

    pub(crate) fn field(&self, field: &Field) -> Field {
        let Some((id, name)) = self.0.get(&field.id) else { return field.clone() };
        Field::new(*id, name, self.data_type(&field.data_type))
    }

    fn data_type(&self, data_type: &DataType) -> DataType {
        let inner = |data_type| Box::new(self.data_type(data_type));
        let kind = match &data_type.kind {
            TypeKind::Row(fields) => TypeKind::Row(fields.iter().map(|field| self.field(field)).collect()),
            TypeKind::Array(element) => TypeKind::Array(inner(element)),
            TypeKind::Multiset(element) => TypeKind::Multiset(inner(element)),
            TypeKind::Map(key, value) => TypeKind::Map(inner(key), inner(value)),
            other => other.clone(),
        };
        DataType { kind, nullable: data_type.nullable }
    }

    pub(crate) fn predicate(&self, predicate: &Predicate) -> Predicate {
        predicate.rewrite(&mut |leaf| {
            let path = leaf.column.path.iter().map(|id| self.id(*id)).collect();
            let column = ColumnRef { path, data_type: self.data_type(&leaf.column.data_type) };
            Predicate::Leaf(Leaf { column, ..leaf.clone() })
        })
    }
}
