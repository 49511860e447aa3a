//! C's own types, read from the debugging information that the compiler writes for a probe.

use elf::ElfBytes;
use elf::endian::NativeEndian;
use foldhash::HashMap;
use gimli::{AttributeValue, DebuggingInformationEntry, EndianSlice, UnitOffset, UnitRef, constants as dw};

/// Each probe is a variable of this name and a number, which points to the type in question.
pub const PROBE: &str = "dino_probe_";

#[derive(Clone, Debug, Default)]
pub struct Real {
    pub shape: Shape,
    pub is_const: bool,
    /// As the header writes it.
    pub spelling: String,
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    /// No prototype tells: it belongs to a macro, or comes after `...`.
    #[default]
    Unknown,
    Void,
    Integer {
        size: u64,
        is_signed: bool,
    },
    Float {
        size: u64,
    },
    Pointer(Box<Real>),
    Array(Box<Real>),
    /// `id` tells it from other structs and unions.
    Record {
        id: usize,
        members: usize,
        is_union: bool,
    },
    /// An open one takes more arguments than it names.
    Function {
        parameters: Vec<Real>,
        result: Box<Real>,
        is_open: bool,
    },
    Other,
}

impl Real {
    pub fn is_unknown(&self) -> bool {
        matches!(self.shape, Shape::Unknown)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Integer { .. } | Shape::Float { .. })
    }

    /// Whether a pointer to it says nothing of what is there.
    pub fn is_untyped(&self) -> bool {
        matches!(self.shape, Shape::Void | Shape::Unknown)
    }

    /// What a pointer points to. A parameter that is a union may be a transparent one, of pointers.
    pub fn target(&self) -> Option<&Real> {
        static UNKNOWN: Real = Real { shape: Shape::Unknown, is_const: false, spelling: String::new() };
        match &self.shape {
            Shape::Pointer(target) => Some(target),
            Shape::Unknown | Shape::Record { is_union: true, .. } => Some(&UNKNOWN),
            _ => None,
        }
    }

    /// Whether they are one type, apart from names and qualifiers.
    pub fn is_like(&self, other: &Real) -> bool {
        match (&self.shape, &other.shape) {
            (Shape::Record { id, .. }, Shape::Record { id: other, .. }) => id == other,
            (Shape::Integer { size, .. }, Shape::Integer { size: other, .. })
            | (Shape::Float { size }, Shape::Float { size: other }) => size == other,
            (Shape::Pointer(one), Shape::Pointer(other)) => {
                one.is_untyped() || other.is_untyped() || one.is_like(other)
            }
            (one, other) => std::mem::discriminant(one) == std::mem::discriminant(other),
        }
    }

    /// A type that is passed and stored as this one is, and needs no header. There is none for a struct.
    pub fn equivalent(&self) -> Option<String> {
        Some(match self.shape {
            Shape::Void => "void".to_owned(),
            Shape::Integer { size, is_signed } => {
                let name = ["char", "short", "int", "long", "__int128"].get(size.checked_ilog2()? as usize)?;
                format!("{} {name}", if is_signed { "signed" } else { "unsigned" })
            }
            Shape::Float { size } => {
                ["float", "double", "long double"].get((size / 4).checked_ilog2()? as usize)?.to_string()
            }
            Shape::Pointer(_) => "void *".to_owned(),
            _ => return None,
        })
    }
}

type Bytes<'a> = EndianSlice<'a, gimli::NativeEndian>;
type Entry<'a> = DebuggingInformationEntry<Bytes<'a>>;

struct Reader<'a>(UnitRef<'a, Bytes<'a>>);

impl<'a> Reader<'a> {
    fn name(&self, entry: &Entry<'a>) -> String {
        let name = entry.attr_value(dw::DW_AT_name).and_then(|name| self.0.attr_string(name).ok());
        name.map_or(String::new(), |name| String::from_utf8_lossy(name.slice()).into_owned())
    }

    fn children(&self, offset: UnitOffset) -> gimli::Result<Vec<Entry<'a>>> {
        let (mut tree, mut found) = (self.0.entries_tree(Some(offset))?, Vec::new());
        let mut children = tree.root()?.children();
        while let Some(child) = children.next()? {
            found.push(child.entry().clone());
        }
        Ok(found)
    }

    /// The type of a variable or a parameter, or the one that a type is derived from. No record is entered, so this ends.
    fn type_of(&self, entry: &Entry<'a>) -> gimli::Result<Real> {
        let Some(AttributeValue::UnitRef(offset)) = entry.attr_value(dw::DW_AT_type) else {
            return Ok(Real { shape: Shape::Void, is_const: false, spelling: "void".to_owned() });
        };
        let entry = self.0.entry(offset)?;
        let number = |name| entry.attr(name).and_then(|attribute| attribute.udata_value());
        let (name, size) = (self.name(&entry), number(dw::DW_AT_byte_size).unwrap_or(0));
        let plain = |shape, spelling| Real { shape, is_const: false, spelling };
        Ok(match entry.tag() {
            dw::DW_TAG_base_type => plain(
                match dw::DwAte(number(dw::DW_AT_encoding).unwrap_or(0) as u8) {
                    dw::DW_ATE_float => Shape::Float { size },
                    dw::DW_ATE_signed | dw::DW_ATE_signed_char => Shape::Integer { size, is_signed: true },
                    dw::DW_ATE_unsigned | dw::DW_ATE_unsigned_char | dw::DW_ATE_boolean => {
                        Shape::Integer { size, is_signed: false }
                    }
                    _ => Shape::Other,
                },
                name,
            ),
            dw::DW_TAG_enumeration_type => {
                let is_signed = !matches!(self.type_of(&entry)?.shape, Shape::Integer { is_signed: false, .. });
                plain(Shape::Integer { size, is_signed }, format!("enum {name}"))
            }
            dw::DW_TAG_typedef => Real { spelling: name, ..self.type_of(&entry)? },
            dw::DW_TAG_const_type => {
                let inner = self.type_of(&entry)?;
                Real { is_const: true, spelling: format!("const {}", inner.spelling), ..inner }
            }
            dw::DW_TAG_volatile_type | dw::DW_TAG_restrict_type | dw::DW_TAG_atomic_type => self.type_of(&entry)?,
            tag @ (dw::DW_TAG_pointer_type | dw::DW_TAG_array_type) => {
                let inner = Box::new(self.type_of(&entry)?);
                let spelling = format!("{} {}", inner.spelling, if tag == dw::DW_TAG_array_type { "[]" } else { "*" })
                    .replace("* *", "**");
                plain(if tag == dw::DW_TAG_array_type { Shape::Array(inner) } else { Shape::Pointer(inner) }, spelling)
            }
            tag @ (dw::DW_TAG_structure_type | dw::DW_TAG_union_type) => {
                let members = self.children(offset)?.iter().filter(|child| child.tag() == dw::DW_TAG_member).count();
                let is_union = tag == dw::DW_TAG_union_type;
                plain(
                    Shape::Record { id: offset.0, members, is_union },
                    format!("{} {name}", if is_union { "union" } else { "struct" }),
                )
            }
            dw::DW_TAG_subroutine_type => {
                let (children, result) = (self.children(offset)?, Box::new(self.type_of(&entry)?));
                let named = children.iter().filter(|child| child.tag() == dw::DW_TAG_formal_parameter);
                let parameters = named.map(|parameter| self.type_of(parameter)).collect::<gimli::Result<Vec<_>>>()?;
                let is_open = parameters.len() < children.len() || !entry.has_attr(dw::DW_AT_prototyped);
                let spellings =
                    parameters.iter().map(|parameter| parameter.spelling.as_str()).chain(is_open.then_some("..."));
                let spelling = format!("{} ({})", result.spelling, spellings.collect::<Vec<_>>().join(", "));
                plain(Shape::Function { parameters, result, is_open }, spelling)
            }
            _ => plain(Shape::Other, name),
        })
    }
}

/// The type of each probe in a shared object, by its number. `None` if the object does not tell.
pub fn probes(object: &[u8]) -> Option<HashMap<usize, Real>> {
    let file = ElfBytes::<NativeEndian>::minimal_parse(object).ok()?;
    let section = |id: gimli::SectionId| {
        let header = file.section_header_by_name(id.name()).ok().flatten();
        let data = header.and_then(|header| file.section_data(&header).ok()).map_or(&[][..], |data| data.0);
        gimli::Result::Ok(Bytes::new(data, gimli::NativeEndian::default()))
    };
    let (dwarf, mut found) = (gimli::Dwarf::load(section).ok()?, HashMap::default());
    let mut headers = dwarf.units();
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let reader = Reader(unit.unit_ref(&dwarf));
        for entry in reader.children(unit.entries().next_dfs().ok()??.offset()).ok()? {
            if let Some(number) = reader.name(&entry).strip_prefix(PROBE).and_then(|number| number.parse().ok()) {
                found.insert(number, reader.type_of(&entry).ok()?.target()?.clone());
            }
        }
    }
    Some(found)
}
