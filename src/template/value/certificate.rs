//! A certificate with its key, as sprig's functions return it.

use std::cell::OnceCell;
use std::rc::Rc;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::RsaKeyPair;
use rcgen::{CertificateParams, Issuer, KeyPair};

use super::Value;
use crate::template::entropy::Draw;
use crate::template::{Error, Result};

/// Charts often ask for a certificate and then use one from their values, so the slow part waits until it is read.
pub(crate) enum Certificate {
    Given { cert: String, key: String },
    Ordered(Box<CertificateOrder>),
}

pub(crate) struct CertificateOrder {
    pub(crate) draw: Draw,
    /// All that was asked for, as text.
    pub(crate) terms: String,
    pub(crate) params: CertificateParams,
    pub(crate) authority: Option<Rc<Certificate>>,
    pub(crate) key: OnceCell<String>,
    pub(crate) cert: OnceCell<String>,
}

impl Certificate {
    pub(crate) fn field(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "Cert" => Some(self.cert()?.into()),
            "Key" => Some(self.key()?.into()),
            _ => None,
        })
    }

    fn key(&self) -> Result<&str> {
        match self {
            Self::Given { key, .. } => Ok(key),
            Self::Ordered(order) => filled(&order.key, || order.draw.once("key", || rsa_key(KeySize::Rsa2048))),
        }
    }

    fn cert(&self) -> Result<&str> {
        let order = match self {
            Self::Given { cert, .. } => return Ok(cert),
            Self::Ordered(order) => order,
        };
        filled(&order.cert, || {
            let signer = order.authority.as_ref().map(|ca| Ok::<_, Error>((ca.cert()?, ca.key()?))).transpose()?;
            let key = self.key()?;
            order.draw.once(&format!("{} {key} {signer:?}", order.terms), || {
                let signed = match signer {
                    Some((cert, signing_key)) => order.params.signed_by(&key_pair(key)?, &issuer(cert, signing_key)?),
                    None => order.params.self_signed(&key_pair(key)?),
                };
                Ok(pem_block("CERTIFICATE", signed.map_err(Error::failed)?.der()))
            })
        })
    }
}

fn filled(cell: &OnceCell<String>, make: impl FnOnce() -> Result<String>) -> Result<&str> {
    match cell.get() {
        Some(text) => Ok(text),
        None => make().map(|text| cell.get_or_init(|| text).as_str()),
    }
}

pub(crate) fn key_pair(text: &str) -> Result<KeyPair> {
    pem::parse(text).map_err(|_| Error::failed("this key is not in PEM form"))?;
    KeyPair::from_pem(text).map_err(|_| Error::unsupported("this kind of private key"))
}

pub(crate) fn issuer(cert: &str, key: &str) -> Result<Issuer<'static, KeyPair>> {
    pem::parse(cert).map_err(|_| Error::failed("this certificate is not in PEM form"))?;
    Issuer::from_ca_cert_pem(cert, key_pair(key)?).map_err(|_| Error::unsupported("this kind of certificate"))
}

pub(crate) fn pem_block(label: &str, der: &[u8]) -> String {
    pem::encode_config(&pem::Pem::new(label, der), pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF))
}

/// In the form of PKCS #1, which is the last member of that of PKCS #8.
pub(crate) fn rsa_key(size: KeySize) -> Result<String> {
    let wrapped = RsaKeyPair::generate(size).and_then(|pair| pair.as_der()).map_err(Error::failed)?;
    let inner = yasna::parse_der(wrapped.as_ref(), |reader| {
        reader.read_sequence(|members| {
            members.next().read_der()?;
            members.next().read_der()?;
            members.next().read_bytes()
        })
    });
    Ok(pem_block("RSA PRIVATE KEY", &inner.map_err(Error::failed)?))
}
