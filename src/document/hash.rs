//! Ids and digests as bytes, and their hex form.

use std::fmt;

use sha2::{Digest as _, Sha256};

/// The first 128 bits of a SHA-256.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub [u8; 16]);

/// A whole SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest(pub [Id; 2]);

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// Four bytes as eight hex digits, without a branch or a table.
#[inline(always)]
fn to_hex(bytes: [u8; 4]) -> [u8; 8] {
    let word = u64::from(u32::from_le_bytes(bytes));
    let word = (word | word << 16) & 0x0000_FFFF_0000_FFFF;
    let word = (word | word << 8) & 0x00FF_00FF_00FF_00FF;
    let nibbles = (word >> 4 | word << 8) & (ONES * 0x0F);
    let letters = (nibbles + ONES * 6) >> 4 & ONES;
    (nibbles + ONES * b'0' as u64 + letters * 39).to_le_bytes()
}

/// The inverse of `to_hex`, and some other value for anything that is not lower-case hex.
#[inline(always)]
fn from_hex(digits: [u8; 8]) -> [u8; 4] {
    let word = u64::from_le_bytes(digits);
    let nibbles = ((word & (ONES * 0x0F)) + (word >> 6 & ONES) * 9) & (ONES * 0x0F);
    let word = (nibbles << 4 | nibbles >> 8) & 0x00FF_00FF_00FF_00FF;
    let word = (word | word >> 8) & 0x0000_FFFF_0000_FFFF;
    ((word | word >> 16) as u32).to_le_bytes()
}

impl Id {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Digest::of(bytes).0[0]
    }

    #[inline]
    pub(crate) fn from_hex(digits: &[u8; 32]) -> Option<Self> {
        let mut id = Self::default();
        for (bytes, digits) in id.0.as_chunks_mut().0.iter_mut().zip(digits.as_chunks().0) {
            *bytes = from_hex(*digits);
        }
        (id.hex() == *digits).then_some(id)
    }

    #[inline]
    pub(crate) fn hex(self) -> [u8; 32] {
        let mut digits = [0; 32];
        for (digits, bytes) in digits.as_chunks_mut().0.iter_mut().zip(self.0.as_chunks().0) {
            *digits = to_hex(*bytes);
        }
        digits
    }

    /// Appends the id as a JSON string.
    #[inline]
    pub(crate) fn write(self, out: &mut Vec<u8>) {
        let mut quoted = [b'"'; 34];
        quoted[1..33].copy_from_slice(&self.hex());
        out.extend_from_slice(&quoted);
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
        self.0.iter().for_each(|half| out.extend_from_slice(&half.hex()));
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
        out.write_str(&String::from_utf8_lossy(&self.hex()))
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
