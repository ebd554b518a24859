//! Who signs S3 requests. The environment and instance metadata are used only where the options name them.

use std::path::Path;

use paimon_scan_error::{Error, Result};

use super::named::{Named, ambient, is_name, simple_name, url};
use super::s3_vendor::{Vendor, amazon_host};
use super::{Values, sts};

pub(super) const ACCESS_KEY: &[&str] = &["access.key", "access.key.id", "accesskeyid", "userinfo.secretid"];
const SECRET_KEY: &[&str] =
    &["secret.key", "secret.access.key", "accesskeysecret", "access.key.secret", "userinfo.secretkey"];
const TOKEN: &[&str] = &["session.token", "security.token", "token", "securitytoken", "userinfo.sessiontoken"];
const PROVIDERS: &[&str] = &["aws.credentials.provider", "credentials.provider", "security.provider"];
const HADOOP_ROLE: &[&str] = &["assumed.role.arn"];
const ROLE: &[&str] = &["role.arn", "iam.role.arn"];
const TOKEN_FILE: &[&str] = &["web.identity.token.file"];
const KEYS: &str = "TemporaryAWSCredentialsProvider,SimpleAWSCredentialsProvider";
const ASSUMED_ROLE: &str = "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider";

/// A class of another package may do anything, whatever its name.
const PACKAGES: &[&str] = &[
    "org.apache.hadoop.fs.",
    "com.amazonaws.auth.",
    "software.amazon.awssdk.auth.credentials.",
    "com.aliyun.jindodata.oss.auth.",
];

pub(super) fn choose(vendor: &Vendor, named: &Named, region: &str) -> Result<Values> {
    let given = named.any(PROVIDERS);
    let chain = if named.is_set(&["anonymous", "skip.signature"])? {
        "AnonymousAWSCredentialsProvider"
    } else if named.is_set(&["use.aws.sdk.default.behavior", "ambient.credentials"])? {
        "DefaultCredentialsProvider"
    } else if named.is_set(&["use.instance.profile"])? {
        "InstanceProfileCredentialsProvider"
    } else {
        given.unwrap_or(KEYS)
    };
    // Hadoop passes over its own role option unless the chain names the provider for it.
    let role = named.text(ROLE)?;
    let mut values = match (role, named.any(TOKEN_FILE)) {
        // Beside keys, as in an environment, a web identity is the weaker.
        (Some(role), Some(file)) => match follow(KEYS, named)? {
            Some(keys) => Some(keys),
            None => Some(Values::of(&[(sts::ROLE, role), (sts::TOKEN_FILE, file)])),
        },
        (Some(role), None) => follow(chain, named)?.map(|caller| assume(caller, role)).transpose()?,
        (None, _) => follow(chain, named)?,
    }
    .ok_or_else(|| {
        let (name, prefix) = (vendor.name, vendor.prefixes[0]);
        Error::unsupported(format!(
            "the storage options hold no {name} credentials; set {prefix}access-key and {prefix}secret-key, or \
             {prefix}anonymous=true"
        ))
    })?;
    if vendor.name != "S3" && (values.get(sts::ROLE).is_some() || values.get(":metadata").is_some()) {
        return Err(Error::unsupported(format!("roles of {} are not supported", vendor.name)));
    }
    if values.get(sts::ROLE).is_some() {
        describe_session(&mut values, named, region)?;
    }
    Ok(values)
}

/// The first provider of Hadoop's chain that has credentials.
fn follow(chain: &str, named: &Named) -> Result<Option<Values>> {
    let keys = named.text(ACCESS_KEY)?.zip(named.any(SECRET_KEY));
    let token = named.text(TOKEN)?;
    for class in chain.split(',').map(str::trim).filter(|class| !class.is_empty()) {
        let is_known = !class.contains('.') || PACKAGES.iter().any(|package| class.starts_with(package));
        let found = match if is_known { simple_name(class) } else { class } {
            "AnonymousAWSCredentialsProvider" | "AnonymousCredentialsProvider" => {
                Some(Values::of(&[("skip_signature", "true")]))
            }
            "TemporaryAWSCredentialsProvider" => keys.filter(|_| token.is_some()).map(|keys| signed(keys, token)),
            "SimpleAWSCredentialsProvider" => keys.map(|keys| signed(keys, None)),
            "AliyunCredentialsProvider"
            | "SimpleCredentialsProvider"
            | "SimpleCredentialProvider"
            | "TemporaryCredentialsProvider"
            | "SessionTokenCredentialProvider" => keys.map(|keys| signed(keys, token)),
            "EnvironmentVariableCredentialsProvider" if !class.starts_with("org.") => from_environment(),
            "WebIdentityTokenCredentialsProvider" | "WebIdentityTokenFileCredentialsProvider" => web_identity(),
            "InstanceProfileCredentialsProvider" => Some(instance(named)?),
            "IAMInstanceCredentialsProvider" | "EC2ContainerCredentialsProviderWrapper" => {
                Some(container().map_or_else(|| instance(named), Ok)?)
            }
            "ContainerCredentialsProvider" => container(),
            "DefaultAWSCredentialsProviderChain" | "DefaultCredentialsProvider" => Some(default_chain(named)?),
            "AssumedRoleCredentialProvider" => {
                let chain = named.any(&["assumed.role.credentials.provider"]).unwrap_or(KEYS);
                let role = named.text(HADOOP_ROLE)?.filter(|_| !chain.contains(simple_name(ASSUMED_ROLE)));
                let Some(role) = role else {
                    return Err(Error::unsupported(format!("{ASSUMED_ROLE} needs a role, and keys to assume it with")));
                };
                follow(chain, named)?.map(|caller| assume(caller, role)).transpose()?
            }
            _ => return Err(Error::unsupported(format!("the credentials provider {class} is not supported"))),
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

fn signed((id, secret): (&str, &str), token: Option<&str>) -> Values {
    let mut values = Values::of(&[("access_key_id", id), ("secret_access_key", secret)]);
    values.set("token", token);
    values
}

fn assume(mut caller: Values, role: &str) -> Result<Values> {
    if caller.get("skip_signature").is_some() || caller.get(sts::ROLE).is_some_and(|other| other != role) {
        return Err(Error::unsupported("a role is assumed only with keys or an instance's credentials"));
    }
    caller.set(sts::ROLE, role);
    Ok(caller)
}

fn from_environment() -> Option<Values> {
    let (id, secret) = ambient("AWS_ACCESS_KEY_ID").zip(ambient("AWS_SECRET_ACCESS_KEY"))?;
    Some(signed((&id, &secret), ambient("AWS_SESSION_TOKEN").as_deref()))
}

fn web_identity() -> Option<Values> {
    let (role, file) = ambient("AWS_ROLE_ARN").zip(ambient("AWS_WEB_IDENTITY_TOKEN_FILE"))?;
    Some(Values::of(&[(sts::ROLE, &role), (sts::TOKEN_FILE, &file)]))
}

fn container() -> Option<Values> {
    let mut values = Values::of(&[(":metadata", "container")]);
    if let Some(uri) = ambient("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") {
        values.set("aws_container_credentials_relative_uri", &*uri);
    } else {
        values.set("aws_container_credentials_full_uri", &*ambient("AWS_CONTAINER_CREDENTIALS_FULL_URI")?);
        values.set("aws_container_authorization_token_file", &*ambient("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")?);
    }
    Some(values)
}

fn instance(named: &Named) -> Result<Values> {
    let mut values = Values::of(&[(":metadata", "instance")]);
    let endpoint = named.url(&["metadata.endpoint", "ec2.metadata.service.endpoint"], false)?;
    values.set("metadata_endpoint", endpoint.as_ref().map(|url| url.as_str().trim_end_matches('/')));
    Ok(values)
}

fn default_chain(named: &Named) -> Result<Values> {
    if let Some(values) = from_environment().or_else(web_identity) {
        return Ok(values);
    }
    // Amazon's chain would stop at a profile, so going on would sign as someone else.
    let in_home = ambient("HOME").is_some_and(|home| Path::new(&home).join(".aws/credentials").exists());
    if in_home || ambient("AWS_PROFILE").or_else(|| ambient("AWS_SHARED_CREDENTIALS_FILE")).is_some() {
        return Err(Error::unsupported("the default chain of credentials reaches a profile, which is not read"));
    }
    container().map_or_else(|| instance(named), Ok)
}

fn describe_session(values: &mut Values, named: &Named, region: &str) -> Result<()> {
    let names = ["assumed.role.sts.endpoint.region", "sts.region"];
    let region = named.parsed(&names, "a region's name", |text| is_name(text).then_some(text))?.unwrap_or(region);
    let endpoint = named.url(&["assumed.role.sts.endpoint", "sts.endpoint", "endpoint.url.sts"], true)?;
    let endpoint = endpoint.or_else(|| url(&amazon_host("sts", region), true));
    let global = endpoint.as_ref().is_some_and(|url| url.host_str() == Some("sts.amazonaws.com"));
    values.set(sts::ENDPOINT, endpoint.as_ref().map(|url| url.as_str()));
    values.set(sts::REGION, if global { "us-east-1" } else { region });
    let session = named.any(&["assumed.role.session.name", "role.session.name"]);
    values.set(sts::SESSION, session.unwrap_or("paimon-scan"));
    values.set(sts::EXTERNAL_ID, named.any(&["assumed.role.external.id", "external.id"]));
    values.set(sts::POLICY, named.any(&["assumed.role.policy"]));
    Ok(())
}
