//! The builtins behind the class `yaep.parser`, which is in `src/prelude/yaep.d`.

use std::cell::RefCell;
use std::io::Write;

use crate::bytecode::Member;
use crate::earley::{Node, Options, ParseError, Parser, SyntaxError, Tree};
use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::{Closure, Elements, Instance, Mutator, Opaque, Result, Text, Value, Vector};

/// About what an `anode` with its vector of fields takes.
const BYTES_PER_NODE: usize = 128;
/// About what a parser's tables take for each character of its grammar.
const BYTES_PER_GRAMMAR_CHARACTER: usize = 64;

crate::builtins! { Hidden;
    /// The argument of a parser's `setter`, as an int.
    fn yaep_setting(vm, setter: Text, value: Value) -> i64 {
        vm.argument(&setter.utf8(), 1, value)
    }

    /// A parser for a grammar.
    fn yaep_grammar(vm, description: Value, strict: Value) -> Opaque {
        let Strict::<Text>(description) = vm.argument("set_grammar", 1, description)?;
        let strict = vm.argument("set_grammar", 2, strict)?;
        let parser = Parser::new(&description.utf8(), strict).map_err(|error| vm.raise(Class::Invgrammar, error))?;
        Ok(vm.new_opaque(RefCell::new(parser), description.len() * BYTES_PER_GRAMMAR_CHARACTER))
    }

    /// The tree, whether the input is ambiguous, and then the arguments for each call of the error function.
    #[keeps]
    fn yaep_parse(vm, parser: Value, tokens: Value, token_class: Closure, nil_node: Instance,
                  error_node: Instance, settings: &[Value]) -> Vector {
        let Strict::<Vector>(tokens) = vm.argument("parse", 1, tokens)?;
        let codes = codes(vm, tokens, token_class)?;
        let parser = parser.as_hideblock();
        let Some(parser) = parser.as_ref().and_then(Opaque::get::<RefCell<Parser>>) else {
            return Err(vm.raise(Class::Invgrammar, "the parser has no grammar; call `set_grammar` first"));
        };
        let mut parser = parser.borrow_mut();
        let parse = parser.parse(&codes, &options(settings)).map_err(|error| {
            vm.raise(if error == ParseError::TooBig { Class::Pmemory } else { Class::Invtoken }, error)
        })?;
        // Like the C library's own messages, debugging output has nowhere to report a failed write.
        let _ = std::io::stderr().write_all(parse.debug.as_bytes());

        let root = parse.tree.map(|tree| anodes(vm, &tree, parser.node_names(), tokens, [nil_node, error_node]));
        let mut outcome = vec![root.transpose()?.into(), parse.ambiguous.into()];
        for error in &parse.errors {
            outcome.push(vm.vector_of(&report(error, tokens))?.into());
        }
        vm.vector_of(&outcome)
    }
}

fn options(settings: &[Value]) -> Options {
    let [lookahead, one_parse, cost, recovery, recovery_match, debug_level] =
        std::array::from_fn(|index| settings.get(index).and_then(|setting| setting.as_int()).unwrap_or(0));
    Options {
        lookahead: lookahead != 0,
        all_parses: one_parse == 0,
        minimal_cost: cost != 0,
        recovery: recovery != 0,
        recovery_match: recovery_match.try_into().unwrap_or(0),
        debug_level,
    }
}

fn codes<'gc>(vm: &mut Mutator<'gc>, tokens: Vector<'gc>, token_class: Closure<'gc>) -> Result<Vec<i64>> {
    let mut codes = Vec::with_capacity(tokens.len());
    let mut code_slots = foldhash::HashMap::default();
    for (index, token) in tokens.iter().enumerate() {
        let Some(instance) = token.as_instance() else {
            return Err(vm.refuse(Class::Partype, &format!("`parse` needs tokens, and element {index} is"), token));
        };
        if !vm.image.is_instance(token, token_class.function) {
            return Err(
                vm.raise(Class::Invtoken, format_args!("element {index} is not an object of the class `token`"))
            );
        }
        let slot = *code_slots.entry(instance.block()).or_insert_with(|| code_slot(vm, instance));
        let Some(code) = slot.and_then(|slot| instance.slots(vm)[slot].as_int()) else {
            return Err(vm.raise(Class::Invtoken, format_args!("the code of token {index} is not an int")));
        };
        codes.push(code);
    }
    Ok(codes)
}

fn code_slot<'gc>(vm: &Mutator<'gc>, token: Instance<'gc>) -> Option<usize> {
    let members = &vm.image.block(token.block())?.members;
    match members.iter().rfind(|member| vm.image.program.names[member.name as usize] == "code")?.member {
        Member::Variable(slot) | Member::Value(slot) => Some(slot as usize),
        _ => None,
    }
}

fn report<'gc>(error: &SyntaxError, tokens: Vector<'gc>) -> [Value<'gc>; 6] {
    let at = |index: usize| (index.into(), tokens.get(index).into());
    let nowhere = (Value::int(-1), Value::NIL);
    let (first, next) =
        error.ignored.as_ref().map_or((nowhere, nowhere), |ignored| (at(ignored.start), at(ignored.end)));
    let bad = at(error.token);
    [bad.0, bad.1, first.0, first.1, next.0, next.1]
}

/// The root of `tree`, made of objects like the two given ones.
fn anodes<'gc>(
    vm: &mut Mutator<'gc>,
    tree: &Tree,
    names: &[String],
    tokens: Vector<'gc>,
    [nil, error]: [Instance<'gc>; 2],
) -> Result<Value<'gc>> {
    let context = nil.context().filter(|_| vm.can_afford(tree.nodes.len() * BYTES_PER_NODE));
    let context = context.ok_or_else(|| vm.raise(Class::Pmemory, ParseError::TooBig))?;
    let mut frozen = |name: &str| vm.new_string(name).map(|name| Value::from(name.frozen()));
    let (term, alt) = (frozen("$term")?, frozen("$alt")?);
    let names = names.iter().map(|name| frozen(name)).collect::<Result<Vec<_>>>()?;

    let (mut made, mut fields) = (Vec::<Instance>::with_capacity(tree.nodes.len()), Vec::new());
    for node in &tree.nodes {
        let mut with_children = |name: Value<'gc>| {
            fields.clear();
            fields.extend(tree.children(node).iter().map(|&child| Value::from(made[child as usize])));
            let transl = vm.new_vector(Elements::Values(&fields))?;
            Ok(vm.new_instance(nil.block(), context, &[name, transl.into()]))
        };
        let anode = match *node {
            Node::Nil => nil,
            Node::Error => error,
            Node::Abstract { name, .. } => with_children(names[name as usize])?,
            Node::Alternatives(_) => with_children(alt)?,
            Node::Token(token) => vm.new_instance(nil.block(), context, &[term, tokens.get(token as usize).into()]),
        };
        made.push(anode);
    }
    Ok(made[tree.root as usize].into())
}
