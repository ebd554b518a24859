//! Data evolution: files with overlapping row ids hold columns of the same rows, and the newest file wins each column.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use paimon_scan_file::{FileRead, StoredFile};
use paimon_scan_index::DeletionVector;
use paimon_scan_table::split::DeletionFile;
use paimon_scan_table::split::sections::overlapping;
use paimon_scan_table::{DataType, Field, Predicate, RowRanges, TypeKind, special};

use super::zip::{Assembly, Place, Strand, Zip};
use crate::stages::{Rows, concat, deferred};

struct Member {
    file: StoredFile,
    row_ids: Range<u64>,
    columns: Vec<Field>,
}

/// The files that a strand may take rows from, newest first, and the columns to read from them.
struct StrandPlan {
    members: Vec<usize>,
    columns: Vec<Field>,
}

pub(super) fn read(read: &FileRead, files: Vec<StoredFile>, row_ids: Option<&RowRanges>) -> Result<Rows> {
    let members = files.into_iter().map(Member::new).collect::<Result<Vec<_>>>()?;
    let ends: Vec<_> =
        members.iter().map(|member| (member.row_ids.start, member.row_ids.end.saturating_sub(1))).collect();
    let mut members: Vec<_> = members.into_iter().map(Some).collect();
    let groups = overlapping(&ends).into_iter().map(|mut indexes| {
        indexes.sort_by_key(|&index| (ends[index].0, index));
        let members: Vec<Member> = indexes.iter().filter_map(|&index| members[index].take()).collect();
        let span = members
            .iter()
            .map(|member| member.row_ids.clone())
            .reduce(|a, b| a.start..a.end.max(b.end))
            .unwrap_or_default();
        let wanted = row_ids.map_or_else(|| span.clone().into(), |ids| ids.within(span.clone()).collect());
        group(read, members, wanted)
    });
    Ok(concat(groups.collect::<Result<_>>()?))
}

impl Member {
    fn new(file: StoredFile) -> Result<Member> {
        let meta = &file.file.meta;
        let first = meta.first_row_id.and_then(|id| u64::try_from(id).ok());
        let first =
            first.ok_or_else(|| Error::invalid(format!("the data-evolution file {} has no row ids", meta.name)))?;
        Ok(Member { row_ids: first..first + meta.row_count, columns: file.held_columns()?, file })
    }

    fn column(&self, id: i32) -> Option<&Field> {
        self.columns.iter().find(|field| field.id == id)
    }

    fn positions(&self, row_ids: &RowRanges) -> RowRanges {
        let first = self.row_ids.start;
        row_ids.within(self.row_ids.clone()).map(|ids| ids.start - first..ids.end - first).collect()
    }
}

fn group(read: &FileRead, mut members: Vec<Member>, wanted: RowRanges) -> Result<Rows> {
    if let [only] = &members[..]
        && !only.file.is_dedicated()
    {
        return read.plan(only.file.clone(), Some(only.positions(&wanted)));
    }
    members.sort_by_key(|member| (member.file.is_dedicated(), Reverse(member.file.file.meta.max_sequence_number)));
    let ordinary = || members.iter().filter(|member| !member.file.is_dedicated());
    if ordinary().any(|member| member.row_ids != members[0].row_ids) {
        return Err(Error::unsupported("data-evolution files overlap without covering the same rows"));
    }
    // One deletion vector serves the group: that of its oldest ordinary file.
    let anchor = ordinary().min_by_key(|m| (m.file.file.meta.max_sequence_number, &m.file.file.meta.name));
    let deletion = anchor.and_then(|anchor| Some((anchor.file.file.deletion.clone()?, anchor.row_ids.clone())));
    let wanted = anchor.map_or(wanted.clone(), |anchor| wanted.within(anchor.row_ids.clone()).collect());
    members.iter_mut().for_each(|member| member.file.file.deletion = None);

    let mut plans = Vec::new();
    let columns =
        read.columns.iter().map(|field| Ok((assemble(field, read, &members, &mut plans)?, field.data_type.layout())));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let read_of = |plan: &StrandPlan| FileRead {
        columns: plan.columns.as_slice().into(),
        filter: Arc::new(Predicate::TRUE),
        ..read.clone()
    };
    let strands: Vec<(FileRead, Vec<usize>)> = plans.iter().map(|plan| (read_of(plan), plan.members.clone())).collect();
    for (read, indexes) in &strands {
        indexes.iter().try_for_each(|&index| read.plan(members[index].file.clone(), None).map(drop))?;
    }
    let read = read.clone();
    Ok(deferred(move || {
        let live = deletion.map(|(file, row_ids)| live_rows(&read, &file, row_ids)).transpose()?;
        let wanted = live.map_or(wanted.clone(), |live| wanted.intersect(&live));
        let files = strands.iter().map(|(read, indexes)| strand(read, indexes.iter().map(|&i| &members[i]), &wanted));
        let count = Strand::new(Vec::new(), [(wanted.row_count(), None)]);
        Ok(Box::new(Zip::new(files.chain([Ok(count)]).collect::<Result<_>>()?, columns, read.caps.rows)))
    }))
}

/// Decides which files give a column. `members` has the ordinary files first, and each sort newest first.
fn assemble(field: &Field, read: &FileRead, members: &[Member], plans: &mut Vec<StrandPlan>) -> Result<Assembly> {
    let mut place = |members: Vec<usize>, field: Field| -> Place {
        let strand = plans.iter().position(|plan| plan.members == members).unwrap_or_else(|| {
            plans.push(StrandPlan { members, columns: Vec::new() });
            plans.len() - 1
        });
        plans[strand].columns.push(field);
        (strand, plans[strand].columns.len() - 1)
    };
    let holders: Vec<usize> = (0..members.len()).filter(|&i| members[i].column(field.id).is_some()).collect();
    // A row of several files has no place. But as in Paimon, a read of no stored column is one of the newest file.
    let is_stored = |field: &Field| !special::is_place(field.id) && field.id != special::VALUE_KIND_ID;
    if special::is_place(field.id) && members.len() > 1 && read.columns.iter().any(is_stored) {
        return Ok(Assembly::Null);
    }
    if field.id >= special::KEY_ID_START || read.partition.iter().any(|(id, _)| *id == field.id) {
        let newest = if members[0].file.is_dedicated() { (0..members.len()).collect() } else { vec![0] };
        return Ok(Assembly::Whole(place(newest, field.clone())));
    }
    let Some(&newest) = holders.first() else {
        if !field.data_type.nullable {
            return Err(Error::data(format!("no file holds the column {:?}, which is NOT NULL", field.name)));
        }
        return Ok(Assembly::Null);
    };
    if members[newest].file.is_dedicated() {
        return Ok(Assembly::Whole(place(holders, field.clone())));
    }
    let by_fields = holders.iter().any(|&i| {
        let whole = members[i].file.schema.field_by_id(field.id);
        members[i].column(field.id).map(|held| &held.data_type.kind) != whole.map(|whole| &whole.data_type.kind)
    });
    let (TypeKind::Row(wanted), true) = (&field.data_type.kind, by_fields) else {
        return Ok(Assembly::Whole(place(vec![newest], field.clone())));
    };
    let held = |member: usize| members[member].column(field.id).map_or(&[][..], row_fields);
    let winner = |id: i32| holders.iter().copied().find(|&member| held(member).iter().any(|part| part.id == id));
    let mut fields = vec![None; wanted.len()];
    let mut places = Vec::new();
    for &member in holders.iter().filter(|&&member| held(member).iter().any(|part| winner(part.id) == Some(member))) {
        let whole = members[member].file.schema.field_by_id(field.id).map_or(&[][..], row_fields);
        if held(member).iter().any(|part| !whole.contains(part)) {
            return Err(Error::unsupported(format!(
                "a field of the column {:?} is itself spread over files",
                field.name
            )));
        }
        let won: Vec<usize> = (0..wanted.len()).filter(|&i| winner(wanted[i].id) == Some(member)).collect();
        let kind = TypeKind::Row(won.iter().map(|&i| wanted[i].clone()).collect());
        let at = place(vec![member], field.with_type(DataType { kind, nullable: true }));
        won.iter().enumerate().for_each(|(child, &i)| fields[i] = Some((at, child)));
        places.push(at);
    }
    Ok(Assembly::Fields { holders: places, fields })
}

fn row_fields(field: &Field) -> &[Field] {
    if let TypeKind::Row(fields) = &field.data_type.kind { fields } else { &[] }
}

/// Gives each wanted row to the first of `members` that holds a value for it.
fn strand<'a>(read: &FileRead, members: impl Iterator<Item = &'a Member>, wanted: &RowRanges) -> Result<Strand> {
    let (mut files, mut pieces, mut left) = (Vec::new(), Vec::new(), wanted.clone());
    for member in members {
        let covered: RowRanges = left.within(member.row_ids.clone()).collect();
        if covered.is_empty() {
            continue;
        }
        let first = member.row_ids.start;
        let deferred = member.file.deferred_rows(&read.io)?;
        let own = covered.without(&deferred.ranges().iter().map(|rows| rows.start + first..rows.end + first).collect());
        pieces.extend(own.ranges().iter().map(|ids| (ids.clone(), Some(files.len()))));
        files.push(read.plan(member.file.clone(), Some(member.positions(&own)))?);
        left = left.without(&own);
    }
    pieces.extend(left.ranges().iter().map(|ids| (ids.clone(), None)));
    pieces.sort_by_key(|(ids, _)| ids.start);
    let mut counted: Vec<(u64, Option<usize>)> =
        pieces.into_iter().map(|(ids, file)| (ids.end - ids.start, file)).collect();
    counted.dedup_by(|next, kept| {
        let joins = next.1 == kept.1;
        kept.0 += if joins { next.0 } else { 0 };
        joins
    });
    Ok(Strand::new(files, counted))
}

fn live_rows(read: &FileRead, deletion: &DeletionFile, row_ids: Range<u64>) -> Result<RowRanges> {
    const STEP: u64 = 1 << 20;
    let vector = DeletionVector::read(&read.io, deletion)?;
    let mut live = Vec::new();
    for start in row_ids.clone().step_by(STEP as usize) {
        read.io.resources().check_cancelled()?;
        let end = row_ids.end.min(start + STEP);
        match vector.live(start - row_ids.start..end - row_ids.start) {
            Some(mask) => live.extend(mask.set_slices().map(|(from, to)| start + from as u64..start + to as u64)),
            None => live.push(start..end),
        }
    }
    Ok(live.into_iter().collect())
}
