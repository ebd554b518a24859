//! Sorted runs to merged rows.
