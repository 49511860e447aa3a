//! What the Tab key offers. It looks at values, and runs no code.

use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::evaluator::Evaluator;
use super::help;
use crate::bytecode::Member;
use crate::prelude::Space;
use crate::runtime::image::Home;
use crate::runtime::{Instance, Mutator};
use crate::syntax::KEYWORDS;

const INDENT: &str = "  ";

pub struct Completion<'a, 'b>(pub &'a mut Evaluator<'b>);

impl Completer for Completion<'_, '_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        if typed.trim().is_empty() {
            return Ok((cursor, vec![INDENT.to_owned()]));
        }
        let path = &typed[typed.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '.').len()..];
        let (mut names, start) = match path.rsplit_once('.') {
            Some((owner, start)) => (self.home_at(owner).map(|home| self.members(home)).unwrap_or_default(), start),
            None => (self.unqualified_names(), path),
        };
        names.retain(|name| name.starts_with(start));
        names.sort();
        names.dedup();
        Ok((cursor - start.len(), names))
    }
}

impl Completion<'_, '_> {
    fn unqualified_names(&self) -> Vec<String> {
        let mut names = self.0.compiler.top_level_names();
        names.extend(KEYWORDS.iter().copied().chain(["help"]).chain(help::spaces().map(Space::name)).map(String::from));
        names.extend(
            help::spaces().filter(|space| space.is_exposed()).flat_map(|space| self.members(Home::Space(space))),
        );
        names
    }

    /// The kind of object that a path such as `a.b` names.
    fn home_at(&self, path: &str) -> Option<Home> {
        let home = self.0.session.vm.inspect(|vm| {
            let instance = path.split('.').try_fold(vm.globals(), |instance, name| Self::field(vm, instance, name))?;
            Some(vm.image.home(instance.block()))
        });
        let space = || help::spaces().find(|space| space.name() == path).map(Home::Space);
        home.or_else(space)
    }

    fn field<'gc>(vm: &Mutator<'gc>, instance: Instance<'gc>, name: &str) -> Option<Instance<'gc>> {
        let members = &vm.image.block(instance.block())?.members;
        let found = members.iter().rfind(|member| vm.image.program.names[member.name as usize] == name)?;
        let (Member::Variable(slot) | Member::Value(slot)) = found.member else { return None };
        instance.slots(vm).get(slot as usize)?.as_instance()
    }

    fn members(&self, home: Home) -> Vec<String> {
        let image = self.0.session.vm.image();
        match home {
            Home::Class(class) => class.has_message().then(|| "msg".to_owned()).into_iter().collect(),
            Home::Space(space) => help::entries(space, &image.builtins).map(|entry| entry.name.to_owned()).collect(),
            Home::Program(block) => {
                let public = image.program.blocks[block as usize].members.iter().filter(|member| member.public);
                public.map(|member| image.program.names[member.name as usize].clone()).collect()
            }
        }
    }
}

impl Hinter for Completion<'_, '_> {
    type Hint = String;
}
impl Highlighter for Completion<'_, '_> {}
impl Validator for Completion<'_, '_> {}
impl Helper for Completion<'_, '_> {}
