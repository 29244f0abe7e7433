//! The clock and the randomness that templates see.

use std::sync::{Arc, Mutex, OnceLock};

use chacha20::ChaCha20Rng;
use chacha20::rand_core::SeedableRng;
use foldhash::HashMap;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::template::{Error, Result};
use crate::util::lock;

type MadeKeys = Arc<Mutex<HashMap<[u8; 32], String>>>;

/// Both are taken from the system on first use. Renders that share them draw the same values at the same places.
#[derive(Clone, Default)]
pub(crate) struct Entropy {
    seed: Arc<OnceLock<Option<[u8; 32]>>>,
    now: Arc<OnceLock<Timestamp>>,
    /// Keys come straight from the system's generator, so they are kept for the next render that draws them.
    made: MadeKeys,
    /// Sets apart the draws of renders that share the seed.
    purpose: String,
}

impl Entropy {
    pub(crate) fn for_purpose(&self, purpose: String) -> Self {
        Self { purpose, ..self.clone() }
    }
}

pub(crate) struct Draws {
    entropy: Entropy,
    file: String,
    /// How often each function has drawn in this file.
    counts: HashMap<&'static str, u64>,
}

impl Draws {
    pub(super) fn new(entropy: &Entropy) -> Self {
        Self { entropy: entropy.clone(), file: String::new(), counts: HashMap::default() }
    }

    pub(super) fn enter(&mut self, file: &str) {
        file.clone_into(&mut self.file);
        self.counts.clear();
    }

    pub(super) fn now(&self) -> Timestamp {
        *self.entropy.now.get_or_init(Timestamp::now)
    }

    /// The next draw. One that is added to another file, or for another function, does not shift it.
    pub(super) fn next(&mut self, function: &'static str) -> Result<Draw> {
        let Draws { entropy, file, counts } = self;
        let seed = entropy.seed.get_or_init(|| {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed).ok().map(|()| seed)
        });
        let seed = seed.ok_or_else(|| Error::failed("the system gives no random numbers"))?;
        let count = counts.entry(function).and_modify(|count| *count += 1).or_default();
        let place = format!("{}\0{file}\0{function}\0{count}", entropy.purpose);
        Ok(Draw { seed: mixed(seed, &place), made: entropy.made.clone() })
    }
}

pub(crate) struct Draw {
    seed: [u8; 32],
    made: MadeKeys,
}

impl Draw {
    pub(super) fn generator(&self) -> ChaCha20Rng {
        ChaCha20Rng::from_seed(self.seed)
    }

    /// What `make` first gave for this draw and these terms.
    pub(crate) fn once(&self, terms: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
        let key = mixed(self.seed, terms);
        if let Some(known) = lock(&self.made).get(&key) {
            return Ok(known.clone());
        }
        let made = make()?;
        Ok(lock(&self.made).entry(key).or_insert(made).clone())
    }
}

fn mixed(seed: [u8; 32], text: &str) -> [u8; 32] {
    Sha256::new().chain_update(seed).chain_update(text).finalize().into()
}
