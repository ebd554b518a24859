//! The client library's client for a bucket.

use std::sync::Arc;

use object_store::aws::AmazonS3Builder;
use object_store::client::HttpConnector;
use paimon_scan_error::{Error, Result};

use super::{Client, Values, objects, sts};

/// Given no keys the library asks instance metadata, so `s3_identity` leaves them out only when told to.
pub(super) fn connect_through(values: &Values, connector: impl HttpConnector) -> Result<Arc<dyn Client>> {
    // The endpoint already names the bucket, in its host or its path, and this style uses it as it is.
    let mut builder = AmazonS3Builder::new()
        .with_client_options(objects::http_options(values.get("endpoint")))
        .with_http_connector(connector)
        .with_retry(objects::no_retries())
        .with_virtual_hosted_style_request(true);
    for (name, value) in values.for_library() {
        builder = builder.with_config(name.parse().map_err(Error::internal)?, value);
    }
    if values.get(sts::ROLE).is_some() {
        let caller = || builder.clone().build().map(|store| store.credentials().clone()).map_err(Error::unsupported);
        let role = sts::Role::new(values, caller)?;
        builder = builder.with_credentials(Arc::new(role));
    }
    objects::client(builder.build())
}
