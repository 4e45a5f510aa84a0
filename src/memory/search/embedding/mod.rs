//! The optional model that turns a text into a vector, so that texts can be compared by meaning.

mod download;
mod files;
mod network;
mod tokens;
mod vector;
mod weights;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::base::env::Env;
use crate::base::fs;
use crate::memory::store::background::time_left;
pub use download::Source;
pub use files::{BYTES, folder, install, is_there, last_late, remove, verify};
use files::{VOCABULARY, WEIGHTS};
use tokens::Vocabulary;
pub use vector::Vector;
use weights::Weights;

pub const NAME: &str = "all-MiniLM-L6-v2";
/// Names the vectors in the store. Whatever changes a text's vector must change this too.
pub const MODEL_KEY: &str = "minilm-l6-v2/2";

/// How much is read of a text or a sentence, and of a whole query. Time grows with the tokens.
const TEXT_TOKENS: usize = 128;
const QUERY_TOKENS: usize = 256;
/// How many texts share one reading of the weights.
const TEXTS_A_RUN: usize = 2;

pub struct Embedder {
    weights: PathBuf,
    vocabulary: String,
}

impl Embedder {
    /// `None` if it is not installed, and an error if it is damaged.
    pub fn open(env: &Env) -> Result<Option<Embedder>> {
        if !is_there(env) {
            return Ok(None);
        }
        let path = VOCABULARY.trusted_path(env)?;
        let vocabulary = fs::read(&path, fs::MB)?.context("the model's vocabulary is gone")?;
        let vocabulary = String::from_utf8(vocabulary)?;
        Ok(Some(Embedder { weights: WEIGHTS.trusted_path(env)?, vocabulary }))
    }

    /// A vector for each text, on all cores.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vector>> {
        let vocabulary = Vocabulary::new(&self.vocabulary);
        let texts: Vec<_> = texts.iter().map(|text| vocabulary.tokens(text, TEXT_TOKENS)).collect();
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let means = self.run(texts.par_chunks(TEXTS_A_RUN), cores)?;
        Ok(means.iter().map(|mean| Vector::new(mean)).collect())
    }

    /// A vector for each of the first sentences, and if there are several, one for all together.
    fn embed_query(&self, sentences: &[String]) -> Result<Vec<Vector>> {
        let vocabulary = Vocabulary::new(&self.vocabulary);
        let (mut texts, mut tokens) = (Vec::new(), 0);
        for sentence in sentences {
            let text = vocabulary.tokens(sentence, TEXT_TOKENS);
            tokens += text.len();
            if tokens > QUERY_TOKENS {
                break;
            }
            texts.push(text);
        }
        let mut means = self.run(texts.par_chunks(texts.len().max(1)), 1)?;
        if means.len() > 1 {
            let mut whole = vec![0.0; network::WIDTH];
            for (mean, text) in means.iter().zip(&texts) {
                for (sum, number) in whole.iter_mut().zip(mean) {
                    *sum += number * text.len() as f32;
                }
            }
            means.push(whole);
        }
        Ok(means.iter().map(|mean| Vector::new(mean)).collect())
    }

    fn run(&self, runs: rayon::slice::Chunks<Vec<u32>>, threads: usize) -> Result<Vec<Vec<f32>>> {
        // The kernels would otherwise start a thread for every core, however little there is to do.
        let threads = threads.min(runs.len()).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let run = |texts| network::run(&mut Weights::open(&self.weights)?, texts);
        let means: Result<Vec<_>> = pool.install(|| runs.map(run).collect());
        Ok(means?.concat())
    }
}

/// The vectors of a query's sentences. There are none if the model is missing, damaged or late.
pub fn of_query<'a>(
    env: &Env,
    sentences: impl Iterator<Item = &'a str>,
    deadline: Option<Instant>,
) -> Vec<Vector> {
    let sentences: Vec<String> =
        sentences.filter(|text| is_latin(text)).map(String::from).collect();
    if sentences.is_empty() || !is_there(env) {
        return Vec::new();
    }
    let (sender, receiver) = mpsc::channel();
    let owned = env.clone();
    let embed = move || Embedder::open(&owned).ok()??.embed_query(&sentences).ok();
    let is_staged = cfg!(debug_assertions) && env.var("MNEMO_TEST_FAULT") == Some("late-model");
    let deadline = if is_staged { Some(Instant::now()) } else { deadline };
    // A thread that is late is left behind, and ends with the process.
    let _ = std::thread::Builder::new().spawn(move || sender.send(embed()));
    let answer = receiver.recv_timeout(time_left(deadline));
    if matches!(answer, Err(RecvTimeoutError::Timeout)) {
        files::note_late(env);
    }
    answer.ok().flatten().unwrap_or_default()
}

/// The model learnt English. To it, any two texts in one other script are alike.
fn is_latin(text: &str) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    letters().filter(char::is_ascii).count() * 2 > letters().count()
}
