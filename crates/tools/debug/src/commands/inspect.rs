//! The commands that look at frames and values.

use super::{Session, choose, count};
use crate::plumbing::{Result, counted};
use crate::process::{REGISTER_NAMES, not_running};
use crate::program::{Entry, Memory, Style};
use crate::stack::{Frame, OPERAND};
use crate::values::{Expr, Storage, Value, parse};

/// A longer backtrace must be asked for by its length.
const USUAL_FRAMES: usize = 50;
const LONGEST_SLOT_TEXT: usize = 56;

type Topic = (&'static [&'static str], fn(&mut Session) -> Result<()>);

pub(super) const TOPICS: &[Topic] = &[
    (&["locals"], |session| session.list_variables(gimli::DW_TAG_variable, "There are no locals.")),
    (&["args"], |session| session.list_variables(gimli::DW_TAG_formal_parameter, "There are no arguments.")),
    (&["globals"], |session| session.list_globals()),
    (&["frame"], |session| session.draw_frame()),
    (&["breakpoints", "watchpoints"], |session| session.list_breakpoints()),
    (&["registers"], |session| session.list_registers()),
];

impl<'p> Session<'p> {
    pub(super) fn selected_frame(&self) -> Result<Frame<'p>> {
        self.debuggee.process.as_ref().ok_or_else(not_running)?;
        let frame = self.debuggee.inspector().frames().nth(self.selected);
        frame.ok_or_else(|| error!("none of the program's own functions is under way"))
    }

    /// As in `gcd (a=48, b=18) at gcd.vp:5`.
    pub(super) fn describe_frame(&self, frame: &Frame<'p>) -> String {
        let inspector = self.debuggee.inspector();
        let is_parameter = |it: &Entry| it.tag() == gimli::DW_TAG_formal_parameter && !it.is_artificial();
        let argument = |parameter: Entry<'p>| {
            let value = inspector.variable(parameter, Some(frame)).map(|it| inspector.show_briefly(&Value::Object(it)));
            format!("{}={}", parameter.name(), value.unwrap_or_else(|cause| format!("<{cause}>")))
        };
        let arguments: Vec<String> = inspector.variables(frame).into_iter().filter(is_parameter).map(argument).collect();
        let (line, inlined) = (inspector.program.describe_line(frame.line), if frame.is_inlined() { " [inlined]" } else { "" });
        format!("{} ({}) at {line}{inlined}", frame.name(), arguments.join(", "))
    }

    pub(super) fn backtrace(&mut self, most: &str) -> Result<()> {
        let most = count(most, USUAL_FRAMES)?;
        self.selected_frame()?;
        for frame in self.debuggee.inspector().frames() {
            if frame.number == most || crate::process::take_interrupt() {
                say!("More frames follow; `backtrace {}` shows more.", 2 * frame.number.max(1));
                break;
            }
            say!("#{:<2} {}", frame.number, self.describe_frame(&frame));
        }
        Ok(())
    }

    pub(super) fn frame(&mut self, number: &str) -> Result<()> {
        self.select(count(number, self.selected)?)
    }

    pub(super) fn up(&mut self, distance: &str) -> Result<()> {
        self.select(self.selected.saturating_add(count(distance, 1)?))
    }

    pub(super) fn down(&mut self, distance: &str) -> Result<()> {
        self.select(self.selected.checked_sub(count(distance, 1)?).ok_or_else(|| error!("the innermost frame is 0"))?)
    }

    fn select(&mut self, number: usize) -> Result<()> {
        self.selected_frame()?;
        let last = self.debuggee.inspector().frames().take(number.saturating_add(1)).last().expect("one is selected");
        if last.number != number {
            return Err(error!("the outermost frame is {}", last.number));
        }
        (self.selected, self.next_listed) = (number, None);
        say!("#{number:<2} {}", self.describe_frame(&last));
        self.show_line(last.line);
        Ok(())
    }

    pub(super) fn evaluate(&self, text: &str) -> Result<Value<'p>> {
        let expr = parse(text, self.debuggee.program.style)?;
        self.debuggee.inspector().evaluate(&expr, self.selected_frame().ok().as_ref())
    }

    /// An expression that is computed at later stops, with its names checked now.
    pub(super) fn parse_for_later(&self, text: &str) -> Result<Expr> {
        let expr = parse(text, self.debuggee.program.style)?;
        self.debuggee.inspector().check_names(&expr).map(|()| expr)
    }

    /// The operand stack of Jasmin text, deepest first.
    pub(super) fn show_operands(&self, frame: &Frame<'p>) -> Result<()> {
        let inspector = self.debuggee.inspector();
        let operands = inspector.variables(frame).into_iter().rev().filter(|it| it.name().starts_with(OPERAND));
        let show = |operand| Ok(inspector.show_briefly(&Value::Object(inspector.variable(operand, Some(frame))?)));
        let shown: Vec<String> = operands.map(show).collect::<Result<_>>()?;
        if !shown.is_empty() {
            say!("stack:  {}", shown.join(", "));
        }
        Ok(())
    }

    pub(super) fn print(&mut self, text: &str) -> Result<()> {
        let inspector = self.debuggee.inspector();
        if let Some(rest) = text.strip_prefix('/') {
            let (format, text) = super::split(rest);
            let number = || inspector.integer(&self.evaluate(text)?);
            match format {
                "x" => say!("{text} = {:#x}", number()?),
                "t" => say!("{text} = {:#b}", number()?),
                "d" => say!("{text} = {}", number()?),
                _ => return Err(error!("there is no format `/{format}`; there are /x, /t, /d")),
            }
            return Ok(());
        }
        match self.evaluate(text) {
            Ok(Value::Object(_) | Value::Row(_)) if self.debuggee.process.is_none() => return Err(not_running()),
            Ok(value) => say!("{text} = {}", inspector.show(&value)),
            Err(crate::Error::OptimizedOut) => say!("{text} = <optimized out>"),
            Err(cause) => return Err(cause),
        }
        Ok(())
    }

    pub(super) fn set(&mut self, operands: &str) -> Result<()> {
        let operands = ["var ", "variable "].iter().find_map(|word| operands.strip_prefix(word)).unwrap_or(operands);
        let signs: &[&str] = match self.debuggee.program.style {
            Style::C => &["="],
            Style::Cool => &["<-", "="],
            Style::Ada => &[":=", "="],
            Style::Scheme => &[" = ", "="],
        };
        let parts = signs.iter().find_map(|sign| operands.split_once(sign));
        let (target, value) = parts.ok_or_else(|| error!("the command's form is `set VARIABLE = EXPRESSION`"))?;
        self.debuggee.inspector().assign(self.evaluate(target)?, &self.evaluate(value)?)?;
        if self.debuggee.program.is_optimized {
            say!("Optimized code may go on using the old value.");
        }
        self.debuggee.refresh_watchpoints(true)
    }

    /// What cannot be computed here is passed over.
    pub(super) fn display(&mut self, text: &str) -> Result<()> {
        if !text.is_empty() {
            self.displays.push((text.into(), self.parse_for_later(text)?));
        }
        let shown = &self.displays[if text.is_empty() { 0 } else { self.displays.len() - 1 }..];
        let (inspector, Ok(frame)) = (self.debuggee.inspector(), self.selected_frame()) else { return Ok(()) };
        for (text, expr) in shown {
            _ = inspector.evaluate(expr, Some(&frame)).inspect(|value| say!("{text} = {}", inspector.show(value)));
        }
        Ok(())
    }

    pub(super) fn undisplay(&mut self, _: &str) -> Result<()> {
        self.displays.clear();
        Ok(())
    }

    pub(super) fn info(&mut self, topic: &str) -> Result<()> {
        choose(topic, "topic", TOPICS, |topic| topic.0)?.1(self)
    }

    fn list_variables(&self, tag: gimli::DwTag, none: &str) -> Result<()> {
        let frame = self.selected_frame()?;
        let variables = self.debuggee.inspector().variables(&frame).into_iter().filter(|it| it.tag() == tag);
        self.show_variables(variables, Some(&frame), none)
    }

    fn list_globals(&self) -> Result<()> {
        self.debuggee.process.as_ref().ok_or_else(not_running)?;
        self.show_variables(self.debuggee.program.root().variables(), None, "There are no globals.")
    }

    fn show_variables(&self, all: impl Iterator<Item = Entry<'p>>, frame: Option<&Frame<'p>>, none: &str) -> Result<()> {
        let (inspector, mut all) = (self.debuggee.inspector(), all.filter(|it| !it.is_artificial()).peekable());
        if all.peek().is_none() {
            say!("{none}");
        }
        for variable in all {
            say!("{} = {}", variable.name(), inspector.show(&Value::Object(inspector.variable(variable, frame)?)));
        }
        Ok(())
    }

    /// In a caller, only those that its callees had to preserve are known.
    fn list_registers(&mut self) -> Result<()> {
        let (selected, process) = (self.selected, self.debuggee.running()?);
        let (own, flags) = (process.numbered_registers(), process.registers.eflags);
        let registers = if selected == 0 { own } else { self.selected_frame()?.activation.registers };
        for (name, value) in REGISTER_NAMES.iter().zip(registers) {
            match value {
                Some(pc) if *name == "rip" => say!("{name:7}{}", self.debuggee.program.describe_address(pc)),
                Some(value) => say!("{name:7}{value:<#20x}{}", value as i64),
                None => say!("{name:7}<not saved>"),
            }
        }
        if selected == 0 {
            let set = [(0, "CF"), (2, "PF"), (6, "ZF"), (7, "SF"), (11, "OF")].into_iter().filter(|(bit, _)| flags >> bit & 1 != 0);
            say!("eflags {flags:<#20x}[{}]", set.map(|(_, name)| name).collect::<Vec<_>>().join(" "));
        }
        for (number, bits) in registers[REGISTER_NAMES.len()..].iter().enumerate() {
            bits.filter(|&bits| bits != 0).inspect(|&bits| say!("xmm{number:<4}{bits:<#20x}{:?}", f64::from_bits(bits)));
        }
        Ok(())
    }

    /// The frame's memory from the top down, and where its two links lead.
    fn draw_frame(&self) -> Result<()> {
        let (inspector, frame) = (self.debuggee.inspector(), self.selected_frame()?);
        let (program, activation) = (inspector.program, &frame.activation);
        let (caller, parent) = (inspector.frames().nth(frame.number + 1), inspector.static_parent(&frame));
        let link = |to: &Frame| format!("frame {}, {}, at {:#x}", to.number, to.name(), to.activation.base);
        let mut slots = vec![];
        for &(register, address) in &activation.saved {
            slots.push((address, match REGISTER_NAMES[usize::from(register.0)] {
                "rip" => format!("return address: {}", program.describe_address(inspector.process.number(address, 8)?)),
                name => format!("saved {name}"),
            }));
        }
        let bottom = activation.registers[usize::from(gimli::X86_64::RSP.0)].unwrap_or(0);
        for variable in inspector.variables(&frame).into_iter().filter(|it| it.name() != "shared variables") {
            let object = inspector.variable(variable, Some(&frame))?;
            let Storage::Memory(address) = object.storage else { continue };
            let text = match &parent {
                Some(parent) if variable.name() == "static link" => format!("static link ──► {}", link(parent)),
                _ => format!("{} = {}", variable.name(), inspector.show_briefly(&Value::Object(object))),
            };
            slots.extend((bottom..activation.base).contains(&address).then_some((address, text)));
        }
        slots.sort_by_key(|&(address, _)| std::cmp::Reverse(address));

        say!("#{:<2} {}", frame.number, self.describe_frame(&frame));
        let width = slots.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0).min(LONGEST_SLOT_TEXT);
        let rule = "─".repeat(width + 2);
        say!("{:#11x} ┌{rule}┐ base", activation.base);
        for (address, text) in slots {
            say!("{address:#11x} │ {text:width$.width$} │");
        }
        say!("{bottom:#11x} └{rule}┘ rsp; {}", counted(activation.base - bottom, "byte"));
        match caller {
            Some(caller) if frame.is_inlined() => say!("dynamic link: none, as it is inlined into {}", link(&caller)),
            Some(caller) => say!("dynamic link ──► {} (not stored: the frame's size gives it)", link(&caller)),
            None => say!("dynamic link: none"),
        }
        match parent.filter(|_| program.style != Style::Scheme) {
            Some(parent) if frame.scope.instance().has(gimli::DW_AT_static_link) => say!("static link  ──► {}", link(&parent)),
            Some(parent) => say!("static link: not needed; it is nested in {}", link(&parent)),
            None => say!("static link: none"),
        }
        Ok(())
    }
}
