//! The container that holds all the indexes of one data file.

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_table::wire::Input;

const MAGIC: i64 = 1_493_475_289_347_502;
const VERSION: i32 = 1;

/// One index of one column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexEntry {
    /// As the file's schema names it. `m[k]` is one key of a map.
    pub column: String,
    /// Such as `bloom-filter`.
    pub index_type: String,
    /// Where its body starts in the container. `None` if nothing was indexed.
    pub start: Option<usize>,
    pub size: usize,
}

/// Lists a container's indexes in stored order. Only the container's header is needed.
pub fn describe(container: &[u8]) -> Result<Vec<IndexEntry>> {
    entries(&mut Input::new(container)).map_err(|error| {
        let kind = if error.kind() == Kind::Invalid { Kind::Corrupt } else { error.kind() };
        error.with_kind(kind).within("the file index")
    })
}

fn entries(input: &mut Input) -> Result<Vec<IndexEntry>> {
    if input.i64()? != MAGIC {
        return Err(Error::corrupt("its magic number is wrong"));
    }
    let version = input.i32()?;
    if version != VERSION {
        return Err(Error::unsupported(format!("its version {version} is unknown")));
    }
    let _header_length = input.i32()?;
    let mut entries = Vec::new();
    for _ in 0..input.length()? {
        let column = input.utf()?;
        for _ in 0..input.length()? {
            let index_type = input.utf()?;
            let start = match input.i32()? {
                -1 => None,
                start => Some(usize::try_from(start).map_err(Error::corrupt)?),
            };
            let size = usize::try_from(input.i32()?).map_err(Error::corrupt)?;
            entries.push(IndexEntry { column: column.clone(), index_type, start, size });
        }
    }
    Ok(entries)
}
