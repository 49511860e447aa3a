//! The C function through which Dino calls an ordinary C function, or reads a constant.

use std::fmt::Write;

use super::real::{Real, Shape};
use super::values::{Writer, Written, holds, packing};
use super::{block_name, is_errno, pointer_name, unboxed_name, wrapper_name};
use crate::bytecode::{CSignature, CType, Length, Passing, Plain};
use crate::runtime::layout::{TAG_CHAR, TAG_FLOAT, TAG_HIDE, TAG_INT};

const HEADING: &str = "(void *dino_vm, const val_t *dino_args, long dino_count)";
/// In the list of types that `dino_scalars` is given: it leaves this argument as it is.
pub const NO_SCALAR: u64 = 0xff;

pub fn no_prototype(name: &str) -> String {
    format!("the typed extern `{name}` has no prototype; include its header between `%{{` and `%}}`")
}

/// Whether C passes a `real` just as native code passes a `plain`. A result must also fill its register.
fn is_passed_alike(plain: Plain, real: &Real, is_result: bool) -> bool {
    match (plain, &real.shape) {
        (Plain::Int, &Shape::Integer { size, .. }) => size == 8 || size == 4 && !is_result,
        (Plain::Float, Shape::Float { size: 8 }) | (Plain::Nil, Shape::Void) => true,
        (Plain::Hide | Plain::Bytes, Shape::Pointer(_)) => true,
        _ => false,
    }
}

/// Native code calls the C function itself if `is_alike`, and otherwise one that converts.
fn unboxed_entry(index: u32, callee: &str, parameters: &[Plain], result: Plain, is_alike: bool) -> String {
    let name = unboxed_name(index);
    if is_alike {
        return format!("DINO_SHARED void *const {name} = (void *){callee};\n");
    }
    let c_type = |plain| match plain {
        Plain::Int => "long",
        Plain::Float => "double",
        Plain::Nil => "void",
        _ => "void *",
    };
    let arguments: Vec<_> = (0..parameters.len()).map(|number| format!("dino_a{number}")).collect();
    let declared: Vec<_> =
        parameters.iter().zip(&arguments).map(|(&it, name)| format!("{} {name}", c_type(it))).collect();
    format!(
        "static {} {name}_call({}) {{ {}{callee}({}); }}\nDINO_SHARED void *const {name} = (void *){name}_call;\n",
        c_type(result),
        if declared.is_empty() { "void".to_owned() } else { declared.join(", ") },
        if result == Plain::Nil { "" } else { "return " },
        arguments.join(", ")
    )
}

/// What one parameter adds to its wrapper. Its C argument is the variable `dino_aN`.
#[derive(Default)]
pub struct Pieces {
    /// Goes before the wrapper.
    pub outside: String,
    /// For a scalar: its tag, and the test that it needs no conversion.
    scalar: Option<(u64, String)>,
    pub before: String,
    /// Runs once all arguments are known to be right.
    pub commit: String,
    /// Runs right after the call, whatever has been raised.
    pub undo: String,
    after: String,
    /// The value of an `out` parameter.
    output: Option<String>,
    /// Whether C wants a zero after the bytes, which the vector's own may lack.
    is_terminated: bool,
}

/// A parameter, and the C text that stands for it.
pub struct Parameter<'a> {
    pub external: u32,
    /// Among C's, from 0.
    pub number: usize,
    /// As messages name it.
    pub what: String,
    pub passing: Passing,
    pub real: &'a Real,
    /// The Dino argument.
    pub value: String,
    /// Whether Dino code may run during the call, and so move or change a vector.
    pub calls_back: bool,
}

impl Writer<'_> {
    pub fn constant(&self, index: u32, c_type: &CType) -> Written {
        let external = &self.request.program.externs[index as usize];
        let (name, what) = (&external.name, format!("`{}`", external.name));
        let value = match self.answers.name(name) {
            _ if is_errno(external) => {
                self.to_dino(&what, c_type, &Real::default(), "dino_support->dino_saved_errno(dino_vm)", None)?
            }
            Some(real) if real.is_unknown() => return Err(format!("the macro {what} is not a value")),
            Some(real @ Real { shape: Shape::Record { .. }, .. }) => {
                format!("({{ __auto_type dino_r = {name}; {}; }})", self.to_dino(&what, c_type, real, "dino_r", None)?)
            }
            Some(real) => self.to_dino(&what, c_type, real, &format!("({name})"), None)?,
            None => return Err(format!("C has no {what} here; include its header between `%{{` and `%}}`")),
        };
        Ok(format!(
            "DINO_SHARED val_t {}{HEADING} {{\n    return {value};\ndino_fail: __attribute__((unused)); return DINO_THROWN;\n}}",
            wrapper_name(index)
        ))
    }

    /// The types of the parameters that the call has in C, and of its result.
    fn prototype(&self, name: &str, count: usize) -> Result<(Vec<Real>, Real), String> {
        let real = self.answers.name(name).ok_or_else(|| no_prototype(name))?;
        let function = real.target().filter(|_| matches!(real.shape, Shape::Pointer(_))).unwrap_or(real);
        match &function.shape {
            Shape::Function { parameters, result, is_open }
                if count == parameters.len() || *is_open && count > parameters.len() =>
            {
                Ok((
                    parameters.iter().cloned().chain(std::iter::repeat(Real::default())).take(count).collect(),
                    (**result).clone(),
                ))
            }
            Shape::Function { parameters, .. } => Err(format!(
                "`{name}` is declared with {count} of C's {} parameters: its prototype is `{}`",
                parameters.len(),
                function.spelling
            )),
            Shape::Unknown => Ok((vec![Real::default(); count], Real::default())),
            _ => Err(format!("`{name}` is no function in C, but a `{}`; read it with `extern val`", real.spelling)),
        }
    }

    pub fn function(&self, index: u32, signature: &CSignature) -> Written {
        let (external, surroundings) = (&self.request.program.externs[index as usize], self.request.surroundings);
        let (name, wrapper, calls_back) = (&external.name, wrapper_name(index), surroundings.calls_back(signature));
        let (reals, real_result) = self.prototype(name, signature.parameters.len())?;
        let (mut all, mut tags, mut count) = (Vec::new(), String::new(), 0);
        for (number, ((passing, c_type), real)) in signature.parameters.iter().zip(&reals).enumerate() {
            let what = match passing.is_out() {
                true => format!("parameter {} of `{name}`", number + 1),
                false => format!("argument {} of `{name}`", count + 1),
            };
            let passing = if self.frees(name, *passing, c_type) { Passing::Free } else { *passing };
            let parameter = Parameter {
                external: index,
                number,
                what,
                passing,
                real,
                value: format!("dino_args[{count}]"),
                calls_back,
            };
            let pieces =
                if passing.is_out() { self.output(&parameter, c_type)? } else { self.input(&parameter, c_type)? };
            if !passing.is_out() {
                let _ = write!(tags, "\\{:o}", pieces.scalar.as_ref().map_or(NO_SCALAR, |scalar| scalar.0));
                count += 1;
            }
            all.push((passing, pieces));
        }
        // Making a vector writable may move its elements, and it may be another argument too.
        let mut ordered: Vec<_> = all.iter().collect();
        ordered.sort_by_key(|parameter| parameter.0 != Passing::Var);
        let lines = |part: fn(&Pieces) -> &String| -> String {
            ordered
                .iter()
                .map(|parameter| part(&parameter.1))
                .filter(|text| !text.is_empty())
                .map(|text| format!("    {text}\n"))
                .collect()
        };
        let is_ready = all
            .iter()
            .filter_map(|parameter| parameter.1.scalar.as_ref())
            .fold(format!("dino_count == {count}"), |all, scalar| format!("{all} && {}", scalar.1));
        let arguments: Vec<_> = (0..all.len()).map(|number| format!("dino_a{number}")).collect();

        let is_function = self.answers.name(name).is_some_and(|real| matches!(real.shape, Shape::Function { .. }));
        let (callee, pointer) = match pointer_name(index) {
            pointer if self.request.lent.contains(&index) => {
                (pointer.clone(), format!("DINO_SHARED __typeof__({name}) *{pointer};\n"))
            }
            pointer if external.library.is_some() && is_function => {
                (pointer.clone(), format!("DINO_SHARED __typeof__({name}) *{pointer} = {name};\n"))
            }
            _ => (name.clone(), String::new()),
        };
        let (keep, result) = match &signature.result.1 {
            CType::Plain(Plain::Nil) => ("", "dino_nil()".to_owned()),
            _ => ("__auto_type dino_r = ", self.result(name, signature, &real_result, &arguments)?),
        };
        let results: Vec<_> = [&result]
            .into_iter()
            .chain(all.iter().flat_map(|parameter| &parameter.1.output))
            .map(String::as_str)
            .collect();
        let (clear_errno, save_errno) = match surroundings.reads_errno {
            true => ("*__errno_location() = 0; ", " dino_support->dino_save_errno(dino_vm, *__errno_location());"),
            false => ("", ""),
        };
        let is_plain = !calls_back && !surroundings.reads_errno && all.iter().all(|it| !it.1.is_terminated);
        let unboxed = signature.unboxed().filter(|_| is_plain).map(|(parameters, result)| {
            let shape = self.answers.name(name).map(|real| &real.shape);
            let is_alike = callee == *name
                && matches!(shape, Some(Shape::Function { is_open: false, .. }))
                && is_passed_alike(result, &real_result, true)
                && parameters.iter().zip(&reals).all(|(&plain, real)| is_passed_alike(plain, real, false));
            unboxed_entry(index, &callee, &parameters, result, is_alike)
        });
        Ok(format!(
            "{pointer}{unboxed}{outside}DINO_SHARED val_t {wrapper}{HEADING};
__attribute__((noinline)) static val_t {wrapper}_convert{HEADING} {{
    {converted};
    return dino_support->dino_scalars(dino_vm, \"{name}\", \"{tags}\", dino_args, dino_count, dino_out) ? {wrapper}(dino_vm, dino_out, {count}) : DINO_THROWN;
}}
val_t {wrapper}{HEADING} {{
    if (__builtin_expect(!({is_ready}), 0)) return {wrapper}_convert(dino_vm, dino_args, dino_count);
    void *dino_first = 0, **dino_temporaries __attribute__((unused)) = &dino_first;
{before}{commit}    {clear_errno}DINO_AT(volatile int, dino_vm, DINO_AT_RUNNING) = {index} + 1;
    {keep}{callee}({arguments});{save_errno}
    DINO_AT(volatile int, dino_vm, DINO_AT_RUNNING) = 0;
{undo}{check}{after}    val_t dino_results[] = {{{results}}}, dino_result = {returned};
    dino_release_temporaries(dino_first);
    return dino_result;
dino_fail: __attribute__((unused));
    dino_release_temporaries(dino_first);
    return DINO_THROWN;
}}",
            unboxed = unboxed.unwrap_or_default(),
            outside = lines(|pieces| &pieces.outside),
            // The collector knows the arguments of a call that calls back, so those are converted in place.
            converted = if calls_back { "val_t *dino_out = (val_t *)dino_args".to_owned() } else { format!("val_t dino_out[{count} + 1]") },
            before = lines(|pieces| &pieces.before),
            commit = lines(|pieces| &pieces.commit),
            arguments = arguments.join(", "),
            undo = lines(|pieces| &pieces.undo),
            check = if calls_back { "    DINO_NEED(dino_support->dino_enter_callback(dino_args));\n" } else { "" },
            after = lines(|pieces| &pieces.after),
            returned = if results.len() > 1 { format!("dino_new_values(dino_vm, dino_results, {})", results.len()) } else { "dino_results[0]".to_owned() },
            results = results.join(", "),
        ))
    }

    /// Whether `function` is the one that frees the class of this parameter.
    fn frees(&self, function: &str, passing: Passing, c_type: &CType) -> bool {
        let &CType::Class(index) = c_type else { return false };
        passing == Passing::Value
            && self.request.program.c_class(index).is_some_and(|class| class.free.as_deref() == Some(function))
    }

    fn result(&self, name: &str, signature: &CSignature, real: &Real, arguments: &[String]) -> Written {
        let (what, (passing, c_type)) = (format!("the result of `{name}`"), &signature.result);
        let CType::Counted(length) = c_type else {
            return self.to_dino(
                &what,
                c_type,
                real,
                "dino_r",
                (*passing != Passing::Borrowed).then_some("dino_args, dino_count"),
            );
        };
        let length = match length {
            Length::Fixed(count) => count.to_string(),
            &Length::Parameter(number) if signature.parameters[number as usize - 1].0.is_out() => {
                format!("dino_o{}", number - 1)
            }
            Length::Parameter(number) => arguments[*number as usize - 1].clone(),
            Length::Function(counter) => {
                let count = match &self.answers.name(counter).ok_or_else(|| no_prototype(counter))?.shape {
                    Shape::Function { parameters, .. } => parameters.len().min(arguments.len()),
                    _ => arguments.len(),
                };
                format!("{counter}({})", arguments[..count].join(", "))
            }
        };
        real.target().ok_or_else(|| self.mismatch(&what, "bytes", real))?;
        Ok(format!("DINO_TRY(dino_support->dino_packed(dino_vm, DINO_OF_BYTES, dino_r, dino_r ? {length} : 0))"))
    }

    fn refusal(&self, parameter: &Parameter, c_type: &CType) -> String {
        let passing = if parameter.passing == Passing::Free { "" } else { parameter.passing.spelling() };
        self.mismatch(
            &parameter.what,
            &format!("{passing}{}", self.request.program.spell_c_type(c_type)),
            parameter.real,
        )
    }

    /// C writes to the variable `dino_oN`, which starts as zero.
    fn output(&self, parameter: &Parameter, c_type: &CType) -> Result<Pieces, String> {
        let Parameter { number, what, .. } = parameter;
        let refusal = || self.refusal(parameter, c_type);
        let target = parameter.real.target().filter(|target| !target.is_const).ok_or_else(refusal)?;
        let (declared, fits) = match *c_type {
            CType::Class(index) => {
                self.class(index).map(|(class, _, own)| (class.spelling.clone(), target.is_like(own)))?
            }
            CType::Plain(Plain::Float) => ("double".to_owned(), matches!(target.shape, Shape::Float { .. })),
            CType::Plain(Plain::Int | Plain::Char) => {
                ("long".to_owned(), matches!(target.shape, Shape::Integer { .. }))
            }
            _ => ("void *".to_owned(), matches!(target.shape, Shape::Pointer(_))),
        };
        if !fits && !target.is_untyped() {
            return Err(refusal());
        }
        let (own, place) = (target.equivalent().filter(|_| fits).unwrap_or(declared), format!("dino_o{number}"));
        let owned = (parameter.passing == Passing::Out).then_some("dino_args, dino_count");
        Ok(Pieces {
            before: format!(
                "{own} {place}; __builtin_memset(&{place}, 0, sizeof {place}); void *dino_a{number} = &{place};"
            ),
            output: Some(self.to_dino(what, c_type, &Real::default(), &place, owned)?),
            ..Pieces::default()
        })
    }

    fn input(&self, parameter: &Parameter, c_type: &CType) -> Result<Pieces, String> {
        let Parameter { number, value, real, .. } = parameter;
        let (mode, payload) = (format!("{value}.dino_mode"), format!("{value}.dino_as"));
        let scalar = |tag, modes: &[&str], own: &str, argument: String| Pieces {
            scalar: Some((
                tag,
                format!(
                    "({})",
                    modes.iter().map(|name| format!("{mode} == DINO_{name}")).collect::<Vec<_>>().join(" || ")
                ),
            )),
            before: format!("{own} dino_a{number} = {argument};"),
            ..Pieces::default()
        };
        let is_number = real.is_number() || real.is_unknown() || matches!(real.shape, Shape::Other);
        Ok(match (c_type, real.target()) {
            (CType::Plain(Plain::Int), _) if is_number => {
                scalar(TAG_INT, &["INT", "CHAR"], "long", format!("{payload}.i"))
            }
            (CType::Plain(Plain::Char), _) if is_number => scalar(TAG_CHAR, &["CHAR"], "int", format!("{payload}.i")),
            (CType::Plain(Plain::Float), _) if is_number => scalar(
                TAG_FLOAT,
                &["FLOAT", "INT"],
                "double",
                format!("{mode} == DINO_FLOAT ? {payload}.f : (double){payload}.i"),
            ),
            (CType::Plain(Plain::Hide), Some(_)) => {
                scalar(TAG_HIDE, &["HIDE", "NIL"], "void *", format!("{mode} == DINO_HIDE ? {payload}.p : 0"))
            }
            (CType::Plain(Plain::Text), Some(target)) => self.text(parameter, target)?,
            (&CType::Plain(plain @ (Plain::Bytes | Plain::Ints | Plain::Floats)), Some(target))
                if plain == Plain::Bytes || holds(target, plain) =>
            {
                self.buffer(parameter, plain, target)?
            }
            (&CType::Class(index), _) => {
                self.object(parameter, index)?.ok_or_else(|| self.refusal(parameter, c_type))?
            }
            (
                CType::Callback(signature),
                Some(Real { shape: Shape::Function { parameters, result, .. }, spelling, .. }),
            ) => {
                if parameters.len() != signature.parameters.len() {
                    let count = signature.parameters.len();
                    return Err(format!(
                        "{} is declared with {count} of C's {} parameters: it is a `{spelling}`",
                        parameter.what,
                        parameters.len()
                    ));
                }
                self.callback(parameter, signature, parameters, result)?
            }
            (CType::Callback(_), _) if real.is_unknown() => {
                return Err(format!("no prototype tells the type of {}, so it cannot be a `fun`", parameter.what));
            }
            _ => return Err(self.refusal(parameter, c_type)),
        })
    }

    fn written_to(&self, parameter: &Parameter, declared: &str, advice: &str) -> String {
        let Parameter { what, real, .. } = parameter;
        format!(
            "{what} is declared `{declared}`, but C may write to its `{}`; declare it `var {advice}`",
            real.spelling
        )
    }

    /// C gets a copy. Old headers leave out `const`, so a prototype that allows writing is only wrong once C writes.
    fn text(&self, parameter: &Parameter, target: &Real) -> Result<Pieces, String> {
        let Parameter { number, what, value, .. } = parameter;
        let complaint = (!target.is_const && !target.is_unknown()).then(|| self.written_to(parameter, "vec", "bytes"));
        if let Some(complaint) = complaint.clone().filter(|_| self.request.is_strict) {
            return Err(complaint);
        }
        let before = format!(
            "char dino_t{number}[DINO_TEXT_ROOM]; void *dino_a{number} = dino_t{number}; if (!dino_copy_ascii(dino_t{number}, &{value})) \
             DINO_NEED(dino_a{number} = dino_support->dino_view(dino_vm, \"{what}\", {value}, DINO_OF_TEXT, DINO_REQUIRED, dino_temporaries).dino_data);"
        );
        let check = |complaint| {
            format!("DINO_NEED(dino_support->dino_unchanged(dino_vm, \"{complaint}\", {value}, dino_a{number}));")
        };
        Ok(Pieces { before, after: complaint.map(check).unwrap_or_default(), ..Pieces::default() })
    }

    fn buffer(&self, parameter: &Parameter, plain: Plain, target: &Real) -> Result<Pieces, String> {
        let Parameter { number, what, value, calls_back, .. } = parameter;
        let (is_written, (kind, item)) = (parameter.passing == Passing::Var, packing(plain));
        if !is_written && !target.is_const && !target.is_unknown() {
            return Err(self.written_to(parameter, plain.spelling(), plain.spelling()));
        }
        let is_string = plain == Plain::Bytes
            && matches!(target.shape, Shape::Unknown | Shape::Integer { size: 1, is_signed: true });
        let flags =
            [(is_written, " | DINO_WRITTEN"), (*calls_back, " | DINO_COPIED"), (is_string, " | DINO_TERMINATED")];
        let (flags, view): (String, _) =
            (flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect(), format!("dino_v{number}"));
        let mut pieces = Pieces {
            before: format!(
                "dino_view_t {view} = dino_view_of(dino_vm, \"{what}\", {value}, {kind}, 0{flags}, dino_temporaries); \
                 DINO_NEED({view}.dino_length >= 0); void *dino_a{number} = {view}.dino_data;"
            ),
            is_terminated: is_string,
            ..Pieces::default()
        };
        let is_narrow = plain != Plain::Bytes
            && !matches!(target.shape, Shape::Integer { size: 8, .. } | Shape::Float { size: 8 })
            && !target.is_untyped();
        if let Some(own) = target.equivalent().filter(|_| is_narrow) {
            let each = format!("for (long dino_i = 0; dino_i < {view}.dino_length; dino_i++)");
            let (theirs, ours) =
                (format!("(({own} *)dino_a{number})[dino_i]"), format!("(({item} *){view}.dino_data)[dino_i]"));
            let _ = write!(
                pieces.before,
                " if (dino_a{number}) DINO_NEED(dino_a{number} = dino_support->dino_temporary(dino_vm, dino_temporaries, {view}.dino_length * sizeof({own}))); {each} {theirs} = {ours};"
            );
            pieces.after = if is_written { format!("{each} {ours} = {theirs};") } else { String::new() };
        }
        if is_written && *calls_back {
            let _ = write!(
                pieces.after,
                " DINO_NEED(dino_support->dino_put_back(dino_vm, {value}, {kind}, {view}.dino_data, {view}.dino_length));"
            );
        }
        Ok(pieces)
    }

    /// `None` if the prototype has another type.
    fn object(&self, parameter: &Parameter, index: u32) -> Result<Option<Pieces>, String> {
        let Parameter { number, what, value, real, .. } = parameter;
        let ((class, name, own), argument) = (self.class(index)?, format!("dino_a{number}"));
        let (spelling, is_given) = (&class.spelling, format!("{value}.dino_mode != DINO_NIL"));
        let fill = |place: &str| {
            format!("DINO_NEED(dino_to_{index}(dino_vm, \"{what}\", {value}, {place}, dino_temporaries));")
        };
        let target = real.target().filter(|target| target.is_untyped() || target.is_like(own));
        let mut pieces = Pieces::default();
        pieces.before = match (&class.fields, parameter.passing, target) {
            (None, passing, _) if real.is_unknown() || real.is_like(own) => {
                let frees = passing == Passing::Free;
                let address = |step: &str| format!("dino_to_{index}(dino_vm, \"{what}\", {value}, {step})");
                // Freeing it again does nothing.
                let skip = format!(
                    " if (!dino_v{number}.dino_length) {{ dino_release_temporaries(dino_first); return dino_nil(); }}"
                );
                if frees {
                    pieces.commit = format!("{};", address("DINO_DISOWN"));
                    pieces.undo = format!("{};", address("DINO_FORGET"));
                }
                format!(
                    "dino_view_t dino_v{number} = {}; DINO_NEED(dino_v{number}.dino_length >= 0); {spelling} {argument} = dino_v{number}.dino_data;{}",
                    address(if frees { "DINO_MAY_BE_FREED" } else { "0" }),
                    if frees { &skip } else { "" },
                )
            }
            (Some(_), Passing::Value, _) if real.is_like(own) => {
                format!("{spelling} {argument}; {}", fill(&format!("&{argument}")))
            }
            (Some(_), Passing::Value, Some(target)) if !target.is_const && !target.is_unknown() => {
                return Err(self.written_to(parameter, name, name));
            }
            (Some(_), Passing::Value, Some(_)) => {
                format!(
                    "{spelling} dino_s{number}; void *{argument} = 0; if ({is_given}) {{ {argument} = &dino_s{number}; {} }}",
                    fill(&argument)
                )
            }
            (Some(fields), Passing::Var, Some(_)) => {
                pieces.after = format!("if ({argument}) DINO_NEED(dino_update_{index}(dino_vm, {value}, {argument}));");
                format!(
                    "void *{argument} = 0; if ({is_given}) {{ DINO_NEED(dino_is_of(dino_vm, \"{what}\", {value}, {}, \"a `{name}` or nil\")); \
                     DINO_NEED({argument} = dino_support->dino_memory(dino_vm, {value}, {}, sizeof({spelling}))); \
                     DINO_NEED(dino_fields_{index}(dino_vm, {value}, {argument}, dino_temporaries)); }}",
                    block_name(index),
                    fields.len(),
                )
            }
            _ => return Ok(None),
        };
        Ok(Some(pieces))
    }
}
