//! "Did you mean".

/// The known word that `given` is most likely a slip for.
pub(crate) fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = given.to_lowercase();
    let tolerance = (given.len() / 3).clamp(1, 4);
    let distance = |word: &str| {
        let word = word.to_lowercase();
        if word.len().abs_diff(lower.len()) <= tolerance && word.len() <= 256 {
            let edits = strsim::osa_distance(&lower, &word);
            if edits <= tolerance && edits < lower.len() {
                return Some(edits);
            }
        }
        // A word with a part left off or added, as `prefix` for `namePrefix`, ranks after any slip of the fingers.
        let (short, long) = if word.len() < lower.len() { (&word, &lower) } else { (&lower, &word) };
        let is_part = short.len() >= 3 && short.len() * 2 >= long.len() && long.contains(short.as_str());
        is_part.then(|| tolerance + long.len() - short.len())
    };
    known
        .into_iter()
        .filter(|word| *word != given)
        .filter_map(|word| Some((distance(word)?, word)))
        .min()
        .map(|best| best.1)
}

/// Up to `most` words in backticks, with a count of the rest.
pub(crate) fn list<T: std::fmt::Display>(words: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut words = words.into_iter();
    let shown: Vec<String> = words.by_ref().take(most).map(|word| format!("`{word}`")).collect();
    match words.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_slips_and_parts_but_not_strangers() {
        let known = ["apiVersion", "namePrefix", "resources", "kind"];
        assert_eq!(closest("piVersion", known), Some("apiVersion"));
        assert_eq!(closest("resoruces", known), Some("resources"));
        assert_eq!(closest("prefix", known), Some("namePrefix"));
        assert_eq!(closest("banana", known), None);
    }
}
