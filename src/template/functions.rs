//! Go's own functions and sprig's, one family a file. `env` and `expandenv` are left out on purpose.

mod builtin;
mod case;
mod certificates;
mod codecs;
mod compare;
mod dates;
mod lists;
mod maps;
mod numbers;
mod paths;
mod prose;
mod regexes;
mod secrets;
mod strings;
mod urls;
mod versions;

pub(crate) use codecs::to_base64;

use foldhash::HashMap;

use super::{Function, Library};

impl Library {
    /// Go's functions and sprig's, with `own` in the place of those of the same name.
    pub(crate) fn new(own: &'static [Function], foreign: &'static [&'static str]) -> Self {
        let all = TABLES.iter().copied().flatten().chain(own);
        let mut functions: HashMap<_, _> = all.map(|function| (function.name, function)).collect();
        for (alias, name) in ALIASES {
            functions.insert(alias, functions[name]);
        }
        Self { functions, foreign, time_methods: dates::METHODS, version_methods: versions::METHODS }
    }
}

static TABLES: &[&[Function]] = &[
    builtin::FUNCTIONS,
    case::FUNCTIONS,
    certificates::FUNCTIONS,
    codecs::FUNCTIONS,
    compare::FUNCTIONS,
    dates::FUNCTIONS,
    lists::FUNCTIONS,
    maps::FUNCTIONS,
    numbers::FUNCTIONS,
    paths::FUNCTIONS,
    prose::FUNCTIONS,
    regexes::FUNCTIONS,
    secrets::FUNCTIONS,
    strings::FUNCTIONS,
    urls::FUNCTIONS,
    versions::FUNCTIONS,
];

/// A function that panics stops a template as one that returns an error does, so most `must` forms are the same.
const ALIASES: &[(&str, &str)] = &[
    ("biggest", "max"),
    ("date_in_zone", "dateInZone"),
    ("date_modify", "dateModify"),
    ("must_date_modify", "mustDateModify"),
    ("mustAppend", "append"),
    ("mustChunk", "chunk"),
    ("mustCompact", "compact"),
    ("mustDeepCopy", "deepCopy"),
    ("mustFirst", "first"),
    ("mustHas", "has"),
    ("mustInitial", "initial"),
    ("mustLast", "last"),
    ("mustMerge", "merge"),
    ("mustMergeOverwrite", "mergeOverwrite"),
    ("mustPrepend", "prepend"),
    ("mustPush", "append"),
    ("mustRegexFind", "regexFind"),
    ("mustRegexFindAll", "regexFindAll"),
    ("mustRegexReplaceAll", "regexReplaceAll"),
    ("mustRegexReplaceAllLiteral", "regexReplaceAllLiteral"),
    ("mustRegexSplit", "regexSplit"),
    ("mustRest", "rest"),
    ("mustReverse", "reverse"),
    ("mustSlice", "slice"),
    ("mustToJson", "toJson"),
    ("mustToPrettyJson", "toPrettyJson"),
    ("mustToRawJson", "toRawJson"),
    ("mustUniq", "uniq"),
    ("mustWithout", "without"),
    ("osBase", "base"),
    ("osClean", "clean"),
    ("osDir", "dir"),
    ("osExt", "ext"),
    ("osIsAbs", "isAbs"),
    ("push", "append"),
    ("trimall", "trimAll"),
    ("tuple", "list"),
];
