//! Lists, allocation and variant records, whose statements have fixed shapes.

use super::Ada;
use super::features::*;
use super::types::Type;

pub(super) const LIST: &str = "\
type Node;
type List is access Node;
type Node is record
   Item : Integer;
   Rest : List;
end record;";

/// A recursion whose result only fills a component of a new record.
const HALVED: &str = "\
function Halved (From : List; Steps : Integer) return List is
begin
   if From = null or Steps = 0 then return null; end if;
   return new Node'(From.Item / 2, Halved (From.Rest, Steps - 1));
end Halved;";

const SHAPE: &str = "\
type Shape is record
   case Is_Round : Boolean is
      when True => Radius : Integer;
      when False => Wide, High : Integer;
   end case;
end record;
Figure : Shape;";

/// The most nodes of a list that one walk visits.
const LONGEST_WALK: u64 = 12;

impl Ada {
    fn has_variants(&self) -> bool {
        self.has_hash() && self.cx.favours(VARIANTS.and(IF))
    }

    pub(super) fn define_structures(&mut self) {
        if self.is_core && self.types.has_lists {
            self.cx.text.line(HALVED);
        }
        if self.has_variants() {
            self.cx.text.line(SHAPE);
        }
    }

    pub(super) fn variant_operation(&mut self, (): ()) -> Option<()> {
        (self.has_variants() && !self.here.is_pure).then_some(())?;
        let (test, component) =
            self.cx.dice.pick(&[("", "Radius"), ("not ", "Wide"), ("not ", "High")]);
        let (value, is_guarded) = (self.calmly(|ada| ada.value(Type::INTEGER)), !self.dares(40));
        if is_guarded {
            self.cx.text.open(format!("if {test}Figure.Is_Round then"));
        }
        self.fold("Hash", self.of_type(format!("Figure.{component}"), Type::INTEGER));
        self.cx.text.line(format!("Figure.{component} := {value};"));
        if is_guarded {
            self.cx.text.close("end if;");
        }
        let condition = self.condition();
        self.cx.text.line(format!("Figure.Is_Round := {condition};"));
        Some(())
    }

    pub(super) fn list_operation(&mut self, (): ()) -> Option<()> {
        let list = self.writable(|ty| ty == Type::List)?.name;
        let item = self.calmly(|ada| ada.expression(Type::INTEGER, 1));
        let guard = |ada: &mut Self, change: String| match ada.dares(50) {
            true => change,
            false => format!("if {list} /= null then {change} end if;"),
        };
        let line = match self.cx.dice.below(8) {
            0 => guard(self, format!("{list} := {list}.Rest;")),
            1 if !self.here.is_pure => guard(self, format!("{list}.Item := {item};")),
            2 if self.has_hash() => {
                self.walk_list(&list);
                return Some(());
            }
            3 if self.is_core => {
                self.cx.fuel.spend(3 * LONGEST_WALK);
                format!("{list} := Halved ({}, {LONGEST_WALK});", self.variable(Type::List)?)
            }
            _ if self.is_core => format!("{list} := new Node'({item}, {list});"),
            _ => format!(
                "declare\n   Head : List := new Node;\nbegin\n   \
                 Head.Item := {item}; Head.Rest := {list}; {list} := Head;\nend;"
            ),
        };
        self.cx.text.line(line);
        Some(())
    }

    /// Folds the first items of a list into `Hash`.
    pub(super) fn walk_list(&mut self, list: &str) {
        self.cx
            .text
            .open(format!("declare\n   Cursor : List := {list};\n   Steps : Integer := 0;\nbegin"));
        self.cx.text.open(format!("while Cursor /= null and Steps < {LONGEST_WALK} loop"));
        self.cx.fuel.spend(3 * LONGEST_WALK);
        self.fold("Hash", self.of_type("Cursor.Item".into(), Type::INTEGER));
        self.cx.text.line("Cursor := Cursor.Rest; Steps := Steps + 1;");
        self.cx.text.close("end loop;");
        self.cx.text.close("end;");
    }

    pub(super) fn allocation(&mut self, (): ()) -> Option<()> {
        let (pointer, pointee) =
            (self.writable(|ty| ty == Type::Pointer)?.name, self.types.pointee?);
        self.cx.fuel.buy(self.types.size(pointee))?;
        let (name, value) = (self.types.name(pointee), self.aggregate(pointee, 1)?);
        self.cx.text.line(match self.is_core {
            true => format!("{pointer} := new {value};"),
            false => format!("{pointer} := new {name}; {pointer}.all := {value};"),
        });
        Some(())
    }
}
