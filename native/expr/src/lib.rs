//! Casts, predicates and transforms by Paimon Java's rules.
