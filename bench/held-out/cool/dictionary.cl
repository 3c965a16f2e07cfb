-- Hashes made-up words into a digital search tree, since COOL has no arrays, and counts them.
-- Input: number of words.
class Entry {
  word : String; count : Int; even : Entry; odd : Entry;
  init(w : String) : Entry { { word <- w; self; } };
  -- Each level of the tree uses one more bit of the hash.
  tally(w : String, hash : Int) : Int {
    if w = word then count <- count + 1
    else if hash / 2 * 2 = hash then {
      if isvoid even then even <- (new Entry).init(w) else 0 fi;
      even.tally(w, hash / 2);
    } else {
      if isvoid odd then odd <- (new Entry).init(w) else 0 fi;
      odd.tally(w, hash / 2);
    } fi fi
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
  letters : String <- "etaoinsh";
  dice : Dice <- new Dice;
  makeWord() : String {
    let word : String, left : Int <- 2 + dice.draw(4) in {
      while 0 < left loop { word <- word.concat(letters.substr(dice.draw(8), 1)); left <- left - 1; } pool;
      word;
    }
  };
  code(letter : String) : Int {
    let i : Int in { while not letters.substr(i, 1) = letter loop i <- i + 1 pool; i; }
  };
  hash(word : String) : Int {
    let h : Int <- 17, i : Int in {
      while i < word.length() loop {
        h <- dice.mod(h * 131 + code(word.substr(i, 1)), 1000003);
        i <- i + 1;
      } pool;
      h;
    }
  };
  main() : Object {
    let left : Int <- in_int(), table : Entry <- (new Entry).init(""),
        distinct : Int, most : Int, commonest : String in {
      while 0 < left loop
        let word : String <- makeWord(), count : Int <- table.tally(word, hash(word)) in {
          if count = 1 then distinct <- distinct + 1 else 0 fi;
          if most < count then { most <- count; commonest <- word; } else 0 fi;
          left <- left - 1;
        }
      pool;
      out_int(distinct).out_string(" ").out_string(commonest).out_string(" ").out_int(most).out_string("\n");
    }
  };
};
