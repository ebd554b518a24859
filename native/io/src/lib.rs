//! The FileIO registry and ranged reads.
