-- Passes 20 million cells through a short queue. No stale copy of `head` may keep the old ones.
class Cell {
    value : Int;
    next : Cell;
    holding(x : Int) : Cell { { value <- x; self; } };
    value() : Int { value };
    next() : Cell { next };
    link(cell : Cell) : Object { next <- cell };
};

class Main inherits IO {
    head : Cell;
    tail : Cell;

    put(x : Int) : Object {
        let cell : Cell <- (new Cell).holding(x) in {
            if isvoid head then head <- cell else tail.link(cell) fi;
            tail <- cell;
        }
    };

    take() : Int { let x : Int <- head.value() in { head <- head.next(); x; } };

    main() : Object {
        let i : Int in {
            while i < 1000 loop { put(0); i <- i + 1; } pool;
            while i < 20000000 loop { put(take() + 1); i <- i + 1; } pool;
            out_int(take());
        }
    };
};
