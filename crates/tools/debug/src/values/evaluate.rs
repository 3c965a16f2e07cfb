//! Computes expressions in a frame, and assigns to variables. It never runs the program's code.

use std::cmp::Ordering;

use super::view::is_tagged;
use super::{Array, Expr, Object, Scalar, Storage, Value, View};
use crate::plumbing::{Result, suggestion};
use crate::process::{REGISTER_NAMES, not_running};
use crate::program::{Entry, Style};
use crate::stack::{Frame, Inspector, OPERAND};

impl<'p> Inspector<'_, 'p> {
    pub(crate) fn evaluate(self, expr: &Expr, frame: Option<&Frame<'p>>) -> Result<Value<'p>> {
        match expr {
            Expr::Constant(constant) => Ok(Value::Computed(constant.clone())),
            Expr::Name(name) => self.name(name, frame),
            Expr::Field(class, name)
                if let Expr::Name(class) = &**class
                    && let Some(field) = self.static_field(class, name) =>
            {
                self.variable(field, None).map(Value::Object)
            }
            Expr::Field(record, name) => self.field(&self.evaluate(record, frame)?, name),
            Expr::Index(array, index) => self.index(&self.evaluate(array, frame)?, &self.evaluate(index, frame)?),
            Expr::Apply(name, operands) if name == "&&" || name == "||" => {
                for operand in operands {
                    if self.holds(operand, frame)? == (name == "||") {
                        return Ok(Value::Computed(Scalar::Boolean(name == "||")));
                    }
                }
                Ok(Value::Computed(Scalar::Boolean(name == "&&")))
            }
            Expr::Apply(name, operands) if name == "not" && operands.len() == 1 => {
                Ok(Value::Computed(Scalar::Boolean(!self.holds(&operands[0], frame)?)))
            }
            Expr::Apply(name, operands) => {
                let values: Result<Vec<_>> = operands.iter().map(|operand| self.evaluate(operand, frame)).collect();
                self.apply(name, &values?)
            }
        }
    }

    /// Whether a condition is true.
    pub(crate) fn holds(self, expr: &Expr, frame: Option<&Frame<'p>>) -> Result<bool> {
        Ok(match self.scalar(&self.evaluate(expr, frame)?)? {
            Scalar::Boolean(truth) => truth,
            _ if self.program.style == Style::Scheme => true,
            Scalar::Null => false,
            other => other.position() != Some(0),
        })
    }

    fn name(self, name: &str, frame: Option<&Frame<'p>>) -> Result<Value<'p>> {
        let attribute = || {
            let this = self.receiver(frame)?;
            self.field(&Value::Object(this.clone()), name).ok().or_else(|| {
                let declared = this.ty.bare().ty().ok()?.child_named(name)?;
                Some(Value::Object(Object::new(declared.ty().ok()?, Storage::Copy(vec![]))))
            })
        };
        if let Some(depth) = name.strip_prefix("$stack").filter(|_| frame.is_some()) {
            let operand = self.look_up(frame, &format!("{OPERAND}{depth}"));
            return operand.unwrap_or_else(|| Err(error!("there is no operand `{name}` here"))).map(Value::Object);
        }
        if let Some(variable) = self.look_up(frame, name) {
            return variable.map(Value::Object);
        }
        // A static field of Java's needs no class.
        let of_class = |class: &str| self.look_up(None, &format!("{class}.{name}"))?.ok().map(Value::Object);
        let static_field = || of_class(frame?.name().split('(').next()?.rsplit_once('.')?.0);
        if let Some(value) = attribute().or_else(static_field).or_else(|| self.constant(name).map(Value::Computed)) {
            return Ok(value);
        }
        let is_elsewhere = |entry: Entry| entry.variables().any(|it| self.program.is_same_name(it.name(), name));
        match frame {
            None if self.process.is_none() && (name.starts_with('$') || self.program.entries().any(is_elsewhere)) => Err(not_running()),
            Some(frame) if self.program.entries().any(is_elsewhere) => {
                Err(error!("`{name}` is not in scope at {}", self.program.describe_line(frame.line)))
            }
            _ => Err(error!("there is no variable `{name}`{}", suggestion(name, self.visible_names(frame)))),
        }
    }

    /// A Java class needs neither its package nor the class that it is nested in.
    fn static_field(self, class: &str, name: &str) -> Option<Entry<'p>> {
        let (wanted, globals) = (format!("{class}.{name}"), || self.program.root().variables());
        let is_within = |global: &Entry| global.name().strip_suffix(&wanted).is_some_and(|around| around.ends_with(['.', '$']));
        globals().find(|global| self.program.is_same_name(global.name(), &wanted)).or_else(|| globals().find(is_within))
    }

    /// COOL's `self` or Java's `this`, whose fields are in scope.
    fn receiver(self, frame: Option<&Frame<'p>>) -> Option<Object<'p>> {
        self.look_up(frame, if self.program.style == Style::Cool { "self" } else { "this" })?.ok()
    }

    /// A register, an enumeration's literal, a word such as `true`, or a Scheme procedure.
    fn constant(self, name: &str) -> Option<Scalar<'p>> {
        if let Some(register) = name.strip_prefix('$') {
            let number = REGISTER_NAMES.iter().position(|&own| own == if register == "pc" { "rip" } else { register })?;
            return Some(Scalar::Integer(self.process.as_ref()?.numbered_registers()[number]? as i64));
        }
        let style = self.program.style;
        let is_source = |ty: &Entry| ty.tag() == gimli::DW_TAG_enumeration_type && !["", "class", "exception kind"].contains(&ty.name());
        let mut enumerations = self.program.root().children().filter(is_source);
        let literal = enumerations.find_map(|ty| Some((ty, ty.child_named(name)?.number(gimli::DW_AT_const_value)?)));
        let is_procedure = |entry: Entry| entry.tag() == gimli::DW_TAG_subprogram && entry.name() == name && entry.line() != 0;
        match (&*name.to_lowercase(), literal) {
            (_, Some((ty, value))) => Some(Scalar::Literal(ty, value as i64)),
            ("true" | "#t", _) => Some(Scalar::Boolean(true)),
            ("false" | "#f", _) => Some(Scalar::Boolean(false)),
            ("null" | "void", _) if style != Style::Scheme => Some(Scalar::Null),
            _ if style == Style::Scheme && self.program.entries().any(is_procedure) => Some(Scalar::Symbol(format!("#<procedure {name}>"))),
            _ => None,
        }
    }

    /// Finds a mistyped name in a condition, before there is a frame to compute that in.
    pub(crate) fn check_names(self, expr: &Expr) -> Result<()> {
        let names = || self.program.entries().map(Entry::name);
        let is_known = |name: &str| name.starts_with('$') || self.constant(name).is_some() || names().any(|own| own.split(['.', '$']).chain([own]).any(|own| self.program.is_same_name(own, name)));
        match expr {
            Expr::Name(name) if !is_known(name) => Err(error!("there is no variable `{name}`{}", suggestion(name, names()))),
            Expr::Constant(_) | Expr::Name(_) => Ok(()),
            Expr::Field(record, _) => self.check_names(record),
            Expr::Index(array, index) => self.check_names(array).and(self.check_names(index)),
            Expr::Apply(_, operands) => operands.iter().try_for_each(|it| self.check_names(it)),
        }
    }

    /// For completion and suggestions.
    pub(crate) fn visible_names(self, frame: Option<&Frame<'p>>) -> Vec<&'static str> {
        let frames = std::iter::successors(frame.cloned(), |frame| self.static_parent(frame));
        let variables = frames.flat_map(|frame| self.variables(&frame)).chain(self.program.root().variables());
        let mut names: Vec<_> = variables.filter(|it| !it.is_artificial()).map(Entry::name).collect();
        if let Some(this) = self.receiver(frame)
            && let Ok(View::Record(record)) = self.view(&Value::Object(this))
        {
            names.extend(record.fields.iter().map(|&(name, _)| name));
        }
        names
    }

    fn field(self, value: &Value<'p>, name: &str) -> Result<Value<'p>> {
        let View::Record(record) = self.view(value)? else {
            if name == "length" {
                return self.apply(name, std::slice::from_ref(value));
            }
            return Err(error!("{} has no fields", self.show_briefly(value)));
        };
        let is_all = self.program.style == Style::Ada && name.eq_ignore_ascii_case("all");
        match (record.fields.iter().find(|(own, _)| self.program.is_same_name(own, name)), record.address) {
            (Some((_, field)), _) => Ok(Value::Object(field.clone())),
            (None, Some(address)) if is_all => Ok(Value::Object(Object::new(record.ty, Storage::Memory(address)))),
            _ => {
                let hint = suggestion(name, record.fields.iter().map(|&(name, _)| name));
                Err(error!("`{}` has no field `{name}` here{hint}", record.ty.name()))
            }
        }
    }

    fn elements(self, value: &Value<'p>) -> Result<Array<'p>> {
        match &self.view(value)? {
            View::Array(array) => Ok(array.clone()),
            View::Record(boxed) if let [("all", array)] = &boxed.fields[..] => self.elements(&Value::Object(array.clone())),
            _ => Err(error!("{} has no elements", self.show_briefly(value))),
        }
    }

    fn first_index(array: &Array) -> Result<i64> {
        array.dimensions[0].first.ok_or_else(|| error!("the bounds of this array are not known here"))
    }

    fn index(self, array: &Value<'p>, index: &Value<'p>) -> Result<Value<'p>> {
        let (array, at) = (self.elements(array)?, self.integer(index)?);
        let (first, dimension) = (Self::first_index(&array)?, array.dimensions[0]);
        let Some(position) = at.checked_sub(first).and_then(|it| u64::try_from(it).ok()).filter(|&it| it < dimension.length) else {
            let [first, last] = [first, first + dimension.length as i64 - 1].map(|end| self.show(&Value::Computed(dimension.index_at(end))));
            return Err(error!("the index {} is outside {first} to {last}", self.show(index)));
        };
        match array.part(position) {
            code if array.is_text && self.program.style == Style::Scheme => Ok(Value::Computed(Scalar::Character(self.integer(&code)? as u32))),
            element => Ok(element),
        }
    }

    fn apply(self, name: &str, operands: &[Value<'p>]) -> Result<Value<'p>> {
        let path = name.strip_prefix('c').and_then(|it| it.strip_suffix('r')).filter(|path| path.chars().all(|it| "ad".contains(it)));
        let scalar = match (name, operands) {
            ("vector-ref" | "string-ref", [array, index]) => return self.index(array, index),
            (_, [pair]) if let Some(path) = path => {
                let step = |pair, letter| self.field(&pair, if letter == 'a' { "car" } else { "cdr" });
                return path.chars().rev().try_fold(pair.clone(), step);
            }
            ("length", [list]) if self.program.style == Style::Scheme => Scalar::Integer(self.list_length(list)?),
            ("length", [text]) if let Ok(Scalar::Text(text)) = self.scalar(text) => Scalar::Integer(text.len() as i64),
            ("length" | "'length" | "vector-length" | "string-length", [array]) => Scalar::Integer(self.elements(array)?.dimensions[0].length as i64),
            ("'first" | "'last", [array]) => {
                let array = self.elements(array)?;
                let distance = if name == "'last" { array.dimensions[0].length as i64 - 1 } else { 0 };
                array.dimensions[0].index_at(Self::first_index(&array)? + distance)
            }
            ("null?", [value]) => Scalar::Boolean(self.scalar(value)? == Scalar::Null),
            ("pair?", [value]) => Scalar::Boolean(matches!(self.view(value)?, View::Record(record) if record.is_a("pair"))),
            ("~", [number]) => Scalar::Integer(!self.integer(number)?),
            ("&", [left, right]) => Scalar::Integer(self.integer(left)? & self.integer(right)?),
            ("|", [left, right]) => Scalar::Integer(self.integer(left)? | self.integer(right)?),
            ("^", [left, right]) => Scalar::Integer(self.integer(left)? ^ self.integer(right)?),
            ("-", [number]) => self.operate("-", Scalar::Integer(0), self.scalar(number)?)?,
            ("==" | "!=" | "<" | "<=" | ">" | ">=", [left, right]) => self.operate(name, self.scalar(left)?, self.scalar(right)?)?,
            ("+" | "-" | "*" | "/" | "quotient" | "%" | "mod", [first, rest @ ..]) if !rest.is_empty() => {
                rest.iter().try_fold(self.scalar(first)?, |left, right| self.operate(name, left, self.scalar(right)?))?
            }
            // A Scheme record's accessor.
            (_, [value]) if let Ok(View::Record(record)) = self.view(value)
                && let Some(field) = name.strip_prefix(record.ty.name().trim_matches(['<', '>'])).and_then(|it| it.strip_prefix('-')) =>
            {
                return self.field(value, field);
            }
            _ => return Err(error!("the debugger cannot compute `{name}` of these; `help print` lists what it can")),
        };
        Ok(Value::Computed(scalar))
    }

    fn list_length(self, list: &Value<'p>) -> Result<i64> {
        let (mut rest, mut seen) = (list.clone(), std::collections::HashSet::new());
        loop {
            match self.scalar(&rest)? {
                Scalar::Null => return Ok(seen.len() as i64),
                Scalar::Address(address) if seen.insert(address) => rest = self.field(&rest, "cdr")?,
                _ => return Err(error!("{} is no proper list", self.show_briefly(list))),
            }
        }
    }

    fn operate(self, operator: &str, left: Scalar<'p>, right: Scalar<'p>) -> Result<Scalar<'p>> {
        // Only C-- takes a character or a boolean for a number.
        let integer = |scalar: &Scalar| scalar.position().filter(|_| self.program.style == Style::C || matches!(scalar, Scalar::Integer(_)));
        let float = |scalar: &Scalar| if let Scalar::Float(value, _) = *scalar { Some(value) } else { integer(scalar).map(|it| it as f64) };
        let is_single = [&left, &right].iter().any(|it| matches!(it, Scalar::Float(_, true)));
        let round = |value: f64| if is_single { f64::from(value as f32) } else { value };
        let (integers, floats) = (integer(&left).zip(integer(&right)), float(&left).map(round).zip(float(&right).map(round)));
        let is_alike = std::mem::discriminant(&left) == std::mem::discriminant(&right);
        let order = match (&left, &right, integers, floats) {
            (_, _, Some((a, b)), _) => Some(a.cmp(&b)),
            (_, _, _, Some((a, b))) => a.partial_cmp(&b),
            (Scalar::Text(a), Scalar::Text(b), ..) => Some(a.cmp(b)),
            _ if is_alike && left.position().is_some() => Some(left.position().cmp(&right.position())),
            _ => (left == right).then_some(Ordering::Equal),
        };
        Ok(match (operator, integers, floats) {
            ("==", ..) => Scalar::Boolean(order == Some(Ordering::Equal)),
            ("!=", ..) => Scalar::Boolean(order != Some(Ordering::Equal)),
            ("<" | "<=" | ">" | ">=", ..) if order.is_some() || floats.is_some() => {
                let sign = |order| ['<', '=', '>'][(order as i8 + 1) as usize];
                Scalar::Boolean(order.is_some_and(|order: Ordering| operator.contains(sign(order))))
            }
            ("/" | "quotient" | "%" | "mod", Some((_, 0)), _) => return Err(error!("division by zero")),
            ("/", Some((a, b)), _) if self.program.style == Style::Scheme && a.wrapping_rem(b) != 0 => {
                return Err(error!("the exact result is not an integer; use an inexact operand or `quotient`"));
            }
            (_, Some((a, b)), _) => {
                let result = match operator {
                    "+" => a.checked_add(b),
                    "-" => a.checked_sub(b),
                    "*" => a.checked_mul(b),
                    "/" | "quotient" => a.checked_div(b),
                    "%" => a.checked_rem(b),
                    _ => a.checked_rem(b).map(|rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }),
                };
                Scalar::Integer(result.ok_or_else(|| error!("the result needs more than 64 bits"))?)
            }
            ("+", _, Some((a, b))) => Scalar::Float(round(a + b), is_single),
            ("-", _, Some((a, b))) => Scalar::Float(round(a - b), is_single),
            ("*", _, Some((a, b))) => Scalar::Float(round(a * b), is_single),
            ("/", _, Some((a, b))) => Scalar::Float(round(a / b), is_single),
            _ => {
                let [left, right] = [left, right].map(|side| self.show_briefly(&Value::Computed(side)));
                return Err(error!("`{operator}` does not apply to {left} and {right}"));
            }
        })
    }

    /// Changes a variable, a field or an element. A reference can only be made null, since the
    /// collector must hear of any other.
    pub(crate) fn assign(self, target: Value<'p>, value: &Value<'p>) -> Result<()> {
        let process = self.process.as_ref().ok_or_else(not_running)?;
        let Some((Value::Object(Object { ty, .. }), address, size)) = self.extent(target)? else {
            return Err(error!("only a variable, a field or an element with a single value can be set"));
        };
        if ty.tag() == gimli::DW_TAG_const_type {
            return Err(error!("it cannot be set: the program never assigns it, so its code may not read it again"));
        }
        let bits = encode(ty.bare(), &self.scalar(value)?);
        let bits = bits.ok_or_else(|| error!("the debugger cannot put {} there", self.show_briefly(value)))?;
        process.write(address, &bits.to_le_bytes()[..size as usize])
    }
}

/// None if the value does not fit the type.
fn encode(ty: Entry, value: &Scalar) -> Option<u64> {
    let (size, shift) = (ty.size()?, ty.number(gimli::DW_AT_data_bit_offset).unwrap_or(0));
    if is_tagged(ty) {
        let case = match value {
            Scalar::Integer(_) => "integer",
            Scalar::Boolean(_) => "boolean",
            _ => "object",
        };
        let tag = ty.child_named("tag")?.ty().ok()?.child_named(case)?.number(gimli::DW_AT_const_value)?;
        return Some(encode(ty.child_named(case)?.ty().ok()?, value)? | tag);
    }
    let is_float = ty.number(gimli::DW_AT_encoding) == Some(gimli::DW_ATE_float.0.into());
    match (ty.tag(), value) {
        // A vector's reference is never null.
        (gimli::DW_TAG_pointer_type, Scalar::Null) => (!ty.ty().ok()?.is_artificial()).then_some(0),
        (gimli::DW_TAG_enumeration_type, &Scalar::Literal(own, position)) => (own.name() == ty.name()).then_some(position as u64),
        (gimli::DW_TAG_base_type, &Scalar::Integer(whole)) if is_float => encode(ty, &Scalar::Float(whole as f64, false)),
        (gimli::DW_TAG_base_type, &Scalar::Float(value, _)) if is_float => {
            Some(if size == 4 { (value as f32).to_bits().into() } else { value.to_bits() })
        }
        (gimli::DW_TAG_base_type, _) => {
            let bits = (value.position()? << shift) as u64 & u64::MAX >> (64 - 8 * size);
            (super::view::number_as(ty, bits) == *value).then_some(bits)
        }
        _ => None,
    }
}
