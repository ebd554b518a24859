//! What differs among the stores that speak S3's protocol.

pub(super) struct Vendor {
    pub(super) name: &'static str,
    /// Strongest first.
    pub(super) prefixes: &'static [&'static str],
    /// Its options that do not bear on a read.
    pub(super) harmless: &'static str,
    /// The endpoint of a region, and the region of an endpoint.
    pub(super) host_of: fn(Option<&str>) -> Option<String>,
    pub(super) region_of: fn(&str) -> Option<&str>,
}

pub(super) fn amazon_host(service: &str, region: &str) -> String {
    format!("{service}.{region}.amazonaws.com{}", if region.starts_with("cn-") { ".cn" } else { "" })
}
