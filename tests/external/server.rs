//! An HTTP server on loopback that can misbehave on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;

pub struct Request {
    /// With the query.
    pub path: String,
    headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter().filter_map(|header| header.split_once(": "));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Whether it comes from `user` with the password `hunter2`.
    pub fn is_authorized(&self) -> bool {
        self.header("Authorization") == Some("Basic dXNlcjpodW50ZXIy")
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn response(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let (headers, body): (String, _) = (headers.iter().map(|header| format!("{header}\r\n")).collect(), body.as_ref());
    let head = format!("HTTP/1.1 {status} X\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub fn unauthorized() -> Vec<u8> {
    response(401, &["WWW-Authenticate: Basic realm=\"test\""], "")
}

/// Serves the files and the git repositories below `root`.
pub fn serve(root: &Path, request: &Request) -> Vec<u8> {
    let path = request.path.split('?').next().unwrap().trim_start_matches('/');
    if let Some(repository) = path.strip_suffix("/info/refs") {
        return upload_pack(root.join(repository), None);
    }
    if let Some(repository) = path.strip_suffix("/git-upload-pack") {
        return upload_pack(root.join(repository), Some(&request.body));
    }
    let Ok(body) = fs::read(root.join(path)) else { return response(404, &[], "") };
    let etag = format!("\"{}\"", sha256(&body));
    if request.header("If-None-Match") == Some(&etag) {
        return response(304, &[], "");
    }
    response(200, &[&format!("ETag: {etag}")], body)
}

fn upload_pack(repository: PathBuf, wants: Option<&[u8]>) -> Vec<u8> {
    if !repository.join(".git").exists() {
        return response(404, &[], "");
    }
    let mut git = Command::new("git");
    git.args(["upload-pack", "--stateless-rpc"]).args(wants.is_none().then_some("--advertise-refs")).arg(repository);
    let mut child = git.env("GIT_PROTOCOL", "version=2").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(wants.unwrap_or_default()).unwrap();
    let kind = if wants.is_none() { "advertisement" } else { "result" };
    response(
        200,
        &[&format!("Content-Type: application/x-git-upload-pack-{kind}")],
        child.wait_with_output().unwrap().stdout,
    )
}

/// Leaves a request unanswered.
pub fn hang() -> ! {
    loop {
        thread::park();
    }
}

pub struct Server {
    /// `127.0.0.1:PORT`.
    pub address: String,
    pub url: String,
    log: Arc<Mutex<Vec<String>>>,
}

type Handler = dyn Fn(&Request) -> Vec<u8> + Send + Sync;

impl Server {
    /// Serves the sandbox's directory `www`.
    pub fn files(sandbox: &Sandbox) -> Self {
        let root = sandbox.path("www");
        Self::new(move |request| serve(&root, request))
    }

    pub fn new(handler: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::start(Arc::new(handler), None)
    }

    /// Serves HTTPS, with a certificate that it writes to the sandbox's `ca.pem`.
    pub fn with_tls(sandbox: &Sandbox, handler: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        sandbox.write("ca.pem", identity.cert.pem());
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(
                vec![identity.cert.der().clone()],
                identity.signing_key.serialize_der().try_into().unwrap(),
            );
        Self::start(Arc::new(handler), Some(Arc::new(config.unwrap())))
    }

    fn start(handler: Arc<Handler>, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        let server = Self { address, url, log: Arc::default() };
        let log = Arc::clone(&server.log);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (handler, log, tls) = (Arc::clone(&handler), Arc::clone(&log), tls.clone());
                thread::spawn(move || match tls {
                    Some(config) => {
                        let connection = rustls::ServerConnection::new(config).unwrap();
                        answer(rustls::StreamOwned::new(connection, stream), &*handler, &log)
                    }
                    None => answer(stream, &*handler, &log),
                });
            }
        });
        server
    }

    /// `PATH STATUS` for each request answered since the last call, sorted.
    pub fn take_log(&self) -> Vec<String> {
        let mut log = std::mem::take(&mut *self.log.lock().unwrap());
        log.sort();
        log
    }
}

fn answer(stream: impl Read + Write, handler: &Handler, log: &Mutex<Vec<String>>) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let headers: Vec<String> =
        (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut request = Request { path: headers.first()?.split(' ').nth(1)?.to_owned(), headers, body: Vec::new() };
    request.body = vec![0; request.header("Content-Length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut request.body).ok()?;
    let response = handler(&request);
    let status = String::from_utf8_lossy(response.get(9..12).unwrap_or(b"dropped"));
    log.lock().unwrap().push(format!("{} {status}", request.path));
    stream.get_mut().write_all(&response).ok()?;
    stream.get_mut().flush().ok()
}
