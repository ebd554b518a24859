//! Columns from the type that a file holds to the type that is read.

mod column;
pub(crate) mod scalar;
pub(crate) mod units;

use std::fmt;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, new_null_array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::types::{Extraction, layout};
use paimon_scan_table::{DataType, Field, TypeKind as K};

use crate::HostRules;

/// Casts by Java's rules. ROWs are matched by field id at every depth, so it also prunes, reorders and adds NULLs.
pub struct Conversion(Step);

enum Step {
    Same,
    Kernel(Kernel),
    Mapped(PartMap),
    List(Box<Step>),
    Struct(Vec<Part>),
}

type Kernel = fn(&dyn Array) -> ArrayRef;

/// Maps an array. Its second argument says where no parent is NULL: elsewhere a value may be anything.
pub type PartMap = Box<dyn Fn(&ArrayRef, Option<&NullBuffer>) -> Result<ArrayRef> + Send + Sync>;

enum Part {
    Child(usize, Step),
    Absent(ArrowType),
}

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversion").finish_non_exhaustive()
    }
}

impl Conversion {
    /// Fails as unsupported where Java has no rule.
    pub fn new(from: &DataType, to: &DataType, rules: &HostRules) -> Result<Self> {
        Step::new(from, to, Some(rules)).map(Self)
    }

    /// Between two forms of one column, which differ in their pruning or in [being in nanoseconds](paimon_scan_table::Schema::in_nanos).
    pub fn between_forms(from: &DataType, to: &DataType) -> Result<Self> {
        Step::new(from, to, None).map(Self)
    }

    /// Maps the outermost parts of a column for which `choose` gives a map. It gets a part's type and extraction.
    pub fn of_parts(
        field: &Field,
        choose: &impl Fn(&DataType, Option<&Extraction>) -> Result<Option<PartMap>>,
    ) -> Result<Self> {
        Step::mapping(&field.data_type, field.extraction.as_deref(), choose).map(Self)
    }

    pub fn apply(&self, array: &ArrayRef) -> Result<ArrayRef> {
        self.0.apply(array, None)
    }
}

/// The stored type, less the fields of ROWs that a conversion to `wanted` does not read.
pub fn needed_type(stored: &DataType, wanted: &DataType) -> DataType {
    let kind = match (&stored.kind, &wanted.kind) {
        (K::Row(stored), K::Row(wanted)) => {
            let needed = |field: &Field| {
                let twin = wanted.iter().find(|twin| twin.id == field.id)?;
                Some(
                    field
                        .with_type(needed_type(&field.data_type, &twin.data_type))
                        .with_extraction(twin.extraction.clone()),
                )
            };
            K::Row(stored.iter().filter_map(needed).collect())
        }
        (K::Array(stored), K::Array(wanted)) => K::Array(needed_type(stored, wanted).into()),
        (K::Map(key, stored), K::Map(_, wanted)) => K::Map(key.clone(), needed_type(stored, wanted).into()),
        (kind, _) => kind.clone(),
    };
    DataType { kind, nullable: stored.nullable }
}

impl Step {
    /// With no `rules`, nothing is cast.
    fn new(from: &DataType, to: &DataType, rules: Option<&HostRules>) -> Result<Step> {
        if let (Some(from), Some(to)) = (from.entry_types(), to.entry_types()) {
            let parts = [Step::new(from.0, to.0, rules)?, Step::new(from.1, to.1, rules)?];
            return Ok(Self::list(Self::of_parts((0..).zip(parts).map(|(i, step)| Part::Child(i, step)).collect(), 2)));
        }
        if let (Some(from), Some(to)) = (from.element_type(), to.element_type()) {
            return Step::new(from, to, rules).map(Self::list);
        }
        Ok(match (&from.kind, &to.kind) {
            (K::Row(stored), K::Row(wanted)) => {
                let part = |field: &Field| match stored.iter().position(|old| old.id == field.id) {
                    None => Ok(Part::Absent(field.data_type.layout())),
                    Some(i) => Step::new(&stored[i].data_type, &field.data_type, rules)
                        .map(|step| Part::Child(i, step))
                        .within(|| format!("field {}", field.name)),
                };
                Self::of_parts(wanted.iter().map(part).collect::<Result<_>>()?, stored.len())
            }
            (from, to) if keeps_values(from, to) => Self::Same,
            _ => match (kernel(&from.kind, &to.kind), units::between(&from.kind, &to.kind, rules.is_some()), rules) {
                (Some(kernel), ..) => Self::Kernel(kernel),
                (_, Some(map), _) => Self::Mapped(map),
                (.., Some(rules)) => Self::Mapped(column::cast(from, to, rules)?),
                _ => return Err(Error::internal(format!("{} is no form of {}", to.kind, from.kind))),
            },
        })
    }

    fn mapping(
        data_type: &DataType,
        extraction: Option<&Extraction>,
        choose: &impl Fn(&DataType, Option<&Extraction>) -> Result<Option<PartMap>>,
    ) -> Result<Step> {
        if let Some(map) = choose(data_type, extraction)? {
            return Ok(Self::Mapped(map));
        }
        let of_parts = |parts: Vec<(&DataType, Option<&Extraction>)>| {
            let steps = parts
                .iter()
                .enumerate()
                .map(|(i, (part, extraction))| Ok(Part::Child(i, Self::mapping(part, *extraction, choose)?)));
            Ok(Self::of_parts(steps.collect::<Result<_>>()?, parts.len()))
        };
        match (&data_type.kind, data_type.entry_types(), data_type.element_type()) {
            (K::Row(fields), ..) => {
                of_parts(fields.iter().map(|field| (&field.data_type, field.extraction.as_deref())).collect())
            }
            (_, Some((key, value)), _) => of_parts(vec![(key, None), (value, None)]).map(Self::list),
            (.., Some(element)) => Self::mapping(element, None, choose).map(Self::list),
            _ => Ok(Self::Same),
        }
    }

    fn list(element: Step) -> Step {
        if matches!(element, Self::Same) { element } else { Self::List(element.into()) }
    }

    fn of_parts(parts: Vec<Part>, stored: usize) -> Step {
        let in_place = |(at, part): (usize, &Part)| matches!(part, Part::Child(i, Self::Same) if *i == at);
        if parts.len() == stored && parts.iter().enumerate().all(in_place) { Self::Same } else { Self::Struct(parts) }
    }

    /// `present` is false under a NULL parent, where a value can be anything and must not fail a cast.
    fn apply(&self, array: &ArrayRef, present: Option<&NullBuffer>) -> Result<ArrayRef> {
        let mismatch = || Error::internal(format!("a conversion got an array of {}", array.data_type()));
        let present = || NullBuffer::union(present, array.nulls());
        match self {
            Self::Same => Ok(array.clone()),
            Self::Kernel(kernel) => Ok(kernel(array)),
            Self::Mapped(map) => map(array, present().as_ref()),
            Self::List(element) => {
                let list = array.as_list_opt::<i32>().ok_or_else(mismatch)?;
                let offsets = list.offsets();
                let (start, end) = (offsets[0] as usize, offsets[list.len()] as usize);
                let present: Option<NullBuffer> = present().map(|present| {
                    present.iter().zip(offsets.lengths()).flat_map(|(on, n)| std::iter::repeat_n(on, n)).collect()
                });
                let elements = element.apply(&list.values().slice(start, end - start), present.as_ref())?;
                let offsets = if start == 0 { offsets.clone() } else { OffsetBuffer::from_lengths(offsets.lengths()) };
                layout::list_array(offsets, elements, list.nulls().cloned())
            }
            Self::Struct(parts) => {
                let (children, present) = (array.as_struct_opt().ok_or_else(mismatch)?.columns(), present());
                let child = |part: &Part| match part {
                    Part::Child(i, step) => step.apply(children.get(*i).ok_or_else(mismatch)?, present.as_ref()),
                    Part::Absent(layout) => Ok(new_null_array(layout, array.len())),
                };
                layout::struct_array(
                    parts.iter().map(child).collect::<Result<_>>()?,
                    array.nulls().cloned(),
                    array.len(),
                )
            }
        }
    }
}

/// Whether a cast between scalar types leaves the internal form of every value as it is.
pub(crate) fn keeps_values(from: &K, to: &K) -> bool {
    match (from, to) {
        (K::Char(_) | K::VarChar(_), &K::STRING) => true,
        (K::Timestamp(from), K::Timestamp(to)) | (K::TimestampLtz(from), K::TimestampLtz(to)) => {
            from <= to && layout::nanos_per_unit(*from) == layout::nanos_per_unit(*to)
        }
        _ => from == to,
    }
}

/// The widenings that tables commonly go through, a column at a time.
fn kernel(from: &K, to: &K) -> Option<Kernel> {
    fn widen<F: ArrowPrimitiveType, T: ArrowPrimitiveType<Native: From<F::Native>>>(array: &dyn Array) -> ArrayRef {
        Arc::new(array.as_primitive::<F>().unary::<_, T>(Into::into))
    }
    Some(match (from, to) {
        (K::TinyInt, K::SmallInt) => widen::<Int8Type, Int16Type>,
        (K::TinyInt, K::Int) => widen::<Int8Type, Int32Type>,
        (K::TinyInt, K::BigInt) => widen::<Int8Type, Int64Type>,
        (K::SmallInt, K::Int) => widen::<Int16Type, Int32Type>,
        (K::SmallInt, K::BigInt) => widen::<Int16Type, Int64Type>,
        (K::Int, K::BigInt) => widen::<Int32Type, Int64Type>,
        (K::Int, K::Double) => widen::<Int32Type, Float64Type>,
        (K::Float, K::Double) => widen::<Float32Type, Float64Type>,
        (K::BigInt, K::Double) => {
            |array| Arc::new(array.as_primitive::<Int64Type>().unary::<_, Float64Type>(|n| n as f64))
        }
        _ => return None,
    })
}
