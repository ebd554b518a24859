//! From what the user typed to a table's folder, and what to say when no table is there.

use std::path::{Component, Path};

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_io::FileIo;
use paimon_scan_table::paths::join;
use paimon_scan_table::types::near_match;

use crate::failure::file_error;

/// Each folder that may be a table costs a request, so a search stops after this many.
const MOST_LISTED: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub struct Name {
    /// Absolute, so that a saved plan can be read from anywhere.
    pub location: String,
    pub branch: Option<String>,
    /// Without its `$`, in lower case.
    pub system_table: Option<String>,
}

impl Name {
    /// Takes `FOLDER[$branch_NAME][$SYSTEM_TABLE]`. A local folder whose own name holds a `$` is found first.
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::invalid("the table's path is empty"));
        }
        let mut name = Self { location: String::new(), branch: None, system_table: None };
        let mut rest = without_end_slash(text);
        while name.branch.is_none()
            && !local_path(rest).is_some_and(|path| Path::new(&path).exists())
            && let Some((table, suffix)) = rest.rsplit_once('$').filter(|(_, suffix)| !suffix.contains('/'))
        {
            match suffix.strip_prefix("branch_") {
                Some(branch) => name.branch = Some(branch.to_owned()),
                None if name.system_table.is_none() => name.system_table = Some(suffix.to_ascii_lowercase()),
                None => break,
            }
            rest = without_end_slash(table);
        }
        name.location = match local_path(rest) {
            Some(path) => absolute(Path::new(&path))?,
            None => rest.to_owned(),
        };
        Ok(name)
    }
}

fn without_end_slash(text: &str) -> &str {
    Some(text.trim_end_matches('/')).filter(|rest| !rest.is_empty() && !rest.ends_with(':')).unwrap_or(text)
}

fn absolute(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(Path::new(".").join(path)).map_err(|error| file_error(path, &error))?;
    // Links are otherwise left as the user spelt them.
    let climbs = absolute.components().any(|part| part == Component::ParentDir);
    let absolute = climbs.then(|| absolute.canonicalize().ok()).flatten().unwrap_or(absolute);
    absolute.into_os_string().into_string().map_err(|_| Error::invalid("the current folder's name is not UTF-8"))
}

/// The path on this machine, unless `text` is the URL of another store.
pub fn local_path(text: &str) -> Option<String> {
    let Some(url) = text.strip_prefix("file:") else {
        let is_scheme = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        return (!text.split_once(":/").is_some_and(|(word, _)| is_scheme(word))).then(|| text.to_owned());
    };
    let path = match url.strip_prefix("//") {
        Some(rest) => Some(rest.strip_prefix("localhost").unwrap_or(rest)).filter(|path| path.starts_with('/'))?,
        None => url,
    };
    // Paimon takes a URL as it is written, but file managers escape theirs.
    let exists = |path: &str| Path::new(path).exists();
    Some(unescaped(path).filter(|decoded| !exists(path) && exists(decoded)).unwrap_or_else(|| path.to_owned()))
}

fn unescaped(path: &str) -> Option<String> {
    let mut parts = path.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.extend(hex::decode(digits).ok()?.into_iter().chain(rest.bytes()));
    }
    String::from_utf8(bytes).ok()
}

/// What is at a location that holds no table: the tables beneath it, or the near match of a mistyped folder.
pub fn instead_of_table(io: &FileIo, location: &str) -> Option<Error> {
    if is_table(io, location) {
        return None;
    }
    if !io.exists(location).ok()? {
        return Some(Error::new(Kind::NotFound, format!("{location} does not exist{}", mistyped(io, location))));
    }
    let (mut tables, mut left) = (Vec::new(), MOST_LISTED);
    gather_tables(io, location, true, &mut left, &mut tables);
    let more = if left == 0 { "\n  and maybe more" } else { "" };
    let listing = format!("{location} is not a table, but holds these:\n  {}{more}", tables.join("\n  "));
    (!tables.is_empty()).then(|| Error::invalid(listing))
}

fn is_table(io: &FileIo, folder: &str) -> bool {
    io.list(&join(folder, "schema")).is_ok_and(|files| files.iter().any(|file| file.name.starts_with("schema-")))
}

fn folders(io: &FileIo, parent: &str) -> Vec<String> {
    io.list(parent).unwrap_or_default().into_iter().filter(|entry| entry.is_folder).map(|entry| entry.name).collect()
}

fn gather_tables(io: &FileIo, parent: &str, may_be_warehouse: bool, left: &mut usize, tables: &mut Vec<String>) {
    for name in folders(io, parent) {
        let Some(fewer) = left.checked_sub(1) else { return };
        *left = fewer;
        let folder = join(parent, &name);
        if is_table(io, &folder) {
            tables.push(folder);
        } else if may_be_warehouse && name.ends_with(".db") {
            gather_tables(io, &folder, false, left, tables);
        }
    }
}

/// The hint for the first part of a path that does not exist.
fn mistyped(io: &FileIo, mut path: &str) -> String {
    while let Some((parent, name)) = path.rsplit_once('/').filter(|(parent, _)| !parent.ends_with(['/', ':'])) {
        let siblings = folders(io, &format!("{parent}/"));
        if let Some(database) = siblings.iter().find(|sibling| sibling.strip_suffix(".db") == Some(name)) {
            return format!("; did you mean {database:?}?");
        } else if !siblings.is_empty() {
            return near_match(name, siblings.iter().map(String::as_str));
        }
        path = parent;
    }
    String::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_come_off_the_last_folder_only() {
        for (text, location, branch, system_table) in [
            ("s3://b/a$b/t/", "s3://b/a$b/t", None, None),
            ("s3://b/t/$Files/", "s3://b/t", None, Some("files")),
            ("s3://b/t$branch_fix$ro", "s3://b/t", Some("fix"), Some("ro")),
            ("file:///no such/t$branch_fix", "/no such/t", Some("fix"), None),
            ("file:/no%20such/t", "/no%20such/t", None, None),
        ] {
            let name = Name::parse(text).unwrap();
            assert_eq!(
                (&*name.location, name.branch.as_deref(), name.system_table.as_deref()),
                (location, branch, system_table)
            );
        }
    }
}
