//! What an editor asks: what is wrong, and what stands at a position. It knows no protocol.
//!
//! Questions about a position go to a workspace that keeps every trail. A line is tied to the rendered objects by
//! their spans, so a base, a patch, a kustomization's entry, a value and a template are all found in one way.

mod blame;
mod charts;
mod completion;
mod cursor;
mod fixes;
mod footprint;
mod hover;
mod kustomizations;
mod links;
mod navigation;
mod patches;
mod place;
mod preview;
mod problems;
mod readers;
mod route;
mod shapes;
mod variables;

pub(crate) use completion::{Choice, ChoiceKind, complete};
pub(crate) use cursor::{Cursor, Typing};
pub(crate) use fixes::{Edit, acceptance};
pub(crate) use hover::hover;
pub(crate) use navigation::{definitions, references};
pub(crate) use place::{Place, utf16_length};
pub(crate) use preview::{Preview, preview};
pub(crate) use problems::{Problem, problem_of_run, problems};
