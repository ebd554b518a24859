//! The merge rules that differ between Paimon releases.

use paimon_scan_table::Release;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// -0.0 and 0.0 are one key, and tie as sequence values.
    pub zeros_are_equal: bool,
    /// A delete that restarts a row leaves all its values there, not only those of NOT NULL columns.
    pub restart_keeps_nullable: bool,
    /// In a partial update, any later record clears the delete mark.
    pub any_record_revives: bool,
}

impl Rules {
    pub fn of(release: Release) -> Self {
        Self {
            zeros_are_equal: release <= Release::V1_4,
            restart_keeps_nullable: release >= Release::V1_4,
            any_record_revives: release <= Release::V2_0,
        }
    }
}
