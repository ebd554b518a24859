//! One stored file, in the schema asked for.
