//! The one error type of paimon-scan: a [`Kind`] that hosts can act on, and a message that names the cause.
//!
//! Layers add where it happened with [`Context`], so a message reads `table T: file F: cause`.

pub mod secrets;

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a host can do about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The host's input is malformed: a descriptor, a split, an option or a handle.
    Invalid,
    /// Well-formed, but not something we read exactly. The host may use another reader.
    Unsupported,
    /// A file does not exist.
    NotFound,
    /// The store refused the credentials.
    Denied,
    /// The store failed in another way.
    Io,
    /// A file is truncated or damaged.
    Corrupt,
    /// Stored values break a rule of the table, or do not fit the type asked for.
    Data,
    /// The memory budget is too small.
    Memory,
    Cancelled,
    /// A fault of ours.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: Kind,
    message: String,
    source: Option<Box<Source>>,
}

/// A message, or another library's error.
pub trait Cause: Into<Box<dyn std::error::Error>> {}

impl<T: Into<Box<dyn std::error::Error>>> Cause for T {}

/// A link of a cause's chain. It is a copy without secrets, since whoever walks the chain may log it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Source {
    message: String,
    source: Option<Box<Source>>,
}

impl Source {
    fn below(error: &dyn std::error::Error) -> Option<Box<Self>> {
        let source = error.source()?;
        Some(Box::new(Self { message: secrets::masked(source.to_string()), source: Self::below(source) }))
    }
}

impl Error {
    /// The message is the cause's own, then those of its sources that it does not quote. Hosts see only the message.
    pub fn new(kind: Kind, cause: impl Cause) -> Self {
        Self::of(kind, &*cause.into())
    }

    fn of(kind: Kind, cause: &dyn std::error::Error) -> Self {
        let (mut message, source) = (secrets::masked(cause.to_string()), Source::below(cause));
        for link in std::iter::successors(source.as_deref(), |link| link.source.as_deref()) {
            if !message.contains(&link.message) {
                message = format!("{message}: {}", link.message);
            }
        }
        Self { kind, message, source }
    }

    pub fn invalid(cause: impl Cause) -> Self {
        Self::new(Kind::Invalid, cause)
    }

    pub fn unsupported(cause: impl Cause) -> Self {
        Self::new(Kind::Unsupported, cause)
    }

    pub fn corrupt(cause: impl Cause) -> Self {
        Self::new(Kind::Corrupt, cause)
    }

    pub fn data(cause: impl Cause) -> Self {
        Self::new(Kind::Data, cause)
    }

    pub fn internal(cause: impl Cause) -> Self {
        Self::new(Kind::Internal, cause)
    }

    /// The error for the payload of a caught panic.
    pub fn from_panic(kind: Kind, payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(kind, text.unwrap_or("a panic with no message"))
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Puts `place` in front of the message, unless the message already names it.
    #[must_use]
    pub fn within(self, place: impl fmt::Display) -> Self {
        let place = secrets::masked(format!("{place}: "));
        if self.message.contains(&place) { self } else { Self { message: place + &self.message, ..self } }
    }

    /// The same message under another kind.
    #[must_use]
    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Source {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Says where a failure happened.
pub trait Context<T> {
    fn within<D: fmt::Display>(self, place: impl FnOnce() -> D) -> Result<T>;
}

impl<T> Context<T> for Result<T> {
    fn within<D: fmt::Display>(self, place: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| error.within(place()))
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn a_cause_keeps_its_sources_without_their_secrets() {
        let link = |message: &str, source| Source { message: message.into(), source };
        let refused = link("https://h/t?sig=hush refused", Some(Box::new(link("refused", None))));
        let error = Error::new(Kind::Io, link("a request failed", Some(Box::new(refused)))).within("file f");
        assert_eq!(error.to_string(), "file f: a request failed: https://h/t?*** refused");
        assert_eq!(error.source().unwrap().source().unwrap().to_string(), "refused");
        assert!(!format!("{error:?}").contains("hush"));
    }
}
