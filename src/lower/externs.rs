//! Extern declarations, from the tree to the program.

use super::linker::Linker;
use crate::bytecode::{self, CClass, CSignature, CType, ExternKind, Length};
use crate::resolve::DeclId;
use crate::syntax::Problem;
use crate::syntax::externs as tree;

impl Linker<'_> {
    /// Adds an extern that is not there yet.
    pub(super) fn add_extern(&mut self, item: &tree::Extern) -> u32 {
        let pos = item.name.pos;
        let kind = match &item.kind {
            tree::ExternKind::Variable => ExternKind::Variable,
            tree::ExternKind::Function => ExternKind::Function,
            tree::ExternKind::Typed(signature) => {
                ExternKind::Typed { unit: self.c_unit(pos), signature: self.c_signature(signature) }
            }
            tree::ExternKind::Constant(c_type) => {
                ExternKind::Constant { unit: self.c_unit(pos), c_type: self.c_type(c_type) }
            }
            tree::ExternKind::Class(class) => ExternKind::Class { unit: self.c_unit(pos), class: self.c_class(class) },
        };
        let (name, position) = (self.workspace.names.text(item.name.name).to_owned(), self.position(pos));
        let index = self.program.externs.len() as u32;
        self.program.externs.push(bytecode::Extern { name, position, library: item.library.map(str::to_owned), kind });
        self.problems.extend(bytecode::check_extern(self.program, index).err().map(|fault| Problem::new(pos, fault)));
        index
    }

    fn c_class(&mut self, declared: &tree::CClass) -> CClass {
        let (model, names) = (self.model, &self.workspace.names);
        let func = declared.class.name.as_ref().and_then(|name| model[DeclId(name.mark.get())].func());
        let block = func.and_then(|func| model[func].body).map_or(bytecode::TOP_LEVEL, |body| self.block(body));
        let fields = declared.fields.map(|fields| {
            fields.iter().map(|(name, c_type)| (names.text(name.name).to_owned(), self.c_type(c_type))).collect()
        });
        CClass { block, spelling: declared.spelling.to_owned(), fields, free: declared.free.map(str::to_owned) }
    }

    fn c_signature(&mut self, signature: &tree::CSignature) -> CSignature {
        let mut passed = |(passing, c_type): &(_, tree::CType)| (*passing, self.c_type(c_type));
        CSignature {
            parameters: signature.parameters.iter().map(&mut passed).collect(),
            result: passed(&signature.result),
        }
    }

    fn c_type(&mut self, c_type: &tree::CType) -> CType {
        match *c_type {
            tree::CType::Plain(plain) => CType::Plain(plain),
            tree::CType::Counted(Length::Fixed(count)) => CType::Counted(Length::Fixed(count)),
            tree::CType::Counted(Length::Parameter(number)) => CType::Counted(Length::Parameter(number)),
            tree::CType::Counted(Length::Function(name)) => CType::Counted(Length::Function(name.to_owned())),
            tree::CType::Callback(signature) => CType::Callback(Box::new(self.c_signature(signature))),
            tree::CType::Class(path) => {
                let is_named = |decl: DeclId| path.last().is_some_and(|name| name.mark.get() == decl.0);
                let class = self.model.extern_classes.iter().find(|class| is_named(class.0));
                CType::Class(class.map_or(u32::MAX, |class| self.external(class.1)))
            }
        }
    }
}
