//! Opens a table's folder: its branches, their schemas and options, and the snapshots that a read takes.

use std::sync::Arc;

use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_io::FileIo;
use paimon_scan_table::descriptor::{BranchDocument, Document, VERSION};
use paimon_scan_table::options::{Commits, Travel};
use paimon_scan_table::types::near_match;
use paimon_scan_table::{BranchId, Options, Schema, Zone};
use serde_json::{Value as Json, json};

use crate::view::{self, Resolved};
use crate::{Catalog, Folder, Latest, OpenBranch, Published, as_damage};

/// Options that say how the stored files are to be understood.
const FIXED_OPTIONS: &str = "type bucket-key bucket-function.type data-file.path-directory merge-engine rowkind.field \
    sequence.snapshot-ordering aggregation.remove-record-on-delete partial-update.remove-record-on-delete \
    partial-update.remove-record-on-sequence-group primary-key primary-key.nullable partition row-tracking.enabled \
    data-evolution.enabled index-file-in-data-file-dir blob-field blob-descriptor-field blob-view-field \
    pk-clustering-override";
/// Options that list columns, and so go back in time with them.
const COLUMN_OPTIONS: [&str; 4] = ["blob-field", "blob-descriptor-field", "blob-view-field", "vector-field"];

/// A table with its options applied and its snapshots chosen. Later commits do not change what it plans.
#[derive(Debug)]
pub struct OpenTable {
    pub(crate) own: Side,
    pub(crate) others: Others,
}

/// One branch, and what is read of it.
#[derive(Debug)]
pub struct Side {
    pub branch: Arc<OpenBranch>,
    pub resolved: Resolved,
    pub newest_schema_id: i64,
    schema_json: Json,
}

#[derive(Debug)]
pub(crate) enum Others {
    None,
    Fallback(Side),
    Primary(Side),
    Chain { snapshots: Side, deltas: Box<Side> },
}

impl OpenTable {
    /// `options` are laid over those that the table stores. Times in them are read in `zone`. A folder with no schema
    /// is [`Kind::NotFound`].
    pub fn open(io: &FileIo, location: &str, options: &Options, zone: &Zone) -> Result<OpenTable> {
        Self::open_in(None, io, location, options, zone)
    }

    /// As [`open`](Self::open), with each branch's newest schema and snapshot from `catalog`, if there is one.
    pub fn open_in(
        catalog: Option<&dyn Catalog>,
        io: &FileIo,
        location: &str,
        options: &Options,
        zone: &Zone,
    ) -> Result<OpenTable> {
        let location = Some(location.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or(location);
        Self::open_folder(catalog, io, location, options, zone).within(|| format!("table {location}"))
    }

    fn open_folder(
        catalog: Option<&dyn Catalog>,
        io: &FileIo,
        location: &str,
        options: &Options,
        zone: &Zone,
    ) -> Result<OpenTable> {
        let folder = Folder::new(io, location, BranchId::new(&options.branch)?);
        let newest = |folder: &Folder| catalog.map_or_else(|| on_storage(folder), |it| it.branch(&folder.branch));
        let laid_over = |stored: &Options, given: &Options| laid_over(stored, given, catalog.is_some());
        let published = newest(&folder)?.ok_or_else(|| missing(&folder))?;
        let own = Side::open(folder.clone(), published, |stored| laid_over(stored, options), zone)?;
        let set = &own.branch.schema.options;
        let beside = |name, leader: &Side| {
            let folder = Folder::new(io, location, BranchId::new(name)?);
            let Some(published) = newest(&folder)? else { return Ok(None) };
            let given = leader.options_for(&folder, &published.latest, options)?;
            let side = Side::open(folder, published, |stored| laid_over(stored, &given), zone)?;
            own.check_same_columns(&side).map(|()| Some(side))
        };
        let is_own = |name: &str| name.eq_ignore_ascii_case(folder.branch.name());
        let others = if set.chain.get()? {
            match (named(&set.chain_snapshot_branch), named(&set.chain_delta_branch)) {
                (Some(snapshots), Some(deltas)) if !is_own(snapshots) && !is_own(deltas) => {
                    let absent = |name| Error::invalid(format!("the chain's branch {name:?} does not exist"));
                    let snapshots = beside(snapshots, &own)?.ok_or_else(|| absent(snapshots))?;
                    let deltas = Box::new(beside(deltas, &snapshots)?.ok_or_else(|| absent(deltas))?);
                    Others::Chain { snapshots, deltas }
                }
                _ => Others::None,
            }
        } else {
            // Like Paimon, we pass over a named branch that has no schema.
            match (named(&set.fallback_branch), named(&set.primary_branch)) {
                (Some(_), Some(_)) => {
                    return Err(Error::invalid("scan.fallback-branch and scan.primary-branch cannot both be set"));
                }
                (Some(name), None) => beside(name, &own)?.map_or(Others::None, Others::Fallback),
                (None, Some(name)) => beside(name, &own)?.map_or(Others::None, Others::Primary),
                (None, None) => Others::None,
            }
        };
        Ok(OpenTable { own, others })
    }

    /// The columns and options to read with: under time travel, the columns of that time.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.own.branch.schema
    }

    /// The table's own branch.
    pub fn own(&self) -> &Side {
        &self.own
    }

    /// Every branch that is read. A partition belongs to the first that has it.
    pub fn sides(&self) -> Vec<&Side> {
        match &self.others {
            Others::None => vec![&self.own],
            Others::Fallback(other) => vec![&self.own, other],
            Others::Primary(other) => vec![other, &self.own],
            Others::Chain { snapshots, deltas } => vec![&self.own, snapshots, deltas],
        }
    }

    /// The descriptor that goes with this table's splits. The caller adds `systemTable`, columns, filter and output.
    pub fn descriptor(&self) -> Document {
        let BranchDocument { branch, schema, .. } = self.own.described();
        Document {
            version: VERSION,
            location: self.own.branch.folder.location.clone(),
            branch,
            schema,
            fallback: match &self.others {
                Others::None => None,
                Others::Fallback(other) | Others::Primary(other) => Some(other.described()),
                Others::Chain { deltas, .. } => Some(deltas.described()),
            },
            time_zone: Some(self.own.branch.zone.name().into()),
            ..Document::default()
        }
    }
}

fn named(branch: &Option<String>) -> Option<&str> {
    branch.as_deref().filter(|name| !name.trim().is_empty())
}

fn missing(folder: &Folder) -> Error {
    let main = Folder { branch: BranchId::default(), ..folder.clone() };
    if folder.branch.is_main() || main.ids("schema").is_ok_and(|ids| ids.is_empty()) {
        return Error::new(Kind::NotFound, "it is not a Paimon table: there is no schema/schema-N in it");
    }
    let hint = near_match(folder.branch.name(), main.names("branch").unwrap_or_default().iter().map(String::as_str));
    Error::invalid(format!("there is no branch {:?}{hint}", folder.branch.name()))
}

/// `None` if the branch has no schema.
fn on_storage(folder: &Folder) -> Result<Option<Published>> {
    let newest = folder.ids("schema")?.last().map(|&id| folder.schema_json(id)).transpose()?;
    Ok(newest.map(|schema| Published { schema, latest: Latest::OnStorage }))
}

impl Side {
    /// `in_effect` gives the read's options for those that a schema stores.
    fn open(
        folder: Folder,
        newest: Published,
        in_effect: impl Fn(&Options) -> Result<Options>,
        zone: &Zone,
    ) -> Result<Side> {
        let checked = |json: Json| {
            let schema = Schema::from_json(&json).map_err(as_damage).within(|| format!("schema {}", json["id"]))?;
            Ok::<_, Error>((schema, json))
        };
        let parse = |id| checked(folder.schema_json(id)?);
        let mut current = checked(newest.schema)?;
        let stored_id = current.0.id;
        let mut options = in_effect(&current.0.options)?;
        let resolved = view::resolve(&folder, &newest.latest, &options, zone)?;
        // A commit that landed after the schemas were listed may have a newer one.
        let newest_schema_id = resolved.latest.as_ref().map_or(stored_id, |latest| latest.schema_id.max(stored_id));
        if newest_schema_id != stored_id {
            current = parse(newest_schema_id)?;
            options = in_effect(&current.0.options)?;
        }
        if let Some(snapshot) = resolved.travelled.as_ref().filter(|snapshot| snapshot.schema_id != newest_schema_id) {
            current = parse(snapshot.schema_id)?;
            let of_that_time = COLUMN_OPTIONS.iter().filter_map(|key| current.0.options.entries().get_key_value(*key));
            options = options.without(&COLUMN_OPTIONS).with(of_that_time);
        }
        let (schema, schema_json) = current;
        let branch = Arc::new(OpenBranch::new(folder, Arc::new(Schema { options, ..schema }), zone));
        Ok(Side { branch, resolved, newest_schema_id, schema_json })
    }

    /// The caller's options as they apply to another branch, which has its own buckets and snapshot ids.
    fn options_for(&self, other: &Folder, latest: &Latest, given: &Options) -> Result<Options> {
        let options = given.without(&["bucket"]).with([("branch", other.branch.name())]);
        Ok(match (given.commits(), &self.resolved.travelled) {
            (Ok(Commits::Travel(Travel::Snapshot(_))), Some(snapshot)) => {
                options.with([("scan.snapshot-id", view::id_at(other, latest, snapshot.time_millis)?.to_string())])
            }
            _ => options,
        })
    }

    fn check_same_columns(&self, other: &Side) -> Result<()> {
        let [ours, theirs] =
            [self, other].map(|side| side.branch.schema.fields.iter().map(|field| &field.data_type.kind));
        if ours.eq(theirs) {
            return Ok(());
        }
        let [own, other] = [self, other].map(|side| side.branch.folder.branch.name());
        Err(Error::invalid(format!("the branches {own} and {other} are read together, but their column types differ")))
    }

    fn described(&self) -> BranchDocument {
        let options = self.branch.schema.options.known();
        let mut schema = self.schema_json.as_object().cloned().unwrap_or_default();
        schema.insert("options".into(), options.map(|(key, value)| (key.clone(), json!(value))).collect());
        BranchDocument { branch: Some(self.branch.folder.branch.name().into()), schema, schemas: None }
    }
}

fn laid_over(stored: &Options, given: &Options, has_catalog: bool) -> Result<Options> {
    let is_changed =
        |key: &&str| given.entries().get(*key).is_some_and(|value| stored.entries().get(*key) != Some(value));
    if let Some(key) = FIXED_OPTIONS.split_whitespace().find(is_changed) {
        return Err(Error::invalid(format!(
            "the option {key} is fixed when a table is created, and cannot be set for a read"
        )));
    }
    let options = stored.with(given.entries());
    options.table_type.get()?;
    match stored.query_auth.get()? || options.query_auth.get()? {
        true if has_catalog => Ok(options.with([("query-auth.enabled", "true")])),
        true => Err(Error::unsupported("it has query-auth.enabled, and only its catalog knows who may read what")),
        false => Ok(options),
    }
}
