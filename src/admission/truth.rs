//! An answer that may rest on what only the cluster knows.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Truth {
    Yes,
    No,
    /// With a clause about the rule, such as "it needs the requesting user".
    Unknown(&'static str),
}

pub(super) const NEEDS_USER: &str = "it needs the requesting user";
pub(super) const NEEDS_CLUSTER: &str = "it needs the live cluster";
pub(super) const NEEDS_VALUE: &str = "it reads a value that is not known yet";
pub(super) const NEEDS_NAMESPACE: &str = "it needs a namespace that is not rendered";
pub(super) const NEEDS_JMESPATH: &str = "it needs JMESPath";

impl Truth {
    pub(super) fn all(parts: impl IntoIterator<Item = Truth>) -> Truth {
        let mut whole = Truth::Yes;
        for part in parts {
            match part {
                Truth::No => return Truth::No,
                Truth::Unknown(_) => whole = part,
                Truth::Yes => {}
            }
        }
        whole
    }

    pub(super) fn any(parts: impl IntoIterator<Item = Truth>) -> Truth {
        !Truth::all(parts.into_iter().map(|part| !part))
    }
}

impl std::ops::Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        match self {
            Truth::Yes => Truth::No,
            Truth::No => Truth::Yes,
            unknown => unknown,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Truth::Yes } else { Truth::No }
    }
}
