//! The C function that stands for a Dino function.

use std::fmt::Write;

use super::real::{Real, Shape};
use super::support::KEPT_CALLBACKS;
use super::values::{Writer, Written};
use super::wrapper::{Parameter, Pieces};
use crate::bytecode::{CSignature, CType, Length, Passing, Plain};

impl Writer<'_> {
    /// The type of a callback's parameter or result, as C passes it.
    fn passed_as(&self, what: &str, c_type: &CType, real: &Real) -> Written {
        match (real.equivalent(), c_type) {
            (Some(own), _) => Ok(own),
            (None, &CType::Class(index)) => Ok(self.class(index)?.0.spelling.clone()),
            _ => Err(self.mismatch(what, &self.request.program.spell_c_type(c_type), real)),
        }
    }

    /// A number is read through a pointer to one, or through a `const void *` such as `qsort` gives.
    fn received(&self, what: &str, c_type: &CType, real: &Real, place: &str) -> Written {
        let target =
            real.target().filter(|target| target.is_number() || matches!(target.shape, Shape::Void) && target.is_const);
        match (c_type, target) {
            (&CType::Plain(plain @ (Plain::Int | Plain::Float | Plain::Char)), Some(target)) => {
                let packed = if plain == Plain::Int {
                    "long"
                } else if plain == Plain::Float {
                    "double"
                } else {
                    "unsigned char"
                };
                let own = target.equivalent().filter(|_| target.is_number()).unwrap_or(packed.to_owned());
                Ok(format!(
                    "({place} ? {} : dino_nil())",
                    self.to_dino(what, c_type, &Real::default(), &format!("*({own} *){place}"), None)?
                ))
            }
            (CType::Counted(length), _) if real.target().is_some() => {
                let length = match length {
                    Length::Parameter(number) => format!("dino_p{}", number - 1),
                    Length::Fixed(count) => count.to_string(),
                    Length::Function(name) => name.clone(),
                };
                Ok(format!("DINO_TRY(dino_support->dino_packed(dino_vm, DINO_OF_BYTES, {place}, {length}))"))
            }
            _ => self.to_dino(what, c_type, real, place, None),
        }
    }

    /// `reals` and `real_result` are the types that C has for the callback's parameters and result.
    pub fn callback(
        &self,
        parameter: &Parameter,
        signature: &CSignature,
        reals: &[Real],
        real_result: &Real,
    ) -> Result<Pieces, String> {
        let Parameter { external, number, what, value, .. } = parameter;
        let (name, mut declared, mut passed, mut items) =
            (format!("dino_callback_{external}_{number}"), Vec::new(), String::new(), String::new());
        for (index, ((_, c_type), real)) in signature.parameters.iter().zip(reals).enumerate() {
            let (what, place) = (format!("parameter {} of {what}", index + 1), format!("dino_p{index}"));
            declared.push(format!("{} {place}", self.passed_as(&what, c_type, real)?));
            let _ = write!(items, "{}, ", self.received(&what, c_type, real, &place)?);
            let _ = write!(passed, ", {place}");
        }
        let of_result = format!("the result of {what}");
        let result = self.passed_as(&of_result, &signature.result.1, real_result)?;
        let (zero, store, give) = match (&signature.result.1, &real_result.shape) {
            (CType::Plain(Plain::Nil), Shape::Void) => (String::new(), String::new(), "return"),
            (c_type, _) => {
                let zero = format!("{result} dino_r; __builtin_memset(&dino_r, 0, sizeof dino_r);");
                (zero, self.to_c(&of_result, c_type, real_result, "dino_value", "dino_r")?, "return dino_r")
            }
        };
        let is_kept = parameter.passing == Passing::Keep;
        let (source, function) = match is_kept {
            true => (
                format!("static long {name}_kept[{KEPT_CALLBACKS}];"),
                "dino_support->dino_kept_callback(dino_vm, dino_source->dino_as.i)",
            ),
            false => (format!("static __thread const val_t *{name}_now;"), "*dino_source"),
        };
        let mut outside = format!(
            "{source}
static {result} {name}(const val_t *dino_source{}) {{
    {zero} void *dino_first = 0, **dino_temporaries __attribute__((unused)) = &dino_first;
    void *dino_vm = dino_support->dino_enter_callback(dino_source);
    if (!dino_vm) {give};
    val_t dino_items[] = {{{items}dino_nil()}};
    val_t dino_value __attribute__((unused)) = DINO_TRY(dino_support->dino_call_back(dino_vm, {function}, dino_items, {}));
    {store}
    {give};
dino_fail:
    dino_support->dino_fail_callback();
    {give};
}}\n",
            declared.iter().map(|declared| format!(", {declared}")).collect::<String>(),
            declared.len(),
        );
        // C passes no closure, so each function that it keeps needs an entry of its own.
        let (heading, entries) = (
            if declared.is_empty() { "void".to_owned() } else { declared.join(", ") },
            if is_kept { KEPT_CALLBACKS } else { 1 },
        );
        for entry in 0..entries {
            let source =
                if is_kept { format!("(val_t[]){{dino_int({name}_kept[{entry}])}}") } else { format!("{name}_now") };
            let _ =
                writeln!(outside, "static {result} {name}_{entry}({heading}) {{ return {name}({source}{passed}); }}");
        }
        let table: Vec<_> = (0..entries).map(|entry| format!("{name}_{entry}")).collect();
        let _ = write!(outside, "static void *const {name}_entries[] = {{{}}};", table.join(", "));

        let find = match is_kept {
            true => {
                format!("dino_support->dino_keep_callback(dino_vm, \"{what}\", {value}, {name}_kept, {KEPT_CALLBACKS})")
            }
            false => "0".to_owned(),
        };
        let mut pieces = Pieces::default();
        pieces.outside = outside;
        pieces.before = format!(
            "void *dino_a{number} = 0; if ({value}.dino_mode != DINO_NIL) {{ \
             if ({value}.dino_mode != DINO_FUNCTION) DINO_TRY(dino_support->dino_refuse(dino_vm, \"{what}\", \"a function or nil\", {value})); \
             long dino_entry = {find}; DINO_NEED(dino_entry >= 0); dino_a{number} = {name}_entries[dino_entry]; }}"
        );
        if !is_kept {
            pieces.commit = format!("const val_t *dino_outer{number} = {name}_now; {name}_now = &{value};");
            pieces.undo = format!("{name}_now = dino_outer{number};");
        }
        Ok(pieces)
    }
}
