//! Go's `text/template`, with sprig's functions. It knows nothing of charts, and reaches no file or network.
//!
//! Where Go has an answer that is not known here, the result is [`Error::Unsupported`], and never a guess.

mod entropy;
mod budget;
pub(crate) mod encode;
mod error;
pub(crate) mod format;
pub(crate) mod functions;
mod library;
mod parse;
mod run;
mod syntax;
mod time;
pub(crate) mod unicode;
pub(crate) mod uses;
mod value;

pub(crate) use budget::Budget;
pub(crate) use error::{Error, Result};
pub(crate) use library::{Function, Library, Parameter, converts, lacks, passes, reads};
pub(crate) use run::{Chance, MissingKey, Runner, Taint, Templates};
pub(crate) use syntax::{File, Script};
pub(crate) use value::{Bytes, Data, Element, Field, List, Map, Output, Record, Type, Value, go};
