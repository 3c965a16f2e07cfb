-- Initialization, SELF_TYPE, the order of evaluation, and overrides of the basic methods.
class Base inherits IO {
  early : Int <- { out_string("[".concat(late).concat("]")); preview(); };
  late : String <- "late";
  next : SELF_TYPE;
  preview() : Int { 1 };
  fresh() : SELF_TYPE { next <- new SELF_TYPE };
  say(text : String) : SELF_TYPE { out_string(text) };
  pair(a : Object, b : Object) : SELF_TYPE { self };
};

class Heir inherits Base {
  name : String;
  kept : Int;
  preview() : Int { kept <- name.length() + 7 };
  type_name() : String { "overridden" };
  out_int(i : Int) : SELF_TYPE { self@IO.out_int(i + 100) };
  report() : Object { next.out_int(early).out_int(kept) };
};

class Main {
  main() : Object {
    let heir : Heir <- new Heir, anything : Object <- heir, x : Int <- 1 in {
      heir.fresh();
      heir.report();
      heir.say("3").pair(heir.say("1"), heir.say("2")).say("\n");
      heir.say(anything.type_name()).say(anything@Object.type_name());
      anything <- 5;
      heir.say(anything.type_name()).out_int(x + (x <- 5)).say("\n");
    }
  };
};
