//! Which servers are trusted: those that Go trusts, so that what kustomize can fetch, krender can.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;

pub(super) fn configuration() -> Result<ClientConfig, Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let mut trusted = rustls_native_certs::load_native_certs().certs;
    let mut extra = Vec::new();
    // `SSL_CERT_FILE` replaces only the usual file, and not the usual folders.
    if cfg!(target_os = "linux")
        && std::env::var_os("SSL_CERT_FILE").is_some()
        && std::env::var_os("SSL_CERT_DIR").is_none()
    {
        for folder in ["/etc/ssl/certs", "/etc/pki/tls/certs"] {
            extra.extend(rustls_native_certs::load_certs_from_paths(None, Some(folder.as_ref())).certs);
        }
        extra.retain(|certificate| rustls::RootCertStore::empty().add(certificate.clone()).is_ok());
    }
    trusted.extend(extra.iter().cloned());
    // A system without certificates can still use plain HTTP.
    let system = Verifier::new_with_extra_roots(extra, provider.clone());
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let trust = Arc::new(CertificateTrust { system, trusted, provider });
    Ok(builder.dangerous().with_custom_certificate_verifier(trust).with_no_client_auth())
}

/// The system's verdict, except that a server's own certificate may be among the trusted, as a self-signed one is.
#[derive(Debug)]
struct CertificateTrust {
    system: Result<Verifier, Error>,
    trusted: Vec<CertificateDer<'static>>,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for CertificateTrust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.system.as_ref().map_err(Clone::clone)?.verify_server_cert(own, chain, name, ocsp, now) {
            Err(error) if is_about_issuer(&error) && self.trusted.contains(own) => {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signed, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signed, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

/// Both are found only after the certificate's dates have passed their check.
fn is_about_issuer(error: &Error) -> bool {
    match error {
        Error::InvalidCertificate(CertificateError::UnknownIssuer) => true,
        Error::InvalidCertificate(CertificateError::Other(other)) => other.to_string().contains("CaUsedAsEndEntity"),
        _ => false,
    }
}
