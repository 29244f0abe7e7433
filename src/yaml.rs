//! YAML as kustomize reads and writes it.
//!
//! kustomize passes every resource through two YAML libraries and JSON. The tree keeps each scalar's text, tag and
//! style, and [`typed`] and [`emit`] compute what would come out of those round trips without making them.

pub(crate) mod de;
pub(crate) mod emit;
pub(crate) mod json;
pub(crate) mod leaves;
mod lexical;
mod node;
pub(crate) mod order;
mod parse;
pub(crate) mod path;
pub(crate) mod preserve;
pub(crate) mod quote;
mod repeats;
pub(crate) mod retype;
pub(crate) mod scalar;
pub(crate) mod splice;
mod stream;
mod timestamp;
pub(crate) mod typed;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use node::{Entry, Key, Map, Node, Style, Value};
pub(crate) use parse::{too_deep, too_much_expansion};
pub(crate) use repeats::{find_repeated_keys, repeated_key};
pub(crate) use scalar::Tag;
pub(crate) use stream::{
    PARALLEL_BYTES, Stream, parse_config, parse_configs, parse_fragment, parse_stream, parse_stream_in_order, truncated,
};
