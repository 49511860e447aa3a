//! Translates `layout.h`, given without its comments, for its two readers.

use crate::c_text::{bracketed, declaration_in_rust, list, word};

/// The header with one declaration a line, and the size of the runtime table filled in.
pub fn to_c(header: &str, runtime_entries: usize) -> String {
    let spaced = header.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines = spaced.replace("; typedef", ";\ntypedef").replace("; enum", ";\nenum");
    lines.replace("Runtime rt;", &format!("void *rt[{runtime_entries}];")) + "\n"
}

pub fn to_rust(header: &str) -> String {
    let mut rust = String::new();
    for enumeration in header.split("enum ").skip(1) {
        for constant in list(bracketed(enumeration).0) {
            let (name, value) = constant.split_once(" = ").expect("each constant has a value");
            let rust_type = match name.split('_').next() {
                Some("TAG") => "u64",
                Some("KIND" | "FLAG") => "u8",
                Some("ELEMENT" | "SEEN") => "u16",
                _ => "i64",
            };
            rust += &format!("pub const {name}: {rust_type} = {value};\n");
        }
    }
    for structure in header.split("typedef struct ").skip(1) {
        let (name, rest) = word(structure);
        let (name, derive) = match name {
            "Vm" => ("RawVm", ""),
            // Rust's own `Value` has the same two words, and a lifetime.
            "Value" => ("Words", "#[derive(Clone, Copy)]"),
            _ => (name, "#[derive(Clone, Copy)]"),
        };
        rust += &format!("#[repr(C)] {derive} pub struct {name} {{\n");
        for field in bracketed(rest).0.split(';').map(str::trim).filter(|field| !field.is_empty()) {
            let (field, rust_type) = declaration_in_rust(field);
            rust += &format!("    pub(crate) {field}: {rust_type},\n");
        }
        rust += "}\n";
    }
    rust
}
