//! `semver` and `semverCompare`, and the methods of a version.

use semver::{BuildMetadata, Prerelease};

use crate::go::version::{self, Range};
use crate::template::Parameter::{Receiver, Semver, Str};
use crate::template::value::{Integer, Version};
use crate::template::{Data, Error, Function, Result, Value, lacks, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    reads("semver", &[Str], |_, a| parse(&a[0]).map(Value::from)),
    reads("semverCompare", &[Str, Str], |_, a| {
        let range = Range::parse(a[0].text()).ok_or_else(|| Error::failed("this is not a range of versions"))?;
        Ok(range.admits(&parse(&a[1])?.number).into())
    }),
];

pub(crate) static METHODS: &[Function] = &[
    reads("Major", &[Receiver], |_, a| unsigned(version(&a[0]).number.major)),
    reads("Minor", &[Receiver], |_, a| unsigned(version(&a[0]).number.minor)),
    reads("Patch", &[Receiver], |_, a| unsigned(version(&a[0]).number.patch)),
    reads("Prerelease", &[Receiver], |_, a| Ok(version(&a[0]).number.pre.as_str().into())),
    reads("Metadata", &[Receiver], |_, a| Ok(version(&a[0]).build.as_str().into())),
    reads("Original", &[Receiver], |_, a| match version(&a[0]) {
        made if made.is_derived => Err(Error::failed("a version that a method made has no `Original`")),
        read => Ok(read.original.as_str().into()),
    }),
    reads("String", &[Receiver], |_, a| Ok(version(&a[0]).to_string().into())),
    reads("Compare", &[Receiver, Semver], |_, a| Ok(Value::int(order(a) as i64))),
    reads("Equal", &[Receiver, Semver], |_, a| Ok(order(a).is_eq().into())),
    reads("LessThan", &[Receiver, Semver], |_, a| Ok(order(a).is_lt().into())),
    reads("LessThanEqual", &[Receiver, Semver], |_, a| Ok(order(a).is_le().into())),
    reads("GreaterThan", &[Receiver, Semver], |_, a| Ok(order(a).is_gt().into())),
    reads("GreaterThanEqual", &[Receiver, Semver], |_, a| Ok(order(a).is_ge().into())),
    reads("IncMajor", &[Receiver], |_, a| Ok(release(&a[0], |old| (old.major.wrapping_add(1), 0, 0)))),
    reads("IncMinor", &[Receiver], |_, a| Ok(release(&a[0], |old| (old.major, old.minor.wrapping_add(1), 0)))),
    reads("IncPatch", &[Receiver], |_, a| {
        Ok(release(&a[0], |old| (old.major, old.minor, old.patch.wrapping_add(old.pre.is_empty().into()))))
    }),
    reads("SetPrerelease", &[Receiver, Str], |_, a| {
        let (old, pre) = (version(&a[0]), Prerelease::new(a[1].text()).map_err(Error::failed)?);
        Ok(derived(semver::Version { pre, ..old.number.clone() }, old.build.clone()))
    }),
    reads("SetMetadata", &[Receiver, Str], |_, a| {
        Ok(derived(version(&a[0]).number.clone(), BuildMetadata::new(a[1].text()).map_err(Error::failed)?))
    }),
    lacks("MarshalJSON"),
    lacks("MarshalText"),
    lacks("Value"),
];

fn parse(text: &Value) -> Result<Version> {
    let number = version::parse(text.text()).ok_or_else(|| {
        Error::failed("this is not a semantic version").map(|error| error.related(text.origin, "set here"))
    })?;
    let build = text.text().split_once('+').and_then(|(_, build)| build.parse().ok()).unwrap_or_default();
    Ok(Version { number, build, original: text.text().to_owned(), is_derived: false })
}

fn version(checked: &Value) -> &Version {
    let Data::Version(version) = &checked.data else { unreachable!("the parameter is a version") };
    version
}

fn unsigned(number: u64) -> Result<Value> {
    let int = number.try_into().map_err(|_| Error::unsupported("a version number past 2^63"))?;
    Ok(Data::Int(int, Integer::Uint64).into())
}

fn order(pair: &[Value]) -> std::cmp::Ordering {
    version(&pair[0]).number.cmp(&version(&pair[1]).number)
}

fn release(old: &Value, next: fn(&semver::Version) -> (u64, u64, u64)) -> Value {
    let (major, minor, patch) = next(&version(old).number);
    derived(semver::Version::new(major, minor, patch), BuildMetadata::EMPTY)
}

fn derived(number: semver::Version, build: BuildMetadata) -> Value {
    Version { number, build, original: String::new(), is_derived: true }.into()
}
