//! Paimon's hash of bytes, which is the `hashCode` of its strings and binary rows.

/// MurmurHash3 x86-32 with the seed 42, except that each byte after the last whole word is mixed in as a word of its
/// own, with its sign.
pub fn hash(bytes: &[u8]) -> i32 {
    let (words, tail) = bytes.as_chunks::<4>();
    let words = words.iter().map(|word| u32::from_le_bytes(*word)).chain(tail.iter().map(|byte| *byte as i8 as u32));
    let mut hash = words.fold(42u32, |hash, word| {
        let mixed = word.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593);
        (hash ^ mixed).rotate_left(13).wrapping_mul(5).wrapping_add(0xE654_6B64)
    });
    hash ^= bytes.len() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
    hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
    (hash ^ hash >> 16) as i32
}
