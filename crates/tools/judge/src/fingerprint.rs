//! Digests, by which saved results are matched to their suite and their submission.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

#[derive(Default)]
pub(crate) struct Fingerprint(Sha256);

impl Fingerprint {
    pub(crate) fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    pub(crate) fn add_all(&mut self, mut part: impl Read) -> io::Result<&mut Self> {
        let length = io::copy(&mut part, &mut self.0)?;
        Ok(self.add(length.to_le_bytes()))
    }

    pub(crate) fn finish(&mut self) -> String {
        format!("{:.32x}", self.0.finalize_reset())
    }
}
