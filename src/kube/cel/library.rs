//! The functions that a rule may call: the crate's own, and those of Kubernetes' libraries.

mod collections;
mod scalars;

use std::sync::{Arc, LazyLock};

use cel::common::functions::Function;
use cel::common::types::{CelBool, CelInt, CelList, CelString, DYN_TYPE};
use cel::common::value::{CowVal, Val};
use cel::{Env, ExecutionError, extensions};

use super::budget;
use super::values::{Added, unsupported};

// What rewritten rules call.
pub(super) const CHARGE: &str = "_charge";
pub(super) const EQUALS: &str = "_equals";
pub(super) const INDEXES: &str = "_indexes";
pub(super) const SORT_BY: &str = "_sortBy";
pub(super) const TO_MAP: &str = "_toMap";

/// The functions that the crate answers alone. Its `format` is left out, as a rule could ask it for gigabytes.
const OF_THE_CRATE: &str = "bool bytes double dyn type uint size contains startsWith endsWith charAt lowerAscii \
    upperAscii trim split substring reverse slice flatten sort lists.range hasValue value or orValue optional.of \
    optional.none optional.ofNonZeroValue math.abs math.ceil math.floor math.round math.sign math.trunc";

macro_rules! functions {
    ($($name:literal)*) => { &[$(($name, |args| call($name, &args).map(CowVal::Owned))),*] };
}

/// Each is tried after the crate's overloads of the same name.
const OURS: &[(&str, Function)] = functions![
    "_equals" "_indexes" "_sortBy" "_toMap" "int" "string" "indexOf" "lastIndexOf"
    "isSorted" "sum" "min" "max" "first" "last" "sets.contains" "sets.equivalent" "sets.intersects"
    "matches" "find" "findAll"
    "duration" "timestamp" "getHours" "getMinutes" "getSeconds" "getMilliseconds" "getDayOfWeek"
    "getFullYear" "getMonth" "getDate" "getDayOfMonth" "getDayOfYear"
    "quantity" "isQuantity" "sign" "isInteger" "asInteger" "asApproximateFloat" "add" "sub"
    "isLessThan" "isGreaterThan" "compareTo" "semver" "isSemver" "major" "minor" "patch"
    "ip" "isIP" "ip.isCanonical" "family" "isUnspecified" "isLoopback" "isLinkLocalMulticast" "isLinkLocalUnicast"
    "isGlobalUnicast" "cidr" "isCIDR" "containsIP" "containsCIDR" "masked" "prefixLength"
    "url" "isURL" "getScheme" "getHost" "getHostname" "getPort" "getEscapedPath" "getQuery"
    "format.named" "format.dns1123Label" "format.dns1123Subdomain" "format.dns1035Label" "format.qualifiedName"
    "format.dns1123LabelPrefix" "format.dns1123SubdomainPrefix" "format.dns1035LabelPrefix" "format.labelValue"
    "format.uri" "format.uuid" "format.byte" "format.date" "format.datetime" "validate"
];

/// Tried before the crate's, whose cost can grow with the square of their input and is not charged.
const IN_PLACE_OF_THE_CRATES: &[(&str, Function)] = functions!["replace" "join" "distinct"];

pub(super) fn has(name: &str) -> bool {
    OURS.iter().chain(IN_PLACE_OF_THE_CRATES).any(|(ours, _)| *ours == name)
        || OF_THE_CRATE.split_whitespace().any(|theirs| theirs == name)
}

pub(super) fn environment() -> Arc<Env> {
    static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(declare().expect("no name is declared twice")));
    ENVIRONMENT.clone()
}

fn declare() -> Result<Env, cel::DeclarationError> {
    let add = |env: &mut Env, functions: &[(&str, Function)]| {
        for (&(name, function), count) in functions.iter().flat_map(|it| (0..4).map(move |count| (it, count))) {
            let any = || (0..count).map(|_| DYN_TYPE).collect();
            env.add_overload(name, &format!("function/{count}"), any(), function)?;
            env.add_member_overload(name, &format!("method/{count}"), DYN_TYPE, any(), function)?;
        }
        Ok(())
    };
    let mut env = Env::stdlib();
    add(&mut env, IN_PLACE_OF_THE_CRATES)?;
    for extension in [extensions::strings, extensions::lists, extensions::math] {
        env.add_extension(extension)?;
    }
    add(&mut env, OURS)?;
    env.add_overload(CHARGE, CHARGE, vec![DYN_TYPE], |mut args| {
        let value = args.pop().ok_or_else(unsupported)?;
        budget::charge_for(value.as_ref()).map(|()| value)
    })?;
    Ok(env)
}

type CelResult<'v> = Result<Box<dyn Val + 'v>, ExecutionError>;

/// An argument in a form that patterns can match. A method's target comes first.
#[derive(Clone, Copy)]
enum Argument<'b, 'v> {
    Text(&'b str),
    Int(i64),
    Bool(bool),
    List(&'b [Box<dyn Val + 'v>]),
    Added(&'b Added),
    Other,
}

fn argument<'b, 'v>(value: &'b (dyn Val + 'v)) -> Argument<'b, 'v> {
    None.or(value.downcast_ref::<CelString>().map(|text| Argument::Text(text.inner())))
        .or(value.downcast_ref::<CelInt>().map(|number| Argument::Int(*number.inner())))
        .or(value.downcast_ref::<CelBool>().map(|flag| Argument::Bool(*flag.inner())))
        .or(value.downcast_ref::<CelList>().map(|list| Argument::List(list.inner())))
        .or(value.downcast_ref::<Added>().map(Argument::Added))
        .unwrap_or(Argument::Other)
}

fn call<'v>(name: &str, values: &[CowVal<'_, 'v>]) -> CelResult<'v> {
    let values: Vec<&(dyn Val + 'v)> = values.iter().map(AsRef::as_ref).collect();
    let arguments: Vec<Argument> = values.iter().map(|value| argument(*value)).collect();
    match arguments.first() {
        Some(Argument::List(_) | Argument::Other) => collections::call(name, &arguments, &values),
        _ if name == EQUALS => collections::call(name, &arguments, &values),
        _ => scalars::call(name, &arguments),
    }
}

fn flag<'v>(value: bool) -> CelResult<'v> {
    Ok(Box::new(CelBool::from(value)))
}

fn int<'v>(value: impl TryInto<i64>) -> CelResult<'v> {
    Ok(Box::new(CelInt::from(value.try_into().map_err(|_| unsupported())?)))
}

fn text<'v>(value: impl ToString) -> CelResult<'v> {
    Ok(Box::new(CelString::from(value.to_string())))
}

fn list<'v>(items: impl IntoIterator<Item = CelResult<'v>>) -> CelResult<'v> {
    Ok(Box::new(CelList::from(items.into_iter().collect::<Result<Vec<_>, _>>()?)))
}

/// The error that the server would meet too.
fn refused(function: &str) -> ExecutionError {
    ExecutionError::function_error(function, "")
}
