//! What the C of a REPL input inherits from earlier inputs, each of which is a unit of its own.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::libraries::{Module, SymbolKind};
use super::{typed, unit};
use crate::bytecode::{ExternKind, Program};

/// A typed extern whose function an earlier unit defines.
struct Loan {
    external: u32,
    unit: u32,
    function: NonNull<c_void>,
}

#[derive(Default)]
pub struct Inheritance {
    /// The `#include` lines of the earlier units, each with its unit and line.
    includes: Vec<(u32, u32, String)>,
    loans: Vec<Loan>,
}

impl Inheritance {
    /// `earlier` holds the loaded units, the oldest first.
    pub fn of(program: &Program, index: u32, earlier: &[(u32, Module)]) -> Self {
        let fragments = |unit: u32| &program.c_units[unit as usize].fragments;
        let mut loans = Vec::new();
        // Fragments of its own could clash with a lender's.
        for (external, declared) in unit::typed_externs(program, index)
            .filter(|it| fragments(index).is_empty() && matches!(it.1.kind, ExternKind::Typed { .. }))
        {
            let owners = earlier.iter().rev().filter(|(unit, _)| !fragments(*unit).is_empty());
            let mut found =
                owners.filter_map(|(unit, it)| Some((*unit, it.symbol(&declared.name, SymbolKind::Function)?)));
            loans.extend(found.next().map(|(unit, function)| Loan { external, unit, function }));
        }
        let includes_of = |unit: u32| {
            let lines = fragments(unit).iter().flat_map(|(first, text)| (*first..).zip(text.lines()));
            lines.filter(|(_, line)| unit::included(line).is_some()).map(move |(at, line)| (unit, at, line.trim()))
        };
        // A header may have no guard against being included twice.
        let whole = loans.iter().map(|loan| loan.unit).chain([index]);
        let mut present: Vec<&str> = whole.flat_map(includes_of).map(|(.., line)| line).collect();
        let mut includes = Vec::new();
        for (unit, at, line) in earlier.iter().flat_map(|(unit, _)| includes_of(*unit)) {
            if !present.contains(&line) {
                present.push(line);
                includes.push((unit, at, line.to_owned()));
            }
        }
        Self { includes, loans }
    }

    /// The C that goes before the unit's own, as unit, line and text. A lender's is there for its prototypes.
    pub fn fragments<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (u32, u32, &'a str)> {
        let mut lenders: Vec<u32> = self.loans.iter().map(|loan| loan.unit).collect();
        lenders.sort_unstable();
        lenders.dedup();
        let includes = self.includes.iter().map(|(unit, line, text)| (*unit, *line, text.as_str()));
        includes.chain(lenders.into_iter().flat_map(|lender| unit::fragments(program, lender)))
    }

    pub fn is_lent(&self, external: u32) -> bool {
        self.loans.iter().any(|loan| loan.external == external)
    }

    /// Whether the unit holds a copy of earlier code, whose symbols must not stand in for the original's.
    pub fn has_copies(&self) -> bool {
        !self.loans.is_empty()
    }

    /// The pointers of the wrappers that must aim at earlier functions, so that those keep their variables.
    pub fn pointers(&self) -> impl Iterator<Item = (String, NonNull<c_void>)> {
        self.loans.iter().map(|loan| (typed::pointer_name(loan.external), loan.function))
    }
}
