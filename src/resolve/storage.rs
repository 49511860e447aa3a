//! Decides which scopes need instances at run time, and where each variable lives.
//!
//! A variable is a register unless another function names it or its scope's instance can be seen. Such a variable of
//! a scope that runs only once is a global, so an `obj` that serves as a name space costs nothing.

use super::{DeclId, DeclKind, Definition, Model, Place, Scope, ScopeId, ScopeKind};
use crate::syntax::ast::FunctionKind;

/// Handles the declarations and scopes from those indices on.
pub(super) fn place(model: &mut Model, (first_decl, first_scope): (usize, usize), is_interactive: bool) {
    let has_functions = holds_inside(model, first_scope, |scope| !scope.funcs.is_empty());
    let has_named_values = holds_inside(model, first_scope, |scope| declares_named_value(model, scope));
    for index in first_scope..model.scopes.len() {
        let inside = Inside {
            has_functions: has_functions[index - first_scope],
            has_named_values: has_named_values[index - first_scope],
        };
        plan_scope(model, ScopeId(index as u32), inside, is_interactive);
    }
    for index in first_decl..model.decls.len() {
        model.decls[index].place = place_of(model, DeclId(index as u32), is_interactive);
    }
}

/// What a scope holds, at any depth.
struct Inside {
    has_functions: bool,
    has_named_values: bool,
}

/// Whether it declares a function whose context `print` shows and `==` compares: as a value, an object or a thread.
fn declares_named_value(model: &Model, scope: &Scope) -> bool {
    let mut functions = scope.decls.iter().filter_map(|&decl| Some((&model[decl], &model[model[decl].func()?])));
    functions.any(|(decl, func)| decl.escapes || func.kind != FunctionKind::Fun)
}

/// For each scope from `first_scope` on, whether it or one within it passes `test`.
fn holds_inside(model: &Model, first_scope: usize, test: impl Fn(&Scope) -> bool) -> Vec<bool> {
    let scopes = &model.scopes[first_scope..];
    let mut inside = vec![false; scopes.len()];
    for (index, scope) in scopes.iter().enumerate().rev() {
        inside[index] |= test(scope);
        if let Some(parent) = scope.parent.and_then(|parent| (parent.0 as usize).checked_sub(first_scope)) {
            inside[parent] |= inside[index];
        }
    }
    inside
}

fn plan_scope(model: &mut Model, id: ScopeId, inside: Inside, is_interactive: bool) {
    let scope = &model[id];
    let Some(parent) = scope.parent else {
        model[id].runs_once = scope.kind == ScopeKind::Top;
        return;
    };
    // A global would outlive its block, and so put off a `destroy`.
    let is_single = (scope.kind == ScopeKind::Block && !model.has_destroy) || scope.object.is_some();
    let runs_once = is_single && scope.is_outside_loops && model[parent].runs_once && !model[parent].has_instance;
    let is_name_space = runs_once
        && !is_interactive
        && !is_debugged(model, scope)
        && scope.object.is_some_and(|object| {
            let object = &model[object];
            !object.escapes && !model[object.scope].is_visible && !model.is_reflective
        })
        && (model[scope.func].is_module || !is_reached_through_objects(model, scope));
    let is_class = scope.kind == ScopeKind::Body && model[scope.func].kind == FunctionKind::Class;
    let is_visible = (is_class && !is_name_space)
        || scope.has_this
        || scope.destroy.is_some()
        || (model.is_reflective && inside.has_functions);
    let is_named_in_paths = scope.kind == ScopeKind::Body && inside.has_named_values;
    let has_instance = is_visible || (!runs_once && (is_named_in_paths || is_shared(model, scope)));
    let scope = &mut model[id];
    (scope.runs_once, scope.is_visible, scope.has_instance) = (runs_once, is_visible, has_instance);
}

/// Whether the program may ask an object of a class declared in `scope` for one of the scope's own members.
fn is_reached_through_objects(model: &Model, scope: &Scope) -> bool {
    let classes = scope.funcs.iter().map(|&func| &model[func]).filter(|func| func.kind == FunctionKind::Class);
    let mut bodies = classes.filter_map(|class| Some(&model[class.body?]));
    let asked = || scope.decls.iter().map(|&decl| model[decl].name).filter(|name| model.member_names.contains(name));
    bodies.any(|body| asked().any(|name| body.decls.iter().all(|&own| model[own].name != name)))
}

/// Whether functions need the scope's instance: for its variables, or because `==` compares their contexts.
fn is_shared(model: &Model, scope: &Scope) -> bool {
    scope.has_escaping_literal
        || (is_debugged(model, scope) && !scope.decls.is_empty())
        || declares_named_value(model, scope)
        || scope.decls.iter().map(|&decl| &model[decl]).any(|decl| match decl.kind {
            DeclKind::Variable => decl.is_captured && (decl.literal.is_none() || decl.is_assigned),
            DeclKind::Object(_) => decl.is_captured,
            _ => false,
        })
}

fn is_debugged(model: &Model, scope: &Scope) -> bool {
    model.is_debugged && !model[scope.func].in_library
}

fn place_of(model: &Model, id: DeclId, is_interactive: bool) -> Place {
    let decl = &model[id];
    let scope = &model[decl.scope];
    let is_top = decl.scope == ScopeId::TOP;
    match decl.kind {
        DeclKind::Variable | DeclKind::Object(_) => {}
        // Callers read a REPL function from its global, so that a redefinition reaches them.
        DeclKind::Function(func)
            if is_top && is_interactive && matches!(model[func].definition, Definition::Source(_)) =>
        {
            return Place::Global;
        }
        _ => return Place::Nowhere,
    }
    let is_reflected = is_top && (is_interactive || (model.is_reflective && model.member_names.contains(&decl.name)));
    if is_reflected || (scope.kind == ScopeKind::Top && !is_top) {
        Place::Global
    } else if scope.is_visible {
        Place::Slot
    } else if is_debugged(model, scope) {
        if scope.has_instance { Place::Slot } else { Place::Global }
    } else if decl.literal.is_some() && !decl.is_assigned {
        Place::Literal
    } else if !(decl.is_captured || model.has_destroy && scope.object.is_some()) {
        Place::Register
    } else if scope.has_instance {
        Place::Slot
    } else {
        Place::Global
    }
}
