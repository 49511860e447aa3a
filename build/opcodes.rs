//! Writes the opcode table.

use crate::pieces;
use crate::templates::{Instruction, camel_case};

pub fn to_c(instructions: &[Instruction]) -> String {
    let names: String = instructions.iter().map(|instruction| format!("OPCODE_{}, ", instruction.name)).collect();
    format!("enum {{ {names}}};\n")
}

pub fn to_rust(instructions: &[Instruction]) -> String {
    let variants: Vec<String> = instructions.iter().map(Instruction::variant).collect();
    let rows: String = instructions.iter().map(row).collect();
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]\n#[repr(u8)]\npub enum Opcode {{ {} }}\n\
         impl Opcode {{ pub const ALL: &[Self] = &[Self::{}]; }}\n\
         static OPCODES: [OpcodeInfo; {}] = [\n{rows}];\n",
        variants.join(", "),
        variants.join(", Self::"),
        variants.len(),
    )
}

fn row(instruction: &Instruction) -> String {
    let operands: String = (instruction.operands.iter())
        .map(|operand| {
            let (name, kind, place) = (&operand.name, camel_case(&operand.kind), operand.place);
            format!("OperandInfo {{ name: {name:?}, kind: OperandKind::{kind}, place: {place} }}, ")
        })
        .collect();
    format!(
        "OpcodeInfo {{ name: {:?}, operands: &[{operands}], cases: &[{}], slow: {:?}, builtin: {:?}, has_effect: {}, \
         freezes: {}, reshapes: {}, resizes: {}, never_throws: {}, falls_through: {} }},\n",
        instruction.name,
        instruction.cases.iter().map(|case| pieces::to_rust(instruction, case)).collect::<String>(),
        instruction.slow.as_ref().map(|name| format!("rt_slow_{name}")),
        instruction.builtin,
        instruction.is("effect"),
        instruction.is("freezes"),
        instruction.is("reshapes"),
        instruction.is("resizes"),
        instruction.is("total"),
        !instruction.is("final"),
    )
}
