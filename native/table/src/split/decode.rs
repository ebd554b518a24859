//! Split bytes of every Paimon release.

use std::collections::HashMap;

use paimon_scan_error::{Context, Error, Result};

use super::{
    ChainFile, ChainSplit, DATA_MAGIC, DataFile, DataSplit, DeletionFile, ENVELOPE_MAGIC, FileMeta, IncrementalSplit,
    METADATA_MAGIC, PIECE_MAGIC, Piece, Split, java_object,
};
use crate::wire::Input;
use crate::{BinaryRow, BranchId};

const INDEXED_MAGIC: [u8; 8] = (-938_472_394_838_495_695_i64).to_be_bytes();
const MOST_WRAPPERS: usize = 8;
const MOST_BYTES: usize = 256 << 20;

impl Split {
    /// Parses an envelope, a `DataSplit` that is bare or a serialized Java object, a piece, or a split of a metadata
    /// table.
    pub fn decode(bytes: &[u8]) -> Result<Split> {
        decode(bytes).within(|| "split")
    }
}

fn decode(bytes: &[u8]) -> Result<Split> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::invalid(format!("its {} bytes are over the limit of {MOST_BYTES}", bytes.len())));
    }
    let mut input = Input::new(bytes);
    if input.accept(METADATA_MAGIC) {
        return Ok(Split::Metadata(input.rest().to_vec()));
    }
    if input.accept(PIECE_MAGIC) {
        let piece = Piece::decode(&mut input)?;
        if input.rest().starts_with(PIECE_MAGIC) {
            return Err(Error::invalid("a piece cannot be cut again"));
        }
        return Ok(Split::Piece { piece, inner: Box::new(decode(input.rest())?) });
    }
    let split = if input.accept(java_object::MAGIC) {
        let bytes = java_object::unframe(&mut input)?;
        let mut unframed = Input::new(&bytes);
        let data = data(&mut unframed)?;
        at_end(&unframed).map(|()| Split::Data(data))?
    } else if bytes.starts_with(ENVELOPE_MAGIC) {
        envelope(&mut input, 0)?
    } else {
        let data = Split::Data(data(&mut input)?);
        // A FallbackDataSplit serializes itself as a DataSplit and one more byte.
        if input.rest().len() == 1 {
            Split::Fallback { inner: Box::new(data), is_fallback: input.bool()? }
        } else {
            data
        }
    };
    at_end(&input).map(|()| split)
}

fn at_end(input: &Input) -> Result<()> {
    match input.rest().len() {
        0 => Ok(()),
        extra => Err(Error::invalid(format!("{extra} bytes follow its end"))),
    }
}

fn version(input: &mut Input, what: &str, newest: i32) -> Result<i32> {
    match input.i32()? {
        version if (1..=newest).contains(&version) => Ok(version),
        version => {
            Err(Error::unsupported(format!("{what} version {version} is unknown; the newest known is {newest}")))
        }
    }
}

fn envelope(input: &mut Input, depth: usize) -> Result<Split> {
    if depth > MOST_WRAPPERS {
        return Err(Error::invalid(format!("it is wrapped more than {MOST_WRAPPERS} times")));
    }
    if !input.accept(ENVELOPE_MAGIC) {
        return Err(Error::invalid("a wrapped split has no envelope"));
    }
    version(input, "envelope", 1)?;
    Ok(match input.i32()? {
        1 => Split::Data(data(input)?),
        2 => Split::Incremental(incremental(input)?),
        3 => indexed(input)?,
        4 => Split::Chain(chain(input)?),
        5 => {
            let inner = Box::new(envelope(input, depth + 1)?);
            let rules = input.optional(|input| {
                let filters = input.optional(|input| input.list(Input::string))?;
                let masks = input.optional(|input| input.list(|input| Ok((input.string()?, input.string()?))))?;
                Ok((filters.unwrap_or_default(), masks.unwrap_or_default()))
            })?;
            let (filters, masks) = rules.unwrap_or_default();
            Split::Authorized { inner, filters, masks }
        }
        6 => Split::Fallback { inner: Box::new(Split::Data(data(input)?)), is_fallback: input.bool()? },
        7 => Split::Fallback { is_fallback: input.bool()?, inner: Box::new(envelope(input, depth + 1)?) },
        8 if depth == 0 => {
            version(input, "IndexQuerySplit", 1)?;
            let data = data(input)?;
            // The query only saves work: the descriptor's filter selects the same rows.
            input.take(input.rest().len())?;
            Split::IndexQuery(data)
        }
        8 => return Err(Error::unsupported("an IndexQuerySplit inside another split is not read")),
        kind => return Err(Error::unsupported(format!("split kind {kind} is unknown"))),
    })
}

fn data(input: &mut Input) -> Result<DataSplit> {
    let version = if input.accept(&DATA_MAGIC) { version(input, "DataSplit", 9)? } else { 1 };
    let meta_fields = [15, 16, 17, 17, 18, 18, 19, 20, 21][version as usize - 1];
    Ok(DataSplit {
        snapshot_id: input.i64()?,
        partition: BinaryRow::from_stored(input.bytes()?)?,
        bucket: input.i32()?,
        bucket_path: input.utf()?,
        total_buckets: if version >= 6 { input.optional(Input::i32)? } else { None },
        before: files(input, meta_fields, version >= 4)?,
        files: files(input, meta_fields, version >= 4)?,
        is_streaming: input.bool()?,
        raw_convertible: input.bool()?,
    })
}

fn incremental(input: &mut Input) -> Result<IncrementalSplit> {
    // Paimon 2.0.0 writes no version, so its first four bytes are the top half of a snapshot id.
    let version = if input.clone().i32()? == 0 { 1 } else { version(input, "IncrementalSplit", 2)? };
    let meta_fields = if version == 1 { 20 } else { 21 };
    Ok(IncrementalSplit {
        snapshot_id: input.i64()?,
        partition: BinaryRow::from_stored(input.bytes()?)?,
        bucket: input.i32()?,
        total_buckets: input.i32()?,
        before: files(input, meta_fields, true)?,
        after: files(input, meta_fields, true)?,
        is_streaming: input.bool()?,
    })
}

fn indexed(input: &mut Input) -> Result<Split> {
    if !input.accept(&INDEXED_MAGIC) {
        return Err(Error::invalid("an IndexedSplit has the wrong magic number"));
    }
    version(input, "IndexedSplit", 1)?;
    let data = data(input)?;
    let ranges = input.list(|input| Ok(unsigned(input, "row id")?..unsigned(input, "row id")? + 1))?;
    let scores = input.optional(|input| input.list(|input| input.array().map(f32::from_be_bytes)))?;
    Ok(Split::Indexed { data, ranges: ranges.into_iter().collect(), scores })
}

fn chain(input: &mut Input) -> Result<ChainSplit> {
    let version = version(input, "ChainSplit", 3)?;
    let partition = BinaryRow::from_stored(input.bytes()?)?;
    let metas = metas(input, if version >= 3 { 21 } else { 20 })?;
    let mut by_name = || -> Result<HashMap<String, String>> {
        Ok(input.list(|input| Ok((input.utf()?, input.utf()?)))?.into_iter().collect())
    };
    let (bucket_paths, branches) = (by_name()?, by_name()?);
    let deletions = if version >= 2 { deletions(input, true)? } else { None };
    let files = pair(metas, deletions)?.into_iter().map(|file| {
        let name = &file.meta.name;
        let (Some(bucket_path), Some(branch)) = (bucket_paths.get(name), branches.get(name)) else {
            return Err(Error::invalid(format!("it gives no folder or no branch for the file {name}")));
        };
        Ok(ChainFile { bucket_path: bucket_path.clone(), branch: BranchId::new(branch)?, file })
    });
    Ok(ChainSplit { partition, files: files.collect::<Result<_>>()? })
}

fn files(input: &mut Input, meta_fields: usize, with_cardinality: bool) -> Result<Vec<DataFile>> {
    pair(metas(input, meta_fields)?, deletions(input, with_cardinality)?)
}

fn metas(input: &mut Input, fields: usize) -> Result<Vec<FileMeta>> {
    input.list(|input| FileMeta::decode(input.bytes()?, fields))
}

fn deletions(input: &mut Input, with_cardinality: bool) -> Result<Option<Vec<Option<DeletionFile>>>> {
    let deletion = |input: &mut Input| {
        Ok(DeletionFile {
            path: input.utf()?,
            offset: unsigned(input, "deletion vector's offset")?,
            length: unsigned(input, "deletion vector's length")?,
            cardinality: if with_cardinality { input.i64()?.try_into().ok() } else { None },
        })
    };
    input.optional(|input| input.list(|input| input.optional(deletion)))
}

fn pair(metas: Vec<FileMeta>, deletions: Option<Vec<Option<DeletionFile>>>) -> Result<Vec<DataFile>> {
    let deletions = deletions.filter(|list| !list.is_empty()).unwrap_or_else(|| vec![None; metas.len()]);
    if deletions.len() != metas.len() {
        return Err(Error::invalid(format!("it has {} deletion entries for {} files", deletions.len(), metas.len())));
    }
    Ok(metas
        .into_iter()
        .zip(deletions)
        .map(|(meta, deletion)| DataFile { meta, deletion: deletion.map(Box::new) })
        .collect())
}

fn unsigned(input: &mut Input, what: &str) -> Result<u64> {
    let value = input.i64()?;
    value.try_into().map_err(|_| Error::invalid(format!("a {what} is {value}")))
}
