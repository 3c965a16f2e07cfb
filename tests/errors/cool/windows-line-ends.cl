class Main inherits IO {
  main() : Object { out_string("two \
lines") };
};
