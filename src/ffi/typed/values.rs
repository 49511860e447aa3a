//! The C that converts one value each way, and that of extern classes.
//!
//! The text uses the variables `dino_vm` and `dino_temporaries`, and the label `dino_fail`.

use super::probe::Answers;
use super::real::{Real, Shape};
use super::{Request, block_name};
use crate::bytecode::{CClass, CType, ExternKind, Plain};

/// C text, or how a declaration disagrees with the headers. A fault that is another declaration's has no words.
pub type Written = Result<String, String>;

pub struct Writer<'a> {
    pub request: &'a Request<'a>,
    pub answers: &'a Answers,
}

/// How `typed.h` names a kind of elements, and their C type.
pub fn packing(plain: Plain) -> (&'static str, &'static str) {
    match plain {
        Plain::Ints => ("DINO_OF_INTS", "long"),
        Plain::Floats => ("DINO_OF_FLOATS", "double"),
        Plain::Text => ("DINO_OF_TEXT", "char"),
        _ => ("DINO_OF_BYTES", "char"),
    }
}

/// Whether the elements of `plain` can be those of an array of `element`.
pub fn holds(element: &Real, plain: Plain) -> bool {
    match (plain, &element.shape) {
        (Plain::Ints, Shape::Integer { .. }) | (Plain::Floats, Shape::Float { .. }) => true,
        (Plain::Text | Plain::Bytes, Shape::Integer { size: 1, .. }) => true,
        _ => element.is_untyped(),
    }
}

impl Writer<'_> {
    /// `what` is a place, such as "argument 1 of `f`".
    pub fn mismatch(&self, what: &str, declared: &str, real: &Real) -> String {
        let advice = match (&real.shape, real.target().map(|target| &target.shape)) {
            (Shape::Integer { .. }, _) => "`int`",
            (Shape::Float { .. }, _) => "`float`",
            (Shape::Void, _) => "`nil`",
            (Shape::Record { .. }, _) | (_, Some(Shape::Record { .. })) => "an `extern class` for that type",
            (_, Some(Shape::Function { .. })) => "a `fun` with its parameters",
            (_, Some(Shape::Integer { size: 1, .. } | Shape::Void)) => "`vec`, `bytes` or `hide`",
            (_, Some(Shape::Integer { .. })) => "`out int` or `vec[int]`",
            (_, Some(Shape::Float { .. })) => "`out float` or `vec[float]`",
            _ => return format!("{what} is declared `{declared}`, but in C it is `{}`", real.spelling),
        };
        format!("{what} is declared `{declared}`, but in C it is `{}`; that takes {advice}", real.spelling)
    }

    fn refuse(&self, what: &str, c_type: &CType, real: &Real) -> Written {
        Err(self.mismatch(what, &self.request.program.spell_c_type(c_type), real))
    }

    /// An extern class, its name, and its type in C.
    pub fn class(&self, index: u32) -> Result<(&CClass, &str, &Real), String> {
        let (program, absent) = (self.request.program, String::new);
        let class = program.c_class(index).ok_or_else(absent)?;
        Ok((class, &program.externs[index as usize].name, self.answers.name(&class.spelling).ok_or_else(absent)?))
    }

    /// An expression for the Dino value of the C variable `place`. A pointer's new object frees it if `owned` gives the
    /// values that must outlive it, as an array and a count.
    pub fn to_dino(&self, what: &str, c_type: &CType, real: &Real, place: &str, owned: Option<&str>) -> Written {
        let is_number = real.is_number() || real.is_unknown();
        let (is_pointer, element) =
            (real.target().is_some(), if let Shape::Array(element) = &real.shape { Some(element) } else { None });
        Ok(match *c_type {
            CType::Plain(Plain::Int) if is_number => format!("dino_int({place})"),
            CType::Plain(Plain::Float) if is_number => format!("dino_float({place})"),
            CType::Plain(Plain::Char) if is_number => {
                format!(
                    "DINO_TRY(dino_support->dino_character(dino_vm, sizeof({place}) == 1 ? (long)({place}) & 0xff : (long)({place})))"
                )
            }
            CType::Plain(Plain::Hide)
                if is_pointer || matches!(real.shape, Shape::Function { .. } | Shape::Array(_)) =>
            {
                format!("dino_hide_or_nil((const void *)({place}))")
            }
            CType::Plain(Plain::Text) if is_pointer => {
                format!("DINO_TRY(dino_support->dino_text(dino_vm, {place}, -1))")
            }
            CType::Plain(Plain::Bytes) if is_pointer => {
                format!(
                    "DINO_TRY(dino_support->dino_packed(dino_vm, DINO_OF_BYTES, {place}, {place} ? strlen((const char *){place}) : 0))"
                )
            }
            CType::Plain(plain @ (Plain::Text | Plain::Bytes | Plain::Ints | Plain::Floats))
                if element.is_some_and(|element| holds(element, plain)) =>
            {
                let ((kind, item), count) = (packing(plain), format!("sizeof({place}) / sizeof(*{place})"));
                match plain {
                    Plain::Text => format!("DINO_TRY(dino_support->dino_text(dino_vm, {place}, {count}))"),
                    _ => format!(
                        "DINO_TRY(({{ {item} dino_items[{count}]; for (size_t dino_i = 0; dino_i < {count}; dino_i++) dino_items[dino_i] = {place}[dino_i]; \
                         dino_support->dino_packed(dino_vm, {kind}, dino_items, {count}); }}))"
                    ),
                }
            }
            CType::Class(index) => match self.class(index)? {
                (CClass { fields: None, free, .. }, _, own) if real.is_unknown() || real.is_like(own) => {
                    let free =
                        if free.is_some() && owned.is_some() { format!("dino_free_{index}") } else { "0".to_owned() };
                    format!("DINO_TRY(dino_from_{index}(dino_vm, {place}, {free}, {}))", owned.unwrap_or("0, 0"))
                }
                (CClass { fields: Some(_), .. }, _, own) if real.is_unknown() || real.is_like(own) => {
                    format!("DINO_TRY(dino_from_{index}(dino_vm, &{place}))")
                }
                (CClass { fields: Some(_), .. }, _, own)
                    if real.target().is_some_and(|target| target.is_untyped() || target.is_like(own)) =>
                {
                    format!("({place} ? DINO_TRY(dino_from_{index}(dino_vm, (const void *){place})) : dino_nil())")
                }
                _ => return self.refuse(what, c_type, real),
            },
            _ => return self.refuse(what, c_type, real),
        })
    }

    /// A statement that stores the Dino value `value` in the C variable `place`. Nil leaves an array or a struct alone.
    pub fn to_c(&self, what: &str, c_type: &CType, real: &Real, value: &str, place: &str) -> Written {
        let scalar = |mode: &str, member: &str| {
            format!("{place} = DINO_TRY(dino_as_scalar(dino_vm, \"{what}\", {value}, {mode})).dino_as.{member};")
        };
        let view = |plain, flags: &str| {
            format!(
                "dino_view_t dino_v = dino_view_of(dino_vm, \"{what}\", {value}, {}, {flags}, dino_temporaries); DINO_NEED(dino_v.dino_length >= 0);",
                packing(plain).0
            )
        };
        let is_pointer = matches!(real.shape, Shape::Pointer(_));
        Ok(match (c_type, &real.shape) {
            (CType::Plain(Plain::Int), _) if real.is_number() => scalar("DINO_INT", "i"),
            (CType::Plain(Plain::Float), _) if real.is_number() => scalar("DINO_FLOAT", "f"),
            (CType::Plain(Plain::Char), _) if real.is_number() => scalar("DINO_CHAR", "i"),
            (CType::Plain(Plain::Hide), _) if is_pointer => scalar("DINO_HIDE", "p"),
            (CType::Plain(Plain::Text), _) if is_pointer => {
                format!("{{ {} {place} = dino_v.dino_data; }}", view(Plain::Text, "DINO_COPIED"))
            }
            (
                &CType::Plain(plain @ (Plain::Text | Plain::Bytes | Plain::Ints | Plain::Floats)),
                Shape::Array(element),
            ) if holds(element, plain) => {
                let count = format!("(long)(sizeof({place}) / sizeof(*{place}))");
                format!(
                    "if ({value}.dino_mode != DINO_NIL) {{ {} DINO_NEED(dino_support->dino_fits(dino_vm, \"{what}\", dino_v.dino_length, {count})); \
                     for (long dino_i = 0; dino_i < {count}; dino_i++) {place}[dino_i] = dino_i < dino_v.dino_length ? (({} *)dino_v.dino_data)[dino_i] : 0; }}",
                    view(plain, "0"),
                    packing(plain).1,
                )
            }
            (&CType::Class(index), _) => match self.class(index)? {
                (CClass { fields: None, .. }, _, own) if real.is_like(own) => {
                    format!(
                        "{{ dino_view_t dino_v = dino_to_{index}(dino_vm, \"{what}\", {value}, 0); DINO_NEED(dino_v.dino_length >= 0); {place} = dino_v.dino_data; }}"
                    )
                }
                (CClass { fields: Some(_), .. }, _, own) if real.is_like(own) => {
                    format!(
                        "if ({value}.dino_mode != DINO_NIL) DINO_NEED(dino_to_{index}(dino_vm, \"{what}\", {value}, &{place}, dino_temporaries));"
                    )
                }
                _ if is_pointer => {
                    return Err(format!(
                        "{what} is a pointer in C, `{}`; declare it `hide`, or as a class of that pointer",
                        real.spelling
                    ));
                }
                _ => return self.refuse(what, c_type, real),
            },
            _ => return self.refuse(what, c_type, real),
        })
    }

    /// All the C of one extern.
    pub fn external(&self, index: u32) -> Written {
        let external = &self.request.program.externs[index as usize];
        match &external.kind {
            ExternKind::Typed { signature, .. } => self.function(index, signature),
            ExternKind::Constant { c_type, .. } => self.constant(index, c_type),
            ExternKind::Class { class, .. } => {
                let absent =
                    || format!("C has no type `{}` here; include its header between `%{{` and `%}}`", class.spelling);
                let (real, name) = (self.answers.name(&class.spelling).ok_or_else(absent)?, &external.name);
                let text = match (&class.fields, &real.shape) {
                    (Some(fields), &Shape::Record { members: members @ 1.., .. }) => {
                        self.struct_class(index, fields, members)?
                    }
                    (None, Shape::Pointer(_)) => self.pointer_class(index)?,
                    (Some(_), _) => return Err(format!("`{}` is not a struct whose fields C knows", class.spelling)),
                    (None, _) => {
                        return Err(format!(
                            "`{name}` has no fields, so its C type must be a pointer, such as \"{} *\"",
                            class.spelling
                        ));
                    }
                };
                Ok(format!("DINO_SHARED long {};\n{text}", block_name(index)))
            }
            ExternKind::Variable | ExternKind::Function => Ok(String::new()),
        }
    }

    fn pointer_class(&self, index: u32) -> Written {
        let ((class, name, real), block) = (self.class(index)?, block_name(index));
        let mut text = String::new();
        if let Some(free) = &class.free {
            match &self.answers.name(free).ok_or_else(|| super::wrapper::no_prototype(free))?.shape {
                Shape::Function { parameters, .. } if matches!(&parameters[..], [only] if only.is_like(real)) => {}
                Shape::Unknown => {}
                _ => {
                    return Err(format!(
                        "`{free}` cannot free a `{name}`: its one parameter would have to be `{}`",
                        class.spelling
                    ));
                }
            }
            text += &format!(
                "DINO_INLINE void dino_free_{index}(void *dino_p) {{ {free}(({})dino_p); }}\n",
                class.spelling
            );
        }
        Ok(text
            + &format!(
                "DINO_INLINE val_t dino_from_{index}(void *dino_vm, const void *dino_p, void (*dino_free)(void *), const val_t *dino_owners, long dino_count) {{
    if (!dino_p) return dino_nil();
    val_t dino_slots[] = {{dino_support->dino_own(dino_vm, dino_p, \"{name}\", dino_free, dino_owners, dino_count), dino_nil()}};
    return dino_new_instance(dino_vm, {block}, dino_slots, 2);
}}
DINO_INLINE dino_view_t dino_to_{index}(void *dino_vm, const char *dino_what, val_t dino_value, long dino_frees) {{
    if (dino_value.dino_mode == DINO_NIL) return (dino_view_t){{0, 1}};
    if (!dino_is_of(dino_vm, dino_what, dino_value, {block}, \"a `{name}` or nil\")) return (dino_view_t){{0, -1}};
    return dino_support->dino_address(dino_vm, dino_what, dino_value, dino_frees);
}}"
            ))
    }

    /// `dino_from_N` makes an object, `dino_to_N` fills a struct, `dino_fields_N` only its declared fields, and
    /// `dino_update_N` copies those back.
    fn struct_class(&self, index: u32, fields: &[(String, CType)], members: usize) -> Written {
        let ((class, name, real), block) = (self.class(index)?, block_name(index));
        let (spelling, count) = (&class.spelling, fields.len());
        let (mut reads, mut writes) = (Vec::new(), String::new());
        for (slot, (field, c_type)) in fields.iter().enumerate() {
            let real =
                self.answers.field(spelling, field).ok_or_else(|| format!("`{spelling}` has no field `{field}`"))?;
            let (what, place) = (format!("the field `{field}` of `{name}`"), format!("dino_s->{field}"));
            let write = self.to_c(&what, c_type, real, &format!("dino_slot(dino_value, {slot})"), &place)?;
            writes += &if real.is_const { String::new() } else { format!("    {write}\n") };
            reads.push(self.to_dino(&what, c_type, real, &place, None)?);
        }
        // What the class does not declare must still go back to C as it came.
        let is_whole = count >= members && matches!(real.shape, Shape::Record { is_union: false, .. });
        let rest = if is_whole {
            "dino_nil()"
        } else {
            "DINO_TRY(dino_support->dino_packed(dino_vm, DINO_OF_BYTES, dino_s, sizeof *dino_s))"
        };
        let slots = format!(
            "val_t dino_slots[] = {{{}, dino_nil()}};",
            reads.iter().map(String::as_str).chain([rest]).collect::<Vec<_>>().join(", ")
        );
        Ok(format!(
            "DINO_FAST val_t dino_from_{index}(void *dino_vm, const {spelling} *dino_s) {{
    {slots}
    return dino_new_instance(dino_vm, {block}, dino_slots, {count} + 2);
dino_fail: __attribute__((unused)); return DINO_THROWN;
}}
DINO_INLINE int dino_update_{index}(void *dino_vm, val_t dino_value, const {spelling} *dino_s) {{
    {slots}
    for (long dino_i = 0; dino_i <= {count}; dino_i++) DINO_NEED(dino_support->dino_set_slot(dino_vm, dino_value, dino_i, dino_slots[dino_i]));
    return 1;
dino_fail: return 0;
}}
DINO_INLINE int dino_fields_{index}(void *dino_vm, val_t dino_value, {spelling} *dino_s, void **dino_temporaries) {{
{writes}    return 1;
dino_fail: __attribute__((unused)); return 0;
}}
DINO_INLINE int dino_to_{index}(void *dino_vm, const char *dino_what, val_t dino_value, {spelling} *dino_s, void **dino_temporaries) {{
    if (!dino_is_of(dino_vm, dino_what, dino_value, {block}, \"a `{name}`\")) return 0;
    dino_restore(dino_s, sizeof *dino_s, dino_slot(dino_value, {count}));
    return dino_fields_{index}(dino_vm, dino_value, dino_s, dino_temporaries);
}}"
        ))
    }
}
