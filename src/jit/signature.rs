//! How a native function is called: its C prototype, and the entries that the interpreter uses.

use super::analyses::Analyses;
use super::emit::{GLOBALS_TAG, c_type, has_payload, only_tag, tag_text, unbox};
use super::unit::Root;
use crate::bytecode::{CONTEXT_REGISTER, FIRST_PARAMETER};
use crate::runtime::feedback::Observed;
use crate::runtime::layout::*;
use crate::runtime::site::{Origin, Reason};

#[derive(Clone)]
pub struct Signature {
    pub name: String,
    /// The tag of its context.
    pub context: u64,
    /// The tag that each argument has always had, if any. Those are passed unboxed.
    pub parameters: Vec<Option<u64>>,
    /// Whether it has a parameter `resume`: the head of the loop to start at, or -1.
    resumes: bool,
}

fn usual_tag(seen: &Observed) -> Option<u64> {
    let has_one_detail = seen.kinds.is_power_of_two() && seen.detail != Observed::MIXED;
    let tag = u64::from(seen.kinds.trailing_zeros()) | u64::from(seen.detail) << 32;
    only_tag(seen.kinds).or(has_one_detail.then_some(tag)).filter(|&tag| tag & 0xff != TAG_SLICE && tag != GLOBALS_TAG)
}

impl Signature {
    pub fn of(root: Root, analyses: &Analyses, is_generic: bool) -> Self {
        let function = &analyses.image.program.functions[root.function as usize];
        let plain: String =
            function.name.chars().filter(|&letter| letter.is_ascii_alphanumeric() || letter == '_').take(40).collect();
        let plain = if !plain.is_empty() {
            &plain
        } else if function.kind == crate::bytecode::FunctionKind::Main {
            "top_level"
        } else {
            "anonymous"
        };
        let name = format!("dino_{plain}_{}", root.function);
        if let Some(head) = root.head {
            return Self {
                name: format!("{name}_loop{head}"),
                context: GLOBALS_TAG,
                parameters: Vec::new(),
                resumes: true,
            };
        }
        let seen = &analyses.image.functions[root.function as usize].feedback.parameters;
        let parameters =
            (0..function.parameters as usize).map(|index| seen.get(index).filter(|_| !is_generic).and_then(usual_tag));
        let resumes = !analyses.outline(root.function).loops.is_empty();
        Self { name, context: analyses.block_tag(function.context), parameters: parameters.collect(), resumes }
    }

    pub fn takes_context(&self) -> bool {
        self.context != GLOBALS_TAG
    }

    /// The C parameters that carry Dino values, each with its tag if it is unboxed.
    pub fn variables(&self) -> impl Iterator<Item = (String, Option<u64>)> {
        let context = self.takes_context().then(|| ("context".to_owned(), Some(self.context)));
        let parameters = self.parameters.iter().enumerate().filter(|(_, tag)| tag.is_none_or(has_payload));
        context.into_iter().chain(parameters.map(|(index, &tag)| (format!("p{index}"), tag)))
    }

    pub fn prototype(&self) -> String {
        let variables: String = self.variables().map(|(name, tag)| format!(", {}{name}", c_type(tag))).collect();
        format!(
            "NATIVE Value {}(Vm *vm, i64 budget{variables}{})",
            self.name,
            if self.resumes { ", i64 resume" } else { "" }
        )
    }

    pub fn call(&self, budget: &str, values: &[String], resume: &str) -> String {
        let values = values.iter().map(String::as_str).chain(self.resumes.then_some(resume));
        format!("{}(vm, {budget}{})", self.name, values.map(|value| format!(", {value}")).collect::<String>())
    }

    /// The entry for calls with boxed arguments. It leaves those of other types to the interpreter.
    pub fn call_entry(&self, root: Root, unit: i32) -> String {
        let typed = || self.parameters.iter().enumerate().filter_map(|(index, tag)| Some((index, (*tag)?)));
        let tests: Vec<String> =
            typed().map(|(index, tag)| format!("arguments[{index}].tag != {}", tag_text(tag))).collect();
        let count = self.parameters.len() as u32;
        let mut refusal = String::new();
        if !tests.is_empty() {
            let (function, reason) = (root.function as i32, Reason::Arguments as i32);
            let mut site = vec![
                2 * count as i32 + 1,
                0,
                reason,
                function,
                unit,
                0,
                1,
                function,
                0,
                count as i32 + 1,
                CONTEXT_REGISTER as i32,
            ];
            site.extend(Origin::Payload { tag: self.context, word: 0 }.encode());
            for index in 0..count {
                site.push((FIRST_PARAMETER + index) as i32);
                site.extend(Origin::Boxed { word: 1 + 2 * index }.encode());
            }
            let site = site.iter().map(i32::to_string).collect::<Vec<_>>().join(", ");
            let words: String =
                (0..count).map(|index| format!(", arguments[{index}].tag, arguments[{index}].bits")).collect();
            refusal = format!(
                "    static const i32 site[] = {{{site}}};\n    if (UNLIKELY({})) return rt_leave(vm, site, (i64)context{words});\n",
                tests.join(" || ")
            );
        }
        let value = |(name, tag): (String, Option<u64>)| match name
            .strip_prefix('p')
            .map(|index| format!("arguments[{index}]"))
        {
            Some(argument) => tag.map_or_else(|| argument.clone(), |tag| unbox(&argument, tag)),
            None => name,
        };
        let call = self.call("budget", &self.variables().map(value).collect::<Vec<_>>(), "-1");
        format!(
            "static Value {}_call(Vm *vm, i64 budget, RawInstance *context, Value *arguments) {{\n{refusal}    return {call};\n}}\n",
            self.name
        )
    }

    /// The entry that takes over the interpreter's frame at a loop.
    pub fn resume_entry(&self) -> String {
        let unused = |(_, tag): (String, Option<u64>)| if tag.is_some() { "0" } else { "box(0, 0)" }.to_owned();
        let call = self.call("budget", &self.variables().map(unused).collect::<Vec<_>>(), "head");
        format!("static Value {}_resume(Vm *vm, i64 budget, i64 head) {{\n    return {call};\n}}\n", self.name)
    }
}
