//! Opens a metadata file in whichever format it has, and gives typed access to its columns.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, PrimitiveArray};
use arrow::datatypes::ArrowPrimitiveType;
use paimon_scan_decode::{Column, Decoder, Open, Request};
use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_io::File;
use paimon_scan_table::{BinaryRow, Field, Predicate, Release, TypeKind, WindowCaps};

use crate::{OpenBranch, as_damage};

pub(super) struct MetadataFile {
    path: String,
    decoder: Box<dyn Decoder>,
    fields: Vec<Field>,
}

/// Columns by name: those of a window, or the fields of a ROW in it.
pub(super) struct Columns<'a> {
    fields: &'a [Field],
    arrays: Vec<ArrayRef>,
}

pub(super) fn fields<const N: usize>(columns: [(&str, TypeKind); N]) -> Vec<Field> {
    columns.into_iter().zip(0..).map(|((name, kind), id)| Field::new(id, name, kind)).collect()
}

pub(super) fn array_of(element: TypeKind) -> TypeKind {
    TypeKind::Array(Box::new(element.into()))
}

/// A library may panic on a damaged file. So may we on a sound one, so a panic is not `Corrupt`.
pub(super) fn guarded<T>(path: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
    let result =
        catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|panic| Err(Error::from_panic(Kind::Internal, &*panic)));
    result.map_err(as_damage).within(|| format!("file {path}"))
}

impl MetadataFile {
    pub fn open(branch: &OpenBranch, name: &str, size: Option<u64>, fields: Vec<Field>) -> Result<MetadataFile> {
        Self::decode(branch, branch.folder.io.open(&branch.folder.shared_path("manifest", name), size)?, fields)
    }

    pub fn decode(branch: &OpenBranch, file: File, fields: Vec<Field>) -> Result<MetadataFile> {
        let (io, path) = (&branch.folder.io, file.path().to_owned());
        let columns: Vec<_> = fields.iter().map(|field| Column { field: field.clone(), preferred: None }).collect();
        let decoder = guarded(&path, || {
            let open: Open = match &file.read(0..file.size().min(3))?[..] {
                b"Obj" => paimon_scan_records::open_avro,
                b"ORC" => paimon_scan_orc::open,
                b"PAR" => return Err(Error::unsupported("manifests in Parquet are not read")),
                _ => return Err(Error::corrupt("it is neither an Avro nor an ORC file")),
            };
            open(Request {
                file,
                columns: &columns,
                stored: &fields,
                filter: &Predicate::TRUE,
                rows: None,
                options: &branch.schema.options,
                zone: &branch.zone,
                release: Release::default(),
                partition_keys: &[],
                caps: WindowCaps { bytes: (io.resources().memory_limit() / 16).min(16 << 20), ..WindowCaps::default() },
                resources: io.resources(),
            })
        })?;
        Ok(MetadataFile { path, decoder, fields })
    }

    /// What `convert` makes of the next window and its number of rows.
    pub fn next<T>(&mut self, convert: impl FnOnce(Columns, usize) -> Result<T>) -> Result<Option<T>> {
        guarded(&self.path, || {
            let Some(rows) = self.decoder.advance()? else { return Ok(None) };
            let arrays = (0..self.fields.len()).map(|index| self.decoder.column(index)).collect::<Result<_>>()?;
            convert(Columns { fields: &self.fields, arrays }, (rows.end - rows.start) as usize).map(Some)
        })
    }

    pub fn collect<T>(mut self, convert: impl Fn(Columns, usize) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        while let Some(mut window) = self.next(&convert)? {
            all.append(&mut window);
        }
        Ok(all)
    }
}

fn mistyped(name: &str) -> Error {
    Error::internal(format!("the column {name} was not decoded as asked"))
}

impl<'a> Columns<'a> {
    pub fn any(&self, name: &str) -> Result<&ArrayRef> {
        let position = self.fields.iter().position(|field| field.name == name);
        position.and_then(|position| self.arrays.get(position)).ok_or_else(|| mistyped(name))
    }

    pub fn numbers<T: ArrowPrimitiveType>(&self, name: &str) -> Result<PrimitiveArray<T>> {
        self.any(name)?.as_primitive_opt().cloned().ok_or_else(|| mistyped(name))
    }

    pub fn bytes(&self, name: &str) -> Result<BinaryViewArray> {
        self.any(name)?.as_binary_view_opt().cloned().ok_or_else(|| mistyped(name))
    }

    /// Fails if one of these columns, which every release writes, is absent or holds a NULL.
    pub fn require(&self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| match self.any(name)?.null_count() {
            0 => Ok(()),
            _ => Err(Error::corrupt(format!("a record has no {name}"))),
        })
    }

    pub fn row(&self, name: &str) -> Result<Columns<'a>> {
        let kind = self.fields.iter().find(|field| field.name == name).map(|field| &field.data_type.kind);
        match (kind, self.any(name)?.as_struct_opt()) {
            (Some(TypeKind::Row(fields)), Some(row)) => Ok(Columns { fields, arrays: row.columns().to_vec() }),
            _ => Err(mistyped(name)),
        }
    }
}

pub(super) fn number<T: ArrowPrimitiveType>(array: &PrimitiveArray<T>, row: usize) -> Option<T::Native> {
    array.is_valid(row).then(|| array.value(row))
}

pub(super) fn unsigned(value: i64) -> Result<u64> {
    value.try_into().map_err(|_| Error::corrupt(format!("a size or a count is {value}")))
}

pub(super) fn bytes(array: &BinaryViewArray, row: usize) -> Option<&[u8]> {
    array.is_valid(row).then(|| array.value(row))
}

pub(super) fn text(bytes: &[u8]) -> Result<String> {
    String::from_utf8(bytes.to_vec()).map_err(|_| Error::corrupt("a name is not UTF-8"))
}

#[inline]
pub(super) fn stored_row(bytes: Option<&[u8]>) -> Result<BinaryRow> {
    match bytes {
        // Most rows with no fields are the keys of an append table's files: they need no allocation.
        None | Some([0, 0, 0, 0, ..]) => Ok(BinaryRow::default()),
        Some(bytes) => BinaryRow::from_stored(bytes),
    }
}
