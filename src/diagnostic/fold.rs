//! Keeping many findings readable.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::Report;

/// Different messages shown for one code, and other places named for one message.
const MOST_SHOWN: usize = 5;

/// Drops findings that say the same thing about the same place.
pub(crate) fn distinct(reports: impl IntoIterator<Item = Report>) -> Vec<Report> {
    let mut seen = HashSet::default();
    reports.into_iter().filter(|report| seen.insert(report.cause())).collect()
}

/// One report per message, naming the other places, and only the first few messages of each code.
pub(crate) fn fold(reports: Vec<Report>) -> Vec<Report> {
    let mut by_code: IndexMap<String, IndexMap<String, Vec<Report>>> = IndexMap::new();
    for report in reports {
        let messages = by_code.entry(report.code().unwrap_or_default().to_owned()).or_default();
        messages.entry(report.diagnostic().message.clone()).or_default().push(report);
    }
    let mut folded = Vec::new();
    for (code, messages) in by_code {
        // There are six deprecated fields, and each is due its one warning.
        let shown = if messages.len() <= MOST_SHOWN + 1 { messages.len() } else { MOST_SHOWN };
        let hidden: usize = messages.values().skip(shown).map(Vec::len).sum();
        folded.extend(messages.into_values().take(shown).filter_map(fold_places));
        if let Some(last) = folded.pop_if(|_| hidden > 0) {
            folded.push(
                last.with_note(format!(
                    "{hidden} more `{code}` findings are not shown; `krender check` lists them all"
                )),
            );
        }
    }
    folded
}

fn fold_places(reports: Vec<Report>) -> Option<Report> {
    let mut reports = reports.into_iter();
    let first = reports.next()?;
    let place = |report: Report| Some(format!("{}:{}", report.file()?, report.line()?));
    let places: Vec<String> = reports.by_ref().take(MOST_SHOWN).filter_map(place).collect();
    Some(match reports.len() {
        _ if places.is_empty() => first,
        0 => first.with_note(format!("also at {}", places.join(", "))),
        more => first.with_note(format!("also at {} and {more} more places", places.join(", "))),
    })
}
