//! From what the user typed to a table's folder, and what to say when no table is there.

use std::io;
use std::path::{Component, Path, PathBuf};

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_io::FileIo;
use paimon_scan_table::paths::join;
use paimon_scan_table::types::near_match;

/// Each folder that may be a table costs a request, so a search stops after this many.
const MOST_LISTED: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Name {
    /// Absolute, so that a saved plan can be read from anywhere.
    pub location: String,
    pub branch: Option<String>,
    /// Without its `$`, in lower case.
    pub system_table: Option<String>,
}

impl Name {
    /// Takes `FOLDER[$branch_NAME][$SYSTEM_TABLE]`. A local folder whose own name holds a `$` is found first.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::invalid("the table's path is empty"));
        }
        let name = Self::with_suffixes(text, |rest| local_path(rest).is_some_and(|path| Path::new(&path).exists()));
        Ok(Self { location: resolved(&name.location)?, ..name })
    }

    /// Takes suffixes off the text until what is left `is_whole`. That is the location, as it was written.
    pub(crate) fn with_suffixes(text: &str, is_whole: impl Fn(&str) -> bool) -> Self {
        let (mut rest, mut branch, mut system_table) = (without_end_slash(text), None, None);
        while branch.is_none()
            && !is_whole(rest)
            && let Some((table, suffix)) = rest.rsplit_once('$').filter(|(_, suffix)| !suffix.contains('/'))
        {
            match suffix.strip_prefix("branch_") {
                Some(name) => branch = Some(name.to_owned()),
                None if system_table.is_none() => system_table = Some(suffix.to_ascii_lowercase()),
                None => break,
            }
            rest = without_end_slash(table);
        }
        Self { location: rest.to_owned(), branch, system_table }
    }
}

/// An absolute path, or the URL of another store.
pub(crate) fn resolved(text: &str) -> Result<String> {
    local_path(text).map_or_else(|| Ok(text.to_owned()), |path| absolute(Path::new(&path)))
}

/// Expands the `~/` of a path that was quoted from the shell, unless a folder here has that name.
pub fn in_home(path: &Path) -> PathBuf {
    let below = path.strip_prefix("~").ok().filter(|_| !Path::new("~").exists());
    below.zip(std::env::home_dir()).map_or_else(|| path.to_owned(), |(below, home)| home.join(below))
}

/// The error for a local file that the user named.
pub fn file_error(path: &Path, cause: &io::Error) -> Error {
    let kind = if cause.kind() == io::ErrorKind::NotFound { Kind::NotFound } else { Kind::Io };
    Error::new(kind, format!("{}: {cause}", path.display()))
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
        return (!text.split_once(":/").is_some_and(|(word, _)| is_scheme(word)))
            .then(|| in_home(Path::new(text)).to_string_lossy().into_owned());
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
pub(crate) fn instead_of_table(io: &FileIo, location: &str) -> Option<Error> {
    if is_table(io, location) {
        return None;
    }
    if !io.exists(location).ok()? {
        let mut hint = mistyped(io, location);
        if hint.is_empty() && location.rsplit('/').next().is_some_and(|name| name.contains('.')) {
            hint = "; a name of the form DATABASE.TABLE needs a warehouse or a catalog".to_owned();
        }
        return Some(Error::new(Kind::NotFound, format!("{location} does not exist{hint}")));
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
