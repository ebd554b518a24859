//! Amazon S3 and the stores that speak its protocol.

use std::net::IpAddr;

use object_store::client::ReqwestConnector;
use paimon_scan_error::{Error, Result};
use reqwest::Url;

use super::named::{Named, is_name, refuse_credential_store, url};
use super::s3_client::connect_through;
use super::s3_region::{ANY_REGION, REGIONAL};
use super::s3_vendor::{Vendor, amazon_host};
use super::{Connection, known, s3_identity, s3_region};
use crate::StorageOptions;

const ENDPOINT: &[&str] = &["endpoint", "endpoint.url.s3", "endpoint.url", "bucket.endpoint.suffix"];
const REGION: &[&str] = &["endpoint.region", "region", "default.region", "bucket.region", "userinfo.region"];
const PATH_STYLE: &[&str] = &["path.style.access", "enable.path.style.access", "path.style", "use.path.style"];
const TLS: &[&str] = &["connection.ssl.enabled", "enable.ssl", "connection.secure.enabled", "usehttps"];
const CNAME: &[&str] = &["cname.enabled"];
const REQUESTER_PAYS: &[&str] = &["requester.pays.enabled", "request.payer"];
const ENCRYPTION: &[&str] =
    &["encryption.algorithm", "server.side.encryption.algorithm", "server.side.encryption.type"];

/// Options that change who asks, or how, in a way that is not built.
const REFUSED: &[(&[&str], &str)] = &[
    (&["delegation.token.binding"], "a delegation token"),
    (&["custom.signers"], "a custom signer"),
    (&["accesspoint.arn"], "an access point"),
    (&["proxy.host"], "a proxy set by options"),
];

pub(super) fn amazon(bucket: &str, options: &StorageOptions) -> Result<Connection> {
    let vendor = Vendor {
        name: "S3",
        prefixes: &["s3.", "s3a.", "fs.s3a.", "aws.s3.", "aws.", "use."],
        harmless: known::S3,
        host_of: |region| Some(amazon_host("s3", region.unwrap_or("us-east-1"))),
        region_of: |host| {
            let labels = host.trim_end_matches(".cn").strip_suffix(".amazonaws.com")?.trim_end_matches(".vpce");
            let last = labels.rsplit('.').next()?;
            Some(last.strip_prefix("s3-").unwrap_or(last)).filter(|region| region.matches('-').count() >= 2)
        },
    };
    configure(&vendor, bucket, options)
}

pub(super) fn alibaba(authority: &str, options: &StorageOptions) -> Result<Connection> {
    let vendor = Vendor {
        name: "OSS",
        prefixes: &["oss.", "fs.oss.", "aliyun.oss."],
        harmless: known::OSS,
        host_of: |region| Some(format!("oss-{}.aliyuncs.com", region?.trim_start_matches("oss-"))),
        region_of: |host| {
            Some(host.strip_suffix(".aliyuncs.com")?.rsplit_once("oss-")?.1.trim_end_matches("-internal"))
        },
    };
    // OSS-HDFS has a protocol of its own.
    if authority.contains("oss-dls.") || options.iter().any(|(_, value)| value.contains("oss-dls.aliyuncs.com")) {
        return Err(Error::unsupported("OSS-HDFS is read only through the host's Jindo file system"));
    }
    // A path may name the endpoint after the bucket.
    let Some((bucket, endpoint)) = authority.split_once('.') else { return configure(&vendor, authority, options) };
    configure(&vendor, bucket, &options.with(format!("oss.bucket.{bucket}.endpoint"), endpoint))
}

pub(super) fn tencent(bucket: &str, options: &StorageOptions) -> Result<Connection> {
    let vendor = Vendor {
        name: "COS",
        prefixes: &["cosn.", "cos.", "fs.cosn.", "tencent.cos."],
        harmless: known::COS,
        host_of: |region| Some(format!("cos.{}.myqcloud.com", region?)),
        region_of: |host| host.strip_suffix(".myqcloud.com")?.rsplit('.').next(),
    };
    configure(&vendor, bucket, options)
}

pub(super) fn huawei(bucket: &str, options: &StorageOptions) -> Result<Connection> {
    let vendor = Vendor {
        name: "OBS",
        prefixes: &["obs.", "fs.obs."],
        harmless: known::OBS,
        host_of: |region| Some(format!("obs.{}.myhuaweicloud.com", region?)),
        region_of: |host| host.strip_suffix(".myhuaweicloud.com")?.rsplit('.').next(),
    };
    configure(&vendor, bucket, options)
}

/// Google's store, for those who hold HMAC keys.
pub(super) fn google(prefixes: &'static [&'static str], bucket: &str, options: &StorageOptions) -> Result<Connection> {
    let host_of = |_: Option<&str>| Some("storage.googleapis.com".to_owned());
    let harmless = known::GCS;
    configure(&Vendor { name: "GCS", prefixes, harmless, host_of, region_of: |_| None }, bucket, options)
}

fn configure(vendor: &Vendor, bucket: &str, options: &StorageOptions) -> Result<Connection> {
    if !is_name(bucket) {
        return Err(Error::unsupported(format!("the path names no valid {} bucket", vendor.name)));
    }
    let scopes = [format!("bucket.{}.", bucket.to_ascii_lowercase())];
    let mut named = Named::new(options, vendor.prefixes, &scopes);
    // Doris hands its backends `AWS_*` for every vendor. They are never mixed with the vendor's own options.
    if vendor.name != "S3" && [ENDPOINT, REGION, s3_identity::ACCESS_KEY].iter().all(|n| named.find(n).is_none()) {
        let generic = Named::new(options, &["aws.", "use."], &scopes);
        named = if generic.find(ENDPOINT).is_some() { generic } else { named };
    }
    named.refuse(REFUSED)?;
    named.refuse_all_but(&[known::S3_PROTOCOL], &[known::TUNING, known::BACKENDS, vendor.harmless])?;
    refuse_credential_store(options)?;
    // The store itself undoes these kinds of encryption.
    let by_store = ["AES256", "SSE-S3", "SSE-KMS", "DSSE-KMS", "KMS", "SSE-COS", "SM4"];
    if named.any(ENCRYPTION).is_some_and(|name| !by_store.iter().any(|known| known.eq_ignore_ascii_case(name))) {
        named.refuse(&[(ENCRYPTION, "encryption with the client's own key")])?;
    }

    let tls = named.flag(TLS)?.unwrap_or(true);
    let region = named.parsed(REGION, "a region's name", |text| is_name(text).then_some(text))?;
    let endpoint = named.url(ENDPOINT, tls)?.or_else(|| url(&(vendor.host_of)(region)?, tls)).ok_or_else(|| {
        let (name, prefix) = (vendor.name, vendor.prefixes[0]);
        Error::unsupported(format!("the storage options hold no {name} endpoint; set {prefix}endpoint"))
    })?;
    let region = region.or_else(|| (vendor.region_of)(endpoint.host_str()?)).unwrap_or("us-east-1");

    let mut values = s3_identity::choose(vendor, &named, region)?;
    values.set("bucket", bucket);
    values.set("region", region);
    values.set("request_payer", named.is_set(REQUESTER_PAYS)?.then_some("true"));
    let path_style = named.is_set(PATH_STYLE)?;
    let host = endpoint.host_str().unwrap_or_default();
    // Alibaba's client takes any other host for a name of the bucket itself.
    let is_alibabas = [".aliyuncs.com", ".aliyun-inc.com", ".aliyun.com"].iter().any(|end| host.ends_with(end));
    if vendor.name == "OSS" && !is_alibabas && !is_address(host) && !path_style && named.flag(CNAME)? != Some(false) {
        return Err(Error::unsupported(format!(
            "the OSS endpoint {host} may be a CNAME, which is not supported; if it is none, set oss.cname.enabled=false"
        )));
    }
    values.set("endpoint", &*bucket_url(endpoint.clone(), bucket, path_style));
    if vendor.name != "S3" {
        return Ok(Connection {
            protocol: "S3",
            values,
            connect: |values| connect_through(values, ReqwestConnector::default()),
        });
    }
    // A gateway, a private link or another vendor's host serves the bucket whatever its region.
    let is_of_region = |named| amazon_host("s3", named) == host.replacen("s3-", "s3.", 1);
    if host == "s3.amazonaws.com" || (vendor.region_of)(host).is_some_and(is_of_region) {
        let of_any = url(&amazon_host("s3", ANY_REGION), endpoint.scheme() == "https");
        values.set(REGIONAL, of_any.map(|endpoint| bucket_url(endpoint, bucket, path_style)).as_deref());
    }
    Ok(Connection { protocol: "S3 in any region", values, connect: s3_region::connect })
}

fn is_address(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

/// As in Amazon's clients, the bucket goes into the host name unless that could not resolve or match a certificate.
fn bucket_url(mut endpoint: Url, bucket: &str, path_style: bool) -> String {
    let host = endpoint.host_str().unwrap_or_default().to_owned();
    let is_label = bucket.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let in_host =
        !path_style && !is_address(&host) && is_label && endpoint.set_host(Some(&format!("{bucket}.{host}"))).is_ok();
    let base = endpoint.as_str().trim_end_matches('/');
    if in_host { base.to_owned() } else { format!("{base}/{bucket}") }
}
