class Shape { };
class Main inherits IO {
  shape : Shape;
  main() : Object { {
    out_string("before\n");
    case shape of s : Shape => 0; esac;
  } };
};
