//! Snapshots and manifests to splits and metadata tables.
