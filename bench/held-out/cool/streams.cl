-- Lazy streams with function objects in place of closures: map, filter, merge and fold.
-- Input: number of items to take from each pipeline.
class Function { apply(x : Int) : Int { x }; };
class Affine inherits Function {
  factor : Int; offset : Int;
  init(f : Int, o : Int) : Function { { factor <- f; offset <- o; self; } };
  apply(x : Int) : Int { x * factor + offset };
};
class Residue inherits Function {
  modulus : Int;
  init(m : Int) : Function { { modulus <- m; self; } };
  apply(x : Int) : Int { x - x / modulus * modulus };
};
class Composed inherits Function {
  first : Function; second : Function;
  init(f : Function, s : Function) : Function { { first <- f; second <- s; self; } };
  apply(x : Int) : Int { second.apply(first.apply(x)) };
};

class Stream {
  head : Int; tail : Stream;
  head() : Int { head };
  force() : Stream { self };
  tail() : Stream { { if isvoid tail then tail <- force() else 0 fi; tail; } };
  map(f : Function) : Stream { (new Mapped).init(self, f) };
  -- The items for which the function is not zero.
  filter(f : Function) : Stream { (new Filtered).init(self, f) };
  merge(other : Stream) : Stream { (new Merged).init(self, other) };
};
class Count inherits Stream {
  from(n : Int) : Stream { { head <- n; self; } };
  force() : Stream { (new Count).from(head + 1) };
};
class Mapped inherits Stream {
  source : Stream; f : Function;
  init(s : Stream, g : Function) : Stream { { source <- s; f <- g; head <- g.apply(s.head()); self; } };
  force() : Stream { source.tail().map(f) };
};
class Filtered inherits Stream {
  source : Stream; f : Function;
  init(s : Stream, g : Function) : Stream { {
    while g.apply(s.head()) = 0 loop s <- s.tail() pool;
    source <- s; f <- g; head <- s.head(); self;
  } };
  force() : Stream { source.tail().filter(f) };
};
class Merged inherits Stream {
  low : Stream; high : Stream;
  init(a : Stream, b : Stream) : Stream { {
    if a.head() <= b.head() then { low <- a; high <- b; } else { low <- b; high <- a; } fi;
    head <- low.head(); self;
  } };
  force() : Stream { low.tail().merge(high) };
};

class Main inherits IO {
  pipeline(k : Int) : Stream {
    let odd : Stream <- (new Count).from(k).filter((new Residue).init(2)).map((new Affine).init(3, k)),
        test : Function <- (new Composed).init((new Affine).init(5, 1), (new Residue).init(7)),
        some : Stream <- (new Count).from(0).map((new Affine).init(4, 1)).filter(test)
    in odd.merge(some).map((new Residue).init(1009))
  };
  main() : Object {
    let items : Int <- in_int(), k : Int, sum : Int, reduce : Function <- (new Residue).init(1000003) in {
      while k < 1000 loop {
        let s : Stream <- pipeline(k), i : Int in
          while i < items loop { sum <- reduce.apply(sum * 3 + s.head()); s <- s.tail(); i <- i + 1; } pool;
        k <- k + 1;
      } pool;
      out_int(sum).out_string("\n");
    }
  };
};
