//! Rewrites a Go regular expression for the `regex` crate, which is stricter in places and has Unicode classes.

const MOST_REPEATS: u32 = 1000;

pub(super) fn translate(pattern: &str) -> Result<String, String> {
    let mut out = String::with_capacity(pattern.len() + 8);
    let mut rest = pattern;
    let mut in_class = false;
    let mut after_repeat = false;
    while let Some(c) = rest.chars().next() {
        if let Some(length) = repeat_length(rest).filter(|_| !in_class && !out.ends_with('(')) {
            if after_repeat {
                return Err("a repetition cannot be repeated".to_owned());
            }
            if rest[..length]
                .split(|c: char| !c.is_ascii_digit())
                .any(|count| count.parse().is_ok_and(|n: u32| n > MOST_REPEATS))
            {
                return Err(format!("a repetition count is over {MOST_REPEATS}"));
            }
            out.push_str(&rest[..length]);
            (rest, after_repeat) = (&rest[length..], true);
            continue;
        }
        after_repeat = false;
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' => rest = escape(&mut out, rest)?,
            '[' if !in_class => {
                let opening = rest.strip_prefix('^').map_or("[", |_| "[^");
                out.push_str(opening);
                rest = &rest[opening.len() - 1..];
                if let Some(after) = rest.strip_prefix(']') {
                    out.push_str("\\]");
                    rest = after;
                }
                in_class = true;
            }
            '[' if rest.starts_with(':') && rest.contains(":]") => {
                let end = rest.find(":]").map_or(0, |end| end + 2);
                out.push('[');
                out.push_str(&rest[..end]);
                rest = &rest[end..];
            }
            ']' if in_class => {
                out.push(']');
                in_class = false;
            }
            '-' if in_class && (out.ends_with(['-', ']']) || rest.starts_with(']')) => out.push_str("\\-"),
            '[' | ']' | '{' | '}' | '&' | '~' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    Ok(out)
}

/// The length of the repetition that starts `text`. A brace that starts none is an ordinary character.
fn repeat_length(text: &str) -> Option<usize> {
    let is_count = |count: &str| !count.is_empty() && count.bytes().all(|byte| byte.is_ascii_digit());
    let length = if text.starts_with(['*', '+', '?']) {
        1
    } else {
        let (counts, _) = text.strip_prefix('{')?.split_once('}')?;
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        (is_count(least) && (most.is_empty() || is_count(most))).then_some(counts.len() + 2)?
    };
    Some(length + usize::from(text[length..].starts_with('?')))
}

/// Writes the escape that `rest` continues, and returns what follows it.
fn escape<'a>(out: &mut String, rest: &'a str) -> Result<&'a str, String> {
    let c = rest.chars().next().ok_or("it ends with a backslash")?;
    let after = &rest[c.len_utf8()..];
    let octal = rest.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
    match c {
        'Q' => {
            let (literal, after) = after.split_once("\\E").unwrap_or((after, ""));
            out.push_str(&regex::escape(literal));
            return Ok(after);
        }
        '0'..='7' if c == '0' || octal > 1 => {
            out.push_str(&format!("\\x{{{:x}}}", u32::from_str_radix(&rest[..octal], 8).unwrap_or(0)));
            return Ok(&rest[octal..]);
        }
        'p' | 'P' | 'x' if after.starts_with('{') => {
            let end = rest.find('}').ok_or("a brace is never closed")? + 1;
            out.push('\\');
            out.push_str(&rest[..end]);
            return Ok(&rest[end..]);
        }
        'd' => out.push_str("[0-9]"),
        'D' => out.push_str("[^0-9]"),
        'w' => out.push_str("[0-9A-Za-z_]"),
        'W' => out.push_str("[^0-9A-Za-z_]"),
        's' => out.push_str("[\\t\\n\\f\\r ]"),
        'S' => out.push_str("[^\\t\\n\\f\\r ]"),
        'b' | 'B' => out.push_str(&format!("(?-u:\\{c})")),
        'A' | 'z' | 'a' | 'f' | 't' | 'n' | 'r' | 'v' | 'p' | 'P' | 'x' => out.extend(['\\', c]),
        _ if c.is_ascii() && !c.is_ascii_alphanumeric() => out.push_str(&format!("\\x{:02x}", u32::from(c))),
        _ => return Err(format!("`\\{c}` is not an escape")),
    }
    Ok(after)
}
