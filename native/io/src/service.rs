//! Requests to a web service that is no store, such as a catalog.

use futures::StreamExt;
use object_store::client::{HttpClient, HttpConnector, HttpError, HttpRequest, ReqwestConnector};
use paimon_scan_error::{Error, Kind, Result};
use reqwest::header::HeaderMap;
use reqwest::{Method, Url};

use crate::FileIo;
use crate::pool::Pool;
use crate::retry::{Attempt, Fault, retried, unless_stalled};
use crate::stores::{BAD_CERTIFICATE, causes, http_options};
use crate::tuning::Tuning;

const MOST_ANSWER_BYTES: usize = 64 << 20;

/// A GET, or with a body a POST. It must be safe to repeat.
pub struct ServiceRequest {
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
}

pub struct ServiceAnswer {
    pub status: u16,
    pub body: Vec<u8>,
}

impl FileIo {
    /// Sends the request on the I/O pool, and again while the service cannot be reached or is busy. Any other status
    /// is an answer.
    pub fn call(&self, request: ServiceRequest) -> Result<ServiceAnswer> {
        let (tuning, resources) = (*self.routes.tuning()?, self.resources().clone());
        let options = http_options([request.url.as_str()]);
        let client = ReqwestConnector::default().connect(&options).map_err(Error::unsupported)?;
        let work = async move { retried(&tuning, &resources, || attempt(&client, &request, &tuning)).await };
        Pool::get(&tuning)?.start(work).wait(self.resources())
    }
}

async fn attempt(client: &HttpClient, request: &ServiceRequest, tuning: &Tuning) -> Attempt<ServiceAnswer> {
    let mut sent = HttpRequest::new(request.body.clone().unwrap_or_default().into());
    *sent.method_mut() = if request.body.is_some() { Method::POST } else { Method::GET };
    *sent.uri_mut() = request.url.as_str().parse().map_err(Error::invalid)?;
    *sent.headers_mut() = request.headers.clone();
    let response = unless_stalled(tuning.stall, async { client.execute(sent).await.map_err(fault) }).await?;
    let status = response.status().as_u16();
    if matches!(status, 429 | 502..=504) {
        return Err(Fault::Passing(Error::new(Kind::Io, format!("it answered with status {status}"))));
    }
    let (mut chunks, mut body) = (response.into_body().bytes_stream(), Vec::new());
    while let Some(chunk) =
        unless_stalled(tuning.stall, async { chunks.next().await.transpose().map_err(fault) }).await?
    {
        if body.len() + chunk.len() > MOST_ANSWER_BYTES {
            return Err(Error::new(Kind::Io, format!("its answer is over {MOST_ANSWER_BYTES} bytes")).into());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(ServiceAnswer { status, body })
}

fn fault(error: HttpError) -> Fault {
    let cause = causes(&error).last().map(ToString::to_string).unwrap_or_default();
    let error = Error::new(Kind::Io, format!("it cannot be reached: {cause}"));
    if cause.contains(BAD_CERTIFICATE) { Fault::Lasting(error) } else { Fault::Passing(error) }
}
