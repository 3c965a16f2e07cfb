-- A discrete-event simulation of queues at a bank, with events in a leftist heap.
-- Input: number of events.
class Heap {
  event : Event; rank : Int; left : Heap; right : Heap;
  init(e : Event) : Heap { { event <- e; rank <- 1; self; } };
  event() : Event { event };
  rank() : Int { rank };
  rest() : Heap { if isvoid left then left else left.merge(right) fi };
  merge(other : Heap) : Heap {
    if isvoid other then self
    else if other.event().time() < event.time() then other.merge(self)
    else {
      right <- other.merge(right);
      if if isvoid left then true else left.rank() < right.rank() fi then
        let old : Heap <- left in { left <- right; right <- old; }
      else 0 fi;
      rank <- if isvoid right then 1 else right.rank() + 1 fi;
      self;
    } fi fi
  };
};

class Event {
  time : Int; desk : Desk;
  init(t : Int, d : Desk) : Event { { time <- t; desk <- d; self; } };
  time() : Int { time };
  happen(bank : Main) : Object { abort() };
};
class Arrival inherits Event {
  happen(bank : Main) : Object { {
    if desk.join(time) then bank.plan(new Departure, 90, desk) else 0 fi;
    bank.plan(new Arrival, 110, desk);
  } };
};
class Departure inherits Event {
  happen(bank : Main) : Object { {
    bank.record(time - desk.leave());
    if desk.isBusy() then bank.plan(new Departure, 90, desk) else 0 fi;
  } };
};
class Audit inherits Event {
  happen(bank : Main) : Object { { bank.record(desk.length()); bank.plan(new Audit, 500, desk); } };
};

class Customer {
  since : Int; next : Customer;
  init(t : Int) : Customer { { since <- t; self; } };
  since() : Int { since };
  next() : Customer { next };
  follow(c : Customer) : Customer { next <- c };
};

class Desk {
  first : Customer; last : Customer;
  isBusy() : Bool { not isvoid first };
  -- Tells whether the customer is served at once.
  join(time : Int) : Bool {
    let c : Customer <- (new Customer).init(time) in
      if isBusy() then { last <- last.follow(c); false; } else { first <- last <- c; true; } fi
  };
  leave() : Int { let since : Int <- first.since() in { first <- first.next(); since; } };
  length() : Int {
    let n : Int, c : Customer <- first in { while not isvoid c loop { n <- n + 1; c <- c.next(); } pool; n; }
  };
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
  agenda : Heap; now : Int; digest : Int; dice : Dice <- new Dice;
  plan(e : Event, within : Int, d : Desk) : Object {
    agenda <- (new Heap).init(e.init(now + 1 + dice.draw(within), d)).merge(agenda)
  };
  record(n : Int) : Object { digest <- dice.mod(digest * 7 + n, 1000003) };
  main() : Object {
    let events : Int <- in_int(), desks : Int in {
      while desks < 200 loop
        let d : Desk <- new Desk in { plan(new Arrival, 110, d); plan(new Audit, 500, d); desks <- desks + 1; }
      pool;
      while 0 < events loop
        let e : Event <- agenda.event() in {
          agenda <- agenda.rest();
          now <- e.time();
          e.happen(self);
          events <- events - 1;
        }
      pool;
      out_int(now).out_string(" ").out_int(digest).out_string("\n");
    }
  };
};
