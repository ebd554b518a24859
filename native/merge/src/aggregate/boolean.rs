//! `bool_and` and `bool_or`, which are the least and the greatest of their inputs.

use paimon_scan_error::Result;
use paimon_scan_table::TypeKind;

use super::{Function, Spec, extreme};

pub(super) fn and(spec: &Spec) -> Result<Function> {
    if spec.field.data_type.kind == TypeKind::Boolean { extreme::min(spec) } else { Err(spec.wrong_type()) }
}

pub(super) fn or(spec: &Spec) -> Result<Function> {
    if spec.field.data_type.kind == TypeKind::Boolean { extreme::max(spec) } else { Err(spec.wrong_type()) }
}
