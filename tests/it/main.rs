//! First tier: tests that need nothing but this repository.

mod apply;
mod architecture;
mod cases;
#[path = "../cel_cases/mod.rs"]
mod cel_cases;
#[path = "../chart_cases/mod.rs"]
mod chart_cases;
mod charts;
mod command_line;
mod edit;
mod gates;
mod helm;
mod limits;
mod losses;
mod manual;
mod many_roots;
#[path = "../random_tree/mod.rs"]
mod random_tree;
mod review;
mod slips;
mod support;
mod validation;
