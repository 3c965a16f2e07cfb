class Main inherits IO {
  a : Bool <- 2 > 1;
  b : String <- “curly”;
  c : Int <- 1 *);
  d : String <- "two
    lines";
};
(* open (* nested *)
