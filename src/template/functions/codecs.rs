//! Hashes and encodings.

use aws_lc_rs::digest;
use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use data_encoding::{BASE32, HEXLOWER};
use sha2::{Digest, Sha256, Sha512};

use crate::template::Parameter::{Any, Octets, Str};
use crate::template::encode::json::{self, Layout};
use crate::template::{Data, Error, Function, Value, converts, reads};

/// Go ignores the spare bits of the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(super) static FUNCTIONS: &[Function] = &[
    reads("sha1sum", &[Octets], |_, a| Ok(hex(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, a[0].bytes())))),
    reads("sha256sum", &[Octets], |_, a| Ok(hex(Sha256::digest(a[0].bytes())))),
    reads("sha512sum", &[Octets], |_, a| Ok(hex(Sha512::digest(a[0].bytes())))),
    reads("adler32sum", &[Octets], |_, a| Ok(adler2::adler32_slice(a[0].bytes()).to_string().into())),
    converts("b64enc", &[Octets], |_, a| Ok(to_base64(a[0].bytes()))),
    converts("b64dec", &[Octets], |_, a| {
        Ok(from_base64(a[0].bytes()).map_or_else(|| base64_complaint(a[0].bytes()), Value::from_bytes))
    }),
    converts("b32enc", &[Octets], |_, a| Ok(BASE32.encode(a[0].bytes()).into())),
    converts("b32dec", &[Octets], |_, a| {
        let decoded = BASE32.decode(&without_line_ends(a[0].bytes()));
        decoded.map(Value::from_bytes).map_err(|_| Error::unsupported("`b32dec` of text that is not strict base32"))
    }),
    converts("toJson", &[Any], |run, a| json::write(&a[0], Layout::Compact, run.budget).map(Value::from)),
    converts("toPrettyJson", &[Any], |run, a| json::write(&a[0], Layout::Indented, run.budget).map(Value::from)),
    converts("toRawJson", &[Any], |run, a| json::write(&a[0], Layout::Raw, run.budget).map(Value::from)),
    reads("fromJson", &[Str], |run, a| Ok(json::read(a[0].text(), run.budget)?.unwrap_or_default())),
    reads("mustFromJson", &[Str], |run, a| {
        json::read(a[0].text(), run.budget)?.ok_or_else(|| Error::failed("this is not JSON"))
    }),
];

fn hex(digest: impl AsRef<[u8]>) -> Value {
    HEXLOWER.encode(digest.as_ref()).into()
}

fn without_line_ends(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect()
}

pub(crate) fn to_base64(bytes: &[u8]) -> Value {
    BASE64.encode(bytes).into()
}

pub(super) fn from_base64(text: &[u8]) -> Option<Vec<u8>> {
    BASE64.decode(without_line_ends(text)).ok()
}

/// sprig gives Go's error as the result, and charts print it when they decode a value that was never encoded.
fn base64_complaint(text: &[u8]) -> Value {
    let position = match text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte)) {
        None => text.len() / 4 * 4,
        Some(at) if !b"=\r\n".contains(&text[at]) => at,
        Some(_) => return Data::Unknown(&"the message of `b64dec` about misplaced padding").into(),
    };
    format!("illegal base64 data at input byte {position}").into()
}
