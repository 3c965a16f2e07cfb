-- Input, and the comparisons of strings that take short cuts.
class Main inherits IO {
  test(b : Bool) : Object { out_string(if b then "y" else "n" fi) };
  main() : Object {
    let line : String <- in_string(), one : Int <- 1 in {
      out_int(line.length()).out_string(" ").out_string(line.substr(95, 5)).out_string("\n");
      out_int(in_int()).out_string(" ");
      out_int(in_int()).out_string(" ");
      out_int(in_int()).out_string(" ");
      out_int(in_int()).out_string("\n");
      test(line.substr(1, 1) = "1"); test("2" = line.substr(1, one)); test(line.substr(100, 0) = "");
      test(line.substr(0, 12) = line.substr(10, 12)); test(line.substr(0, 2) = "0");
      test("é".substr(0, 1) = "è".substr(0, one)); test(in_string() = "");
      test(line = (line <- "changed"));
      out_string("\n");
    }
  };
};
