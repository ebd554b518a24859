//! Amazon S3 and the stores that speak its protocol.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::AmazonS3Builder;
use object_store::{ClientOptions, ObjectStore, RetryConfig};
use paimon_scan_error::{Error, Kind, Result};
use reqwest::Url;

use crate::StorageOptions;
use crate::pool::MAX_REQUESTS;
use crate::registry::{Settings, Store};

pub(crate) const STORE: Store = Store { schemes: &["s3", "s3a", "s3n"], configure, connect };

/// An option is one of these, then a name. Where two give one name, the earlier prefix wins.
const PREFIXES: &[&str] = &["s3.", "s3a.", "fs.s3a.", "aws.s3.", "aws.", "use."];

const ACCESS_KEY: &[&str] = &["access.key", "access.key.id"];
const SECRET_KEY: &[&str] = &["secret.key", "secret.access.key"];
const TOKEN: &[&str] = &["session.token", "security.token", "token"];
const ENDPOINT: &[&str] = &["endpoint", "endpoint.url.s3", "endpoint.url"];
const REGION: &[&str] = &["endpoint.region", "region", "default.region"];
const PATH_STYLE: &[&str] = &["path.style.access", "enable.path.style.access", "path.style"];
const TLS: &[&str] = &["connection.ssl.enabled", "enable.ssl"];
const ANONYMOUS: &[&str] = &["anonymous", "skip.signature"];
const REQUESTER_PAYS: &[&str] = &["requester.pays.enabled", "request.payer"];
const RETRIES: &[&str] = &["retry.limit"];
const PROVIDERS: &[&str] = &["aws.credentials.provider", "credentials.provider"];
const ENCRYPTION: &[&str] = &["encryption.algorithm", "server.side.encryption.algorithm"];

/// Options that change who asks, or how, in a way that is not built.
const REFUSED: &[(&[&str], &str)] = &[
    (&["assumed.role.arn", "role.arn", "iam.role.arn"], "assuming a role"),
    (&["web.identity.token.file"], "web identity"),
    (&["delegation.token.binding"], "a delegation token"),
    (&["custom.signers"], "a custom signer"),
    (&["accesspoint.arn"], "an access point"),
    (&["proxy.host"], "a proxy set by options"),
];

/// The options for one bucket by their bare names, with the key as the user spelt it.
struct Named<'a>(BTreeMap<String, (usize, &'a str, &'a str)>);

impl<'a> Named<'a> {
    fn new(bucket: &str, options: &'a StorageOptions) -> Self {
        let dotted = |text: &str| text.replace(['-', '_'], ".");
        let of_bucket = format!("bucket.{}.", bucket.to_ascii_lowercase());
        let mut named = BTreeMap::new();
        for (key, value) in options.iter().filter(|(_, value)| !value.trim().is_empty()) {
            let lower = key.to_ascii_lowercase();
            let lower = lower.strip_prefix("hadoop.").unwrap_or(&lower);
            let spelt = dotted(lower);
            let Some(rank) = PREFIXES.iter().position(|prefix| spelt.starts_with(prefix)) else { continue };
            let name = &lower[PREFIXES[rank].len()..];
            // Hadoop's `bucket.NAME.option` overrides the option for that bucket.
            let (name, rank) = name.strip_prefix(&of_bucket).map_or((name, rank + PREFIXES.len()), |name| (name, rank));
            let option = (rank, key, value.trim());
            named.entry(dotted(name)).and_modify(|known| *known = option.min(*known)).or_insert(option);
        }
        Self(named)
    }

    /// The key and value of the option with one of these names.
    fn find(&self, names: &[&str]) -> Option<(&'a str, &'a str)> {
        let given = names.iter().filter_map(|name| self.0.get(*name));
        given.min_by_key(|(rank, ..)| *rank).map(|&(_, key, value)| (key, value))
    }

    /// A value that goes into a request's headers.
    fn text(&self, names: &[&str]) -> Result<Option<&'a str>> {
        self.parsed(names, "printable ASCII", |value| value.bytes().all(|b| b.is_ascii_graphic()).then_some(value))
    }

    fn flag(&self, names: &[&str]) -> Result<Option<bool>> {
        self.parsed(names, "true or false", |value| value.to_ascii_lowercase().parse().ok())
    }

    fn parsed<T>(&self, names: &[&str], form: &str, parse: impl Fn(&'a str) -> Option<T>) -> Result<Option<T>> {
        let Some((key, value)) = self.find(names) else { return Ok(None) };
        parse(value).map(Some).ok_or_else(|| Error::unsupported(format!("the storage option '{key}' must be {form}")))
    }
}

fn configure(bucket: &str, options: &StorageOptions) -> Result<Settings> {
    if bucket.is_empty() || !bucket.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
        return Err(Error::unsupported("the path names no valid S3 bucket"));
    }
    let named = Named::new(bucket, options);
    let refuse = |key, what| {
        Err(Error::unsupported(format!("the storage option '{key}' asks for {what}, which is not supported")))
    };
    if let Some(((key, _), what)) = REFUSED.iter().find_map(|(names, what)| Some((named.find(names)?, *what))) {
        return refuse(key, what);
    }
    // The store itself undoes the other kinds of encryption.
    let by_store =
        |name: &str| ["AES256", "SSE-S3", "SSE-KMS", "DSSE-KMS"].iter().any(|n| n.eq_ignore_ascii_case(name));
    if let Some((key, _)) = named.find(ENCRYPTION).filter(|(_, name)| !by_store(name)) {
        return refuse(key, "encryption with the client's own key");
    }

    let tls = named.flag(TLS)?.unwrap_or(true);
    let endpoint = named.parsed(ENDPOINT, "a host or an HTTP URL, with no password or query", |text| url(text, tls))?;
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let region = named.parsed(REGION, "a region's name", |text| is_name(text).then_some(text))?;
    let region = region.or_else(|| region_of(endpoint.as_ref()?.host_str()?)).unwrap_or("us-east-1").to_owned();
    let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    let endpoint = endpoint.or_else(|| url(&format!("s3.{region}.{domain}"), tls));
    let endpoint = endpoint.ok_or_else(|| Error::unsupported("the S3 region has no endpoint"))?;

    let mut settings = credentials(&named)?;
    settings.0.extend([
        ("bucket", bucket.to_owned()),
        ("region", region),
        ("endpoint", bucket_url(endpoint, bucket, named.flag(PATH_STYLE)?.unwrap_or(false))),
        ("request_payer", named.flag(REQUESTER_PAYS)?.unwrap_or(false).to_string()),
        ("retries", named.parsed(RETRIES, "a count", |text| text.parse::<u16>().ok())?.unwrap_or(7).to_string()),
    ]);
    Ok(settings)
}

/// Follows Hadoop's chain of providers as far as it needs nothing but the options. Nothing is ever taken from the
/// environment or from instance metadata.
fn credentials(named: &Named) -> Result<Settings> {
    let settings = |pairs: &[(&'static str, &str)]| Settings(pairs.iter().map(|&(k, v)| (k, v.to_owned())).collect());
    let keys = named.text(ACCESS_KEY)?.zip(named.find(SECRET_KEY).map(|(_, secret)| secret));
    let token = named.text(TOKEN)?;
    let chain = match named.flag(ANONYMOUS)? {
        Some(true) => "AnonymousAWSCredentialsProvider",
        _ => named.find(PROVIDERS).map_or("TemporaryAWSCredentialsProvider,SimpleAWSCredentialsProvider", |(_, c)| c),
    };
    for class in chain.split(',').map(str::trim).filter(|class| !class.is_empty()) {
        match (class.strip_prefix("org.apache.hadoop.fs.s3a.").unwrap_or(class), keys, token) {
            ("AnonymousAWSCredentialsProvider", ..) => return Ok(settings(&[("skip_signature", "true")])),
            ("TemporaryAWSCredentialsProvider", Some((id, secret)), Some(token)) => {
                return Ok(settings(&[("access_key_id", id), ("secret_access_key", secret), ("token", token)]));
            }
            ("SimpleAWSCredentialsProvider", Some((id, secret)), _) => {
                return Ok(settings(&[("access_key_id", id), ("secret_access_key", secret)]));
            }
            ("TemporaryAWSCredentialsProvider" | "SimpleAWSCredentialsProvider", ..) => {}
            _ => return Err(Error::unsupported(format!("the S3 credentials provider {class} is not supported"))),
        }
    }
    Err(Error::unsupported(
        "the storage options hold no S3 credentials; set s3.access-key and s3.secret-key, or s3.anonymous=true",
    ))
}

fn url(endpoint: &str, tls: bool) -> Option<Url> {
    let scheme = match (endpoint.contains("://"), tls) {
        (true, _) => "",
        (false, true) => "https://",
        (false, false) => "http://",
    };
    let url = Url::parse(&format!("{scheme}{endpoint}")).ok()?;
    let plain = url.username().is_empty() && url.password().is_none() && url.query().or(url.fragment()).is_none();
    (plain && ["http", "https"].contains(&url.scheme())).then_some(url)
}

/// The region in a host name such as `s3.eu-west-1.amazonaws.com` or `s3-eu-west-1.amazonaws.com`.
fn region_of(host: &str) -> Option<&str> {
    let labels = host.trim_end_matches(".cn").strip_suffix(".amazonaws.com")?.trim_end_matches(".vpce");
    let last = labels.rsplit('.').next()?;
    Some(last.strip_prefix("s3-").unwrap_or(last)).filter(|region| region.matches('-').count() >= 2)
}

/// As in Amazon's clients, the bucket goes into the host name unless that could not resolve or match a certificate.
fn bucket_url(mut endpoint: Url, bucket: &str, path_style: bool) -> String {
    let host = endpoint.host_str().unwrap_or_default().to_owned();
    let is_address = host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let is_label = bucket.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let in_host =
        !path_style && !is_address && is_label && endpoint.set_host(Some(&format!("{bucket}.{host}"))).is_ok();
    let base = endpoint.as_str().trim_end_matches('/');
    if in_host { base.to_owned() } else { format!("{base}/{bucket}") }
}

fn connect(settings: &Settings) -> Result<Arc<dyn ObjectStore>> {
    // It fails only when a provider is already installed.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with only a C compiler")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let plain_http = settings.0.get("endpoint").is_some_and(|endpoint| endpoint.starts_with("http://"));
    let client = ClientOptions::new()
        .with_allow_http(plain_http)
        // A host with no certificates could otherwise not even use plain HTTP.
        .with_no_system_certificates(plain_http)
        // A large range may take long; only a stall is a failure.
        .with_timeout_disabled()
        .with_read_timeout(Duration::from_secs(30))
        .with_pool_idle_timeout(Duration::from_secs(15))
        .with_pool_max_idle_per_host(MAX_REQUESTS / 2);
    // The endpoint already names the bucket, in its host or its path, and this style uses it as it is.
    let mut builder = AmazonS3Builder::new().with_client_options(client).with_virtual_hosted_style_request(true);
    for (&name, value) in &settings.0 {
        builder = match name {
            "retries" => {
                let max_retries = value.parse().map_err(Error::internal)?;
                builder.with_retry(RetryConfig { max_retries, ..RetryConfig::default() })
            }
            _ => builder.with_config(name.parse().map_err(Error::internal)?, value),
        };
    }
    tracing::debug!("new S3 client for {}", settings.0.get("endpoint").map_or("", String::as_str));
    Ok(Arc::new(builder.build().map_err(|error| Error::new(Kind::Io, error))?))
}

/// These only work out settings; they make no client.
#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: &str = "s3.access-key=id s3.secret-key=hush";

    fn settings(bucket: &str, options: &str) -> Result<BTreeMap<&'static str, String>> {
        let pairs = options.split(' ').filter_map(|pair| pair.split_once('='));
        Ok(configure(bucket, &pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())?.0)
    }

    #[test]
    fn every_spelling_gives_the_same_settings() {
        let spellings = [
            "s3.access-key=i s3.secret-key=s s3.session-token=t s3.endpoint=h.test s3.region=r s3.path-style-access=true",
            "fs.s3a.access.key=i fs.s3a.secret.key=s fs.s3a.session.token=t fs.s3a.endpoint=https://h.test/ \
             fs.s3a.endpoint.region=r hadoop.fs.s3a.path.style.access=TRUE fs.s3a.assumed.role.arn=",
            "AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s AWS_SESSION_TOKEN=t AWS_ENDPOINT_URL=h.test AWS_REGION=r \
             use_path_style=true",
            "aws.s3.access_key=i aws.s3.secret_key=s aws.s3.session_token=t aws.s3.endpoint=h.test aws.s3.region=r \
             aws.s3.enable_path_style_access=true",
            "s3.access-key=no fs.s3a.bucket.b-1.access.key=i fs.s3a.bucket.b.1.access.key=no s3.secret-key=s \
             AWS_SECRET_KEY=no s3a.session.token=t s3.endpoint=h.test s3.region=r s3.path.style.access=true",
        ];
        for options in spellings {
            let found = settings("b-1", options).unwrap();
            let found = ["access_key_id", "secret_access_key", "token", "region", "endpoint"].map(|name| &*found[name]);
            assert_eq!(found, ["i", "s", "t", "r", "https://h.test/b-1"], "{options}");
        }
    }

    #[test]
    fn the_endpoint_and_region_follow_from_each_other() {
        for (bucket, options, endpoint, region) in [
            ("b", "", "https://b.s3.us-east-1.amazonaws.com", "us-east-1"),
            ("b.c", "s3.region=cn-north-1", "https://s3.cn-north-1.amazonaws.com.cn/b.c", "cn-north-1"),
            ("b", "s3.endpoint=s3-eu-west-1.amazonaws.com", "https://b.s3-eu-west-1.amazonaws.com", "eu-west-1"),
            ("b", "s3.endpoint=h.test:90 s3.connection.ssl.enabled=false", "http://b.h.test:90", "us-east-1"),
            ("b", "s3.endpoint=http://127.0.0.1:9000", "http://127.0.0.1:9000/b", "us-east-1"),
        ] {
            let found = settings(bucket, &format!("{KEYS} {options}")).unwrap();
            assert_eq!((&*found["endpoint"], &*found["region"]), (endpoint, region));
        }
    }

    #[test]
    fn a_provider_counts_only_if_the_chain_reaches_it() {
        let chain = "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,x.Vault";
        assert_eq!(settings("b", &format!("{KEYS} {chain}")).unwrap()["access_key_id"], "id");
        assert!(settings("b", chain).unwrap_err().to_string().contains("x.Vault"));
    }

    #[test]
    fn options_that_cannot_be_honoured_are_refused_by_name() {
        for (options, word) in [
            ("s3.secret-key=", "no S3 credentials"),
            ("s3.aws.credentials.provider=x.Vault", "x.Vault"),
            ("fs.s3a.assumed.role.arn=hush", "fs.s3a.assumed.role.arn"),
            ("fs.s3a.encryption.algorithm=SSE-C", "encryption"),
            ("s3.endpoint=http://u:hush@h.test", "s3.endpoint"),
            ("s3.session-token=hush\nhush", "s3.session-token"),
            ("s3.path.style.access=hush", "true or false"),
        ] {
            let error = settings("b", &format!("{KEYS} {options}")).unwrap_err();
            let text = error.to_string();
            assert!(error.kind() == Kind::Unsupported && text.contains(word) && !text.contains("hush"), "{text}");
        }
    }
}
