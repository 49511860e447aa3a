//! Bytes are strings with one character for each byte. This converts between them and text.

use std::fmt::Display;

use super::io::codec::{Codec, current_codec};
use crate::encoding::Stop;
use crate::prelude::Class;
use crate::runtime::builtin::{Parameter, Strict};
use crate::runtime::{Elements, Mutator, Result, Text, TextBuffer, Value};

/// A parameter that is a string of characters below 256.
#[derive(Clone, Copy)]
pub struct Bytes<'gc>(Text<'gc>);

impl<'gc> std::ops::Deref for Bytes<'gc> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        if let Elements::Bytes(bytes) = self.0.elements() { bytes } else { &[] }
    }
}

impl<'gc> Parameter<'gc> for Bytes<'gc> {
    const WANTED: &'static str = "a string of bytes";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let Some(Strict::<Text>(text)) = Parameter::convert(vm, value)? else { return Ok(None) };
        let Elements::Chars(codes) = text.elements() else { return Ok(Some(Self(text))) };
        match codes.iter().position(|&code| code > 0xff) {
            None => vm.new_string_of_codes(codes).map(|narrow| Some(Self(narrow))),
            Some(index) => {
                let message =
                    format!("`text.encode` makes bytes of text; a byte is below 256, unlike element {index},");
                Err(vm.refuse(Class::Parvalue, &message, Value::char(codes[index])))
            }
        }
    }
}

/// A parameter that names an encoding.
pub struct Encoding(pub Codec);

impl<'gc> Parameter<'gc> for Encoding {
    const WANTED: &'static str = "the name of an encoding";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let Some(name) = vm.to_text(value)? else { return Ok(None) };
        let codec =
            Codec::new(&name.utf8()).ok_or_else(|| vm.refuse(Class::Parvalue, "no encoding is named by", value))?;
        Ok(Some(Self(codec)))
    }
}

pub fn or_current(vm: &mut Mutator, encoding: Option<Encoding>) -> Codec {
    encoding.map_or_else(|| current_codec(vm), |encoding| encoding.0)
}

/// Throws `enomem` unless the program may hold so many more bytes.
pub fn check_room(vm: &mut Mutator, bytes: usize) -> Result<()> {
    if vm.can_afford(bytes.saturating_mul(2)) { Ok(()) } else { Err(vm.no_memory(format_args!("{bytes} bytes"))) }
}

/// The whole of `text`, which ends in the encoding's initial state.
pub fn encoded<'gc>(vm: &mut Mutator<'gc>, codec: &mut Codec, text: Text<'gc>) -> Result<Vec<u8>> {
    check_room(vm, text.len() * 2)?;
    match text.elements() {
        Elements::Bytes(bytes) if codec.passes(bytes) => Ok(bytes.to_vec()),
        characters => {
            let mut bytes = Vec::new();
            codec.encode_or_throw(vm, characters, &mut bytes)?;
            codec.finish(&mut bytes);
            Ok(bytes)
        }
    }
}

/// The text of `bytes`, which start at offset `start` of `source`. Throws `invencoding`.
pub fn decoded<'gc>(
    vm: &mut Mutator<'gc>,
    codec: &mut Codec,
    bytes: &[u8],
    source: impl Display,
    start: usize,
) -> Result<Text<'gc>> {
    if codec.passes(bytes) {
        return vm.new_latin1(bytes);
    }
    let mut text = TextBuffer::default();
    text.check_room(vm, bytes.len())?;
    let Err((stop, offset)) = codec.decode(bytes, &mut text) else {
        codec.finish_decoding(&mut text);
        return text.to_text(vm);
    };
    let (encoding, place) = (&codec.name, start + offset);
    let fault = match (stop, bytes.get(offset)) {
        (Stop::Invalid, Some(byte)) => format!("it has the byte {byte:#04x} at offset {place}"),
        _ => format!("it ends in the middle of the character at offset {place}"),
    };
    Err(vm.raise(Class::Invencoding, format_args!("{source} is not in the encoding {encoding}: {fault}")))
}

crate::builtins! { Text;
    /// The bytes of `string` in an encoding, by default UTF-8.
    #[addition]
    fn encode(vm, string: Text, encoding: Option<Encoding>) -> Text {
        let bytes = encoded(vm, &mut encoding.map(|encoding| encoding.0).unwrap_or_default(), string)?;
        vm.new_latin1(&bytes)
    }

    /// The string that `bytes` spell in an encoding, by default UTF-8.
    #[addition]
    fn decode(vm, bytes: Bytes, encoding: Option<Encoding>) -> Text {
        decoded(vm, &mut encoding.map(|encoding| encoding.0).unwrap_or_default(), &bytes, "the string", 0)
    }
}
