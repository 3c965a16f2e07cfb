class Shape { };
class Main inherits IO {
  shape : Shape;
  main() : Object { {
    out_string("before\n");
    case new Shape of i : Int => 0; m : Main => 1; esac;
  } };
};
