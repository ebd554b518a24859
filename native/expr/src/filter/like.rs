//! LIKE patterns: `%` is any run of characters, `_` is one, and `\` escapes either or itself.

use memchr::memmem::Finder;
use paimon_scan_error::{Error, Result};

use crate::text::char_width;

/// The pieces between the `%`s. The first must start the text and the last must end it.
pub struct Pattern(Vec<Piece>);

enum Piece {
    Plain(Box<Finder<'static>>),
    /// `None` is `_`.
    Wild(Vec<Option<u8>>),
}

impl Piece {
    fn plain(bytes: &[u8]) -> Piece {
        Self::Plain(Finder::new(bytes).into_owned().into())
    }

    /// The length of a match at the start of `text`.
    fn at_start(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Plain(finder) => text.starts_with(finder.needle()).then_some(finder.needle().len()),
            Self::Wild(tokens) => tokens.iter().try_fold(0, |at, token| match (token, *text.get(at)?) {
                (None, first) => Some(text.len().min(at + char_width(first))),
                (Some(wanted), byte) => (*wanted == byte).then_some(at + 1),
            }),
        }
    }

    /// Where the first match ends.
    fn find(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Plain(finder) => Some(finder.find(text)? + finder.needle().len()),
            Self::Wild(_) => char_starts(text).find_map(|at| Some(at + self.at_start(&text[at..])?)),
        }
    }

    fn ends(&self, text: &[u8]) -> bool {
        match self {
            Self::Plain(finder) => text.ends_with(finder.needle()),
            Self::Wild(_) => char_starts(text).any(|at| self.at_start(&text[at..]) == Some(text.len() - at)),
        }
    }
}

fn char_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |at| Some(at + char_width(*text.get(*at)?))).take_while(|at| *at < text.len())
}

impl Pattern {
    /// Literal pieces with `%` between them.
    pub fn of_pieces(pieces: &[&[u8]]) -> Pattern {
        Self(pieces.iter().map(|piece| Piece::plain(piece)).collect())
    }

    pub fn parse(pattern: &[u8]) -> Result<Pattern> {
        let piece = |tokens: Vec<Option<u8>>| match tokens.iter().copied().collect::<Option<Vec<u8>>>() {
            Some(bytes) => Piece::plain(&bytes),
            None => Piece::Wild(tokens),
        };
        let (mut pieces, mut tokens, mut bytes) = (Vec::new(), Vec::new(), pattern.iter().copied());
        while let Some(byte) = bytes.next() {
            match byte {
                b'%' => pieces.push(piece(std::mem::take(&mut tokens))),
                b'_' => tokens.push(None),
                b'\\' => tokens.push(Some(bytes.next().filter(|next| b"%_\\".contains(next)).ok_or_else(|| {
                    let pattern = String::from_utf8_lossy(pattern);
                    Error::invalid(format!(
                        "in the LIKE pattern {pattern:?}, a backslash must precede %, _ or a backslash"
                    ))
                })?)),
                _ => tokens.push(Some(byte)),
            }
        }
        pieces.push(piece(tokens));
        Ok(Self(pieces))
    }

    /// Bytes that every match starts with.
    pub fn prefix(&self) -> Vec<u8> {
        match self.0.first() {
            Some(Piece::Plain(finder)) => finder.needle().to_vec(),
            Some(Piece::Wild(tokens)) => tokens.iter().map_while(|token| *token).collect(),
            None => Vec::new(),
        }
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        match &self.0[..] {
            [] => false,
            [only] => only.at_start(text) == Some(text.len()),
            [first, middle @ .., last] => first
                .at_start(text)
                .and_then(|at| middle.iter().try_fold(at, |at, piece| Some(at + piece.find(&text[at..])?)))
                .is_some_and(|at| last.ends(&text[at..])),
        }
    }
}
