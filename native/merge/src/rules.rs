//! The merge rules that differ between Paimon releases.

use paimon_scan_table::Release;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ReleaseRules {
    /// -0.0 and 0.0 are one key, and tie as sequence values.
    pub zeros_are_equal: bool,
    /// A delete that restarts a row leaves all its values there, not only those of NOT NULL columns.
    pub restart_keeps_nullable: bool,
    /// In a partial update, any later record clears the delete mark.
    pub any_record_revives: bool,
    pub listagg_skips: Blanks,
    pub listagg_knows_distinct: bool,
    /// The nested-table functions take their first input as it is, count rows that replace others towards
    /// `count-limit`, and know neither `nested-sequence-field` nor `nested-key-null-strategy`.
    pub simple_nested_tables: bool,
}

/// The strings that `listagg` leaves out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blanks {
    None,
    Empty,
    Whitespace,
}

impl ReleaseRules {
    pub fn of(release: Release) -> Self {
        Self {
            zeros_are_equal: release <= Release::V1_4,
            restart_keeps_nullable: release >= Release::V1_4,
            any_record_revives: release <= Release::V2_0,
            listagg_skips: match release {
                Release::V1_3 => Blanks::None,
                Release::V1_4 => Blanks::Empty,
                _ => Blanks::Whitespace,
            },
            listagg_knows_distinct: release >= Release::V1_4,
            simple_nested_tables: release <= Release::V1_4,
        }
    }
}
