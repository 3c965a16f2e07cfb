-- Ranks the pages of a random web of objects in fixed point, and searches it breadth first.
-- Input: number of rounds.
class Link {
  page : Page; next : Link;
  init(p : Page, rest : Link) : Link { { page <- p; next <- rest; self; } };
  page() : Page { page };
  next() : Link { next };
};

class Page {
  links : Link; degree : Int; rank : Int <- 10000; gathered : Int; visit : Int;
  links() : Link { links };
  rank() : Int { rank };
  linkTo(p : Page) : Object { { links <- (new Link).init(p, links); degree <- degree + 1; } };
  receive(share : Int) : Object { gathered <- gathered + share };
  spread() : Object {
    let l : Link <- links in while not isvoid l loop { l.page().receive(rank / degree); l <- l.next(); } pool
  };
  settle() : Object { { rank <- 1500 + gathered * 85 / 100; gathered <- 0; } };
  -- Tells whether this search has come here for the first time.
  enter(search : Int) : Bool { if visit = search then false else { visit <- search; true; } fi };
};

class Dice {
  seed : Int <- 1;
  mod(a : Int, b : Int) : Int { a - a / b * b };
  -- Park and Miller's generator, by Schrage's method so that nothing overflows.
  draw(bound : Int) : Int { {
    seed <- 48271 * mod(seed, 44488) - 3399 * (seed / 44488);
    if seed < 0 then seed <- seed + 2147483647 else 0 fi;
    mod(seed, bound);
  } };
};

class Main inherits IO {
  dice : Dice <- new Dice;
  pages : Link;
  skip(l : Link, steps : Int) : Link {
    if steps = 0 then l else skip(if isvoid l.next() then pages else l.next() fi, steps - 1) fi
  };
  weave(size : Int) : Object { {
    while 0 < size loop { pages <- (new Link).init(new Page, pages); size <- size - 1; } pool;
    let from : Link <- pages, to : Link <- pages in
      while not isvoid from loop {
        let left : Int <- 1 + dice.draw(6) in
          while 0 < left loop { to <- skip(to, dice.draw(200)); from.page().linkTo(to.page()); left <- left - 1; } pool;
        from <- from.next();
      } pool;
  } };
  -- The sum of the distances from the start.
  explore(start : Page, search : Int) : Int {
    let nothing : Link, level : Link <- (new Link).init(start, nothing), depth : Int, sum : Int in {
      start.enter(search);
      while not isvoid level loop
        let found : Link in {
          while not isvoid level loop {
            sum <- sum + depth;
            let l : Link <- level.page().links() in
              while not isvoid l loop {
                if l.page().enter(search) then found <- (new Link).init(l.page(), found) else 0 fi;
                l <- l.next();
              } pool;
            level <- level.next();
          } pool;
          level <- found;
          depth <- depth + 1;
        }
      pool;
      sum;
    }
  };
  main() : Object {
    let rounds : Int <- in_int(), distances : Int, l : Link in {
      weave(5000);
      while 0 < rounds loop {
        l <- pages;
        while not isvoid l loop { l.page().spread(); l <- l.next(); } pool;
        l <- pages;
        while not isvoid l loop { l.page().settle(); l <- l.next(); } pool;
        distances <- distances + explore(skip(pages, rounds).page(), rounds);
        rounds <- rounds - 1;
      } pool;
      out_int(pages.page().rank()).out_string(" ").out_int(distances).out_string("\n");
    }
  };
};
