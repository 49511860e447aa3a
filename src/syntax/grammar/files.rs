//! `include` and `import`, which read other files.

use nom::Parser;
use nom::combinator::opt;

use super::declaration::class_of_object;
use super::expression::characters;
use super::input::{Context, Input, Outcome, identifier, token};
use super::statement;
use crate::syntax::ast::{BinaryOp, Ident, Import, Mark, Module, StmtKind};
use crate::syntax::lexer::{Tok, is_name};
use crate::syntax::{Problem, include};

/// How long a chain of files that import each other may be.
const MAX_IMPORT_DEPTH: usize = 1000;

fn file_name(input: Input) -> Option<String> {
    let codes = characters(input)?;
    Some(codes.iter().map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

pub(super) fn include(input: Input) -> Outcome<StmtKind> {
    let (input, always) = opt(token(Tok::Binary(BinaryOp::Add))).parse(input)?;
    let Some(name) = file_name(input).filter(|_| !input.context.workspace.options.is_alone) else {
        return Ok((input.next(), StmtKind::Empty));
    };
    let kind = insert(input, &name, always.is_some()).unwrap_or_else(|problem| {
        // What follows would only complain about the names that the file declares.
        if !input.is_lenient() {
            input.abandon(problem);
        }
        StmtKind::Empty
    });
    Ok((input.next(), kind))
}

fn insert<'a>(input: Input<'a>, name: &str, always: bool) -> Result<StmtKind<'a>, Problem> {
    let Context { workspace, progress, file, .. } = *input.context;
    let found = include::find(workspace, file, name).map_err(|hint| {
        let stem = name.strip_suffix(".d").unwrap_or(name);
        Problem::new(input.pos(), format!("cannot find `{stem}.d` to include")).hint(hint)
    })?;
    let identity = found.identity();
    if !progress.included.borrow().contains(&identity) {
        progress.included.borrow_mut().push(identity.clone());
    } else if !always {
        return Ok(StmtKind::Empty);
    }
    // A file can be open twice in a recursion that a plain `include` then ends.
    if progress.open_includes.borrow().iter().filter(|open| **open == identity).count() == 2 {
        return Err(Problem::new(input.pos(), format!("`{name}` includes itself without end")));
    }
    let file = found.load(workspace, input.pos())?;
    progress.open_includes.borrow_mut().push(identity);
    let statements = statement::file(Input::start(Context::new(workspace, progress, file)));
    progress.open_includes.borrow_mut().pop();
    Ok(StmtKind::Include(input.alloc(statements)))
}

/// `( name | string ) [ "as" name ]`
pub(super) fn import(input: Input) -> Outcome<Import> {
    let path = match input.kind() {
        Tok::Ident => input.text(),
        Tok::String | Tok::RawString => input.arena().alloc_str(&file_name(input).unwrap_or_default()),
        _ => return input.expected("a module's name, or its path in quotes"),
    };
    let (path, pos) = (path.strip_suffix(".d").unwrap_or(path), input.pos());
    let stem = path.rsplit('/').next().unwrap_or(path);
    let (rest, name) = match input.next() {
        word if word.is_word("as") => identifier(word.next())?,
        rest if is_name(stem) => {
            (rest, Ident { name: input.context.workspace.names.intern(stem), pos, mark: Mark::new(0) })
        }
        rest => return rest.expected("`as` and a name, since the file's is not one"),
    };
    let module = module(input, path, stem).unwrap_or_else(|problem| {
        input.report(problem);
        Module::Unread
    });
    Ok((rest, Import { path, pos, name, module }))
}

fn module<'a>(input: Input<'a>, path: &str, stem: &str) -> Result<Module<'a>, Problem> {
    let Context { workspace, progress, file, .. } = *input.context;
    if workspace.options.is_alone {
        return Ok(Module::Unread);
    }
    let found = match include::find(workspace, file, path) {
        Ok(found) => found,
        Err(hint) => return Ok(Module::Missing(input.arena().alloc_str(&hint))),
    };
    let identity = found.identity();
    if let Some(known) = progress.modules.borrow().get(&identity) {
        return Ok(Module::Parsed(known));
    }
    let open = progress.open_modules.borrow();
    if let Some(first) = open.iter().position(|module| module.0 == identity) {
        let names: Vec<_> =
            open[first..].iter().chain([&open[first]]).map(|module| format!("`{}`", module.1.name)).collect();
        return Err(Problem::new(input.pos(), format!("the imports form a cycle: {}", names.join(" imports "))));
    } else if open.len() >= MAX_IMPORT_DEPTH {
        return Err(Problem::new(input.pos(), format!("the imports nest deeper than {MAX_IMPORT_DEPTH} files")));
    }
    drop(open);

    let file = found.load(workspace, input.pos())?;
    file.is_module.set(true);
    progress.open_modules.borrow_mut().push((identity.clone(), file));
    let (_, body) = statement::scope(Input::start(Context::new(workspace, progress, file)), |kind| kind == Tok::End);
    progress.open_modules.borrow_mut().pop();
    let name = Ident { name: workspace.names.intern(stem), pos: file.start, mark: Mark::new(0) };
    let class = input.alloc(class_of_object(name, None, body));
    progress.modules.borrow_mut().insert(identity, class);
    Ok(Module::Parsed(class))
}
