//! The symbol table as an outline.

use lectern_source::{Outline, Span, with_stack};

use crate::check::Checked;
use crate::check::scopes::{Entity, EntityKind, Scope, ScopeId};
use crate::typed::{Constraint, Program, TypeId, TypeKind};

/// The program's own declarations, scope within scope.
pub(crate) fn symbols(checked: &Checked) -> Outline {
    let mut outline = Outline::default();
    scope(checked, ScopeId::ROOT, &mut outline);
    outline
}

fn scope(checked: &Checked, id: ScopeId, outline: &mut Outline) {
    let Checked { symbols, program, .. } = checked;
    let mut unnamed: Vec<ScopeId> = symbols.scopes[id].blocks.clone();
    for entity in symbols.scopes[id].entities.iter().map(|&entity| &symbols.entities[entity]) {
        let Some(span) = entity.span else { continue };
        let (kind, details) = (entity.kind.describe(program), details(program, entity));
        outline.open(format!("{}: {kind}{details}", entity.spelling), span);
        let is_own = |&region: &ScopeId| {
            entity.kind != EntityKind::Package
                || symbols.scopes[region]
                    .declaration
                    .is_some_and(|own| symbols.entities[own].span == entity.span)
        };
        if let Some(region) = entity.region.filter(is_own) {
            unnamed.retain(|&other| other != region);
            with_stack(|| scope(checked, region, outline));
        }
        outline.close();
    }
    let is_empty = |scope: &Scope| scope.entities.is_empty() && scope.blocks.is_empty();
    for inner in unnamed.into_iter().filter(|&inner| !is_empty(&symbols.scopes[inner])) {
        outline.open("a block or loop", Span::default());
        with_stack(|| scope(checked, inner, outline));
        outline.close();
    }
}

fn details(program: &Program, entity: &Entity) -> String {
    let types = &program.types;
    let value = |expr| {
        program
            .static_value(expr)
            .map(|value| format!(" = {}", types.spell_value(program.type_of(expr), value)))
    };
    match entity.kind {
        EntityKind::Object(id, known) => format!(
            " of {}{}",
            subtype(program, program.objects[id].ty),
            known.and_then(value).unwrap_or_default()
        ),
        EntityKind::Number(known) => value(known).unwrap_or_default(),
        EntityKind::Literal(ty, position) => {
            format!(" of {} at position {position}", types[ty].name)
        }
        EntityKind::Subprogram(id) => program.profile(id),
        EntityKind::Type(ty) => match types.kind(ty) {
            TypeKind::Record(fields) => {
                let fields: Vec<String> = fields
                    .iter()
                    .map(|field| format!("{} : {}", field.spelling, types[field.ty].name))
                    .collect();
                format!(", record ({})", fields.join("; "))
            }
            TypeKind::Array { component, .. } => {
                format!(", array{} of {}", constraint(program, ty), types[*component].name)
            }
            TypeKind::Access(designated) => format!(", access {}", types[*designated].name),
            _ => format!(", {}{}", types[types.base(ty)].name, constraint(program, ty)),
        },
        _ => String::new(),
    }
}

fn subtype(program: &Program, ty: TypeId) -> String {
    let (types, base) = (&program.types, program.types.base(ty));
    let is_anonymous = ty != base && types[ty].name == types[base].name;
    format!(
        "{}{}",
        types[ty].name,
        if is_anonymous { constraint(program, ty) } else { String::new() }
    )
}

fn constraint(program: &Program, ty: TypeId) -> String {
    let types = &program.types;
    let range = |ty| match types.constraint(ty) {
        Constraint::Static(low, high) => {
            format!("{} .. {}", types.spell_value(ty, low), types.spell_value(ty, high))
        }
        _ => "set at run time".to_owned(),
    };
    match types.constraint(ty) {
        Constraint::None => String::new(),
        Constraint::Index(indices) => format!(
            " ({})",
            indices.iter().map(|&index| range(index)).collect::<Vec<_>>().join(", ")
        ),
        _ => format!(" range {}", range(ty)),
    }
}
