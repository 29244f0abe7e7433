//! Each image, with the roots and apps that run it.

use serde::Serialize;

use super::Look;
use super::page::{BOLD, PLAIN, Page};
use crate::diagnostic::Result;
use crate::review::images::Images;

#[derive(Serialize)]
struct Image<'a> {
    image: &'a str,
    roots: Vec<&'a String>,
}

pub(crate) fn text(images: &Images, look: Look) -> String {
    let mut page = Page::new(look);
    for (image, roots) in &images.roots_of {
        page.line(BOLD, image);
        for root in roots {
            page.line(PLAIN, &format!("  {root}"));
        }
    }
    page.finish()
}

pub(crate) fn json(images: &Images) -> Result<String> {
    let all = images.roots_of.iter().map(|(image, roots)| Image { image, roots: roots.iter().collect() });
    super::json(&Vec::from_iter(all))
}
