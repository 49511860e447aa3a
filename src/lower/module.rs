//! `import`: the first one of a module that is executed runs it.

use super::Lowerer;
use crate::resolve::DeclId;
use crate::syntax::Pos;
use crate::syntax::ast::Import;

impl Lowerer<'_, '_> {
    pub(super) fn clear_module_flags(&mut self, flags: &[DeclId], pos: Pos) {
        for &flag in flags {
            let zero = self.code.int(0);
            self.store(flag, zero, pos);
        }
    }

    pub(super) fn import(&mut self, import: &Import) {
        let (module, pos, top) = (self.decl(&import.name.mark), import.pos, self.code.top);
        let Some(&flag) = self.model.module_flags.get(&module) else { return };
        let (done, one) = (self.code.label(), self.code.int(1));
        self.load_into(flag, top, pos);
        self.branch_on_value(super::Operand::register(top), true, done, pos);
        self.store(flag, one, pos);
        self.make_object(module, pos);
        self.code.bind(done);
        self.code.top = top;
    }
}
