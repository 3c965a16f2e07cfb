-- Classes, dynamic dispatch, SELF_TYPE and `case`.
class Shape {
  next : Shape;
  area() : Int { 0 };
  next() : Shape { next };
  before(rest : Shape) : SELF_TYPE { { next <- rest; self; } };
};

class Rectangle inherits Shape {
  width : Int;
  height : Int;
  init(w : Int, h : Int) : SELF_TYPE { { width <- w; height <- h; self; } };
  area() : Int { width * height };
};

class Square inherits Rectangle {
  side(length : Int) : SELF_TYPE { init(length, length) };
};

class Main inherits IO {
  main() : Object {
    let shape : Shape <- (new Square).side(3).before((new Rectangle).init(2, 5).before(new Shape)) in
      while not isvoid shape loop {
        out_string(shape.type_name()).out_string(" of area ").out_int(shape.area());
        case shape of
          r : Rectangle => out_string(", with four corners\n");
          s : Shape => out_string("\n");
        esac;
        shape <- shape.next();
      } pool
  };
};
