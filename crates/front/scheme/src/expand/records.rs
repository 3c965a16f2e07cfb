//! `define-record-type`. Inside a procedure it makes a new type each time it runs. Those types share
//! a class, and a hidden last field holds the mark that tells them apart.

use super::Expander;
use super::body::{Item, Source};
use crate::kinds::{Kinds, Sort};
use crate::primitives::Prim;
use crate::program::{Expr, Exprs, Op, Record, RecordType, Site, Var};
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
        let mark = (self.lambda_depth > 0).then(|| self.new_mark());
        let all_fields = names.iter().copied().chain(mark.map(|_| "")).collect();
        let record = self.program.records.push(Record { name, fields: all_fields });

        let lambda = self.at(constructor, |this| {
            this.procedure(arguments.iter(), false, |this, params| {
                let initial = |&field: &&str| match arguments.iter().position(|a| a.word() == field)
                {
                    Some(index) => this.read(params[index]),
                    None => this.only(Kinds::VOID),
                };
                let mut values: Exprs = names.iter().map(initial).collect();
                values.extend(mark.map(|mark| this.read(mark)));
                this.prim(Prim::Construct(record), &values)
            })
        });
        self.program[lambda].role = crate::program::Role::Template;
        let source = Source::Expanded(self.add(Op::Lambda(lambda), &[]));
        self.add_definition(form, constructor, source, items);

        let mut define = |name: &'a Form<'a>, prim: Prim, count: usize| {
            let site = Site { who: name.symbol(), ..Site::default() };
            let lambda = self.template(site, count, false, |this, operands| match mark {
                Some(mark) => this.with_mark(prim, operands, record, mark),
                None => this.prim(prim, operands),
            });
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

    /// A variable that holds a new object each time the body runs.
    fn new_mark(&mut self) -> Var {
        let (mark, parts) = (self.temporary(), [self.void(), self.void()]);
        let object = self.prim(Prim::Cons, &parts);
        let definition = self.define(mark, object);
        self.record_marks.push(definition);
        mark
    }

    /// A test of a record or an access to it, which also compares its mark.
    fn with_mark(&mut self, prim: Prim, operands: &[Expr], record: RecordType, mark: Var) -> Expr {
        let [marked, shown] = [(); 2].map(|()| self.program.nodes.push(self.program[operands[0]]));
        let last = self.program.records[record].fields.len() as u32 - 1;
        let marks = [self.prim(Prim::Field(record, last), &[marked]), self.read(mark)];
        let (is_own, plain) = (self.prim(Prim::Eq, &marks), self.prim(prim, operands));
        let parts = if let Prim::Is(_) = prim {
            [plain, is_own, self.only(Kinds::FALSE)]
        } else {
            let wanted = self.text("a record from this run of `define-record-type`");
            [is_own, plain, self.library_call("%fail-expected", &[wanted, shown])]
        };
        self.add(Op::If, &parts)
    }
}
