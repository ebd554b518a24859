//! Requests to Paimon's REST catalog, and its errors as ours.

use std::collections::BTreeMap;

use paimon_scan_error::{Context, Error, Kind, Result, secrets};
use paimon_scan_io::{FileIo, ServiceRequest};
use paimon_scan_table::wire::parse_json;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use url::Url;
use url::form_urlencoded::byte_serialize;

const TOKEN_VARIABLE: &str = "PAIMON_SCAN_CATALOG_TOKEN";
const LONGEST_MESSAGE: usize = 300;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rest {
    options: BTreeMap<String, String>,
    /// Whether the environment may give the token.
    inherits: bool,
}

/// An answer that is no success.
pub(super) struct Refusal {
    /// The kind of thing that was not found, such as `SNAPSHOT`.
    pub resource: String,
    pub error: Error,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { resource: String::new(), error }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

/// The entries of a JSON object whose values are text.
pub(super) fn texts(object: &Json) -> impl Iterator<Item = (String, String)> {
    object.as_object().into_iter().flatten().filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
}

impl Rest {
    /// Also returns the options in effect: the server's defaults, then the client's, then the server's overrides.
    pub(super) fn connect(
        options: BTreeMap<String, String>,
        inherits: bool,
        io: &FileIo,
    ) -> Result<(Self, BTreeMap<String, String>)> {
        let mut rest = Self { options, inherits };
        if let Some(other) =
            rest.options.get("token.provider").filter(|name| !["bear", "bearer"].contains(&name.trim()))
        {
            return Err(Error::unsupported(format!("the token provider {other:?} is not supported; there is bear")));
        }
        let mut url = rest.url(&["config"])?;
        if let Some(warehouse) = rest.options.get("warehouse") {
            url.query_pairs_mut().append_pair("warehouse", warehouse);
        }
        let config = rest.send(io, url, None)?;
        let merged: BTreeMap<_, _> =
            texts(&config["defaults"]).chain(rest.options.clone()).chain(texts(&config["overrides"])).collect();
        // As in Paimon, the server does not choose where the token goes.
        rest.options
            .extend(merged.clone().into_iter().filter(|(key, _)| key == "prefix" || key.starts_with("header.")));
        Ok((rest, merged))
    }

    /// A GET of a path below the catalog's prefix, or with a body a POST.
    pub(super) fn call(&self, io: &FileIo, path: &[&str], body: Option<Json>) -> Result<Json, Refusal> {
        let prefix = self.options.get("prefix").map(String::as_str);
        self.send(io, self.url(&[prefix.as_slice(), path].concat())?, body)
    }

    fn url(&self, path: &[&str]) -> Result<Url> {
        let uri = self.options.get("uri").ok_or_else(|| Error::invalid("a REST catalog needs the option uri"))?.trim();
        let base = if uri.contains("://") { uri.to_owned() } else { format!("http://{uri}") };
        let path: Vec<String> = path.iter().map(|part| byte_serialize(part.as_bytes()).collect()).collect();
        let url = Url::parse(&format!("{}/v1/{}", base.trim_end_matches('/'), path.join("/"))).ok();
        url.filter(|url| {
            ["http", "https"].contains(&url.scheme()) && !secrets::is_in_url(&base) && url.query().is_none()
        })
        .ok_or_else(|| Error::invalid("the catalog's uri must be an http or https URL with no password or query"))
    }

    fn token(&self) -> Option<String> {
        let inherited = || std::env::var(TOKEN_VARIABLE).ok().filter(|_| self.inherits);
        let token = self.options.get("token").cloned().or_else(inherited);
        token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
    }

    fn headers(&self) -> Result<HeaderMap> {
        let own = self.options.iter().filter_map(|(key, value)| Some((key.strip_prefix("header.")?, value.clone())));
        let bearer = self.token().map(|token| (AUTHORIZATION.as_str(), format!("Bearer {token}")));
        let header = |(name, value): (&str, String)| {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            parsed.ok_or_else(|| Error::invalid(format!("the catalog's header {name:?} holds what no header can")))
        };
        let mut headers = own.chain(bearer).map(header).collect::<Result<HeaderMap>>()?;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Ok(headers)
    }

    fn send(&self, io: &FileIo, url: Url, body: Option<Json>) -> Result<Json, Refusal> {
        let place = format!("catalog {}", url.origin().ascii_serialization());
        let request = ServiceRequest { url, headers: self.headers()?, body: body.map(|json| json.to_string()) };
        let answer = io.call(request).within(|| &place)?;
        let json = parse_json(&answer.body).ok().filter(Json::is_object);
        if (200..300).contains(&answer.status) {
            let foreign = || Error::new(Kind::Io, "its answer is not that of a Paimon REST catalog").within(&place);
            return Ok(json.ok_or_else(foreign)?);
        }
        let json = json.unwrap_or_default();
        // As in Paimon's client, the body's code wins over the status.
        let status = json["code"].as_u64().unwrap_or(answer.status.into());
        let (kind, cause) = match status {
            400 => (Kind::Invalid, "it refused the request".to_owned()),
            401 => (Kind::Denied, format!("it needs a valid token, as the option token or in {TOKEN_VARIABLE}")),
            403 => (Kind::Denied, "access was denied".to_owned()),
            404 => (Kind::NotFound, "it found nothing".to_owned()),
            501 => (Kind::Unsupported, "it does not serve this request".to_owned()),
            _ => (Kind::Io, "it failed".to_owned()),
        };
        let detail = json["message"].as_str().map(|text| format!(": {}", self.quotable(text))).unwrap_or_default();
        let error = Error::new(kind, format!("{place}: {cause} (status {status}){detail}"));
        Err(Refusal { resource: json["resourceType"].as_str().unwrap_or_default().to_owned(), error })
    }

    /// A server may repeat the request's headers.
    fn quotable(&self, message: &str) -> String {
        let headers = self.options.iter().filter(|(key, _)| key.starts_with("header.")).map(|(_, value)| value.clone());
        let secrets = self.token().into_iter().chain(headers).filter(|secret| !secret.is_empty());
        let masked = secrets.fold(message.to_owned(), |message, secret| message.replace(&secret, "***"));
        masked.chars().take(LONGEST_MESSAGE).collect()
    }
}
