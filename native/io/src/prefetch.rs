//! Parts of a remote file that are fetched before they are needed.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use paimon_scan_error::Result;
use paimon_scan_resources::Spare;

use crate::buffer::in_memory;
use crate::lock;
use crate::remote::Transfer;

/// A range of a file that is on its way or has arrived.
pub(crate) struct Prefetch {
    pub(crate) range: Range<u64>,
    state: Mutex<State>,
}

enum State {
    Coming(Transfer),
    Arrived(Result<Bytes>),
    /// The budget ran short before any of it was used.
    GivenUp,
}

impl Prefetch {
    pub(crate) fn new(range: Range<u64>, transfer: Transfer) -> Arc<Self> {
        Arc::new(Self { range, state: Mutex::new(State::Coming(transfer)) })
    }

    pub(crate) fn is_kept(&self) -> bool {
        !matches!(*lock(&self.state), State::GivenUp)
    }

    /// Waits for the piece and returns `part` of the file, which lies within it. `None` if it was given up.
    pub(crate) fn slice(&self, part: Range<u64>) -> Option<Result<Bytes>> {
        let mut state = lock(&self.state);
        let bytes = match std::mem::replace(&mut *state, State::GivenUp) {
            State::Coming(transfer) => transfer.wait(),
            State::Arrived(bytes) => bytes,
            State::GivenUp => return None,
        };
        *state = State::Arrived(bytes.clone());
        Some(
            bytes.map(|bytes| {
                bytes.slice(in_memory(part.start - self.range.start)..in_memory(part.end - self.range.start))
            }),
        )
    }
}

impl Spare for Prefetch {
    fn give_up(&self) {
        if let Ok(mut state) = self.state.try_lock()
            && matches!(*state, State::Coming(_))
        {
            *state = State::GivenUp;
        }
    }
}

/// The pieces that hints asked for and no reader has claimed yet.
#[derive(Default)]
pub(crate) struct Hinted {
    /// Each piece, with how many of its hinted bytes are still unclaimed.
    pieces: Vec<(Arc<Prefetch>, u64)>,
    last_hint_start: u64,
}

impl Hinted {
    /// Starts a new hint. Files are read forwards, with one hint in use and one ahead, so what lies before both was
    /// skipped and is let go.
    pub(crate) fn advance(&mut self, start: u64) {
        let passed = start.min(std::mem::replace(&mut self.last_hint_start, start));
        self.pieces.retain(|(piece, _)| piece.range.end > passed);
    }

    pub(crate) fn add(&mut self, piece: Arc<Prefetch>, wanted_bytes: u64) {
        self.pieces.push((piece, wanted_bytes));
    }

    pub(crate) fn covers(&self, range: &Range<u64>) -> bool {
        self.pieces.iter().any(|(piece, _)| piece.range.start <= range.start && range.end <= piece.range.end)
    }

    /// The piece that holds the start of `range`. It is forgotten here once all its hinted bytes have been claimed.
    pub(crate) fn claim(&mut self, range: &Range<u64>) -> Option<Arc<Prefetch>> {
        self.pieces.retain(|(piece, _)| piece.is_kept());
        let holders = self.pieces.iter().enumerate().filter(|(_, (piece, _))| piece.range.contains(&range.start));
        let (index, _) = holders.max_by_key(|(_, (piece, _))| piece.range.end)?;
        let (piece, unclaimed) = &mut self.pieces[index];
        *unclaimed = unclaimed.saturating_sub(range.end.min(piece.range.end) - range.start);
        Some(if *unclaimed == 0 { self.pieces.remove(index).0 } else { piece.clone() })
    }
}

/// Plans the requests for `ranges`: each one's range, at most `window` long, and how many of its bytes are wanted.
/// Of a longer range only the head is fetched; its reader fetches the rest as it goes.
pub(crate) fn coalesce(mut ranges: Vec<Range<u64>>, window: u64, gap: u64) -> Vec<(Range<u64>, u64)> {
    ranges.sort_by_key(|range| range.start);
    let mut requests: Vec<(Range<u64>, u64)> = Vec::new();
    for Range { start, end } in ranges {
        let end = end.min(start.saturating_add(window));
        match requests.last_mut() {
            Some((last, wanted)) if start.saturating_sub(last.end) <= gap && end - last.start <= window => {
                *wanted += end.saturating_sub(start.max(last.end));
                last.end = last.end.max(end);
            }
            _ => requests.push((start..end, end - start)),
        }
    }
    requests
}
