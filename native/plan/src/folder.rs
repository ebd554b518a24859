//! The JSON files in the folder of one branch: schemas, snapshots and tags.

use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_io::FileIo;
use paimon_scan_table::types::near_match;
use paimon_scan_table::{BranchId, paths, wire};
use serde_json::Value as Json;

use crate::Snapshot;

#[derive(Clone, Debug)]
pub struct Folder {
    pub io: FileIo,
    /// The table's own folder, which holds the manifests and data of every branch.
    pub location: String,
    pub branch: BranchId,
}

/// Turns a file that does not exist into `None`.
pub fn if_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == Kind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl Folder {
    pub fn new(io: &FileIo, location: &str, branch: BranchId) -> Self {
        Self { io: io.clone(), location: location.to_owned(), branch }
    }

    pub fn path(&self, relative: &str) -> String {
        paths::join(&paths::branch_folder(&self.location, &self.branch), relative)
    }

    /// A path that all branches share.
    pub fn shared_path(&self, folder: &str, name: &str) -> String {
        paths::join(&self.location, &format!("{folder}/{name}"))
    }

    /// Reads a JSON file. Whatever `parse` finds wrong with it is damage.
    pub fn parse<T>(&self, path: &str, parse: impl FnOnce(Json) -> Result<T>) -> Result<T> {
        let parsed = wire::parse_json(&self.io.read_all(path)?).and_then(parse);
        parsed.map_err(crate::as_damage).within(|| format!("file {path}"))
    }

    /// The `NAME` of each `KIND/KIND-NAME`.
    pub fn names(&self, kind: &str) -> Result<Vec<String>> {
        let name = |entry: &paimon_scan_io::Entry| Some(entry.name.strip_prefix(kind)?.strip_prefix('-')?.to_owned());
        Ok(self.io.list(&self.path(kind))?.iter().filter_map(name).collect())
    }

    /// The ids of the `schema` or `snapshot` files, ascending.
    pub fn ids(&self, kind: &str) -> Result<Vec<i64>> {
        let mut ids: Vec<i64> = self.names(kind)?.iter().filter_map(|name| name.parse().ok()).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    pub fn schema_json(&self, id: i64) -> Result<Json> {
        self.parse(&paths::schema_file(&self.location, &self.branch, id), Ok)
    }

    pub fn snapshot(&self, id: i64) -> Result<Snapshot> {
        self.parse(&self.snapshot_path(id), |json| {
            let snapshot = Snapshot::from_json(json)?;
            if snapshot.id == id { Ok(snapshot) } else { Err(Error::corrupt(format!("it holds id {}", snapshot.id))) }
        })
    }

    pub fn tag(&self, name: &str) -> Result<Option<Snapshot>> {
        if name.contains('/') {
            return Ok(None);
        }
        if_found(self.parse(&self.path(&format!("tag/tag-{name}")), Snapshot::from_json))
    }

    pub(crate) fn existing_tag(&self, name: &str) -> Result<Snapshot> {
        let Some(tag) = self.tag(name)? else {
            let hint = near_match(name, self.names("tag")?.iter().map(String::as_str));
            return Err(Error::invalid(format!("there is no tag {name:?}{hint}")));
        };
        Ok(tag)
    }

    /// The newest snapshot on storage. Only a planner may ask: a worker is told which snapshot to read.
    pub(crate) fn latest(&self) -> Result<Option<Snapshot>> {
        if let Some(id) = self.hint("LATEST")?
            && !self.io.exists(&self.snapshot_path(id.saturating_add(1)))?
            && let Some(snapshot) = if_found(self.snapshot(id))?
        {
            return Ok(Some(snapshot));
        }
        self.ids("snapshot")?.last().map(|&id| self.snapshot(id)).transpose()
    }

    pub(crate) fn earliest_id(&self) -> Result<Option<i64>> {
        match self.hint("EARLIEST")? {
            Some(id) if self.io.exists(&self.snapshot_path(id))? => Ok(Some(id)),
            _ => Ok(self.ids("snapshot")?.first().copied()),
        }
    }

    /// Fails unless the snapshot files below `end` are still those that led to it. Call it after reading them: a
    /// rollback deletes from the newest down, so they cannot have been replaced while `end` stayed.
    pub fn check_history(&self, end: &Snapshot, earlier: &[Snapshot]) -> Result<()> {
        let is_intact = match if_found(self.snapshot(end.id))? {
            Some(stored) => stored.is_same_commit(end),
            None => earlier.iter().all(|snapshot| snapshot.time_millis <= end.time_millis),
        };
        let message = || format!("snapshot {} was rolled back after the read was planned; plan it again", end.id);
        if is_intact { Ok(()) } else { Err(Error::new(Kind::NotFound, message())) }
    }

    fn hint(&self, name: &str) -> Result<Option<i64>> {
        let bytes = if_found(self.io.read_all(&self.path(&format!("snapshot/{name}"))))?;
        Ok(bytes.and_then(|bytes| std::str::from_utf8(&bytes).ok()?.trim().parse().ok()))
    }

    fn snapshot_path(&self, id: i64) -> String {
        self.path(&format!("snapshot/snapshot-{id}"))
    }
}
