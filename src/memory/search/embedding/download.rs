//! Where the model comes from. This is mnemo's only use of the network.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{BodyReader, Proxy};

use crate::base::env::Env;
use crate::base::problem::Problem;

const HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// One that has the files whose checksums are pinned.
const COMMIT: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
/// The longest wait for a connection, and for the next bytes.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_secs(120);
/// Before each further try. A try that brings any bytes begins the list anew.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];

pub enum Source {
    /// The address under which the repository's revisions lie.
    Hub(String),
    Folder(PathBuf),
}

impl Source {
    /// Hugging Face, or the mirror that its own clients would use.
    pub fn hub(env: &Env) -> Source {
        let hub = env.var("HF_ENDPOINT").unwrap_or(HUB).trim_end_matches('/');
        Source::Hub(format!("{hub}/{REPOSITORY}/resolve"))
    }

    /// The file's bytes from `offset` on.
    pub(super) fn open(&self, env: &Env, name: &str, offset: u64) -> Result<Box<dyn Read>> {
        match self {
            Source::Hub(address) => {
                let addresses =
                    [COMMIT, "main"].map(|revision| format!("{address}/{revision}/{name}"));
                Ok(Box::new(Download {
                    agent: agent(env, address)?,
                    addresses,
                    offset,
                    body: None,
                }))
            }
            Source::Folder(folder) => {
                let path = folder.join(name);
                ensure!(path.metadata()?.is_file(), "it is not a plain file");
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(offset))?;
                Ok(Box::new(file))
            }
        }
    }

    pub(super) fn problem(&self, env: &Env, name: &str, verb: &str) -> Problem {
        let folder = format!("a folder with model.safetensors and vocab.txt of {REPOSITORY}");
        let (file, hint) = match self {
            Source::Hub(at) => {
                (format!("{}/{COMMIT}/{name}", without_password(at)), "try again, or pass --from")
            }
            Source::Folder(path) => (env.show(&path.join(name)), "name"),
        };
        Problem::new(format!("{verb} {file}"), format!("{hint} {folder}"))
    }
}

/// A file that is asked for again, from where it broke off.
struct Download {
    agent: ureq::Agent,
    /// At the pinned commit, and on the main branch, which is all that some mirrors have.
    addresses: [String; 2],
    offset: u64,
    body: Option<BodyReader<'static>>,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut pauses = PAUSES.into_iter();
        loop {
            match (self.read_once(buffer), pauses.next()) {
                (Err(error), Some(pause)) if may_pass(&error) => std::thread::sleep(pause),
                (outcome, _) => return outcome.map_err(ureq::Error::into_io),
            }
        }
    }
}

impl Download {
    fn read_once(&mut self, buffer: &mut [u8]) -> Result<usize, ureq::Error> {
        let mut body = match self.body.take() {
            Some(body) => body,
            None => self.ask_for_the_rest()?,
        };
        let read = body.read(buffer)?;
        (self.body, self.offset) = (Some(body), self.offset + read as u64);
        Ok(read)
    }

    fn ask_for_the_rest(&self) -> Result<BodyReader<'static>, ureq::Error> {
        let range = format!("bytes={}-", self.offset);
        let ask = |address| self.agent.get(address).header("Range", &range).call();
        let [pinned, on_main] = &self.addresses;
        let response = match ask(pinned) {
            Err(ureq::Error::StatusCode(403 | 404)) => ask(on_main),
            response => response,
        }?;
        let known = if response.status() == StatusCode::PARTIAL_CONTENT { 0 } else { self.offset };
        let mut body = response.into_body().into_reader();
        io::copy(&mut body.by_ref().take(known), &mut io::sink())?;
        Ok(body)
    }
}

fn may_pass(error: &ureq::Error) -> bool {
    use ureq::Error::{ConnectionFailed, HostNotFound, Io, StatusCode, Timeout};
    matches!(
        error,
        StatusCode(408 | 429 | 500..) | Io(_) | Timeout(_) | HostNotFound | ConnectionFailed
    )
}

/// It trusts the system's certificates.
#[allow(deprecated, reason = "ring builds in seconds, and a public, pinned file needs no more")]
fn agent(env: &Env, address: &str) -> Result<ureq::Agent> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("mnemo/", env!("CARGO_PKG_VERSION")))
        .proxy(proxy(env, address).context(Problem::new(
            "the proxy's address is not valid",
            "correct HTTPS_PROXY or HTTP_PROXY",
        ))?)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(READ_TIMEOUT));
    Ok(config.build().into())
}

/// The scheme's own variable goes first, as in curl. Left to itself, ureq prefers `ALL_PROXY`.
fn proxy(env: &Env, address: &str) -> Result<Option<Proxy>, ureq::Error> {
    let var = |name: &str| env.var(name).or(env.var(&name.to_uppercase()));
    let name = if address.starts_with("http:") { "http_proxy" } else { "https_proxy" };
    let Some(named) = var(name).map(Proxy::new).transpose()? else {
        return Ok(Proxy::try_from_env());
    };
    let mut proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    if let Some(user) = named.username() {
        proxy = proxy.username(user).password(named.password().unwrap_or_default());
    }
    let exempt = var("no_proxy").unwrap_or_default().split(',').map(str::trim);
    exempt.fold(proxy, |proxy, host| proxy.no_proxy(host)).build().map(Some)
}

fn without_password(address: &str) -> String {
    match (address.split_once("://"), address.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => address.into(),
    }
}
