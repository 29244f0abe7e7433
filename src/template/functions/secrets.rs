//! Random values, password hashes and ciphers.

use aws_lc_rs::cipher::{AES_256, DecryptionContext, EncryptionContext, UnboundCipherKey};
use aws_lc_rs::cipher::{DecryptingKey, PaddedBlockEncryptingKey};
use aws_lc_rs::hmac;
use chacha20::rand_core::Rng;

use super::codecs::{from_base64, to_base64};
use crate::template::Parameter::{Int, Octets, Str, Uint32};
use crate::template::{Error, Function, Result, Runner, Value, reads};

/// About as many steps as take the time of one slow hash.
const SLOW_HASH_STEPS: usize = 250_000;

pub(super) static FUNCTIONS: &[Function] = &[
    reads("randAlphaNum", &[Int], |run, a| characters(run, &a[0], u8::is_ascii_alphanumeric)),
    reads("randAlpha", &[Int], |run, a| characters(run, &a[0], u8::is_ascii_alphabetic)),
    reads("randNumeric", &[Int], |run, a| characters(run, &a[0], u8::is_ascii_digit)),
    reads("randAscii", &[Int], |run, a| characters(run, &a[0], |byte| (b' '..=b'~').contains(byte))),
    reads("randBytes", &[Int], |run, a| {
        let count = usize::try_from(a[0].integer()).map_err(|_| Error::failed("a count cannot be negative"))?;
        run.budget.text(count)?;
        let mut bytes = vec![0; count];
        run.random()?.fill_bytes(&mut bytes);
        Ok(to_base64(&bytes))
    }),
    reads("randInt", &[Int, Int], |run, a| {
        let count = u64::try_from(a[1].integer().wrapping_sub(a[0].integer())).ok().filter(|&count| count > 0);
        let count = count.ok_or_else(|| Error::failed("`randInt` needs a minimum below its maximum"))?;
        Ok(Value::int(a[0].integer().wrapping_add(below(&mut run.random()?, count) as i64)))
    }),
    reads("shuffle", &[Str], |run, a| {
        run.budget.spend(a[0].text().len())?;
        let (mut characters, mut random): (Vec<char>, _) = (a[0].text().chars().collect(), run.random()?);
        (1..characters.len())
            .rev()
            .for_each(|last| characters.swap(last, below(&mut random, last as u64 + 1) as usize));
        Ok(String::from_iter(characters).into())
    }),
    reads("uuidv4", &[], |run, _| {
        let mut bytes = block(run)?;
        (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
        Ok([0..4, 4..6, 6..8, 8..10, 10..16]
            .map(|group| data_encoding::HEXLOWER.encode(&bytes[group]))
            .join("-")
            .into())
    }),
    reads("bcrypt", &[Octets], |run, a| Ok(hash_password(run, a[0].bytes())?.into())),
    reads("htpasswd", &[Str, Octets], |run, a| match a[0].text() {
        user if user.contains(':') => Ok(format!("invalid username: {user}").into()),
        user => Ok(format!("{user}:{}", hash_password(run, a[1].bytes())?).into()),
    }),
    reads("derivePassword", &[Uint32, Str, Octets, Octets, Octets], derive_password),
    reads("encryptAES", &[Octets, Octets], encrypt),
    reads("decryptAES", &[Octets, Octets], decrypt),
];

/// The bias is below 2^-64.
fn below(random: &mut impl Rng, count: u64) -> u64 {
    ((u128::from(random.next_u64()) << 64 | u128::from(random.next_u64())) % u128::from(count)) as u64
}

fn block(run: &mut Runner) -> Result<[u8; 16]> {
    let mut bytes = [0; 16];
    run.random()?.fill_bytes(&mut bytes);
    Ok(bytes)
}

fn characters(run: &mut Runner, count: &Value, is_allowed: fn(&u8) -> bool) -> Result<Value> {
    let count = usize::try_from(count.integer()).unwrap_or(0);
    run.budget.spend(count)?;
    let (alphabet, mut random): (Vec<u8>, _) = ((0..128).filter(is_allowed).collect(), run.random()?);
    let drawn = (0..count).map(|_| char::from(alphabet[below(&mut random, alphabet.len() as u64) as usize]));
    Ok(drawn.collect::<String>().into())
}

fn hash_password(run: &mut Runner, password: &[u8]) -> Result<String> {
    if password.len() > 72 {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".to_owned());
    }
    run.budget.spend(SLOW_HASH_STEPS)?;
    let hash = bcrypt::hash_with_salt(password, 10, block(run)?).map_err(Error::failed)?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA))
}

/// The shapes of a password in the Master Password algorithm. Each letter stands for a class of characters.
fn shapes(kind: &str) -> Option<Vec<String>> {
    let fixed = |shapes: &str| shapes.split(' ').map(str::to_owned).collect();
    Some(match kind {
        "maximum" => fixed("anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"),
        "medium" => fixed("CvcnoCvc CvcCvcno"),
        "short" => fixed("Cvcn"),
        "basic" => fixed("aaanaaan aannaaan aaannaaa"),
        "pin" => fixed("nnnn"),
        // Three syllables by their last letters, with a digit and a sign after one of them.
        "long" => {
            let shape = |ends: &str, place| {
                ends.chars()
                    .enumerate()
                    .map(|(at, end)| format!("Cvc{end}{}", if at == place { "no" } else { "" }))
                    .collect()
            };
            let endings = ["vvv", "cvv", "vcv", "vvc", "ccv", "vcc", "cvc"];
            endings.into_iter().flat_map(|ends| [0, 1, 2].map(|place| shape(ends, place))).collect()
        }
        _ => return None,
    })
}

fn derive_password(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    const LETTERS: &str = "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()";
    let [counter, kind, password, user, site] = [0, 1, 2, 3, 4].map(|index| &arguments[index]);
    let Some(shapes) = shapes(kind.text()) else {
        return Ok(format!("cannot find password template {}", kind.text()).into());
    };
    run.budget.spend(4 * SLOW_HASH_STEPS)?;
    let scoped = |name: &[u8]| [b"com.lyndir.masterpassword", &(name.len() as u32).to_be_bytes()[..], name].concat();
    let mut key = [0; 64];
    let costs = scrypt::Params::new(15, 8, 2).map_err(Error::failed)?;
    scrypt::scrypt(password.bytes(), &scoped(user.bytes()), &costs, &mut key).map_err(Error::failed)?;
    let message = [scoped(site.bytes()), (counter.integer() as u32).to_be_bytes().to_vec()].concat();
    let seed = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), &message);
    let shape = &shapes[usize::from(seed.as_ref()[0]) % shapes.len()];
    let characters = shape.bytes().zip(&seed.as_ref()[1..]).map(|(class, &choice)| {
        let class = match class {
            b'v' => &LETTERS[5..10],
            b'C' => &LETTERS[10..31],
            b'c' => &LETTERS[31..52],
            b'n' => &LETTERS[52..62],
            b'a' => &LETTERS[..52],
            b'o' => "@&%?,=[]_:-+*$#!'^~;()/.",
            _ => LETTERS,
        };
        char::from(class.as_bytes()[usize::from(choice) % class.len()])
    });
    Ok(characters.collect::<String>().into())
}

/// The password, cut or filled with zeros to the size of a key.
fn cipher_key(password: &Value) -> Result<UnboundCipherKey> {
    let key: [u8; 32] = std::array::from_fn(|index| password.bytes().get(index).copied().unwrap_or(0));
    UnboundCipherKey::new(&AES_256, &key).map_err(Error::failed)
}

fn encrypt(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let (start, mut text) = (block(run)?, arguments[1].bytes().to_vec());
    if text.is_empty() {
        return Ok("".into());
    }
    let key = PaddedBlockEncryptingKey::cbc_pkcs7(cipher_key(&arguments[0])?).map_err(Error::failed)?;
    key.less_safe_encrypt(&mut text, EncryptionContext::Iv128(start.into())).map_err(Error::failed)?;
    Ok(to_base64(&[&start[..], &text].concat()))
}

fn decrypt(_: &mut Runner, arguments: &[Value]) -> Result<Value> {
    if arguments[1].bytes().is_empty() {
        return Ok("".into());
    }
    let key = DecryptingKey::cbc(cipher_key(&arguments[0])?).map_err(Error::failed)?;
    let opened = || {
        let mut sealed = from_base64(arguments[1].bytes())?;
        let (start, body) = sealed.split_first_chunk_mut::<16>()?;
        let text = key.decrypt(body, DecryptionContext::Iv128((*start).into())).ok()?;
        // sprig trusts the last byte to say how much is padding.
        Some(text[..text.len().checked_sub(usize::from(*text.last()?))?].to_vec())
    };
    opened().map(Value::from_bytes).ok_or_else(|| Error::failed("this cannot be decrypted with that password"))
}
