class Shape { };
class Main inherits IO {
  shape : Shape;
  main() : Object { {
    out_string("before\n");
    true.abort();
  } };
};
