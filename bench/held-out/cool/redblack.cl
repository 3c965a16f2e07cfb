-- A persistent red-black tree after Okasaki, with a class for the empty tree.
-- Input: number of insertions.
class Tree {
  isRed() : Bool { false };
  contains(k : Int) : Bool { false };
  size() : Int { 0 };
  height() : Int { 0 };
  add(k : Int) : Node { (new Node).init(true, self, k, self) };
  asNode() : Node { { abort(); new Node; } };
  insert(k : Int) : Tree {
    let n : Node <- add(k) in (new Node).init(false, n.left(), n.key(), n.right())
  };
};

class Node inherits Tree {
  red : Bool; left : Tree; key : Int; right : Tree;
  init(c : Bool, l : Tree, k : Int, r : Tree) : Node { { red <- c; left <- l; key <- k; right <- r; self; } };
  left() : Tree { left };
  key() : Int { key };
  right() : Tree { right };
  isRed() : Bool { red };
  asNode() : Node { self };
  contains(k : Int) : Bool {
    if k < key then left.contains(k) else if key < k then right.contains(k) else true fi fi
  };
  size() : Int { left.size() + 1 + right.size() };
  height() : Int {
    let l : Int <- left.height(), r : Int <- right.height() in 1 + if l < r then r else l fi
  };
  rotated(a : Tree, x : Int, b : Tree, y : Int, c : Tree, z : Int, d : Tree) : Node {
    (new Node).init(true, (new Node).init(false, a, x, b), y, (new Node).init(false, c, z, d))
  };
  withLeft(l : Node) : Node {
    if if red then true else not l.isRed() fi then (new Node).init(red, l, key, right)
    else if l.left().isRed() then
      let n : Node <- l.left().asNode() in rotated(n.left(), n.key(), n.right(), l.key(), l.right(), key, right)
    else if l.right().isRed() then
      let n : Node <- l.right().asNode() in rotated(l.left(), l.key(), n.left(), n.key(), n.right(), key, right)
    else (new Node).init(red, l, key, right) fi fi fi
  };
  withRight(r : Node) : Node {
    if if red then true else not r.isRed() fi then (new Node).init(red, left, key, r)
    else if r.left().isRed() then
      let n : Node <- r.left().asNode() in rotated(left, key, n.left(), n.key(), n.right(), r.key(), r.right())
    else if r.right().isRed() then
      let n : Node <- r.right().asNode() in rotated(left, key, r.left(), r.key(), n.left(), n.key(), n.right())
    else (new Node).init(red, left, key, r) fi fi fi
  };
  add(k : Int) : Node {
    if k < key then withLeft(left.add(k)) else if key < k then withRight(right.add(k)) else self fi fi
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
  main() : Object {
    let left : Int <- in_int(), dice : Dice <- new Dice, tree : Tree <- new Tree, hits : Int in {
      while 0 < left loop {
        tree <- tree.insert(dice.draw(30000));
        if tree.contains(dice.draw(60000)) then hits <- hits + 1 else 0 fi;
        left <- left - 1;
      } pool;
      out_int(tree.size()).out_string(" ").out_int(tree.height()).out_string(" ");
      out_int(hits).out_string("\n");
    }
  };
};
