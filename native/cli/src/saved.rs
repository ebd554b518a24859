//! A plan on disk: a folder with `descriptor.json` and `split-1-of-N.bin` to `split-N-of-N.bin`. The names carry the
//! count, so that a lost split is an error and not fewer rows. A dump of a scan also has `options.json`.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_query::{file_error, local_path};
use paimon_scan_scan::ScanOptions;
use paimon_scan_table::descriptor::{Document, MOST_BYTES, parse_limited};
use serde_json::Value as Json;

use crate::split_text;

const DESCRIPTOR: &str = "descriptor.json";
/// Stands for the splits of a plan that has none.
const NO_SPLITS: &str = "split-0-of-0.bin";

fn split_name(number: usize, count: usize) -> String {
    format!("split-{number}-of-{count}.bin")
}

/// The count in the name of a split's file.
fn count_in(name: &str) -> Option<usize> {
    name.strip_prefix("split-")?.strip_suffix(".bin")?.split_once("-of-")?.1.parse().ok()
}

fn names(folder: &Path) -> Result<Vec<String>> {
    let name = |entry: std::io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    fs::read_dir(folder).and_then(|entries| entries.map(name).collect()).map_err(|error| file_error(folder, &error))
}

/// Replaces an earlier plan, but nothing else.
pub fn save(folder: &Path, description: &Document, splits: &[Vec<u8>]) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| file_error(folder, &error))?;
    let mut old = names(folder)?;
    if let Some(other) = old.iter().find(|name| *name != DESCRIPTOR && count_in(name).is_none()) {
        let folder = folder.display();
        return Err(Error::invalid(format!("{folder} holds {other:?}, which is no part of a plan; name a new folder")));
    }
    // The descriptor goes first and comes last, so that half a plan cannot be read.
    old.sort();
    for path in old.iter().map(|name| folder.join(name)) {
        fs::remove_file(&path).map_err(|error| file_error(&path, &error))?;
    }
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        fs::write(&path, bytes).map_err(|error| file_error(&path, &error))
    };
    splits.iter().zip(1..).try_for_each(|(split, number)| write(&split_name(number, splits.len()), split))?;
    if splits.is_empty() {
        write(NO_SPLITS, &[])?;
    }
    write(DESCRIPTOR, &description.bytes())
}

/// The descriptor's file, if the user named one or the folder of a plan.
pub fn descriptor_path(text: &str) -> Option<PathBuf> {
    let path = PathBuf::from(local_path(text).filter(|path| !path.is_empty())?);
    let is_table = path.join("schema").is_dir();
    [path.join(DESCRIPTOR), path].into_iter().find(|path| path.exists() && !path.is_dir() && !is_table)
}

pub fn load_descriptor(path: &Path) -> Result<Document> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| file_error(path, &error))?;
    let place = || format!("{} is neither a table's folder nor a descriptor", path.display());
    match parse_limited(&bytes).within(place)? {
        Json::Object(_) => Document::parse(&bytes),
        _ => Err(Error::invalid(place())),
    }
}

/// A dump may come from anyone, so it does not choose the folders that are written to.
pub fn load_options(descriptor: &Path) -> Result<ScanOptions> {
    let path = descriptor.with_file_name("options.json");
    if !path.is_file() {
        return Ok(ScanOptions::default());
    }
    let options = ScanOptions::parse(&fs::read(&path).map_err(|error| file_error(&path, &error))?);
    Ok(ScanOptions { spill_folder: None, dump_folder: None, ..options.within(|| path.display())? })
}

/// The `chosen` splits, each a file or Base64 text, or else all the splits beside the descriptor.
pub fn load_splits(descriptor: &Path, chosen: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let read = |path: &Path| fs::read(path).map_err(|error| file_error(path, &error));
    if !chosen.is_empty() {
        let splits = |path: &PathBuf| match read(path) {
            Ok(bytes) => Ok(split_text::decode(&bytes).unwrap_or_else(|| vec![bytes])),
            Err(error) => split_text::decode(path.as_os_str().as_encoded_bytes()).ok_or(error),
        };
        return Ok(chosen.iter().map(splits).collect::<Result<Vec<_>>>()?.concat());
    }
    let folder = descriptor.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut counts: Vec<usize> = names(folder)?.iter().filter_map(|name| count_in(name)).collect();
    counts.dedup();
    let [count] = counts[..] else {
        let fault = if counts.is_empty() { "no split-N-of-N.bin" } else { "the splits of several plans" };
        return Err(Error::invalid(format!("{} holds {fault}; name each split with --split", folder.display())));
    };
    (1..=count).map(|number| read(&folder.join(split_name(number, count)))).collect()
}
