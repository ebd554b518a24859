//! The parsers as cargo-fuzz sees them. An input's first byte says which sound input it stands in for, and so which
//! table or descriptor it is read with.

use std::fs;
use std::path::Path;

use crate::Outcome;
use crate::targets::{self, Target};
use crate::trial::attempt;

pub fn names() -> impl Iterator<Item = &'static str> {
    targets::ALL.iter().map(|(name, _)| *name)
}

pub struct Parser(Target);

impl Parser {
    pub fn named(name: &str) -> Outcome<Self> {
        targets::named(name).map(Self)
    }

    /// Any result will do. An error is a fault of the library's.
    pub fn feed(&self, input: &[u8]) -> Result<(), String> {
        let Some((&origin, bytes)) = input.split_first() else { return Ok(()) };
        attempt(|| (self.0.run)(usize::from(origin) % self.0.seeds.len(), bytes)).map(drop)
    }

    /// Writes the sound inputs that fuzzing starts from. It fails if one is refused, since its changes would be too.
    pub fn write_corpus(&self, folder: &Path) -> Outcome {
        fs::create_dir_all(folder)?;
        for (origin, seed) in self.0.seeds.iter().enumerate() {
            attempt(|| (self.0.run)(origin, seed))?
                .result
                .map_err(|error| format!("seed {origin} is refused: {error}"))?;
            fs::write(folder.join(format!("seed-{origin}")), [&[u8::try_from(origin)?][..], seed].concat())?;
        }
        Ok(())
    }
}
