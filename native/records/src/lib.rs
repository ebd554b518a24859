//! Decoders of the formats that store a record at a time.
