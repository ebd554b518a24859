//! HDFS, spoken natively. A cluster with Kerberos is left to the host, which holds the tickets.

mod client;
mod mounts;
mod site;

pub(crate) use mounts::Mounts;
use paimon_scan_error::{Error, Result};
use site::Site;

use super::named::{Named, is_name, simple_name};
use super::{Connection, Values, known};
use crate::StorageOptions;
use crate::tuning::Tuning;

const PREFIXES: &[&str] = &["hadoop.", "hdfs.", ""];
const NAME_NODES: &str = ":name nodes";
const USER: &str = ":user";
const SOCKET_TIMEOUT: &str = "dfs.client.socket-timeout";
/// What the library needs to reach data nodes.
const PASSED_ON: &[&str] = &["dfs.data.transfer.protection", "dfs.client.use.datanode.hostname"];
/// Each of these finds the active name node among the configured ones. An observer is never asked, since it may be
/// behind the snapshot that was planned.
const PROVIDERS: &[&str] = &[
    "ConfiguredFailoverProxyProvider",
    "RequestHedgingProxyProvider",
    "ObserverReadProxyProvider",
    "RouterObserverReadConfiguredFailoverProxyProvider",
];

pub(super) fn configure(authority: &str, options: &StorageOptions) -> Result<Connection> {
    let site = Site::new(options)?;
    let all = site.options();
    super::check_file_system("hdfs", &all)?;
    let named = Named::new(&all, PREFIXES, &[]);
    let authentication = ["security.authentication", "authentication.type"];
    if named.any(&authentication).is_some_and(|kind| !kind.eq_ignore_ascii_case("simple")) {
        named.refuse(&[(&authentication, "Kerberos")])?;
    }
    named.refuse(&[(&["security.kerberos.login.keytab", "kerberos.keytab"], "Kerberos")])?;
    Named::new(&all, &["dfs."], &[]).refuse_all_but(&[], &[known::HDFS])?;

    let mut values = name_nodes(&site, site.authority("hdfs", authority))?;
    PASSED_ON.iter().for_each(|key| values.set(key, site.get(key)));
    // The library tries a silent data node twice before the next, and must get there before the read counts as stalled.
    let patience = (Tuning::new(options)?.stall / 5).as_millis().max(1);
    let given = site.get(SOCKET_TIMEOUT).and_then(|millis| millis.parse().ok()).filter(|&millis| millis > 0);
    values.set(SOCKET_TIMEOUT, &*patience.min(given.unwrap_or(patience)).to_string());
    values.set(USER, named.text(&["username", "user.name"])?);
    Ok(Connection { protocol: "HDFS", values, connect: client::connect })
}

fn name_nodes(site: &Site, authority: &str) -> Result<Values> {
    let (name, port) = authority.split_once(':').map_or((authority, None), |(name, port)| (name, Some(port)));
    let provider = site.get(&format!("dfs.client.failover.proxy.provider.{name}"));
    let is_known =
        |class: &str| class.starts_with("org.apache.hadoop.hdfs.") && PROVIDERS.contains(&simple_name(class));
    if let Some(class) = provider.filter(|class| !is_known(class)) {
        return Err(Error::unsupported(format!("the failover provider {class} is not supported")));
    }
    // As in Hadoop, a provider makes the name that of a service even if a port follows.
    let ids = site.get(&format!("dfs.ha.namenodes.{name}")).filter(|_| provider.is_some() || port.is_none());
    let addresses: Option<Vec<&str>> = match ids {
        Some(ids) => {
            let ids = ids.split(',').map(str::trim).filter(|id| !id.is_empty());
            ids.map(|id| site.get(&format!("dfs.namenode.rpc-address.{name}.{id}"))).collect()
        }
        None => provider.is_none().then(|| vec![authority]),
    };
    let is_address = |text: &&str| text.split_once(':').is_some_and(|(h, p)| is_name(h) && p.parse::<u16>().is_ok());
    let Some(addresses) = addresses.filter(|all| !all.is_empty() && all.iter().all(is_address)) else {
        return Err(Error::unsupported(format!(
            "'{authority}' is neither HOST:PORT nor a name service whose addresses the storage options hold"
        )));
    };
    let mut values = Values::of(&[(NAME_NODES, &addresses.join(","))]);
    let is_on = |key: &str| site.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    values.set(client::RESOLVES, is_on(&format!("dfs.client.failover.resolve-needed.{name}")).then_some("true"));
    let shuffles = ["", &format!(".{name}")].iter().any(|end| is_on(&format!("dfs.client.failover.random.order{end}")));
    values.set(client::SHUFFLES, shuffles.then_some("true"));
    Ok(values)
}
