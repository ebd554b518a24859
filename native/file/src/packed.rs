//! Changelog files that Flink packed into one, whose names say where each lies.
//!
//! `compacted-changelog-ID$BUCKET-LENGTH.cc-FORMAT` is the first `LENGTH` bytes of the stored file of that name. With
//! `-OFFSET-SIZE` before the dot it is another part of that file, which lies in the partition's `bucket-BUCKET`.

use std::ops::Range;

use paimon_scan_error::{Error, Result};

/// Starts the extension of a packed file.
pub(crate) const MARK: &str = "cc-";

/// The stored file and the part of it that `path` stands for.
pub(crate) fn locate(path: &str) -> Result<(String, Range<u64>)> {
    let parsed = || {
        let (folder, name) = path.rsplit_once('/')?;
        let (stem, extension) = name.split_once('.')?;
        let (id, place) = stem.split_once('$')?;
        match place.split('-').collect::<Vec<_>>()[..] {
            [_, length] => Some((path.to_owned(), 0..length.parse().ok()?)),
            [bucket, length, offset, size] => {
                let (partition, offset): (_, u64) = (folder.rsplit_once('/')?.0, offset.parse().ok()?);
                let stored = format!("{partition}/bucket-{bucket}/{id}${bucket}-{length}.{extension}");
                Some((stored, offset..offset.checked_add(size.parse().ok()?)?))
            }
            _ => None,
        }
    };
    parsed().ok_or_else(|| Error::unsupported("its name does not say where in a packed changelog it lies"))
}
