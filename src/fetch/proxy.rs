//! Which proxy a request goes through, by the rules that Go documents for kustomize and helm.
//!
//! They differ from curl's: there is no `ALL_PROXY`, an entry of `NO_PROXY` may have a port, and one with a leading
//! dot leaves the domain itself out.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

pub(super) struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    /// The entries of `NO_PROXY`, in lower case.
    exceptions: Vec<String>,
}

impl Proxies {
    pub(super) fn from_environment() -> Self {
        Self::new(|name| std::env::var(name).ok())
    }

    fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let setting =
            |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|it| !it.is_empty());
        let proxy = |text: String| Url::parse(&if text.contains("://") { text } else { format!("http://{text}") }).ok();
        let exceptions = setting("NO_PROXY").unwrap_or_default().to_lowercase();
        Proxies {
            http: setting("HTTP_PROXY").and_then(proxy),
            https: setting("HTTPS_PROXY").and_then(proxy),
            exceptions: exceptions.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect(),
        }
    }

    /// It is asked again after each redirect.
    pub(super) fn for_url(&self, url: &Url) -> Option<Url> {
        let address = match url.host()? {
            Host::Ipv4(address) => Some(IpAddr::from(address)),
            Host::Ipv6(address) => Some(IpAddr::from(address)),
            Host::Domain(_) => None,
        };
        let is_local = url.domain() == Some("localhost") || address.is_some_and(|it| it.is_loopback());
        let is_direct = is_local || self.exceptions.iter().any(|exception| covers(exception, url, address));
        if url.scheme() == "https" { &self.https } else { &self.http }.clone().filter(|_| !is_direct)
    }
}

fn covers(exception: &str, url: &Url, address: Option<IpAddr>) -> bool {
    if let Ok(network) = exception.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let (host, port) = match exception.rsplit_once(':') {
        Some((host, port)) if exception.parse::<IpAddr>().is_err() => (host, port.parse().ok()),
        _ => (exception, url.port_or_known_default()),
    };
    let names_host = match (host.trim_matches(['[', ']']).parse::<IpAddr>(), url.domain()) {
        (Ok(listed), _) => address == Some(listed),
        (Err(_), Some(domain)) => match host.strip_prefix("*.").or(host.strip_prefix('.')) {
            Some(parent) => domain.ends_with(&format!(".{parent}")),
            None => domain == host || domain.ends_with(&format!(".{host}")),
        },
        (Err(_), None) => false,
    };
    exception == "*" || (names_host && port == url.port_or_known_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_gos_rules() {
        let proxies = Proxies::new(|name| match name {
            "https_proxy" => Some("proxy.test:3128".into()),
            "ALL_PROXY" => Some("socks5://other.test".into()),
            "NO_PROXY" => Some("A.test, .b.test,*.c.test,d.test:8443,192.0.2.0/25,[2001:db8::1]:443".into()),
            _ => None,
        });
        let direct = "http://e.test https://localhost https://127.0.0.2 https://a.test https://x.a.test https://x.b.test \
                      https://x.c.test https://d.test:8443 https://192.0.2.1 https://[2001:db8::1]";
        let proxied = "https://xa.test https://b.test https://c.test https://d.test https://192.0.2.200";
        for (urls, expected) in [(direct, None), (proxied, Some("http://proxy.test:3128/"))] {
            for url in urls.split(' ') {
                assert_eq!(proxies.for_url(&url.parse().unwrap()).as_ref().map(Url::as_str), expected, "{url}");
            }
        }
    }
}
