//! Keys and certificates.

use std::cell::OnceCell;
use std::net::IpAddr;
use std::rc::Rc;

use aws_lc_rs::encoding::{AsDer, EcPrivateKeyRfc5915Der};
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, Ed25519KeyPair};
use chacha20::rand_core::Rng;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, SanType};
use rcgen::{DistinguishedName, ExtendedKeyUsagePurpose, KeyUsagePurpose};
use time::OffsetDateTime;

use super::codecs::from_base64;
use crate::template::Parameter::{Cert, Int, Slice, Str};
use crate::template::value::certificate::{Certificate, CertificateOrder, issuer, key_pair, pem_block, rsa_key};
use crate::template::{Data, Error, Function, Result, Runner, Value, format, reads};

/// About as many steps as take the time of a short RSA key.
const KEY_STEPS: usize = 250_000;

pub(super) static FUNCTIONS: &[Function] = &[
    reads("genPrivateKey", &[Str], |run, a| {
        run.budget.spend(if matches!(a[0].text(), "" | "rsa") { 10 * KEY_STEPS } else { 1000 })?;
        run.draw()?.once(a[0].text(), || private_key(a[0].text())).map(Value::from)
    }),
    reads("genCA", &[Str, Int], |run, a| order(run, &a[0], None, &a[1], None, None)),
    reads("genCAWithKey", &[Str, Int, Str], |run, a| order(run, &a[0], None, &a[1], None, Some(&a[2]))),
    reads("genSelfSignedCert", &[Str, Slice, Slice, Int], |run, a| {
        order(run, &a[0], Some(&a[1..3]), &a[3], None, None)
    }),
    reads("genSelfSignedCertWithKey", &[Str, Slice, Slice, Int, Str], |run, a| {
        order(run, &a[0], Some(&a[1..3]), &a[3], None, Some(&a[4]))
    }),
    reads("genSignedCert", &[Str, Slice, Slice, Int, Cert], |run, a| {
        order(run, &a[0], Some(&a[1..3]), &a[3], Some(&a[4]), None)
    }),
    reads("genSignedCertWithKey", &[Str, Slice, Slice, Int, Cert, Str], |run, a| {
        order(run, &a[0], Some(&a[1..3]), &a[3], Some(&a[4]), Some(&a[5]))
    }),
    reads("buildCustomCert", &[Str, Str], |_, a| {
        let text = |value: &Value| from_base64(value.bytes()).and_then(|bytes| String::from_utf8(bytes).ok());
        let (cert, key) =
            text(&a[0]).zip(text(&a[1])).ok_or_else(|| Error::failed("this is not PEM text in base64"))?;
        issuer(&cert, &key)?;
        Ok(Data::Certificate(Rc::new(Certificate::Given { cert, key })).into())
    }),
];

/// `names` holds the addresses and the host names. Without them, this is an authority.
fn order(
    run: &mut Runner,
    subject: &Value,
    names: Option<&[Value]>,
    days: &Value,
    authority: Option<&Value>,
    key: Option<&Value>,
) -> Result<Value> {
    run.budget.spend(KEY_STEPS)?;
    let mut params = CertificateParams::default();
    let mut serial = [0; 16];
    run.random()?.fill_bytes(&mut serial);
    params.serial_number = Some(serial.to_vec().into());
    params.distinguished_name = DistinguishedName::new();
    if !subject.text().is_empty() {
        params.distinguished_name.push(DnType::CommonName, subject.text());
    }
    // Go counts nanoseconds, and wraps around after 292 years.
    let lifetime = days.integer().wrapping_mul(86_400_000_000_000) / 1_000_000_000;
    let moment = |seconds| OffsetDateTime::from_unix_timestamp(run.now().as_second() + seconds).map_err(Error::failed);
    (params.not_before, params.not_after) = (moment(0)?, moment(lifetime)?);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature, KeyUsagePurpose::KeyEncipherment];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
    params.use_authority_key_identifier_extension = authority.is_some();
    if let Some([addresses, hosts]) = names {
        params.is_ca = IsCa::ExplicitNoCa;
        params.subject_alt_names = alternative_names(addresses, hosts)?;
    } else {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages.push(KeyUsagePurpose::KeyCertSign);
    }
    let authority = match authority.map(|authority| &authority.data) {
        Some(Data::Certificate(authority)) => Some(authority.clone()),
        _ => None,
    };
    let key = match key {
        Some(key) => key_pair(key.text()).map(|_| OnceCell::from(format!("{}\n", key.text().trim())))?,
        None => OnceCell::new(),
    };
    let terms =
        format::print(&[&[subject.clone(), days.clone()], names.unwrap_or_default()].concat(), true, run.budget)?;
    let order = CertificateOrder { draw: run.draw()?, terms, params, authority, key, cert: OnceCell::new() };
    Ok(Data::Certificate(Rc::new(Certificate::Ordered(Box::new(order)))).into())
}

fn alternative_names(addresses: &Value, hosts: &Value) -> Result<Vec<SanType>> {
    let hosts = hosts.as_list().unwrap_or_default().iter().map(|host| {
        let name = host.as_str().and_then(|name| name.try_into().ok());
        name.map(SanType::DnsName).ok_or_else(|| Error::failed("a host name has to be a string in ASCII"))
    });
    let addresses = addresses.as_list().unwrap_or_default().iter().map(|address| {
        let address = address.text().parse::<IpAddr>().map_err(|_| Error::failed("this is not an IP address"))?;
        Ok(SanType::IpAddress(address.to_canonical()))
    });
    hosts.chain(addresses).collect()
}

fn private_key(kind: &str) -> Result<String> {
    match kind {
        "" | "rsa" => rsa_key(KeySize::Rsa4096),
        "ecdsa" => {
            let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).map_err(Error::failed)?;
            let der: EcPrivateKeyRfc5915Der = pair.private_key().as_der().map_err(Error::failed)?;
            Ok(pem_block("EC PRIVATE KEY", der.as_ref()))
        }
        "ed25519" => {
            let der = Ed25519KeyPair::generate().and_then(|pair| pair.to_pkcs8v1()).map_err(Error::failed)?;
            Ok(pem_block("PRIVATE KEY", der.as_ref()))
        }
        "dsa" => Err(Error::unsupported("a DSA key")),
        _ => Ok(format!("Unknown type {kind}")),
    }
}
