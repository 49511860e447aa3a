//! The space `binary`: bytes as text, and their checksums.

pub mod pack;

use std::cell::RefCell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig, general_purpose};
use sha2::{Digest, Sha256};

use super::bytes::Bytes;
use super::search::malformed;
use super::state_of;
use crate::runtime::{Mutator, Opaque, Result, Text};

/// The characters of `text` but its white space, each with its index. One that is not ASCII becomes a `?`.
fn without_spaces(text: &Text) -> impl Iterator<Item = (usize, u8)> {
    let ascii = text.codes().map(|code| u8::try_from(code).ok().filter(u8::is_ascii).unwrap_or(b'?'));
    ascii.enumerate().filter(|character| !character.1.is_ascii_whitespace())
}

fn bytes_of_base64<'gc>(vm: &mut Mutator<'gc>, text: Text<'gc>) -> Result<Vec<u8>> {
    use base64::DecodeError::*;
    let standard = |digit| match digit {
        b'-' => b'+',
        b'_' => b'/',
        _ => digit,
    };
    let digits: Vec<u8> = without_spaces(&text).map(|digit| standard(digit.1)).collect();
    let settings = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&base64::alphabet::STANDARD, settings).decode(&digits).map_err(|error| {
        let (offset, fault) = match error {
            InvalidByte(offset, _) => (offset, "this is not a digit of base 64"),
            _ => (digits.len(), "the last group of digits is not whole"),
        };
        let index = without_spaces(&text).nth(offset).map_or(text.len(), |digit| digit.0);
        malformed(vm, "base 64", text.elements(), index, fault)
    })
}

crate::builtins! { Binary;
    /// Two hexadecimal digits, in lower case, for each of `bytes`.
    #[addition]
    fn hex(vm, bytes: Bytes) -> Text {
        let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| b"0123456789abcdef"[half as usize]);
        vm.new_latin1(&digits.collect::<Vec<_>>())
    }

    /// The bytes that pairs of hexadecimal digits spell. White space is skipped.
    #[addition]
    fn from_hex(vm, string: Text) -> Text {
        let (mut bytes, mut high) = (Vec::new(), None);
        for (index, character) in without_spaces(&string) {
            let Some(digit) = char::from(character).to_digit(16) else {
                return Err(malformed(vm, "hexadecimal", string.elements(), index, "this is not a digit"));
            };
            match high.take() {
                Some(high) => bytes.push((high << 4 | digit) as u8),
                None => high = Some(digit),
            }
        }
        if high.is_some() {
            return Err(malformed(vm, "hexadecimal", string.elements(), string.len(), "the last byte has only one digit"));
        }
        vm.new_latin1(&bytes)
    }

    /// `bytes` in base 64, on one line; with `for_urls`, in the alphabet for URLs and without padding.
    #[addition]
    fn base64(vm, bytes: Bytes, for_urls: bool = false) -> Text {
        let engine = if for_urls { general_purpose::URL_SAFE_NO_PAD } else { general_purpose::STANDARD };
        vm.new_string(&engine.encode(&*bytes))
    }

    /// The bytes that `string` spells in either alphabet of base 64. White space is skipped, and padding is optional.
    #[addition]
    fn from_base64(vm, string: Text) -> Text {
        let bytes = bytes_of_base64(vm, string)?;
        vm.new_latin1(&bytes)
    }

    /// The checksum of gzip and PNG, as an int. It goes on from `earlier`, the checksum of the bytes before these.
    #[addition, frugal]
    fn crc32(_vm, bytes: Bytes, earlier: i64 = 0) -> i64 {
        let mut hasher = crc32fast::Hasher::new_with_initial(earlier as u32);
        hasher.update(&bytes);
        Ok(hasher.finalize().into())
    }

    /// The SHA-256 digest of `bytes`, as 32 bytes.
    #[addition, frugal]
    fn sha256(vm, bytes: Bytes) -> Text { vm.new_latin1(&Sha256::digest(&*bytes)) }
}

pub mod hidden {
    use super::*;

    crate::builtins! { Hidden;
        /// The state of a digest of nothing yet.
        fn sha256_start(vm) -> Opaque { Ok(vm.new_opaque(RefCell::new(Sha256::new()), size_of::<Sha256>())) }

        /// Takes in the next bytes.
        #[frugal]
        fn sha256_add(vm, state: Opaque, bytes: Bytes) -> () {
            state_of::<Sha256>(vm, &state)?.update(&*bytes);
            Ok(())
        }

        /// The digest so far.
        fn sha256_digest(vm, state: Opaque) -> Text {
            let digest = state_of::<Sha256>(vm, &state)?.clone().finalize();
            vm.new_latin1(&digest)
        }
    }
}
