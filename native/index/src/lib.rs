//! Deletion vectors and file indexes.
