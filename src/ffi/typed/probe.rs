//! Asks the C compiler for the types of the names that a unit's externs use.
//!
//! C cannot ask for the type of a parameter. So the unit's fragments are first compiled with a variable for each
//! question, and with debugging information, which has the answers.

use std::collections::BTreeSet;

use super::real::{self, PROBE, Real};
use super::{Compile, Refusal, errors_in};
use crate::bytecode::{CClass, CSignature, CType, ExternKind, Length, Program};
use crate::native::Unit;

/// The file that the compiler's errors in the questions name; the line is the question's number, from 1.
const FILE: &str = "dino-probe";

/// Something in C whose type is wanted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// A function, a constant or a type.
    Name(String),
    /// A type, and one of its fields.
    Field(String, String),
}

impl Question {
    /// A declaration that answers it, unless that does not compile either. Then the next `attempt` is another.
    fn declaration(&self, number: usize, attempt: usize) -> Option<String> {
        let of = |text: &str| format!("__typeof__({text}) *{PROBE}{number};");
        match (self, attempt) {
            (Self::Name(name), 0) => Some(of(name)),
            (Self::Name(name), 1) if !name.contains([' ', '*']) => {
                Some(format!("#ifdef {name}\n{}\n#endif", of("void")))
            }
            (Self::Field(record, field), 0) => Some(of(&format!("(({record} *)0)->{field}"))),
            // A bit-field has no type of its own.
            (Self::Field(record, field), 1) => Some(of(&format!("(({record} *)0)->{field} + 0L"))),
            _ => None,
        }
    }
}

/// Everything that some externs refer to.
#[derive(Default)]
pub struct Needs {
    pub classes: BTreeSet<u32>,
    pub questions: BTreeSet<Question>,
    /// The functions and variables that the loader must find.
    pub symbols: BTreeSet<String>,
}

impl Needs {
    pub fn of(program: &Program, externs: impl IntoIterator<Item = u32>) -> Self {
        let mut needs = Self::default();
        for index in externs {
            let external = &program.externs[index as usize];
            match &external.kind {
                ExternKind::Typed { signature, .. } => needs.signature(program, signature),
                ExternKind::Constant { c_type, .. } => needs.c_type(program, c_type),
                _ => needs.c_type(program, &CType::Class(index)),
            }
            // This one is answered without its header.
            if !matches!(external.kind, ExternKind::Class { .. }) && !super::is_errno(external) {
                needs.symbol(&external.name);
            }
        }
        needs
    }

    fn symbol(&mut self, name: &str) {
        self.questions.insert(Question::Name(name.to_owned()));
        self.symbols.insert(name.to_owned());
    }

    fn signature(&mut self, program: &Program, signature: &CSignature) {
        signature.parameters.iter().chain([&signature.result]).for_each(|passed| self.c_type(program, &passed.1));
    }

    fn c_type(&mut self, program: &Program, c_type: &CType) {
        match c_type {
            CType::Counted(Length::Function(name)) => self.symbol(name),
            CType::Callback(signature) => self.signature(program, signature),
            &CType::Class(index) if self.classes.insert(index) => {
                let Some(CClass { spelling, fields, free, .. }) = program.c_class(index) else { return };
                self.questions.insert(Question::Name(spelling.clone()));
                free.iter().for_each(|name| self.symbol(name));
                for (name, c_type) in fields.iter().flatten() {
                    self.questions.insert(Question::Field(spelling.clone(), name.clone()));
                    self.c_type(program, c_type);
                }
            }
            _ => {}
        }
    }
}

/// A question that C has no answer to is absent. A macro with parameters has an unknown type.
#[derive(Default)]
pub struct Answers(std::collections::BTreeMap<Question, Real>);

impl Answers {
    pub fn name(&self, name: &str) -> Option<&Real> {
        self.0.get(&Question::Name(name.to_owned()))
    }

    pub fn field(&self, record: &str, field: &str) -> Option<&Real> {
        self.0.get(&Question::Field(record.to_owned(), field.to_owned()))
    }
}

/// `fragments` is the unit without its wrappers.
pub fn ask(fragments: &Unit, questions: &BTreeSet<Question>, compile: Compile) -> Result<Answers, Refusal> {
    let mut attempts = vec![0; questions.len()];
    let object = loop {
        let mut unit = Unit { name: format!("{}_types", fragments.name), track_headers: false, ..fragments.clone() };
        unit.flags.extend(["-O0", "-g", "-gdwarf-4", "-gz=none", "-w"].map(Into::into));
        unit.clang_flags.extend(["-fstandalone-debug", "-ferror-limit=0"].map(Into::into));
        // Where a mistake is in a macro, the compiler would name the macro's line.
        unit.gcc_flags.push("-ftrack-macro-expansion=0".into());
        let mut asked = Vec::new();
        for (number, question) in questions.iter().enumerate() {
            if let Some(declaration) = question.declaration(number, attempts[number]) {
                unit.source += &format!("#line {} \"{FILE}\"\n{declaration}\n", number + 1);
                asked.push(number);
            }
        }
        let failure = match compile(unit) {
            Ok(object) => break object,
            Err(failure) => failure,
        };
        let refused: BTreeSet<_> =
            errors_in(&failure, FILE).map(|error| error.0).filter(|number| asked.contains(number)).collect();
        if refused.is_empty() {
            return Err(Refusal::Compiler(failure));
        }
        refused.into_iter().for_each(|number| attempts[number] += 1);
    };
    let types = real::probes(&object).filter(|types| !types.is_empty() || !attempts.contains(&0));
    let mut types = types.ok_or(Refusal::Compiler(crate::native::Failure::Garbage("has no debugging information")))?;
    let answers = questions.iter().enumerate().filter_map(|(number, question)| {
        let is_macro = matches!(question, Question::Name(_)) && attempts[number] > 0;
        types.remove(&number).map(|real| (question.clone(), if is_macro { Real::default() } else { real }))
    });
    Ok(Answers(answers.collect()))
}
