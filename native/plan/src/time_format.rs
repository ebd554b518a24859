//! The numeric part of Java's date patterns, in which automatic tags and the partitions of a chain are named.

use jiff::civil::{Date, DateTime};
use paimon_scan_error::{Error, Result};

pub(crate) struct TimeFormat(Vec<Token>);

enum Token {
    Literal(char),
    /// A pattern letter and how often it is repeated.
    Number(char, usize),
}

impl TimeFormat {
    pub(crate) fn new(pattern: &str) -> Result<Self> {
        let (mut tokens, mut is_quoted) = (Vec::new(), false);
        let mut letters = pattern.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\'' if letters.next_if_eq(&'\'').is_none() => is_quoted = !is_quoted,
                _ if is_quoted || !letter.is_alphabetic() => tokens.push(Token::Literal(letter)),
                _ => match (letter, 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count()) {
                    ('y' | 'u', width @ 1..=4)
                    | ('D', width @ 1..=3)
                    | ('M' | 'L' | 'd' | 'H' | 'm' | 's', width @ 1..=2) => {
                        tokens.push(Token::Number(letter, width));
                    }
                    _ => {
                        return Err(Error::unsupported(format!(
                            "the {letter} of the time format {pattern:?} is not read"
                        )));
                    }
                },
            }
        }
        Ok(Self(tokens))
    }

    /// `None` unless the whole text is a valid time in this format.
    pub(crate) fn parse(&self, mut text: &str) -> Option<DateTime> {
        let [mut year, mut month, mut day, mut hour, mut minute, mut second] = [0, 1, 1, 0, 0, 0];
        let mut day_of_year = None;
        for token in &self.0 {
            let (letter, width) = match *token {
                Token::Literal(letter) => {
                    text = text.strip_prefix(letter)?;
                    continue;
                }
                Token::Number(letter, width) => (letter, width),
            };
            let digits = text.bytes().take_while(u8::is_ascii_digit).count();
            let length = if width == 1 { digits } else { Some(width).filter(|&width| width <= digits)? };
            let number: i16 = text[..length].parse().ok()?;
            text = &text[length..];
            match letter {
                'y' | 'u' => year = if width == 2 { 2000 + number } else { number },
                'M' | 'L' => month = number,
                'd' => day = number,
                'D' => day_of_year = Some(number),
                'H' => hour = number,
                'm' => minute = number,
                _ => second = number,
            }
        }
        let small = |number: i16| i8::try_from(number).ok();
        let mut date = Date::new(year, small(month)?, small(day)?).ok().filter(|_| text.is_empty())?;
        if let Some(day) = day_of_year {
            date = date.with().day_of_year(day).build().ok()?;
        }
        DateTime::new(date.year(), date.month(), date.day(), small(hour)?, small(minute)?, small(second)?, 0).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_valid_times_parse() {
        for (pattern, text, expected) in [
            ("yyyyMMdd", "20240229", Some("2024-02-29T00:00:00")),
            ("yyyyMMdd", "20230229", None),
            ("yyyyMMdd", "202402290", None),
            ("d/M/yy'T'H", "9/10/24T7", Some("2024-10-09T07:00:00")),
            ("yyyy-DDD HH:mm:ss", "2024-061 23:59:58", Some("2024-03-01T23:59:58")),
            ("yyyy-MM-dd HH", "2024-01-01 7", None),
        ] {
            let parsed = TimeFormat::new(pattern).unwrap().parse(text).map(|time| time.to_string());
            assert_eq!(parsed.as_deref(), expected, "{text}");
        }
        assert!(TimeFormat::new("dd MMM yyyy").is_err());
    }
}
