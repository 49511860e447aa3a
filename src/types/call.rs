//! Calls.

use super::Checker;
use super::flow::Facts;
use super::known::Known;
use crate::prelude::Space;
use crate::resolve::{Base, DeclId, DeclKind, FuncId, Place, Shape};
use crate::syntax::ast::{Call, Expr, ExprKind, FunctionKind};
use crate::syntax::{Pos, Problem};

/// What a builtin gives, for those whose results programs commonly pass on.
fn builtin_result(space: Space, name: &str) -> Option<Shape<'static>> {
    Some(match (space, name) {
        (Space::Math, "sqrt" | "exp" | "log" | "log2" | "log10" | "hypot" | "sin" | "cos" | "tan" | "atan2") => {
            Shape::Float
        }
        (Space::Io, "sput" | "sputln" | "sputf" | "sprint" | "sprintln" | "getln" | "fgetln") => Shape::Str,
        (Space::Lang, "toupper" | "tolower" | "inspect") => Shape::Str,
        (Space::Lang, "keys" | "values") => Shape::Vec(None),
        (Space::Lang, "isa" | "cmpv" | "equal") => Shape::Int,
        _ => return None,
    })
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a Call<'a>, pos: Pos) -> Known<'a> {
        let callee = call.callee.bare();
        let (decl, is_sure) = match callee.kind {
            ExprKind::Member(name, object) if self.named(callee).is_none() => match self.member(callee, object, name) {
                Some((decl, is_sure)) if self.model[decl].func().is_some() => (Some(decl), is_sure),
                Some((decl, _)) => {
                    let known = self.narrowed(callee, self.types.of_variable(self.model, decl));
                    self.require(known, Shape::Fun.into(), callee, &|| "what is called".to_owned());
                    (None, false)
                }
                None => (None, false),
            },
            _ if self.named(callee).is_some_and(|decl| self.model[decl].func().is_some()) => (self.named(callee), true),
            _ => {
                self.used_as(callee, "a function or a class to call", |shape| shape == Shape::Fun);
                (self.named(callee), true)
            }
        };
        let is_assertion = decl.is_some_and(|decl| self.text(self.model[decl].name) == "assert");
        match (decl.map(|decl| (decl, self.model[decl].kind)), call.arguments) {
            (_, [test, others @ ..]) if is_assertion => {
                self.findings.doubted.extend(decl);
                self.condition(test);
                self.plain_arguments(others)
            }
            (Some((decl, DeclKind::Function(func))), _) => {
                let is_method = self.named(callee).is_none();
                let result = self.call_function(call, decl, func, is_method, pos);
                // The REPL may give the name to another function.
                if is_sure && self.model[decl].place == Place::Nowhere { result } else { result.unsure() }
            }
            (Some((_, DeclKind::LibraryClass(class))), _) => {
                self.plain_arguments(call.arguments);
                Known { is_exact: true, ..Known::of(Shape::Instance(Base::Library(class))) }
            }
            (Some((_, DeclKind::Builtin(builtin))), [vector, element, others @ ..]) if builtin.name == "ins" => {
                match self.container(vector).shape.and_then(Shape::element) {
                    Some(wanted) => self.expect(element, wanted, &|| "an element of this vector".to_owned()),
                    None => self.expression(element),
                };
                self.plain_arguments(others)
            }
            (Some((_, DeclKind::Builtin(builtin))), _) => {
                self.plain_arguments(call.arguments);
                if self.builtin(callee) == Some("exit") {
                    self.here.facts = Facts::UNREACHABLE;
                }
                builtin_result(builtin.space, builtin.name).map_or(Known::ANY, |shape| Known::of(shape).unsure())
            }
            _ => self.plain_arguments(call.arguments),
        }
    }

    fn plain_arguments(&mut self, arguments: &'a [Expr<'a>]) -> Known<'a> {
        arguments.iter().for_each(|argument| _ = self.expression(argument));
        Known::ANY
    }

    fn call_function(&mut self, call: &'a Call<'a>, decl: DeclId, id: FuncId, is_method: bool, pos: Pos) -> Known<'a> {
        let (model, func) = (self.model, &self.model[id]);
        let source = func.source().filter(|source| source.body.is_some());
        let source = source.filter(|&source| !self.reshaped.contains(&std::ptr::from_ref(source)));
        match source.filter(|_| self.is_annotated(id)) {
            Some(source) => {
                let name = self.text(model[decl].name);
                let most = func.parameters.len() - usize::from(func.is_variadic);
                let least =
                    most - source.parameters.iter().filter(|parameter| parameter.default.is_some()).count().min(most);
                self.check_count(
                    name,
                    least..=if func.is_variadic { usize::MAX } else { most },
                    call.arguments.len(),
                    pos,
                );
                self.findings.called.insert(decl);
                self.findings.doubted.extend(func.parameters.iter().skip(least));
                for (index, argument) in call.arguments.iter().enumerate() {
                    let parameter = func.parameters.get(index).copied();
                    let Some((parameter, &wanted)) = parameter.and_then(|it| Some((it, model[it].annotation?))) else {
                        self.expression(argument);
                        continue;
                    };
                    let text = self.text(model[parameter].name);
                    if !self
                        .expect(argument, wanted, &|| format!("argument `{text}` of `{name}`"))
                        .satisfies(wanted, model)
                    {
                        self.findings.doubted.insert(parameter);
                    }
                }
            }
            None => {
                self.findings.doubted.insert(decl);
                self.plain_arguments(call.arguments);
            }
        }
        if !is_method && self.diverging.contains(&id) {
            self.here.facts = Facts::UNREACHABLE;
        }
        match (func.kind, func.result) {
            (FunctionKind::Class, _) if !is_method => {
                Known { is_exact: true, ..Known::of(Shape::Instance(Base::Func(id))) }
            }
            (FunctionKind::Fun, Some(&result)) => Known::stated(result),
            _ => Known::NOTHING,
        }
    }

    fn check_count(&mut self, name: &str, allowed: std::ops::RangeInclusive<usize>, given: usize, pos: Pos) {
        let wanted = match (*allowed.start(), *allowed.end()) {
            _ if allowed.contains(&given) => return,
            (1, 1) => "1 argument".to_owned(),
            (least, usize::MAX) => format!("at least {least} argument{}", if least == 1 { "" } else { "s" }),
            (least, most) if least == most => format!("{least} arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        self.problems.push(Problem::new(pos, format!("`{name}` takes {wanted}, not {given}")));
    }
}
