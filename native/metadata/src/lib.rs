//! The system tables that describe a table.
