//! Looking into objects and exceptions.

use crate::bytecode::{FunctionKind, Opcode};
use crate::runtime::print::write_with_fields;
use crate::runtime::{Instance, Mutator, Result, Table, TextBuffer, Value, Vector};

fn frozen_text<'gc>(vm: &mut Mutator<'gc>, text: &str) -> Result<Value<'gc>> {
    let mut buffer = TextBuffer::default();
    buffer.push_str(text);
    Ok(buffer.to_text(vm)?.frozen().into())
}

fn record<'n, 'gc>(
    vm: &mut Mutator<'gc>,
    entries: impl IntoIterator<Item = (&'n str, Value<'gc>)>,
) -> Result<Table<'gc>> {
    let table = vm.new_table();
    for (name, value) in entries {
        let key = frozen_text(vm, name)?;
        table.insert(vm, key, value)?;
    }
    Ok(table)
}

crate::builtins! { Lang;
    /// A 1 that `json.write` and `inspect` spell as true.
    #[variable, addition]
    fn r#true(_vm) -> Value { Ok(Value::bool(true)) }

    /// A 0 that they spell as false.
    #[variable, addition]
    fn r#false(_vm) -> Value { Ok(Value::bool(false)) }

    /// What `sprint` gives, but with the public variables of each object. As a statement, it writes that as a line.
    #[addition]
    fn inspect(vm, value: Value) -> Vector {
        let mut out = TextBuffer::default();
        write_with_fields(vm, &mut out, value)?;
        Ok(out.to_text(vm)?.frozen())
    }

    /// A new table of the public variables of `object` that have values, by name.
    #[addition]
    fn fields(vm, object: Instance) -> Table {
        let fields = vm.fields(object, false);
        record(vm, fields.iter().map(|(name, value)| (name.as_str(), *value)))
    }

    /// The calls from where `exception` was first thrown out to where it was caught: tables of `function`, `file`, `line` and `column`.
    #[addition]
    fn backtrace(vm, exception: Instance) -> Vector {
        let mut frames = Vec::new();
        for place in vm.origin(exception).collect::<Vec<_>>() {
            let program = &vm.image.program;
            let function = &program.functions[place.function as usize];
            let position = function.code[place.pc as usize].position;
            let name = if function.kind == FunctionKind::Main { "<top level>".to_owned() } else { function.name.clone() };
            let file = program.files.get(usize::from(position.file)).map(|file| file.name.clone()).unwrap_or_default();
            let is_thrown_again = !frames.is_empty() && function.code[place.pc as usize].opcode == Opcode::Throw;
            if !function.in_library && !is_thrown_again {
                let (name, file) = (frozen_text(vm, &name)?, frozen_text(vm, &file)?);
                let (line, column) = (Value::int(position.line.into()), Value::int(position.column.into()));
                frames.push(record(vm, [("function", name), ("file", file), ("line", line), ("column", column)])?.into());
            }
        }
        vm.vector_of(&frames)
    }
}

pub mod hidden {
    use crate::runtime::{Closure, Instance, Vector};

    crate::builtins! { Hidden;
        /// For `class (…, ...rest)`: the values that `object` has for the parameters of `class` from `first` on.
        fn parameters_from(vm, object: Instance, class: Closure, first: i64) -> Vector {
            let parameters = object.slots(vm).iter().take(vm.image.parameter_count(class.function) as usize);
            let rest: Vec<_> = parameters.skip(first as usize).copied().filter(|value| !value.is_unassigned()).collect();
            vm.vector_of(&rest)
        }
    }
}
