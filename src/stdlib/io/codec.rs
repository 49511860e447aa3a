//! Encodings: between the characters of strings and the bytes of files and of the system's names.
//!
//! A byte of a name that is not in the encoding becomes a code from U+DC80 to U+DCFF, which no text has, and which is
//! written as that byte again.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;

use crate::encoding::{self, Converter, Stop};
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::print::brief;
use crate::runtime::{Elements, Mutator, Result, Text, TextBuffer, Value, Vector};

/// How iconv names a `u32` code.
const CODES: &str = if cfg!(target_endian = "little") { "UCS-4LE" } else { "UCS-4BE" };

enum Scheme {
    Utf8,
    Raw,
    Other(Box<Iconv>),
}

const ESCAPED_BYTES: std::ops::RangeInclusive<u32> = 0xdc80..=0xdcff;

struct Iconv {
    encoder: Converter,
    decoder: Converter,
    /// What the encoder puts before its first character, such as a byte-order mark.
    mark: Vec<u8>,
    /// Whether the text has its mark, and whether the encoder is about to give it.
    is_marked: bool,
    is_fresh: bool,
    /// The first bytes of the text, which tell their order.
    head: Vec<u8>,
}

impl Iconv {
    fn new(name: &str) -> Option<Self> {
        let (mut probe, mut first, mut second) = (Converter::new(CODES, name)?, Vec::new(), Vec::new());
        let letter = u32::from('a').to_ne_bytes();
        let _ = probe.convert(&letter, &mut first).and_then(|()| probe.convert(&letter, &mut second));
        let mark = first.strip_suffix(&*second).unwrap_or_default().into();
        let (encoder, decoder) = (Converter::new(CODES, name)?, Converter::new(name, CODES)?);
        Some(Self { encoder, decoder, mark, is_marked: false, is_fresh: true, head: Vec::new() })
    }

    fn is_reversed(&self, head: &[u8]) -> bool {
        !self.mark.is_empty() && head.iter().take(self.mark.len()).eq(self.mark.iter().rev())
    }

    /// The error is the index of a character that the encoding lacks.
    fn encode(&mut self, codes: &[u32], out: &mut Vec<u8>) -> std::result::Result<(), usize> {
        let start = out.len();
        let result = self.encoder.convert(bytemuck::cast_slice(codes), out).map_err(|error| error.offset / 4);
        if out.len() > start || !codes.is_empty() && result.is_ok() {
            if std::mem::take(&mut self.is_fresh) && self.is_marked && out[start..].starts_with(&self.mark) {
                out.drain(start..start + self.mark.len());
            }
            self.is_marked = true;
        }
        if self.is_reversed(&self.head) {
            out[start..].chunks_mut(self.mark.len()).for_each(<[u8]>::reverse);
        }
        result
    }

    /// Tells a decoder that has been reset the order of the bytes.
    fn prime(&mut self) {
        if let Some(mark) = self.head.get(..self.mark.len()).filter(|it| *it == self.mark || self.is_reversed(it)) {
            let _ = self.decoder.convert(mark, &mut Vec::new());
        }
    }
}

fn push_codes(codes: &[u8], out: &mut TextBuffer) {
    codes.as_chunks().0.iter().for_each(|&code| out.push(u32::from_ne_bytes(code)));
}

pub struct Codec {
    pub name: String,
    scheme: Scheme,
}

impl Default for Codec {
    fn default() -> Self {
        Self { name: "UTF-8".into(), scheme: Scheme::Utf8 }
    }
}

impl Codec {
    /// `None` for an unknown encoding.
    pub fn new(name: &str) -> Option<Self> {
        let scheme = match name {
            _ if encoding::is_utf8(name) => Scheme::Utf8,
            _ if encoding::is_raw(name) => Scheme::Raw,
            _ => Scheme::Other(Iconv::new(name)?.into()),
        };
        Some(Self { name: name.into(), scheme })
    }

    /// Whether each ASCII byte always stands for itself.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !matches!(self.scheme, Scheme::Other(_))
    }

    /// Whether these bytes and the characters with their codes stand for each other.
    #[inline]
    pub fn passes(&self, bytes: &[u8]) -> bool {
        match self.scheme {
            Scheme::Utf8 => bytes.is_ascii(),
            Scheme::Raw => true,
            Scheme::Other(_) => false,
        }
    }

    /// Whether a file that starts with `head` has this encoding's byte-order mark.
    pub fn is_mark(&self, head: &[u8]) -> bool {
        matches!(&self.scheme, Scheme::Other(it) if head.starts_with(&it.mark) || it.is_reversed(head))
    }

    /// Forgets its state: for the start of a text, or for the middle of one that starts with `head`.
    pub fn restart(&mut self, head: Option<&[u8]>) {
        if let (Scheme::Other(iconv), Some(fresh)) = (&mut self.scheme, Iconv::new(&self.name)) {
            **iconv = Iconv { is_marked: head.is_some(), head: head.unwrap_or_default().into(), ..fresh };
            iconv.prime();
        }
    }

    /// The error is the first character that the encoding lacks.
    pub fn encode(&mut self, text: Elements, out: &mut Vec<u8>) -> std::result::Result<(), u32> {
        let mut codes = text.iter().map(|character| character.bits() as u32);
        let escaped = |code: u32| ESCAPED_BYTES.contains(&code).then_some(code as u8).ok_or(code);
        match &mut self.scheme {
            Scheme::Utf8 => codes.try_for_each(|code| {
                match char::from_u32(code) {
                    Some(ascii @ ..'\u{80}') => out.push(ascii as u8),
                    Some(other) => out.extend_from_slice(other.encode_utf8(&mut [0; 4]).as_bytes()),
                    None => out.push(escaped(code)?),
                }
                Ok(())
            }),
            Scheme::Raw => codes.try_for_each(|code| u8::try_from(code).or(escaped(code)).map(|byte| out.push(byte))),
            Scheme::Other(iconv) => {
                let (codes, was_marked) = (codes.collect::<Vec<_>>(), iconv.is_marked);
                let mut rest = &codes[..];
                while let Err(index) = iconv.encode(rest, out) {
                    let byte = escaped(rest[index]).ok().filter(|_| encoding::extends_ascii(&self.name) == Some(true));
                    let Some(byte) = byte else {
                        // What it has given is not written, so a mark must come again.
                        if !was_marked {
                            self.restart(None);
                        }
                        return Err(rest[index]);
                    };
                    out.push(byte);
                    rest = &rest[index + 1..];
                }
                Ok(())
            }
        }
    }

    /// The bytes that end a text in an encoding with shift states. More text may follow them.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        if let Scheme::Other(iconv) = &mut self.scheme
            && !std::mem::replace(&mut iconv.is_fresh, true)
        {
            iconv.encoder.finish(out);
        }
    }

    /// The character that a decoder has held back to see what follows it.
    pub fn finish_decoding(&mut self, out: &mut TextBuffer) {
        if let Scheme::Other(iconv) = &mut self.scheme {
            let mut codes = Vec::new();
            iconv.decoder.finish(&mut codes);
            push_codes(&codes, out);
            iconv.prime();
        }
    }

    /// Adds the characters of `bytes` as far as they are whole and valid. The error tells how many bytes those took.
    pub fn decode(&mut self, bytes: &[u8], out: &mut TextBuffer) -> std::result::Result<(), (Stop, usize)> {
        match &mut self.scheme {
            Scheme::Raw => out.tail().extend_from_slice(bytes),
            Scheme::Utf8 => match str::from_utf8(bytes) {
                Ok(text) => out.push_str(text),
                Err(error) => {
                    out.push_str(str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default());
                    return Err((error.error_len().map_or(Stop::Incomplete, |_| Stop::Invalid), error.valid_up_to()));
                }
            },
            Scheme::Other(iconv) => {
                if iconv.head.is_empty() && bytes.len() >= iconv.mark.len() {
                    iconv.head = bytes[..iconv.mark.len()].into();
                }
                let mut codes = Vec::new();
                let result = iconv.decoder.convert(bytes, &mut codes);
                push_codes(&codes, out);
                result.map_err(|error| (error.stop, error.offset))?;
            }
        }
        Ok(())
    }

    /// Like [`Self::encode`], but throws `invencoding`.
    pub fn encode_or_throw<'gc>(
        &mut self,
        vm: &mut Mutator<'gc>,
        text: Elements<'_, 'gc>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        self.encode(text, out).map_err(|code| {
            vm.refuse(Class::Invencoding, &format!("the encoding {} does not have", self.name), Value::char(code))
        })
    }
}

/// The name of the encoding for files opened from now on, and for the system's names.
pub struct CurrentEncoding(pub String);

impl Default for CurrentEncoding {
    fn default() -> Self {
        let chosen = std::env::var("DINO_ENCODING").ok().filter(|name| encoding::extends_ascii(name) == Some(true));
        Self(chosen.unwrap_or_else(|| Codec::default().name))
    }
}

pub fn current_codec(vm: &mut Mutator) -> Codec {
    Codec::new(&vm.state::<CurrentEncoding>().0).unwrap_or_default()
}

/// An immutable string for a name that the system gave, which stands for the same bytes when it is given back.
pub fn from_system<'gc>(vm: &mut Mutator<'gc>, mut bytes: &[u8]) -> Result<Vector<'gc>> {
    if bytes.is_ascii() {
        return Ok(vm.new_latin1(bytes)?.frozen());
    }
    let (mut codec, mut name) = (current_codec(vm), TextBuffer::default());
    while let Err((_, valid)) = codec.decode(bytes, &mut name) {
        codec.finish_decoding(&mut name);
        name.push(if bytes[valid].is_ascii() { 0 } else { 0xdc00 } | u32::from(bytes[valid]));
        bytes = &bytes[valid + 1..];
    }
    codec.finish_decoding(&mut name);
    Ok(name.to_text(vm)?.frozen())
}

/// A parameter that the system will read: a path, a command or a mode.
pub struct SystemText<'gc> {
    bytes: CString,
    text: Text<'gc>,
}

impl<'gc> SystemText<'gc> {
    pub fn new(vm: &mut Mutator<'gc>, text: Text<'gc>) -> Result<Self> {
        let (mut codec, mut bytes) = (current_codec(vm), Vec::new());
        codec.encode_or_throw(vm, text.elements(), &mut bytes)?;
        codec.finish(&mut bytes);
        let refuse = |_| vm.refuse(Class::Einval, "the system cannot take the NUL character in", text.into());
        Ok(Self { bytes: CString::new(bytes).map_err(refuse)?, text })
    }

    pub fn c_str(&self) -> &CStr {
        &self.bytes
    }

    pub fn os_str(&self) -> &OsStr {
        OsStr::from_bytes(self.bytes.as_bytes())
    }

    /// For a message. A path is shown whole, unless it is too long to be one.
    pub fn quoted(&self, vm: &mut Mutator<'gc>) -> String {
        if self.text.len() > 1024 { brief(vm, self.text.into()) } else { format!("{:?}", self.text.utf8()) }
    }
}

impl<'gc> Parameter<'gc> for SystemText<'gc> {
    const WANTED: &'static str = Text::WANTED;

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        vm.to_text(value)?.map(|text| Self::new(vm, text)).transpose()
    }
}
