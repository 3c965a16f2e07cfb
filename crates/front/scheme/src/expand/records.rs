//! `define-record-type`.

use super::Expander;
use super::body::{Item, Source};
use crate::kinds::{Kinds, Sort};
use crate::primitives::Prim;
use crate::program::{Exprs, Op, Record, Site};
use crate::read::Form;

impl<'a> Expander<'a, '_> {
    pub(super) fn record_type(&mut self, form: &'a Form<'a>, items: &mut Vec<Item<'a>>) {
        let are_names = |forms: &[Form]| forms.iter().all(|form| form.symbol().is_some());
        let is_field =
            |field: &Form| matches!(field.items().len(), 2 | 3) && are_names(field.items());
        let (name, constructor, arguments, predicate, fields) = match form.items() {
            [_, name, heading, predicate, fields @ ..]
                if let [constructor, arguments @ ..] = heading.items()
                    && are_names(&[*name, *constructor, *predicate])
                    && are_names(arguments)
                    && fields.iter().all(is_field) =>
            {
                (name.word(), constructor, arguments, predicate, fields)
            }
            _ => {
                self.malformed(form);
                return;
            }
        };
        let mut names: Vec<&str> = vec![];
        for field in fields.iter().map(|field| &field.items()[0]) {
            if names.contains(&field.word()) {
                self.error(field, format!("the field {field} is listed twice"));
            }
            names.push(field.word());
        }
        for argument in arguments.iter().filter(|argument| !names.contains(&argument.word())) {
            self.error(argument, format!("{argument} is no field of this record type"));
        }
        let name = name.strip_prefix('<').and_then(|name| name.strip_suffix('>')).unwrap_or(name);
        let record = self.program.records.push(Record { name, fields: names.clone() });

        let lambda = self.at(constructor, |this| {
            this.procedure(arguments.iter(), false, |this, params| {
                let initial = |&field: &&str| match arguments.iter().position(|a| a.word() == field)
                {
                    Some(index) => this.read(params[index]),
                    None => this.only(Kinds::VOID),
                };
                let values: Exprs = names.iter().map(initial).collect();
                this.prim(Prim::Construct(record), &values)
            })
        });
        self.program[lambda].role = crate::program::Role::Template;
        let source = Source::Expanded(self.add(Op::Lambda(lambda), &[]));
        self.add_definition(form, constructor, source, items);

        let mut define = |name: &'a Form<'a>, prim: Prim, count: usize| {
            let site = Site { who: name.symbol(), ..Site::default() };
            let lambda =
                self.template(site, count, false, |this, operands| this.prim(prim, operands));
            let source = Source::Expanded(self.add(Op::Lambda(lambda), &[]));
            self.add_definition(form, name, source, items);
        };
        define(predicate, Prim::Is(Sort::Record(record)), 1);
        for (index, field) in (0..).zip(fields) {
            define(&field.items()[1], Prim::Field(record, index), 1);
            if let Some(modifier) = field.items().get(2) {
                define(modifier, Prim::SetField(record, index), 2);
            }
        }
    }
}
