//! The authorization of a query by a REST catalog: the row filters and column masks that its splits must carry.

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_expr::AccessRules;
use paimon_scan_plan::{OpenTable, Side};
use paimon_scan_table::descriptor::from_json;
use paimon_scan_table::{Field, Predicate, Schema, Split, SystemTable};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Served;
use crate::Read;

pub(crate) struct Authorization {
    /// Of the table's own branch, then of the other, if there is one. A denial counts once a split needs the branch.
    grants: Vec<Result<Grant>>,
    /// The ids of the columns whose stored values must not decide what is planned.
    hidden: Vec<i32>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grant {
    filter: Option<Vec<String>>,
    column_masking: Option<std::collections::BTreeMap<String, String>>,
}

impl Grant {
    fn filters(&self) -> &[String] {
        self.filter.as_deref().unwrap_or_default()
    }

    fn masks(&self) -> Vec<(String, String)> {
        self.column_masking.clone().into_iter().flatten().collect()
    }

    fn masks_column(&self, field: &Field) -> bool {
        self.column_masking.as_ref().is_some_and(|masks| masks.contains_key(&field.name))
    }

    fn tests_a_partition(&self, schema: &Schema) -> Result<bool> {
        let tested = AccessRules::parse(self.filters(), &[], &schema.fields, &Default::default())?.needed_ids();
        Ok(schema.partition_fields().iter().any(|field| tested.contains(&field.id)))
    }
}

fn is_guarded(table: &OpenTable) -> Result<bool> {
    table.sides().iter().try_fold(false, |any, side| Ok(any || side.branch.schema.options.query_auth.get()?))
}

impl Authorization {
    /// Refuses the metadata tables that show stored values or their bounds, which no rule could hide.
    pub(crate) fn check_metadata(table: &OpenTable, name: SystemTable) -> Result<()> {
        use SystemTable as T;
        let is_harmless = matches!(
            name,
            T::Snapshots | T::Tags | T::Branches | T::Consumers | T::Schemas | T::Options | T::AggregationFields
        );
        if is_harmless || !is_guarded(table)? {
            return Ok(());
        }
        Err(Error::unsupported(format!("{name} is not read under query-auth.enabled")))
    }

    /// `None` for a table that needs no authorization.
    pub(crate) fn ask(served: &Served, table: &OpenTable, read: &Read) -> Result<Option<Self>> {
        if !is_guarded(table)? {
            return Ok(None);
        }
        let (own, sides) = (table.own(), table.sides());
        if sides.len() > 2 {
            return Err(Error::unsupported("a chain table is not read under query-auth.enabled"));
        }
        let positions = used_positions(&table.schema().fields, read);
        let ask = |side: &Side| {
            let fields = &side.branch.schema.fields;
            let names = positions.as_ref().map(|used| used.iter().map(|&at| fields[at].name.as_str()).collect());
            from_json::<Grant>(&served.authorize(&side.branch.folder.branch, names)?)
        };
        let in_order = [own].into_iter().chain(sides.iter().copied().filter(|side| !std::ptr::eq(*side, own)));
        let (mut grants, mut hidden) = (Vec::new(), Vec::new());
        for side in in_order {
            let (grant, schema, goes_first) = (ask(side), &side.branch.schema, std::ptr::eq(side, sides[0]));
            match &grant {
                Err(error) if goes_first || error.kind() != Kind::Denied => return Err(error.clone()),
                // Paimon then takes a partition that the rule hides from the next branch.
                Ok(grant) if goes_first && sides.len() > 1 && grant.tests_a_partition(schema)? => {
                    return Err(Error::unsupported("a row filter on partitions is not applied with a fallback branch"));
                }
                _ => {}
            }
            let is_hidden = |field: &Field| match &grant {
                Ok(grant) => grant.masks_column(field),
                Err(_) => !schema.partition_keys.contains(&field.name),
            };
            let pairs = table.schema().fields.iter().zip(&schema.fields);
            hidden.extend(pairs.filter(|(_, theirs)| is_hidden(theirs)).map(|(ours, _)| ours.id));
            grants.push(grant);
        }
        Ok(Some(Self { grants, hidden }))
    }

    /// A query's filter sees masked values, so it says nothing of the stored ones.
    pub(crate) fn safe_part(&self, filter: &Predicate) -> Predicate {
        filter.restricted_to(|id| !self.hidden.contains(&id))
    }

    /// The split inside Paimon's `QueryAuthSplit`, with the rules of its branch.
    pub(crate) fn encode(&self, split: &Split) -> Result<Vec<u8>> {
        let under_rules = |inner: &Split, branch: usize| -> Result<Split> {
            let grant =
                self.grants.get(branch).ok_or_else(|| Error::internal("a split's branch was not authorized"))?;
            let grant = grant.as_ref().map_err(Error::clone)?;
            Ok(Split::Authorized {
                inner: Box::new(inner.clone()),
                filters: grant.filters().into(),
                masks: grant.masks(),
            })
        };
        match *split {
            Split::Fallback { ref inner, is_fallback } => {
                Split::Fallback { inner: Box::new(under_rules(inner, is_fallback.into())?), is_fallback }.encode()
            }
            _ => under_rules(split, 0)?.encode(),
        }
    }
}

/// The positions of the columns that a read returns or tests; `None` for all.
fn used_positions(fields: &[Field], read: &Read) -> Option<Vec<usize>> {
    read.description().columns.as_ref()?;
    let filter = json!(read.description().filter);
    let is_used = |field: &Field| read.reader().columns().iter().any(|own| own.id == field.id) || tests(&filter, field);
    Some((0..fields.len()).filter(|&at| is_used(&fields[at])).collect())
}

fn tests(filter: &Json, field: &Field) -> bool {
    let column = filter["column"].get(0).unwrap_or(&filter["column"]);
    *column == field.name
        || *column == field.id
        || filter["args"].as_array().is_some_and(|args| args.iter().any(|arg| tests(arg, field)))
}
