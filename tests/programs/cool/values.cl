-- Ints, Bools and Strings on their way to Object and back.
class Main inherits IO {
  describe(x : Object) : SELF_TYPE { {
    out_string(x.type_name()).out_string(" ");
    case x.copy() of
      o : Object => out_string("object");
      i : Int => out_int(i);
      s : String => out_string(s);
      b : Bool => out_string(if b then "true" else "false" fi);
      io : IO => out_string("io");
    esac;
    out_string("\n");
  } };
  same(a : Object, b : Object) : Object { out_string(if a = b then "y" else "n" fi) };
  rest(a : Int, b : Int) : Int { a - a / b * b + (a - b * (a / b)) * 10 + (a - b / a * b) * 100 };
  main() : Object {
    let nothing : Object, text : String <- "ab" in {
      describe(2147483647); describe(~2147483647 - 1); describe(true); describe(false);
      describe("text"); describe(new Object); describe(self); describe(new String);
      same(1, 1); same(1, true); same(0, false); same(0, nothing); same(nothing, while false loop 0 pool);
      same("abc", text.concat("c")); same("ab", "abc"); same(self, self); same(self, copy());
      out_string("\n").out_int(2147483647 + 1).out_string(" ").out_int((~2147483647 - 1) / ~1);
      out_string(" ").out_int(~7 / 2).out_string(" ").out_int(rest(~7, 2)).out_string(" ");
      out_int(rest(~2147483647 - 1, ~1)).out_string("\n");
    }
  };
};
