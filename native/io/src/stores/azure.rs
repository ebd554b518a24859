//! Azure Blob Storage and Data Lake Storage, both through the blob protocol.

use std::sync::Arc;

use object_store::azure::MicrosoftAzureBuilder;
use paimon_scan_error::{Error, Result};

use super::named::{Named, is_name, refuse_credential_store, simple_name};
use super::{Client, Connection, Values, known, objects};
use crate::StorageOptions;

const PREFIXES: &[&str] = &["azure.blob.", "azure.adls2.", "azure.storage.", "azure.", "fs.azure."];
const KEY: &[&str] = &["account.key", "shared.key", "access.key", "key"];
const SAS: &[&str] = &["sas", "sas.token", "sas.fixed.token", "sas.key"];
const CLIENT_ID: &[&str] = &["account.oauth2.client.id", "oauth2.client.id", "client.id"];
const CLIENT_SECRET: &[&str] = &["account.oauth2.client.secret", "oauth2.client.secret", "client.secret"];
const TOKEN_URL: &[&str] = &["account.oauth2.client.endpoint", "oauth2.client.endpoint"];
const TENANT: &[&str] = &["account.oauth2.msi.tenant", "oauth2.tenant.id", "tenant.id"];
const AUTHORITY: &[&str] = &["account.oauth2.msi.authority", "authority.host"];
const TOKEN_FILE: &[&str] = &["account.oauth2.token.file", "oauth2.token.file", "federated.token.file"];
const REFUSED: &[(&[&str], &str)] = &[
    (&["sas.token.provider.type"], "a provider of signatures"),
    (&["account.keyprovider"], "a provider of keys"),
    (&["encryption.context.provider.type", "encryption.encoded.client.provided.key"], "the client's own encryption"),
];

/// The authority is `CONTAINER@ACCOUNT.dfs.core.windows.net`, or the like with `blob`.
pub(super) fn configure(authority: &str, options: &StorageOptions) -> Result<Connection> {
    let authority = authority.to_ascii_lowercase();
    let parts = authority.split_once('@').filter(|(container, host)| is_name(container) && is_name(host));
    let (container, host) = parts
        .ok_or_else(|| Error::unsupported("an Azure path must start with CONTAINER@ACCOUNT.dfs.core.windows.net"))?;
    let account = host.split('.').next().unwrap_or(host);
    let blob_host =
        if host == account { format!("{host}.blob.core.windows.net") } else { host.replacen(".dfs.", ".blob.", 1) };
    // Hadoop ends an option's key with the account that it is for.
    let hosts = [host.to_owned(), blob_host.clone(), blob_host.replacen(".blob.", ".dfs.", 1)];
    let scopes = [hosts.clone().map(|host| format!(".{container}.{host}")), hosts.map(|host| format!(".{host}"))];
    let named = Named::new(options, PREFIXES, scopes.as_flattened());
    named.refuse(REFUSED)?;
    named.refuse_all_but(&[known::AZURE], &[known::TUNING])?;
    refuse_credential_store(options)?;

    let mut values = identity(&named)?;
    let endpoint = named.url(&["endpoint", "abfs.endpoint"], true)?;
    let endpoint = endpoint.map_or(format!("https://{blob_host}"), |url| url.as_str().replacen(".dfs.", ".blob.", 1));
    values.set("endpoint", endpoint.trim_end_matches('/'));
    values.set("account_name", account);
    values.set("container_name", container);
    Ok(Connection { protocol: "Azure", values, connect })
}

/// The kind of credential is always named, since the library's own choice ends at the machine's identity.
fn identity(named: &Named) -> Result<Values> {
    let of_kind = |kind, name, value| Values::of(&[("credential_type", kind), (name, value)]);
    let kind = named.any(&["account.auth.type"]).map(str::to_ascii_lowercase);
    let allows = |name: &str| kind.as_ref().is_none_or(|kind| kind == name);
    let provider = named.any(&["account.oauth.provider.type"]).filter(|_| allows("oauth"));
    let provider_name = provider.map(|class| {
        if class.starts_with("org.apache.hadoop.fs.azurebfs.oauth2.") { simple_name(class) } else { class }
    });
    if named.is_set(&["anonymous", "skip.signature"])? {
        let mut values = of_kind("bearer_token", "bearer_token", "unused");
        values.set("skip_signature", "true");
        return Ok(values);
    }
    if let Some(key) = named.text(KEY)?.filter(|_| allows("sharedkey")) {
        return Ok(of_kind("access_key", "access_key", key));
    }
    if let Some(signature) = named.text(SAS)?.filter(|_| allows("sas")) {
        return Ok(of_kind("sas_token", "sas_token", signature));
    }
    if let Some(token) = named.text(&["bearer.token", "token"])?.filter(|_| allows("oauth")) {
        return Ok(of_kind("bearer_token", "bearer_token", token));
    }
    let managed = named.is_set(&["oauth2.use.managed.identity", "use.managed.identity", "ambient.credentials"])?;
    let mut values = match (provider_name, named.any(CLIENT_SECRET), named.any(TOKEN_FILE)) {
        (None | Some("ClientCredsTokenProvider"), Some(secret), _) if allows("oauth") => {
            of_kind("client_secret", "client_secret", secret)
        }
        (None | Some("WorkloadIdentityTokenProvider"), _, Some(file)) if allows("oauth") => {
            of_kind("workload_identity", "federated_token_file", file)
        }
        (name, ..) if name.map_or(managed, |name| name == "MsiTokenProvider") => {
            let mut values = Values::of(&[("credential_type", "managed_identity")]);
            values.set("msi_endpoint", named.text(&["account.oauth2.msi.endpoint", "msi.endpoint"])?);
            values.set("client_id", named.text(CLIENT_ID)?);
            return Ok(values);
        }
        (Some(name), ..) => {
            return Err(Error::unsupported(format!("the credentials provider {name} is not supported as it is set")));
        }
        _ => {
            return Err(Error::unsupported(
                "the storage options hold no Azure credentials; set azure.account-key or azure.sas-token",
            ));
        }
    };
    // A token's URL is the authority, the tenant and then `oauth2`.
    let url = named.url(TOKEN_URL, true)?;
    let in_url = url.as_ref().and_then(|url| url.as_str().split_once("/oauth2/")?.0.rsplit_once('/'));
    let (client, tenant) = (named.text(CLIENT_ID)?)
        .zip(in_url.map(|(_, tenant)| tenant).or(named.text(TENANT)?))
        .ok_or_else(|| Error::unsupported("Azure's OAuth needs azure.client-id and azure.tenant-id"))?;
    let authority = in_url.map(|(authority, _)| authority).or(named.text(AUTHORITY)?);
    values.set("client_id", client);
    values.set("tenant_id", tenant);
    values.set("authority_host", authority.unwrap_or("https://login.microsoftonline.com").trim_end_matches('/'));
    Ok(values)
}

fn connect(values: &Values) -> Result<Arc<dyn Client>> {
    let urls = ["endpoint", "authority_host"].into_iter().filter_map(|name| values.get(name));
    let mut builder =
        MicrosoftAzureBuilder::new().with_client_options(objects::http_options(urls)).with_retry(objects::no_retries());
    for (name, value) in values.for_library() {
        builder = builder.with_config(name.parse().map_err(Error::internal)?, value);
    }
    objects::client(builder.build())
}
