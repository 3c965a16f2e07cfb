-- The address of an empty string's bytes is just past the newest object, where the collector finds
-- nothing. It is live across the next allocation, in every kind of collection.
class Main inherits IO {
    main() : Object {
        let i : Int, text : String in {
            while i < 40 loop {
                text <- "south".concat("".substr(0, 0));
                if i - i / 3 * 3 = 0 then text <- text.concat("!") else 0 fi;
                i <- i + 1;
            } pool;
            out_string(text).out_string("\n");
        }
    };
};
