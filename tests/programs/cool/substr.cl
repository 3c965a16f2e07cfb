class Shape { };
class Main inherits IO {
  shape : Shape;
  main() : Object { {
    out_string("before\n");
    "abc".substr(2, 2) = "c";
  } };
};
