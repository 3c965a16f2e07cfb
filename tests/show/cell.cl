-- show: tokens, cst, ast, symbols, typed
class Cell inherits IO {
  value : Object <- 1;
  print(n : Int) : IO {
    case value of i : Int => let sum : Int <- i + n in out_int(sum); esac
  };
};
