//! Where the model comes from. This is mnemo's only use of the network.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use ureq::tls::{RootCerts, TlsConfig};

use crate::base::env::Env;
use crate::base::problem::Problem;

const HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The longest wait for a connection, or for the next bytes.
const TIMEOUT: Duration = Duration::from_secs(120);

pub enum Source {
    /// The address under which the files lie.
    Hub(String),
    Folder(PathBuf),
}

impl Source {
    /// Hugging Face, or the mirror that its own clients would use.
    pub fn hub(env: &Env) -> Source {
        let hub = env.var("HF_ENDPOINT").unwrap_or(HUB).trim_end_matches('/');
        Source::Hub(format!("{hub}/{REPOSITORY}/resolve/main"))
    }

    pub(super) fn open(&self, name: &str) -> Result<Box<dyn Read>> {
        match self {
            Source::Hub(address) => {
                let response = agent().get(format!("{address}/{name}")).call()?;
                Ok(Box::new(response.into_body().into_reader()))
            }
            Source::Folder(folder) => {
                let path = folder.join(name);
                ensure!(path.metadata()?.is_file(), "it is not a plain file");
                Ok(Box::new(File::open(path)?))
            }
        }
    }

    pub(super) fn problem(&self, env: &Env, name: &str, verb: &str) -> Problem {
        let folder = format!("a folder with model.safetensors and vocab.txt of {REPOSITORY}");
        let (file, hint) = match self {
            Source::Hub(at) => {
                (format!("{}/{name}", without_password(at)), "try again, or pass --from")
            }
            Source::Folder(path) => (env.show(&path.join(name)), "name"),
        };
        Problem::new(format!("{verb} {file}"), format!("{hint} {folder}"))
    }
}

/// It trusts the system's certificates, and takes a proxy from the usual variables.
#[allow(deprecated, reason = "ring builds in seconds, and a public, pinned file needs no more")]
fn agent() -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("mnemo/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(TIMEOUT))
        .timeout_per_read(Some(TIMEOUT));
    config.build().into()
}

fn without_password(address: &str) -> String {
    match (address.split_once("://"), address.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => address.into(),
    }
}
