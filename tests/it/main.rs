//! First tier: tests that need nothing but this repository.

mod apply;
mod edit;
