//! `hll_sketch`: the union of Apache DataSketches' HLL sketches, written as compact HLL_4.
//!
//! A sketch begins as a list of *coupons*, each a 6-bit value above a 26-bit slot. It grows into a hash set of them, and
//! then into an array of registers. The estimate of an array depends on the order in which coupons reached it.

use paimon_scan_error::Result;

use super::{Input, Operands, ensure};

/// DataSketches' estimate for the coupons at which a sketch becomes an array: first for a size of up to 2^7 registers,
/// where a full list does, then for the full set of each size to 2^21.
const ESTIMATES_AT_PROMOTION: [f64; 15] = [
    8.000000139077509,
    25.000001490116226,
    49.000005841256005,
    97.00002312660857,
    193.0000920296221,
    385.00036716501364,
    769.0014667542962,
    1537.0058632152502,
    3073.0234453338026,
    6145.093766894186,
    12289.375043556112,
    24578.500165384026,
    49159.00095816141,
    98329.00694041034,
    196705.05408470574,
];
/// By the log of the size, the log of the first size of the table of registers too large for 4 bits.
const EXCEPTION_BITS: [u8; 22] = [0, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 11, 12, 13];
const SLOT_BITS: u32 = 26;
const SLOT_MASK: u32 = (1 << SLOT_BITS) - 1;
const LIST_BITS: u8 = 3;
const FIRST_SET_BITS: u8 = 5;
const EXCEPTION: u8 = 15;
const VERSION: u8 = 1;
const FAMILY: u8 = 7;
/// The 32-bit words before the data of a list, a set and an array.
const PREAMBLE_WORDS: [u8; 3] = [2, 3, 10];
const EMPTY: u8 = 4;
const COMPACT: u8 = 8;
const OUT_OF_ORDER: u8 = 16;

pub(super) fn union(operands: &Operands, out: &mut Vec<u8>) -> Result<()> {
    let mut held = Sketch::read(operands.values[0])?;
    for (number, (bytes, is_older)) in operands.values.iter().zip(&operands.is_older).enumerate().skip(1) {
        // Java stores each result, and a set that is read again has its coupons in other slots.
        if let (2.., State::Set(table)) = (number, &mut held.state) {
            *table = table.refilled(held.bits).0;
        }
        let input = Sketch::read(bytes)?;
        let (first, second) = if *is_older { (input, held) } else { (held, input) };
        // It starts from the second sketch, which also sets the greatest size.
        held = Sketch { bits: second.bits, state: State::List(Vec::new()) };
        held.absorb(second);
        held.absorb(first);
    }
    *out = held.write();
    Ok(())
}

struct Sketch {
    /// The log of the number of registers.
    bits: u8,
    state: State,
}

enum State {
    List(Vec<u32>),
    Set(CouponSet),
    Array(Registers),
}

/// An open-addressed table of coupons, in which 0 is an empty slot.
struct CouponSet {
    slots: Vec<u32>,
    count: usize,
}

impl CouponSet {
    fn new(bits: u8) -> Self {
        Self { slots: vec![0; 1 << bits], count: 0 }
    }

    fn bits(&self) -> u8 {
        self.slots.len().trailing_zeros() as u8
    }

    fn coupons(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().copied().filter(|coupon| *coupon != 0)
    }

    /// Grows up to `most_bits`, and says whether the table then still has room.
    fn insert(&mut self, coupon: u32, most_bits: u8) -> bool {
        let (mask, stride) = (self.slots.len() - 1, ((coupon & SLOT_MASK) >> self.bits() | 1) as usize);
        let mut probe = coupon as usize & mask;
        while self.slots[probe] != 0 && self.slots[probe] != coupon {
            probe = (probe + stride) & mask;
        }
        self.count += usize::from(self.slots[probe] != coupon);
        self.slots[probe] = coupon;
        let crowded = 4 * self.count > 3 * self.slots.len();
        if crowded && self.bits() < most_bits {
            let old = std::mem::replace(self, Self::new(self.bits() + 1));
            return old.coupons().all(|coupon| self.insert(coupon, most_bits));
        }
        !crowded
    }

    /// A new set of these coupons for a sketch of so many bits, and whether it has room for them.
    fn refilled(&self, sketch_bits: u8) -> (Self, bool) {
        let mut table = Self::new(FIRST_SET_BITS);
        let fits = self.coupons().all(|coupon| table.insert(coupon, sketch_bits - 3));
        (table, fits)
    }
}

struct Registers {
    values: Vec<u8>,
    /// The running estimate, which means nothing once `out_of_order`.
    estimate: f64,
    /// The sums of 2^-value over the values below 32, and over the others, once they are needed. Neither ever rounds.
    sums: Option<[f64; 2]>,
    out_of_order: bool,
}

impl Registers {
    fn of(bits: u8, coupons: impl IntoIterator<Item = u32>, estimate: f64) -> Self {
        let mut values = vec![0u8; 1 << bits];
        for coupon in coupons {
            let value = &mut values[coupon as usize & ((1 << bits) - 1)];
            *value = ((coupon >> SLOT_BITS) as u8).max(*value);
        }
        Self { values, estimate, sums: None, out_of_order: false }
    }

    /// Takes the greatest of its own value and those of `values` that fall on the same slot.
    fn raise_to(&mut self, values: &[u8]) {
        for part in values.chunks(self.values.len()) {
            self.values.iter_mut().zip(part).for_each(|(ours, theirs)| *ours = (*ours).max(*theirs));
        }
        self.sums = None;
    }

    fn shrink_to(&mut self, bits: u8) {
        if self.values.len() > 1 << bits {
            let rest = self.values.split_off(1 << bits);
            self.raise_to(&rest);
        }
    }

    fn sums(&self) -> [f64; 2] {
        self.sums.unwrap_or_else(|| {
            // In units of 2^-31 and 2^-63.
            let sum = |half: u8| {
                let term = |value: &u8| if value / 32 == half { 1 << (31 - value % 32) } else { 0 };
                self.values.iter().map(term).sum::<u64>() as f64
            };
            let has_high = self.values.iter().fold(0, |bits, value| bits | value) >= 32;
            [sum(0) / 2f64.powi(31), if has_high { sum(1) / 2f64.powi(63) } else { 0.0 }]
        })
    }

    fn coupons(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.values).map(|(slot, value)| u32::from(*value) << SLOT_BITS | slot)
    }

    fn update(&mut self, coupon: u32) {
        let (slot, new) = (coupon as usize & (self.values.len() - 1), (coupon >> SLOT_BITS) as u8);
        let old = self.values[slot];
        if new > old {
            let mut sums = self.sums();
            self.estimate += self.values.len() as f64 / (sums[0] + sums[1]);
            sums[usize::from(old >= 32)] -= 1.0 / (1u64 << old) as f64;
            sums[usize::from(new >= 32)] += 1.0 / (1u64 << new) as f64;
            (self.values[slot], self.sums) = (new, Some(sums));
        }
    }
}

impl Sketch {
    fn read(bytes: &[u8]) -> Result<Self> {
        let input = &mut Input(bytes);
        let [words, version, family, bits, table_bits, flags, count_or_least, modes] = input.array()?;
        let known = (version, family) == (VERSION, FAMILY) && (4..=21).contains(&bits);
        ensure(
            known && PREAMBLE_WORDS.get(usize::from(modes & 3)) == Some(&(words & 0x3f)),
            "it does not begin as an HLL sketch does",
        )?;
        let stored = |count: usize| if flags & COMPACT == 0 { 1 << table_bits.min(40) } else { count };
        let state = match modes & 3 {
            0 => {
                ensure(count_or_least < 1 << LIST_BITS, "its list is too long")?;
                State::List(input.many(count_or_least.into(), u32::from_le_bytes)?)
            }
            1 => {
                let count = input.u32()? as usize;
                let mut table = CouponSet { slots: input.many(stored(count), u32::from_le_bytes)?, count };
                let mut fits = bits >= FIRST_SET_BITS + 3 && table.coupons().count() == count;
                if flags & COMPACT == 0 {
                    fits &=
                        table_bits >= FIRST_SET_BITS && table_bits + 3 <= bits && 4 * count <= 3 * table.slots.len();
                } else if fits {
                    (table, fits) = table.refilled(bits);
                }
                ensure(fits, "its set has the wrong size")?;
                State::Set(table)
            }
            _ => {
                let estimate = f64::from_bits(input.u64()?);
                let _sums_and_count_of_least = input.take(20)?;
                let exceptions = input.u32()? as usize;
                let exceptions = if exceptions == 0 { 0 } else { stored(exceptions) };
                let values = read_registers(input, 1 << bits, modes >> 2 & 3, count_or_least, exceptions)?;
                State::Array(Registers { values, estimate, sums: None, out_of_order: flags & OUT_OF_ORDER != 0 })
            }
        };
        Ok(Self { bits, state })
    }

    fn coupons(&self) -> Vec<u32> {
        match &self.state {
            State::List(list) => list.clone(),
            State::Set(table) => table.coupons().collect(),
            State::Array(registers) => registers.coupons().collect(),
        }
    }

    fn update(&mut self, coupon: u32) {
        let has_room = match &mut self.state {
            State::List(list) => {
                list.extend((coupon != 0 && !list.contains(&coupon)).then_some(coupon));
                list.len() < 1 << LIST_BITS
            }
            State::Set(table) => table.insert(coupon, self.bits - 3),
            State::Array(registers) => return registers.update(coupon),
        };
        if has_room {
            return;
        }
        let coupons = self.coupons();
        if matches!(self.state, State::List(_)) && self.bits >= FIRST_SET_BITS + 3 {
            self.state = State::Set(CouponSet::new(FIRST_SET_BITS));
            coupons.into_iter().for_each(|coupon| self.update(coupon));
        } else {
            let estimate = ESTIMATES_AT_PROMOTION[usize::from(self.bits.saturating_sub(7))];
            self.state = State::Array(Registers::of(self.bits, coupons, estimate));
        }
    }

    fn absorb(&mut self, other: Self) {
        let bits = self.bits.min(other.bits);
        match (&mut self.state, other.state) {
            (State::List(list), set @ State::Set(_)) if list.is_empty() && self.bits == other.bits => self.state = set,
            (_, State::List(list)) => list.into_iter().for_each(|coupon| self.update(coupon)),
            (_, State::Set(table)) => table.coupons().for_each(|coupon| self.update(coupon)),
            (State::Array(ours), State::Array(theirs)) => {
                ours.shrink_to(bits);
                ours.raise_to(&theirs.values);
                (ours.estimate, ours.out_of_order, self.bits) = (0.0, true, bits);
            }
            (_, State::Array(mut theirs)) => {
                if theirs.out_of_order && bits < other.bits {
                    theirs.estimate = 0.0;
                }
                theirs.shrink_to(bits);
                self.coupons().into_iter().for_each(|coupon| theirs.update(coupon));
                *self = Self { bits, state: State::Array(theirs) };
            }
        }
    }

    fn write(&self) -> Vec<u8> {
        let header = |mode: u8, table_bits, flags, count_or_least| {
            vec![
                PREAMBLE_WORDS[usize::from(mode)],
                VERSION,
                FAMILY,
                self.bits,
                table_bits,
                COMPACT | flags,
                count_or_least,
                mode,
            ]
        };
        let (mut out, coupons) = match &self.state {
            State::List(list) => {
                (header(0, LIST_BITS, if list.is_empty() { EMPTY } else { 0 }, list.len() as u8), list.clone())
            }
            State::Set(table) => {
                (header(1, table.bits(), 0, 0), [table.count as u32].into_iter().chain(table.coupons()).collect())
            }
            State::Array(registers) => {
                let least = registers.values.iter().copied().min().unwrap_or(0);
                let nibble = |value: u8| EXCEPTION.min(value - least);
                let mut exceptions = CouponSet::new(EXCEPTION_BITS[usize::from(self.bits)]);
                if registers.values.iter().copied().max().map(nibble) == Some(EXCEPTION) {
                    let is_exception = |coupon: &u32| nibble((coupon >> SLOT_BITS) as u8) == EXCEPTION;
                    registers.coupons().filter(is_exception).for_each(|coupon| _ = exceptions.insert(coupon, u8::MAX));
                }
                let table_bits = if exceptions.count == 0 { 0 } else { exceptions.bits() };
                let mut out = header(2, table_bits, if registers.out_of_order { OUT_OF_ORDER } else { 0 }, least);
                out.extend([registers.estimate].into_iter().chain(registers.sums()).flat_map(f64::to_le_bytes));
                let at_least = registers.values.iter().filter(|value| **value == least).count();
                out.extend([at_least, exceptions.count].into_iter().flat_map(|count| (count as u32).to_le_bytes()));
                out.extend(registers.values.as_chunks().0.iter().map(|[low, high]| nibble(*high) << 4 | nibble(*low)));
                (out, exceptions.coupons().collect())
            }
        };
        out.extend(coupons.into_iter().flat_map(u32::to_le_bytes));
        out
    }
}

/// `packing` is 0, 1 or 2 for registers of 4, 6 or 8 bits. Those of 4 bits count from `least`.
fn read_registers(input: &mut Input, count: usize, packing: u8, least: u8, exceptions: usize) -> Result<Vec<u8>> {
    ensure(packing < 3 && least < 64, "its registers are of an unknown kind")?;
    let values: Vec<u8> = match packing {
        0 => {
            let value = |nibble: u8| if nibble == EXCEPTION { u8::MAX } else { least + nibble };
            let pairs = input.take(count / 2)?.iter().map(|byte| [value(byte & 15), value(byte >> 4)]);
            let mut values = pairs.collect::<Vec<_>>().into_flattened();
            for coupon in input.many(exceptions, u32::from_le_bytes)?.into_iter().filter(|coupon| *coupon != 0) {
                values[coupon as usize & (count - 1)] = (coupon >> SLOT_BITS) as u8;
            }
            values
        }
        1 => {
            let words = input.many(count / 4, |[a, b, c]| u32::from_le_bytes([a, b, c, 0]))?;
            words.into_iter().flat_map(|word| [0, 6, 12, 18].map(|shift| (word >> shift & 63) as u8)).collect()
        }
        _ => input.take(count)?.to_vec(),
    };
    ensure(values.iter().fold(0, |bits, value| bits | value) < 64, "a register is out of range")?;
    Ok(values)
}
