//! A label selector in a definition, which a controller evaluates.

use super::tree::items_at;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::Node;

pub(super) fn selects<'a>(selector: &Node, value_of: impl Fn(&str) -> Option<&'a str>) -> Result<bool> {
    let labels = selector.get("matchLabels").map_or(&[][..], Node::entries);
    let mut is_selected = labels.iter().all(|label| value_of(&label.key.text) == Some(label.value.text()));
    for expression in items_at(selector, &["matchExpressions"]) {
        let (value, values) = (value_of(expression.text_at(&["key"])), items_at(expression, &["values"]));
        let is_listed = values.iter().any(|listed| Some(listed.text()) == value);
        is_selected &= match (expression.text_at(&["operator"]), values.is_empty()) {
            ("In", false) => is_listed,
            ("NotIn", false) => !is_listed,
            ("Exists", true) => value.is_some(),
            ("DoesNotExist", true) => value.is_none(),
            _ => {
                let message = "this needs `In` or `NotIn` with values, or `Exists` or `DoesNotExist` with none";
                return Err(Diagnostic::error(message).at(expression.span));
            }
        };
    }
    Ok(is_selected)
}
