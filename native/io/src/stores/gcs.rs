//! Google Cloud Storage.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder};
use paimon_scan_error::{Error, Result};

use super::named::{Named, ambient, is_name, refuse_credential_store};
use super::{Client, Connection, Values, known, objects, s3, s3_identity};
use crate::StorageOptions;

const PREFIXES: &[&str] = &["gs.", "gcs.", "fs.gs.", "gcp.gcs.", "google.cloud.", "google."];
const TOKEN: &[&str] = &["access.token", "oauth2.token", "bearer.token"];
const KEY_FILE: &[&str] = &["auth.service.account.json.keyfile", "service.account.path", "service.account"];
const EMAIL: &[&str] = &["auth.service.account.email", "service.account.email"];
const PRIVATE_KEY: &[&str] = &["auth.service.account.private.key", "service.account.private.key"];
const PRIVATE_KEY_ID: &[&str] = &["auth.service.account.private.key.id", "service.account.private.key.id"];
const REFUSED: &[(&[&str], &str)] = &[
    (&["auth.impersonation.service.account", "impersonation.service.account"], "impersonation"),
    (&["auth.access.token.provider", "auth.access.token.provider.impl"], "a provider of tokens"),
    (&["encryption.key"], "encryption with the client's own key"),
    (&["proxy.address"], "a proxy set by options"),
    (&["requester.pays.project.id"], "a project that pays for requests"),
];

pub(super) fn configure(bucket: &str, options: &StorageOptions) -> Result<Connection> {
    let named = Named::new(options, PREFIXES, &[]);
    if named.find(s3_identity::ACCESS_KEY).is_some() {
        return s3::google(PREFIXES, bucket, options);
    }
    if !is_name(bucket) {
        return Err(Error::unsupported("the path names no valid GCS bucket"));
    }
    named.refuse(REFUSED)?;
    named.refuse_all_but(&[known::GCS], &[known::TUNING])?;
    refuse_credential_store(options)?;
    let mut values = identity(&named)?;
    let endpoint = named.url(&["endpoint", "storage.root.url", "base.url"], true)?;
    values.set("base_url", endpoint.as_ref().map(|url| url.as_str().trim_end_matches('/')));
    values.set("bucket", bucket);
    Ok(Connection { protocol: "GCS", values, connect })
}

/// Given nothing the library looks for the machine's identity, so nothing is given only when that is asked for.
fn identity(named: &Named) -> Result<Values> {
    let kind = named.any(&["auth.type"]).unwrap_or_default().to_ascii_uppercase();
    let of_machine = named.is_set(&["use.compute.engine.service.account", "ambient.credentials"])?;
    let mut values = Values::default();
    if kind == "UNAUTHENTICATED" || named.is_set(&["anonymous", "skip.signature", "auth.null.enable"])? {
        values = Values::of(&[("skip_signature", "true"), (":token", "")]);
    } else if !["", "SERVICE_ACCOUNT_JSON_KEYFILE", "COMPUTE_ENGINE", "APPLICATION_DEFAULT"].contains(&&*kind) {
        named.refuse(&[(&["auth.type"], "a kind of authentication")])?;
    } else if named.flag(&["auth.service.account.enable"])? == Some(false) {
        named.refuse(&[(&["auth.service.account.enable"], "a user's own credentials")])?;
    } else if let Some(token) = named.text(TOKEN)? {
        values.set(":token", token);
    } else if let Some(file) = named.any(KEY_FILE) {
        values.set("service_account_path", file);
    } else if let Some(json) = named.any(&["service.account.key"]) {
        values.set("service_account_key", json);
    } else if let Some((email, key)) = named.any(EMAIL).zip(named.any(PRIVATE_KEY)) {
        let (key, id) = (key.replace("\\n", "\n"), named.any(PRIVATE_KEY_ID).unwrap_or_default());
        let json = serde_json::json!({"client_email": email, "private_key": key, "private_key_id": id});
        values.set("service_account_key", &*json.to_string());
    } else if let Some(file) = named.any(&["application.credentials"]) {
        values.set("application_credentials", file);
    } else if of_machine || kind == "COMPUTE_ENGINE" || kind == "APPLICATION_DEFAULT" {
        values.set("application_credentials", ambient("GOOGLE_APPLICATION_CREDENTIALS").as_deref());
    } else {
        return Err(Error::unsupported(
            "the storage options hold no GCS credentials; set gs.auth.service.account.json.keyfile or gs.access-token",
        ));
    }
    Ok(values)
}

fn connect(values: &Values) -> Result<Arc<dyn Client>> {
    let token = values.get(":token");
    // Tokens come over TLS, wherever the files are.
    let urls = [values.get("base_url").unwrap_or("https://")].into_iter().chain(token.is_none().then_some("https://"));
    let mut builder = GoogleCloudStorageBuilder::new()
        .with_client_options(objects::http_options(urls))
        .with_retry(objects::no_retries());
    if let Some(token) = token {
        let credential = GcpCredential { bearer: token.to_owned() };
        builder = builder.with_credentials(Arc::new(StaticCredentialProvider::new(credential)));
    }
    for (name, value) in values.for_library() {
        builder = builder.with_config(name.parse().map_err(Error::internal)?, value);
    }
    // The library's message may quote a key that it cannot parse.
    objects::client(builder.build()).map_err(|_| Error::unsupported("the GCS credentials cannot be read or parsed"))
}
