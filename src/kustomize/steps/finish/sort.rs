//! The order of the output.

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::SortOptions;
use crate::kustomize::resource::{Gvk, Resource, kind_order};
use crate::yaml::de::{Spanned, Text};

pub(super) fn by_options(resources: Vec<Resource>, options: &Spanned<SortOptions>) -> Result<Vec<Resource>> {
    fn names(kinds: &[Text]) -> Vec<&str> {
        kinds.iter().map(|kind| &**kind).collect()
    }
    match (&*options.order, &options.legacy_sort_options) {
        ("fifo", None) => Ok(resources),
        ("legacy", None) => Ok(by_default_order(resources)),
        ("legacy", Some(order)) => Ok(by_kind(resources, &names(&order.order_first), &names(&order.order_last))),
        ("fifo", Some(order)) => Err(Diagnostic::error("`legacySortOptions` needs `order: legacy`")
            .at(order.span)
            .hint("change the order, or remove these")),
        (other, _) => {
            let error =
                Diagnostic::error("`order` has to be `legacy` or `fifo`").at(options.order.span.or(options.span));
            Err(error.suggest(other, ["legacy", "fifo"]))
        }
    }
}

pub(super) fn by_default_order(resources: Vec<Resource>) -> Vec<Resource> {
    by_kind(resources, &kind_order::FIRST, &kind_order::LAST)
}

/// By the kind's rank, then by group, version and kind, then by namespace and name.
fn by_kind(resources: Vec<Resource>, first: &[&str], last: &[&str]) -> Vec<Resource> {
    let mut groups: HashMap<Gvk, Vec<(String, usize)>> = HashMap::default();
    for (index, resource) in resources.iter().enumerate() {
        let id = resource.id();
        let or = |part, missing| if str::is_empty(part) { missing } else { part };
        groups
            .entry(id.gvk())
            .or_default()
            .push(([or(id.namespace.as_str(), "~X"), "|", or(id.name.as_str(), "~N")].concat(), index));
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups
        .sort_by_cached_key(|(gvk, members)| (kind_order::rank(gvk.kind, first, last), gvk.sort_text(), members[0].1));

    // Among kinds called Namespace, the core one comes first, where it would otherwise come last.
    let places: Vec<usize> = (0..groups.len()).filter(|&place| groups[place].0.kind == "Namespace").collect();
    let (mut namespaces, others): (Vec<usize>, Vec<usize>) =
        places.iter().partition(|&&place| groups[place].0.group.is_empty());
    namespaces.reverse();
    namespaces.extend(others);
    let mut sequence: Vec<usize> = (0..groups.len()).collect();
    places.into_iter().zip(namespaces).for_each(|(place, group)| sequence[place] = group);

    groups.iter_mut().for_each(|(_, members)| members.sort());
    let order: Vec<usize> = sequence.into_iter().flat_map(|group| &groups[group].1).map(|&(_, index)| index).collect();
    let mut unsorted: Vec<Option<Resource>> = resources.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| unsorted[index].take()).collect()
}
