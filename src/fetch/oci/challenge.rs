//! `WWW-Authenticate`: how a registry wants to be told who asks.

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Challenge {
    Basic,
    /// With a token from the service at the URL `realm`.
    Bearer {
        realm: String,
        service: String,
    },
}

impl Challenge {
    pub(super) fn parse(header: &str) -> Option<Self> {
        let (scheme, parameters) = header.trim().split_once(' ').unwrap_or((header.trim(), ""));
        match scheme.to_ascii_lowercase().as_str() {
            "basic" => Some(Challenge::Basic),
            "bearer" => Some(Challenge::Bearer {
                realm: parameter(parameters, "realm")?.to_owned(),
                service: parameter(parameters, "service").unwrap_or_default().to_owned(),
            }),
            _ => None,
        }
    }
}

/// A quoted value may hold commas, as a scope does.
fn parameter<'a>(mut rest: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        let (name, after) = rest.split_once('=')?;
        let value;
        (value, rest) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => after.split_once(',').unwrap_or((after, "")),
        };
        if name.trim_matches([' ', ',']).eq_ignore_ascii_case(wanted) {
            return Some(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_realm_behind_a_scope_with_commas() {
        let header = r#"Bearer scope="repository:a:pull,realm=b", realm="https://a.test/token?c=d",service=a.test"#;
        let expected = Challenge::Bearer { realm: "https://a.test/token?c=d".into(), service: "a.test".into() };
        assert_eq!(Challenge::parse(header), Some(expected));
        assert_eq!(Challenge::parse(r#"BASIC realm="a""#), Some(Challenge::Basic));
        assert_eq!(Challenge::parse("Bearer service=a"), None);
    }
}
