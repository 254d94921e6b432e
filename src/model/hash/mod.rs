//! Ids and digests as bytes, and their hex form.
//!
//! Code by hand must save 5% of a whole `validate` run over a library's call. Hex loops save 0.5% over
//! `const_hex`, so there are none. Hashing in `batch` saves about 30% on a processor without SHA instructions.
//! With them, its padding in place saves 4.6%, and AVX-512 two fifths of the hashing.

mod batch;
mod lanes;

use std::fmt;

use sha2::{Digest as _, Sha256};

pub(crate) use self::batch::IdBatch;

/// What names an object in every document: the first 128 bits of a SHA-256. It displays as 32 hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub(crate) [u8; 16]);

/// A whole SHA-256. It displays as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub(crate) [Id; 2]);

impl Id {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Digest::of(bytes).0[0]
    }

    /// The format allows only lower case.
    #[inline(always)]
    pub(crate) fn from_hex(digits: &[u8; 32]) -> Option<Self> {
        let mut id = Self::default();
        const_hex::decode_to_slice(digits, &mut id.0).ok()?;
        // Unlike `any`, a fold has no branch, so it compiles to a few vector instructions.
        let has_upper_case = digits.iter().fold(false, |found, digit| found | digit.is_ascii_uppercase());
        if has_upper_case { None } else { Some(id) }
    }

    #[inline(always)]
    pub(crate) fn hex(self) -> [u8; 32] {
        let mut digits = [0; 32];
        const_hex::encode_to_slice(self.0, &mut digits).expect("there are two digits for each byte");
        digits
    }

    /// Appends the id as a JSON string.
    #[inline(always)]
    pub(crate) fn write(self, out: &mut Vec<u8>) {
        out.push(b'"');
        out.extend_from_slice(&self.hex());
        out.push(b'"');
    }
}

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let hash: [u8; 32] = Sha256::digest(bytes).into();
        let halves = hash.as_chunks().0;
        Self([Id(halves[0]), Id(halves[1])])
    }

    /// Appends the digest as a JSON string.
    pub(crate) fn write(self, out: &mut Vec<u8>) {
        out.push(b'"');
        for half in &self.0 {
            out.extend_from_slice(&half.hex());
        }
        out.push(b'"');
    }
}

impl std::hash::Hash for Id {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from_ne_bytes(self.0));
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(str::from_utf8(&self.hex()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.0[0], self.0[1])
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_in_every_place_reads_as_the_standard_library_reads_it() {
        for place in 0..32 {
            for byte in 0..=u8::MAX {
                let mut digits = *b"0123456789abcdeffedcba9876543210";
                digits[place] = byte;
                let expected = matches!(byte, b'0'..=b'9' | b'a'..=b'f').then(|| {
                    u128::from_str_radix(str::from_utf8(&digits).unwrap(), 16).unwrap().to_be_bytes()
                });
                assert_eq!(Id::from_hex(&digits).map(|id| id.0), expected);
            }
        }
    }

    #[test]
    fn digest_of_abc_is_the_one_in_fips_180() {
        assert_eq!(
            Digest::of(b"abc").to_string(),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        );
    }
}
