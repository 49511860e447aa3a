//! The table through which C reaches the runtime: the entries of `runtime.h`, and one for each slow path.

use std::collections::BTreeSet;

use crate::c_text::{declaration_in_rust, list, without_comments};
use crate::templates::Instruction;

struct Entry {
    /// The result and the name, as C declares them.
    head: String,
    parameters: Vec<String>,
    /// For a slow path, the Rust call that its entry makes.
    call: Option<String>,
}

impl Entry {
    fn name(&self) -> &str {
        declaration_in_rust(&self.head).0
    }

    fn slow(name: &str, parameters: Vec<String>, call: String) -> Self {
        let parameters = [vec!["Vm *vm".to_owned()], parameters].concat();
        Self { head: format!("Value slow_{name}"), parameters, call: Some(call) }
    }

    fn rust_signature(&self) -> String {
        let parameter = |text: &String| {
            let (name, rust_type) = declaration_in_rust(text);
            format!("{name}: {rust_type}")
        };
        let parameters: Vec<String> = self.parameters.iter().map(parameter).collect();
        let result = format!(" -> {}", declaration_in_rust(&self.head).1);
        format!("({}){}", parameters.join(", "), result.trim_end_matches(" -> ()"))
    }
}

pub struct RuntimeTable(Vec<Entry>);

impl RuntimeTable {
    pub fn new(header: &str, instructions: &[Instruction]) -> Self {
        let header = without_comments(header);
        let prototypes = header.lines().filter_map(|line| line.strip_suffix(");")?.split_once('('));
        let mut entries: Vec<Entry> = prototypes
            .map(|(head, parameters)| Entry {
                head: head.to_owned(),
                parameters: list(parameters).map(str::to_owned).collect(),
                call: None,
            })
            .chain(instructions.iter().filter_map(slow_path))
            .collect();
        let mut names = BTreeSet::new();
        entries.retain(|entry| names.insert(entry.name().to_owned()));
        Self(entries)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A macro `rt_name` for each entry, with its name.
    pub fn c_macros(&self) -> Vec<(String, String)> {
        let define = |(index, entry): (usize, &Entry)| {
            let (name, parameters) = (entry.name(), entry.parameters.join(", "));
            let result = entry.head.strip_suffix(name).unwrap_or_default();
            (format!("rt_{name}"), format!("#define rt_{name} (({result}(*)({parameters}))vm->rt[{index}])"))
        };
        self.0.iter().enumerate().map(define).collect()
    }

    pub fn to_rust(&self) -> String {
        let (mut fields, mut values, mut functions) = (String::new(), String::new(), String::new());
        for entry in &self.0 {
            let (name, signature) = (entry.name(), entry.rust_signature());
            fields += &format!("    {name}: unsafe extern \"C\" fn{signature},\n");
            if let Some(call) = &entry.call {
                functions += &format!("unsafe extern \"C\" fn {name}{signature} {{ {call}.into_status() }}\n");
                values += &format!("    {name},\n");
            } else if entry.head.starts_with("double") {
                functions += &format!("unsafe extern \"C\" {{ fn {name}{signature}; }}\n");
                values += &format!("    {name},\n");
            } else {
                values += &format!("    {name}: entries::{name},\n");
            }
        }
        format!(
            "#[repr(C)] pub struct Runtime {{\n{fields}}}\npub const RUNTIME: Runtime = Runtime {{\n{values}}};\n{functions}"
        )
    }
}

fn slow_path(instruction: &Instruction) -> Option<Entry> {
    if let Some((name, count)) = &instruction.slow_entry {
        let arguments: Vec<String> = (0..*count).map(|index| format!("value{index}")).collect();
        let parameters = arguments.iter().map(|argument| format!("Value {argument}")).collect();
        return Some(Entry::slow(name, parameters, format!("slow::{name}(vm, {})", arguments.join(", "))));
    }
    let name = instruction.slow.as_ref()?;
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for operand in instruction.slow_operands() {
        let operand_name = &operand.name;
        if operand.is_input() {
            parameters.push(format!("Value {operand_name}"));
            arguments.push(operand_name.clone());
        } else if operand.is_run() {
            parameters.extend([format!("const Value *{operand_name}"), "i64 count".to_owned()]);
            arguments.push(format!("unsafe {{ entries::values({operand_name}, count) }}"));
        } else {
            parameters.push(format!("u32 {operand_name}"));
            arguments.push(operand_name.clone());
        }
    }
    let arguments = arguments.join(", ");
    let call = match instruction.builtin {
        Some(_) => format!("vm.call_builtin_of(Opcode::{}, &[{arguments}])", instruction.variant()),
        None => format!("slow::{name}(vm, {arguments})"),
    };
    Some(Entry::slow(name, parameters, call))
}
