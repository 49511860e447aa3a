//! The types that annotations state, and how `use` passes them on.

use super::{Base, DeclId, DeclKind, FuncId, InlayId, Model, Resolver};
use crate::syntax::ast::{Annotation, AnnotationKind, FunctionKind, Ident, TypeName};
use crate::syntax::{Names, Pos, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type<'a> {
    pub shape: Shape<'a>,
    /// It may also be nil.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape<'a> {
    Int,
    Long,
    Float,
    Char,
    Str,
    Vec(Option<&'a Type<'a>>),
    /// With the types of its keys and values.
    Tab(Option<&'a [Type<'a>; 2]>),
    /// Anything that can be called.
    Fun,
    Hide,
    /// An instance of the class, or of one that uses it.
    Instance(Base),
}

impl<'a> From<Shape<'a>> for Type<'a> {
    fn from(shape: Shape<'a>) -> Self {
        Self { shape, is_optional: false }
    }
}

impl<'a> Shape<'a> {
    /// What its keys must be, if it is a table.
    pub fn key(self) -> Option<Type<'a>> {
        if let Self::Tab(Some([key, _])) = self { Some(*key) } else { None }
    }

    /// What its elements must be.
    pub fn element(self) -> Option<Type<'a>> {
        match self {
            Self::Vec(element) => element.copied(),
            Self::Tab(entry) => entry.map(|entry| entry[1]),
            _ => None,
        }
    }
}

impl Model<'_> {
    /// Whether `class` is `base` or uses it.
    pub fn is_subclass(&self, class: Base, base: Base) -> bool {
        class == base
            || match class {
                Base::Func(func) => self[func].bases.contains(&base),
                Base::Library(class) => class.lineage().any(|class| Base::Library(class) == base),
            }
    }

    /// Whether every value of the one type is also of the other, leaving elements aside.
    pub fn is_subtype(&self, narrow: Type, wide: Type) -> bool {
        (wide.is_optional || !narrow.is_optional)
            && match (narrow.shape, wide.shape) {
                (Shape::Instance(class), Shape::Instance(base)) => self.is_subclass(class, base),
                (Shape::Str | Shape::Vec(_), Shape::Vec(_)) | (Shape::Tab(_), Shape::Tab(_)) => true,
                (narrow, wide) => std::mem::discriminant(&narrow) == std::mem::discriminant(&wide),
            }
    }

    /// A type as an annotation would state it.
    pub fn spell(&self, names: &Names, ty: Type) -> String {
        let plain = match ty.shape {
            Shape::Int => "int",
            Shape::Long => "long",
            Shape::Float => "float",
            Shape::Char => "char",
            Shape::Str => "str",
            Shape::Vec(None) => "vec",
            Shape::Vec(Some(&element)) => &format!("vec[{}]", self.spell(names, element)),
            Shape::Tab(None) => "tab",
            Shape::Tab(Some(&[key, value])) => {
                &format!("tab[{} : {}]", self.spell(names, key), self.spell(names, value))
            }
            Shape::Fun => "fun",
            Shape::Hide => "hide",
            Shape::Instance(Base::Func(class)) => self[class].name.map_or("class", |name| names.text(name)),
            Shape::Instance(Base::Library(class)) => class.info().name,
        };
        [plain, if ty.is_optional { "?" } else { "" }].concat()
    }
}

impl<'a> Resolver<'a> {
    /// The type that an annotation states. It has none if there is an error in it.
    #[inline]
    pub(super) fn stated_type(&mut self, annotation: Option<&Annotation>) -> Option<&'a Type<'a>> {
        let ty = self.type_of(annotation?)?;
        self.model.has_annotations = true;
        Some(self.workspace.arena.alloc(ty))
    }

    fn type_of(&mut self, annotation: &Annotation) -> Option<Type<'a>> {
        let arena = &self.workspace.arena;
        let shape = match annotation.kind {
            AnnotationKind::Keyword(TypeName::Int) => Shape::Int,
            AnnotationKind::Keyword(TypeName::Long) => Shape::Long,
            AnnotationKind::Keyword(TypeName::Float) => Shape::Float,
            AnnotationKind::Keyword(TypeName::Char) => Shape::Char,
            AnnotationKind::Keyword(TypeName::Vec) => Shape::Vec(None),
            AnnotationKind::Keyword(TypeName::Tab) => Shape::Tab(None),
            AnnotationKind::Keyword(TypeName::Hide) => Shape::Hide,
            AnnotationKind::Keyword(_) => Shape::Fun,
            AnnotationKind::Vector(element) => Shape::Vec(Some(arena.alloc(self.type_of(element)?))),
            AnnotationKind::Table([key, value]) => {
                Shape::Tab(Some(arena.alloc([self.type_of(key)?, self.type_of(value)?])))
            }
            AnnotationKind::Path(path) => self.named_shape(path)?,
        };
        Some(Type { shape, is_optional: annotation.is_optional })
    }

    fn named_shape(&mut self, path: &[Ident]) -> Option<Shape<'a>> {
        let last = path.last()?;
        let name = self.text(last.name);
        if path.len() == 1 && self.find(last.name).and_then(|decl| self.class_of(decl)).is_none() {
            let hint = match name {
                "str" => return Some(Shape::Str),
                "string" | "String" => Some("the type of strings is `str`"),
                "bool" | "boolean" => Some("truth values are of type `int`"),
                "double" | "number" => Some("the types of numbers are `int`, `long` and `float`"),
                "list" | "array" | "dict" | "map" => Some("the types of containers are `vec[T]` and `tab[K : V]`"),
                "any" | "void" => Some("leave the annotation out"),
                _ => None,
            };
            if let Some(hint) = hint {
                self.problems.push(Problem::new(last.pos, format!("`{name}` is not a type")).hint(hint));
                return None;
            }
        }
        let decl = self.follow_path(path)?;
        if self.class_of(decl).is_none() && !self.has_unknown_members {
            let problem = Problem::new(last.pos, format!("`{name}` is not a type or a class"));
            self.problems.push(self.with_origin(problem, decl, "it"));
        }
        self.class_of(decl).map(Shape::Instance)
    }

    fn class_of(&self, decl: DeclId) -> Option<Base> {
        match self.model[decl].kind {
            DeclKind::Function(func) if self.model[func].kind == FunctionKind::Class => Some(Base::Func(func)),
            DeclKind::LibraryClass(class) => Some(Base::Library(class)),
            _ => None,
        }
    }

    /// Gives a variable a type: its own, or that of the one that it replaces. Code that knows only the used class
    /// relies on the latter, so the two must agree.
    #[inline]
    pub(super) fn annotate(&mut self, decl: DeclId, ty: Option<&'a Type<'a>>, pos: Pos) {
        let Some(ty) = ty else { return };
        match self.model[decl].annotation.replace(ty) {
            Some(other) if other != ty => {
                self.report_disagreement(self.text(self.model[decl].name), [*other, *ty], pos)
            }
            _ => self.model[decl].literal = None,
        }
    }

    /// The same for a result, where a function may promise more than the one that it replaces or completes.
    pub(super) fn promise(
        &mut self,
        func: FuncId,
        own: Option<&'a Type<'a>>,
        inherited: Option<&'a Type<'a>>,
        pos: Pos,
    ) {
        self.model[func].result = own.or(inherited);
        if let (Some(&own), Some(&inherited)) = (own, inherited)
            && !self.model.is_subtype(own, inherited)
        {
            let name = self.model[func].name.map_or("", |name| self.text(name));
            self.report_disagreement(name, [inherited, own], pos);
        }
    }

    #[cold]
    fn report_disagreement(&mut self, name: &str, types: [Type; 2], pos: Pos) {
        let [first, second] = types.map(|ty| self.model.spell(&self.workspace.names, ty));
        self.error(pos, format!("one declaration of `{name}` says `{first}`, and the other `{second}`"));
    }

    /// The type with each class that `inlay` has copied replaced by its copy.
    pub(super) fn relinked(&self, ty: Type<'a>, inlay: InlayId) -> Type<'a> {
        let arena = &self.workspace.arena;
        let shape = match ty.shape {
            Shape::Instance(Base::Func(class)) => {
                Shape::Instance(Base::Func(*self.model[inlay].funcs.get(&class).unwrap_or(&class)))
            }
            Shape::Vec(Some(&element)) => Shape::Vec(Some(arena.alloc(self.relinked(element, inlay)))),
            Shape::Tab(Some(entry)) => Shape::Tab(Some(arena.alloc(entry.map(|part| self.relinked(part, inlay))))),
            other => other,
        };
        Type { shape, ..ty }
    }
}
