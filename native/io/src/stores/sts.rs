//! Assumes a role through Amazon's token service, with keys or with a web identity.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::future::BoxFuture;
use object_store::CredentialProvider;
use object_store::aws::{AwsAuthorizer, AwsCredential, AwsCredentialProvider};
use object_store::client::{HttpClient, HttpConnector, HttpError, HttpRequest, ReqwestConnector};
use paimon_scan_error::{Error, Kind, Result};
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::{Method, Url};
use tokio::sync::Mutex;

use super::Values;
use super::objects::{answered, element, http_options};
use crate::bucket::renewal_time;
use crate::retry::{Attempt, Fault};

pub(super) const ROLE: &str = ":RoleArn";
pub(super) const SESSION: &str = ":RoleSessionName";
pub(super) const EXTERNAL_ID: &str = ":ExternalId";
pub(super) const POLICY: &str = ":Policy";
pub(super) const TOKEN_FILE: &str = ":token file";
pub(super) const ENDPOINT: &str = ":token service";
pub(super) const REGION: &str = ":token region";

pub(super) struct Role {
    values: Values,
    endpoint: Url,
    http: HttpClient,
    /// `None` for a web identity.
    caller: Option<AwsCredentialProvider>,
    /// With the time to renew it. The lock makes waiting reads share one renewal.
    session: Mutex<Option<(Arc<AwsCredential>, SystemTime)>>,
}

impl Role {
    pub(super) fn new(values: &Values, caller: impl FnOnce() -> Result<AwsCredentialProvider>) -> Result<Self> {
        let endpoint = values.get(ENDPOINT).unwrap_or_default();
        Ok(Self {
            values: values.clone(),
            endpoint: endpoint.parse().map_err(Error::internal)?,
            http: ReqwestConnector::default().connect(&http_options([endpoint])).map_err(Error::unsupported)?,
            caller: values.get(TOKEN_FILE).is_none().then(caller).transpose()?,
            session: Mutex::default(),
        })
    }

    fn request(&self) -> Result<HttpRequest> {
        let mut form = self.endpoint.clone();
        let mut fields = form.query_pairs_mut();
        fields.append_pair("Version", "2011-06-15");
        for name in [ROLE, SESSION, EXTERNAL_ID, POLICY] {
            fields.extend_pairs(self.values.get(name).map(|value| (&name[1..], value)));
        }
        if let Some(file) = self.values.get(TOKEN_FILE) {
            // It is read each time, since its issuer replaces it.
            let unreadable = |error| Error::new(Kind::Denied, format!("the web identity's file {file}: {error}"));
            fields.append_pair("WebIdentityToken", std::fs::read_to_string(file).map_err(unreadable)?.trim());
            fields.append_pair("Action", "AssumeRoleWithWebIdentity");
        } else {
            fields.append_pair("Action", "AssumeRole");
        }
        drop(fields);
        let mut request = HttpRequest::new(form.query().unwrap_or_default().to_owned().into());
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.endpoint.as_str().parse().map_err(Error::internal)?;
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        Ok(request)
    }

    async fn assume(&self, caller: Option<&AwsCredential>) -> Attempt<(Arc<AwsCredential>, SystemTime)> {
        let mut request = self.request()?;
        if let Some(caller) = caller {
            let signer = AwsAuthorizer::new(caller, "sts", self.values.get(REGION).unwrap_or_default());
            signer.try_authorize(&mut request, None).map_err(Error::internal)?;
        }
        let place = format!("POST {}, to assume a role,", self.endpoint);
        let failed = |error: HttpError| Fault::Passing(Error::new(Kind::Io, format!("{place} failed: {error}")));
        let response = self.http.execute(request).await.map_err(failed)?;
        let status = response.status();
        let body = response.into_body().bytes().await.map_err(failed)?;
        let body = String::from_utf8_lossy(&body);
        if !status.is_success() {
            return Err(answered(&place, status.as_u16(), &body));
        }
        let session = session(&body).ok_or_else(|| Error::new(Kind::Io, format!("{place} gave no credentials")))?;
        Ok(session)
    }
}

fn session(xml: &str) -> Option<(Arc<AwsCredential>, SystemTime)> {
    let text = |name| element(xml, name).filter(|text| text.bytes().all(|b| b.is_ascii_graphic())).map(str::to_owned);
    let millis = text("Expiration")?.parse::<jiff::Timestamp>().ok()?.as_millisecond();
    let expires = SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(millis.try_into().ok()?))?;
    let (key_id, secret_key, token) = (text("AccessKeyId")?, text("SecretAccessKey")?, Some(text("SessionToken")?));
    Some((Arc::new(AwsCredential { key_id, secret_key, token }), renewal_time(expires)))
}

impl CredentialProvider for Role {
    type Credential = AwsCredential;

    fn get_credential<'a, 'f>(&'a self) -> BoxFuture<'f, object_store::Result<Arc<AwsCredential>>>
    where
        'a: 'f,
    {
        Box::pin(async move {
            let mut session = self.session.lock().await;
            if let Some((credential, _)) = session.as_ref().filter(|(_, renewal)| SystemTime::now() < *renewal) {
                return Ok(credential.clone());
            }
            let caller = match &self.caller {
                Some(caller) => Some(caller.get_credential().await?),
                None => None,
            };
            let wrap = |fault: Fault| object_store::Error::Generic { store: "STS", source: fault.into() };
            Ok(session.insert(self.assume(caller.as_deref()).await.map_err(wrap)?).0.clone())
        })
    }
}

impl fmt::Debug for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Role")
    }
}
