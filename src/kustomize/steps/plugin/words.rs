//! Splitting `argsOneLiner` into arguments.

/// Splits at white space, with quotes, backslashes and `#` as kustomize reads them. `None` if a quote is left open.
///
/// This is not a shell's splitting: `""` is no argument, `#` ends the text even inside a word, and a backslash
/// between double quotes escapes anything.
pub(crate) fn split(text: &str) -> Option<Vec<String>> {
    let mut words = vec![String::new()];
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let word = words.last_mut()?;
        match c {
            '#' => break,
            '\\' => word.extend(chars.next()),
            '\'' | '"' => loop {
                match chars.next()? {
                    inner if inner == c => break,
                    '\\' if c == '"' => word.push(chars.next()?),
                    inner => word.push(inner),
                }
            },
            _ if c.is_whitespace() => words.push(String::new()),
            _ => word.push(c),
        }
    }
    words.retain(|word| !word.is_empty());
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn splits_like_kustomize() {
        assert_eq!(split(r#" a  'b \c' "d\"\e" f\ g "" $h#i j"#).unwrap(), ["a", r"b \c", "d\"e", "f g", "$h"]);
        assert_eq!(split("a 'b"), None);
    }
}
