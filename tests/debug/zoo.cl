class Animal {
    legs : Int <- 4;
    name : String;
    friend : Animal;
    init(n : String) : SELF_TYPE { { name <- n; self; } };
    befriend(other : Animal) : Animal { friend <- other };
    steps(count : Int) : Int {
        let all : Int <- count * legs in
            all + 1
    };
    pal() : Animal { friend };
};

class Bird inherits Animal {
    flies : Bool <- true;
};

class Main inherits IO {
    main() : Object {
        let cat : Animal <- (new Animal).init("cat"),
            owl : Animal <- (new Bird).init("owl"),
            thing : Object <- 7,
            truth : Object <- false
        in {
            cat.befriend(owl);
            owl.befriend(cat);
            out_int(cat.steps(5));
            out_string("\n");
            (new Animal).pal().steps(1);
        }
    };
};
