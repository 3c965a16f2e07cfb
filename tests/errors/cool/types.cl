class Counter {
  count : Int;
  add(amount : Int) : SELF_TYPE { { count <- count + amount; self; } };
  fresh() : SELF_TYPE { new Counter };
};
class Broken inherits Counter {
  count : String;
  add(amount : Bool) : SELF_TYPE { self };
  use() : Int { { add(true); count.length(); } };
  twice(x : Int, x : Int, self : SELF_TYPE) : Unknown { new Unknown };
};
class Main inherits IO {
  total : Int <- true + 2 + 2 + 2;
  main() : Object { {
    out_int(totl + totl.size() + 1);
    out_strng("a").out_int(1);
    (new Counter).add("one").add(1, 2);
    if 1 then "a" + "b" else 1 = "1" fi;
    let c : Counter <- new Object in self <- c;
    case 2147483648 of a : Int => 0; b : Int => 1; esac;
    self@Counter.add(1);
  } };
};
