//! Second tier: what a real API server does with our output. Run it with `scripts/test-tier2 apiserver`.

mod apis;
#[path = "../cel_cases/mod.rs"]
mod cel_cases;
mod crd_lists;
mod harness;
mod normalize;
mod save_config;
mod validation;
