class Shape { };
class Main inherits IO {
  shape : Shape;
  main() : Object { {
    out_string("before\n");
    1 / in_int();
  } };
};
