//! Follows a bucket to its region, when the store answers that it is in another than the one that was asked.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpRequestBody, HttpResponse, HttpService,
    ReqwestConnector,
};
use object_store::path::Path;
use paimon_scan_error::{Error, Kind, Result};
use reqwest::Method;

use super::objects::element;
use super::s3_vendor::amazon_host;
use super::{Answer, Body, Client, Values, s3_client};
use crate::retry::{Attempt, Fault};
use crate::{Entry, lock};

/// The URL of the bucket in [`ANY_REGION`], if its host depends on its region.
pub(super) const REGIONAL: &str = ":regional";
pub(super) const ANY_REGION: &str = "any-region";

/// The settings for a bucket that turns out to be in `region`.
pub(super) fn in_region(values: &Values, region: &str) -> Values {
    let mut moved = values.clone();
    let (any, host) = (amazon_host("s3", ANY_REGION), amazon_host("s3", region));
    moved.set("endpoint", values.get(REGIONAL).map(|url| url.replacen(&any, &host, 1)).as_deref());
    moved.set("region", region);
    moved
}

pub(super) fn connect(values: &Values) -> Result<Arc<dyn Client>> {
    let current = Mutex::new(Place::new(values.clone())?);
    Ok(Arc::new(Following { values: values.clone(), current }))
}

struct Following {
    values: Values,
    current: Mutex<Arc<Place>>,
}

/// A client for one region.
struct Place {
    client: Arc<dyn Client>,
    elsewhere: Arc<Mutex<Option<String>>>,
}

impl Place {
    fn new(values: Values) -> Result<Arc<Self>> {
        let text = |name| values.get(name).unwrap_or_default().to_owned();
        let watch = Watch { region: text("region"), bucket_url: text("endpoint"), elsewhere: Arc::default() };
        Ok(Arc::new(Self { elsewhere: watch.elsewhere.clone(), client: s3_client::connect_through(&values, watch)? }))
    }
}

impl Following {
    async fn ask<T, F: Future<Output = Attempt<T>>>(&self, question: impl Fn(Arc<Place>) -> F) -> Attempt<T> {
        let asked = lock(&self.current).clone();
        let answer = question(asked.clone()).await;
        let Some(region) = lock(&asked.elsewhere).clone().filter(|_| answer.is_err()) else { return answer };
        let place = {
            let mut current = lock(&self.current);
            if Arc::ptr_eq(&current, &asked) {
                tracing::info!("the bucket is in the region {region}");
                *current = Place::new(in_region(&self.values, &region))?;
            }
            current.clone()
        };
        question(place).await
    }
}

impl Client for Following {
    fn read<'a>(&'a self, key: &'a Path, range: Option<Range<u64>>) -> Answer<'a, Body> {
        Box::pin(self.ask(move |place| {
            let range = range.clone();
            async move { place.client.read(key, range).await }
        }))
    }

    fn size<'a>(&'a self, key: &'a Path) -> Answer<'a, u64> {
        Box::pin(self.ask(move |place| async move { place.client.size(key).await }))
    }

    fn exists<'a>(&'a self, key: &'a Path) -> Answer<'a, bool> {
        Box::pin(self.ask(move |place| async move { place.client.exists(key).await }))
    }

    fn list<'a>(&'a self, key: &'a Path) -> Answer<'a, Vec<Entry>> {
        Box::pin(self.ask(move |place| async move { place.client.list(key).await }))
    }
}

/// Looks at the store's answers, since the library keeps their headers to itself.
#[derive(Clone, Debug)]
struct Watch {
    region: String,
    bucket_url: String,
    elsewhere: Arc<Mutex<Option<String>>>,
}

impl HttpConnector for Watch {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Watched(ReqwestConnector::default().connect(options)?, self.clone())))
    }
}

#[derive(Debug)]
struct Watched(HttpClient, Watch);

impl HttpService for Watched {
    fn call<'a, 'f>(&'a self, request: HttpRequest) -> BoxFuture<'f, Result<HttpResponse, HttpError>>
    where
        'a: 'f,
    {
        Box::pin(async move {
            let Self(client, watch) = self;
            // Instance metadata is asked through this client too.
            let is_of_bucket = request.uri().to_string().starts_with(&watch.bucket_url);
            let response = client.execute(request).await?;
            // A redirect with a location was followed, without its signature, and so ends in a refusal.
            if !is_of_bucket || !matches!(response.status().as_u16(), 301 | 307 | 400 | 403) {
                return Ok(response);
            }
            let mut region = in_header(&response);
            let (head, body) = response.into_parts();
            let body = body.bytes().await?;
            region = region.or_else(|| Some(element(str::from_utf8(&body).ok()?, "Region")?.to_owned()));
            if region.is_none() && head.status.is_redirection() {
                region = in_header(&client.execute(head_of(&watch.bucket_url)?).await?);
            }
            // It becomes a label of a host's name.
            let is_label = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            if let Some(region) = region.filter(|region| *region != watch.region && is_label(region)) {
                *lock(&watch.elsewhere) = Some(region);
            }
            Ok(HttpResponse::from_parts(head, body.into()))
        })
    }
}

fn in_header(response: &HttpResponse) -> Option<String> {
    Some(response.headers().get("x-amz-bucket-region")?.to_str().ok()?.to_owned())
}

/// Amazon tells anyone a bucket's region.
fn head_of(url: &str) -> Result<HttpRequest, HttpError> {
    let mut request = HttpRequest::new(HttpRequestBody::empty());
    *request.method_mut() = Method::HEAD;
    let unusable = |error| HttpError::new(HttpErrorKind::Request, Fault::from(Error::new(Kind::Io, error)));
    *request.uri_mut() = url.parse().map_err(unusable)?;
    Ok(request)
}
