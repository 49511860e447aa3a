//! Encodings: between the characters of strings and the bytes of files and of the system's names.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;

use crate::encoding::{self, Converter, Stop};
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::print::brief;
use crate::runtime::{Elements, Result, Text, TextBuffer, Value, Vector, Vm};

/// How iconv names a `u32` code.
const CODES: &str = if cfg!(target_endian = "little") { "UCS-4LE" } else { "UCS-4BE" };

enum Scheme {
    Utf8,
    Raw,
    Other { encoder: Converter, decoder: Converter },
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
            _ => Scheme::Other { encoder: Converter::new(CODES, name)?, decoder: Converter::new(name, CODES)? },
        };
        Some(Self { name: name.into(), scheme })
    }

    /// Whether each ASCII byte always stands for itself.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !matches!(self.scheme, Scheme::Other { .. })
    }

    /// Whether these bytes and the characters with their codes stand for each other.
    #[inline]
    pub fn passes(&self, bytes: &[u8]) -> bool {
        match self.scheme {
            Scheme::Utf8 => bytes.is_ascii(),
            Scheme::Raw => true,
            Scheme::Other { .. } => false,
        }
    }

    /// The error is the first character that the encoding lacks.
    pub fn encode(&mut self, text: Elements, out: &mut Vec<u8>) -> std::result::Result<(), u32> {
        let mut codes = text.iter().map(|character| character.bits as u32);
        match &mut self.scheme {
            Scheme::Utf8 => codes.try_for_each(|code| {
                match char::from_u32(code).ok_or(code)? {
                    ascii @ ..'\u{80}' => out.push(ascii as u8),
                    other => out.extend_from_slice(other.encode_utf8(&mut [0; 4]).as_bytes()),
                }
                Ok(())
            }),
            Scheme::Raw => codes.try_for_each(|code| u8::try_from(code).map(|byte| out.push(byte)).map_err(|_| code)),
            Scheme::Other { encoder, .. } => {
                let bytes: Vec<u8> = codes.clone().flat_map(u32::to_ne_bytes).collect();
                encoder.convert(&bytes, out).map_err(|error| codes.nth(error.offset / 4).unwrap_or_default())
            }
        }
    }

    /// The bytes that end a text in an encoding with shift states.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        if let Scheme::Other { encoder, .. } = &mut self.scheme {
            encoder.finish(out);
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
            Scheme::Other { decoder, .. } => {
                let mut codes = Vec::new();
                let result = decoder.convert(bytes, &mut codes);
                codes.as_chunks().0.iter().for_each(|&code| out.push(u32::from_ne_bytes(code)));
                result.map_err(|error| (error.stop, error.offset))?;
            }
        }
        Ok(())
    }

    /// Like [`Self::encode`], but throws `invencoding`.
    pub fn encode_or_throw(&mut self, vm: &mut Vm, text: Elements, out: &mut Vec<u8>) -> Result<()> {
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

pub fn current_codec(vm: &mut Vm) -> Codec {
    Codec::new(&vm.state::<CurrentEncoding>().0).unwrap_or_default()
}

/// An immutable string for a name that the system gave. If it is not in the current encoding, each byte is a character.
pub fn from_system(vm: &mut Vm, bytes: &[u8]) -> Result<Vector> {
    let mut decoded = TextBuffer::default();
    let is_decoded = !bytes.is_ascii() && current_codec(vm).decode(bytes, &mut decoded).is_ok();
    Ok(if is_decoded { decoded.to_text(vm) } else { vm.new_latin1(bytes) }?.frozen())
}

/// A parameter that the system will read: a path, a command or a mode.
pub struct SystemText {
    bytes: CString,
    text: Text,
}

impl SystemText {
    pub fn new(vm: &mut Vm, text: Text) -> Result<Self> {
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
    pub fn quoted(&self, vm: &mut Vm) -> String {
        if self.text.len() > 1024 { brief(vm, self.text.into()) } else { format!("{:?}", self.text.utf8()) }
    }
}

impl Parameter for SystemText {
    const WANTED: &'static str = Text::WANTED;

    fn convert(vm: &mut Vm, value: Value) -> Result<Option<Self>> {
        vm.to_text(value)?.map(|text| Self::new(vm, text)).transpose()
    }
}
