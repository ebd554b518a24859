//! Where the output goes. A file is written under another name first, so that a failed read leaves nothing that could
//! be taken for all the rows.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use paimon_scan_query::file_error;
use tempfile::TempPath;

use crate::failure::Outcome;

pub type Stream = BufWriter<Box<dyn Write + Send>>;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Destination {
    pub is_terminal: bool,
    /// The file being written, and the name that it takes when complete.
    rename: Option<(TempPath, PathBuf)>,
}

impl Destination {
    /// Standard output, for no path or `-`.
    pub fn open(path: Option<&Path>) -> Outcome<(Self, Stream)> {
        let (destination, raw): (_, Box<dyn Write + Send>) = match path.filter(|path| *path != Path::new("-")) {
            None => {
                // `Stdout` itself would search every batch for the end of a line.
                let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
                (Self { is_terminal: file.is_terminal(), rename: None }, Box::new(file))
            }
            Some(path) => {
                let (file, rename) = create(path).map_err(|error| file_error(path, &error))?;
                (Self { is_terminal: file.is_terminal(), rename }, Box::new(file))
            }
        };
        Ok((destination, BufWriter::with_capacity(BUFFER_BYTES, raw)))
    }

    pub fn commit(self, mut stream: Stream) -> Outcome {
        stream.flush()?;
        let Some((partial, path)) = self.rename else { return Ok(()) };
        Ok(partial.persist(&path).map_err(|failed| file_error(&path, &failed.error))?)
    }
}

fn create(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    // A link such as /dev/stdout stands for a file that is open already, and stays the same file.
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
    let resolved = fs::canonicalize(path).ok().filter(|_| !is_descriptor);
    let path = resolved.as_deref().unwrap_or(path);
    let existing = fs::symlink_metadata(path).ok();
    // Renaming would replace a pipe or a device, rather than write to it.
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::metadata(folder)?;
    let partial = tempfile::Builder::new().prefix(".paimon-scan-").make_in(folder, |path| File::create_new(path))?;
    let (file, partial) = partial.into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some((partial, path.to_owned()))))
}
