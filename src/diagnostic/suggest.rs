//! "Did you mean".

/// Words that one search looks at.
const MOST_COMPARED: usize = 10_000;
/// Longer text is no word that someone has mistyped.
const LONGEST_WORD: usize = 256;
/// Words that a large [`Vocabulary`] compares on each side of where the given one would stand.
const NEIGHBOURS: usize = 16;

/// The known word that `given` is most likely a slip for. For many searches among the same words, use [`Vocabulary`].
pub(crate) fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = given.to_lowercase();
    let (tolerance, letters) = ((given.len() / 3).clamp(1, 4), letters_of(&lower));
    let mut best: Option<(usize, &str)> = None;
    let mut lowered = String::new();
    for word in known.into_iter().take(MOST_COMPARED).filter(|word| *word != given) {
        if word.len() > 2 * lower.len() + tolerance || lower.len() > 2 * word.len() + tolerance {
            continue;
        }
        lowered.clear();
        if word.is_ascii() {
            lowered.push_str(word);
            lowered.make_ascii_lowercase();
        } else {
            lowered.push_str(&word.to_lowercase());
        }
        // Each letter that only one of the two has takes an edit, which rules out most words at little cost.
        let theirs = letters_of(&lowered);
        let fewest = (letters & !theirs).count_ones().max((theirs & !letters).count_ones()) as usize;
        let fewest = fewest.max(usize::from(lowered != lower));
        if best.is_some_and(|best| (fewest, word) >= best) {
            continue;
        }
        let distance = (fewest <= tolerance).then(|| edits(&lower, &lowered, tolerance)).flatten();
        // A word with a part left off or added, as `prefix` for `namePrefix`, ranks after any slip of the fingers.
        let Some(distance) = distance.or_else(|| Some(tolerance + added_bytes(&lower, &lowered)?)) else { continue };
        if best.is_none_or(|best| (distance, word) < best) {
            best = Some((distance, word));
        }
    }
    best.map(|(_, word)| word)
}

/// One bit for each letter that a word has. Rare letters share bits.
fn letters_of(word: &str) -> u128 {
    word.chars().fold(0, |letters, letter| letters | 1 << (letter as u32 % 128))
}

fn edits(given: &str, word: &str, tolerance: usize) -> Option<usize> {
    if word.len().abs_diff(given.len()) > tolerance || word.len() > LONGEST_WORD {
        return None;
    }
    Some(strsim::osa_distance(given, word)).filter(|&edits| edits <= tolerance && edits < given.len())
}

/// By how much one word is longer than the other, if it holds that and little else.
fn added_bytes(a: &str, b: &str) -> Option<usize> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    (short.len() >= 3 && short.len() * 2 >= long.len() && long.contains(short)).then(|| long.len() - short.len())
}

/// Words among which many are looked up, each in a time that hardly depends on their number.
///
/// A slip leaves the start or the end of a word as it was, so the word that was meant sorts close to it from one end.
pub(crate) struct Vocabulary<'a> {
    /// By their small letters, from the start and from the end.
    orders: [Vec<(String, &'a str)>; 2],
}

impl<'a> Vocabulary<'a> {
    pub(crate) fn new(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut orders = [Vec::new(), Vec::new()];
        for word in words {
            for (order, key) in orders.iter_mut().zip(sort_keys(word)) {
                order.push((key, word));
            }
        }
        for order in &mut orders {
            order.sort_unstable();
            order.dedup();
        }
        Vocabulary { orders }
    }

    /// The words that are worth comparing with `given`: all of them, if they are few.
    pub(crate) fn near(&self, given: &str) -> Vec<&'a str> {
        if self.orders[0].len() <= 8 * NEIGHBOURS {
            return self.orders[0].iter().map(|(_, word)| *word).collect();
        }
        let mut near = Vec::new();
        for (order, key) in self.orders.iter().zip(sort_keys(given)) {
            let place = order.partition_point(|(other, _)| *other < key);
            let around = &order[place.saturating_sub(NEIGHBOURS)..order.len().min(place + NEIGHBOURS)];
            near.extend(around.iter().map(|(_, word)| *word));
        }
        near
    }
}

fn sort_keys(word: &str) -> [String; 2] {
    let lower = word.to_lowercase();
    let reversed = lower.chars().rev().collect();
    [lower, reversed]
}

pub(crate) const LONGEST_NAME: usize = 253;

fn is_separator(c: char) -> bool {
    matches!(c, '-' | '_' | '.' | '/' | ':')
}

/// Without letter case and separators.
pub(crate) fn bare(name: &str) -> Vec<u8> {
    name.bytes().filter(|&byte| !is_separator(byte.into())).map(|byte| byte.to_ascii_lowercase()).collect()
}

/// Whether two different names are the same but for case, separators or one slip of the fingers.
pub(crate) fn is_slip(one: &str, other: &str) -> bool {
    if one.len().max(other.len()) > LONGEST_NAME || one == other {
        return false;
    }
    let (a, b) = (bare(one), bare(other));
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    // The length of the word of `name` that `rival` lacks. Short words tell siblings apart, as in `db-ro` and `db-rw`.
    let odd_word = |name: &str, rival: &str| {
        name.split(is_separator).find(|word| !rival.split(is_separator).any(|it| it == *word)).map_or(0, str::len)
    };
    let word = odd_word(one, other).max(odd_word(other, one));
    match (&a[start..a.len() - end], &b[start..b.len() - end]) {
        ([], []) => true,
        (x, y) if x.iter().chain(y).any(u8::is_ascii_digit) => false,
        ([p, q], [r, s]) => p == s && q == r && word >= 3,
        ([_], []) | ([], [_]) => word >= 3,
        ([_], [_]) => word >= 4,
        _ => false,
    }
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

    #[test]
    fn a_large_vocabulary_finds_a_slip_at_either_end_among_few_words() {
        let mut words = Vec::from_iter((0..20_000).map(|number| format!("setting{number}")));
        words.push("replicaCount".to_owned());
        let vocabulary = Vocabulary::new(words.iter().map(String::as_str));
        for given in ["eplicaCount", "replicaCuont", "xeplicacount"] {
            let near = vocabulary.near(given);
            assert!(near.len() <= 4 * NEIGHBOURS);
            assert_eq!(closest(given, near), Some("replicaCount"));
        }
    }
}
