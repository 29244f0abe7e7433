//! Roots: the kustomizations that are built by themselves, and which of them a change reaches.

mod deployed;
mod filter;
mod folder;
mod reach;
mod search;
mod select;
pub(crate) mod strays;
mod survey;

pub(crate) use deployed::Deployed;
pub(crate) use filter::{Declared, DeclaredGlob, Filter};
pub(crate) use folder::{Root, has_kustomization, is_kustomization};
pub(crate) use reach::{Change, meanings, touched_among};
pub(crate) use search::{Listing, Listings, search};
pub(crate) use select::{RootQuery, Roots};
pub(crate) use survey::is_component;
