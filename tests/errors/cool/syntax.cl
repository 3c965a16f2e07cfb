class Main inherits IO {
  a : int;
  b : Int = 1;
  c() : Int { 1; 2; };
  d() : Object { {
    if true then 1 fi;
    1 < 2 < 3;
    x <- -1;
    other.field;
    out_int(1)
  } };
};
class Unclosed {
  f() : Int { { 1; };
  g() : Int { 2 };
};
class lower { };
