//! Text to IR: the blocks and instructions of one function.

use cranelift_entity::EntityRef;
use lectern_source::{Span, Token};
use rustc_hash::FxHashMap;

use super::lexer::Kind;
use super::parse_module::{Parsed, Parser, fail, unescape, unknown};
use crate::{
    Block, Cond, Edge, Flags, FuncId, Function, Immediate, Inst, Local, LocalData, Opcode, Pos,
    Shape, Stage, Type, Value, eval,
};

/// Names that may be used before they are defined.
struct Forward<'a, T> {
    /// With the first use of a name that has no definition yet.
    names: FxHashMap<&'a str, (T, Option<Span>)>,
}

impl<'a, T: Copy> Forward<'a, T> {
    fn mention(&mut self, name: &'a str, span: Span, make: impl FnOnce() -> T) -> T {
        self.names.entry(name).or_insert_with(|| (make(), Some(span))).0
    }

    fn define(&mut self, name: &'a str, span: Span, make: impl FnOnce() -> T) -> Parsed<T> {
        let (item, undefined) = self.names.entry(name).or_insert_with(|| (make(), Some(span)));
        undefined
            .take()
            .map_or_else(|| fail(span, format!("`{name}` is defined twice")), |_| Ok(*item))
    }

    fn finish(&self) -> Parsed<()> {
        let undefined = self.names.iter().filter_map(|(name, (_, span))| Some(((*span)?, name)));
        undefined
            .min()
            .map_or(Ok(()), |(span, name)| fail(span, format!("`{name}` is not defined")))
    }
}

struct Body<'a> {
    function: Function,
    values: Forward<'a, Value>,
    blocks: Forward<'a, Block>,
}

impl<'a> Parser<'a> {
    /// body = "{" { "local" LOCAL ":" shape } { instruction } { label { instruction } } "}"
    /// label = NAME [ parameters ] ":"
    pub(super) fn body(&mut self, id: FuncId) -> Parsed<()> {
        let params = self.parameters()?;
        while !self.cursor.at(Kind::OpenBrace) {
            self.cursor.advance();
        }
        let is_lowered = self.text(self.cursor.previous()) == "lowered";
        let stage = if is_lowered { Stage::Lowered } else { Stage::Typed };
        self.cursor.advance();
        let mut body = Body {
            function: Function::new(id, stage, []),
            values: Forward { names: FxHashMap::default() },
            blocks: Forward { names: FxHashMap::default() },
        };
        self.add_params(&mut body, Function::ENTRY, params)?;
        while self.eat_word("local") {
            self.local_declaration(&mut body.function)?;
        }
        let mut block = Function::ENTRY;
        loop {
            while !self.instruction(&mut body, block)? {}
            if self.cursor.eat(Kind::CloseBrace) {
                break;
            }
            let is_label = matches!(self.cursor.nth(1).kind, Kind::Colon | Kind::Open);
            if !self.cursor.at(Kind::Word) || !is_label {
                return self.unexpected("a label or `}` after the terminator");
            }
            let label = self.cursor.advance();
            block =
                body.blocks.define(self.text(label), label.span, || body.function.add_block())?;
            if self.cursor.at(Kind::Open) {
                let params = self.parameters()?;
                self.add_params(&mut body, block, params)?;
            }
            self.expect(Kind::Colon)?;
        }
        body.values.finish()?;
        body.blocks.finish()?;
        self.module.bodies[id] = Some(body.function);
        Ok(())
    }

    fn local_declaration(&mut self, function: &mut Function) -> Parsed<()> {
        let (name, span) = self.name(Kind::Local)?;
        self.expect(Kind::Colon)?;
        let (shape, declared_at) = (self.inline_shape()?, self.pos(span));
        let data = LocalData { name: name.clone(), debug: Default::default(), shape, declared_at };
        match self.locals[function.id].insert(name, function.locals.push(data)) {
            Some(_) => fail(span, "this local is declared twice"),
            None => Ok(()),
        }
    }

    fn add_params(
        &self,
        body: &mut Body<'a>,
        block: Block,
        params: Vec<(Token<Kind>, Type)>,
    ) -> Parsed<()> {
        for (name, ty) in params {
            let param = Inst::new(Opcode::Param, ty, &[]).at(self.pos(name.span));
            let param = self.define(body, name, Inst { block, ..param })?;
            body.function[block].params.push(param);
        }
        Ok(())
    }

    fn define(&self, body: &mut Body<'a>, name: Token<Kind>, inst: Inst) -> Parsed<Value> {
        let value =
            body.values.define(self.text(name), name.span, || placeholder(&mut body.function))?;
        body.function[value] = inst;
        Ok(value)
    }

    fn pos(&self, span: Span) -> Pos {
        Pos::new(self.file.locate(span), 0)
    }

    /// instruction = [ VALUE ":" type "=" ] OPCODE [ immediate ] operands
    ///
    /// Tells whether it ended the block.
    fn instruction(&mut self, body: &mut Body<'a>, block: Block) -> Parsed<bool> {
        let start = self.cursor.peek();
        let mut ty = Type::Void;
        if self.cursor.eat(Kind::Value) {
            self.expect(Kind::Colon)?;
            ty = self.ty()?;
            self.expect(Kind::Equals)?;
        }
        let op = self.opcode()?;
        let imm = self.immediate(op, body.function.id)?;
        let mut inst = Inst { imm, block, ..Inst::new(op, ty, &[]).at(self.pos(start.span)) };
        // An instruction's operands start on its own line.
        let mut more = self.pos(self.cursor.peek().span).line
            == self.pos(self.cursor.previous().span).line
            && !self.cursor.at(Kind::CloseBrace);
        while more {
            if op.has(Flags::ENDS_BLOCK) && self.at_label() {
                self.edge(body, block)?;
            } else {
                inst.args.push(self.operand(body)?);
                if op.callee_index() == Some(inst.args.len() - 1) {
                    inst.args.extend(self.list(|parser| parser.operand(body))?);
                } else if op == Opcode::Switch && self.cursor.eat(Kind::Colon) {
                    self.edge(body, block)?;
                }
            }
            more = self.cursor.eat(Kind::Comma);
        }
        let value = match start.kind {
            Kind::Value => self.define(body, start, inst)?,
            _ => body.function.create(block, inst),
        };
        body.function[block].insts.push(value);
        Ok(op.has(Flags::ENDS_BLOCK))
    }

    fn opcode(&mut self) -> Parsed<Opcode> {
        if !self.cursor.at(Kind::Word) || self.cursor.nth(1).kind == Kind::Colon {
            return self.unexpected("an instruction (each block ends in a terminator)");
        }
        let (name, span) = self.name(Kind::Word)?;
        let written = || Opcode::ALL.iter().copied().filter(|op| op.is_instruction());
        let found = Opcode::named(&name).filter(|op| op.is_instruction());
        found.ok_or_else(|| unknown("instruction", &name, span, written().map(Opcode::name)))
    }

    fn immediate(&mut self, op: Opcode, function: FuncId) -> Parsed<i64> {
        let index = match op.immediate() {
            Immediate::None | Immediate::Bits | Immediate::Handle => 0,
            Immediate::Cond => match Cond::ALL.iter().position(|cond| self.eat_word(cond.name())) {
                Some(index) => index,
                None => return self.unexpected("a condition such as `eq` or `ult`"),
            },
            Immediate::Field => {
                let (owner, name, span) = self.member()?;
                let types = &self.module.decls.types;
                let known = types.fields.values().map(|field| field.name.as_str());
                let field = types.field_named(owner, &name);
                field.ok_or_else(|| unknown("field", &name, span, known))?.index()
            }
            Immediate::Shape => self.shape()?.index(),
            Immediate::Method => self.method()?.index(),
            Immediate::Local => self.local(function)?.index(),
        };
        Ok(index as i64)
    }

    fn local(&mut self, owner: FuncId) -> Parsed<Local> {
        let (name, span) = self.name(Kind::Local)?;
        let known = self.locals[owner].keys().map(String::as_str);
        self.locals[owner].get(&name).copied().ok_or_else(|| unknown("local", &name, span, known))
    }

    fn at_label(&self) -> bool {
        let constants = ["true", "false", "null", "bits", "methods", "members", "layout"];
        self.cursor.at(Kind::Word) && !constants.contains(&self.text(self.cursor.peek()))
    }

    /// edge = NAME [ "(" operands ")" ]
    fn edge(&mut self, body: &mut Body<'a>, from: Block) -> Parsed<()> {
        let label = self.expect(Kind::Word)?;
        let target =
            body.blocks.mention(self.text(label), label.span, || body.function.add_block());
        let has_args = self.cursor.at(Kind::Open);
        let args = if has_args { self.list(|parser| parser.operand(body))? } else { vec![] };
        body.function[from].edges.push(Edge::new(target, &args));
        Ok(())
    }

    /// operand = VALUE | SYMBOL | LOCAL | SYMBOL "::" LOCAL | STRING | constant
    fn operand(&mut self, body: &mut Body<'a>) -> Parsed<Value> {
        let (function, token) = (&mut body.function, self.cursor.peek());
        match token.kind {
            Kind::Value => {
                self.cursor.advance();
                Ok(body.values.mention(self.text(token), token.span, || placeholder(function)))
            }
            Kind::Local => self.local(function.id).map(|local| function.local_place(local)),
            Kind::Symbol if self.cursor.nth(1).kind == Kind::Path => {
                let owner = self.function()?;
                self.cursor.advance();
                let local = self.local(owner)?;
                let Some(enclosing) = &self.module.bodies[owner] else {
                    return fail(token.span, "this is no enclosing function");
                };
                Ok(function.outer_place(owner, local, enclosing.locals[local].shape))
            }
            Kind::Symbol => {
                let (name, span) = self.name(Kind::Symbol)?;
                let decls = &self.module.decls;
                let functions = decls.functions.values().map(|function| function.name.as_str());
                let known = functions.chain(decls.globals.values().map(|global| &*global.name));
                let symbol =
                    decls.symbol(&name).ok_or_else(|| unknown("symbol", &name, span, known))?;
                Ok(decls.symbol_value(function, symbol))
            }
            Kind::Bytes => {
                let text = unescape(self.file.slice(self.cursor.advance().span), token.span)?;
                let index = self.module.decls.intern_bytes(&text).index() as i64;
                let ty = if function.stage == Stage::Typed {
                    Type::Ref(Shape::BYTES)
                } else {
                    Type::Any
                };
                Ok(function.constant(Opcode::Bytes, ty, index))
            }
            _ => self.constant(function),
        }
    }

    /// constant = INTEGER | FLOAT | "true" | "false" | "null" "(" type ")"
    ///          | "bits" "(" type "," INTEGER ")" | ("methods" | "members" | "layout") "(" immediate ")"
    fn constant(&mut self, function: &mut Function) -> Parsed<Value> {
        let token = self.cursor.peek();
        let (op, ty, imm) = match (token.kind, self.text(token)) {
            (Kind::Integer, _) => self.integer().map(|(ty, bits)| (Opcode::Const, ty, bits))?,
            (Kind::Float, text) => {
                self.cursor.advance();
                let (ty, value) = match text.strip_suffix('f') {
                    Some(text) => (Type::F32, text.parse::<f32>().map(f64::from)),
                    None => (Type::F64, text.parse()),
                };
                (Opcode::Const, ty, eval::float_bits(ty, value.expect("the lexer saw a float")))
            }
            (_, word @ ("true" | "false")) => {
                self.cursor.advance();
                (Opcode::Const, Type::Bool, (word == "true").into())
            }
            (_, word @ ("null" | "bits" | "methods" | "members" | "layout")) => {
                self.cursor.advance();
                self.expect(Kind::Open)?;
                let constant = match word {
                    "null" => (Opcode::Const, self.ty()?, 0),
                    "bits" => {
                        let ty = self.ty()?;
                        self.expect(Kind::Comma)?;
                        (Opcode::Const, ty, eval::wrap(ty, self.integer()?.1))
                    }
                    _ => {
                        let op = Opcode::named(word).expect("these constants are opcodes");
                        (op, Type::Addr, self.immediate(op, function.id)?)
                    }
                };
                self.expect(Kind::Close)?;
                constant
            }
            _ => return self.unexpected("an operand"),
        };
        Ok(function.constant(op, ty, imm))
    }

    /// An `i32`, or with `L` an `i64`. A hexadecimal one gives the bits.
    fn integer(&mut self) -> Parsed<(Type, i64)> {
        let token = self.expect(Kind::Integer)?;
        let text = self.text(token);
        let (ty, digits) = text.strip_suffix('L').map_or((Type::I32, text), |d| (Type::I64, d));
        let bits = match digits.strip_prefix("0x") {
            Some(hex) => (u64::from_str_radix(hex, 16).ok())
                .filter(|&bits| eval::unsigned(ty, bits as i64) == bits)
                .map(|bits| eval::wrap(ty, bits as i64)),
            None => digits.parse().ok().filter(|&value| eval::wrap(ty, value) == value),
        };
        let message = "this integer does not fit its type; an `i64` ends in `L`";
        bits.map_or_else(|| fail(token.span, message), |bits| Ok((ty, bits)))
    }
}

fn placeholder(function: &mut Function) -> Value {
    function.create(Function::ENTRY, Inst::new(Opcode::Removed, Type::Void, &[]))
}
