//! Instructions that have cases: their templates are pasted in, for the cases that have run.

use super::exits::Ending;
use super::joins::Edge;
use super::state::{Fact, Harm, View};
use super::values::{Val, kind};
use super::{Emitter, Label};
use crate::bytecode::{Case, CaseType, Instruction, Opcode, OperandKind};
use crate::runtime::layout::*;
use crate::runtime::site::Reason;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Never,
    Maybe,
    Surely,
}

/// The tag of a case's type; for `Obj` and `Fun`, only its kind.
pub(super) fn tag_of(case_type: CaseType) -> Option<u64> {
    Some(match case_type {
        CaseType::Any => return None,
        CaseType::Nil => TAG_NIL,
        CaseType::Int => TAG_INT,
        CaseType::Bool => TAG_BOOL,
        CaseType::Float => TAG_FLOAT,
        CaseType::Char => TAG_CHAR,
        CaseType::Type => TAG_TYPE,
        CaseType::Long => TAG_LONG,
        CaseType::Tab => TAG_TAB,
        CaseType::Obj => TAG_OBJ,
        CaseType::Fun => TAG_FUN,
        CaseType::Vec | CaseType::Readable(_) | CaseType::Writable(_) => TAG_VEC,
    })
}

fn view_of(case_type: CaseType) -> Option<View> {
    match case_type {
        CaseType::Readable(element) => Some(View { element, writable: false }),
        CaseType::Writable(element) => Some(View { element, writable: true }),
        _ => None,
    }
}

fn is_input(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::In | OperandKind::String)
}

/// The vector and the index, for a case that starts by testing the one against the other.
fn indexing(instruction: &Instruction, case: &Case, inputs: &[Val]) -> Option<(Val, Val)> {
    let is_indexing =
        matches!(instruction.opcode, Opcode::Index | Opcode::SetIndex) && view_of(case.inputs[0]).is_some();
    is_indexing.then(|| (inputs[0], inputs[1]))
}

impl Emitter<'_> {
    fn fit(&self, value: Val, wanted: CaseType) -> Fit {
        match (tag_of(wanted), self.tag(value), view_of(wanted)) {
            (None, ..) => Fit::Surely,
            (Some(_), None, _) => Fit::Maybe,
            (Some(wanted), Some(known), _) if wanted != kind(known) => Fit::Never,
            (.., None) => Fit::Surely,
            (.., Some(view)) if self.has_view(value, view) => Fit::Surely,
            (.., Some(view)) if view.writable && self.strings.contains_key(&value) => Fit::Never,
            (.., Some(view)) if self.known_element(value).is_some_and(|known| known != view.element) => Fit::Never,
            _ => Fit::Maybe,
        }
    }

    /// The cases to emit, and whether the slow path follows them.
    fn choose_cases(&self, instruction: &Instruction, inputs: &[Val]) -> (Vec<&'static Case>, bool) {
        let (info, record) = (instruction.opcode.info(), self.record());
        let wants_slow = info.slow.is_some() && (self.is_generic || record.took_slow_path());
        let mut chosen = Vec::new();
        for (index, case) in info.cases.iter().enumerate() {
            let fit = inputs.iter().zip(case.inputs).map(|(&value, &wanted)| self.fit(value, wanted)).min();
            let has_run = record.cases >> index & 1 == 1;
            // Some cases that take anything are only for what the others leave.
            let is_last_resort = !has_run && !chosen.is_empty() && case.inputs.contains(&CaseType::Any);
            // The next case may take the same types, for the values that this one gives up.
            let twin = info.cases.get(index + 1).filter(|next| next.inputs == case.inputs);
            let has_twin = twin.is_some() && record.cases >> (index + 1) & 1 == 1;
            match fit.unwrap_or(Fit::Surely) {
                Fit::Surely if has_twin => chosen.extend(has_run.then_some(case)),
                Fit::Surely if !is_last_resort => {
                    chosen.push(case);
                    return (chosen, wants_slow && !case.total);
                }
                Fit::Maybe if has_run || self.is_generic && record.cases == 0 && chosen.is_empty() => chosen.push(case),
                _ => {}
            }
        }
        (chosen, wants_slow)
    }

    /// Tells whether the next instruction can be reached.
    pub(super) fn by_cases(&mut self, instruction: &Instruction) -> bool {
        let operands = instruction.opcode.info().operands.iter().filter(|operand| is_input(operand.kind));
        let inputs: Vec<Val> = operands.map(|operand| self.source(instruction.operands[operand.place])).collect();
        let (cases, has_slow_path) = self.choose_cases(instruction, &inputs);
        if cases.is_empty() && !has_slow_path {
            self.leave_at(self.pc(), Reason::Unreached);
            return false;
        }
        let arms = cases.len() + usize::from(has_slow_path);
        self.choices += u32::from(arms > 1);
        let mut edges: Vec<Edge> = Vec::new();
        let mut goes_on = true;
        for arm in 0..arms {
            let next = (arm + 1 < arms).then(|| (self.new_label("other"), self.state.clone()));
            goes_on = match cases.get(arm) {
                Some(case) => self.paste(instruction, case, &inputs, next.as_ref().map(|next| next.0)),
                None => self.slow_path(instruction, &inputs),
            };
            if goes_on && arms > 1 {
                edges.push(self.edge());
            }
            if let Some((label, before)) = next {
                self.state = before;
                self.place(label);
            }
        }
        self.choices -= u32::from(arms > 1);
        if arms > 1 { self.join_after(edges) } else { goes_on }
    }

    /// Emits one case, which goes to `fail`, or else to the guards' exit, where it does not apply.
    fn paste(&mut self, instruction: &Instruction, case: &Case, inputs: &[Val], fail: Option<Label>) -> bool {
        let info = instruction.opcode.info();
        let template = self.template_for(instruction, case, inputs);
        let fits = inputs.iter().zip(case.inputs).all(|(&value, &wanted)| self.fit(value, wanted) == Fit::Surely);
        let is_sure = fits && !template.contains("$fail");
        let fail = fail.or_else(|| (!is_sure).then(|| self.guard()));
        let mut bindings = self.bind_inputs(instruction, case, inputs, fail);
        let result = case.result.map(|result| self.variable(tag_of(result)));
        bindings.extend(result.map(|result| (info.operands[0].name.to_owned(), result.to_string())));
        for operand in
            info.operands.iter().filter(|operand| matches!(operand.kind, OperandKind::Function | OperandKind::Block))
        {
            bindings.push((operand.name.to_owned(), self.linked(operand.place).to_string()));
        }
        let throws = template.contains("$throw").then(|| self.new_label("threw"));
        for (name, label) in [("fail", fail.filter(|_| template.contains("$fail"))), ("throw", throws)] {
            bindings.extend(label.map(|label| (name.to_owned(), self.use_label(label))));
        }
        bindings.push(("taken".to_owned(), "taken".to_owned()));
        self.output.statements(&substitute(template, &bindings));
        if let Some(label) = throws {
            self.when("0", |this| {
                this.place(label);
                this.throw();
            });
        }

        self.state.suffer(if case.freezes { Harm::Freezes } else { Harm::None });
        if info.has_effect {
            self.effect(Harm::None);
        }
        if let Some(resized) = case.inputs.first().copied().and_then(view_of).filter(|_| info.resizes) {
            let kept = self.state.views.get(&inputs[0]).copied();
            self.state.views.retain(|_, view| view.element != resized.element);
            let (views, in_bounds) = (&self.state.views, &mut self.state.in_bounds);
            in_bounds.retain(|pair| views.contains_key(&pair.0));
            self.state.views.extend(kept.map(|view| (inputs[0], view)));
            let (value, vector) = (inputs[0], self.peek(inputs[0], TAG_VEC));
            emit!(self, "{value}_length = {vector}->length;");
            if template.contains("->data") {
                emit!(self, "{value}_data = {vector}->data;");
            }
        }
        if let Some((vector, key)) = indexing(instruction, case, inputs) {
            self.note(vector, Fact::Indexed { key, pc: self.state.frames[0].pc });
        }
        if let Some(mut result) = result {
            if instruction.opcode == Opcode::Length && case.inputs == [CaseType::Vec] {
                self.lengths.insert(result, inputs[0]);
            }
            if case.result == Some(CaseType::Any) && !info.has_effect {
                result = self.expect_as_variable(result);
            }
            self.set_register(instruction.operands[0], result);
        }
        instruction.target().is_none_or(|target| self.branch("taken", target))
    }

    /// Leaves out the test of a divisor that is a positive constant, and of an index that is known to be in bounds.
    fn template_for(&self, instruction: &Instruction, case: &Case, inputs: &[Val]) -> &'static str {
        let is_safe = matches!(instruction.opcode, Opcode::Div | Opcode::Rem) && self.is_positive(inputs[1])
            || indexing(instruction, case, inputs).is_some_and(|pair| self.state.in_bounds.contains(&pair));
        case.template.split_once("goto $fail; ").filter(|_| is_safe).map_or(case.template, |parts| parts.1)
    }

    /// A result of the usual type is moved to a variable of that type, so that the compiler loads it as one.
    fn expect_as_variable(&mut self, found: Val) -> Val {
        self.expect(found, false);
        self.state.tags.remove(&found).map_or(found, |tag| self.define(Some(tag), &self.peek(found, tag)))
    }

    /// Tests the inputs' types, and gives the C for each name in the template.
    fn bind_inputs(
        &mut self,
        instruction: &Instruction,
        case: &Case,
        inputs: &[Val],
        fail: Option<Label>,
    ) -> Vec<(String, String)> {
        let operands = instruction.opcode.info().operands.iter().filter(|operand| is_input(operand.kind));
        let mut bindings = Vec::new();
        for ((operand, &wanted), &value) in operands.zip(case.inputs).zip(inputs) {
            let (name, tag, view) = (operand.name, tag_of(wanted), view_of(wanted));
            match (fail.filter(|_| self.fit(value, wanted) != Fit::Surely), tag, view) {
                (Some(fail), _, Some(view)) => self.require_view(value, view, fail),
                (Some(fail), Some(TAG_OBJ), _) => self.bail_if(&format!("(u8){value}.tag != TAG_OBJ"), fail),
                (Some(fail), Some(tag), _) => self.require_tag(value, tag, fail),
                _ => {}
            }
            bindings.push((format!("{name}.tag"), self.tag_c(value)));
            bindings.extend(view.map(|view| (format!("{name}_data"), self.data_c(value, view.element))));
            bindings.extend((tag == Some(TAG_VEC)).then(|| (format!("{name}_length"), self.length_c(value))));
            // An instance whose tag alone is read need not be allocated.
            let whole = format!("${name}");
            if placeholders(case.template).any(|placeholder| placeholder == whole) {
                bindings.push((name.to_owned(), self.converted(value, tag)));
            }
        }
        bindings
    }

    fn slow_path(&mut self, instruction: &Instruction, inputs: &[Val]) -> bool {
        let info = instruction.opcode.info();
        let mut inputs = inputs.iter();
        let mut call = format!("{}(vm", info.slow.unwrap_or_default());
        for operand in info.operands {
            let argument = match operand.kind {
                OperandKind::Out | OperandKind::Target => continue,
                OperandKind::Range => {
                    let values =
                        self.registers(instruction.operands[operand.place], instruction.operands[operand.place + 1]);
                    self.array(&values)
                }
                kind if is_input(kind) => inputs.next().map(|&value| self.boxed(value)).unwrap_or_default(),
                _ => self.linked(operand.place).to_string(),
            };
            call += &format!(", {argument}");
        }
        let harm = if info.reshapes {
            Harm::Reshapes
        } else if info.freezes {
            Harm::Freezes
        } else {
            Harm::None
        };
        self.runtime_call(instruction, &format!("{call})"), harm)
    }

    /// Emits a call that runs no Dino code and does the whole instruction.
    pub(super) fn runtime_call(&mut self, instruction: &Instruction, call: &str, harm: Harm) -> bool {
        let info = instruction.opcode.info();
        let mut result = self.define(None, call);
        self.state.suffer(harm);
        if info.has_effect {
            self.effect(harm);
        }
        if !info.falls_through {
            self.throw();
            return false;
        }
        let is_used =
            instruction.destination().is_some_and(|register| self.live_before(self.pc() + 1).contains(register));
        if instruction.opcode == Opcode::CallBuiltin {
            result = self.accept(result, Ending::MayUnwind);
        } else if info.has_effect && is_used {
            result = self.accept(result, Ending::MayThrow);
        } else {
            if !info.never_throws {
                self.when(&format!("UNLIKELY({result}.tag == TAG_THROW)"), Self::throw);
            }
            if is_used {
                result = self.expect_as_variable(result);
            }
        }
        instruction.destination().inspect(|&register| self.set_register(register, result));
        instruction.target().is_none_or(|target| self.branch(&format!("{result}.bits"), target))
    }
}

/// Each `$name` of a template, with a `.tag` that follows it.
fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    template.match_indices('$').map(|(start, _)| {
        let rest = &template[start + 1..];
        let length =
            rest.find(|character: char| !character.is_ascii_alphanumeric() && character != '_').unwrap_or(rest.len());
        &template[start..=start + length + if rest[length..].starts_with(".tag") { 4 } else { 0 }]
    })
}

pub(super) fn substitute(template: &str, bindings: &[(String, String)]) -> String {
    let mut pieces = template.split('$');
    let mut c = pieces.next().unwrap_or_default().to_owned();
    for (piece, placeholder) in pieces.zip(placeholders(template)) {
        let name = &placeholder[1..];
        c += bindings.iter().find(|binding| binding.0 == name).map_or(placeholder, |binding| &binding.1);
        c += &piece[name.len()..];
    }
    c
}
