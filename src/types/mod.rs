//! Checks a resolved program against its annotations, and tells lowering which run-time checks it can leave out.
//!
//! Only a program with annotations comes here. An error is reported only where it is certain and an annotation is
//! involved; all else is left to the run. A variable without an annotation has the type that all its assignments agree
//! on, so the program is walked again until what is known of such variables has settled.

mod assignment;
mod call;
mod expression;
mod flow;
mod known;
mod statement;

use foldhash::{HashMap, HashSet};

use self::flow::{Facts, Path};
pub use self::known::Known;
use crate::resolve::{Base, DeclId, DeclKind, FuncId, Model, Place, ScopeId, ScopeKind, Shape, Type};
use crate::syntax::ast::{Expr, ExprKind, Function, FunctionKind, Stmt};
use crate::syntax::{Pos, Problem, Symbol, Workspace};

/// After so many walks, nothing is assumed of the variables that are assigned.
const MAX_WALKS: usize = 5;

/// A node of the tree, by its address.
type Node = *const ();

fn node<T>(it: &T) -> Node {
    std::ptr::from_ref(it).cast()
}

/// The fields of one name that have one type.
pub struct Fields<'a> {
    pub ty: Type<'a>,
    /// The scopes through whose instances `.name` reaches such a field.
    pub holders: Vec<ScopeId>,
}

/// What the checks of a program's inputs so far have found.
#[derive(Default)]
pub struct Types<'a> {
    values: HashMap<Node, Known<'a>>,
    /// What `target op= value` stores, by its value.
    combined: HashMap<Node, Known<'a>>,
    /// The annotation of the field that `object.name = …` is sure to reach.
    targets: HashMap<Node, Type<'a>>,
    /// The int literals that stand where a float is wanted.
    widened: HashSet<Node>,
    /// The reads and calls that are sure to give a number or a character, because an annotation says so.
    assured: HashMap<Node, Shape<'a>>,
    /// The parameters for which every call is known, and passes the stated type.
    proved_parameters: HashSet<DeclId>,
    /// The calls, made as statements, after which a function with a result type ends.
    final_calls: HashSet<Node>,
    fields: HashMap<Symbol, Vec<Fields<'a>>>,
    subclasses: HashMap<Base, Vec<FuncId>>,
    /// The type of each variable without an annotation, as far as it is known.
    inferred: HashMap<DeclId, Known<'a>>,
}

/// One input of a program, resolved.
pub struct Input<'i, 'a> {
    pub statements: &'a [Stmt<'a>],
    pub model: &'i Model<'a>,
    pub workspace: &'a Workspace,
    /// The declarations and functions from these on are new in it.
    pub first_decl: usize,
    pub first_func: usize,
}

impl<'a> Types<'a> {
    /// Gives the mistakes of an input. Unless it `is_sound` and has none, its fields are forgotten.
    pub fn check(&mut self, input: &Input<'_, 'a>, is_sound: bool) -> Vec<Problem> {
        let model = input.model;
        for (id, func) in (0..).zip(&model.funcs).skip(input.first_func) {
            func.bases.iter().for_each(|&base| self.subclasses.entry(base).or_default().push(FuncId(id)));
        }
        let mut checker = Checker::new(self, input);
        for walk in 1..=MAX_WALKS + 1 {
            checker.distrusts_assignments = walk > MAX_WALKS;
            if !checker.walk(input) {
                break;
            }
        }
        let Checker { problems, findings, .. } = checker;
        self.widened.extend(&findings.widened);
        // A host or a later input could store what no check has seen.
        if !input.workspace.options.interactive && !input.workspace.options.gives_result {
            self.proved_parameters.extend(findings.proved_parameters(model));
            self.assured.extend(findings.assured);
        }
        if is_sound && problems.is_empty() {
            (input.first_decl as u32..model.decls.len() as u32).for_each(|decl| self.list_field(model, DeclId(decl)));
        }
        problems
    }

    fn list_field(&mut self, model: &Model<'a>, id: DeclId) {
        let decl = &model[id];
        let is_reachable = decl.place == Place::Slot && model[decl.scope].is_visible
            || decl.scope == ScopeId::TOP && model.is_reflective;
        let Some(&ty) = decl.annotation.filter(|_| is_reachable && member_of(model, decl.scope, decl.name) == Some(id))
        else {
            return;
        };
        let groups = self.fields.entry(decl.name).or_default();
        let index = groups.iter().position(|group| group.ty == ty).unwrap_or_else(|| {
            groups.push(Fields { ty, holders: Vec::new() });
            groups.len() - 1
        });
        let mut pending = vec![decl.scope];
        while let Some(scope) = pending.pop() {
            groups[index].holders.push(scope);
            // An object also offers the members of the object around it.
            if model[scope].kind == ScopeKind::Body && model[model[scope].func].kind == FunctionKind::Class {
                let classes =
                    model[scope].funcs.iter().map(|&func| &model[func]).filter(|func| func.kind == FunctionKind::Class);
                let bodies = classes.filter_map(|class| class.body).filter(|&body| model[body].has_instance);
                pending.extend(bodies.filter(|&body| member_of(model, body, decl.name).is_none()));
            }
        }
    }

    /// What is known of a container that is indexed, or of a value that goes where a type is wanted.
    #[inline]
    pub fn of(&self, expr: &Expr) -> Known<'a> {
        self.values.get(&node(expr.bare())).copied().unwrap_or(Known::NOTHING)
    }

    pub fn combined_with(&self, value: &Expr) -> Known<'a> {
        self.combined.get(&node(value)).copied().unwrap_or(Known::NOTHING)
    }

    pub fn field_at(&self, target: &Expr) -> Option<Type<'a>> {
        self.targets.get(&node(target)).copied()
    }

    pub fn fields_named(&self, name: Symbol) -> &[Fields<'a>] {
        self.fields.get(&name).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn is_widened(&self, literal: &Expr) -> bool {
        self.widened.contains(&node(literal))
    }

    pub fn assured(&self, expr: &Expr) -> Option<Shape<'a>> {
        self.assured.get(&node(expr)).copied()
    }

    pub fn is_proved(&self, parameter: DeclId) -> bool {
        self.proved_parameters.contains(&parameter)
    }

    #[inline]
    pub fn is_final_call(&self, call: &Expr) -> bool {
        self.final_calls.contains(&node(call))
    }

    pub fn subclasses(&self, class: Base) -> &[FuncId] {
        self.subclasses.get(&class).map_or(&[], Vec::as_slice)
    }

    /// What is known of a variable: its annotation, or else what was inferred.
    pub fn of_variable(&self, model: &Model<'a>, decl: DeclId) -> Known<'a> {
        model[decl]
            .annotation
            .map(|&ty| Known::stated(ty))
            .or_else(|| self.inferred.get(&decl).copied())
            .unwrap_or(Known::ANY)
    }
}

/// What `instance.name` finds in a scope itself.
pub fn member_of(model: &Model, scope: ScopeId, name: Symbol) -> Option<DeclId> {
    model[scope].decls.iter().copied().rfind(|&decl| model[decl].name == name && !model[decl].is_hidden)
}

struct Checker<'c, 'a> {
    types: &'c mut Types<'a>,
    model: &'c Model<'a>,
    workspace: &'a Workspace,
    problems: Vec<Problem>,
    /// This walk has learned something that an earlier part of it needed.
    has_changed: bool,
    distrusts_assignments: bool,
    first_func: usize,
    /// The variables that `use` has copied, which code that is not theirs may assign.
    copied: HashSet<DeclId>,
    /// The functions that some class replaces with one that takes other arguments.
    reshaped: HashSet<*const Function<'a>>,
    /// The functions that never return.
    diverging: HashSet<FuncId>,
    /// What may become nil in each loop.
    nil_in_loops: HashMap<Pos, Vec<Path>>,
    /// Each assignment so far that may have stored nil.
    nil_stores: Vec<Path>,
    walked_modules: HashSet<FuncId>,
    findings: Findings<'a>,
    here: Frame,
}

/// What one walk has found, which a later one may not confirm.
#[derive(Default)]
struct Findings<'a> {
    widened: Vec<Node>,
    assured: Vec<(Node, Shape<'a>)>,
    /// The functions that are called by name with annotated arguments.
    called: HashSet<DeclId>,
    /// The functions that are named for anything else, and the parameters that are given something unproved.
    doubted: HashSet<DeclId>,
}

impl Findings<'_> {
    fn proved_parameters(&self, model: &Model) -> Vec<DeclId> {
        let copied: HashSet<_> =
            model.inlays.iter().flat_map(|inlay| inlay.decls.iter().flat_map(|(&from, &to)| [from, to])).collect();
        let is_closed = |decl: &&DeclId| {
            !self.doubted.contains(decl)
                && !copied.contains(decl)
                && !model[model[**decl].scope].is_visible
                && !model.is_reflective
        };
        // `closure (instance)` gives the function of any instance that the program can hold.
        let funcs =
            self.called.iter().filter(is_closed).filter_map(|&decl| model[decl].func()).map(|func| &model[func]);
        let funcs = funcs.filter(|func| func.body.is_some_and(|body| !model[body].is_visible));
        funcs.flat_map(|func| &func.parameters).copied().filter(|parameter| !self.doubted.contains(parameter)).collect()
    }
}

/// The state of the function being walked.
#[derive(Default)]
struct Frame {
    func: FuncId,
    facts: Facts,
    /// What holds at the `break` and `continue` statements of each loop or match around.
    exits: Vec<[Facts; 2]>,
    /// The expression statement that is last in the body.
    result_at: Option<Node>,
    /// Control can come to a `return`, or to that statement.
    has_return: bool,
    has_result: bool,
}

impl<'c, 'a> Checker<'c, 'a> {
    fn new(types: &'c mut Types<'a>, input: &Input<'c, 'a>) -> Self {
        let model = input.model;
        let copied = model.inlays.iter().flat_map(|inlay| inlay.decls.iter().flat_map(|(&from, &to)| [from, to]));
        let signature = |func: FuncId| {
            let defaults =
                model[func].source().map(|it| it.parameters.iter().filter(|it| it.default.is_some()).count());
            let parameters: Vec<_> = model[func].parameters.iter().map(|&decl| model[decl].annotation).collect();
            (parameters, defaults, model[func].is_variadic)
        };
        let reshaped = model.overrides.iter().filter(|&&[old, new]| signature(old) != signature(new));
        let (problems, diverging, nil_in_loops, nil_stores, walked_modules, here) = Default::default();
        Self {
            types,
            model,
            workspace: input.workspace,
            problems,
            has_changed: false,
            distrusts_assignments: false,
            first_func: input.first_func,
            copied: copied.filter(|&decl| model[decl].is_captured).collect(),
            reshaped: reshaped.filter_map(|pair| model[pair[0]].source()).map(std::ptr::from_ref).collect(),
            diverging,
            nil_in_loops,
            nil_stores,
            walked_modules,
            findings: Findings::default(),
            here,
        }
    }

    /// Tells whether another walk is needed.
    fn walk(&mut self, input: &Input<'_, 'a>) -> bool {
        self.problems.clear();
        self.nil_stores.clear();
        self.walked_modules.clear();
        self.findings = Findings::default();
        (self.here, self.has_changed) = (Frame::default(), false);
        self.statements(input.statements);
        self.has_changed
    }

    fn text(&self, name: Symbol) -> &'a str {
        self.workspace.names.text(name)
    }

    fn spell(&self, ty: Type) -> String {
        self.model.spell(&self.workspace.names, ty)
    }

    /// The declaration that a name, or a member of an `obj`, a module or a space, stands for.
    fn named(&self, expr: &Expr) -> Option<DeclId> {
        let is_marked = matches!(expr.kind, ExprKind::Name(_) | ExprKind::Member(..));
        Some(DeclId(expr.mark.get())).filter(|&decl| is_marked && decl != DeclId::NONE)
    }

    /// The name of the builtin that `expr` stands for.
    fn builtin(&self, expr: &Expr) -> Option<&'a str> {
        if let DeclKind::Builtin(builtin) = self.model[self.named(expr)?].kind { Some(builtin.name) } else { None }
    }

    fn record(&mut self, expr: &Expr, known: Known<'a>) {
        self.types.values.insert(node(expr.bare()), known);
    }

    fn is_annotated(&self, func: FuncId) -> bool {
        let func = &self.model[func];
        func.result.is_some() || func.parameters.iter().any(|&decl| self.model[decl].annotation.is_some())
    }
}
