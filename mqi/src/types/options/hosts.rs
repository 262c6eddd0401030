//! Host lists, as people write them.

use std::fmt;
use std::net::Ipv6Addr;

use crate::types::ccdt::DEFAULT_PORT;
use crate::types::{Error, Result};

/// A list as it was given.
#[derive(Clone)]
pub(crate) struct HostList(pub(crate) String);

impl fmt::Debug for HostList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if may_hold_secret(&self.0) { f.write_str("<hidden>") } else { self.0.fmt(f) }
    }
}

/// As a URL with a login or a query does.
fn may_hold_secret(list: &str) -> bool {
    list.contains(['@', '?', '='])
}

/// Returns each item in MQ's form, `host(port)`.
pub(crate) fn parse(list: &str, has_tls: bool) -> Result<Vec<String>> {
    let hosts = list
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(|item| {
            parse_item(item, has_tls)
                .map_err(|problem| Error::invalid(format_args!("the host {item:?} {problem}")))
        })
        .collect::<Result<Vec<_>>>();
    match hosts {
        Err(_) if may_hold_secret(list) => Err(Error::invalid(
            "the host list holds an `@`, a `?` or an `=`; credentials have their own options",
        )),
        Ok(hosts) if hosts.is_empty() => Err(Error::invalid("the host list is empty")),
        hosts => hosts,
    }
}

fn parse_item(item: &str, has_tls: bool) -> Result<String, &'static str> {
    let address = match item.split_once(':') {
        Some((scheme, rest)) if ["tcp", "tcps"].contains(&scheme.to_ascii_lowercase().as_str()) => {
            if rest.trim().parse::<u32>().is_ok() {
                return Err("could be a scheme without a host; write the host as name(port)");
            }
            if scheme.len() == "tcps".len() && !has_tls {
                return Err("asks for TLS, but no TLS settings are given");
            }
            rest.strip_prefix("//").unwrap_or(rest).trim_end_matches('/').trim()
        }
        Some((_, rest)) if rest.starts_with("//") => return Err("has a scheme other than tcp: or tcps:"),
        _ => item,
    };
    let (host, port) = split_port(address)?;
    let host = host.trim();
    let host = host.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(host);
    let is_name = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    if !is_name && !is_ipv6(host) {
        return Err("is not a host name or an address; separate hosts with commas");
    }
    if host.parse::<u32>().is_ok() {
        return Err("is a number; write a port as host(port) or host:port");
    }
    match port.map_or(Ok(DEFAULT_PORT), |port| port.trim().parse()) {
        Ok(port) if port != 0 => Ok(format!("{host}({port})")),
        _ => Err("needs a port from 1 to 65535; separate hosts with commas"),
    }
}

fn split_port(address: &str) -> Result<(&str, Option<&str>), &'static str> {
    if let Some((host, port)) = address.strip_suffix(')').and_then(|open| open.split_once('(')) {
        return Ok((host, Some(port)));
    }
    match address.rsplit_once(':') {
        Some((host, port)) if is_ipv6(host) && port.parse::<u16>().is_ok() => {
            Err("is ambiguous; write an IPv6 address as [address], [address]:port or address(port)")
        }
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => Ok((host, Some(port))),
        _ => Ok((address, None)),
    }
}

fn is_ipv6(host: &str) -> bool {
    let (address, zone) = host.split_once('%').unwrap_or((host, "0"));
    address.parse::<Ipv6Addr>().is_ok() && zone.chars().all(|c| c.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn lists_read_as_people_write_them() {
        for (list, expected) in [
            ("a(1414),b(1415)", "a(1414),b(1415)"),
            (" a:1415 ,\tb,\r\n", "a(1415),b(1414)"),
            ("a ( 1415 )", "a(1415)"),
            ("tcp:a:1415, TCP://b/, tcps:c(2)", "a(1415),b(1414),c(2)"),
            (
                "[::1]:1415,[fe80::1%eth0],::1,2001:db8::7(9)",
                "::1(1415),fe80::1%eth0(1414),::1(1414),2001:db8::7(9)",
            ),
            ("10.0.0.1:1,mq-1.example.org", "10.0.0.1(1),mq-1.example.org(1414)"),
        ] {
            assert_eq!(parse(list, true).unwrap().join(","), expected);
        }
    }

    #[test]
    fn a_doubtful_item_is_named() {
        for item in [
            "::1:1414",
            "tcps:a",
            "tcp:1414",
            "1414",
            "a b",
            "a(1);b(2)",
            "a:0",
            "a:65536",
            "a:x",
            "a(1",
            "a:1(2)",
            "http://a",
            ":1414",
            "a:",
        ] {
            let error = parse(&format!("good(1), {item}"), false).unwrap_err().to_string();
            assert!(error.contains(&format!("{item:?}")), "{item}: {error}");
        }
        assert!(parse(" , ", false).unwrap_err().to_string().contains("empty"));
    }
}
