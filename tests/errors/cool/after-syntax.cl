class Shape {
  area() : Int { 1 + };
  name() : String { 7 };
};

class Broken inherits { };

class Main inherits IO {
  shape : Shape <- new Broken;
  main() : Object { { out_int(shape.area()); out_int(shape.size()); } };
};
