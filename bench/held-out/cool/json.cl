-- Builds documents and prints them as indented JSON. Nearly all the work is output.
-- Input: number of documents.
class Value { print(out : IO, indent : String) : Object { out.out_string("null") }; };
class Number inherits Value {
  n : Int;
  init(value : Int) : Value { { n <- value; self; } };
  print(out : IO, indent : String) : Object { out.out_int(n) };
};
class Text inherits Value {
  s : String;
  init(value : String) : Value { { s <- value; self; } };
  print(out : IO, indent : String) : Object { out.out_string("\"").out_string(s).out_string("\"") };
};
class Member {
  name : String; value : Value; next : Member;
  init(n : String, v : Value, rest : Member) : Member { { name <- n; value <- v; next <- rest; self; } };
  print(out : IO, indent : String) : Object { {
    out.out_string(indent).out_string("\"").out_string(name).out_string("\": ");
    value.print(out, indent);
    if isvoid next then out.out_string("\n") else { out.out_string(",\n"); next.print(out, indent); } fi;
  } };
};
class Record inherits Value {
  members : Member;
  put(name : String, value : Value) : Record { { members <- (new Member).init(name, value, members); self; } };
  print(out : IO, indent : String) : Object { {
    out.out_string("{\n");
    members.print(out, indent.concat("  "));
    out.out_string(indent).out_string("}");
  } };
};

class Dice {
  seed : Int <- 1;
  mod(a : Int, b : Int) : Int { a - a / b * b };
  -- Park and Miller's generator, by Schrage's method so that nothing overflows.
  draw(bound : Int) : Int { {
    seed <- 48271 * mod(seed, 44488) - 3399 * (seed / 44488);
    if seed < 0 then seed <- seed + 2147483647 else 0 fi;
    mod(seed, bound);
  } };
};

class Main inherits IO {
  dice : Dice <- new Dice;
  name() : String { "namesizekindpathdatelinknotemode".substr(4 * dice.draw(8), 4) };
  value(depth : Int) : Value {
    let kind : Int <- dice.draw(if depth = 0 then 3 else 6 fi) in
      if kind = 0 then new Value
      else if kind = 1 then (new Number).init(dice.draw(2000000) - 1000000)
      else if kind = 2 then let stem : String <- name() in (new Text).init(stem.concat("-").concat(name()))
      else let r : Record <- new Record, left : Int <- kind in {
        while 0 < left loop { let key : String <- name() in r.put(key, value(depth - 1)); left <- left - 1; } pool;
        r;
      } fi fi fi
  };
  main() : Object {
    let left : Int <- in_int() in
      while 0 < left loop { value(4).print(self, ""); out_string("\n"); left <- left - 1; } pool
  };
};
