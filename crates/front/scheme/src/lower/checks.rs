//! Run-time checks, and the sites that their messages name.
//!
//! A site is one `i64`: the line in the low half, and in the high half the place of a procedure's
//! name in a table.

use lectern_ir::{Cond, Failure, FuncId, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::values::Val;
use super::{Helper, Lowerer};
use crate::kinds::{Kinds, Sort};
use crate::program::{Lambda, arity_range};

const WHO_SHIFT: i32 = 32;

/// The table of names, each ended by a zero. The empty name comes first.
pub(super) struct Names {
    bytes: Vec<u8>,
    places: FxHashMap<Box<str>, i64>,
}

impl Default for Names {
    fn default() -> Names {
        Names { bytes: vec![0], places: FxHashMap::default() }
    }
}

impl Names {
    /// The high half of a site that names this.
    fn who(&mut self, name: &str) -> i64 {
        self.places.get(name).copied().unwrap_or_else(|| {
            let who = (self.bytes.len() as i64) << WHO_SHIFT;
            self.bytes.extend(name.bytes().chain([0]));
            self.places.insert(name.into(), who);
            who
        })
    }
}

impl Lowerer<'_, '_> {
    /// The site of the expression being lowered.
    pub(super) fn site(&mut self) -> Value {
        let who = self.frame.site.who.map(|who| self.names.who(who.text));
        let passed = self.frame.given_site.or_else(|| Some(self.held(self.frame.site.passed?)));
        match (passed, who) {
            (Some(passed), None) => passed,
            (Some(passed), Some(who)) => self.renamed_site(passed, who),
            (None, _) => self.b.int(Type::I64, who.unwrap_or(0) | i64::from(self.frame.line)),
        }
    }

    fn renamed_site(&mut self, site: Value, who: i64) -> Value {
        let (line, who) = (self.site_line(site), self.b.int(Type::I64, who));
        self.b.binary(Opcode::Or, line, who)
    }

    pub(super) fn site_line(&mut self, site: Value) -> Value {
        let mask = self.b.int(Type::I64, (1 << WHO_SHIFT) - 1);
        self.b.binary(Opcode::And, site, mask)
    }

    pub(super) fn site_who(&mut self, site: Value) -> Value {
        let shift = self.b.i32(WHO_SHIFT);
        self.b.binary(Opcode::Shr, site, shift)
    }

    pub(super) fn give_names(&mut self, _: &[Value]) {
        let bytes = std::mem::take(&mut self.names.bytes);
        let names = self.symbol(&bytes);
        self.b.ret(Some(names));
    }

    /// Checks the sort of a value, and gives it back with the kinds that are left.
    pub(super) fn demand(&mut self, value: Val, sort: Sort) -> Val {
        if value.kinds.meets(sort.other_kinds()) {
            let holds = self.is(value, sort);
            self.check_sort(holds, value, sort);
        }
        value.narrowed(sort.kinds())
    }

    pub(super) fn check_sort(&mut self, holds: Value, value: Val, sort: Sort) {
        let signature = (&[Type::I64, Type::Any][..], Type::Void);
        let function =
            self.helper(Helper::FailExpected(sort), "fail expected", signature, |this, params| {
                let description = match sort {
                    Sort::Record(record) => this.symbol(
                        format!("a record of type {}", this.program.records[record].name)
                            .as_bytes(),
                    ),
                    _ => this.symbol(sort.description().as_bytes()),
                };
                this.fail(this.program.failures.expected, params[0], &[description, params[1]]);
            });
        let args = &[self.site(), self.convert(value, Type::Any)];
        self.b.check(holds, Failure { function, args });
    }

    /// A function of a site alone, which reports this cause.
    pub(super) fn failure(&mut self, cause: &'static str) -> FuncId {
        self.helper(Helper::Fail(cause), "fail", (&[Type::I64], Type::Void), |this, params| {
            let cause = this.symbol(cause.as_bytes());
            this.fail(this.program.failures.plain, params[0], &[cause]);
        })
    }

    pub(super) fn check(&mut self, holds: Value, cause: &'static str) {
        let (function, args) = (self.failure(cause), &[self.site()]);
        self.b.check(holds, Failure { function, args });
    }

    /// Checks a fixnum against the length of a vector, and gives it as an `i32`.
    pub(super) fn checked_index(&mut self, vector: Value, index: Value) -> Value {
        if self.frame.is_trusted {
            return self.unscaled(index, Type::I32);
        }
        let length = self.b.length(vector);
        let (length, plain) =
            (self.b.op(Opcode::Zext, Type::I64, &[length]), self.unscaled(index, Type::I64));
        let is_inside = self.b.compare(Cond::ULt, plain, length);
        let function = self.helper(
            Helper::FailIndex,
            "fail index",
            (&[Type::I64; 3], Type::Void),
            |this, params| {
                let args = [this.scaled(params[1]), this.scaled(params[2])];
                this.fail(this.program.failures.index, params[0], &args);
            },
        );
        let args = &[self.site(), plain, length];
        self.b.check(is_inside, Failure { function, args });
        self.b.op(Opcode::Trunc, Type::I32, &[plain])
    }

    /// Reports a call of a procedure with a wrong number of arguments, which is given as a fixnum.
    pub(super) fn fail_arity(&mut self, site: Value, lambda: Lambda, count: Value) {
        let program = self.program;
        let who = match program[lambda].name {
            Some(name) => self.names.who(name.text),
            None => self
                .names
                .who(&format!("the lambda on line {}", self.line_of(program[lambda].offset))),
        };
        let clauses = program
            .clauses(lambda)
            .map(|clause| (program[clause].required(), program[clause].has_rest));
        let (least, most) = arity_range(clauses);
        let site = self.renamed_site(site, who);
        let args = [self.fixnum(least), self.fixnum(most), count];
        self.fail(program.failures.arity, site, &args);
    }

    /// The library calls these procedures too, so their parameters may have any representation.
    fn fail(&mut self, failure: Lambda, site: Value, details: &[Value]) {
        let mut args = vec![site];
        for (&param, &ir) in self.program[failure].params.iter().zip(details) {
            let detail = Val { ir, kinds: self.flow.var_kinds(param) };
            args.push(self.convert(detail, self.var_type(param)));
        }
        let function = self.function(failure);
        self.b.call(function, &args);
        self.b.unreachable();
    }

    pub(super) fn defined(&mut self, value: Val) -> Val {
        if value.kinds.meets(Kinds::UNASSIGNED) {
            let is_defined = self.has_kind(value, !Kinds::UNASSIGNED);
            self.check(is_defined, "the variable is used before its definition has run");
        }
        value.narrowed(!Kinds::UNASSIGNED)
    }
}
