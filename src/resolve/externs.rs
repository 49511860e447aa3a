//! Externs, and the classes that their types name.

use super::{DeclKind, Definition, Resolver};
use crate::syntax::ast::{Access, FunctionKind, Ident};
use crate::syntax::externs::{CSignature, CType, Extern, ExternKind};

impl<'a> Resolver<'a> {
    pub(super) fn external(&mut self, item: &'a Extern<'a>, access: Option<Access>) {
        let Ident { name, pos, .. } = item.name;
        let kind = match &item.kind {
            ExternKind::Variable => DeclKind::ExternVariable(item),
            ExternKind::Constant(c_type) => {
                self.c_type(c_type);
                DeclKind::ExternVariable(item)
            }
            ExternKind::Class(declared) => {
                declared.fields.into_iter().flatten().for_each(|field| self.c_type(&field.1));
                self.function(&declared.class);
                let decl = declared.class.name.as_ref().map(|name| super::DeclId(name.mark.get()));
                return self.model.extern_classes.extend(decl.map(|decl| (decl, item)));
            }
            kind => {
                if let ExternKind::Typed(signature) = kind {
                    self.c_signature(signature);
                }
                DeclKind::Function(self.new_func(Definition::Extern(item), FunctionKind::Fun, Some(&item.name), pos))
            }
        };
        item.name.mark.set(self.declare(self.new_decl(name, pos, kind, access)).0);
    }

    fn c_signature(&mut self, signature: &CSignature<'a>) {
        signature.parameters.iter().chain([&signature.result]).for_each(|passed| self.c_type(&passed.1));
    }

    fn c_type(&mut self, c_type: &CType<'a>) {
        match *c_type {
            CType::Callback(signature) => self.c_signature(signature),
            CType::Class(path @ [.., last]) => match self.follow_path(path) {
                Some(decl) if self.model.extern_classes.iter().any(|class| class.0 == decl) => last.mark.set(decl.0),
                Some(_) => self.error(
                    last.pos,
                    format!("`{}` is not an `extern class` that is declared before this", self.text(last.name)),
                ),
                None => {}
            },
            _ => {}
        }
    }
}
