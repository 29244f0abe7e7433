//! Files of `KEY=value` lines. Quotes, trailing spaces and inline comments are part of the value.

use super::Pair;
use crate::diagnostic::source::{self, SourceName};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::load::ignored::SecretForm;
use crate::kustomize::slip::{Evidence, Slip};
use crate::yaml::de::Text;
use crate::yaml::{self, typed::refused};

/// kustomize stops reading at the first line this long.
const LONGEST_LINE_IN_KUSTOMIZE: usize = 64 << 10;

pub(super) fn read(entry: &Text, is_secret: bool, slips: &mut Vec<Slip>, cx: &mut Context) -> Result<Vec<Pair>> {
    let (path, bytes) = if is_secret {
        cx.loader.secret_bytes(cx.folder, entry, SecretForm::Env)?
    } else {
        cx.loader.bytes(cx.folder, entry)?
    };
    let (text, encoding, malformed) = source::decode(bytes);
    // The registered copy only places messages: values keep a lone CR, which would end a line there.
    let name = if is_secret { SourceName::SecretFile(path) } else { SourceName::File(path) };
    let source = cx.sources().add(name, text.replace("\r\n", "\n").replace(['\r', '\u{85}'], " "))?;
    if malformed {
        let error = Diagnostic::error(format_args!("this env file is not valid {}", encoding.name()));
        return Err(error.at(source.span(source.text.find('\u{fffd}').unwrap_or(0))).hint("save it as UTF-8"));
    }
    if encoding != encoding_rs::UTF_8 {
        cx.findings.push(refused("an env file saved as UTF-16").at(entry.span).hint("save it as UTF-8"));
    }
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', source.text.as_bytes()).map(|end| end + 1));
    let mut pairs = Vec::new();
    for (line, start) in text.split('\n').zip(starts) {
        let span = source.span(start);
        if line.len() >= LONGEST_LINE_IN_KUSTOMIZE {
            let finding = yaml::truncated("stops reading an env file at a line of 64 KiB or more");
            cx.findings.push(finding.at(span).hint("put the value in a file of its own, under `files`"));
        }
        let line = line.strip_suffix('\r').unwrap_or(line).trim_start();
        if let Some(finding) = bare_return(line) {
            slips.push(Slip::Shown(finding.at(span).related(entry.span, "listed here"), Evidence::Resource));
        }
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        if !key.is_empty() && !key.starts_with('#') {
            // A further line of a pasted key or certificate reads as a key with no value, or with base64's padding.
            let is_name = line.ends_with('=') && value.is_empty() && !key.contains(|c: char| c.is_ascii_lowercase());
            if is_secret && value.bytes().all(|byte| byte == b'=') && !is_name {
                cx.sources().secrets.add_credential(key);
            }
            cx.findings.extend(surprise(value).map(|finding| finding.at(span)));
            pairs.push(Pair { key: Text::new(key, span), value: value.into() });
        }
    }
    Ok(pairs)
}

fn bare_return(line: &str) -> Option<Diagnostic> {
    let (first, rest) = line.split_once('\r')?;
    let is_comment = first.starts_with('#');
    let says_nothing = |part: &str| part.trim().is_empty() || part.trim_start().starts_with('#');
    if is_comment && rest.split('\r').all(says_nothing) {
        return None;
    }
    let joined = if is_comment { "comment" } else { "value" };
    let message = format!("a bare CR does not end a line here, so what follows it joins this {joined}");
    Some(Diagnostic::finding(code::ENV_LINE_ENDS, message).hint("save the file with LF or CRLF line ends"))
}

/// What a shell or a dotenv library would not take as part of the value.
fn surprise(value: &str) -> Option<Diagnostic> {
    let is_quoted =
        ['"', '\''].into_iter().any(|quote| value.strip_prefix(quote).is_some_and(|rest| rest.ends_with(quote)));
    let extras = [
        (is_quoted, "its quotes"),
        (value.contains(" # "), "the comment"),
        (value.ends_with([' ', '\t']), "its trailing spaces"),
    ];
    let (_, extra) = extras.into_iter().find(|(is_there, _)| *is_there)?;
    let finding = Diagnostic::finding(code::ENV_VALUE_AS_WRITTEN, format_args!("this value keeps {extra}"));
    Some(finding.hint("write only the value after `=`"))
}
