//! The table through which a root's C reaches all that depends on the rest of the program.

use super::identifier;
use crate::jit::manifest::{Link, SymbolIndex};
use crate::jit::snapshot::Symbol;

#[derive(Default)]
pub struct Links {
    pub symbols: Vec<Symbol>,
    pub links: Vec<Link>,
    /// For each link: its C type, and its name.
    fields: Vec<(&'static str, String)>,
}

impl Links {
    pub fn index(&mut self, symbol: Symbol) -> SymbolIndex {
        let known = self.symbols.iter().position(|&known| known == symbol);
        known.unwrap_or_else(|| {
            self.symbols.push(symbol);
            self.symbols.len() - 1
        }) as SymbolIndex
    }

    /// C that reads `link`. Its name is made of `label`, which may be any text, and `role`.
    pub(super) fn read(&mut self, link: Link, c_type: &'static str, label: &str, role: &str) -> String {
        let index = self.links.iter().position(|&known| known == link).unwrap_or_else(|| {
            let name = [identifier(label).as_str(), role].join("_").trim_start_matches('_').to_owned();
            let is_taken = self.fields.iter().any(|field| field.1 == name);
            // The entries of the runtime are macros.
            let is_taken = is_taken || name.starts_with("rt_");
            self.fields.push((c_type, if is_taken { format!("{name}{}", self.links.len()) } else { name }));
            self.links.push(link);
            self.links.len() - 1
        });
        format!("link->{}", self.fields[index].1)
    }

    pub(super) fn declaration(&self, name: &str) -> String {
        let fields: String = self.fields.iter().map(|(c_type, name)| format!("\n    {c_type}{name};")).collect();
        format!("LINKS(links_of_{name}, {},{fields})\n", self.fields.len())
    }
}
