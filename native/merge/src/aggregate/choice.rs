//! Functions whose result is one of their inputs: the first and last values, and the columns of a partial update.

use std::hint::select_unpredictable;

use arrow::buffer::NullBuffer;

use super::{Op, Step};
use crate::order::is_valid;
use crate::picks::NONE;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// An ordering column of a sequence group.
    Ordering,
    /// A member of a sequence group that has no function.
    Member,
    Last,
    LastNonNull,
    First,
    FirstNonNull,
}

impl Choice {
    pub fn depends_on_nulls(self) -> bool {
        matches!(self, Self::LastNonNull | Self::FirstNonNull)
    }

    /// The record that each row takes its value from. A record that `nulls` marks counts as [`NONE`].
    pub fn pick(self, steps: &[Step], rows: usize, nulls: Option<&NullBuffer>) -> Vec<u32> {
        let mut picked = vec![NONE; rows];
        let input = |step: &Step| select_unpredictable(is_valid(nulls, step.record as usize), step.record, NONE);
        if matches!(self, Self::First | Self::FirstNonNull) {
            // A restart does not rearm these, and swapped arguments make an older record win once they have fired.
            let mut fired = vec![false; rows];
            for step in steps {
                let (held, fired, input) = (&mut picked[step.row as usize], &mut fired[step.row as usize], input(step));
                let mut call = |first, second| {
                    let fires = !*fired && (self == Self::First || second != NONE);
                    *fired |= fires;
                    if fires { second } else { first }
                };
                *held = match step.op {
                    Op::Add => call(*held, input),
                    Op::AddOlder => call(input, *held),
                    Op::Clear => NONE,
                    _ => input,
                };
            }
            return picked;
        }
        let skips_nulls = self == Self::LastNonNull;
        for step in steps {
            let (held, input) = (&mut picked[step.row as usize], input(step));
            if matches!(step.op, Op::Add | Op::Alone) {
                *held = select_unpredictable(skips_nulls & (input == NONE), *held, input);
                continue;
            }
            *held = match (step.op, self) {
                (Op::Restart, _) | (Op::Retract, Self::Ordering) => input,
                (Op::AddOlder, Self::LastNonNull) if *held == NONE => input,
                (Op::Retract | Op::RetractOlder, Self::LastNonNull) if input == NONE => *held,
                (Op::AddOlder, _) | (Op::RetractOlder, Self::Ordering | Self::Member) => *held,
                _ => NONE,
            };
        }
        picked
    }
}
