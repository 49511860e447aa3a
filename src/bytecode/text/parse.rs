//! Reads text into a program, which is not yet verified.

use foldhash::HashMap;

use super::token::{Parsed, Tokens, shown, unquoted};
use super::{FORMAT_VERSION, FUNCTION_KINDS, HINTS, Refusal};
use crate::bytecode::verify::Place;
use crate::bytecode::*;

type Line<'a> = (u32, Tokens<'a>);

/// Where each part of a program stands in its file.
#[derive(Default)]
pub struct LineNumbers {
    instructions: Vec<Vec<u32>>,
    others: HashMap<Place, u32>,
}

impl LineNumbers {
    pub fn of(&self, place: Place) -> u32 {
        match place {
            Place::Instruction(function, pc) => self.instructions[function][pc],
            _ => self.others.get(&place).copied().unwrap_or(1),
        }
    }
}

/// Also gives the version of the format.
pub fn parse(text: &str) -> Result<(Program, u32, LineNumbers), Refusal> {
    let lines: Vec<Line> = (1..).zip(text.lines().map(Tokens::new)).filter(|line| !line.1.is_empty()).collect();
    let (number, first) = lines.first().copied().unwrap_or((1, Tokens::new("")));
    let version = version(first).map_err(|message| Refusal { line: number, message })?;
    let (last_number, mut last) = lines[lines.len() - 1];
    if !(last.accept("end") && last.is_empty()) {
        return Err(Refusal { line: last_number, message: "the file is cut short: its last line is not `end`".into() });
    }
    let opcodes = Opcode::ALL.iter().map(|&opcode| (opcode.info().name, opcode)).collect();
    let mut parser = Parser { opcodes, line: number, ..Parser::default() };
    match parser.program(&lines[1..lines.len() - 1]) {
        Ok(()) => Ok((parser.program, version, parser.lines)),
        Err(message) => Err(Refusal { line: parser.line, message }),
    }
}

fn version(mut line: Tokens) -> Parsed<u32> {
    if !(line.accept("dino") && line.accept("bytecode")) {
        return Err("this is not a bytecode file: those start with `dino bytecode`".to_owned());
    }
    match line.number()? {
        version @ 1..=FORMAT_VERSION => line.finish().map(|()| version),
        version => Err(format!("the file has format {version}, and this dino reads formats 1 to {FORMAT_VERSION}")),
    }
}

fn function_kind(word: &str) -> Option<FunctionKind> {
    FUNCTION_KINDS.iter().find(|kind| kind.0 == word).map(|kind| kind.1)
}

/// The first character of the symbol that a section defines, if it defines one.
fn sigil(keyword: &str) -> Option<char> {
    match keyword {
        "block" => Some('%'),
        "extern" => Some('&'),
        _ => function_kind(keyword).map(|_| '@'),
    }
}

fn starts_section((_, line): &Line) -> bool {
    matches!(line.peek(), "file" | "run" | "library" | "c_unit") || sigil(line.peek()).is_some()
}

#[derive(Default)]
struct Parser<'a> {
    program: Program,
    lines: LineNumbers,
    /// The number of the line being read.
    line: u32,
    opcodes: HashMap<&'static str, Opcode>,
    /// Functions, blocks and externs, each with its sigil.
    symbols: HashMap<&'a str, u32>,
    names: HashMap<String, NameId>,
    /// Of the function being read.
    labels: HashMap<&'a str, u32>,
    constants: HashMap<&'a str, u32>,
}

impl<'a> Parser<'a> {
    /// Reads each of `lines` to its end.
    fn each(
        &mut self,
        lines: &[Line<'a>],
        mut read: impl FnMut(&mut Self, &mut Tokens<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        lines.iter().try_for_each(|&(number, mut line)| {
            self.line = number;
            read(self, &mut line)?;
            line.finish()
        })
    }

    fn mark(&mut self, place: Place) {
        self.lines.others.insert(place, self.line);
    }

    fn program(&mut self, lines: &[Line<'a>]) -> Parsed<()> {
        let first_line = self.line;
        let sections: Vec<_> = lines.chunk_by(|_, next| !starts_section(next)).collect();
        self.define_symbols(&sections)?;
        for section in sections {
            let (heading, body) = section.split_at(1);
            let keyword = heading[0].1.peek();
            self.each(heading, Self::heading)?;
            match keyword {
                "block" => self.each(body, Self::block_line)?,
                "c_unit" => self.each(body, Self::c_unit_line)?,
                _ if function_kind(keyword).is_some() => self.function_body(body)?,
                _ => self.each(body, |_, _| Ok(()))?,
            }
        }
        self.line = first_line;
        if self.lines.others.contains_key(&Place::Main) { Ok(()) } else { Err("no `run` line".to_owned()) }
    }

    /// Numbers the symbols in the order of their sections, so that any line can name a later one.
    fn define_symbols(&mut self, sections: &[&[Line<'a>]]) -> Parsed<()> {
        let mut counts = HashMap::<char, u32>::default();
        for (number, mut heading) in sections.iter().map(|section| section[0]) {
            self.line = number;
            if let Some(sigil) = sigil(heading.word("a keyword")?) {
                let symbol = heading.take(&format!("a `{sigil}` symbol"), |s| s.starts_with(sigil).then_some(s))?;
                let count = counts.entry(sigil).or_default();
                if self.symbols.insert(symbol, *count).is_some() {
                    return Err(format!("`{}` is defined twice", shown(symbol)));
                }
                *count += 1;
            }
        }
        Ok(())
    }

    fn symbol(&self, line: &mut Tokens, sigil: char, what: &str) -> Parsed<u32> {
        line.take(what, |token| self.symbols.get(token).copied().filter(|_| token.starts_with(sigil)))
    }

    fn function_id(&self, line: &mut Tokens) -> Parsed<FunctionId> {
        self.symbol(line, '@', "a function of this file")
    }

    fn block_id(&self, line: &mut Tokens) -> Parsed<BlockId> {
        self.symbol(line, '%', "a block of this file")
    }

    fn extern_id(&self, line: &mut Tokens) -> Parsed<u32> {
        self.symbol(line, '&', "an extern of this file")
    }

    fn label(&self, line: &mut Tokens) -> Parsed<u32> {
        line.take("a label of this function", |token| self.labels.get(token).copied())
    }

    fn intern(&mut self, name: String) -> NameId {
        let names = &mut self.program.names;
        *self.names.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() as NameId - 1
        })
    }

    fn name(&mut self, line: &mut Tokens) -> Parsed<NameId> {
        Ok(self.intern(line.text()?))
    }

    fn library_name(&mut self, line: &mut Tokens) -> Parsed<NameId> {
        let name = line.take("a library name such as `$io.putln`", |token| token.strip_prefix('$'))?;
        Ok(self.intern(shown(name)))
    }

    fn heading(&mut self, line: &mut Tokens<'a>) -> Parsed<()> {
        let keyword = line.word("a keyword")?;
        if sigil(keyword).is_some() {
            line.word("a symbol")?;
        }
        match keyword {
            "file" => {
                line.expect(&self.program.files.len().to_string())?;
                self.program.files.push(SourceFile { name: line.text()?, text: None });
            }
            "run" if self.lines.others.contains_key(&Place::Main) => return Err("a second `run` line".to_owned()),
            "run" => {
                self.mark(Place::Main);
                self.program.main = self.function_id(line)?;
            }
            "library" => {
                self.mark(Place::Library(self.program.library.len()));
                let entry = (line.text()?, self.member(line)?);
                self.program.library.push(entry);
            }
            "extern" => {
                self.mark(Place::Extern(self.program.externs.len()));
                let (name, position) = (line.text()?, position(line, 0)?);
                let symbol = |line: &mut Tokens, sigil| self.symbol(line, sigil, "an extern or a block of this file");
                let (library, kind) = super::externs::Reader(&symbol).read(line)?;
                self.program.externs.push(Extern { name, position, library, kind });
            }
            "c_unit" => {
                self.mark(Place::CUnit(self.program.c_units.len()));
                line.expect(&self.program.c_units.len().to_string())?;
                line.expect("file")?;
                self.program.c_units.push(CUnit { file: line.number()?, fragments: Vec::new() });
            }
            "block" => self.block_heading(line)?,
            _ => {
                let kind = function_kind(keyword).ok_or_else(|| format!("no section starts `{}`", shown(keyword)))?;
                self.function_heading(kind, line)?;
            }
        }
        Ok(())
    }

    fn member(&self, line: &mut Tokens) -> Parsed<Member> {
        let kinds = ["var", "val", "fun", "extern"];
        Ok(match line.take("`var`, `val`, `fun` or `extern`", |word| kinds.contains(&word).then_some(word))? {
            "var" => Member::Variable(line.number()?),
            "val" => Member::Value(line.number()?),
            "fun" => Member::Function(self.function_id(line)?),
            _ => Member::Extern(self.extern_id(line)?),
        })
    }

    fn c_unit_line(&mut self, line: &mut Tokens) -> Parsed<()> {
        let index = self.program.c_units.len() - 1;
        let fragments = &mut self.program.c_units[index].fragments;
        match fragments.last_mut() {
            Some((_, text)) if line.peek() != ".fragment" => *text += &line.text()?,
            _ => {
                line.expect(".fragment")?;
                fragments.push((line.number()?, String::new()));
            }
        }
        Ok(())
    }

    fn block_heading(&mut self, line: &mut Tokens) -> Parsed<()> {
        self.mark(Place::Block(self.program.blocks.len()));
        let block = Block {
            parent: line.accept("in").then(|| self.block_id(line)).transpose()?,
            function: line.accept("of").then(|| self.function_id(line)).transpose()?,
            destroy: line.accept("destroy").then(|| self.function_id(line)).transpose()?,
            is_singleton: line.accept("singleton"),
            ..Block::default()
        };
        self.program.blocks.push(block);
        Ok(())
    }

    fn block_line(&mut self, line: &mut Tokens) -> Parsed<()> {
        let id = self.program.blocks.len() - 1;
        match line.word("a directive")? {
            ".slot" => {
                line.expect(&self.program.blocks[id].slots.len().to_string())?;
                let name = self.name(line)?;
                self.program.blocks[id].slots.push(name);
            }
            access @ (".pub" | ".priv") => {
                self.mark(Place::Member(id, self.program.blocks[id].members.len()));
                let declaration =
                    Declaration { name: self.name(line)?, public: access == ".pub", member: self.member(line)? };
                self.program.blocks[id].members.push(declaration);
            }
            ".trusts" => {
                while !line.is_empty() {
                    let function = self.function_id(line)?;
                    self.program.blocks[id].trusted.push(function);
                }
            }
            other => return Err(format!("a block has no `{}`", shown(other))),
        }
        Ok(())
    }

    fn function_heading(&mut self, kind: FunctionKind, line: &mut Tokens) -> Parsed<()> {
        self.mark(Place::Function(self.program.functions.len()));
        let name = line.text()?;
        line.expect("in")?;
        let function = Function {
            name,
            kind,
            context: self.block_id(line)?,
            position: position(line, 0)?,
            in_library: line.accept("library"),
            is_abstract: line.accept("abstract"),
            hint: HINTS.iter().find(|hint| line.accept(hint.0)).map_or(Hint::None, |hint| hint.1),
            ..Function::default()
        };
        self.program.functions.push(function);
        Ok(())
    }

    fn function_body(&mut self, body: &[Line<'a>]) -> Parsed<()> {
        (self.labels, self.constants) = Default::default();
        let mut instruction_lines = Vec::new();
        for (number, line) in body {
            self.line = *number;
            match line.peek().strip_suffix(':') {
                Some(label) if self.labels.insert(label, instruction_lines.len() as u32).is_some() => {
                    return Err(format!("the label `{}` is defined twice", shown(label)));
                }
                None if !line.peek().starts_with('.') => instruction_lines.push(*number),
                _ => {}
            }
        }
        self.lines.instructions.push(instruction_lines);
        let id = self.program.functions.len() - 1;
        let mut function = std::mem::take(&mut self.program.functions[id]);
        self.each(body, |parser, line| match line.word("an instruction")? {
            label if label.ends_with(':') => Ok(()),
            directive if directive.starts_with('.') => parser.directive(id, &mut function, directive, line),
            mnemonic => parser.instruction(&mut function, mnemonic, line),
        })?;
        self.program.functions[id] = function;
        Ok(())
    }

    fn directive(&mut self, id: usize, function: &mut Function, directive: &str, line: &mut Tokens) -> Parsed<()> {
        match directive {
            ".parameters" => {
                function.parameters = line.number()?;
                line.expect("required")?;
                function.required = line.number()?;
                function.variadic = line.accept("variadic");
            }
            ".registers" => function.registers = line.number()?,
            ".uses" if line.peek().starts_with('$') => function.bases.push(Base::Library(self.library_name(line)?)),
            ".uses" => function.bases.push(Base::Function(self.function_id(line)?)),
            ".scope" => function.scopes.push((register(line)?, self.block_id(line)?)),
            ".handler" => {
                self.mark(Place::Handler(id, function.handlers.len()));
                let (start, end) = (self.label(line)?, self.label(line)?);
                line.expect("->")?;
                function.handlers.push(Handler { start, end, target: self.label(line)? });
            }
            other => return Err(format!("a function has no `{}`", shown(other))),
        }
        Ok(())
    }

    fn instruction(&mut self, function: &mut Function, mnemonic: &str, line: &mut Tokens<'a>) -> Parsed<()> {
        // What follows a dot is what type inference proved, which a file cannot be trusted with.
        let name = mnemonic.split_once('.').map_or(mnemonic, |(name, _)| name);
        let opcode = *self.opcodes.get(name).ok_or_else(|| format!("there is no instruction `{}`", shown(name)))?;
        let mut operands = [0; 4];
        for operand in opcode.info().operands {
            let explain = |message| format!("for `{}` of `{name}`: {message}", operand.name);
            operands[operand.place] = self.operand(function, operand.kind, line).map_err(explain)?;
            if operand.kind.places() == 2 {
                operands[operand.place + 1] = line.number().map_err(explain)?;
            }
        }
        let class = |name: &str| crate::bytecode::missing::CLASSES.into_iter().find(|class| class.info().name == name);
        let if_missing = line.accept("else").then(|| line.take("the class for a missing value", class)).transpose()?;
        let previous = function.code.last().map_or(function.position, |previous| previous.position);
        let position = if line.is_empty() { previous } else { position(line, previous.file)? };
        function.code.push(Instruction { if_missing, ..Instruction::new(opcode, &operands, position) });
        Ok(())
    }

    fn operand(&mut self, function: &mut Function, kind: OperandKind, line: &mut Tokens<'a>) -> Parsed<u32> {
        use OperandKind as Kind;
        match kind {
            Kind::Out | Kind::Scope | Kind::NewScope | Kind::Range | Kind::Window => register(line),
            Kind::In | Kind::String if line.peek().starts_with('r') => register(line),
            Kind::In | Kind::String => {
                let spelling = line.peek();
                let constant = self.constant(line)?;
                let index = self.constants.entry(spelling).or_insert_with(|| {
                    function.constants.push(constant);
                    function.constants.len() as u32 - 1
                });
                Ok(Source::Constant(*index).encode())
            }
            Kind::Target => self.label(line),
            Kind::Hops | Kind::Slot | Kind::Global | Kind::Count | Kind::CUnit => line.number(),
            Kind::Name => self.name(line),
            Kind::Library => self.library_name(line),
            Kind::Function => self.function_id(line),
            Kind::Block => self.block_id(line),
            Kind::Extern => self.extern_id(line),
        }
    }

    fn constant(&mut self, line: &mut Tokens) -> Parsed<Constant> {
        match line.peek().chars().next() {
            Some('@') => self.function_id(line).map(Constant::Function),
            Some('$') => self.library_name(line).map(Constant::Library),
            _ => line.take("a register or a constant", literal),
        }
    }
}

fn literal(token: &str) -> Option<Constant> {
    let is_integer = |text: &str| {
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    Some(match (token, token.split_once('.')) {
        ("unassigned", _) => Constant::Unassigned,
        ("nil", _) => Constant::Nil,
        ("true" | "false", _) => Constant::Bool(token == "true"),
        _ if token.starts_with('"') => Constant::String(unquoted('"', token)?),
        _ if token.starts_with('\'') => Constant::Char(<[u32; 1]>::try_from(unquoted('\'', token)?).ok()?[0]),
        (_, Some(("type", name))) => Constant::Type(type_name(name)?),
        (_, Some(("nan", bits))) => Constant::Float(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)),
        _ if is_integer(token) => Constant::Int(token.parse().ok()?),
        _ => match token.strip_suffix('L') {
            Some(digits) => Constant::Long(is_integer(digits).then(|| digits.to_owned())?),
            None => Constant::Float(token.parse().ok()?),
        },
    })
}

fn register(line: &mut Tokens) -> Parsed<u32> {
    line.take("a register", |token| token.strip_prefix('r')?.parse().ok().filter(|&number| number <= MAX_REGISTERS))
}

fn type_name(keyword: &str) -> Option<TypeName> {
    TypeName::ALL.into_iter().find(|name| name.keyword() == keyword)
}

fn position(line: &mut Tokens, current_file: u16) -> Parsed<Position> {
    line.expect("at")?;
    line.take("`line:column` or `file:line:column`", |token| {
        let mut parts = token.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Position { file: parts.next().map_or(Ok(current_file), str::parse).ok()?, line, column })
    })
}
