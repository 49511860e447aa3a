//! The text form of what follows an extern's position.

use super::token::{Parsed, Tokens, quoted_text};
use crate::bytecode::{CClass, CSignature, CType, Extern, ExternKind, Length, Passing, Plain};

/// `externs` and `blocks` are the symbols of those.
pub fn print(external: &Extern, externs: &[String], blocks: &[String]) -> String {
    let library = external.library.as_ref().map_or(String::new(), |name| format!("from {} ", quoted_text(name)));
    library
        + &match &external.kind {
            ExternKind::Variable => "variable".to_owned(),
            ExternKind::Function => "function".to_owned(),
            ExternKind::Typed { unit, signature } => format!("typed {unit} {}", print_signature(signature, externs)),
            ExternKind::Constant { unit, c_type } => format!("constant {unit} {}", print_type(c_type, externs)),
            ExternKind::Class { unit, class } => {
                let head = format!("{unit} {} {}", blocks[class.block as usize], quoted_text(&class.spelling));
                let field =
                    |(name, c_type): &(String, CType)| format!("{} {}", quoted_text(name), print_type(c_type, externs));
                match &class.fields {
                    Some(fields) => {
                        format!("struct {head} ({})", fields.iter().map(field).collect::<Vec<_>>().join(", "))
                    }
                    None => class
                        .free
                        .iter()
                        .fold(format!("pointer {head}"), |head, free| format!("{head} free {}", quoted_text(free))),
                }
            }
        }
}

fn print_signature(signature: &CSignature, externs: &[String]) -> String {
    let passed =
        |(passing, c_type): &(Passing, CType)| format!("{}{}", passing.spelling(), print_type(c_type, externs));
    format!(
        "({}) -> {}",
        signature.parameters.iter().map(passed).collect::<Vec<_>>().join(", "),
        passed(&signature.result)
    )
}

fn word(plain: Plain) -> &'static str {
    match plain {
        Plain::Ints => "ints",
        Plain::Floats => "floats",
        _ => plain.spelling(),
    }
}

fn print_type(c_type: &CType, externs: &[String]) -> String {
    match c_type {
        CType::Plain(plain) => word(*plain).to_owned(),
        CType::Counted(Length::Fixed(count)) => format!("counted {count}"),
        CType::Counted(Length::Parameter(number)) => format!("counted parameter {number}"),
        CType::Counted(Length::Function(name)) => format!("counted by {}", quoted_text(name)),
        CType::Class(index) => format!("class {}", externs[*index as usize]),
        CType::Callback(signature) => format!("fun {}", print_signature(signature, externs)),
    }
}

/// `symbol` reads the symbol that starts with a sigil.
pub struct Reader<'a>(pub &'a dyn Fn(&mut Tokens, char) -> Parsed<u32>);

impl Reader<'_> {
    /// The library, and the kind.
    pub fn read(&self, line: &mut Tokens) -> Parsed<(Option<String>, ExternKind)> {
        let library = line.accept("from").then(|| line.text()).transpose()?;
        let kinds = ["variable", "function", "typed", "constant", "struct", "pointer"];
        let what = "`variable`, `function`, `typed`, `constant`, `struct` or `pointer`";
        let kind = match line.take(what, |word| kinds.into_iter().find(|&kind| kind == word))? {
            "variable" => ExternKind::Variable,
            "function" => ExternKind::Function,
            "typed" => ExternKind::Typed { unit: line.number()?, signature: self.signature(line, true)? },
            "constant" => ExternKind::Constant { unit: line.number()?, c_type: self.c_type(line, false)? },
            kind => ExternKind::Class { unit: line.number()?, class: self.class(line, kind == "struct")? },
        };
        Ok((library, kind))
    }

    fn class(&self, line: &mut Tokens, is_struct: bool) -> Parsed<CClass> {
        let (block, spelling, mut fields) = (self.0(line, '%')?, line.text()?, Vec::new());
        while is_struct && !line.is_empty() {
            fields.push((line.text()?, self.c_type(line, false)?));
        }
        let free = line.accept("free").then(|| line.text()).transpose()?;
        Ok(CClass { block, spelling, fields: is_struct.then_some(fields), free })
    }

    fn signature(&self, line: &mut Tokens, may_nest: bool) -> Parsed<CSignature> {
        let passed =
            |line: &mut Tokens| Parsed::Ok((Passing::read(|word| line.accept(word)), self.c_type(line, may_nest)?));
        let mut parameters = Vec::new();
        while !line.accept("->") {
            parameters.push(passed(line)?);
        }
        Ok(CSignature { parameters, result: passed(line)? })
    }

    fn c_type(&self, line: &mut Tokens, may_nest: bool) -> Parsed<CType> {
        Ok(if may_nest && line.accept("fun") {
            CType::Callback(Box::new(self.signature(line, false)?))
        } else if line.accept("class") {
            CType::Class(self.0(line, '&')?)
        } else if !line.accept("counted") {
            CType::Plain(
                line.take("a type that C has", |found| Plain::ALL.into_iter().find(|&plain| word(plain) == found))?,
            )
        } else if line.accept("parameter") {
            CType::Counted(Length::Parameter(line.number()?))
        } else if line.accept("by") {
            CType::Counted(Length::Function(line.text()?))
        } else {
            CType::Counted(Length::Fixed(line.number()?))
        })
    }
}
