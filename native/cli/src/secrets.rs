//! Keeps a secret that was typed into the wrong argument out of the messages that would quote that argument.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use paimon_scan_error::secrets::masked;
use paimon_scan_query::is_of_storage;

const WORDS: &[&str] = &[
    "secret",
    "password",
    "token",
    "signature",
    "header.",
    "access.key",
    "accesskey",
    "account.key",
    "shared.key",
    "private.key",
    "encryption.key",
    ".sas",
];
const MASK: &str = "***";
/// Masking a shorter text wherever it occurs would garble the message.
const SHORTEST: usize = 4;

/// The message without the secrets that the process's arguments hold.
pub fn without_secrets(message: &str) -> String {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect();
    let mut secrets: Vec<_> = arguments.iter().flat_map(|argument| assigned(argument)).collect();
    secrets.extend(arguments.iter().flat_map(|argument| in_location(argument)).flatten());
    secrets
        .extend(arguments.windows(2).filter(|pair| is_key(pair[0].trim_end_matches(['=', ':']))).map(|pair| &*pair[1]));
    secrets.retain(|secret| secret.len() >= SHORTEST && !secret.starts_with("--"));
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    // A message may quote a text as it is, escaped, or as a path without its empty parts. It may also be cut where a
    // path's `$system` table or its host seems to begin, or where its quotation seems to end.
    let forms = |secret: &str| {
        let path = secret.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        let pieces: Vec<_> = secret.split(['$', '@', '\'']).map(str::to_owned).collect();
        [secret.to_owned(), secret.escape_debug().to_string(), path].into_iter().chain(pieces)
    };
    let forms = secrets.into_iter().flat_map(forms).filter(|form| form.len() >= SHORTEST);
    masked(forms.fold(message.to_owned(), |message, form| message.replace(&form, MASK)))
}

/// The message of a command line that does not parse. A stray word is not repeated, since it may be a secret.
pub fn usage_error(mut error: clap::Error) -> String {
    if error.kind() == ErrorKind::UnknownArgument
        && matches!(error.get(ContextKind::InvalidArg), Some(ContextValue::String(word)) if !word.starts_with('-'))
    {
        error.insert(ContextKind::InvalidArg, ContextValue::String(MASK.to_owned()));
    }
    without_secrets(&error.render().to_string())
}

/// What follows the key of a secret, and `=`, `:` or a blank, in one argument.
fn assigned(argument: &str) -> Vec<&str> {
    let is_separator = |c: char| c == '=' || c == ':' || c.is_whitespace();
    let ends = argument.match_indices(is_separator).map(|(at, _)| argument.split_at(at));
    let keyed = ends.filter(|(before, _)| before.rsplit(|c| is_separator(c) || c == ',').next().is_some_and(is_key));
    let values = keyed.map(|(_, rest)| rest.trim_start_matches(is_separator));
    values.flat_map(|value| [value, value.split([' ', ',']).next().unwrap_or(value)]).collect()
}

/// The password and the query of an argument that looks like a location, however badly it is spelt.
fn in_location(argument: &str) -> [Option<&str>; 2] {
    let authority = argument.split_once(":/").map(|(_, rest)| rest.trim_start_matches('/'));
    let login = authority.and_then(|rest| rest.rsplit_once('@')?.0.split_once(':'));
    let query = argument.split_once('?').filter(|(path, query)| path.contains('/') && query.contains('='));
    [login.filter(|(user, _)| !user.contains('/')).map(|(_, password)| password), query.map(|(_, query)| query)]
}

/// Whether it is spelt like a storage option that holds a secret, unlike a column such as `auth_token`.
fn is_key(word: &str) -> bool {
    let dotted = word.trim_start_matches('-').to_ascii_lowercase().replace(['-', '_'], ".");
    let is_option =
        word.contains('-') || is_of_storage(word) || word.starts_with("header.") || WORDS.contains(&&*dotted);
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    let is_secret = WORDS.iter().any(|secret| dotted.contains(secret)) || dotted == "azure.key";
    is_option && is_plain && !["file", "provider", "enabled"].iter().any(|end| dotted.ends_with(end)) && is_secret
}
